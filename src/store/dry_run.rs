//! What a deploy would do, without doing it.

use std::sync::LazyLock;

use tracing::Dispatch;
use tracing::subscriber::NoSubscriber;

use super::allowance::Allowance;
use super::backend::Select;
use super::deployment::Deployment;
use super::driver::Store;
use super::error::{Error, Result};
use super::id::key_after;
use super::stored::Stored;
use crate::runtime::{State, WorkflowDiff};

/// Instances that one transaction reads at most.
const SLICE: usize = 500;

/// The state machine logs each conflict, and these do not happen.
static NO_LOG: LazyLock<Dispatch> = LazyLock::new(|| Dispatch::new(NoSubscriber::new()));

/// What a deploy would do.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DryRun {
    /// What changes in each of its workflows.
    pub workflows: Vec<WorkflowDiff>,
    /// How many live instances would be incompatible.
    pub incompatible: u64,
    /// The id from which instances are still to be counted.
    pub(crate) next: Option<String>,
}

impl Store {
    /// Tells what a deploy would do, by migrating a copy of each instance. It changes nothing.
    pub fn dry_run(&mut self, deployment: &Deployment) -> Result<DryRun, Error> {
        let mut deployment = deployment.clone();
        deployment.reload(self.engine())?;
        let mut found = self.begin_dry_run(&deployment)?;
        while found.next.is_some() {
            self.continue_dry_run(&deployment, &mut found)?;
        }
        Ok(found)
    }

    pub(crate) fn begin_dry_run(&mut self, new: &Deployment) -> Result<DryRun> {
        self.read(|backend, memo, _| {
            let (totals, machine) = (backend.totals()?, &memo.catalogue.machine);
            let is_used = |name| totals.get(name).is_some_and(|counts| counts.instances != [0; 4]);
            let arriving = memo.catalogue.arriving(&new.workflows);
            let workflows = arriving.iter().map(|workflow| {
                let old = machine.latest(&workflow.name).map(|version| &**version.workflow());
                WorkflowDiff::new(old, workflow)
            });
            let next = arriving.iter().any(|it| is_used(it.name.as_str())).then(String::new);
            Ok(DryRun { workflows: workflows.collect(), incompatible: 0, next })
        })
    }

    /// Counts one slice, so that a server can fire timers between two.
    pub(crate) fn continue_dry_run(&mut self, new: &Deployment, found: &mut DryRun) -> Result<()> {
        let from = found.next.take().unwrap_or_default();
        let (count, next) = self.read(|backend, memo, now| {
            let mut trial = memo.catalogue.clone();
            let arriving = trial.arriving(&new.workflows);
            arriving.iter().for_each(|workflow| _ = trial.deploy(workflow, 0, now));
            let (step, mut count, mut next) = (Allowance::start(true), 0, None);
            for row in
                backend.instances(Select::ById { only_halted: false, from: &from, most: SLICE })?
            {
                next = Some(key_after(&row.id));
                if trial.number(&row.workflow) > memo.catalogue.number(&row.workflow)
                    && let Ok(mut instance) = Stored::read(&row)
                {
                    let migrate =
                        || trial.machine.advance(&row.id, &mut instance, now, &mut |_| {});
                    _ = tracing::dispatcher::with_default(&NO_LOG, migrate);
                    count += u64::from(instance.state() == State::Incompatible);
                }
                if step.is_step_over() {
                    break;
                }
            }
            Ok((count, next))
        })?;
        (found.incompatible, found.next) = (found.incompatible + count, next);
        Ok(())
    }
}
