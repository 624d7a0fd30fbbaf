//! An event that has passed through a store.

use std::fmt;
use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use crate::base::time::Instant;
use crate::runtime::{Event, EventKind, OwnedEvent, OwnedEventKind, Rejection, RejectionCode};

/// An event from a store. It has the fields of an [`OwnedEvent`], and displays as its JSON.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(transparent)]
pub struct Record {
    event: OwnedEvent,
    #[serde(skip)]
    json: OnceLock<String>,
}

impl Record {
    /// An event that the store makes itself, where the state machine has no instance to work on.
    pub(super) fn bare(
        at: Instant,
        workflow: Option<&str>,
        instance: Option<&str>,
        kind: EventKind<'_>,
    ) -> Self {
        (&bare_event(at, workflow, instance, kind)).into()
    }

    pub(super) fn rejected(
        at: Instant,
        workflow: Option<&str>,
        instance: Option<&str>,
        why: &Rejection,
    ) -> Self {
        let kind = EventKind::Rejected { code: why.code(), reason: &why.to_string() };
        Self::bare(at, workflow, instance, kind)
    }

    /// Reads what [`stored_json`] gave.
    pub(super) fn stored(json: &str, workflow: &str, instance: Option<&str>) -> Option<Self> {
        let mut event: OwnedEvent = serde_json::from_str(json).ok()?;
        (event.workflow, event.instance) = (Some(workflow.into()), instance.map(Into::into));
        Some(event.into())
    }

    /// The event's JSON: one object on one line.
    pub fn json(&self) -> &str {
        // Nothing in an event can fail to serialise.
        self.json.get_or_init(|| serde_json::to_string(&self.event).unwrap_or_default())
    }

    /// Reads the event into a type of yours, which names the keys that you need.
    ///
    /// # Errors
    /// Fails if the event does not fit the type.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(self.json())
    }

    /// Whether it says that a command changed nothing.
    pub fn is_rejection(&self) -> bool {
        self.code().is_some()
    }

    /// About how many bytes it takes, in memory or as JSON.
    pub(crate) fn size(&self) -> usize {
        let names = [&self.workflow, &self.instance, &self.activity].into_iter().flatten();
        let others = match &self.kind {
            OwnedEventKind::Fired { aborts_activities, .. } => &aborts_activities[..],
            OwnedEventKind::Failed { reason, .. } | OwnedEventKind::Rejected { reason, .. } => {
                std::slice::from_ref(reason)
            }
            _ => &[],
        };
        let context = self.context.as_ref().map_or(0, |context| context.json().len());
        size_of::<Self>() + context + names.chain(others).map(|text| text.len()).sum::<usize>()
    }

    /// Why the command changed nothing, if it says that.
    pub fn code(&self) -> Option<RejectionCode> {
        match self.kind {
            OwnedEventKind::Rejected { code, .. } => Some(code),
            _ => None,
        }
    }
}

pub(super) fn bare_event<'a>(
    at: Instant,
    workflow: Option<&'a str>,
    instance: Option<&'a str>,
    kind: EventKind<'a>,
) -> Event<'a> {
    Event { at, workflow, instance, run: None, kind, activity: None, token: None, context: None }
}

/// An event's JSON for a row that already names its workflow and instance.
pub(super) fn stored_json(event: Event<'_>) -> String {
    serde_json::to_string(&Event { workflow: None, instance: None, ..event }).unwrap_or_default()
}

impl Deref for Record {
    type Target = OwnedEvent;

    fn deref(&self) -> &OwnedEvent {
        &self.event
    }
}

impl From<OwnedEvent> for Record {
    fn from(event: OwnedEvent) -> Self {
        Self { event, json: OnceLock::new() }
    }
}

impl From<&Event<'_>> for Record {
    fn from(event: &Event<'_>) -> Self {
        OwnedEvent::from(event).into()
    }
}

impl From<Record> for OwnedEvent {
    fn from(record: Record) -> Self {
        record.event
    }
}

impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        self.event == other.event
    }
}

impl Eq for Record {}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.json())
    }
}
