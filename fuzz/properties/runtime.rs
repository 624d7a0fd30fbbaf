//! Generated timer files, commands and deploys, against the runtime's invariants.

use std::collections::BTreeMap;
use std::sync::Arc;

use duetime::import::Loader;
use duetime::runtime::{
    Command, Event, EventKind, Instance, Machine, Order, Phase, Request, Runtime, State, Token,
};
use duetime::time::{DAY, HOUR, MINUTE};
use duetime::timer::{Kind, Workflow};
use duetime::{Instant, Limits};

use super::choices::{Choices, ZONES};
use super::world::TRUSTING;
use super::{clocks, scenario};

const MOST_STEPS: usize = 100;

pub fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    if choices.one_in(4) { clocks::check(choices) } else { check_invariants(choices) }
}

fn check_invariants(choices: &mut Choices<'_>) {
    let mut runtime = Observed::new(choices.instant());
    let deploy = |runtime: &mut Observed, choices: &mut Choices<'_>| {
        let file = scenario::timer_file(choices);
        let document = Loader::new(&TRUSTING).text(&file);
        runtime.host.note(file);
        document.workflows.into_iter().for_each(|workflow| runtime.deploy(workflow));
    };
    deploy(&mut runtime, choices);
    runtime.apply(&Command::start("a"));
    for _ in 0..MOST_STEPS {
        match choices.below(16) {
            _ if choices.is_spent() => break,
            0..=2 => runtime.advance_to_deadline(),
            3 | 4 => {
                let step = choices.pick(&[1, 20 * MINUTE, 5 * HOUR, 3 * DAY, 400 * DAY, -HOUR]);
                runtime.advance(Instant(runtime.now.0 + step).clamp(Instant::MIN, Instant::MAX));
            }
            5 => deploy(&mut runtime, choices),
            6 => {
                let unread = serde_json::json!({"do": "update", "instance": "a",
                    "context": {"Note": choices.below(4)}, "zone": choices.pick(&ZONES)});
                runtime.perform(&unread.to_string().parse().unwrap());
            }
            _ => match Request::parse(&scenario::command(choices, runtime.now), &Limits::DEFAULT) {
                Ok(Request { order: Order::Command(command), .. }) => runtime.apply(&command),
                Ok(_) => {}
                Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
            },
        }
    }
}

/// A runtime, with a host that listens to it and a store that is told the same.
pub(super) struct Observed {
    now: Instant,
    runtime: Runtime,
    host: Host,
    store: Store,
}

impl Observed {
    pub fn new(now: Instant) -> Self {
        Self { now, runtime: Runtime::new(), host: Host::default(), store: Store::default() }
    }

    pub fn deploy(&mut self, workflow: Workflow) {
        // With another kind, a timer is a new one under an old name.
        for timer in workflow.timers() {
            if self.host.kinds.insert(timer.name.to_string(), timer.kind) != Some(timer.kind) {
                self.host.finished.retain(|_, name| *name != *timer.name);
            }
        }
        let workflow = Arc::new(workflow);
        self.runtime.deploy(workflow.clone(), self.now, |event| self.host.hear(event));
        self.store.machine.deploy(workflow, self.now);
        self.store.advance(self.now);
        self.verify();
    }

    pub fn apply(&mut self, command: &Command) {
        // A command may well start a timer again.
        self.host.finished.clear();
        self.perform(command);
    }

    fn perform(&mut self, command: &Command) {
        let before = self.runtime.instance(&command.instance).cloned();
        self.host.note(format!("{command:?}"));
        let outcome = self.runtime.apply(command, self.now, |event| self.host.hear(event));
        if outcome.is_err() {
            let after = self.runtime.instance(&command.instance);
            assert_eq!(after, before.as_ref(), "a rejection changed it: {}", self.host.story);
        }
        self.store.apply(command, self.now);
        self.verify();
    }

    pub fn advance_to_deadline(&mut self) {
        let deadline = self.runtime.next_deadline();
        self.advance(deadline.unwrap_or(self.now));
    }

    fn advance(&mut self, now: Instant) {
        let halted = self.runtime.instances().filter(|(_, it)| it.state() != State::Running);
        let halted: Vec<String> = halted.map(|(id, _)| id.to_owned()).collect();
        self.now = now;
        self.host.note(format!("advance to {now}"));
        self.runtime.advance(now, |event| {
            self.host.hear(event);
            let is_halted = halted.iter().any(|id| event.instance == Some(id));
            assert!(!is_halted && event.at <= now, "{}", self.host.story);
        });
        self.store.advance(now);
        self.verify();
    }

    fn verify(&mut self) {
        let (deadline, story) = (self.runtime.next_deadline(), &self.host.story);
        assert!(deadline.is_none_or(|due| due > self.now), "a timer is left due: {story}");
        let mut pending = BTreeMap::new();
        for (id, instance) in self.runtime.instances() {
            let due = instance.next_due();
            assert!(
                due.is_none() || deadline.is_some() && deadline <= due,
                "{id} is not queued: {story}"
            );
            assert_eq!(self.store.read(id).as_ref(), Some(instance), "{story}");
            for timer in self.runtime.machine().view(id, instance, self.now).timers {
                let is_active = |activity| instance.activities().any(|active| active == activity);
                assert!(timer.activity.is_none_or(is_active), "{timer:?} outlives it: {story}");
                let (activity, token) = timer.activity.map(|it| (it.activity, it.token)).unzip();
                let key = key(id, timer.timer, activity, token.flatten());
                if timer.phase == Phase::Fired && instance.state() == State::Running {
                    self.host.finished.insert(key.clone(), timer.timer.to_owned());
                }
                pending.extend(timer.due.map(|due| (key, due)));
            }
        }
        assert_eq!(self.host.pending, pending, "the events tell another story: {story}");
        assert_eq!(self.host.events, self.store.events, "{story}");
        self.host.events.clear();
        self.store.events.clear();
    }
}

fn key(instance: &str, timer: &str, activity: Option<&str>, token: Option<&Token>) -> String {
    format!("{:?}", (instance, timer, activity, token))
}

/// Events as JSON, by instance: only the order within one is promised.
type Events = BTreeMap<String, Vec<String>>;

fn record(events: &mut Events, event: &Event<'_>) {
    if let Some(id) = event.instance {
        events.entry(id.to_owned()).or_default().push(serde_json::to_string(event).unwrap());
    }
}

/// Knows the pending timers from the events alone.
#[derive(Default)]
struct Host {
    pending: BTreeMap<String, Instant>,
    /// What has fired for the last time, which no deploy and no unread update may fire again.
    /// Each has its timer's name.
    finished: BTreeMap<String, String>,
    /// The kind that each timer last had.
    kinds: BTreeMap<String, Kind>,
    events: Events,
    /// All that has happened, for the message of a failure.
    story: String,
}

impl Host {
    fn note(&mut self, line: String) {
        self.story.extend(["\n", &line]);
    }

    fn hear(&mut self, event: &Event<'_>) {
        self.note(format!("  {}", serde_json::to_string(event).unwrap()));
        record(&mut self.events, event);
        let (Some(id), Some(timer)) = (event.instance, event.kind.timer()) else { return };
        let (key, story) = (key(id, timer, event.activity, event.token), &self.story);
        match event.kind {
            EventKind::Scheduled { due, .. } => {
                assert_eq!(self.pending.insert(key, due), None, "{story}")
            }
            EventKind::Rescheduled { due, was, .. } => {
                assert_eq!(self.pending.insert(key, due), Some(was), "{story}");
            }
            EventKind::Fired { due, .. } => {
                assert!(due <= event.at, "it fired early: {story}");
                assert!(!self.finished.contains_key(&key), "it fired again: {story}");
                assert_eq!(self.pending.remove(&key), Some(due), "it was not owed: {story}");
            }
            EventKind::Cancelled { .. } => drop(self.pending.remove(&key)),
            _ => {}
        }
    }
}

/// Keeps each instance only as its JSON, as a durable store does.
#[derive(Default)]
struct Store {
    machine: Machine,
    rows: BTreeMap<String, String>,
    runs: u64,
    events: Events,
}

impl Store {
    fn read(&self, id: &str) -> Option<Instance> {
        self.rows.get(id).map(|row| serde_json::from_str(row).unwrap())
    }

    fn advance(&mut self, now: Instant) {
        for (id, row) in &mut self.rows {
            let mut instance = serde_json::from_str(row).unwrap();
            let sink = &mut |event: &Event<'_>| record(&mut self.events, event);
            self.machine.advance(id, &mut instance, now, sink).unwrap();
            *row = serde_json::to_string(&instance).unwrap();
        }
    }

    fn apply(&mut self, command: &Command, now: Instant) {
        let (id, mut place) = (command.instance.to_string(), self.read(&command.instance));
        let new_run = &mut || {
            self.runs += 1;
            self.runs
        };
        let sink = &mut |event: &Event<'_>| record(&mut self.events, event);
        // A rejection is among the events.
        let _ = self.machine.apply(&mut place, command, now, new_run, sink);
        match place {
            Some(instance) => self.rows.insert(id, serde_json::to_string(&instance).unwrap()),
            None => self.rows.remove(&id),
        };
    }
}
