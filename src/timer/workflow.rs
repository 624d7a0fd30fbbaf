//! A compiled workflow: what the state machine runs.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::activity::WorkflowModel;
use super::computed::Computed;
use super::share::Share;
use super::steps::Steps;
use super::template::{CalendarChoice, Template};
use crate::base::string::Text;
use crate::base::time::{Instant, Zone};
use crate::timer::schedule::{Calendar, Clock, Closed, Period, Schedule, Series};

/// The timers of one workflow, checked and ready to run.
#[derive(Clone, Debug)]
pub struct Workflow {
    /// The name that commands and events use.
    pub name: Text,
    /// The zone of instances that name none, if the file gives one.
    pub zone: Option<Zone>,
    /// The order and the nesting of its steps.
    #[doc(hidden)]
    pub steps: Steps,
    /// Its activities, if it is a workflow of a Mendix project.
    pub(crate) model: Option<Arc<WorkflowModel>>,
    pub(crate) is_scheduled_event: bool,
    pub(crate) caption: Option<String>,
    /// Each timer's definition as JSON, for a diff to quote.
    pub(crate) stated: Vec<String>,
    timers: Vec<Timer>,
    by_name: HashMap<Text, usize>,
    by_activity: HashMap<Text, Vec<usize>>,
    by_instance: Vec<usize>,
}

impl Workflow {
    pub(super) fn new(name: &str, zone: Option<Zone>, steps: Steps, timers: Vec<Timer>) -> Self {
        let mut by_activity = HashMap::<_, Vec<_>>::default();
        let mut by_instance = Vec::new();
        for (index, timer) in timers.iter().enumerate() {
            match timer.activity() {
                Some(activity) => by_activity.entry(activity.into()).or_default().push(index),
                None if timer.kind == Kind::EventSubprocess => by_instance.push(index),
                None => {}
            }
            if let Some(gateway) = steps.gateway_of(&timer.name) {
                by_activity.entry(gateway.into()).or_default().push(index);
            }
        }
        let by_name = timers.iter().map(|timer| timer.name.clone()).zip(0..).collect();
        let (name, model, is_scheduled_event) = (name.into(), None, false);
        Self {
            name,
            zone,
            steps,
            model,
            is_scheduled_event,
            caption: None,
            stated: Vec::new(),
            timers,
            by_name,
            by_activity,
            by_instance,
        }
    }

    /// The version that stands for a workflow which its Mendix project no longer has.
    pub(crate) fn deleted(name: &str) -> Self {
        let model = Some(Arc::new(WorkflowModel { excluded: true, ..WorkflowModel::default() }));
        Self { model, ..Self::new(name, None, Steps::default(), Vec::new()) }
    }

    /// Whether a Mendix project holds it, but leaves it out of the app.
    pub(crate) fn is_excluded(&self) -> bool {
        self.model.as_ref().is_some_and(|model| model.excluded)
    }

    /// Whether a `start` that names no workflow may mean this one.
    pub(crate) fn has_instances(&self) -> bool {
        !self.is_scheduled_event && !self.is_excluded()
    }

    /// This workflow with just one of its timers.
    pub(crate) fn with_only(&self, timer: &Timer) -> Self {
        Self::new(&self.name, self.zone, Steps::default(), vec![timer.clone()])
    }

    /// This workflow with more timers after its own.
    pub(crate) fn with_more<'a>(&'a self, more: impl Iterator<Item = &'a Timer>) -> Self {
        let timers = self.timers.iter().chain(more).cloned().collect();
        let model = self.model.clone();
        Self { model, ..Self::new(&self.name, self.zone, self.steps.clone(), timers) }
    }

    /// The timers, in the order of the file. The indexes of the other methods point into this.
    #[inline]
    pub fn timers(&self) -> &[Timer] {
        &self.timers
    }

    /// The index of the timer with this name.
    #[inline]
    pub fn index_of(&self, name: &str) -> Option<usize> {
        // Comparing a few names is quicker than hashing one.
        if self.timers.len() <= 4 {
            return self.timers.iter().position(|timer| timer.name == name);
        }
        self.by_name.get(name).copied()
    }

    /// The timer with this name.
    #[inline]
    pub fn timer(&self, name: &str) -> Option<&Timer> {
        self.timers.get(self.index_of(name)?)
    }

    /// The timers that entering an activity arms: see [`Timer::activity`]. An event-based gateway
    /// arms those that follow it.
    #[inline]
    pub fn armed_on_enter(&self, activity: &str) -> &[usize] {
        self.by_activity.get(activity).map_or(&[], Vec::as_slice)
    }

    /// The timers that an instance's start arms: the event sub-processes at the top level.
    #[inline]
    pub fn armed_on_start(&self) -> &[usize] {
        &self.by_instance
    }
}

/// One compiled timer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timer {
    /// Unique in its workflow.
    pub name: Text,
    /// Text for people.
    pub caption: Option<String>,
    /// Where it sits.
    pub kind: Kind,
    /// The activity of a boundary timer.
    pub attached_to: Option<Text>,
    /// The sub-process that holds it. For an event sub-process timer, the one around that.
    pub within: Option<Text>,
    /// Whether firing aborts its activity or scope. False for standalone and start timers.
    pub interrupting: bool,
    /// When it first fires.
    #[doc(hidden)]
    pub trigger: Trigger,
    /// Whether `trigger` is the length of a clock, as `after` is.
    pub(crate) has_length: bool,
    /// Whether `trigger` counts back from `from`, as `before` does.
    pub(crate) counts_back: bool,
    /// Where it fires on another timer's clock. Its other keys are copies of that timer's.
    pub(crate) of: Option<Follows>,
    /// How it goes on after a duration or a date. Never with a cycle.
    #[doc(hidden)]
    pub repeat: Option<Repeat>,
    /// The DateTime that a duration or a cycle counts from.
    #[doc(hidden)]
    pub from: Option<Computed>,
    /// A Boolean that stops it.
    #[doc(hidden)]
    pub until: Option<Computed>,
    /// Whether `at`, `from` and a `${name}` in its duration are read again on every update.
    pub track: bool,
    /// A Boolean that stops the clock of a duration.
    #[doc(hidden)]
    pub pause_while: Option<Computed>,
    /// The working hours that it keeps.
    #[doc(hidden)]
    pub calendar: Option<Arc<Calendar>>,
    /// The calendars that the context chooses from, in the place of `calendar`.
    pub(crate) calendar_choice: Option<CalendarChoice>,
    pub(crate) closed: Closed,
}

/// A timer's `of`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Follows {
    pub timer: Text,
    pub part: Portion,
}

/// A point on another timer's clock.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Portion {
    Share(Share),
    /// A duration from its start.
    After(Trigger),
    /// A duration before the end of its length.
    Before(Trigger),
}

impl Timer {
    /// The activity whose `enter` arms it: itself if standalone, its host if on a boundary, or the
    /// sub-process around an event sub-process.
    pub fn activity(&self) -> Option<&str> {
        match self.kind {
            Kind::Standalone => Some(&self.name),
            Kind::Boundary => self.attached_to.as_deref(),
            Kind::EventSubprocess => self.within.as_deref(),
            Kind::Start => None,
        }
    }

    /// How this timer counts time for an instance in `zone`, unless the context names its calendar.
    #[inline]
    pub fn clock(&self, zone: Zone) -> Clock<'_> {
        self.clock_with(zone, None)
    }

    /// As [`Timer::clock`], with the name that the context has given.
    #[inline]
    pub(crate) fn clock_with(&self, zone: Zone, name: Option<&str>) -> Clock<'_> {
        let mut clock = Clock::new(zone, self.calendar_named(name).map(Arc::as_ref));
        clock.closed = self.closed;
        clock
    }

    #[inline]
    pub(crate) fn calendar_named(&self, name: Option<&str>) -> Option<&Arc<Calendar>> {
        match &self.calendar_choice {
            Some(choice) => choice.calendars.get(name?),
            None => self.calendar.as_ref(),
        }
    }

    pub(crate) fn has_calendar(&self) -> bool {
        self.calendar.is_some() || self.calendar_choice.is_some()
    }

    /// The name of the timer whose clock it uses, which without `of` is its own.
    pub(crate) fn clock_owner(&self) -> &str {
        self.of.as_ref().map_or(&self.name, |of| &of.timer)
    }

    /// `at` or `from`, with its key.
    #[inline]
    pub(crate) fn origin(&self) -> Option<(&'static str, &Computed)> {
        match &self.trigger {
            Trigger::At(at) => Some(("at", at)),
            _ => self.from.as_ref().map(|from| ("from", from)),
        }
    }

    /// Whether another version of the timer behaves just as this one. Captions do not count.
    pub fn same_as(&self, other: &Self) -> bool {
        self.behaviour() == other.behaviour()
    }

    fn behaviour(&self) -> impl PartialEq {
        let place = (&self.name, self.kind, &self.attached_to, &self.within, self.interrupting);
        let time = (&self.trigger, self.counts_back, &self.of, &self.repeat, self.track);
        let hours = (&self.calendar, &self.calendar_choice, self.closed);
        (place, time, hours, [&self.from, &self.until, &self.pause_while])
    }
}

/// Where a timer sits in its workflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A step that blocks its path until the timer fires.
    #[default]
    Standalone,
    /// Runs while the activity that it is attached to is active.
    Boundary,
    /// Runs from the instance's start, or from that of the sub-process around it.
    EventSubprocess,
    /// Armed on deploy, and fires with no instance.
    Start,
}

impl Kind {
    /// Its name in a timer file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Standalone => "standalone",
            Self::Boundary => "boundary",
            Self::EventSubprocess => "event-subprocess",
            Self::Start => "start",
        }
    }

    /// Whether it runs beside other work, and so may interrupt or repeat.
    pub fn runs_alongside(self) -> bool {
        matches!(self, Self::Boundary | Self::EventSubprocess)
    }
}

/// When a timer fires.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Trigger {
    /// A duration, date or cycle that the file spells out.
    Schedule(Schedule),
    /// A duration, date or cycle that is read from the context when the timer is armed.
    Template(Template),
    /// A DateTime expression. Pass its result through [`Clock::place`].
    At(Computed),
}

impl Trigger {
    /// The duration that it gives for these contexts, if it gives one.
    pub(crate) fn length(
        &self,
        contexts: &[&str],
        armed: Instant,
        zone: Zone,
    ) -> Result<Option<Period>, String> {
        let schedule = match self {
            Self::Schedule(schedule) => Some(schedule.clone()),
            Self::Template(template) => template.resolve(contexts, armed, zone)?,
            Self::At(_) => None,
        };
        Ok(if let Some(Schedule::Duration(period)) = schedule { Some(period) } else { None })
    }
}

/// A timer's `repeat`.
#[derive(Clone, Debug, PartialEq)]
pub struct Repeat {
    /// The slots. Their anchor is the first due time, which is slot 0.
    pub series: Series,
    /// How often it fires, the first occurrence included. At least 1.
    pub max: Option<u64>,
    /// What becomes of a flow that still runs at the next occurrence.
    pub overlap: Overlap,
}

/// What becomes of an occurrence's flow that still runs when the next one fires.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Overlap {
    /// It is aborted, as in Mendix.
    #[default]
    Abort,
    /// It runs on.
    Allow,
}
