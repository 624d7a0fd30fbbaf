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
