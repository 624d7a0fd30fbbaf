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
    pub(super) fn new(workflow: Arc<Workflow>, number: u32, deployed_at: Instant) -> Self {
        let share = |name: &str| Name::new(name.into());
        let names = workflow.timers().iter().map(|it| (share(&it.name), it.activity().map(share)));
        let label = Arc::new(Label { name: workflow.name.as_str().into(), version: number });
        Self { label, names: names.collect(), deployed_at, workflow }
    }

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
