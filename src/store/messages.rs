//! What goes into a store, and what comes out.

use std::fmt;
use std::time::Duration;

use compact_str::CompactString;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Deployment;
use super::backend::EventRow;
use crate::base::time::Instant;
use crate::runtime::{Command, Event, EventKind};

/// A command or a deploy, and the id by which a store knows it again.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(super) id: Option<CompactString>,
    pub(super) task: Task,
}

#[derive(Clone, Debug)]
pub(super) enum Task {
    Command(Command),
    Deploy(Deployment),
}

impl Entry {
    /// For 24 hours, an entry with this id is not applied again, and gets its first answer.
    #[must_use]
    pub fn with_id(self, id: impl Into<CompactString>) -> Self {
        Self { id: Some(id.into()), ..self }
    }
}

impl From<Command> for Entry {
    fn from(command: Command) -> Self {
        Self { id: None, task: Task::Command(command) }
    }
}

impl From<Deployment> for Entry {
    fn from(deployment: Deployment) -> Self {
        Self { id: None, task: Task::Deploy(deployment) }
    }
}

/// An [`Event`] as a store keeps it: one JSON object on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record(pub(super) String);

impl Record {
    pub(super) fn of(event: &Event<'_>) -> Self {
        // Nothing in an event can fail to serialise.
        Self(serde_json::to_string(event).unwrap_or_default())
    }

    /// Takes a stored text, if it still is an object with members.
    pub(super) fn stored(json: String) -> Option<Self> {
        let is_sound = json.starts_with("{\"") && serde_json::from_str::<IgnoredAny>(&json).is_ok();
        is_sound.then_some(Self(json))
    }

    /// The event's JSON.
    pub fn json(&self) -> &str {
        &self.0
    }

    /// Reads the event into a type of yours, which names the keys that you need.
    ///
    /// # Errors
    /// Fails if the event does not fit the type.
    pub fn parse<'a, T: Deserialize<'a>>(&'a self) -> serde_json::Result<T> {
        serde_json::from_str(&self.0)
    }

    /// Whether it says that a command changed nothing.
    pub fn is_rejection(&self) -> bool {
        // A quotation mark inside a value is escaped, so this can only be the key.
        self.0.contains(r#","event":"rejected","#)
    }

    /// The JSON after its opening brace, so that more members can go in front.
    pub(crate) fn members(&self) -> &str {
        self.0.get(1..).unwrap_or_default()
    }
}

impl fmt::Display for Record {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// A request for events. The default is 100 of any workflow, for a minute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// How many at most.
    pub max: usize,
    /// How long they are this claim's alone. Unless acknowledged, they then come again.
    pub lease: Duration,
    /// Only the events of these workflows.
    pub workflows: Option<Vec<String>>,
}

impl Default for Claim {
    fn default() -> Self {
        Self { max: 100, lease: Duration::from_secs(60), workflows: None }
    }
}

/// An event that is kept until it is acknowledged. It displays as one flat JSON object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Delivery {
    /// The same at every attempt, and never that of another event in this store.
    pub id: i64,
    /// How often it has been claimed.
    pub attempt: i64,
    /// When its latest claim ends.
    pub leased_until: Option<Instant>,
    /// A `fired`, `failed` or `incompatible` event.
    pub event: Record,
}

impl Delivery {
    pub(super) fn of(row: EventRow) -> Self {
        let EventRow { id, workflow, at, attempt, leased_until, body } = row;
        let event = Record::stored(body).unwrap_or_else(|| {
            let kind = EventKind::Failed { timer: "", reason: "the stored event is damaged" };
            Record::of(&bare_event(at, Some(&workflow), None, kind))
        });
        Self { id, attempt, leased_until, event }
    }
}

impl fmt::Display for Delivery {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, r#"{{"id":{},"attempt":{},"#, self.id, self.attempt)?;
        if let Some(until) = self.leased_until {
            write!(out, r#""leased_until":"{until}","#)?;
        }
        out.write_str(self.event.members())
    }
}

/// An event that the store makes itself, where the state machine has no instance to work on.
pub(super) fn bare_event<'a>(
    at: Instant,
    workflow: Option<&'a str>,
    instance: Option<&'a str>,
    kind: EventKind<'a>,
) -> Event<'a> {
    Event { at, workflow, instance, run: None, kind, activity: None, token: None }
}
