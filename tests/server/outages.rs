//! A PostgreSQL that is silent, read-only, pooled or replaced, and a server that is frozen.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;

use serde_json::json;

use crate::places::{Place, setting};
use crate::process::{Server, eventually, serve};
use crate::{ALARM, each, start_alarm};

/// The address of the database in a URL.
fn host(url: &str) -> &str {
    url.split(['@', '/']).nth(3).unwrap()
}

/// Passes connections on to `target`. Each falls silent once the counter has moved.
fn proxy(target: &str) -> (String, Arc<AtomicUsize>) {
    let (listener, target) = (TcpListener::bind("127.0.0.1:0").unwrap(), target.to_owned());
    let (address, era) = (listener.local_addr().unwrap(), Arc::new(AtomicUsize::new(0)));
    let shared = era.clone();
    thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(&target).unwrap();
            for (mut from, mut to) in
                [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)]
            {
                let (own, era, mut bytes) = (shared.load(SeqCst), shared.clone(), [0; 8192]);
                thread::spawn(move || {
                    while let Ok(count @ 1..) = from.read(&mut bytes) {
                        if era.load(SeqCst) == own {
                            _ = to.write_all(&bytes[..count]);
                        }
                    }
                });
            }
        }
    });
    (address.to_string(), era)
}

/// Sends a command until it is answered, and allows no error but 503 on the way.
fn insist(server: &Server, mut command: serde_json::Value) {
    command["id"] = command["instance"].clone();
    eventually("the store works", || match server.call("POST /commands", &command.to_string()) {
        (status @ (200 | 503), _) => status == 200,
        other => panic!("{other:?}"),
    });
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_silent_connection_is_given_up_and_does_not_prevent_stopping() {
    let place = Place::schema();
    let url = place.argument();
    let (address, era) = proxy(host(&url));
    let server = Server::start(&mut serve(&url.replace(host(&url), &address)));
    server.deploy(ALARM);
    era.fetch_add(1, SeqCst);
    insist(&server, start_alarm("a", "PT0S"));
    assert_eq!(each(&server.claim(), "instance"), json!(["a"]));
    era.fetch_add(1, SeqCst);
    let _hanging = server.post_unread("/commands", "[]");
    assert!(server.stop().contains("it has not answered for 10 seconds"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_read_only_moment_passes() {
    let (place, role) = (Place::schema(), format!("r{}", fastrand::u64(..)));
    place.execute(&format!("CREATE USER {role} SUPERUSER PASSWORD 'x' IN ROLE duetime"));
    let server = Server::start(&mut serve(&format!("{}&user={role}&password=x", place.argument())));
    server.deploy(ALARM);
    place.execute(&format!("ALTER USER {role} SET default_transaction_read_only = on"));
    place.execute(&format!(
        "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = '{role}'"
    ));
    assert_eq!(server.call("POST /commands", "[]").0, 503);
    place.execute(&format!("ALTER USER {role} RESET ALL"));
    insist(&server, start_alarm("a", "PT0S"));
    eventually("it is healthy", || server.call("GET /health", "").0 == 200);
    assert!(server.stop().contains("does not allow writes"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_frozen_server_loses_its_locks() {
    let place = Place::schema();
    let [frozen, healthy] = [(); 2].map(|()| Server::start(&mut serve(&place.argument())));
    healthy.deploy(ALARM);
    healthy.send(start_alarm("a", "P1D"));

    // It is frozen while it waits for a lock, which it then gets.
    let mut other_program = place.connect();
    let mut lock = other_program.transaction().unwrap();
    lock.execute("SELECT FROM duetime_instances FOR UPDATE", &[]).unwrap();
    let _waiting = frozen.post_unread("/commands", r#"{"do": "pause", "instance": "a"}"#);
    let blocked = "SELECT FROM pg_locks WHERE pg_backend_pid() = ANY (pg_blocking_pids(pid))";
    eventually("it waits", || !lock.query(blocked, &[]).unwrap().is_empty());
    frozen.signal("STOP");
    lock.commit().unwrap();

    // This would fail after the five seconds that a lock is waited for.
    healthy.send(json!({ "do": "fail", "instance": "a" }));
    frozen.signal("CONT");
    insist(&frozen, start_alarm("b", "PT0S"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_pooler_in_transaction_mode_works_and_keeps_nothing() {
    let place = Place::schema();
    let (direct, pooler) = (place.argument(), setting("DUETIME_TEST_POSTGRES_POOLER"));
    let url = direct.replace(host(&direct), &pooler);
    let servers = [(); 2].map(|()| Server::start(&mut serve(&url)));
    servers[0].deploy(ALARM);
    for number in 0..10 {
        servers[number % 2].send(start_alarm(&number.to_string(), "PT0.01S"));
        let events = servers[1 - number % 2].claim();
        assert_eq!(each(&events, "instance"), json!([number.to_string()]));
        servers[0].post("/events/ack", json!({ "ids": each(&events, "id") }));
    }
    assert_eq!(place.open().statistics().unwrap().instances[0].1, 10);

    // The pool has one connection, so this is the one that the servers use.
    let mut neighbour =
        postgres::Client::connect(url.split('?').next().unwrap(), postgres::NoTls).unwrap();
    let left =
        "SELECT name FROM pg_settings WHERE source = 'session' AND name <> 'application_name'
                UNION ALL SELECT name FROM pg_prepared_statements
                UNION ALL SELECT pg_listening_channels()";
    assert_eq!(neighbour.query_typed(left, &[]).unwrap().len(), 0);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_follows_a_failover_to_a_streaming_replica() {
    /// A primary with a synchronous replica, which last until the script's input ends.
    const SCRIPT: &str = r#"echo "$DUETIME_TEST_POSTGRES" && read -r _ && eval "$DUETIME_TEST_POSTGRES_FAILOVER" && echo && read -r _"#;
    let mut cluster = Command::new(".ci/postgres");
    cluster.args(["--replica", "sh", "-c", SCRIPT]).stdin(std::process::Stdio::piped());
    let mut cluster = cluster.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let mut lines =
        std::io::BufRead::lines(std::io::BufReader::new(cluster.stdout.take().unwrap()));
    let server = Server::start(&mut serve(&lines.next().unwrap().unwrap()));
    server.deploy(ALARM);

    insist(&server, start_alarm("leased", "PT0S"));
    let leased = server.claim();
    for number in 0..200 {
        if number == 50 {
            writeln!(cluster.stdin.as_ref().unwrap()).unwrap();
        }
        insist(&server, start_alarm(&number.to_string(), "PT0.05S"));
    }
    lines.next().unwrap().unwrap();
    insist(&server, start_alarm("200", "PT0S"));

    eventually("all have fired", || {
        let (status, page) = server.call("GET /events?limit=1000", "");
        status == 200 && page["events"].as_array().unwrap().len() >= 202
    });
    let events = server.post("/events/claim", json!({ "max": 1000 }))["events"].take();
    let mut fired: Vec<u32> = events
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["instance"].as_str().unwrap().parse().unwrap())
        .collect();
    fired.sort_unstable();
    assert_eq!(fired, Vec::from_iter(0..=200));
    assert_eq!(
        server.post("/events/ack", json!({ "ids": each(&leased, "id") }))["acknowledged"],
        1
    );
    drop((server, cluster.stdin.take()));
    cluster.wait().unwrap();
}
