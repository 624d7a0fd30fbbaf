//! What the runtime tells its host.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use super::command::Token;
use super::rejection::RejectionCode;
use super::state::State;
use super::variables::Variables;
use crate::base::time::Instant;

/// Takes each event as it happens. An event borrows its names, so that making one allocates
/// nothing.
pub type Sink<'s> = dyn FnMut(&Event<'_>) + 's;

/// Declares the borrowed and the owned event from one text, so that their JSON cannot differ.
macro_rules! events {
    (
        $(#[$event_meta:meta])* struct $event:ident $(<$a:lifetime>)?;
        $(#[$kind_meta:meta])* enum $kind:ident;
        text: $text:ty, texts: $texts:ty, token: $token:ty, reason: $reason:ty, context: $context:ty
    ) => {
        $(#[$event_meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        pub struct $event $(<$a>)? {
            /// When it happened.
            pub at: Instant,
            /// The workflow. Only a rejected command can lack one.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub workflow: Option<$text>,
            /// The instance's id. A `start` timer has none.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub instance: Option<$text>,
            /// The instance's run, which is new at each `start` and `restart`.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub run: Option<u64>,
            /// What happened.
            #[serde(flatten)]
            pub kind: $kind $(<$a>)?,
            /// The activity that the timer belongs to.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub activity: Option<$text>,
            /// The token which that activity was entered with.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub token: Option<$token>,
            /// The instance's variables, in the firing of a `schedule` or for a claim that asks.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub context: Option<$context>,
        }

        $(#[$kind_meta])*
        #[derive(Clone, Debug, PartialEq, Eq, Serialize)]
        #[non_exhaustive]
        #[serde(tag = "event", rename_all = "lowercase")]
        pub enum $kind $(<$a>)? {
            /// A timer fired.
            Fired {
                /// The timer's name.
                timer: $text,
                /// How often it has fired in this series, this time included.
                occurrence: u64,
                /// When it was due.
                due: Instant,
                /// The activities that the host must abort.
                #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
                aborts_activities: $texts,
                /// The earlier occurrence whose flow the host must abort.
                #[serde(skip_serializing_if = "Option::is_none")]
                aborts_occurrence: Option<u64>,
            },
            /// A timer got a due time.
            Scheduled {
                /// The timer's name.
                timer: $text,
                /// When it will fire.
                due: Instant,
            },
            /// A pending occurrence moved.
            Rescheduled {
                /// The timer's name.
                timer: $text,
                /// When it will fire.
                due: Instant,
                /// When it was due before.
                was: Instant,
                /// Why it moved.
                reason: $reason,
            },
            /// A timer lost its due time, or got none when it was armed.
            Cancelled {
                /// The timer's name.
                timer: $text,
                /// Why, which also tells whether it can come back.
                reason: $reason,
            },
            /// An expression failed, and the instance is halted until `resume`.
            Failed {
                /// The timer whose expression it is.
                timer: $text,
                /// What went wrong.
                reason: $text,
            },
            /// A new version conflicts with where the instance is, and the instance is halted.
            Incompatible {
                /// The timer that was added or removed. In Mendix, the activity or the workflow.
                timer: $text,
                /// The conflict.
                reason: $text,
            },
            /// A command changed nothing.
            Rejected {
                /// Why not, for a program.
                #[serde(default)]
                code: RejectionCode,
                /// Why not, for a person.
                reason: $text,
            },
        }

        impl $(<$a>)? $kind $(<$a>)? {
            /// The timer that the event is about.
            pub fn timer(&self) -> Option<&$($a)? str> {
                match self {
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
    };
}

events! {
    /// Something that happened to a timer or an instance. It serialises as one flat JSON object.
    ///
    /// It borrows its names from the runtime. To keep it, make an [`OwnedEvent`] of it.
    #[derive(Copy)]
    struct Event<'a>;
    /// The `event` of an [`Event`], with its other keys.
    #[derive(Copy)]
    enum EventKind;
    text: &'a str, texts: &'a [&'a str], token: &'a Token, reason: Reason<'a>, context: &'a Variables
}

events! {
    /// Something that happened to a timer or an instance, to keep, send or read from JSON.
    #[derive(Deserialize)]
    #[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(rename = "Event"))]
    struct OwnedEvent;
    /// The `event` of an [`OwnedEvent`], with its other keys.
    #[derive(Deserialize)]
    #[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
    enum OwnedEventKind;
    text: String, texts: Vec<String>, token: Token, reason: String, context: Variables
}

impl From<&Event<'_>> for OwnedEvent {
    fn from(event: &Event<'_>) -> Self {
        Self {
            at: event.at,
            workflow: event.workflow.map(Into::into),
            instance: event.instance.map(Into::into),
            run: event.run,
            kind: event.kind.into(),
            activity: event.activity.map(Into::into),
            token: event.token.cloned(),
            context: event.context.cloned(),
        }
    }
}

impl From<EventKind<'_>> for OwnedEventKind {
    fn from(kind: EventKind<'_>) -> Self {
        let timer = kind.timer().unwrap_or_default().to_owned();
        match kind {
            EventKind::Fired { occurrence, due, aborts_activities, aborts_occurrence, .. } => {
                let aborts_activities = aborts_activities.iter().map(|&name| name.into()).collect();
                Self::Fired { timer, occurrence, due, aborts_activities, aborts_occurrence }
            }
            EventKind::Scheduled { due, .. } => Self::Scheduled { timer, due },
            EventKind::Rescheduled { due, was, reason, .. } => {
                Self::Rescheduled { timer, due, was, reason: reason.to_string() }
            }
            EventKind::Cancelled { reason, .. } => {
                Self::Cancelled { timer, reason: reason.to_string() }
            }
            EventKind::Failed { reason, .. } => Self::Failed { timer, reason: reason.into() },
            EventKind::Incompatible { reason, .. } => {
                Self::Incompatible { timer, reason: reason.into() }
            }
            EventKind::Rejected { code, reason } => Self::Rejected { code, reason: reason.into() },
        }
    }
}

impl OwnedEvent {
    /// Shows it to code that takes a borrowed event.
    pub(crate) fn lend<T>(&self, to: impl FnOnce(&Event<'_>) -> T) -> T {
        use OwnedEventKind as Owned;
        let timer = self.kind.timer().unwrap_or_default();
        let names: Vec<&str>;
        let kind = match self.kind {
            Owned::Fired { occurrence, due, ref aborts_activities, aborts_occurrence, .. } => {
                names = aborts_activities.iter().map(String::as_str).collect();
                EventKind::Fired {
                    timer,
                    occurrence,
                    due,
                    aborts_activities: &names,
                    aborts_occurrence,
                }
            }
            Owned::Scheduled { due, .. } => EventKind::Scheduled { timer, due },
            Owned::Rescheduled { due, was, ref reason, .. } => {
                EventKind::Rescheduled { timer, due, was, reason: Reason::read(reason) }
            }
            Owned::Cancelled { ref reason, .. } => {
                EventKind::Cancelled { timer, reason: Reason::read(reason) }
            }
            Owned::Failed { ref reason, .. } => EventKind::Failed { timer, reason },
            Owned::Incompatible { ref reason, .. } => EventKind::Incompatible { timer, reason },
            Owned::Rejected { code, ref reason } => EventKind::Rejected { code, reason },
        };
        to(&Event {
            at: self.at,
            workflow: self.workflow.as_deref(),
            instance: self.instance.as_deref(),
            run: self.run,
            kind,
            activity: self.activity.as_deref(),
            token: self.token.as_ref(),
            context: self.context.as_ref(),
        })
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
    /// A scenario disabled the `start` timers of its workflow.
    Disabled,
    /// The workflow of a `start` timer was undeployed, or is no longer in its file.
    Undeployed,
    /// `until` is true, and the timer sleeps.
    Until,
    /// `pause_while` is true, and the timer's clock stands still.
    ClockStopped,
    /// The expression gives `empty`.
    Empty,
    /// The series has no slot left.
    NoSlot,
    /// The occurrence came due while the instance was in this state.
    Missed(State),
    /// The tracked expression has a new result.
    Tracked,
    /// A deploy, a zone or another calendar has changed the working hours.
    HoursChanged,
    /// A deploy has given a `start` timer that has fired a time in the past.
    AlreadyFired,
    /// A `reschedule` command.
    Operator,
    /// Another `schedule` with the same id.
    Replaced,
    /// The clock had been far ahead.
    ClockWentBack,
    /// Any other, as a stored event words it.
    Recorded(&'a str),
}

impl<'a> Reason<'a> {
    /// Knows again the reasons that a narration has words of its own for.
    fn read(phrase: &'a str) -> Self {
        let idle = [Self::Until, Self::ClockStopped, Self::Empty, Self::NoSlot].into_iter();
        let mut known = idle.chain(State::ALL.map(Self::Missed));
        known.find(|it| it.to_string() == phrase).unwrap_or(Self::Recorded(phrase))
    }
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
            Self::Undeployed => "the workflow was removed",
            Self::Disabled => "it was disabled",
            Self::Until => "`until` is true",
            Self::ClockStopped => "`pause_while` is true",
            Self::Empty => "its time is empty",
            Self::NoSlot => "no slot is left",
            Self::Tracked => "the tracked time changed",
            Self::HoursChanged => "the working hours changed",
            Self::AlreadyFired => "it has fired already",
            Self::Operator => "an operator moved it",
            Self::Replaced => "another `schedule` replaced it",
            Self::ClockWentBack => "the clock went back",
            Self::Recorded(phrase) => phrase,
        })
    }
}

impl Serialize for Reason<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
