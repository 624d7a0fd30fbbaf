//! A project as a schema.

use duetime::Limits;
use duetime::import::mendix::Project;
use duetime::import::{read_file, read_schema};
use serde_json::{Value, json};

use crate::model::{FORMATS, Format, Model, element, entity};

#[test]
fn both_formats_print_the_same_schema_and_no_secret() {
    let [v1, v2] = FORMATS.map(|format| Model::sales().save(format).run(&["schema", "App.mpr"]));
    assert_eq!((v1.status, &v1.stdout), (0, &v2.stdout));
    let own = v1.stdout.split("\n\n").filter(|table| !table.starts_with("[entities.\"System."));
    let own = own.collect::<Vec<_>>().join("\n\n");
    let own = own.lines().filter(|line| !line.starts_with("\"System.Workflow"));
    insta::assert_snapshot!(own.collect::<Vec<_>>().join("\n"));

    let outline = Model::sales().save(Format::V1).run(&["schema", "App.mpr", "--with-workflows"]);
    assert!(outline.stdout.contains("Sales.ApiKey") && !outline.stdout.contains(Model::SECRET));
}

#[test]
fn every_printed_form_reads_back_as_the_same_schema() {
    let saved = Model::sales().save(Format::V2);
    let project = Project::open(&saved.path(), &Limits::DEFAULT).unwrap();
    let own = project.schema().unwrap();
    let read = |text: &str| {
        let (schema, mistakes) = read_schema(text);
        assert_eq!(mistakes, []);
        schema.unwrap()
    };
    assert_eq!(read(&read_file(&saved.path(), &Limits::DEFAULT).unwrap()), **own);
    for args in [&["schema", "App.mpr"][..], &["schema", "App.mpr", "--json"]] {
        let printed = read(&saved.run(args).stdout);
        let [mut want, mut got] = [&**own, &printed].map(|it| serde_json::to_value(it).unwrap());
        for name in want["entities"].take().as_object().unwrap().keys() {
            let name = &name.as_str().into();
            assert!(own.members(name).eq(printed.members(name)));
        }
        got["entities"].take();
        assert_eq!(got, want);
    }
}

#[test]
fn many_specializations_do_not_repeat_many_members() {
    let names: Vec<String> = (0..400).map(|number| format!("N{number}")).collect();
    let attributes: Vec<_> = names.iter().map(|name| (&**name, "String")).collect();
    let special = names.iter().map(|name| entity(name, "Sales.Base", &[]));
    let entities: Vec<Value> = special.chain([entity("Base", "", &attributes)]).collect();
    let domain = element("DomainModels$DomainModel", json!({"Entities": entities}));
    let saved = Model::sales().unit("domain", "Sales", &domain).save(Format::V1);
    let printed = saved.run(&["schema", "App.mpr"]).stdout;
    assert!(printed.lines().count() < 3_000);
    assert_eq!(read_schema(&printed).0.unwrap().members(&"Sales.N7".into()).count(), 401);
}

#[test]
fn it_brings_its_settings_and_options_beat_them() {
    let saved = Model::sales().save(Format::V1);
    let eval = |expression: &str, more: &[&str]| -> Value {
        let args = ["eval", expression, "--schema", "App.mpr", "--json", "--now", "2027-01-06"];
        saved.run(&[&args, more].concat()).json()[0]["value"].take()
    };
    assert_eq!(eval("round(2.5)", &[]), 2);
    assert_eq!(eval("round(2.5)", &["--rounding", "half-up"]), 3);
    assert_eq!(eval("[%BeginOfCurrentWeek%]", &[]), "2027-01-04T00:00:00.000Z");
    assert_eq!(eval("getCaption(Sales.Status.Paid)", &[]), "Betaald");
    saved.write("order.json", r#"{"Order": {"Count": 2}}"#);
    assert_eq!(eval("$Order/Count + 1", &["--context", "order.json"]), 3);
}

#[test]
fn names_are_checked_in_its_modules_and_trusted_elsewhere() {
    let saved = Model::sales().save(Format::V2);
    let status = |text| saved.run(&["check", "-e", text, "--schema", "App.mpr"]).status;
    let right = ["@Sales.ApiKey + ''", "@Absent.Key", "System.WorkflowState.New", "$any/Member"];
    assert_eq!(right.map(status), [0; 4]);
    assert_eq!(["@Sales.ApiKey * 2", "@Sales.Key", "Sales.Status.Payed"].map(status), [1; 3]);
}

#[test]
fn a_timer_file_takes_it_with_its_rounding_and_declares_the_variables() {
    let saved = Model::sales().save(Format::V2);
    let file = |at: &str| {
        format!(
            "workflow = 'W'\nschema = 'App.mpr'\nvariables.WorkflowContext = 'Sales.Order'\n\
             timers.wait.at = '{at}'"
        )
    };
    saved.write("slip.timers.toml", file("addDays($WorkflowContext/Dew, $other)"));
    let found = saved.run(&["check", "slip.timers.toml", "--json"]).json();
    assert_eq!([&found[0]["code"], &found[1]["code"]], ["unknown-member", "unknown-variable"]);

    saved.write("w.timers.toml", file("addDays($WorkflowContext/Due, round(2.5))"));
    let context = json!({"WorkflowContext": {"Due": "2027-02-01"}});
    let start = json!({"at": "2027-01-01", "do": "start", "instance": "a", "context": context});
    let enter = json!({"at": "2027-01-01", "do": "enter", "instance": "a", "activity": "wait"});
    saved.write("play.jsonl", format!("{start}\n{enter}"));
    let events = saved.run(&["simulate", "w.timers.toml", "play.jsonl", "--json"]).json();
    assert_eq!(events[0]["due"], "2027-02-03T00:00:00.000Z");
}
