//! Names in a scenario that no timer answers to.

use serde_json::{Value, json};

use crate::common::{duetime_in, folder};

const TIMERS: &str = "workflow = 'W'\npaths = [['review', 'reviews']]
timers.a = { attached_to = 'review', after = 'P1D', until = '$Item/Done' }
timers.b = { attached_to = 'task1', at = '$WorkflowContext/StartDate' }";
const BPMN: &str =
    r#"<process id="P"><userTask id="Task_1" name="Check"/><task id="Task_2"/></process>"#;

/// The warnings for commands that follow a `start`.
fn warnings(file: &str, commands: &[Value], flags: &[&str]) -> (i32, String) {
    let line = |mut command: Value| {
        (command["at"], command["instance"]) = (json!("2027-03-01"), json!("i"));
        format!("{command}\n")
    };
    let scenario: String =
        [json!({"do": "start"})].iter().chain(commands).cloned().map(line).collect();
    let files = folder(&[("w", file)]);
    let run = duetime_in(files.path(), &[&["simulate", "w", "-"], flags].concat(), &scenario);
    (run.status, run.stderr)
}

fn enter(activity: &str) -> Value {
    json!({"do": "enter", "activity": activity})
}

fn update(context: Value) -> Value {
    json!({"do": "update", "context": context})
}

#[test]
fn a_name_that_is_close_draws_one_warning() {
    let cases = [
        (TIMERS, enter("reveiw")),
        (TIMERS, enter("Review ")),
        (TIMERS, update(json!({"Item": {"done": true}}))),
        (TIMERS, update(json!({"$Item": {}}))),
        (TIMERS, update(json!({"WorkflowContext": {"start_date": 1}}))),
        (TIMERS, update(json!({"StartDate": 1}))),
        (BPMN, enter("Check")),
        (BPMN, enter("approve")),
    ];
    let told = cases.map(|(file, command)| warnings(file, &[command.clone(), command], &[]).1);
    insta::assert_snapshot!(told.concat());
}

#[test]
fn a_name_in_its_own_right_draws_none() {
    let later = TIMERS.replace("'reviews'", "'preview'");
    for commands in [
        &[enter("task2"), enter("reviews"), enter("approve")][..],
        &[update(json!({"WorkflowContext": {"StartTime": 1, "Items": [{"done": 1}]}}))],
        &[
            update(json!({"Item": {"Done": false, "Zone": 1}})),
            update(json!({"Item": {"Zone": 2}})),
        ],
        &[enter("preview"), json!({"do": "deploy", "source": later})],
    ] {
        assert_eq!(warnings(TIMERS, commands, &[]), (0, String::new()));
    }
    assert_eq!(warnings(BPMN, &[enter("Task_2")], &[]), (0, String::new()));
}

#[test]
fn the_warning_can_be_allowed_or_denied() {
    let with = |flag| warnings(TIMERS, &[enter("reveiw")], &[flag, "unknown-activity"]);
    assert_eq!((with("--allow"), with("--deny").0), ((0, String::new()), 1));
}

#[test]
fn a_typo_fails_a_test_that_wants_nothing() {
    let tests = "file = 'w.timers.toml'\nnow = '2027-03-01'
        [[test]]
        scenario = [
          { at = '2027-03-01', do = 'start', instance = 'i' },
          { at = '2027-03-01', do = 'enter', instance = 'i', activity = 'reveiw' },
        ]
        want = []
        [[test]]
        timer = 'b'
        context.WorkflowContext.startDate = '2027-04-01'
        want = []";
    let files = folder(&[("w.timers.toml", TIMERS), ("w.tests.toml", tests)]);
    let run =
        |flags: &[&str]| duetime_in(files.path(), &[&["test", ".", "--json"], flags].concat(), "");
    let found = run(&[]).json().into_iter().map(|mut test| test["diagnostic"].take());
    let found: Vec<_> = found.map(|it| json!([it["severity"], it["code"], it["line"]])).collect();
    assert_eq!(
        found,
        [json!(["error", "unknown-activity", 6]), json!(["error", "unread-key", 11])]
    );
    assert_eq!(run(&["--allow", "warnings"]).status, 0);
}
