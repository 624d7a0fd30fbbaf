//! Why a command changed nothing.

use serde::{Deserialize, Serialize};

use super::command::Token;
use super::variables::BadContext;
use crate::base::diagnostic::{hint, listed, quoted};

/// Why a command changed nothing. It displays as the `reason` of the `rejected` event.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's line explains its fields")]
pub enum Rejection {
    /// No live instance has this id.
    #[error("there is no instance {}; it ended or never started", quoted(.instance))]
    NoInstance { instance: String },
    /// The command names the run `given`, and the instance is in another.
    #[error("{} is in run {run}, not in run {given}", quoted(.instance))]
    WrongRun { instance: String, run: u64, given: u64 },
    /// The command names the workflow `given`, and the instance belongs to another.
    #[error("{} is an instance of {}, not of {}", quoted(.instance), quoted(.workflow), quoted(.given))]
    WrongWorkflow { instance: String, workflow: String, given: String },
    /// `schedule` names a workflow's instance, or `start` names what `schedule` has made.
    #[error("{} is an instance of {}; use another id", quoted(.instance), quoted(.workflow))]
    IdTaken { instance: String, workflow: String },
    /// The activity has no visit with this token, though it may have one with another.
    #[error("{} is not active{}", quoted(.activity), with_token(.token.as_ref(), *.has_other_visits))]
    NotActive { activity: String, token: Option<Token>, has_other_visits: bool },
    /// `start` names none of the workflows that are deployed.
    #[error("{}", no_workflow(.given.as_deref(), .deployed))]
    NoWorkflow { given: Option<String>, deployed: Vec<String> },
    /// The instance has a version that is not deployed.
    #[error("version {version} of {} is not deployed", quoted(.workflow))]
    NoVersion { workflow: String, version: u32 },
    /// The workflow has no timer of this name, but only `timers`.
    #[error("{} has no timer {}; {}", quoted(.workflow), quoted(.timer), hint(.timer, names(.timers)))]
    NoTimer { workflow: String, timer: String, timers: Vec<String> },
    /// The timer has no due time to move, for this `cause`.
    #[error("{} has no pending occurrence: {cause}", quoted(.timer))]
    NotPending { timer: String, cause: &'static str },
    /// `resume` cannot go on, because a deploy removed the step that the instance waits on.
    #[error(
        "the instance waits on {}, which was removed; send `leave`, `jump` or `restart`",
        quoted(.timer)
    )]
    StepRemoved { timer: String },
    /// Mendix does not offer this command as a remedy for the instance's `conflict`.
    #[error("this command cannot free the instance from {conflict}")]
    NoRemedy { conflict: String },
    /// The instance has as many active activities as the `limit` allows.
    #[error("the instance has reached the limit of {limit} active activities")]
    TooManyActivities { limit: usize },
    /// Its active activities would take more bytes than the `limit` allows.
    #[error("the instance's active activities would be larger than the limit of {limit} bytes")]
    ActivitiesTooLarge { limit: usize },
    /// The context is past a limit.
    #[error(transparent)]
    BadContext(#[from] BadContext),
    /// A time in the command cannot be used.
    #[error("{cause}")]
    BadTime { cause: String },
    /// No store can keep an instance under this id.
    #[error("{} cannot be an instance's id", quoted(.instance))]
    BadId { instance: String },
    /// A store cannot read the instance.
    #[error("{cause}; send `abort` to drop the instance")]
    Damaged { cause: String },
    /// A store cannot compile the workflow's latest version, and leaves its instances as they are.
    #[error(
        "the stored version {version} of {} does not load, so its timers wait for a `deploy`: {cause}",
        quoted(.workflow)
    )]
    Suspended { workflow: String, version: u32, cause: String },
    /// A store has seen another command under this id.
    #[error("the id {} was used for another command; give each its own", quoted(.id))]
    IdReused { id: String },
    /// `undeploy` names a workflow that is in use.
    #[error("{} still has instances: {instances}; complete or abort them first", quoted(.workflow))]
    HasInstances { workflow: String, instances: u64 },
}

/// The `code` of a `rejected` event: the kind of a [`Rejection`], which no release renames.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "`Rejection` explains each")]
pub enum RejectionCode {
    NoInstance,
    WrongRun,
    WrongWorkflow,
    NotActive,
    NoWorkflow,
    NoVersion,
    NoTimer,
    NotPending,
    StepRemoved,
    NoRemedy,
    TooManyActivities,
    BadContext,
    BadTime,
    BadId,
    Damaged,
    Suspended,
    IdReused,
    HasInstances,
    // Another release wrote the event, with no code or with a later one.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Rejection {
    /// Its kind, for a program to act on.
    pub fn code(&self) -> RejectionCode {
        match self {
            Self::NoInstance { .. } => RejectionCode::NoInstance,
            Self::WrongRun { .. } => RejectionCode::WrongRun,
            Self::WrongWorkflow { .. } | Self::IdTaken { .. } => RejectionCode::WrongWorkflow,
            Self::NotActive { .. } => RejectionCode::NotActive,
            Self::NoWorkflow { .. } => RejectionCode::NoWorkflow,
            Self::NoVersion { .. } => RejectionCode::NoVersion,
            Self::NoTimer { .. } => RejectionCode::NoTimer,
            Self::NotPending { .. } => RejectionCode::NotPending,
            Self::StepRemoved { .. } => RejectionCode::StepRemoved,
            Self::NoRemedy { .. } => RejectionCode::NoRemedy,
            Self::TooManyActivities { .. } | Self::ActivitiesTooLarge { .. } => {
                RejectionCode::TooManyActivities
            }
            Self::BadContext(_) => RejectionCode::BadContext,
            Self::BadTime { .. } => RejectionCode::BadTime,
            Self::BadId { .. } => RejectionCode::BadId,
            Self::Damaged { .. } => RejectionCode::Damaged,
            Self::Suspended { .. } => RejectionCode::Suspended,
            Self::IdReused { .. } => RejectionCode::IdReused,
            Self::HasInstances { .. } => RejectionCode::HasInstances,
        }
    }
}

fn names(names: &[String]) -> impl Iterator<Item = &str> + Clone {
    names.iter().map(String::as_str)
}

fn with_token(token: Option<&Token>, has_other_visits: bool) -> String {
    match token {
        Some(token) => format!(" with the token {}", quoted(&token.to_string())),
        None if has_other_visits => " without a token".to_owned(),
        None => String::new(),
    }
}

fn no_workflow(given: Option<&str>, deployed: &[String]) -> String {
    let names = names(deployed);
    match given {
        _ if deployed.is_empty() => "no workflow is deployed".to_owned(),
        Some(name) => format!("there is no workflow {}; {}", quoted(name), hint(name, names)),
        None => format!("`start` needs the key `workflow`; use one of {}", listed(names)),
    }
}
