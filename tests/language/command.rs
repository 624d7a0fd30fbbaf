//! `duetime eval`, as a user runs it.

use serde_json::json;

use crate::NOW;
use crate::common::{duetime, duetime_in, folder};

const VIP: &str = "if $WorkflowContext/isVIPUser then addDays([%CurrentDateTime%], 2) else \
                   addWeeks([%CurrentDateTime%], 2)";

fn value(source: &str, context: &str) -> serde_json::Value {
    duetime(&["eval", source, "--context", "-", "--now", NOW, "--json"], context).json()[0]["value"]
        .clone()
}

#[test]
fn tomorrow_and_a_fixed_instant() {
    assert_eq!(value("addDays([%CurrentDateTime%], 1)", "{}"), "2027-01-16T10:00:00.000Z");
    assert_eq!(
        value("parseDateTimeUTC('2023-12-10T17:12:00.000', 'yyyy-MM-dd''T''HH:mm:ss.SSS')", "{}"),
        "2023-12-10T17:12:00.000Z"
    );
    assert_eq!(value("-1 + 3", "\u{FEFF}{}\r\n"), 2);
}

#[test]
fn the_vip_expression_gives_both_answers_with_no_schema() {
    assert_eq!(
        value(VIP, r#"{"WorkflowContext": {"isVIPUser": true}}"#),
        "2027-01-17T10:00:00.000Z"
    );
    assert_eq!(
        value(VIP, r#"{"WorkflowContext": {"isVIPUser": false}}"#),
        "2027-01-29T10:00:00.000Z"
    );
}

#[test]
fn its_published_typo_gets_exactly_one_error() {
    let typo = format!("{}])", VIP.strip_suffix(')').unwrap());
    let run = duetime(&["check", "-e", &typo, "--json"], "");
    let [found] = &run.json()[..] else { panic!("{run:?}") };
    assert_eq!((run.status, &found["start"], &found["end"]), (1, &json!(103), &json!(104)));
}

#[test]
fn the_status_tells_bad_input_from_bad_usage() {
    let status = |args: &[&str]| duetime(args, "").status;
    assert_eq!(
        [status(&["eval", "1"]), status(&["eval", "1 div 0"]), status(&["eval", "1 +"])],
        [0, 1, 1]
    );
    assert_eq!(
        [
            status(&["eval", "1", "--zone", "Mars"]),
            status(&["eval", "1", "--context", "missing.json"])
        ],
        [1, 1]
    );
    assert_eq!(
        [status(&["eval"]), status(&["eval", "--jsno"]), status(&["eval", "1", "--limit", "x=1"])],
        [2, 2, 2]
    );
}

#[test]
fn warnings_go_to_standard_error_and_can_be_allowed_or_denied() {
    let run = |level: &[&str]| {
        duetime(&[&["eval", "formatDateTime(dateTime(2027), 'hh:mm')"], level].concat(), "")
    };
    let [plain, allowed, denied] =
        [run(&[]), run(&["--allow", "date-pattern"]), run(&["--deny", "warnings"])];
    assert!(
        plain.stdout == "12:00\n" && plain.stderr.contains("warning[date-pattern]"),
        "{plain:?}"
    );
    assert_eq!((allowed.status, allowed.stderr.as_str()), (0, ""));
    assert_eq!((denied.status, denied.stdout.as_str()), (1, ""));
}

#[test]
fn a_batch_answers_each_line_whatever_the_others_hold() {
    let lines = "\u{FEFF}{\"id\": 7, \"expr\": \"1 + 1\", \"other\": 0}\r\n\n{oops\n{\"id\": \
                 \"b\"}\n{\"expr\": \"1 div 0\"}\n{\"expr\": \"1\", \"zone\": \
                 \"Mars\"}\n[]\n{\"expr\": \"empty\"}";
    let run = duetime(&["eval", "--batch"], lines);
    assert_eq!(run.status, 0);
    insta::assert_snapshot!(run.stdout);
}

#[test]
fn each_context_gets_a_line_over_the_shared_one() {
    let folder = folder(&[
        ("shared.json", r#"{"@Tax.Rate": 0.21}"#),
        ("orders.jsonl", "{\"n\": 100}\n{\"n\": true}\n\n{\"n\": 0.5}\n"),
    ]);
    let run = duetime_in(
        folder.path(),
        &["eval", "$n * @Tax.Rate", "--context", "shared.json", "--each", "orders.jsonl", "--json"],
        "",
    );
    let answers = run.json();
    assert_eq!(
        (run.status, &answers[0]["value"], &answers[2]["value"]),
        (1, &json!("21"), &json!("0.105"))
    );
    assert!(answers[1]["message"].as_str().unwrap().starts_with("line 2: "));
}

#[test]
fn a_line_break_in_a_result_stays_unless_each_result_has_a_line() {
    let context = r#"{"text": "a\tb\nc"}"#;
    assert_eq!(duetime(&["eval", "$text", "--context", "-"], context).stdout, "a\tb\nc\n");
    assert_eq!(duetime(&["eval", "$text", "--each", "-"], context).stdout, "a\tb\\nc\n");
}

#[test]
fn a_result_cannot_steer_the_terminal() {
    assert_eq!(duetime(&["eval", "urlDecode('%1B[2J')"], "").stdout, "\u{FFFD}[2J\n");
}

#[test]
fn a_sweep_finds_each_kind_of_surprise() {
    let sweep = |source| {
        duetime(&["eval", source, "--sweep", "2027", "--zone", "Europe/Amsterdam"], "").stdout
    };
    insta::assert_snapshot!(
        [
            sweep("addDays([%CurrentDateTime%], 1)"),
            sweep("addHours([%BeginOfCurrentDay%], 17)"),
            sweep(
                "parseDateTime(formatDateTime([%CurrentDateTime%], 'yyyy-MM-31'), 'yyyy-MM-dd') \
                 != empty"
            ),
            sweep("addMonthsUTC(dateTime(2030, 1, 15), 1) != empty"),
        ]
        .join("\n")
    );
}

#[test]
fn explain_lists_the_parts_with_a_result_and_with_a_failure() {
    let run = duetime(&["eval", "2 * (1 + 1)", "--explain", "--json"], "");
    let inner = json!({"start": 5, "end": 10, "depth": 1, "type": "Integer", "value": 2});
    assert_eq!((&run.json()[0]["value"], &run.json()[0]["parts"][1]), (&json!(4), &inner));
    let run = duetime(&["eval", "2 div (1 - 1)", "--explain"], "");
    assert_eq!((run.status, run.stdout.as_str()), (1, "1 - 1 → 0\n"));
    assert!(run.stderr.contains("division by zero"));
}
