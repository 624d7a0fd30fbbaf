//! What `duetime check` prints for a project.

use serde_json::json;

use crate::model::*;

fn model() -> Model {
    let order = [("Order", "Sales.Order")];
    let mut captioned = variable("year", "String", "formatDateTime($Order/Due, 'dd-MM-YYYY')");
    captioned["AutoGenerateCaption"] = false.into();
    captioned["Caption"] = "Print the\ndate".into();
    let nodes = vec![
        variable("total", "Decimal", "1 +\n$Order/Totl"),
        captioned,
        variable("key", "String", "@Absent.Key"),
    ];
    let mut excluded = microflow("Old", &[], vec![variable("x", "String", "$gone")]);
    excluded["Excluded"] = true.into();
    let adrift = graph("Adrift", &[], vec![variable("x", "String", "$gone")], vec![]);
    let bought = microflow("Bought", &[], vec![variable("x", "Integer", "'1'")]);
    Model::sales()
        .with(&microflow("Pay", &order, nodes))
        .with(&excluded)
        .with(&adrift)
        .unit("bought", "Market", &bought)
}

#[test]
fn it_names_module_document_and_activity_and_counts() {
    let [v1, v2] = FORMATS.map(|format| model().save(format).run(&["check", "App.mpr"]));
    assert_eq!((v1.status, &*v1.stderr, &v1.stdout), (1, "", &v2.stdout));
    insta::assert_snapshot!(v1.stdout);
}

#[test]
fn json_lines_carry_the_place_and_the_summary_stays_apart() {
    let args = ["check", ".", "--json", "--skip-marketplace", "--allow", "date-pattern"];
    let run = model().save(Format::V2).run(&args);
    let [found] = &run.json()[..] else { panic!("{run:?}") };
    let keys = ["module", "document", "activity", "property", "code", "line", "column"];
    assert_eq!(
        json!(keys.map(|key| &found[key])),
        json!(["Sales", "Pay", "Create variable total", "InitialValue", "unknown-member", 2, 8])
    );
    assert!(found["file"].as_str().unwrap().ends_with("App.mpr"));
    assert!(run.stderr.ends_with("; skipped 1 Marketplace module\n"), "{}", run.stderr);
}

#[test]
fn nothing_beside_the_project_changes_even_in_write_ahead_mode() {
    let saved = model().save(Format::V1);
    saved.database().execute_batch("PRAGMA journal_mode = WAL").unwrap();
    let state = || {
        let files = std::fs::read_dir(saved.folder()).unwrap().map(|file| file.unwrap().path());
        files.map(|path| (std::fs::read(&path).unwrap(), path)).collect::<Vec<_>>()
    };
    let before = state();
    let open = duetime::import::mendix::Project::open(&saved.path(), &Default::default()).unwrap();
    assert!(open.damage().is_empty());
    assert!(saved.run(&["check", "App.mpr"]).stdout.contains("checked 4 expressions"));
    assert!(before.len() == 1 && before == state());
}

#[test]
fn it_lists_what_it_could_not_type_without_failing_for_that() {
    let flow = microflow("Pay", &[], vec![variable("key", "String", "'a' + @Absent.Key")]);
    let saved = Model::sales().with(&flow).save(Format::V1);
    let run = saved.run(&["check", "App.mpr", "--list-untyped", "--deny", "warnings", "--json"]);
    let [found] = &run.json()[..] else { panic!("{run:?}") };
    assert_eq!((run.status, &found["message"]), (0, &json!("`@Absent.Key` is taken on trust")));
}

#[test]
fn the_project_file_leaves_out_modules_and_documents() {
    let saved = model().save(Format::V1);
    let documents = |exclude: &str| {
        saved.write("duetime.toml", format!("exclude = {exclude}\nallow = 'date-pattern'"));
        let found = saved.run(&["check", "App.mpr", "--json"]).json();
        json!(found.iter().map(|found| &found["document"]).collect::<Vec<_>>())
    };
    assert_eq!(documents("['Sale', 'Sales.Pa', 'Pay']"), json!(["Bought", "Pay"]));
    assert_eq!(documents("'market'"), json!(["Pay"]));
    assert_eq!(documents("['Sales.Pay']"), json!(["Bought"]));
    assert_eq!(documents("['Sales.P*', 'Mark*']"), json!([]));
    assert!(
        saved.run(&["check", "App.mpr"]).stdout.contains("skipped 2 documents that duetime.toml")
    );
    assert_eq!(documents("'flows/a.bpmn'")[0], json!(null));
}

#[test]
fn ci_formats_name_the_place_in_the_project() {
    let saved = model().save(Format::V1);
    let place = "Sales.Pay > Create variable total > InitialValue";
    let output = |format| saved.run(&["check", "App.mpr", "--format", format]);
    let location = output("sarif").json()[0]["runs"][0]["results"][1]["locations"][0].take();
    assert_eq!(location["logicalLocations"][0]["fullyQualifiedName"], place);
    assert_eq!(location["physicalLocation"]["artifactLocation"]["uri"], "App.mpr");
    let command = format!("::error file=App.mpr,title=unknown-member::{place}: ");
    assert!(
        output("github")
            .stdout
            .lines()
            .any(|it| it.starts_with(&command) && it.ends_with("1 +%0A$Order/Totl"))
    );
    assert!(output("junit").stdout.contains(&place.replace('>', "&gt;")));
}

#[test]
fn a_baseline_follows_an_element_through_moves_and_new_names() {
    let flow = |name, parameter: &str, ids: &[&str]| {
        let node = |id: &&str| {
            let mut node = variable(id, "String", &format!("${parameter}/Total"));
            node["Action"]["$ID"] = format!("#{id}").into();
            node
        };
        microflow(name, &[(parameter, "Sales.Order")], ids.iter().map(node).collect())
    };
    let before = Model::sales().with(&flow("Pay", "Order", &["old"])).save(Format::V1);
    assert_eq!(before.run(&["check", "App.mpr", "--write-baseline", "known.json"]).status, 0);
    let baseline = before.folder().join("known.json");
    let new = |model: Model| {
        let args = ["check", "App.mpr", "--json", "--baseline", baseline.to_str().unwrap()];
        let found = model.save(Format::V2).run(&args).json();
        json!(found.iter().map(|found| &found["activity"]).collect::<Vec<_>>())
    };
    assert_eq!(
        new(Model::sales().unit("moved", "Market", &flow("Settle", "Sale", &["old"]))),
        json!([])
    );
    assert_eq!(new(Model::sales().with(&flow("Part", "Order", &["pasted"]))), json!([]));
    for name in ["Pay", "Settle"] {
        let model = Model::sales().with(&flow(name, "Order", &["new", "old"]));
        assert_eq!(new(model), json!(["Create variable new"]));
    }
}
