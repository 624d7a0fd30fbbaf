//! Callers that are idle, slow or gone take nothing from the others.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::json;

use crate::places::Place;
use crate::process::{Client, Server, eventually, serve};
use crate::{ALARM, each, start_alarm};

fn is_closed(mut stream: &TcpStream) -> bool {
    stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    stream
        .read(&mut [0])
        .map_or_else(|it| it.kind() == std::io::ErrorKind::ConnectionReset, |n| n == 0)
}

/// Sends a claim that waits, to a server with room for one, and returns once it has that place.
fn occupy(server: &Client) -> TcpStream {
    loop {
        let stream = server.post_unread("/events/claim", r#"{"wait":"PT5M"}"#);
        // A probe may take the place first, or still hold it when the next one comes.
        let is_full = (0..5).all(|_| {
            std::thread::sleep(Duration::from_millis(20));
            server.call("POST /events/claim", "").0 == 429
        });
        stream.set_nonblocking(true).unwrap();
        if is_full && stream.peek(&mut [0]).is_err() {
            stream.set_nonblocking(false).unwrap();
            return stream;
        }
    }
}

#[test]
fn strangers_cannot_use_up_the_connections() {
    let mut command = serve(":memory:");
    let server =
        Server::start(command.args(["--limit", "connections=8"]).env("DUETIME_TOKEN", "t"));
    server.deploy(ALARM);
    let strangers = [(); 40].map(|()| server.connect());
    server.send(start_alarm("a", "PT0S"));
    assert!(strangers[..30].iter().all(is_closed));

    let mut half_sent = server.connect();
    half_sent.write_all(b"POST /commands HTTP/1.1\r\nHost: loc").unwrap();
    assert!(is_closed(&half_sent) && strangers.iter().all(is_closed));
    assert_eq!(each(&server.claim(), "instance"), json!(["a"]));
    assert!(server.stop().contains("too many connections"));
}

#[test]
fn a_caller_who_hung_up_gets_no_events() {
    let server = Server::with(&[ALARM], &["--limit", "queued_requests=1"]);
    for (instance, farewell) in [("a", ""), ("b", "\r\n"), ("c", "GET /health HTTP/1.1\r\n\r\n")] {
        let mut waiting = occupy(&server);
        server.send(start_alarm("commands still pass", "P1D"));
        for _ in 0..2 {
            waiting.write_all(farewell.as_bytes()).unwrap();
            server.get("/health");
        }
        drop(waiting);
        eventually("the place is free", || server.call("POST /events/claim", "").0 == 200);
        server.send(start_alarm(instance, "PT0S"));
        assert_eq!(each(&server.claim(), "attempt"), json!([1]));
    }
}

#[test]
fn a_request_keeps_its_place_after_its_caller_has_gone() {
    let place = Place::file();
    let server = Server::start(serve(&place.argument()).args(["--limit", "queued_requests=3"]));
    server.deploy(ALARM);
    let other_program = rusqlite::Connection::open(place.path()).unwrap();
    other_program.execute_batch("BEGIN IMMEDIATE").unwrap();
    for number in 0..30 {
        let stream =
            server.post_unread("/commands", &start_alarm(&number.to_string(), "P1D").to_string());
        stream.set_read_timeout(Some(Duration::from_millis(20))).unwrap();
        _ = (&stream).read(&mut [0]);
    }
    drop(other_program);
    eventually("the queue is empty", || server.call("POST /commands", "[]").0 == 200);
    assert!(server.metric(r#"duetime_instances{state="running"}"#) <= 3.0);
}

#[test]
fn answers_that_nobody_reads_count_against_the_queue() {
    let server = Server::with(&[ALARM], &["--limit", "queued_requests=64"]);
    let context = json!({ "wait": "P1D", "text": "x".repeat(1_000_000) });
    for instance in 0..8 {
        server.send(json!({ "do": "start", "instance": instance.to_string(), "context": context }));
    }
    let mut unread = server.connect();
    unread.write_all(b"GET /instances HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
    unread.read_exact(&mut [0]).unwrap();
    assert_eq!(server.call("GET /instances", "").0, 429);
    drop(unread);
    eventually("there is room again", || server.call("GET /timers", "").0 == 200);
}

#[test]
fn stopping_answers_the_claims_that_wait() {
    let server = Server::with(&[ALARM], &["--limit", "queued_requests=1"]);
    let waiting = occupy(&server);
    let log: serde_json::Value =
        server.stop().lines().map(|line| line.parse::<serde_json::Value>().unwrap()).collect();
    assert_eq!(each(&log, "message"), json!(["listening", "deployed", "stopping", "stopped"]));
    let answer = std::io::read_to_string(waiting).unwrap();
    assert!(
        answer.starts_with("HTTP/1.1 200") && answer.ends_with("{\"events\":[]}\n"),
        "{answer}"
    );
}
