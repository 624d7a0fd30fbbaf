//! What one caller sends holds up no other's timers. No test here asserts a time: each shows that
//! the other's turn came before the costly work was over.

use std::collections::BTreeSet;
use std::thread;

use duetime::runtime::{Command, Variables};
use duetime::store::{Claim, Entry, Filter, Round};
use serde_json::{Value, json};

use crate::places::Place;
use crate::process::{Server, eventually, serve};
use crate::{ALARM, each, start_alarm};

/// Once `$Due` has come, its `until` uses up the work that an evaluation may do.
const COSTLY: &str = r#"
workflow = "Costly"
[timers.t]
kind = "event-subprocess"
at = "$Due"
until = "if [%CurrentDateTime%] < $Due then false else isMatch($Text, '(?=a)(a+)+\\1b')"
"#;

fn server(place: &Place) -> Server {
    let server = Server::start(serve(&place.argument()).args(["--limit", "work=5000000"]));
    [ALARM, COSTLY].iter().for_each(|source| server.deploy(source));
    server
}

fn start_costly(number: usize, due: &str, text: &str) -> Value {
    let context = json!({ "Due": due, "Text": text });
    json!({ "do": "start", "workflow": "Costly", "instance": format!("c{number}"), "context": context })
}

fn failed(server: &Server) -> f64 {
    server.metric(r#"duetime_instances{state="failed"}"#)
}

contract! {
    all:
    costly_instances_that_come_due_together_give_way
    a_costly_request_gives_way_and_is_applied_in_order
    large_instances_are_read_in_parts;
    durable:
}

fn costly_instances_that_come_due_together_give_way(place: &Place) {
    let server = server(place);
    server.deploy("workflow = 'Other'\ntimers.t = { kind = 'event-subprocess', at = '$Due' }");
    let soon = |millis| {
        duetime::Instant::from(chrono::Utc::now() + chrono::TimeDelta::milliseconds(millis))
            .to_string()
    };
    let (due, later, text) = (soon(4_000), soon(4_500), "a".repeat(60));
    let mut starts: Vec<Value> =
        (1..3_000).map(|number| start_costly(number, &due, &text)).collect();
    // One is due with them in another workflow, and one after them in theirs.
    starts.extend([
        json!({ "do": "start", "workflow": "Other", "instance": "z", "context": { "Due": due } }),
        start_costly(0, &later, ""),
    ]);
    starts.chunks(500).rev().for_each(|starts| _ = server.send(starts.into()));
    let mut fired = BTreeSet::new();
    while fired.len() < 2 {
        let events = server.claim();
        assert_ne!(events, json!([]), "only {fired:?} fired");
        let events = events.as_array().unwrap().iter().filter(|event| event["event"] == "fired");
        fired.extend(events.map(|event| event["instance"].to_string()));
    }
    assert!(failed(&server) < 2_999.0);
}

fn a_costly_request_gives_way_and_is_applied_in_order(place: &Place) {
    let server = server(place);
    let (client, text) = (server.client.clone(), "a".repeat(60));
    let start = |number| start_costly(number, "2020-01-01", &text);
    // An optimised server needs many more to be busy for some seconds.
    let began = std::time::Instant::now();
    server.send((0..10).map(start).collect());
    let end = 90.max((30.0 / began.elapsed().as_secs_f64()) as usize);

    let starts = (10..end).map(start).collect();
    let answer = thread::spawn(move || client.send(starts));
    eventually("it has begun", || failed(&server) > 10.0);
    server.send(start_alarm("other", "PT0.001S"));
    let claim = json!({ "wait": "PT1M", "workflows": ["Alarm"] });
    assert_eq!(each(&server.post("/events/claim", claim)["events"], "instance"), json!(["other"]));
    assert!(failed(&server) < end as f64);
    let all: Value = (10..end).map(|number| format!("c{number}")).collect();
    assert_eq!(each(&answer.join().unwrap(), "instance"), all);
}

fn large_instances_are_read_in_parts(place: &Place) {
    let ids: Vec<String> = (10..50).map(|number| number.to_string()).collect();
    let context = Variables::of(&json!({ "wait": "P1D", "text": "x".repeat(500_000) })).unwrap();
    let starts = ids.iter().map(|id| Entry::from(Command::start_with(id, context.clone())));

    // A program's own call stays one transaction, however large.
    let mut store = place.open();
    store.deploy(ALARM).unwrap();
    store.apply(starts).unwrap();
    let restarts = ids.iter().map(|id| Command::new(id, duetime::runtime::Action::Restart));
    assert!(store.apply(restarts).unwrap().concat().iter().all(|event| !event.is_rejection()));
    let page = store.instances(&Filter::default()).unwrap();
    assert!(page.items.len() < ids.len() && page.next.is_some());
    drop(store);
    if matches!(place, Place::Memory) {
        return;
    }

    let server = Server::start(&mut serve(&place.argument()));
    server.deploy(&format!("{ALARM}timers.added = {{ kind = 'event-subprocess', after = 'P2D' }}"));
    eventually("all have migrated", || server.metric("duetime_migrating") == 0.0);
    assert_eq!(server.get("/timers")["timers"].as_array().unwrap().len(), 2 * ids.len());
    let fire =
        |id| json!({ "do": "reschedule", "instance": id, "timer": "ring", "due": "2020-01-01" });
    let events = server.send(ids.iter().rev().map(fire).collect());
    let fired = events.as_array().unwrap().iter().filter(|event| event["event"] == "fired");
    assert!(fired.map(|event| event["instance"].as_str().unwrap()).eq(ids.iter().rev()));
}

#[test]
fn an_answer_is_bounded_but_keeps_every_rejection() {
    let server = Server::with(&[crate::REVIEW], &["--limit", "answer_bytes=100000"]);
    let enter =
        |token| json!({ "do": "enter", "instance": "a", "activity": "review", "token": token });
    server.send(
        [json!({ "do": "start", "instance": "a" })].into_iter().chain((0..50).map(enter)).collect(),
    );
    let mut commands = vec![json!({ "do": "complete", "instance": "a", "id": "k" }); 100];
    commands.push(enter(0));
    let answer = server.post("/commands", commands.into());
    assert!(answer["truncated"] == true && answer.to_string().len() < 100_000);
    assert_eq!(answer["events"].as_array().unwrap().last().unwrap()["command"], 100);
}

#[test]
fn one_instance_is_bounded_in_size_work_and_rate() {
    let limits = ["activity_bytes=10000", "instance_work=100000"].map(|limit| ["--limit", limit]);
    let source = "workflow = 'W'
        timers.t = { attached_to = 'a', after = 'P1D', until = '$Done' }
        timers.poll = { attached_to = 'b', cycle = '${cycle}' }";
    let server = Server::with(&[source], limits.as_flattened());
    let send = |mut command: Value| {
        command["instance"] = "i".into();
        server.send(command)
    };
    let enter = |token: usize, text: usize| {
        let context = json!({ "Done": false, "text": "x".repeat(text) });
        send(json!({ "do": "enter", "activity": "a", "token": token, "context": context }))[0]["event"].take()
    };
    send(json!({ "do": "start" }));
    assert_eq!([1, 2, 3].map(|token| enter(token, 4_000)), ["scheduled", "scheduled", "rejected"]);

    (3..10).for_each(|token| assert_eq!(enter(token, 0), "scheduled"));
    assert_eq!(
        send(json!({ "do": "update", "context": { "more": "x".repeat(1_000) } })),
        json!([])
    );
    let events = send(json!({ "do": "update", "context": { "more": "x".repeat(10_000) } }));
    assert!(events[0]["reason"].as_str().unwrap().contains("100000 steps together"), "{events}");

    send(json!({ "do": "restart" }));
    let poll = |cycle| {
        send(
            json!({ "do": "enter", "activity": "b", "token": cycle, "context": { "cycle": cycle } }),
        )
    };
    assert_eq!(
        ["R/PT1S", "R/PT0.999S"].map(|cycle| poll(cycle)[0]["event"].take()),
        ["scheduled", "failed"]
    );
    let events = server.send(json!({ "do": "schedule", "instance": "j", "when": "R/PT0.5S" }));
    assert_eq!(each(&events, "code"), json!(["bad-time"]));
}

#[test]
fn a_lease_begins_after_the_commands_of_its_round() {
    let mut store = Place::Memory.open();
    [ALARM, COSTLY].iter().for_each(|source| _ = store.deploy(source).unwrap());
    let commands = [start_alarm("a", "PT0S"), start_costly(0, "2020-01-01", &"a".repeat(60))];
    let entries = commands.map(|it| Entry::from(it.to_string().parse::<Command>().unwrap()));
    let (claim, before) = (Claim::default(), chrono::Utc::now());
    let round =
        Round { entries: entries.iter().collect(), claims: vec![&claim], ..Round::default() };
    let until = store.run(&round).unwrap().claims[0][0].leased_until.unwrap();
    let (began, after) = (chrono::DateTime::from(until) - claim.lease, chrono::Utc::now());
    assert!(after - began < began - before);
}
