//! What a Mendix project says of a workflow besides its timers.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Every activity of a Mendix workflow, with the ids by which Mendix follows them across deploys.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct WorkflowModel {
    /// Its `PersistentId`, or else its name.
    pub id: String,
    /// The entity of its context.
    pub context: String,
    /// An excluded workflow is not part of the app, and has no activities or timers here.
    pub excluded: bool,
    /// Each flow's are in running order, and each comes before those that hang off it.
    pub activities: Vec<ModelActivity>,
    /// The user task behind `$ParentTask`, for each timer on a boundary or its path.
    pub parent_tasks: BTreeMap<String, String>,
    /// The due-date expression of each of those tasks.
    pub due_dates: BTreeMap<String, String>,
}

/// An activity or a boundary event. A boundary event is the first in a flow of its own.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ModelActivity {
    /// Its `PersistentId`, or else its name.
    pub id: String,
    /// The name that commands use.
    pub name: String,
    pub caption: Option<String>,
    /// Its type as Mendix stores it, such as `ParallelSplitActivity`.
    pub kind: String,
    pub interrupting: bool,
    /// The id of the activity whose outcome or boundary event leads here.
    pub parent: Option<String>,
    /// The id of that outcome or boundary event, or of an event sub-process. Empty on the main flow.
    pub flow: String,
    /// The ids of its outcomes, which for a parallel split are its paths.
    pub outcomes: Vec<String>,
    /// The name of the activity that it jumps to.
    pub target: Option<String>,
}

/// A scheduled event, which is a workflow with one `start` timer.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct ScheduledEvent {
    pub microflow: String,
    /// When it runs, in words.
    pub schedule: String,
    /// This holds for runs from Studio Pro only. Production has a switch of its own.
    pub enabled: bool,
    /// `SkipNext` or `DelayNext`.
    pub on_overlap: Option<String>,
    /// Why it has no schedule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// `runs Sales.CleanUp every day at 02:30; an overlap skips the next run`.
impl fmt::Display for ScheduledEvent {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let microflow = if self.microflow.is_empty() { "no microflow" } else { &self.microflow };
        let overlap = match self.on_overlap.as_deref() {
            Some("SkipNext") => "; an overlap skips the next run",
            Some("DelayNext") => "; an overlap delays the next run",
            _ => "",
        };
        let disabled = if self.enabled { "" } else { "; disabled for local runs" };
        write!(out, "runs {microflow} {}{overlap}{disabled}", self.schedule)
    }
}
