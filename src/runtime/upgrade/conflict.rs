//! The ways in which a new version can conflict with where an instance is.

use serde::{Deserialize, Serialize};

/// The first two are those of timer files and BPMN. The rest are Mendix's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum ConflictKind {
    StepAdded,
    StepRemoved,
    WorkflowDefinitionDeleted,
    ContextEntityReplaced,
    CurrentActivityRemoved,
    CurrentParallelSplitRemoved,
    CurrentActivityMovedOutOfPath,
    ParallelSplitIntroduced,
    ParallelPathIntroduced,
    SelectedOutcomeReplaced,
    ActivitiesIntroduced,
    ExecutedActivitiesMoved,
    ConcurrentPathRemoved,
}

/// A command that frees an incompatible instance. Mendix calls `resume` Continue.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Remedy {
    Resume,
    Jump,
    Restart,
    Abort,
}

impl ConflictKind {
    pub fn remedies(self) -> &'static [Remedy] {
        use Remedy::{Abort, Jump, Restart, Resume};
        match self {
            Self::WorkflowDefinitionDeleted | Self::ContextEntityReplaced => &[Abort],
            Self::StepRemoved | Self::CurrentActivityRemoved => &[Jump, Restart, Abort],
            Self::CurrentParallelSplitRemoved
            | Self::CurrentActivityMovedOutOfPath
            | Self::ParallelSplitIntroduced => &[Restart, Abort],
            Self::StepAdded | Self::ParallelPathIntroduced => &[Resume, Restart, Abort],
            Self::SelectedOutcomeReplaced
            | Self::ActivitiesIntroduced
            | Self::ExecutedActivitiesMoved
            | Self::ConcurrentPathRemoved => &[Resume, Jump, Restart, Abort],
        }
    }

    /// Its name in Mendix's reference guide.
    fn title(self) -> Option<&'static str> {
        Some(match self {
            Self::StepAdded | Self::StepRemoved => return None,
            Self::WorkflowDefinitionDeleted => "Workflow Definition Deleted",
            Self::ContextEntityReplaced => "Context Entity Replaced",
            Self::CurrentActivityRemoved => "Current Activity Removed",
            Self::CurrentParallelSplitRemoved => "Current Parallel Split Removed",
            Self::CurrentActivityMovedOutOfPath => "Current Activity Moved out of Path",
            Self::ParallelSplitIntroduced => "Parallel Split Introduced in Executed Path",
            Self::ParallelPathIntroduced => "Parallel Path Introduced",
            Self::SelectedOutcomeReplaced => "Selected Outcome Replaced",
            Self::ActivitiesIntroduced => "Activities Introduced in Executed Path",
            Self::ExecutedActivitiesMoved => "Executed Activities Moved to Re-executable Position",
            Self::ConcurrentPathRemoved => "Concurrent Path Removed",
        })
    }

    /// The `reason` of the `incompatible` event.
    pub fn reason(self, cause: String) -> String {
        let Some(title) = self.title() else { return cause };
        format!("{title}: {cause}; {}", self.advice())
    }

    /// Its remedies in words, as the commands and as Mendix names them.
    pub fn advice(self) -> String {
        let names = self.remedies().iter().map(|remedy| match remedy {
            Remedy::Resume if self.title().is_some() => "resume (Continue)",
            Remedy::Resume => "resume",
            Remedy::Jump => "jump",
            Remedy::Restart => "restart",
            Remedy::Abort => "abort",
        });
        format!("remedies: {}", names.collect::<Vec<_>>().join(", "))
    }
}
