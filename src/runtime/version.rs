//! One deployed version of a workflow.

use std::sync::Arc;

use super::instance::{Label, Name};
use crate::base::time::Instant;
use crate::timer::Workflow;

/// One deployed version of a workflow.
#[derive(Clone, Debug)]
pub struct Version {
    pub(super) label: Arc<Label>,
    pub(super) workflow: Arc<Workflow>,
    /// For each timer, its name and that of the activity which arms it.
    pub(super) names: Arc<[(Name, Option<Name>)]>,
    pub(super) deployed_at: Instant,
}

impl Version {
    /// Its number, from 1.
    pub fn number(&self) -> u32 {
        self.label.version
    }

    /// Its timers.
    pub fn workflow(&self) -> &Arc<Workflow> {
        &self.workflow
    }

    /// The moment as of which instances migrate to it.
    pub fn deployed_at(&self) -> Instant {
        self.deployed_at
    }
}
