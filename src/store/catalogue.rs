//! The deployed versions, and the sweep that moves instances to the latest.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::backend::{Backend, VersionRow};
use super::error::{Error, Result};
use crate::base::diagnostic::quoted;
use crate::base::time::Instant;
use crate::import::{Document, Loader};
use crate::runtime::Machine;
use crate::timer::Workflow;
use crate::timer::schedule::Weekdays;
use crate::{Engine, Limits};

/// Instances that a sweep looks at in one transaction: a few milliseconds' work.
const SWEEP_SLICE: usize = 256;

/// The workflows of a timer file or BPMN, compiled and ready to store.
#[derive(Clone, Debug)]
pub struct Deployment {
    pub(super) workflows: Vec<Arc<Workflow>>,
    pub(super) bundle: String,
    pub(super) from_file: bool,
}

/// All that is needed to compile a version again, wherever its files have gone.
#[derive(Serialize, Deserialize)]
struct Bundle {
    source: Arc<str>,
    files: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    weekdays: Option<Weekdays>,
}

impl Deployment {
    /// Takes a document that was loaded with the store's engine.
    ///
    /// # Errors
    /// Fails if the document has an error, or no workflow.
    pub fn new(document: Document) -> Result<Self> {
        let weekdays = document.definitions.iter().find_map(|workflow| workflow.weekdays);
        let bundle =
            Bundle { source: document.source.clone(), files: document.files.clone(), weekdays };
        let workflows: Vec<_> = document.into_workflows()?.into_iter().map(Arc::new).collect();
        if workflows.is_empty() {
            return Err(Error::Invalid("there is no workflow in it".to_owned()));
        }
        let most = Limits::DEFAULT.name_bytes;
        let mut names = workflows.iter().map(|workflow| &workflow.name);
        if let Some(odd) = names.find(|name| name.len() > most || name.contains('\0')) {
            let odd = quoted(odd);
            let message = format!("the name {odd} is over {most} bytes or holds a null character");
            return Err(Error::Invalid(message));
        }
        Ok(Self { workflows, bundle: serde_json::to_string(&bundle)?, from_file: false })
    }

    /// Makes it deploy only if it differs from the last one that was given this way. A program
    /// can then offer its files at every start, without undoing what was deployed since.
    #[must_use]
    pub fn if_changed(self) -> Self {
        Self { from_file: true, ..self }
    }

    /// The names of its workflows.
    pub fn workflows(&self) -> impl Iterator<Item = &str> {
        self.workflows.iter().map(|workflow| workflow.name.as_str())
    }
}

/// What a store remembers between transactions. A copy is cheap, and undoes one that fails.
#[derive(Clone, Debug)]
pub(super) struct Catalogue {
    pub machine: Arc<Machine>,
    pub last_serial: i64,
    /// A version has arrived since the last sweep began.
    owes_sweep: bool,
    sweep: Option<Sweep>,
}

/// One pass over all instances.
#[derive(Clone, Debug)]
struct Sweep {
    cursor: String,
    /// The latest version of each workflow when the pass began.
    targets: Vec<(CompactString, u32)>,
    is_over: bool,
}

impl Catalogue {
    pub fn new(engine: &Engine) -> Self {
        let machine = Arc::new(Machine::new(*engine.limits()));
        Self { machine, last_serial: 0, owes_sweep: false, sweep: None }
    }

    /// Compiles a version that an earlier process or another server has stored.
    pub fn restore(&mut self, row: &VersionRow, engine: &Engine) -> Result<()> {
        // Going on without it would silently drop its timers.
        let refuse = |cause: String| {
            let (number, name) = (row.number, quoted(&row.workflow));
            Error::Refused(format!("the stored version {number} of {name} does not load: {cause}"))
        };
        let damaged = || refuse("its row is damaged".to_owned());
        let Bundle { source, files, weekdays } =
            serde_json::from_str(&row.bundle).map_err(|_| damaged())?;
        let document = Loader::new(engine).files(&files).weekdays(weekdays).text(&source);
        let workflows = document.into_workflows().map_err(|report| refuse(report.to_string()))?;
        let workflow =
            workflows.into_iter().find(|it| it.name == row.workflow).ok_or_else(damaged)?;
        let number = u32::try_from(row.number).map_err(|_| damaged())?;
        self.owes_sweep |= self.machine.latest(&row.workflow).is_some();
        Arc::make_mut(&mut self.machine).restore(workflow, number, row.at);
        self.last_serial = row.serial;
        Ok(())
    }

    /// Adds the next version of one of a deployment's workflows, and gives the row to store.
    pub fn deploy(&mut self, workflow: &Arc<Workflow>, of: &Deployment, at: Instant) -> VersionRow {
        let number = Arc::make_mut(&mut self.machine).deploy(workflow.clone(), at);
        self.owes_sweep |= number > 1;
        self.last_serial += 1;
        VersionRow {
            serial: self.last_serial,
            workflow: workflow.name.to_string(),
            number: number.into(),
            at,
            from_file: of.from_file,
            bundle: of.bundle.clone(),
        }
    }

    /// Each workflow's name and latest version.
    pub fn latest(&self) -> impl Iterator<Item = (&CompactString, u32)> {
        self.machine.workflows().map(|version| (&version.workflow().name, version.number()))
    }

    pub fn is_sweeping(&self) -> bool {
        self.owes_sweep || self.sweep.is_some()
    }

    /// The instances in the sweep's next slice that are behind.
    pub fn next_slice(&mut self, backend: &mut dyn Backend) -> Result<Vec<CompactString>> {
        if self.sweep.is_none() && std::mem::take(&mut self.owes_sweep) {
            let targets = self.latest().map(|(name, number)| (name.clone(), number)).collect();
            self.sweep = Some(Sweep { cursor: String::new(), targets, is_over: false });
        }
        let Some(sweep) = &mut self.sweep else { return Ok(Vec::new()) };
        let rows = backend.scan(&mut sweep.cursor, SWEEP_SLICE)?;
        sweep.is_over = rows.len() < SWEEP_SLICE;
        let behind = rows.into_iter().filter(|(_, workflow, version)| {
            self.machine.latest(workflow).is_some_and(|it| i64::from(it.number()) > *version)
        });
        Ok(behind.map(|(id, ..)| id).collect())
    }

    /// Once the last slice has migrated, forgets the older versions and gives those to retire.
    /// A workflow with a `damaged` instance keeps them, for when that is repaired.
    pub fn end_slice(&mut self, damaged: &[CompactString]) -> Vec<(CompactString, u32)> {
        if let Some(sweep) = &mut self.sweep {
            sweep.targets.retain(|(workflow, _)| !damaged.contains(workflow));
        }
        let Some(sweep) = self.sweep.take_if(|sweep| sweep.is_over) else { return Vec::new() };
        for (workflow, number) in &sweep.targets {
            Arc::make_mut(&mut self.machine).forget_before(workflow, *number);
        }
        sweep.targets
    }
}
