//! How a worker asks for events, and what it says of them afterwards.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::backend::{EventRow, RowStatus};
use super::record::Record;
use crate::base::time::Instant;
use crate::runtime::EventKind;

/// A request for events. The default is 100 of any workflow, for a minute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Claim {
    /// How many at most.
    pub max: usize,
    /// How long they are this claim's alone. Unless acknowledged, they then come again.
    pub lease: Duration,
    /// Only the events of these workflows.
    pub workflows: Option<Vec<String>>,
    /// Whether to give each event its instance's present `context`, and tell if it is
    /// [stale](Delivery::stale).
    pub context: bool,
}

impl Default for Claim {
    fn default() -> Self {
        Self { max: 100, lease: Duration::from_secs(60), workflows: None, context: false }
    }
}

/// What becomes of events that a worker could not handle. By default they are tried again later.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Release {
    /// How much later. Without it, that is a second after the first attempt and twice as long after
    /// each further one, up to an hour. A dead event comes back at once.
    pub after: Option<Duration>,
    /// What went wrong. The first 4,096 bytes are kept with the events.
    pub error: Option<String>,
    /// Sets them aside until another release revives them.
    pub dead: bool,
}

/// What a worker says of events, short of acknowledging them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LeaseChange {
    /// It gives them back.
    Release(Release),
    /// It needs them this much longer, from now.
    Extend(Duration),
    /// They never reached it, so the attempt does not count.
    Undo,
}

/// An event that is kept until it is acknowledged. It displays as one flat JSON object.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Delivery {
    /// The same at every attempt, and never that of another event in this store.
    pub id: i64,
    /// How often it has been claimed.
    pub attempt: i64,
    /// When its claim ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub leased_until: Option<Instant>,
    /// When it can be claimed again, after a release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retry_at: Option<Instant>,
    /// It is set aside until a release revives it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dead: bool,
    /// What went wrong at an earlier attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Since the firing, its `until` has turned true, its activity was left, or its instance has
    /// ended or restarted. Only a claim with `context` tells.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub stale: bool,
    /// A `fired`, `failed` or `incompatible` event.
    #[serde(flatten)]
    pub event: Record,
}

impl Delivery {
    pub(super) fn of(row: &EventRow) -> Self {
        let (workflow, instance) = (row.workflow.as_str(), row.instance.as_deref());
        let event = Record::stored(&row.body, workflow, instance).unwrap_or_else(|| {
            let kind = EventKind::Failed { timer: "", reason: "the stored event is damaged" };
            Record::bare(row.at, Some(workflow), instance, kind)
        });
        Self::new(row, event)
    }

    pub(super) fn new(row: &EventRow, event: Record) -> Self {
        Self {
            id: row.id,
            attempt: row.attempt,
            leased_until: row.until.filter(|_| row.status == RowStatus::Leased),
            retry_at: row.until.filter(|_| row.status == RowStatus::Delayed),
            dead: row.status == RowStatus::Dead,
            error: row.error.clone(),
            stale: false,
            event,
        }
    }
}

impl fmt::Display for Delivery {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&serde_json::to_string(self).map_err(|_| fmt::Error)?)
    }
}
