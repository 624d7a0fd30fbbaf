//! The whole state of one workflow instance.
//!
//! Its JSON is what stores keep, so a field here may be added with a default, but never renamed or
//! given another meaning. What few instances need is boxed, to keep the usual one small.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::command::Token;
use super::state::State;
use super::stopwatch::Stopwatch;
use super::upgrade::{ConflictKind, Whereabouts};
use super::variables::Variables;
use crate::base::time::{Instant, Zone};
use crate::timer::schedule::{Clock, Period, Series, Slot};

/// A name that all instances of a version share, as small as a pointer.
pub(super) type Name = Arc<CompactString>;

/// The timers, active activities and variables of one workflow instance. Its id is its keeper's.
///
/// Only a [`Machine`](super::Machine) changes it. With `serde_json` it is a compact object that
/// names its workflow, version and timers, and that later releases go on reading.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Instance {
    pub(super) workflow: Arc<Label>,
    pub(super) run: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) context: Option<Variables>,
    /// In the order of entering.
    #[serde(default, skip_serializing_if = "SmallVec::is_empty")]
    pub(super) activities: SmallVec<[Activity; 1]>,
    /// In the order of the file, then of arming.
    #[serde(default, skip_serializing_if = "SmallVec::is_empty")]
    pub(super) timers: SmallVec<[Armed; 1]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) status: Option<Box<Status>>,
}

/// A workflow's name and one of its versions.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Label {
    pub name: CompactString,
    pub version: u32,
}

/// What sets an instance apart from one that simply runs in its workflow's zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<Zone>,
    /// Never `Incompatible`: while there are conflicts, this is the state to go back to.
    #[serde(skip_serializing_if = "is_default")]
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conflicts: Vec<Conflict>,
    /// There while it has conflicts of Mendix's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Box<Baseline>>,
    #[serde(skip_serializing_if = "is_default")]
    pub holds_start_timers: bool,
    /// The schedule of an ad-hoc timer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub when: Option<String>,
    /// Of the Mendix user tasks that were entered, for timers that read `$ParentTask/DueDate`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub due_dates: Vec<(String, Option<Instant>)>,
}

/// A standalone timer that a deploy added behind an instance or removed from under it, or one of
/// Mendix's conflicts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Conflict {
    /// The standalone timer; for Mendix, the active activity or else the workflow.
    pub timer: Name,
    pub added: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mendix: Option<ConflictKind>,
    pub reason: String,
}

/// How an instance stood in the last version of a Mendix workflow that it fitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Baseline {
    /// The entity of its context.
    pub context: String,
    /// By the present names of its active activities.
    pub whereabouts: BTreeMap<String, Whereabouts>,
}

/// One visit to an activity.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Activity {
    pub name: Name,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub visit: Option<Box<Visit>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Visit {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context: Option<Variables>,
}

/// What a timer belongs to: 0 for the instance, or the place of an active activity, from 1.
pub(super) type Scope = u16;
pub(super) const INSTANCE: Scope = 0;

/// A timer whose scope is active.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Armed {
    pub name: Name,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Scope,
    #[serde(default, skip_serializing_if = "is_default")]
    pub phase: Phase,
    /// When it fires if it is pending; otherwise when it last would have.
    pub due: Instant,
    /// When it was armed. Format 1 does not say: see [`Armed::armed_at`].
    #[serde(default = "unknown", skip_serializing_if = "is_unknown")]
    pub armed: Instant,
    /// One of its expressions failed, and `resume` must try again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retry: bool,
    /// It is a step that the present version lacks. It is kept for a version that brings it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub orphaned: bool,
    /// It had fired when a deploy removed it. It is kept so that no later one fires it again.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retired: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub progress: Option<Box<Progress>>,
}

/// Where a timer stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// It has a due time.
    #[default]
    Pending,
    /// Its clock stands still, because `pause_while` is true.
    Stopped,
    /// It sleeps, because `until` is true.
    Asleep,
    /// It sleeps, because its tracked expression gives `empty`.
    Empty,
    /// It has no due time yet, because an expression failed.
    Unarmed,
    /// Its last occurrence has fired, unless `until` or `track` starts it again.
    Fired,
    /// It has no occurrence left, because its time was `empty` or its series had no slot.
    Spent,
}

/// What a timer must remember besides its due time.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    /// Occurrences so far in this series.
    #[serde(skip_serializing_if = "is_default")]
    pub fired: u64,
    /// The latest occurrence has had no `finish`.
    #[serde(skip_serializing_if = "is_default")]
    pub flow_runs: bool,
    /// Without one, the series goes on from the pending due time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// The cycle that `${name}` gave when the timer was armed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cycle: Option<Box<Series>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tracked: Option<Tracked>,
    /// Milliseconds of open time that a stopped clock has left, for whoever lacks the calendar.
    #[serde(skip_serializing_if = "is_default")]
    pub left: i64,
    #[serde(rename = "clock", skip_serializing_if = "Option::is_none")]
    pub stopwatch: Option<Stopwatch>,
    /// The name that `calendar = "${…}"` last gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calendar: Option<CompactString>,
    /// What the first due time was worked out from, for when the hours change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    /// An operator has chosen the pending occurrence's time.
    #[serde(rename = "moved", skip_serializing_if = "is_default")]
    pub is_moved: bool,
    /// It sleeps, and its last occurrence had fired by then.
    #[serde(rename = "finished", skip_serializing_if = "is_default")]
    pub is_finished: bool,
}

/// The result of `at`, or that of `from` with the duration in `before`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Date {
    pub at: Instant,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lead: Option<Period>,
}

/// The slot that the pending occurrence stands for, wherever an operator has moved it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    pub anchor: Instant,
    pub slot: Slot,
    /// The number of a cycle's last occurrence.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last: Option<u64>,
    /// The milliseconds by which stops have put off the slots.
    #[serde(default, skip_serializing_if = "is_default")]
    pub delay: i64,
}

/// The latest result of a tracked expression, with the time and the zone that it is evaluated for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Tracked {
    pub armed: Instant,
    pub zone: Zone,
    pub result: Option<Instant>,
    /// The duration in `after` or `before`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub length: Option<Period>,
}

/// Stands for a time of arming that is not known, in less room than an `Option`.
fn unknown() -> Instant {
    Instant::MIN
}

fn is_unknown(at: &Instant) -> bool {
    *at == unknown()
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Instance {
    #[inline]
    pub(super) fn new(workflow: Arc<Label>, run: u64) -> Self {
        let (activities, timers) = Default::default();
        Self { workflow, run, context: None, activities, timers, status: None }
    }

    /// The holder of a workflow's `start` timers, to be made at the workflow's first deploy.
    ///
    /// Keep it as any other instance, under a key that no id can have. It is behind every version,
    /// so [`Machine::advance`](super::Machine::advance) arms its timers as of their deploy. It
    /// takes no commands, and its events name no instance.
    pub fn for_start_timers(workflow: &str) -> Self {
        let mut holder = Self::new(Arc::new(Label { name: workflow.into(), version: 0 }), 0);
        holder.status_mut().holds_start_timers = true;
        holder
    }

    /// Whether [`Instance::for_start_timers`] made it.
    #[inline]
    pub fn holds_start_timers(&self) -> bool {
        self.status.as_ref().is_some_and(|status| status.holds_start_timers)
    }

    /// The name of its workflow.
    #[inline]
    pub fn workflow(&self) -> &str {
        &self.workflow.name
    }

    /// The version that it has migrated to. If there is a later one, it is owed an
    /// [`advance`](super::Machine::advance), which may change its next due time.
    #[inline]
    pub fn version(&self) -> u32 {
        self.workflow.version
    }

    /// Its present run.
    pub fn run(&self) -> u64 {
        self.run
    }

    /// Whether it runs, or why not.
    #[inline]
    pub fn state(&self) -> State {
        match &self.status {
            None => State::Running,
            Some(status) if status.conflicts.is_empty() => status.state,
            Some(_) => State::Incompatible,
        }
    }

    /// When its next timer is due. A halted instance has none.
    #[inline]
    pub fn next_due(&self) -> Option<Instant> {
        self.next_timer().map(|(_, due)| due)
    }

    /// The index of the timer that fires next, and its due time.
    #[inline]
    pub(super) fn next_timer(&self) -> Option<(usize, Instant)> {
        if self.state() != State::Running {
            return None;
        }
        let pending = self.timers.iter().enumerate().filter(|(_, t)| t.phase == Phase::Pending);
        pending.map(|(index, timer)| (index, timer.due)).min_by_key(|&(_, due)| due)
    }

    /// Its own zone, if it was given one.
    #[inline]
    pub fn zone(&self) -> Option<Zone> {
        self.status.as_ref()?.zone
    }

    /// Its variables.
    pub fn context(&self) -> Option<&Variables> {
        self.context.as_ref()
    }

    /// What `schedule` gave it, if that made it.
    #[inline]
    pub(super) fn when(&self) -> Option<&str> {
        self.status.as_ref()?.when.as_deref()
    }

    /// Whether `schedule` made it and it will not fire again, so that its keeper forgets it.
    #[inline]
    pub fn is_over(&self) -> bool {
        let is_done = |timer: &Armed| matches!(timer.phase, Phase::Fired | Phase::Spent);
        self.when().is_some() && self.timers.iter().all(is_done)
    }

    pub(super) fn status_mut(&mut self) -> &mut Status {
        self.status.get_or_insert_default()
    }

    /// Makes it run, whatever halted it.
    pub(super) fn unhalt(&mut self) {
        let Status { zone, when, due_dates, .. } = *self.status.take().unwrap_or_default();
        let status = Status { zone, when, due_dates, ..Status::default() };
        self.status = (status != Status::default()).then(|| Box::new(status));
    }

    #[inline]
    pub(super) fn activity(&self, scope: Scope) -> Option<&Activity> {
        self.activities.get(usize::from(scope).checked_sub(1)?)
    }

    /// Its variables, and those of a timer's activity, which overlay them.
    pub(super) fn contexts(&self, index: usize) -> [&str; 2] {
        let activity = self.activity(self.timers[index].scope);
        [self.context.as_ref(), activity.and_then(Activity::context)]
            .map(|context| context.map_or("{}", Variables::json))
    }

    /// The active activities with their scopes.
    pub(super) fn visits(&self) -> impl Iterator<Item = (Scope, &Activity)> + Clone {
        (1..=Scope::MAX).zip(&self.activities)
    }

    #[inline]
    pub(super) fn scope_of(&self, name: &str, token: Option<&Token>) -> Option<Scope> {
        let is_it = |activity: &Activity| *activity.name == name && activity.token() == token;
        self.visits().find(|(_, activity)| is_it(activity)).map(|(scope, _)| scope)
    }
}

impl Activity {
    #[inline]
    pub fn token(&self) -> Option<&Token> {
        self.visit.as_ref()?.token.as_ref()
    }

    pub fn context(&self) -> Option<&Variables> {
        self.visit.as_ref()?.context.as_ref()
    }
}

impl Date {
    pub fn due(&self, clock: Clock<'_>) -> Option<Instant> {
        match &self.lead {
            Some(lead) => Some(clock.subtract(self.at, lead).unwrap_or(Instant::MIN)),
            None => clock.place(self.at),
        }
    }
}

impl Position {
    pub fn new(anchor: Instant, slot: Slot, last: Option<u64>) -> Self {
        Self { anchor, slot, last, delay: 0 }
    }

    pub fn due(&self, clock: Clock<'_>) -> Option<Instant> {
        match self.delay {
            0 => Some(self.slot.at),
            delay => clock.next_opening(self.slot.at.checked_add(delay)?),
        }
    }
}

impl Progress {
    /// Forgets the occurrences so far.
    pub fn start_again(&mut self) {
        (self.fired, self.flow_runs, self.position) = (0, false, None);
        (self.is_moved, self.is_finished) = (false, false);
    }
}

impl Armed {
    #[inline]
    pub fn new(name: Name, scope: Scope, now: Instant) -> Self {
        let (retry, orphaned, retired, progress) = Default::default();
        Self {
            name,
            scope,
            phase: Phase::Unarmed,
            due: now,
            armed: now,
            retry,
            orphaned,
            retired,
            progress,
        }
    }

    /// `None` for a timer that was stored in format 1.
    pub fn armed_at(&self) -> Option<Instant> {
        Some(self.armed).filter(|at| !is_unknown(at))
    }

    /// Whether the present version has it.
    #[inline]
    pub fn has_definition(&self) -> bool {
        !self.orphaned && !self.retired
    }

    /// Whether its last occurrence has fired. Format 1 called that `spent` too.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.phase == Phase::Fired || self.phase == Phase::Spent && self.armed_at().is_none()
    }

    /// Whether any occurrence of its present series has fired.
    #[inline]
    pub fn has_fired(&self) -> bool {
        self.is_finished()
            || self.progress.as_ref().is_some_and(|it| it.fired > 0 || it.is_finished)
    }

    pub fn is_moved(&self) -> bool {
        self.progress.as_ref().is_some_and(|progress| progress.is_moved)
    }

    #[inline]
    pub fn stopwatch(&self) -> Option<Stopwatch> {
        self.progress.as_ref()?.stopwatch
    }

    #[inline]
    pub fn calendar(&self) -> Option<&str> {
        self.progress.as_ref()?.calendar.as_deref()
    }

    pub fn progress_mut(&mut self) -> &mut Progress {
        self.progress.get_or_insert_default()
    }

    #[inline]
    pub fn fired(&self) -> u64 {
        self.progress.as_ref().map_or(0, |progress| progress.fired)
    }

    pub fn position(&self) -> Option<Position> {
        self.progress.as_ref()?.position
    }

    pub fn tracked(&self) -> Option<Tracked> {
        self.progress.as_ref()?.tracked
    }

    /// Whether it was going to fire, so that its end is worth an event.
    #[inline]
    pub fn is_counting(&self) -> bool {
        matches!(self.phase, Phase::Pending | Phase::Stopped)
    }
}
