//! What an application and its operator do through the command: test, upgrade, look and move.

use std::fs;

use serde_json::{Value, json};

use crate::places::{Place, setting};
use crate::process::{Server, duetime, eventually, refusal, serve};
use crate::{ALARM, REVIEW, each, start_alarm};

const NINE: &str = "2027-03-01T09:00Z";

fn output(args: &[&str]) -> String {
    let output = duetime(args).output().unwrap();
    assert_eq!(output.status.success(), output.stderr.is_empty());
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn a_handler_that_always_fails_ends_in_a_dead_event() {
    let server = Server::with(&[], &["--now", NINE, "--max-attempts", "2"]);
    server.send(
        json!({ "do": "schedule", "instance": "mail", "when": "PT2H", "context": { "to": "ann" } }),
    );
    for time in ["2027-03-01T11:00", "2027-03-01T11:00:01"] {
        server.send(json!({ "do": "advance", "at": time }));
        let events = server.claim();
        assert_eq!(events[0]["context"], json!({ "to": "ann" }));
        server.post("/events/release", json!({ "ids": each(&events, "id"), "error": "no route" }));
    }
    assert_eq!(each(&server.get("/events?dead=true")["events"], "error"), json!(["no route"]));
    assert_eq!(server.metric("duetime_dead_events"), 1.0);
    let log = server.stop();
    assert!(log.contains(r#""message":"fired""#) && log.contains("an event is dead"), "{log}");
}

#[test]
fn only_a_store_in_memory_has_a_still_clock() {
    let place = Place::file();
    assert!(refusal(serve(&place.argument()).args(["--now", NINE])).contains(":memory:"));
    let advance = json!({ "do": "advance", "at": "2999-01-01" }).to_string();
    assert_eq!(Server::with(&[], &[]).call("POST /commands", &advance).0, 400);
}

#[test]
fn a_deploy_takes_files_gives_warnings_and_can_be_tried_first() {
    let server = Server::with(&[], &[]);
    let source = "workflow = 'W'\nschema = 's.toml'\ntimers.wait.at = 'addDays($Due, 1)'";
    let files = json!({ "s.toml": "variables.Due = 'DateTime'" });
    assert_eq!(
        server.call("POST /commands", &json!({ "do": "deploy", "source": source }).to_string()).0,
        400
    );
    server.send(json!([
        { "do": "deploy", "source": source, "files": files },
        { "do": "start", "instance": "a", "context": { "Due": "2999-01-01" } },
        { "do": "enter", "instance": "a", "activity": "wait" },
    ]));

    let source = "workflow = 'W'\ntimers.t = { kind = 'event-subprocess', at = \"parseDateTime('2999-01-01', 'YYYY-MM-dd')\" }";
    let mut deploy = json!({ "do": "deploy", "source": source, "dry_run": true });
    let tried = server.post("/commands", deploy.clone());
    assert_eq!((&tried["incompatible"], &tried["diff"]["incompatible"]), (&json!(1), &json!(true)));
    assert_eq!(server.get("/workflows")["workflows"][0]["version"], 1);
    assert_eq!(server.get("/instances/a")["state"], "running");

    server.send(json!({ "do": "abort", "instance": "a" }));
    deploy["dry_run"] = false.into();
    let done = server.post("/commands", deploy);
    assert_eq!((&done["warnings"], &done["diff"]), (&tried["warnings"], &Value::Null));
    server.send(json!({ "do": "undeploy", "workflow": "W" }));
    assert_eq!(server.get("/workflows")["workflows"], json!([]));
    let log = server.stop();
    assert_eq!(log.matches(done["warnings"][0]["code"].as_str().unwrap()).count(), 1, "{log}");
    assert!(!log.contains("incompatible"), "{log}");
}

#[test]
fn timers_tells_an_instances_story_and_what_waits_for_a_worker() {
    let source = format!(
        "{REVIEW}timers.nag = {{ kind = 'event-subprocess', after = 'P1D', until = '$Done' }}"
    );
    let server = Server::with(&[&source], &["--now", NINE]);
    let id = "claim/17 é";
    server.send(json!([
        { "do": "start", "instance": id, "zone": "Europe/Amsterdam", "context": { "Done": false } },
        { "do": "enter", "instance": id, "activity": "review" },
        { "do": "update", "instance": id, "context": { "Done": true }, "at": "2027-03-01T10:30" },
        { "do": "leave", "instance": id, "activity": "pay" },
        { "do": "pause", "instance": id },
        { "do": "advance", "at": "2027-03-01T15:00" },
    ]));
    let cases: [&[&str]; 3] = [&[id], &["--overdue"], &["nobody"]];
    let shown = cases.map(|args| output(&[&["timers", "--server", &server.url], args].concat()));
    insta::assert_snapshot!(shown.join("\n").replace(&server.url, "URL"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn copy_moves_a_stopped_store_into_an_empty_one() {
    let (from, to) = (Place::file(), Place::schema());
    let copy = || output(&["copy", &from.argument(), &to.argument()]);
    assert!(copy().contains("there is no such file") && !from.path().exists());
    let server = Server::start(&mut serve(&from.argument()));
    server.deploy(ALARM);
    server.send(json!([start_alarm("a", "PT0S"), start_alarm("b", "P1D")]));
    let lists = |server: &Server| ["/events", "/timers", "/workflows"].map(|path| server.get(path));
    let before = lists(&server);
    assert!(copy().contains("in use by another server"));
    server.stop();
    assert_eq!(copy(), "copied 2 instances and 1 event\n");
    assert!(copy().contains("is not empty"));
    assert_eq!(lists(&Server::start(&mut serve(&to.argument()))), before);
}

#[test]
#[ignore = "needs faketime, which .ci/server sets up"]
fn a_clock_that_jumps_ahead_and_comes_back_silences_nothing() {
    let library = setting("DUETIME_TEST_FAKETIME");
    let folder = tempfile::tempdir().unwrap();
    let (file, next) = (folder.path().join("now"), folder.path().join("next"));
    let set =
        |offset: &str| fs::write(&next, offset).and_then(|()| fs::rename(&next, &file)).unwrap();
    set("+0");
    let mut command = serve(":memory:");
    command.env("LD_PRELOAD", library).env("FAKETIME_TIMESTAMP_FILE", &file);
    let server = Server::start(
        command.envs([("FAKETIME_NO_CACHE", "1"), ("FAKETIME_DONT_FAKE_MONOTONIC", "1")]),
    );
    let schedule = |id, when| json!({ "do": "schedule", "instance": id, "when": when });
    server.send(json!([schedule("tick", "* * * * * *"), schedule("soon", "PT1H")]));
    let ticks = || server.get("/instances/tick")["timers"][0]["occurrence"].as_i64().unwrap();
    let exists = |id| server.call(&format!("GET /instances/{id}"), "").0 == 200;

    // A moment's jump is not believed, and a lasting one is undone.
    for is_lasting in [false, true] {
        set("+5h");
        match is_lasting {
            true => eventually("the jump is believed", || !exists("soon")),
            false => std::thread::sleep(std::time::Duration::from_millis(600)),
        }
        set("+0");
        let before = ticks();
        eventually("the cron line fires again", || ticks() > before + 1);
        assert_eq!(exists("soon"), !is_lasting);
    }
}
