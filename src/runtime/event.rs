//! What the runtime tells its host.

use std::fmt;

use serde::{Serialize, Serializer};

use super::Token;
use crate::base::time::Instant;

/// Takes each event as it happens. An event borrows its names, so that making one allocates
/// nothing.
pub type Sink<'s> = dyn FnMut(&Event<'_>) + 's;

/// Something that happened to a timer or an instance. It serialises as one flat JSON object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Event<'a> {
    /// When it happened.
    pub at: Instant,
    /// The workflow. Only a rejected command can lack one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<&'a str>,
    /// The instance's id. A `start` timer has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<&'a str>,
    /// The instance's run, which is new at each `start` and `restart`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<u64>,
    /// What happened.
    #[serde(flatten)]
    pub kind: EventKind<'a>,
    /// The activity that the timer belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<&'a str>,
    /// The token which that activity was entered with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<&'a Token>,
}

/// The `event` of an [`Event`], with its other keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum EventKind<'a> {
    /// A timer fired.
    Fired {
        /// The timer's name.
        timer: &'a str,
        /// How often it has fired in this series, this time included.
        occurrence: u64,
        /// When it was due.
        due: Instant,
        /// The activities that the host must abort.
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        aborts_activities: &'a [&'a str],
        /// The earlier occurrence whose flow the host must abort.
        #[serde(skip_serializing_if = "Option::is_none")]
        aborts_occurrence: Option<u64>,
    },
    /// A timer got a due time.
    Scheduled {
        /// The timer's name.
        timer: &'a str,
        /// When it will fire.
        due: Instant,
    },
    /// A pending occurrence moved.
    Rescheduled {
        /// The timer's name.
        timer: &'a str,
        /// When it will fire.
        due: Instant,
        /// When it was due before.
        was: Instant,
        /// Why it moved.
        reason: Reason<'a>,
    },
    /// A timer lost its due time, or got none when it was armed.
    Cancelled {
        /// The timer's name.
        timer: &'a str,
        /// Why, which also tells whether it can come back.
        reason: Reason<'a>,
    },
    /// An expression failed, and the instance is halted until `resume`.
    Failed {
        /// The timer whose expression it is.
        timer: &'a str,
        /// What went wrong.
        reason: &'a str,
    },
    /// A new version conflicts with where the instance is, and the instance is halted.
    Incompatible {
        /// The timer that was added or removed.
        timer: &'a str,
        /// The conflict.
        reason: &'a str,
    },
    /// A command changed nothing.
    Rejected {
        /// Why not.
        reason: &'a str,
    },
}

impl<'a> EventKind<'a> {
    /// The timer that the event is about.
    pub fn timer(&self) -> Option<&'a str> {
        match *self {
            Self::Fired { timer, .. }
            | Self::Scheduled { timer, .. }
            | Self::Rescheduled { timer, .. }
            | Self::Cancelled { timer, .. }
            | Self::Failed { timer, .. }
            | Self::Incompatible { timer, .. } => Some(timer),
            Self::Rejected { .. } => None,
        }
    }

    /// Whether the host must act on it, so that a store keeps it until it is acknowledged.
    pub fn needs_delivery(&self) -> bool {
        matches!(self, Self::Fired { .. } | Self::Failed { .. } | Self::Incompatible { .. })
    }
}

/// Why an occurrence was moved or cancelled. It serialises as the phrase that it displays.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason<'a> {
    /// This activity was left.
    Left(&'a str),
    /// This interrupting timer fired.
    Interrupted(&'a str),
    /// The instance was restarted.
    Restarted,
    /// The instance was aborted.
    Aborted,
    /// The instance was completed.
    Completed,
    /// A new version lacks the timer, or has another `start` timer of that name.
    Redeployed,
    /// `until` is true, and the timer sleeps.
    Until,
    /// `pause_while` is true, and the timer's clock stands still.
    ClockStopped,
    /// The expression gives `empty`.
    Empty,
    /// The series has no slot left.
    NoSlot,
    /// The occurrence came due while the instance was in this state.
    Missed(super::State),
    /// The tracked expression has a new result.
    Tracked,
    /// A `reschedule` command.
    Operator,
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Left(activity) => return write!(out, "`{activity}` was left"),
            Self::Interrupted(timer) => return write!(out, "`{timer}` interrupted it"),
            Self::Missed(state) => return write!(out, "it came due while {state}"),
            Self::Restarted => "the instance was restarted",
            Self::Aborted => "the instance was aborted",
            Self::Completed => "the instance was completed",
            Self::Redeployed => "the new version does not have it",
            Self::Until => "`until` is true",
            Self::ClockStopped => "`pause_while` is true",
            Self::Empty => "its time is empty",
            Self::NoSlot => "no slot is left",
            Self::Tracked => "the tracked time changed",
            Self::Operator => "an operator moved it",
        })
    }
}

impl Serialize for Reason<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// Why a command changed nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Rejection(pub(super) String);
