//! One thing that a caller asks of a store.

use compact_str::CompactString;
use serde_json::Value;

use super::deployment::{Deployment, digest};
use crate::base::time::Instant;
use crate::runtime::Command;

/// A command, a deploy or an undeploy, and the id by which a store knows it again.
#[derive(Clone, Debug)]
pub struct Entry {
    /// With a digest of the task, which tells a repeat from another task under the same id.
    pub(super) id: Option<(CompactString, i64)>,
    /// Where to move a still clock first.
    pub(super) at: Option<Instant>,
    pub(super) task: Task,
}

#[derive(Clone, Debug)]
pub(super) enum Task {
    Command(Command),
    Deploy(Box<Deployment>),
    Undeploy(CompactString),
    Nothing,
}

impl Entry {
    /// Stops a workflow's `start` timers and removes it. It is rejected while instances live.
    pub fn undeploy(workflow: &str) -> Self {
        Self::of(Task::Undeploy(workflow.into()))
    }

    /// Moves a [still clock](super::Store::set_time) forward, and fires each timer on the way at
    /// its due time. Its answer has what fired.
    pub fn advance(to: Instant) -> Self {
        Self::of(Task::Nothing).at(to)
    }

    /// [Advances](Entry::advance) a still clock to this time first.
    #[must_use]
    pub fn at(self, time: Instant) -> Self {
        Self { at: Some(time), ..self }
    }

    /// For 24 hours, the same entry with this id is not applied again, and gets its first answer.
    /// Another entry with this id is rejected.
    #[must_use]
    pub fn with_id(self, id: impl AsRef<str>) -> Self {
        let digest = match &self.task {
            Task::Command(command) => digest(["command", &canonical(command)]),
            Task::Deploy(deployment) => deployment.digest,
            Task::Undeploy(workflow) => digest(["undeploy", workflow]),
            Task::Nothing => 0,
        };
        Self { id: Some((id.as_ref().into(), digest)), ..self }
    }

    pub(crate) fn deployment(&self) -> Option<&Deployment> {
        match &self.task {
            Task::Deploy(deployment) => Some(deployment),
            _ => None,
        }
    }

    fn of(task: Task) -> Self {
        Self { id: None, at: None, task }
    }
}

/// A sender that tries again may write a context's members in another order.
fn canonical(command: &Command) -> String {
    let json = serde_json::to_string(command).unwrap_or_default();
    serde_json::from_str(&json).map_or(json, |mut value: Value| {
        value.sort_all_objects();
        value.to_string()
    })
}

impl From<Command> for Entry {
    fn from(command: Command) -> Self {
        Self::of(Task::Command(command))
    }
}

impl From<Deployment> for Entry {
    fn from(deployment: Deployment) -> Self {
        Self::of(Task::Deploy(Box::new(deployment)))
    }
}
