//! An instance as an operator sees it.

use serde::Serialize;

use super::instance::{Activity, Armed};
use super::{Instance, Phase, State, Token, Variables};
use crate::base::time::{Instant, Zone};

/// An instance's state, active activities and timers. See [`Instance::view`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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
    pub zone: Option<Zone>,
    /// Its variables.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<&'a Variables>,
    /// Its active activities, in the order of entering.
    pub activities: Vec<ActivityView<'a>>,
    /// Its timers that are not spent, in the order of the file.
    pub timers: Vec<TimerView<'a>>,
}

/// An active activity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
#[non_exhaustive]
pub struct TimerView<'a> {
    /// Its name.
    pub timer: &'a str,
    /// The activity that it belongs to.
    #[serde(flatten)]
    pub activity: Option<ActivityView<'a>>,
    /// Where it stands.
    pub phase: Phase,
    /// The number of its next occurrence.
    pub occurrence: u64,
    /// When a pending timer is due, even if its instance is halted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub due: Option<Instant>,
    /// The milliseconds that a stopped clock has left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_ms: Option<i64>,
}

impl Instance {
    /// What an operator wants to know about the instance with this id.
    pub fn view<'a>(&'a self, id: &'a str) -> InstanceView<'a> {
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
            timers: self.timers().collect(),
        }
    }

    /// Its active activities, in the order of entering.
    pub fn activities(&self) -> impl Iterator<Item = ActivityView<'_>> {
        self.activities.iter().map(Activity::view)
    }

    /// Its timers that are not spent, in the order of the file.
    pub fn timers(&self) -> impl Iterator<Item = TimerView<'_>> {
        self.timers.iter().filter(|timer| timer.phase != Phase::Spent).map(|timer| self.show(timer))
    }

    fn show<'a>(&'a self, timer: &'a Armed) -> TimerView<'a> {
        let stopped = timer.progress.as_ref().filter(|_| timer.phase == Phase::Stopped);
        TimerView {
            timer: &timer.name,
            activity: self.activity(timer.scope).map(Activity::view),
            phase: timer.phase,
            occurrence: timer.fired() + 1,
            due: (timer.phase == Phase::Pending).then_some(timer.due),
            left_ms: stopped.map(|progress| progress.left),
        }
    }
}

impl Activity {
    fn view(&self) -> ActivityView<'_> {
        ActivityView { activity: &self.name, token: self.token() }
    }
}
