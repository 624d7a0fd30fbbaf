//! The SQLite file: who may open it, and what happens when it cannot grow.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::places::Place;
use crate::process::{Server, binary, refusal, serve};
use crate::{ALARM, each, start_alarm};

#[test]
fn a_second_server_is_refused_even_through_a_link() {
    let place = Place::file();
    let first = Server::start(&mut serve(&place.argument()));
    let link = place.path().with_file_name("link.db");
    std::os::unix::fs::symlink(place.path(), &link).unwrap();
    for path in [place.path(), link] {
        let message = refusal(&mut serve(path.to_str().unwrap()));
        assert!(message.contains(".db: it is in use by another server"), "{message}");
    }
    first.deploy(ALARM);
}

#[test]
fn a_foreign_or_newer_file_is_refused_untouched() {
    type Prepare = fn(&Place);
    let cases: [(Prepare, &str); 4] = [
        (
            |place| fs::write(place.path(), "Dear diary, ".repeat(99)).unwrap(),
            "not a duetime store",
        ),
        (|place| place.execute("CREATE TABLE orders (id)"), "not a duetime store"),
        (
            |place| place.execute("PRAGMA journal_mode = WAL; CREATE TABLE t (id)"),
            "not a duetime store",
        ),
        (
            |place| {
                drop(place.open());
                place.execute("PRAGMA user_version = 99");
            },
            "the store has format 99, but this release knows only up to 2",
        ),
    ];
    for (prepare, want) in cases {
        let place = Place::file();
        prepare(&place);
        let state = || {
            let files = fs::read_dir(place.path().parent().unwrap()).unwrap().count();
            (files, fs::read(place.path()).unwrap())
        };
        let before = state();
        let message = refusal(&mut serve(&place.argument()));
        assert!(message.contains(want), "{message}");
        assert!(state() == before, "{want}");
    }
}

#[test]
fn a_file_that_cannot_grow_fails_the_command_and_loses_nothing() {
    let place = Place::file();
    let script = r#"ulimit -f 2000; exec "$0" serve --listen 127.0.0.1:0 --store "$1""#;
    let server =
        Server::start(Command::new("sh").args(["-c", script, &binary(), &place.argument()]));
    server.deploy(ALARM);
    let send = |id: &String| {
        let mut start = start_alarm(id, "P1D");
        start["context"]["padding"] = "x".repeat(50_000).into();
        server.call("POST /commands", &start.to_string()).0
    };
    let ids = (10..99).map(|number| number.to_string());
    let kept: Vec<String> = ids.take_while(|id| send(id) == 200).collect();
    assert!((1..50).contains(&kept.len()), "{kept:?}");
    assert_eq!(send(&"one more".to_owned()), 507);
    assert_eq!(server.get("/instances/10")["state"], "running");
    assert_eq!(each(&server.get("/instances")["instances"], "instance"), json!(kept));
    drop(server);

    let server = Server::start(&mut serve(&place.argument()));
    assert_eq!(each(&server.get("/instances")["instances"], "instance"), json!(kept));
    assert_eq!(server.metric(r#"duetime_instances{state="running"}"#), kept.len() as f64);
}

#[test]
fn a_backup_of_a_running_server_is_a_store() {
    let (place, copy) = (Place::file(), Place::file());
    let server = Server::start(&mut serve(&place.argument()));
    server.deploy(ALARM);
    server.send(start_alarm("a", "P1D"));
    place.execute(&format!("VACUUM INTO '{}'", copy.argument()));
    let restored = Server::start(&mut serve(&copy.argument()));
    assert_eq!(restored.get("/instances/a")["history"], server.get("/instances/a")["history"]);
    assert_eq!(restored.get("/timers"), server.get("/timers"));
}
