//! What a store remembers of an instance's past: its latest events, and which firings are current.

use compact_str::CompactString;
use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::backend::InstanceRow;
use super::record::{Record, stored_json};
use crate::runtime::{Event, Instance, Machine, OwnedEvent, OwnedEventKind, Phase, Token};
use crate::timer::{Kind, Timer};
use crate::{Instant, Json, Value};

const MOST_EVENTS: usize = 20;

/// Only events with thousands of names in them reach this.
const MOST_BYTES: usize = 64 << 10;

/// The stamp of the last firing of a `schedule`, which outlives its instance.
pub(super) const NEVER_STALE: i64 = 0;

#[derive(Clone, Default)]
pub(super) struct History {
    /// A line of JSON for each event, so that adding one reads none.
    lines: String,
    pub stamps: Vec<Stamp>,
}

/// Marks the firings of a timer until its activity is left or its `until` turns true. Those that
/// come after the activity is entered again get another.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stamp {
    stamp: i64,
    timer: CompactString,
    #[serde(skip_serializing_if = "Option::is_none")]
    activity: Option<CompactString>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token: Option<Token>,
}

impl History {
    pub fn of(row: &InstanceRow) -> Self {
        let stamps = Some(&row.stamps).filter(|json| !json.is_empty());
        let stamps = stamps.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        Self { lines: row.history.clone(), stamps }
    }

    /// The row's `history` and `stamps`.
    pub fn into_columns(self) -> serde_json::Result<(String, String)> {
        let stamps = Some(&self.stamps).filter(|stamps| !stamps.is_empty());
        let stamps = stamps.map(serde_json::to_string).transpose()?;
        Ok((self.lines, stamps.unwrap_or_default()))
    }

    /// The latest events, oldest first.
    pub fn events(&self, workflow: &str, instance: &str) -> Vec<Record> {
        self.lines.lines().filter_map(|it| Record::stored(it, workflow, Some(instance))).collect()
    }

    /// Whether any of them happened after this time.
    pub fn passes(&self, time: Instant) -> bool {
        self.events("", "").iter().any(|event| event.at > time)
    }

    pub fn push(&mut self, event: &Event<'_>) {
        self.lines.extend([&stored_json(Event { context: None, ..*event }), "\n"]);
        let ends = memchr::memrchr_iter(b'\n', self.lines.as_bytes()).enumerate().skip(1);
        let mut starts = ends.map(|(after, end)| (after, end + 1));
        let is_full = |&(after, start): &(usize, usize)| {
            after == MOST_EVENTS || self.lines.len() - start > MOST_BYTES
        };
        if let Some((_, start)) = starts.find(is_full) {
            self.lines.drain(..start);
        }
    }

    /// The stamp for a firing, unless only the end of the run can make it stale.
    pub fn stamp(&mut self, event: &Event<'_>, timer: &Timer) -> Option<i64> {
        if ends_itself(timer) || event.activity.is_none() && timer.until.is_none() {
            return None;
        }
        let is_it = |it: &&Stamp| it.timer == timer.name && it.token.as_ref() == event.token;
        Some(self.stamps.iter().find(is_it).map(|it| it.stamp).unwrap_or_else(|| {
            let (activity, token) = (event.activity.map(Into::into), event.token.cloned());
            let stamp = fastrand::i64(1..1 << 40);
            self.stamps.push(Stamp { stamp, timer: timer.name.as_str().into(), activity, token });
            stamp
        }))
    }

    /// Ends the stamps of an activity that is left, though it may be entered again at once.
    pub fn leave(&mut self, activity: &str, token: Option<&Token>) {
        self.stamps
            .retain(|it| it.activity.as_deref() != Some(activity) || it.token.as_ref() != token);
    }

    /// Ends the stamps of activities that are over and of timers that sleep.
    pub fn follow(&mut self, instance: &Instance) {
        if self.stamps.is_empty() {
            return;
        }
        let active: HashSet<_> = instance.activities().map(|it| (it.activity, it.token)).collect();
        let asleep: HashSet<_> = asleep(instance).collect();
        self.stamps.retain(|Stamp { timer, activity, token, .. }| {
            activity.as_deref().is_none_or(|activity| active.contains(&(activity, token.as_ref())))
                && !asleep.contains(&(timer.as_str(), token.as_ref()))
        });
    }

    /// Whether an event of this live instance has been overtaken.
    pub fn is_stale(
        &self,
        event: &OwnedEvent,
        stamp: Option<i64>,
        instance: &Instance,
        machine: &Machine,
        now: Instant,
    ) -> bool {
        if event.run.is_some_and(|run| run != instance.run()) {
            return true;
        }
        if let Some(stamp) = stamp {
            return self.stamps.iter().all(|it| it.stamp != stamp);
        }
        let OwnedEventKind::Fired { timer, .. } = &event.kind else { return false };
        let Some(workflow) = machine.latest(instance.workflow()).map(|it| it.workflow()) else {
            return false;
        };
        let token = event.token.as_ref();
        match workflow.timer(timer).filter(|timer| ends_itself(timer)) {
            // The instance no longer follows such a timer's `until`.
            Some(timer) => timer.until.as_ref().is_some_and(|until| {
                let zone = instance.zone().or(workflow.zone).unwrap_or_default();
                let context = Json(instance.context().map_or("{}", |context| context.json()));
                until.eval(&context, now, &zone).is_ok_and(|value| value == Value::Boolean(true))
            }),
            // Format 1 kept no stamps, so the present must tell.
            None => {
                let is_left =
                    |name| instance.activities().all(|it| (it.activity, it.token) != (name, token));
                event.activity.as_deref().is_some_and(is_left)
                    || asleep(instance).any(|it| it == (timer, token))
            }
        }
    }
}

/// Whether the timer's own firing ends its activity, which does not make that firing stale.
fn ends_itself(timer: &Timer) -> bool {
    timer.interrupting || timer.kind == Kind::Standalone
}

fn asleep(instance: &Instance) -> impl Iterator<Item = (&str, Option<&Token>)> {
    let asleep = instance.timers().filter(|timer| timer.phase == Phase::Asleep);
    asleep.map(|timer| (timer.timer, timer.activity.and_then(|activity| activity.token)))
}
