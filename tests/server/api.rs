//! The calls of the HTTP API.

use std::fmt::Write as _;
use std::thread;

use duetime::Instant;
use serde_json::json;

use crate::process::Server;
use crate::{ALARM, REVIEW, common, each, start_alarm};

#[test]
fn a_rejection_carries_its_index_and_stops_nothing() {
    let server = Server::with(&[REVIEW], &[]);
    let leave = json!({ "do": "leave", "instance": "a", "activity": "review", "id": 7 });
    let start = json!({ "do": "start", "instance": "a" });
    let enter = json!({ "do": "enter", "instance": "a", "activity": "review" });
    let events = server.send(json!([start, leave, enter]));
    assert_eq!(each(&events, "event"), json!(["rejected", "scheduled", "scheduled"]));
    assert_eq!(each(&events, "command"), json!([1, null, null]));
    assert_eq!(each(&events, "at"), json!(vec![&events[0]["at"]; 3]));

    let mut first = events[0].clone();
    first["command"] = 0.into();
    assert_eq!(server.send(leave), json!([first]));
    assert_eq!(server.send(json!([])), json!([]));
}

#[test]
fn a_claim_waits_for_a_timer_a_lease_or_an_earlier_event() {
    let server = Server::with(&[ALARM], &[]);
    assert_eq!(server.post("/events/claim", json!({ "wait": "PT0.05S" })), json!({ "events": [] }));
    assert_eq!(server.call("POST /events/claim", ""), (200, json!({ "events": [] })));

    server.send(start_alarm("a", "PT0.1S"));
    let first = server.post("/events/claim", json!({ "wait": "1 minute", "lease": "PT0.1S" }));
    let due: Instant = serde_json::from_value(first["events"][0]["due"].clone()).unwrap();
    assert!(due <= chrono::Utc::now().into());
    let second = server.claim();
    assert_eq!((&second[0]["id"], &second[0]["attempt"]), (&first["events"][0]["id"], &json!(2)));

    server.send(json!({ "do": "update", "instance": "a", "context": { "wait": "PT0S" } }));
    server.send(json!({ "do": "restart", "instance": "a" }));
    let client = server.client.clone();
    let third = thread::spawn(move || client.claim());
    let ack = json!({ "ids": [second[0]["id"].to_string(), 99] });
    assert_eq!(server.post("/events/ack", ack), json!({ "acknowledged": 1 }));
    assert_eq!(each(&third.join().unwrap(), "run"), json!([2]));
    assert_eq!(server.metric("duetime_unacknowledged_events"), 1.0);
    assert_eq!(server.metric("duetime_firing_delay_seconds_count"), 1.0);
    assert_eq!(server.metric("duetime_claimed_events_total"), 3.0);
}

#[test]
fn lists_fill_their_pages() {
    let server = Server::with(&[ALARM, REVIEW], &[]);
    server.send((0..1_100).map(|number| start_alarm(&format!("a{number}"), "P1D")).collect());
    server.send(json!({ "do": "start", "workflow": "Review", "instance": "b/ü ?" }));
    assert_eq!(server.get("/instances/b%2F%C3%BC%20%3F")["workflow"], "Review");
    let reviews = server.get("/instances?workflow=Review&state=");
    assert_eq!(
        (each(&reviews["instances"], "instance"), reviews.get("next")),
        (json!(["b/ü ?"]), None)
    );

    let first = server.get("/timers?limit=1000");
    let second =
        server.get(&format!("/timers?limit=1000&after={}", first["next"].as_str().unwrap()));
    assert_eq!([&first, &second].map(|it| it["timers"].as_array().unwrap().len()), [1_000, 100]);
    assert_eq!(server.get("/timers?due_before=2020-01-01"), json!({ "timers": [] }));
}

#[test]
fn a_deploy_halts_instances_that_it_conflicts_with() {
    let server = Server::with(&[], &[]);
    let version = |steps: &str| format!("workflow = 'W \"1\"'\n{steps}timers.end.after = 'P1D'");
    server.send(json!([
        { "do": "deploy", "source": version("timers.wait.after = 'P1D'\n") },
        { "do": "start", "instance": "a" },
        { "do": "enter", "instance": "a", "activity": "wait" },
    ]));
    server.deploy(&version(""));
    assert_eq!(each(&server.claim(), "event"), json!(["incompatible"]));
    assert_eq!(
        each(&server.get("/instances?state=incompatible")["instances"], "instance"),
        json!(["a"])
    );
    assert_eq!(server.metric(r#"duetime_workflow_version{workflow="W \"1\""}"#), 2.0);
    assert!(server.stop().contains(r#""level":"WARN","message":"incompatible: "#));
}

#[test]
fn a_workflow_name_stays_text_in_the_metrics() {
    let server = Server::with(
        &[r#"workflow = "a\r\u001b\n\\ü"
        timers.t.after = "P1D""#],
        &[],
    );
    let line = r#"duetime_workflow_version{workflow="a\\u{d}\\u{1b}\n\\ü"}"#;
    assert_eq!(server.metric(line), 1.0);
}

#[test]
fn a_deploy_reads_no_file() {
    let folder = common::folder(&[("schema.toml", "variables.Due = 'DateTime'")]);
    let schema = folder.path().join("schema.toml");
    let source = format!("workflow = 'W'\nschema = {schema:?}\ntimers.wait.at = '$Due'");
    let body = json!({ "do": "deploy", "source": source }).to_string();
    let (status, answer) = Server::with(&[], &[]).call("POST /commands", &body);
    assert_eq!(status, 400);
    assert!(answer["error"].as_str().unwrap().contains("no such file came with"), "{answer}");
}

#[test]
fn a_body_may_have_a_byte_order_mark_and_any_spacing() {
    let server = Server::with(&[ALARM], &[]);
    let body = format!("\u{FEFF}\r\n [{:#}]\r\n", start_alarm("a", "PT0S")).replace('\n', "\r\n");
    assert_eq!(
        each(&server.call("POST /commands", &body).1["events"], "event"),
        json!(["scheduled", "fired"])
    );
}

#[test]
fn bad_requests_get_plain_answers_and_change_nothing() {
    let server =
        Server::with(&[REVIEW], &["--limit", "batch_items=3", "--limit", "body_bytes=999"]);
    let start = r#"{"do":"start","instance":"a"}"#;
    let (mixed, many) =
        (format!(r#"[{start},{{"do":"strat"}}]"#), format!("[{}]", [start; 4].join(",")));
    let (large, deep) = (" ".repeat(3 << 20), "[".repeat(999));
    let cases = [
        ("POST /commands", ""),
        ("POST /commands", "[{]"),
        ("POST /commands", &mixed),
        ("POST /commands", &many),
        ("POST /commands", &large),
        ("POST /commands", &deep),
        ("POST /commands", r#"{"do":"start","instance":"a","at":"2027-01-01"}"#),
        ("POST /commands", r#"{"do":"advance"}"#),
        ("POST /commands", r#"{"do":"deploy","file":"a.timers.toml"}"#),
        ("POST /commands", r#"{"do":"deploy","source":"workflow='W'\ntimers.t.after='soon'"}"#),
        ("POST /events/claim", "[]"),
        ("POST /events/claim", r#"{"workflow":"Review"}"#),
        ("POST /events/claim", r#"{"max":-1}"#),
        ("POST /events/claim", r#"{"max":4}"#),
        ("POST /events/claim", r#"{"wait":30}"#),
        ("POST /events/claim", r#"{"wait":"PT6M"}"#),
        ("POST /events/claim", r#"{"lease":"R/PT1M"}"#),
        ("POST /events/claim", r#"{"lease":"PT0S"}"#),
        ("POST /events/ack", "{}"),
        ("POST /events/ack", r#"{"ids":[1.5]}"#),
        ("POST /events/ack", r#"{"ids":[1,2,3,4]}"#),
        ("GET /instances/a", ""),
        ("GET /instances/%FF", ""),
        ("GET /instances?state=pasued", ""),
        ("GET /instances?limit=many", ""),
        ("GET /instances?after=%00", ""),
        ("GET /timers?due_before=tomorrow", ""),
        ("GET /timers?due-before=2027-01-01", ""),
        ("GET /events?after=x", ""),
        ("GET /commands", ""),
        ("GET /", ""),
    ];
    let mut answers = String::new();
    for (call, body) in cases {
        let (status, answer) = server.call(call, body);
        writeln!(answers, "{}\n  {status} {answer}", format!("{call} {body:.70}").trim()).unwrap();
    }
    insta::assert_snapshot!(answers);
}
