//! What a host can say about a workflow instance.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::variables::Variables;
use crate::base::string::Text;
use crate::base::time::{Instant, Zone};

/// One thing that happened to a workflow instance.
///
/// With `serde_json` it is one flat object, which is read as [`str::parse`] reads it.
///
/// ```
/// use duetime::runtime::{Action, Command};
///
/// let start = Command::start("order-17").of_workflow("Expenses");
/// let enter = Command::enter("order-17", "review");
/// let pause = Command::new("order-17", Action::Pause);
/// assert_eq!(pause, r#"{"do": "pause", "instance": "order-17"}"#.parse()?);
/// # Ok::<(), duetime::runtime::BadCommand>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Command {
    /// The instance's id, which is unique across workflows.
    #[cfg_attr(feature = "json-schema", schemars(with = "String"))]
    pub instance: Text,
    /// The instance's workflow. `start` needs it when several are deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// The run that the command is meant for. In any other it is rejected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<u64>,
    /// What happened.
    #[serde(flatten)]
    pub action: Action,
}

/// The `do` of a [`Command`], with its other keys.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(tag = "do", rename_all = "lowercase")]
#[non_exhaustive]
pub enum Action {
    /// Arms the event sub-process timers. On a live instance it acts as [`Action::Update`].
    Start {
        /// The instance's variables.
        #[serde(skip_serializing_if = "Option::is_none")]
        context: Option<Variables>,
        /// The instance's zone, if it is not its workflow's.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
        zone: Option<Zone>,
    },
    /// Arms the standalone timer of that name, or the boundary timers attached to it.
    Enter {
        /// The activity that becomes active.
        activity: String,
        /// Tells parallel visits to one activity apart.
        #[serde(skip_serializing_if = "Option::is_none")]
        token: Option<Token>,
        /// The activity's own variables, such as `ParentTask`.
        #[serde(skip_serializing_if = "Option::is_none")]
        context: Option<Variables>,
    },
    /// Cancels an activity's timers. It is rejected if the activity is not active.
    Leave {
        /// The activity that ends.
        activity: String,
        /// The token that it was entered with.
        #[serde(skip_serializing_if = "Option::is_none")]
        token: Option<Token>,
    },
    /// [`Action::Leave`] and [`Action::Enter`] as one step.
    Jump {
        /// The activity that ends.
        from: String,
        /// The activity that becomes active.
        to: String,
        /// The token of both.
        #[serde(skip_serializing_if = "Option::is_none")]
        token: Option<Token>,
        /// The variables of `to`.
        #[serde(skip_serializing_if = "Option::is_none")]
        context: Option<Variables>,
    },
    /// Changes what the timers' expressions read.
    Update {
        /// A JSON merge patch for the instance's variables.
        #[serde(skip_serializing_if = "Option::is_none")]
        context: Option<Variables>,
        /// A new zone for later slots.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
        zone: Option<Zone>,
    },
    /// The flow which an occurrence started has ended.
    Finish {
        /// The timer that fired.
        timer: String,
        /// The token of its activity.
        #[serde(skip_serializing_if = "Option::is_none")]
        token: Option<Token>,
        /// The occurrence, or `None` for the latest.
        #[serde(skip_serializing_if = "Option::is_none")]
        occurrence: Option<u64>,
    },
    /// Moves a timer's pending occurrence, and only that one.
    Reschedule {
        /// The timer to move.
        timer: String,
        /// The token of its activity.
        #[serde(skip_serializing_if = "Option::is_none")]
        token: Option<Token>,
        /// The new due time. One in the past fires the timer.
        #[cfg_attr(feature = "json-schema", schemars(with = "String"))]
        due: Due,
    },
    /// Makes a timer that needs no workflow, in the place of any earlier one with this id. It is
    /// forgotten after its last firing.
    Schedule {
        /// A duration, a date, a cycle or a cron line.
        when: String,
        /// What each firing carries.
        #[serde(skip_serializing_if = "Option::is_none")]
        context: Option<Variables>,
        /// The zone in which `when` is read, if it is not UTC.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
        zone: Option<Zone>,
    },
    /// Halts the instance.
    Pause,
    /// Halts the instance as failed.
    Fail {
        /// What went wrong, for operators.
        #[serde(skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    /// Continues a halted instance.
    Resume,
    /// Drops all activities and timers, keeps the context, and begins a new run.
    Restart,
    /// Drops the timers and forgets the instance.
    Abort,
    /// Drops the timers and forgets the instance.
    Complete,
}

impl Command {
    /// A command for the instance's present run, in whichever workflow it is.
    #[inline]
    pub fn new(instance: impl AsRef<str>, action: Action) -> Self {
        Self { instance: instance.as_ref().into(), workflow: None, run: None, action }
    }

    /// [`Action::Start`] with no variables.
    #[inline]
    pub fn start(instance: impl AsRef<str>) -> Self {
        Self::new(instance, Action::Start { context: None, zone: None })
    }

    /// [`Action::Start`] with variables.
    #[inline]
    pub fn start_with(instance: impl AsRef<str>, context: Variables) -> Self {
        Self::new(instance, Action::Start { context: Some(context), zone: None })
    }

    /// [`Action::Enter`] with no token and no variables.
    #[inline]
    pub fn enter(instance: impl AsRef<str>, activity: &str) -> Self {
        Self::new(instance, Action::Enter { activity: activity.into(), token: None, context: None })
    }

    /// [`Action::Leave`] with no token.
    #[inline]
    pub fn leave(instance: impl AsRef<str>, activity: &str) -> Self {
        Self::new(instance, Action::Leave { activity: activity.into(), token: None })
    }

    /// [`Action::Update`] of the variables.
    #[inline]
    pub fn update(instance: impl AsRef<str>, patch: Variables) -> Self {
        Self::new(instance, Action::Update { context: Some(patch), zone: None })
    }

    /// [`Action::Schedule`] in UTC.
    pub fn schedule(instance: impl AsRef<str>, when: &str, context: Variables) -> Self {
        Self::new(
            instance,
            Action::Schedule { when: when.into(), context: Some(context), zone: None },
        )
    }

    /// Names the instance's workflow.
    #[must_use]
    pub fn of_workflow(self, workflow: &str) -> Self {
        Self { workflow: Some(workflow.into()), ..self }
    }
}

impl Action {
    /// The word that `do` has in JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Start { .. } => "start",
            Self::Enter { .. } => "enter",
            Self::Leave { .. } => "leave",
            Self::Jump { .. } => "jump",
            Self::Update { .. } => "update",
            Self::Finish { .. } => "finish",
            Self::Reschedule { .. } => "reschedule",
            Self::Schedule { .. } => "schedule",
            Self::Pause => "pause",
            Self::Fail { .. } => "fail",
            Self::Resume => "resume",
            Self::Restart => "restart",
            Self::Abort => "abort",
            Self::Complete => "complete",
        }
    }
}

/// Tells parallel visits to one activity apart. Events give it back as it was given.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Token {
    /// A whole number, such as a loop's counter.
    Number(i64),
    /// A text, such as an assignee's name.
    Text(String),
}

impl From<&str> for Token {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<i64> for Token {
    fn from(number: i64) -> Self {
        Self::Number(number)
    }
}

impl fmt::Display for Token {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// A time in a command.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(untagged)]
pub enum Due {
    /// This instant.
    Exact(Instant),
    /// A text for [`Zone::parse_moment`], which is read in the instance's zone.
    Written(String),
}

impl From<Instant> for Due {
    fn from(instant: Instant) -> Self {
        Self::Exact(instant)
    }
}
