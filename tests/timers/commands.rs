use serde_json::json;

use super::common::{batch, duetime, duetime_in, folder};

const EXPENSES: &str = "tests/timers/expenses.timers.toml";
const ORDER: &str = "tests/timers/order.bpmn";

#[test]
fn next_shows_local_times_and_waits() {
    let run = duetime(
        &[
            "next",
            "R/P1D",
            "--from",
            "2027-03-26T12:00",
            "--zone",
            "Europe/Amsterdam",
            "--count",
            "3",
        ],
        "",
    );
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn next_fails_with_the_cause() {
    for (args, cause) in [
        (&["P1H"][..], "did you mean `PT1H`?"),
        (&["P1D", "--zone", "Mars"], "not a time zone"),
        (&["P1D", "--from", "01/02/2027"], "could be"),
        (&["P9000Y"], "after the year 9999"),
        (&["R/PT1S", "--count", "999999999999"], "at most 100000"),
    ] {
        let run = duetime(&[&["next"], args].concat(), "");
        assert!(run.status == 1 && run.stderr.contains(cause), "{run:?}");
    }
    assert_eq!(duetime(&["next"], "").status, 2);
}

#[test]
fn a_bad_batch_line_spoils_no_other() {
    let lines =
        [json!({"id": 1}), json!({"id": "b", "timer": "2020-01-01", "from": "2027-01-01", "x": 0})];
    let answers = batch("next", &lines);
    assert_eq!((&answers[0]["id"], &answers[0]["error"]), (&json!(1), &json!("compile")));
    assert_eq!(answers[1], json!({"id": "b", "times": ["2027-01-01T00:00:00.000Z"]}));
}

#[test]
fn compile_shows_each_timer() {
    insta::assert_snapshot!(
        [EXPENSES, ORDER].map(|file| duetime(&["compile", file], "").stdout).join("\n")
    );
}

#[test]
fn compile_lists_faulty_timers_too() {
    let run = duetime(&["compile", "-", "--json"], "workflow = 'W'\ntimers.t.after = 'P1H'");
    let report = &run.json()[0];
    let timer = &report["workflows"][0]["timers"][0];
    assert_eq!((run.status, &timer["text"], &timer["faulty"]), (1, &json!("P1H"), &json!(true)));
    let found = &report["diagnostics"][0];
    assert_eq!(
        (&found["line"], &found["column"], &found["fix"]["text"]),
        (&json!(2), &json!(19), &json!("PT1H"))
    );
}

#[test]
fn a_warning_can_be_allowed_or_denied() {
    let check = |levels: &[&str]| {
        let run = duetime(&[&["check", ORDER, "--json"], levels].concat(), "");
        (run.status, run.json().len())
    };
    assert_eq!(check(&[]), (0, 2));
    assert_eq!(check(&["--deny", "foreign-expression"]), (1, 2));
    assert_eq!(check(&["--allow", "warnings"]), (0, 0));
    assert_eq!(check(&["--allow", "warnings", "--deny", "empty-timer"]), (1, 1));
    assert_eq!(check(&["--deny", "warnings", "--allow", "empty-timer"]), (1, 1));
    let slip = duetime(&["check", ORDER, "--deny", "empty-timers"], "");
    assert!(slip.status == 2 && slip.stderr.contains("`empty-timer`"), "{slip:?}");
}

#[test]
fn check_goes_through_a_folder_and_past_a_bad_file() {
    let folder = folder(&[
        ("a.mxexpr", "\u{FEFF}1 +\r\n"),
        ("b/c.timers.toml", "workflow = 'W'\nschema = 'c.schema.toml'\ntimers.t.at = '$Dew'"),
        ("b/c.schema.toml", "variables.Due = 'DateTime'"),
        ("d.bpmn20.xml", ""),
        ("fine.mxexpr", "1 + 1"),
        ("notes.txt", "not checked"),
    ]);
    std::fs::write(folder.path().join("b/binary.mxexpr"), [0xC3, 0x28]).unwrap();
    let run = duetime_in(folder.path(), &["check", ".", "absent.bpmn", "--json"], "");
    let files: Vec<_> =
        run.json().iter().map(|found| found["file"].as_str().unwrap().replace('\\', "/")).collect();
    assert_eq!(
        files,
        ["./a.mxexpr", "./b/binary.mxexpr", "./b/c.timers.toml", "./d.bpmn20.xml", "absent.bpmn"]
    );
    assert_eq!(run.status, 1);
}

#[test]
fn check_takes_any_kind_of_text_on_standard_input() {
    for text in ["1 + 1", "workflow = 'W'\n[timers.t]\nafter = 'P1D'", include_str!("order.bpmn")] {
        let run = duetime(&["check", "-"], text);
        assert_eq!(run.status, 0, "{run:?}");
    }
}

#[test]
fn a_schema_option_serves_a_file_that_has_none() {
    let folder = folder(&[
        ("s.json", r#"{"variables": {"Due": "DateTime"}}"#),
        ("w.timers.toml", "workflow = 'W'\ntimers.t.at = '$Dew'"),
    ]);
    let status = |args: &[&str]| duetime_in(folder.path(), args, "").status;
    assert_eq!(status(&["check", "w.timers.toml"]), 0);
    assert_eq!(status(&["check", "w.timers.toml", "--schema", "s.json"]), 1);
}
