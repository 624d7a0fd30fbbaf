//! A compiled workflow: what the state machine runs.

use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::activity::WorkflowModel;
use super::{Steps, Template};
use crate::Expression;
use crate::base::time::Zone;
use crate::timer::schedule::{Calendar, Clock, Schedule, Series};

/// The timers of one workflow, checked and ready to run.
#[derive(Clone, Debug)]
pub struct Workflow {
    /// The name that commands and events use.
    pub name: CompactString,
    /// The zone of instances that name none, if the file gives one.
    pub zone: Option<Zone>,
    /// The order and the nesting of its steps.
    pub steps: Steps,
    /// Its activities, if it is a workflow of a Mendix project.
    pub(crate) model: Option<Arc<WorkflowModel>>,
    pub(crate) is_scheduled_event: bool,
    timers: Vec<Timer>,
    by_name: HashMap<CompactString, usize>,
    by_activity: HashMap<CompactString, Vec<usize>>,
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
            timers,
            by_name,
            by_activity,
            by_instance,
        }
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

    /// The timers, in the order of the file. The indexes of the other methods point into this.
    #[inline]
    pub fn timers(&self) -> &[Timer] {
        &self.timers
    }

    /// The index of the timer with this name.
    #[inline]
    pub fn index_of(&self, name: &str) -> Option<usize> {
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
    pub name: CompactString,
    /// Text for people.
    pub caption: Option<String>,
    /// Where it sits.
    pub kind: Kind,
    /// The activity of a boundary timer.
    pub attached_to: Option<CompactString>,
    /// The sub-process that holds it. For an event sub-process timer, the one around that.
    pub within: Option<CompactString>,
    /// Whether firing aborts its activity or scope. False for standalone and start timers.
    pub interrupting: bool,
    /// When it first fires.
    pub trigger: Trigger,
    /// How it goes on after a duration or a date. Never with a cycle.
    pub repeat: Option<Repeat>,
    /// The DateTime that a cycle counts from.
    pub from: Option<Expression>,
    /// A Boolean that stops it.
    pub until: Option<Expression>,
    /// Whether `at` or `from` is evaluated again on every update.
    pub track: bool,
    /// A Boolean that stops the clock of a duration.
    pub pause_while: Option<Expression>,
    /// The working hours that it keeps.
    pub calendar: Option<Arc<Calendar>>,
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

    /// How this timer counts time for an instance in `zone`.
    #[inline]
    pub fn clock(&self, zone: Zone) -> Clock<'_> {
        Clock::new(zone, self.calendar.as_deref())
    }

    /// Whether another version of the timer behaves just as this one. Captions do not count.
    pub fn same_as(&self, other: &Self) -> bool {
        self.behaviour() == other.behaviour()
    }

    fn behaviour(&self) -> impl PartialEq {
        let place = (&self.name, self.kind, &self.attached_to, &self.within, self.interrupting);
        let expressions = [&self.from, &self.until, &self.pause_while]
            .map(|expression| expression.as_ref().map(Expression::source));
        (place, &self.trigger, &self.repeat, expressions, self.track, &self.calendar)
    }
}

/// Where a timer sits in its workflow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "lsp", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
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
#[derive(Clone, Debug)]
pub enum Trigger {
    /// A duration, date or cycle that the file spells out.
    Schedule(Schedule),
    /// A duration, date or cycle that is read from the context when the timer is armed.
    Template(Template),
    /// A DateTime expression. Pass its result through [`Clock::place`].
    At(Expression),
}

impl PartialEq for Trigger {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Schedule(this), Self::Schedule(other)) => this == other,
            (Self::Template(this), Self::Template(other)) => this == other,
            (Self::At(this), Self::At(other)) => this.source() == other.source(),
            _ => false,
        }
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
#[cfg_attr(feature = "lsp", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Overlap {
    /// It is aborted, as in Mendix.
    #[default]
    Abort,
    /// It runs on.
    Allow,
}
