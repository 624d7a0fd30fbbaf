//! Kills real servers at random moments under load, and then checks the promises: nothing that was
//! answered is lost, nothing is recorded twice or fires early, and of a task's completion and its
//! deadline exactly one wins. Workers release, bury, revive and extend events on the way.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Mutex, RwLock};
use std::thread;
use std::time::Duration;

use duetime::Instant;
use serde_json::{Value, json};

use crate::each;
use crate::places::{Place, setting};
use crate::process::{Client, Server, eventually, serve};

const TIMERS: &str = r#"
workflow = "Race"
timers.deadline = { attached_to = "task", after = "PT0.03S", interrupting = true }
timers.tick = { kind = "event-subprocess", after = "PT0.01S", repeat = { every = "PT0.04S", max = 3 } }
"#;

#[test]
fn sqlite_survives() {
    survive(&Place::file(), 1, None);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn postgres_survives() {
    let place = Place::schema();
    survive(&place, 1, None);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_servers_survive() {
    let place = Place::schema();
    survive(&place, 2, None);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn two_servers_survive_crashes_of_the_database() {
    let restart = setting("DUETIME_TEST_POSTGRES_RESTART");
    let place = Place::schema_alone();
    survive(&place, 2, Some(&restart));
}

#[derive(Default)]
struct Load {
    clients: RwLock<Vec<Client>>,
    hosts_stop: AtomicBool,
    all_stop: AtomicBool,
    ledger: Mutex<Ledger>,
}

/// What the servers have said.
#[derive(Default)]
struct Ledger {
    /// Each instance's answers to `start`, `enter` and `leave`.
    answers: BTreeMap<String, Vec<Value>>,
    /// When each `schedule` is due, after it was replaced once.
    schedules: BTreeMap<String, Value>,
    /// When each release was answered.
    released: BTreeMap<i64, std::time::Instant>,
    /// Each event in the order of its first delivery.
    delivered: Vec<Value>,
    by_id: BTreeMap<i64, Value>,
    /// When each acknowledgement was answered.
    acknowledged: BTreeMap<i64, std::time::Instant>,
}

/// Lets the threads end when the test does, even by a panic.
struct StopAll<'a>(&'a Load);

impl Drop for StopAll<'_> {
    fn drop(&mut self) {
        self.0.hosts_stop.store(true, SeqCst);
        self.0.all_stop.store(true, SeqCst);
    }
}

fn survive(place: &Place, servers: usize, restart_database: Option<&str>) {
    let kills = std::env::var("DUETIME_TEST_KILLS").map_or(5, |count| count.parse().unwrap());
    // A dead server's port may pass to another test, whose server must not take our commands.
    let token = fastrand::u64(..).to_string();
    let start = || Server::start(serve(&place.argument()).env("DUETIME_TOKEN", &token));
    let mut servers: Vec<Server> = (0..servers).map(|_| start()).collect();
    servers[0].deploy(TIMERS);
    let clients = servers.iter().map(|server| server.client.clone()).collect();
    let load = &Load { clients: RwLock::new(clients), ..Load::default() };

    thread::scope(|scope| {
        let _stop = StopAll(load);
        let hosts = [0, 1, 2, 3].map(|host| scope.spawn(move || load.host(host)));
        let operator = scope.spawn(|| load.operator());
        let _workers = [(); 2].map(|()| scope.spawn(|| load.worker()));
        for kill in 0..kills {
            // On a slow machine, servers would otherwise die before they had done anything.
            let started = || load.ledger.lock().unwrap().answers.len();
            let before = started();
            eventually("commands are answered", || started() > before);
            thread::sleep(Duration::from_micros(fastrand::u64(..100_000)));
            match restart_database {
                Some(restart) if kill % 4 == 1 => {
                    assert!(Command::new("sh").args(["-c", restart]).status().unwrap().success());
                }
                _ => {
                    let victim = fastrand::usize(..servers.len());
                    servers[victim].kill();
                    servers[victim] = start();
                    load.clients.write().unwrap()[victim] = servers[victim].client.clone();
                }
            }
        }
        load.hosts_stop.store(true, SeqCst);
        hosts.into_iter().for_each(|host| host.join().unwrap().unwrap());
        let deploys = operator.join().unwrap().unwrap();
        let version = servers[0].metric(r#"duetime_workflow_version{workflow="Side"}"#);
        assert_eq!(version, f64::from(deploys));
        let is_empty = |list: &str| servers[0].get(&format!("/{list}"))[list] == json!([]);
        let are_none_dead = || servers[0].get("/events?dead=true")["events"] == json!([]);
        eventually("all is fired and acknowledged", || {
            is_empty("timers") && are_none_dead() && is_empty("events") && are_none_dead()
        });
    });

    let ledger = load.ledger.lock().unwrap();
    ledger.check();
    let running = servers[0].metric(r#"duetime_instances{state="running"}"#);
    assert_eq!(running, ledger.answers.len() as f64);
    assert_eq!(servers[0].metric("duetime_unacknowledged_events"), 0.0);
    assert_eq!(servers[0].metric("duetime_dead_events"), 0.0);
    for (id, answers) in ledger.answers.iter().step_by(10) {
        let history = servers[0].get(&format!("/instances/{id}"))["history"].take();
        let history = history.as_array().unwrap();
        let fired = ledger.delivered.iter().filter(|event| event["instance"] == **id).count();
        assert_eq!(history.iter().filter(|event| event["event"] == "fired").count(), fired);
        assert_eq!(history.iter().filter(|&event| *event == answers[1]).count(), 1);
    }
}

impl Load {
    /// Sends the same request to one server after another, until one answers it.
    fn insist(&self, path: &str, body: &Value) -> Option<Value> {
        while !self.all_stop.load(SeqCst) {
            let client = fastrand::choice(self.clients.read().unwrap().iter()).unwrap().clone();
            match client.try_call(&format!("POST {path}"), &[], &body.to_string()) {
                Ok((200, answer)) => return Some(answer),
                Ok((401 | 403 | 503, _)) | Err(_) => thread::sleep(Duration::from_millis(3)),
                Ok((status, answer)) => panic!("{status} {answer}"),
            }
        }
        None
    }

    /// Starts instances, and completes their task at about its deadline.
    fn host(&self, host: usize) -> Option<()> {
        for batch in (0..).take_while(|_| !self.hosts_stop.load(SeqCst)) {
            let ids = (0..fastrand::usize(1..6)).map(|it| format!("{host}-{batch}-{it}"));
            let ids: Vec<String> = ids.collect();
            for verb in ["start", "enter", "leave"] {
                let commands = ids.iter().map(|id| {
                    let activity = (verb != "start").then_some("task");
                    json!({
                        "do": verb, "workflow": "Race", "instance": id, "activity": activity,
                        "id": format!("{verb} {id}"),
                    })
                });
                let answer = self.insist("/commands", &commands.collect())?;
                assert_eq!(each(&answer["events"], "instance"), json!(ids), "{verb}: {answer}");
                for (id, event) in ids.iter().zip(answer["events"].as_array()?) {
                    self.ledger
                        .lock()
                        .unwrap()
                        .answers
                        .entry(id.clone())
                        .or_default()
                        .push(event.clone());
                }
                if verb == "enter" {
                    thread::sleep(Duration::from_millis(fastrand::u64(10..40)));
                }
            }
        }
        Some(())
    }

    /// Replaces a `schedule`, and undeploys and deploys a workflow. It tells how often it deployed.
    fn operator(&self) -> Option<u32> {
        let source = "workflow = 'Side'\ntimers.wait.after = 'P1D'";
        for round in 1.. {
            let id = format!("mail-{round}");
            let schedule = |when: &str| {
                json!({
                    "do": "schedule", "instance": id, "when": when, "context": { "for": id },
                    "id": format!("{id} {when}"),
                })
            };
            self.insist("/commands", &schedule("P1D"))?;
            let answer = self.insist("/commands", &schedule("PT0.02S"))?;
            assert_eq!(each(&answer["events"], "event"), json!(["cancelled", "scheduled"]));
            self.ledger.lock().unwrap().schedules.insert(id, answer["events"][1]["due"].clone());

            let undeploy =
                json!({ "do": "undeploy", "workflow": "Side", "id": format!("-{round}") });
            let answer = self.insist("/commands", &undeploy)?;
            assert_eq!(answer["events"][0]["code"] == "no-workflow", round == 1, "{answer}");
            self.insist(
                "/commands",
                &json!({ "do": "deploy", "source": source, "dry_run": true }),
            )?;
            self.insist("/commands", &json!({ "do": "deploy", "source": source, "id": round }))?;
            if self.hosts_stop.load(SeqCst) {
                return Some(round);
            }
            thread::sleep(Duration::from_millis(20));
        }
        None
    }

    fn worker(&self) -> Option<()> {
        let claim = json!({ "wait": "PT0.1S", "lease": "PT0.3S", "context": true });
        loop {
            let asked = std::time::Instant::now();
            let mut answer = self.insist("/events/claim", &claim)?;
            let ids = each(&answer["events"], "id");
            for event in answer["events"].as_array_mut()?.drain(..) {
                self.ledger.lock().unwrap().receive(event, asked);
            }
            let answered =
                ids.as_array()?.iter().map(|id| (id.as_i64().unwrap(), std::time::Instant::now()));
            if fastrand::u8(..4) == 0 {
                let (error, dead) = ("no luck", fastrand::bool());
                let release =
                    json!({ "ids": ids, "after": "PT0.01S", "error": error, "dead": dead });
                self.insist("/events/release", &release)?;
                self.ledger.lock().unwrap().released.extend(answered);
                if dead {
                    self.insist("/events/release", &json!({ "ids": ids }))?;
                }
            } else {
                self.insist("/events/extend", &json!({ "ids": ids, "lease": "PT0.4S" }))?;
                self.insist("/events/ack", &json!({ "ids": ids }))?;
                self.ledger.lock().unwrap().acknowledged.extend(answered);
            }
        }
    }
}

fn time(value: &Value) -> Instant {
    value.as_str().unwrap().parse().unwrap()
}

impl Ledger {
    fn receive(&mut self, mut event: Value, asked: std::time::Instant) {
        let id = event["id"].as_i64().unwrap();
        let (due, at, now) = (time(&event["due"]), time(&event["at"]), chrono::Utc::now().into());
        assert!(due <= at && at <= now, "early: {event}");
        assert!(self.acknowledged.get(&id).is_none_or(|&done| asked < done), "back again: {event}");
        if self.released.get(&id).is_some_and(|&done| done < asked) {
            assert_eq!(event["error"], "no luck", "{event}");
        }
        let changing = ["attempt", "leased_until", "error", "stale"];
        event.as_object_mut().unwrap().retain(|key, _| !changing.contains(&key.as_str()));
        match self.by_id.insert(id, event.clone()) {
            Some(before) => assert_eq!(before, event, "one id for two events"),
            None => self.delivered.push(event),
        }
    }

    fn check(&self) {
        let mut fired = BTreeMap::<(&str, &str), Vec<&Value>>::new();
        for event in &self.delivered {
            let key = (event["instance"].as_str().unwrap(), event["timer"].as_str().unwrap());
            fired.entry(key).or_default().push(event);
        }
        let mut runs = BTreeSet::new();
        for (id, answers) in &self.answers {
            let [start, enter, leave] = &answers[..] else { panic!("{answers:?}") };
            let ticks = json!(fired.remove(&(id, "tick")).unwrap_or_default());
            assert_eq!(each(&ticks, "occurrence"), json!([1, 2, 3]), "{id}: {ticks}");
            assert_eq!((&ticks[0]["due"], &ticks[0]["run"]), (&start["due"], &start["run"]));
            assert!(runs.insert(start["run"].as_i64()));

            let deadlines = json!(fired.remove(&(id, "deadline")).unwrap_or_default());
            let is_late = time(&leave["at"]) >= time(&enter["due"]);
            assert_eq!(
                leave["event"],
                if is_late { "rejected" } else { "cancelled" },
                "{answers:?}"
            );
            let want = if is_late { json!([enter["due"]]) } else { json!([]) };
            assert_eq!(each(&deadlines, "due"), want, "{answers:?}");
        }
        for (id, due) in &self.schedules {
            let firings = json!(fired.remove(&(id, "schedule")).unwrap_or_default());
            assert_eq!(each(&firings, "due"), json!([due]), "{id}");
            assert_eq!(firings[0]["context"], json!({ "for": id }));
        }
        assert!(fired.is_empty() && !runs.is_empty(), "{fired:?}");
        println!("{} instances, {} events", runs.len(), self.delivered.len());
    }
}
