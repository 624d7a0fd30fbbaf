//! The runtime and the simulator, as the bindings call them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use duetime::Instant;
use duetime::api::{Query, Session, Unit};
use serde_json::{Value, json};

const TIMERS: &str = "workflow = 'W'\ntimers.t = { attached_to = 'review', after = 'PT1H' }";

fn session() -> Session {
    Session::new(Unit::Bytes, || Instant(0))
}

fn query(keys: Value) -> Query {
    Query::parse(&keys.to_string()).unwrap()
}

fn answer(name: &str, keys: Value) -> Value {
    let answer = session().prepare(&query(keys)).unwrap().answer(name).unwrap();
    serde_json::from_str(&answer).unwrap()
}

#[test]
fn a_thread_can_use_a_runtime_after_a_function_has_panicked() {
    let (session, none) = (session(), Query::default());
    let mut deploy = query(json!({
        "text": "workflow = 'W'\ntimers.t = { kind = 'start', at = 'due()' }",
        "functions": {"due": {"params": [], "returns": "DateTime"}},
    }));
    deploy.functions.call_with(|_, _| panic!("the host has a bug"));
    let [deploy, none] = [&deploy, &none].map(|query| session.prepare(query).unwrap());
    let runtime = none.open("runtime").unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| runtime.answer("deploy", &deploy))).is_err());
    assert_eq!(runtime.answer("next_deadline", &none).unwrap(), "null");
}

#[test]
fn the_project_file_sets_the_levels_of_a_simulation() {
    let scenario = r#"{"at": "2027-03-01", "do": "start", "instance": "a"}
        {"at": "2027-03-01", "do": "enter", "instance": "a", "activity": "reveiw"}"#;
    let severity = |project: &str| {
        let keys =
            json!({"text": TIMERS, "scenario": scenario, "files": {"duetime.toml": project}});
        answer("simulate", keys)["diagnostics"][0]["severity"].clone()
    };
    let found = ["", "deny = 'unknown-activity'", "allow = 'unknown-activity'"].map(severity);
    assert_eq!(json!(found), json!(["warning", "error", null]));
}

#[test]
fn a_scenario_is_offered_nothing_that_only_a_server_takes() {
    let offered = |text: &str| {
        let keys =
            json!({"text": text, "offset": text.len(), "language": "scenario", "file": TIMERS});
        let found = answer("complete", keys);
        Value::from_iter(found["items"].as_array().unwrap().iter().map(|it| it["label"].clone()))
    };
    assert_eq!(offered(r#"{"do": "deploy", "fil"#), json!(["file"]));
    assert_eq!(offered(r#"{"do": "depl"#), json!(["deploy"]));
}
