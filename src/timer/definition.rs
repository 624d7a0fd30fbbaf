//! Timers as a file states them, before any check. Every importer fills these.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::activity::{ScheduledEvent, WorkflowModel};
use super::{Keyed, Kind, Overlap, SourceText, Steps};
use crate::Engine;
use crate::base::diagnostic::Diagnostic;
use crate::base::time::{Instant, Zone};
use crate::expr::schema::Schema;
use crate::timer::schedule::{Calendar, Closed, Vendor, Weekdays};

/// A workflow as its file states it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WorkflowDefinition {
    /// Its name.
    pub name: SourceText,
    /// Text for people.
    pub caption: Option<String>,
    /// The zone of instances that name none.
    pub zone: Option<Zone>,
    /// Its timers in the order of the file, the faulty ones too.
    pub timers: Vec<TimerDefinition>,
    /// Its own schema, which takes the place of the engine's.
    #[serde(skip)]
    pub schema: Option<Arc<Schema>>,
    /// Variables that the schema lacks, with the names of their types.
    #[serde(skip)]
    pub variables: Vec<(SourceText, SourceText)>,
    /// The order and the nesting of its steps.
    #[serde(skip)]
    pub steps: Steps,
    /// Its calendars. `None` for one whose errors have been reported.
    #[serde(skip)]
    pub calendars: IndexMap<String, Option<Arc<Calendar>>>,
    /// How its cron lines number weekdays, if the file says.
    #[serde(skip)]
    pub weekdays: Option<Weekdays>,
    /// The engine that it was drawn for, if it is BPMN. Then a timer's text counts rather than its
    /// [`Form`], and a timer that only that engine could run is left out with a warning.
    #[serde(skip)]
    pub(crate) vendor: Option<Vendor>,
    /// What completing it from `duetime.toml` has found, for the compiler to report.
    #[serde(skip)]
    pub(crate) warnings: Vec<Diagnostic>,
    /// The time of checking, for the warnings that depend on it. No timer does.
    #[serde(skip)]
    pub(crate) now: Option<Instant>,
    /// Its activities, if it is a workflow of a Mendix project.
    #[serde(rename = "excluded", serialize_with = "is_true", skip_serializing_if = "is_included")]
    pub(crate) model: Option<Arc<WorkflowModel>>,
    /// What it runs, if it is a scheduled event of a Mendix project.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) scheduled_event: Option<ScheduledEvent>,
}

fn is_included(model: &Option<Arc<WorkflowModel>>) -> bool {
    model.as_ref().is_none_or(|model| !model.excluded)
}

fn is_true<S: serde::Serializer>(_: &impl Sized, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(true)
}

impl WorkflowDefinition {
    /// The host's engine with this workflow's schema and variables.
    pub(crate) fn engine(&self, host: &Engine) -> Engine {
        let own = self.schema.clone().map(|schema| host.with_schema(schema));
        let engine = own.as_ref().unwrap_or(host);
        engine.or_variables(self.variables.iter().map(|(name, ty)| {
            let name = name.as_str().trim().trim_start_matches('$');
            (name.into(), engine.schema().resolve(ty.as_str()))
        }))
    }
}

/// A timer as its file states it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct TimerDefinition {
    /// Its name.
    pub name: SourceText,
    /// Text for people.
    pub caption: Option<String>,
    /// Where it sits.
    pub kind: Kind,
    /// The activity of a boundary timer.
    pub attached_to: Option<Keyed<SourceText>>,
    /// Whether firing aborts its activity or scope.
    pub interrupting: Keyed<bool>,
    /// What its text is meant to be.
    #[serde(rename = "type")]
    pub form: Form,
    /// When it fires.
    pub text: SourceText,
    /// Whether its duration is `before`, which counts backwards.
    #[serde(skip_serializing_if = "is_unset")]
    pub before: Keyed<bool>,
    /// The timer whose clock it shares.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub of: Option<Keyed<SourceText>>,
    /// The sub-process that holds it. For an event sub-process timer, the one around that.
    pub within: Option<String>,
    /// How it goes on after its first occurrence.
    pub repeat: Option<Keyed<RepeatDefinition>>,
    /// A DateTime expression that a duration or a cycle counts from.
    pub from: Option<Keyed<SourceText>>,
    /// A Boolean expression that stops it.
    pub until: Option<Keyed<SourceText>>,
    /// Whether `at`, `from` or a `${name}` in its duration follows the context.
    pub track: Keyed<bool>,
    /// A Boolean expression that stops its clock.
    pub pause_while: Option<Keyed<SourceText>>,
    /// The name of its calendar, or a `${name}` that gives one.
    pub calendar: Option<SourceText>,
    /// What becomes of a slot in closed time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed: Option<Keyed<Closed>>,
    /// The date at which a cycle stops: BPMN's `endDate`.
    pub end_date: Option<SourceText>,
    /// The ids of the sequence flows that leave a BPMN event.
    pub outgoing: Vec<String>,
    /// Whether it is one of Camunda's time-out task listeners, rather than an event.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) listener: bool,
    /// The name of a business calendar that only its BPMN engine knows.
    #[serde(skip)]
    pub(crate) engine_calendar: Option<SourceText>,
    /// Whether `duetime.toml` has laid keys over it, whose places lie in that file.
    #[serde(rename = "overridden", skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_overridden: bool,
    /// Whether those keys say when it fires.
    #[serde(skip)]
    pub(crate) has_own_time: bool,
    /// Whether it cannot run. An importer sets this once it has reported why, and the compiler
    /// sets it for what it finds.
    pub faulty: bool,
}

fn is_unset(flag: &Keyed<bool>) -> bool {
    !flag.value
}

/// What a timer's text is meant to be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Form {
    /// `after`, `before`, or BPMN's `timeDuration`.
    Duration,
    /// BPMN's `timeDate`.
    Date,
    /// `cycle`, or BPMN's `timeCycle`.
    Cycle,
    /// `at`: a DateTime expression.
    Expression,
    /// It has no text.
    #[default]
    None,
}

/// A `repeat` as its file states it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct RepeatDefinition {
    /// A duration.
    pub every: SourceText,
    /// How often it fires, the first occurrence included.
    pub max: Option<Keyed<i64>>,
    /// What becomes of a flow that still runs at the next occurrence.
    pub overlap: Overlap,
}
