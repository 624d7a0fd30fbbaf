//! What holds for any workflow and any commands.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use duetime::runtime::{Action, Command, Event, EventKind, Instance, Machine, Runtime, State};
use duetime::time::MINUTE;
use duetime::timer::{Kind, Workflow};
use duetime::{Instant, Limits};
use fastrand::Rng;
use serde_json::json;

use crate::script::{to_json, workflow};

/// Shortly before a clock change in the workflows' zone.
const START: Instant = Instant(1_806_100_000_000);

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn any_workflow(random: &mut Rng) -> Arc<Workflow> {
    let mut file = "zone = 'Europe/Amsterdam'\npaths = [['t0', 'x', 't1', 'y']]\ncalendars.c.hours = { mon-sun = ['06:00-20:00'] }\n".to_owned();
    for number in 0..random.usize(1..5) {
        let place = pick(
            random,
            &[
                "kind = 'standalone'",
                "attached_to = 'x'",
                "attached_to = 'y'",
                "kind = 'event-subprocess'",
            ],
        );
        let trigger = pick(
            random,
            &[
                "after = 'PT90M'",
                "after = 'PT2H'\npause_while = '$Waits'",
                "at = '$Due'",
                "at = '$Due'\ntrack = true",
                "cycle = '0 */2 * * *'",
                "cycle = 'R3/${every}'\nfrom = '$Due'\ntrack = true",
            ],
        );
        file += &format!(
            "[timers.t{number}]\n{place}\n{trigger}\n{}\n",
            pick(random, &["", "", "calendar = 'c'"])
        );
        if !place.contains("standalone") {
            let repeats = [
                "",
                "interrupting = true",
                "repeat = { every = 'PT1H', max = 3 }",
                "repeat = { every = 'P1D' }",
            ];
            let more = pick(random, &repeats[..if trigger.contains("cycle") { 2 } else { 4 }]);
            file += &format!("{more}\n{}\n", pick(random, &["", "until = '$Done'"]));
        }
    }
    Arc::new(workflow(&file))
}

fn any_command(random: &mut Rng, now: Instant) -> Command {
    let activity = pick(random, &["x", "y", "t0", "t1"]);
    let (timer, token) = (pick(random, &["t0", "t1", "t2"]), pick(random, &["", "", "token=1"]));
    let due = Instant(now.0 + random.i64(-120..300) * MINUTE);
    let patch = match random.u32(0..12) {
        0 => json!({"Due": random.choice([json!(null), json!("never")])}),
        1..4 => json!({"Due": due, "every": pick(random, &["PT1H", "PT45M"])}),
        4..8 => json!({"Done": random.u32(0..3) == 0}),
        _ => json!({"Waits": random.bool()}),
    };
    let words = match random.u32(0..24) {
        0..3 => format!("start {patch}"),
        3..7 => format!("update {} {patch}", pick(random, &["", "", "zone=Asia/Tokyo"])),
        7..12 => format!("enter {activity} {token}"),
        12 => format!("leave {activity} {token}"),
        13 => format!("jump from={activity} to=x {token}"),
        14 => format!("finish timer={timer} {token}"),
        15 | 16 => format!("reschedule timer={timer} due={due} {token}"),
        17..21 => "resume".to_owned(),
        _ => pick(random, &["pause", "pause", "pause", "fail", "restart", "complete"]).to_owned(),
    };
    to_json(&words).parse().unwrap()
}

/// What a host knows from its own commands and from the events alone.
#[derive(Default)]
struct Host {
    is_live: bool,
    is_halted: bool,
    active: BTreeSet<(String, String)>,
    /// The due time of each timer and token.
    pending: BTreeMap<(String, String), Instant>,
    firings: usize,
}

impl Host {
    fn send(&mut self, action: &Action) {
        let visit = |name: &str, token| (name.to_owned(), format!("{token:?}"));
        match action {
            Action::Start { .. } if !self.is_live => (self.is_live, self.is_halted) = (true, false),
            Action::Enter { activity, token, .. } => _ = self.active.insert(visit(activity, token)),
            Action::Leave { activity, token } => _ = self.active.remove(&visit(activity, token)),
            Action::Jump { from, to, token, .. } if self.active.contains(&visit(from, token)) => {
                self.active.remove(&visit(from, token));
                self.active.insert(visit(to, token));
            }
            Action::Pause | Action::Fail { .. } => self.is_halted = true,
            Action::Resume => self.is_halted = false,
            Action::Restart => (self.active, self.is_halted) = Default::default(),
            Action::Complete => self.is_live = false,
            _ => {}
        }
        self.active.retain(|_| self.is_live);
    }

    fn hear(&mut self, event: &Event<'_>, workflow: &Workflow) {
        let Some(name) = event.kind.timer() else { return };
        let token = format!("{:?}", event.token);
        let key = (name.to_owned(), token.clone());
        match event.kind {
            EventKind::Scheduled { due, .. } => assert_eq!(self.pending.insert(key, due), None),
            EventKind::Rescheduled { due, was, .. } => {
                assert_eq!(self.pending.insert(key, due), Some(was))
            }
            EventKind::Cancelled { .. } => _ = self.pending.remove(&key),
            EventKind::Failed { .. } => self.is_halted = true,
            EventKind::Fired { due, .. } => {
                self.firings += 1;
                assert!(due <= event.at, "early: {event:?}");
                assert_eq!(self.pending.remove(&key), Some(due), "twice: {event:?}");
                assert!(self.is_live && !self.is_halted, "while halted: {event:?}");
                let visit = event.activity.map(|activity| (activity.to_owned(), token));
                assert!(visit.iter().all(|it| self.active.contains(it)), "out of scope: {event:?}");
                let timer = workflow.timer(name).unwrap();
                if timer.interrupting || timer.kind == Kind::Standalone {
                    self.active.retain(|other| visit.as_ref().is_some_and(|own| own != other));
                }
            }
            _ => {}
        }
    }
}

#[test]
fn nothing_fires_early_twice_out_of_scope_or_while_halted() {
    let mut firings = 0;
    for seed in 0..250 {
        let (mut random, mut now) = (Rng::with_seed(seed), START);
        let (workflow, mut runtime, mut host) =
            (any_workflow(&mut random), Runtime::new(), Host::default());
        runtime.deploy(workflow.clone(), now, |_| {});
        for _ in 0..80 {
            now.0 += random.i64(-1..8) * 20 * MINUTE;
            runtime.advance(now, |event| host.hear(event, &workflow));
            let (command, before) = (any_command(&mut random, now), runtime.instance("a").cloned());
            host.send(&command.action);
            if runtime.apply(&command, now, |event| host.hear(event, &workflow)).is_err() {
                assert_eq!(runtime.instance("a"), before.as_ref(), "seed {seed}: {command:?}");
            }
            let runs = runtime.instance("a").is_some_and(|it| it.state() == State::Running);
            assert_eq!(runs, host.is_live && !host.is_halted, "seed {seed}");
            let next = host.pending.values().min().copied().filter(|_| runs);
            assert_eq!(runtime.next_deadline(), next, "seed {seed}");
            assert!(next.is_none_or(|due| due > now), "seed {seed}");
        }
        firings += host.firings;
    }
    assert!(firings > 1_000, "{firings}");
}

#[test]
fn a_series_fires_exactly_its_count_however_it_is_halted() {
    for seed in 0..200 {
        let (mut random, mut now) = (Rng::with_seed(seed), START);
        let (count, every) =
            (random.u64(1..8), pick(&mut random, &["PT20M", "PT3H", "P1D", "P1M"]));
        let series = match random.bool() {
            true => format!("after = 'PT1H', repeat = {{ every = '{every}', max = {count} }}"),
            false => format!("cycle = 'R{count}/{every}'"),
        };
        let (mut runtime, mut fired) = (Runtime::new(), Vec::new());
        let mut sink = |event: &Event<'_>| {
            if let EventKind::Fired { occurrence, .. } = event.kind {
                fired.push(occurrence);
            }
        };
        runtime.deploy(
            workflow(&format!("timers.t = {{ kind = 'event-subprocess', {series} }}")),
            now,
            &mut sink,
        );
        let halts: Vec<_> =
            (0..20).map(|_| pick(&mut random, &["pause", "fail", "resume"])).collect();
        for verb in ["start"].into_iter().chain(halts).chain(["resume"]) {
            runtime.apply(&to_json(verb).parse().unwrap(), now, &mut sink).unwrap();
            now.0 += random.i64(0..30) * 10 * MINUTE;
        }
        while let Some(due) = runtime.next_deadline() {
            runtime.advance(due, &mut sink);
        }
        assert_eq!(fired, Vec::from_iter(1..=count), "seed {seed}");
    }
}

#[test]
fn a_stored_instance_that_migrates_late_ends_as_one_that_migrates_at_once() {
    let mut conflicts = 0;
    for seed in 0..60 {
        let (mut random, mut now) = (Rng::with_seed(seed), START);
        let versions = [(); 4].map(|()| any_workflow(&mut random));
        let (mut eager, mut lazy) = (Runtime::new(), Machine::new(Limits::DEFAULT));
        let (mut stored, mut runs) = ("null".to_owned(), 1..);
        let (mut eager_events, mut lazy_events) = (Vec::new(), Vec::new());
        for step in 0..150 {
            now.0 += random.i64(0..5) * 20 * MINUTE;
            if step == 0 || random.u32(0..4) == 0 {
                let version = &versions[random.usize(..versions.len())];
                eager.deploy(version.clone(), now, |event| eager_events.push(json!(event)));
                lazy.deploy(version.clone(), now);
                continue;
            }
            let command = any_command(&mut random, now);
            let mut place: Option<Instance> = serde_json::from_str(&stored).unwrap();
            let mut sink = |event: &Event<'_>| lazy_events.push(json!(event));
            let outcome =
                lazy.apply(&mut place, &command, now, &mut || runs.next().unwrap(), &mut sink);
            assert_eq!(
                outcome,
                eager.apply(&command, now, |event| eager_events.push(json!(event)))
            );
            assert_eq!(place.as_ref(), eager.instance("a"), "seed {seed}");
            conflicts +=
                lazy_events.iter().filter(|event| event["event"] == "incompatible").count();
            assert_eq!(
                std::mem::take(&mut lazy_events),
                std::mem::take(&mut eager_events),
                "seed {seed}"
            );
            stored = serde_json::to_string(&place).unwrap();
        }
    }
    assert!(conflicts > 50, "{conflicts}");
}
