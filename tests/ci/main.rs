//! What a team's CI takes: SARIF, JUnit, GitHub's annotations and baselines.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

use common::{Run, duetime_in, folder};
use serde_json::{Value, json};

/// An error on line 3, after a character of four bytes, and a warning on line 5.
const TIMERS: &str = r#"workflow = "W"
[timers.late]
at = "if '😀' = '<&%>' then adDays($Due, 1) else $Due"
[timers.week]
at = "parseDateTime($Day, 'dd-MM-YYYY')"
"#;
const NAME: &str = "a b,c.timers.toml";

fn check(format: &str) -> Run {
    let folder = folder(&[(NAME, TIMERS), ("sound.mxexpr", "1 + 1")]);
    let run = duetime_in(folder.path(), &["check", ".", "--format", format], "");
    assert_eq!((run.status, &*run.stderr), (1, "1 error and 1 warning in 2 files\n"));
    run
}

#[test]
fn sarif_has_a_rule_and_a_region_for_each_result() {
    let run = check("sarif").json()[0]["runs"][0].take();
    let [error, warning] = &run["results"].as_array().unwrap()[..] else { panic!("{run}") };
    for (result, level) in [(error, "error"), (warning, "warning")] {
        let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
        assert_eq!((&result["ruleId"], &result["level"]), (&rule["id"], &json!(level)));
    }
    let region = json!({"startLine": 3, "startColumn": 28, "endLine": 3, "endColumn": 34});
    let wanted = json!({"artifactLocation": {"uri": "a%20b%2Cc.timers.toml"}, "region": region});
    assert_eq!(error["locations"][0]["physicalLocation"], wanted);
}

#[test]
fn github_gets_one_command_a_line() {
    let output = check("github").stdout;
    let [error, warning] = output.lines().collect::<Vec<_>>()[..] else { panic!("{output}") };
    let start =
        "::error file=a b%2Cc.timers.toml,line=3,col=28,endColumn=33,title=unknown-function::";
    assert!(error.starts_with(start) && error.contains("%0Ahelp: "), "{error}");
    assert!(warning.starts_with("::warning file="));
}

/// The totals, and each case's name with the element inside it.
fn junit(xml: &str) -> Value {
    let document = roxmltree::Document::parse(xml).unwrap();
    let totals = ["tests", "failures", "errors"].map(|key| document.root_element().attribute(key));
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    let cases = cases
        .map(|it| (it.attribute("name"), it.first_element_child().map(|it| it.tag_name().name())));
    json!([totals, cases.collect::<Vec<_>>()])
}

#[test]
fn junit_fails_a_case_for_each_error() {
    let cases = json!([
        ["unknown-function at 3:28", "failure"],
        ["date-pattern at 5:34", "system-out"],
        ["check", null]
    ]);
    assert_eq!(junit(&check("junit").stdout), json!([["3", "1", "0"], cases]));
}

#[test]
fn junit_has_each_test_and_each_file_that_cannot_run() {
    let tests = "[[test]]\nname = \"<a> & \\\"b\\\"\\u0001\"\nexpr = '1'\nwant = 1\n[[test]]\nexpr = '1 < 2'\nwant = false";
    let folder = folder(&[("a.tests.toml", tests), ("b.tests.toml", "")]);
    let run = duetime_in(folder.path(), &["test", ".", "--format", "junit"], "");
    let cases =
        json!([["<a> & \"b\"\u{FFFD}", null], ["1 < 2", "failure"], ["invalid-test", "error"]]);
    assert_eq!((run.status, junit(&run.stdout)), (1, json!([["3", "1", "1"], cases])));
}

/// The lines of the findings that are new once the file has become these files.
fn new_lines(before: (&str, &str), after: &[(&str, &str)]) -> Value {
    let old = folder(&[before]);
    let written = duetime_in(old.path(), &["check", ".", "--write-baseline", "known.json"], "");
    assert_eq!(written.status, 0, "{written:?}");
    let baseline = std::fs::read_to_string(old.path().join("known.json")).unwrap();
    assert!(baseline.contains("fingerprints"));
    let saved_on_windows = format!("\u{FEFF}{}", baseline.replace('\n', "\r\n"));
    let new = folder(&[after, &[("known.json", &saved_on_windows)]].concat());
    let run = duetime_in(new.path(), &["check", ".", "--baseline", "known.json", "--json"], "");
    assert_eq!(run.stderr, "");
    run.json().iter().map(|found| found["line"].clone()).collect()
}

#[test]
fn a_baseline_survives_moves_and_new_names() {
    let renamed = TIMERS.replace("late", "overdue").replace("$Due", "$Order/Due");
    let moved = format!("\n\n# Moved\n{}", TIMERS.replace('\n', "\r\n"));
    for after in [(NAME, &*renamed), (NAME, &moved), ("flows/other.timers.toml", TIMERS)] {
        assert_eq!(new_lines((NAME, TIMERS), &[after]), json!([]), "{after:?}");
    }
    let empty = |id: &str| {
        format!(
            "<process id='p'><intermediateCatchEvent id='{id}'><timerEventDefinition/></intermediateCatchEvent></process>"
        )
    };
    assert_eq!(new_lines(("a.bpmn", &empty("one")), &[("a.bpmn", &empty("two"))]), json!([]));
}

#[test]
fn a_baseline_hides_nothing_new() {
    let copy = format!("{TIMERS}[timers.copy]\nat = \"parseDateTime($Day, 'dd-MM-YYYY')\"");
    let replaced = TIMERS.replace("adDays", "adWeeks").replace("dd-MM-YYYY", "YYYY-MM-dd");
    assert_eq!(new_lines((NAME, TIMERS), &[(NAME, &copy)]), json!([7]));
    assert_eq!(new_lines((NAME, TIMERS), &[(NAME, &replaced)]), json!([3, 5]));
    let both = [("a.timers.toml", &*format!("\n{TIMERS}")), (NAME, TIMERS)];
    assert_eq!(new_lines((NAME, TIMERS), &both), json!([4, 6]));
}

#[test]
fn a_file_that_was_not_checked_keeps_its_findings() {
    let folder = folder(&[("a.timers.toml", TIMERS), ("b.timers.toml", TIMERS)]);
    let run = |args: &[&str]| duetime_in(folder.path(), &[&["check"], args].concat(), "");
    run(&["a.timers.toml", "--write-baseline", "known.json"]);
    let [same, other] =
        ["./a.timers.toml", "b.timers.toml"].map(|it| run(&[it, "--baseline", "known.json"]));
    assert_eq!(same.stdout, "no mistakes in 1 file, besides 2 in the baseline\n");
    assert_eq!(other.status, 1);
}

#[test]
fn a_baseline_is_never_a_way_to_lose_a_file_or_to_skip_one() {
    let folder = folder(&[(NAME, TIMERS), ("bad.json", "<<<<<<< HEAD")]);
    let cases: [(&[&str], &str); 4] = [
        (&[".", "--write-baseline", NAME], "a name of its own"),
        (&[".", "--baseline", "bad.json"], "this is no baseline"),
        (&[".", "--baseline", "absent.json"], "absent.json"),
        (&["absent.bpmn", "--write-baseline", "known.json"], "cannot read absent.bpmn"),
    ];
    for (args, cause) in cases {
        let run = duetime_in(folder.path(), &[&["check"], args].concat(), "");
        assert!(run.status == 1 && (run.stdout.clone() + &run.stderr).contains(cause), "{run:?}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join(NAME)).unwrap(), TIMERS);
}
