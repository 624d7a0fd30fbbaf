//! An instance as an operator sees it.

use serde::Serialize;

use super::command::Token;
use super::instance::{Activity, Armed, Instance, Phase};
use super::state::State;
use super::variables::Variables;
use crate::base::time::{Instant, Zone};
use crate::timer::Workflow;

/// An instance's state, active activities and timers. See [`Instance::view`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct InstanceView<'a> {
    /// Its id.
    pub instance: &'a str,
    /// Its workflow.
    pub workflow: &'a str,
    /// The version of the workflow that it has migrated to.
    pub version: u32,
    /// Its present run.
    pub run: u64,
    /// Whether it runs, or why not.
    pub state: State,
    /// Why it failed or is incompatible.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'a str>,
    /// Its own zone.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
    pub zone: Option<Zone>,
    /// Its variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<&'a Variables>,
    /// Its active activities, in the order of entering.
    pub activities: Vec<ActivityView<'a>>,
    /// Its timers in the order of the file, but for those that were skipped.
    pub timers: Vec<TimerView<'a>>,
}

/// An active activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct ActivityView<'a> {
    /// Its name.
    pub activity: &'a str,
    /// The token that it was entered with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<&'a Token>,
}

/// A timer of an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct TimerView<'a> {
    /// Its name.
    pub timer: &'a str,
    /// The activity that it belongs to.
    #[serde(flatten)]
    pub activity: Option<ActivityView<'a>>,
    /// Where it stands.
    pub phase: Phase,
    /// The number of its next occurrence or, once that has fired, of its last.
    pub occurrence: u64,
    /// When a pending timer is due, even if its instance is halted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Instant>,
    /// The calendar that the context has named for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calendar: Option<&'a str>,
    /// With `after`: the milliseconds of open time that its clock has counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used_ms: Option<i64>,
    /// With `after`: the milliseconds of open time until its next occurrence.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_ms: Option<i64>,
}

/// The milliseconds that each timer of an instance has used and has left, if it has a clock.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Readings(Vec<Option<(i64, Option<i64>)>>);

impl Instance {
    /// What an operator wants to know about the instance with this id. Reading a clock that runs
    /// takes its calendar and the time, so for that see [`Machine::view`](super::Machine::view).
    pub fn view<'a>(&'a self, id: &'a str) -> InstanceView<'a> {
        self.view_with(id, &Readings::default())
    }

    pub(crate) fn view_with<'a>(&'a self, id: &'a str, readings: &Readings) -> InstanceView<'a> {
        let timers = (0..self.timers.len()).filter_map(|index| {
            let view = self.show(index)?;
            let Some(&Some((used, left_ms))) = readings.0.get(index) else { return Some(view) };
            Some(TimerView { used_ms: Some(used), left_ms, ..view })
        });
        let reason = self.status.as_ref().and_then(|status| {
            status.conflicts.first().map(|conflict| &conflict.reason).or(status.failure.as_ref())
        });
        InstanceView {
            instance: id,
            workflow: self.workflow(),
            version: self.version(),
            run: self.run,
            state: self.state(),
            reason: reason.map(String::as_str),
            zone: self.zone(),
            context: self.context.as_ref(),
            activities: self.activities().collect(),
            timers: timers.collect(),
        }
    }

    /// Its active activities, in the order of entering.
    pub fn activities(&self) -> impl Iterator<Item = ActivityView<'_>> {
        self.activities.iter().map(Activity::view)
    }

    /// Its timers that may still fire, in the order of the file.
    pub fn timers(&self) -> impl Iterator<Item = TimerView<'_>> {
        let all = (0..self.timers.len()).filter_map(|index| self.show(index));
        all.filter(|timer| timer.phase != Phase::Fired)
    }

    /// Each timer's clock as it reads at `now`. `workflow` is the instance's version.
    pub(super) fn read_clocks(&self, workflow: &Workflow, now: Instant) -> Readings {
        let zone = self.zone().or(workflow.zone).unwrap_or_default();
        let read = |(index, armed): (usize, &Armed)| {
            let timer = workflow.timer(&armed.name).filter(|_| armed.phase != Phase::Asleep)?;
            let clock = timer.clock_with(zone, armed.calendar());
            let watch = self.stopwatch(index, timer, clock, now)?;
            let left = armed.is_counting().then(|| watch.left(now, clock));
            Some((watch.used(now, clock), left.or(armed.has_fired().then_some(0))))
        };
        Readings(self.timers.iter().enumerate().map(read).collect())
    }

    fn show(&self, index: usize) -> Option<TimerView<'_>> {
        let timer = &self.timers[index];
        let stopped = timer.progress.as_ref().filter(|_| timer.phase == Phase::Stopped);
        let phase = match timer.phase {
            _ if timer.retired => return None,
            _ if timer.is_finished() => Phase::Fired,
            Phase::Spent if timer.has_fired() => Phase::Fired,
            Phase::Spent => return None,
            phase => phase,
        };
        Some(TimerView {
            timer: &timer.name,
            activity: self.activity(timer.scope).map(Activity::view),
            phase,
            occurrence: match phase {
                Phase::Fired => timer.fired().max(1),
                Phase::Asleep | Phase::Empty => 1,
                _ => timer.fired() + 1,
            },
            due: (phase == Phase::Pending).then_some(timer.due),
            calendar: timer.calendar(),
            used_ms: None,
            left_ms: stopped.map(|progress| progress.left),
        })
    }
}

impl Activity {
    fn view(&self) -> ActivityView<'_> {
        ActivityView { activity: &self.name, token: self.token() }
    }
}
