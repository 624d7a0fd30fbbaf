//! `duetime simulate`.

mod typos;
mod unattended;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{BINARY, duetime, duetime_in, folder, vectors};

const EXPENSES: &str = "examples/expenses.timers.toml";

#[test]
fn every_scenario_fires_as_a_separate_model_of_the_rules_does() {
    const KEYS: [&str; 7] =
        ["at", "instance", "timer", "occurrence", "due", "aborts_activities", "aborts_occurrence"];
    for case in vectors("scenarios.jsonl") {
        let files = folder(&[("w.timers.toml", case["timers"].as_str().unwrap())]);
        let commands: String =
            case["commands"].as_array().unwrap().iter().map(|it| format!("{it}\n")).collect();
        let mut fired =
            duetime_in(files.path(), &["simulate", "w.timers.toml", "-", "--json"], &commands)
                .json();
        fired.retain(|event| event["event"] == "fired");
        for event in fired.iter_mut().filter_map(Value::as_object_mut) {
            event.retain(|key, _| KEYS.contains(&key.as_str()));
            if let Some(Value::Array(names)) = event.get_mut("aborts_activities") {
                names.sort_by_key(Value::to_string);
            }
        }
        fired.sort_by_key(|event| event["instance"].to_string());
        assert_eq!(json!(fired), case["fired"], "{}", case["id"]);
    }
}

#[test]
fn the_vectors_of_simulating_pass() {
    crate::common::run_command_vectors("simulating.jsonl");
}

/// `UPDATE_DOCS=1` redraws them.
#[test]
fn the_drawings_in_the_manual_are_current() {
    let files = folder(&[]);
    let drawn = files.path().join("drawn.svg");
    for (example, picture) in
        [("expenses", "timeline"), ("support-sla", "support-sla"), ("dunning", "dunning")]
    {
        let [timers, scenario] =
            ["timers.toml", "jsonl"].map(|end| format!("examples/{example}.{end}"));
        let run = duetime(&["simulate", &timers, &scenario, "--svg", drawn.to_str().unwrap()], "");
        assert_eq!((run.status, &*run.stderr), (0, ""));
        let picture = format!("docs/{picture}.svg");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::copy(&drawn, &picture).unwrap();
        }
        let [drawn, kept] =
            [drawn.as_path(), picture.as_ref()].map(|it| std::fs::read_to_string(it).unwrap());
        assert!(drawn.lines().eq(kept.lines()), "{picture} is out of date");
    }
}

#[test]
fn names_stay_text_in_a_drawing_and_on_a_terminal() {
    let files = folder(&[]);
    let drawn = files.path().join("drawn.svg");
    let id = "<script>&\u{1b}[2J";
    let scenario = [json!({"do": "start"}), json!({"do": "enter", "activity": "]]><a>"})].map(
        |mut command| {
            (command["at"], command["instance"]) = (json!("2027-03-01"), json!(id));
            format!("{command}\n")
        },
    );
    let run =
        duetime(&["simulate", EXPENSES, "-", "--svg", drawn.to_str().unwrap()], &scenario.concat());
    assert!(run.stdout.contains("<script>") && !run.stdout.contains('\u{1b}'), "{run:?}");
    let svg = std::fs::read_to_string(drawn).unwrap();
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(document.descendants().any(|node| node.text() == Some("]]><a>")));
    assert!(!document.descendants().any(|node| node.has_tag_name("script")));
}

#[test]
fn a_bad_line_is_named_after_what_came_before_it() {
    let start = r#"{"at": "2027-03-01T09:00", "do": "start", "instance": "a"}"#;
    let errors = [
        r#"{"do": "advance"}"#,
        r#"[{"do": "advance"}]"#,
        "{}\r{}",
        r#"{"at": "2027-03-01T08:00", "do": "advance"}"#,
        r#"{"at": "03/04/2027", "do": "advance"}"#,
        r#"{"at": "2027-03-02", "do": "pasue", "instance": "a"}"#,
    ]
    .map(|bad| {
        let run = duetime(&["simulate", EXPENSES, "-"], &format!("\u{FEFF}{start}\r\n\r\n{bad}"));
        assert_eq!((run.status, run.stdout.lines().count()), (1, 2));
        run.stderr
    });
    insta::assert_snapshot!(errors.concat());
}

#[test]
fn a_conflicting_deploy_is_told_and_logged() {
    let scenario = r#"{"at": "2027-03-01T08:00", "do": "start", "instance": "a"}
        {"at": "2027-03-01T08:00", "do": "enter", "instance": "a", "activity": "wait"}
        {"at": "2027-03-01T09:00", "do": "deploy", "file": "v2.timers.toml"}
        {"at": "2027-03-01T09:30", "do": "resume", "instance": "a"}
        {"at": "2027-03-01T11:00", "do": "deploy", "file": "v1.timers.toml"}"#;
    let files = folder(&[
        (
            "in/v1.timers.toml",
            "workflow = 'W'\nzone = 'Asia/Tokyo'\ntimers.wait = { after = 'PT2H' }",
        ),
        (
            "in/v2.timers.toml",
            "workflow = 'W'\ntimers.hourly = { kind = 'start', cycle = 'R/PT1H' }",
        ),
        ("in/s.jsonl", scenario),
    ]);
    let args = ["simulate", "in/v1.timers.toml", "in/s.jsonl", "--zone", "Europe/London", "--json"];
    let [text, json] = [5, 6].map(|count| duetime_in(files.path(), &args[..count], ""));
    assert_eq!((text.status, &text.stderr), (0, &json.stderr));
    insta::assert_snapshot!([text.stdout, text.stderr, json.stdout].join("\n"));
}

#[test]
fn an_endless_scenario_streams_and_ends_with_its_reader() {
    let files = folder(&[(
        "w.timers.toml",
        "workflow = 'W'\ntimers.t = { kind = 'start', cycle = 'R/PT1S' }",
    )]);
    let scenario = "{\"at\": \"1970-01-01\", \"do\": \"advance\"}\n{\"at\": \"9999-01-01\", \"do\": \"advance\"}\n";
    let mut command = Command::new(BINARY);
    command.args(["simulate", "w.timers.toml", "-"]).current_dir(files.path());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(scenario.as_bytes()).unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(100).count(), 100);
    assert!(child.wait().unwrap().success());

    let args = ["simulate", "w.timers.toml", "-", "--svg", "t.svg", "--limit", "listed_firings=50"];
    let run = duetime_in(files.path(), &args, scenario);
    assert!(
        run.status == 1 && run.stderr.contains("line 2: the drawing passes the limit of 50"),
        "{run:?}"
    );
}

#[test]
fn standard_streams_hold_one_thing_each() {
    let scenario =
        "# why\n// how\n{\"at\": \"2027-03-01\", \"do\": \"start\", \"instance\": \"a\"}";
    let drawn = duetime(&["simulate", EXPENSES, "-", "--svg", "-"], scenario);
    assert!(drawn.stdout.starts_with("<svg") && drawn.status == 0, "{drawn:?}");
    assert_eq!(duetime(&["simulate", "-", "-"], "workflow = 'W'").status, 1);
}
