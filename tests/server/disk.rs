//! A disk that is full, here by a limit on the size of files.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::json;

use crate::places::Place;
use crate::process::{Server, binary, eventually};
use crate::{ALARM, each, start_alarm};

#[test]
fn workers_drain_the_backlog_and_then_commands_pass_again() {
    let place = Place::file();
    let script = r#"ulimit -f 3000 && exec "$0" serve --listen 127.0.0.1:0 --store "$1""#;
    let mut command = Command::new("sh");
    let server =
        Server::start(command.args(["-c", script, &binary(), &place.argument()]).env_clear());
    server.deploy(ALARM);
    let batch = |first: usize| {
        let start = |id: usize| start_alarm(&id.to_string(), ["PT0S", "PT2S"][id % 2]);
        server.call(
            "POST /commands",
            &json!((first..first + 50).map(start).collect::<Vec<_>>()).to_string(),
        )
    };
    let (started, (status, _)) =
        (0..).step_by(50).map(|first| (first, batch(first))).find(|it| it.1.0 != 200).unwrap();
    assert!(status == 507 && started > 500, "{status} after {started}");

    let (mut handled, mut claims) = (BTreeSet::new(), 0);
    while handled.len() < started {
        claims += 1;
        let events =
            server.post("/events/claim", json!({ "max": 10_000, "wait": "PT20S" }))["events"]
                .take();
        assert_ne!(events, json!([]), "{} of {started}", handled.len());
        server.post("/events/ack", json!({ "ids": each(&events, "id") }));
        let done = events
            .as_array()
            .unwrap()
            .iter()
            .map(|it| json!({ "do": "complete", "instance": it["instance"] }));
        server.send(done.collect());
        handled
            .extend(events.as_array().unwrap().iter().map(|event| event["instance"].to_string()));
    }
    assert!(claims < started / 16, "claims stayed small though there was room");
    assert_eq!(batch(started).0, 200);
    eventually("it is healthy", || server.call("GET /health", "").0 == 200);
}
