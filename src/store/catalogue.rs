//! The deployed versions, as one process has compiled them.

use std::collections::BTreeMap;
use std::sync::Arc;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::backend::{Backend, VersionRow};
use super::error::Result;
use crate::Engine;
use crate::base::time::Instant;
use crate::import::Bundle;
use crate::runtime::{AD_HOC, Machine, Rejection};
use crate::timer::Workflow;

/// What a store remembers between transactions. A copy is cheap, and undoes one that fails.
#[derive(Clone, Debug)]
pub(super) struct Catalogue {
    pub machine: Arc<Machine>,
    /// Every workflow there has been, since events outlast an undeploy.
    latest: Arc<BTreeMap<CompactString, Latest>>,
    /// The workflows whose latest version does not load, with the versions that do not.
    suspended: Arc<BTreeMap<CompactString, Vec<Unloaded>>>,
    pub last_serial: i64,
    /// A version has arrived since the last sweep began.
    pub owes_sweep: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Latest {
    pub number: u32,
    pub at: Instant,
    pub is_deployed: bool,
    bundle: Option<i64>,
}

/// A stored version that does not compile in this process.
#[derive(Clone, Debug)]
struct Unloaded {
    number: u32,
    at: Instant,
    cause: String,
    /// Its timers that do compile, and the names of the others.
    remains: Option<Compiled>,
}

type Compiled = (Arc<Workflow>, Vec<String>);

/// What a stored bundle compiles to.
#[derive(Default)]
struct Loaded {
    workflows: HashMap<crate::Text, Compiled>,
    error: Option<String>,
    /// The errors lie in timers, so a workflow that has all its own is whole.
    has_faulty_timers: bool,
}

impl Loaded {
    fn of(json: &str, engine: &Engine) -> Self {
        let Ok(bundle) = serde_json::from_str::<Bundle>(json) else { return Self::default() };
        let mut document = bundle.load(engine);
        let workflows = std::mem::take(&mut document.workflows).into_iter();
        let workflows = workflows.zip(&document.definitions).map(|(workflow, stated)| {
            let faulty = stated.timers.iter().filter(|timer| timer.faulty);
            let faulty = faulty.map(|timer| timer.name.as_str().to_owned()).collect();
            (workflow.name.clone(), (Arc::new(workflow), faulty))
        });
        let workflows: HashMap<_, Compiled> = workflows.collect();
        let has_faulty_timers = workflows.values().any(|(_, faulty)| !faulty.is_empty());
        let error = document.into_workflows().err().map(|report| report.to_string());
        Self { workflows, error, has_faulty_timers }
    }
}

impl Catalogue {
    pub fn new(engine: &Engine) -> Self {
        let machine = Arc::new(Machine::new(*engine.limits()));
        let (latest, suspended) = Default::default();
        Self { machine, latest, suspended, last_serial: 0, owes_sweep: false }
    }

    /// Compiles the versions that an earlier process or another server has stored.
    pub fn restore(
        &mut self,
        rows: &[VersionRow],
        backend: &mut dyn Backend,
        engine: &Engine,
    ) -> Result<()> {
        for rows in rows.chunk_by(|a, b| a.bundle == b.bundle) {
            let json = rows[0].bundle.map(|id| backend.bundle(id)).transpose()?;
            let loaded = json.map(|json| Loaded::of(&json, engine));
            for row in rows {
                match &loaded {
                    Some(loaded) => self.add_stored(row, loaded),
                    None => self.remove(row),
                }
            }
        }
        for row in rows.iter().filter(|row| row.number == i64::from(self.number(&row.workflow))) {
            if let Some(why) = self.suspension(&row.workflow) {
                tracing::error!(workflow = row.workflow, "{why}");
            }
        }
        Ok(())
    }

    fn add_stored(&mut self, row: &VersionRow, loaded: &Loaded) {
        let compiled = loaded.workflows.get(row.workflow.as_str());
        let is_whole = |(_, faulty): &&Compiled| {
            loaded.error.is_none() || loaded.has_faulty_timers && faulty.is_empty()
        };
        if let Some((workflow, _)) = compiled.filter(is_whole) {
            return self.add(row, workflow);
        }
        let is_project = || loaded.workflows.values().any(|(workflow, _)| workflow.model.is_some());
        if compiled.is_none() && loaded.error.is_none() && is_project() {
            return self.add(row, &Arc::new(Workflow::deleted(&row.workflow)));
        }
        let Latest { number, at, .. } = self.note(row);
        let cause = loaded.error.clone().unwrap_or_else(|| "its row is damaged".to_owned());
        let versions = Arc::make_mut(&mut self.suspended).entry(row.workflow.as_str().into());
        versions.or_default().push(Unloaded { number, at, cause, remains: compiled.cloned() });
    }

    /// Adds a version that compiles. It lends its timers to the versions before it that lack
    /// them, so that instances migrate from those with their due times.
    fn add(&mut self, row: &VersionRow, workflow: &Arc<Workflow>) {
        let Latest { number, at, .. } = self.note(row);
        let unloaded = Arc::make_mut(&mut self.suspended).remove(workflow.name.as_str());
        let machine = Arc::make_mut(&mut self.machine);
        for Unloaded { number, at, remains, .. } in unloaded.unwrap_or_default() {
            let mended = remains.filter(|(_, faulty)| !faulty.is_empty()).map(|(own, faulty)| {
                Arc::new(own.with_more(faulty.iter().filter_map(|name| workflow.timer(name))))
            });
            machine.restore(mended.unwrap_or_else(|| workflow.clone()), number, at);
        }
        machine.restore(workflow.clone(), number, at);
    }

    fn remove(&mut self, row: &VersionRow) {
        self.note(row);
        Arc::make_mut(&mut self.suspended).remove(row.workflow.as_str());
        Arc::make_mut(&mut self.machine).remove(&row.workflow);
    }

    fn note(&mut self, row: &VersionRow) -> Latest {
        let number = u32::try_from(row.number).unwrap_or(u32::MAX);
        let latest =
            Latest { number, at: row.at, is_deployed: row.bundle.is_some(), bundle: row.bundle };
        let before = Arc::make_mut(&mut self.latest).insert(row.workflow.as_str().into(), latest);
        self.owes_sweep |= latest.is_deployed && before.is_some();
        self.last_serial = row.serial;
        latest
    }

    /// The versions that a deploy of these workflows adds. A Mendix project is a whole app, so one
    /// that it last had and now lacks is deleted, unless it lives on under another name.
    pub fn arriving(&self, new: &[Arc<Workflow>]) -> Vec<Arc<Workflow>> {
        let models = || new.iter().filter_map(|it| Some((it.name.as_str(), it.model.as_ref()?)));
        let bundles: HashSet<_> =
            models().filter_map(|(name, _)| self.latest.get(name)?.bundle).collect();
        let kept: HashSet<&str> = models().flat_map(|(name, model)| [name, &model.id]).collect();
        let lacking = self.deployed().filter(|&(name, latest)| {
            let old = || self.machine.latest(name)?.workflow().model.as_ref();
            latest.bundle.is_some_and(|id| bundles.contains(&id))
                && !kept.contains(name)
                && old().is_some_and(|old| !old.excluded && !kept.contains(old.id.as_str()))
        });
        let deleted = lacking.map(|(name, _)| Arc::new(Workflow::deleted(name)));
        new.iter().cloned().chain(deleted).collect()
    }

    /// Adds the next version of a workflow, and gives the row to store.
    pub fn deploy(&mut self, workflow: &Arc<Workflow>, bundle: i64, at: Instant) -> VersionRow {
        let mut row = VersionRow { bundle: Some(bundle), ..self.next_row(&workflow.name, at) };
        row.number += 1;
        self.add(&row, workflow);
        row
    }

    /// Removes a workflow, and gives the row that tells the other servers.
    pub fn undeploy(&mut self, workflow: &str, at: Instant) -> VersionRow {
        let row = self.next_row(workflow, at);
        self.remove(&row);
        row
    }

    fn next_row(&self, workflow: &str, at: Instant) -> VersionRow {
        let (serial, number) = (self.last_serial + 1, self.number(workflow).into());
        VersionRow { serial, workflow: workflow.into(), number, at, bundle: None, retired: false }
    }

    /// The number of a workflow's latest version, or 0.
    pub fn number(&self, workflow: &str) -> u32 {
        self.latest.get(workflow).map_or(0, |latest| latest.number)
    }

    /// The workflows that are deployed, whether they load or not.
    pub fn deployed(&self) -> impl Iterator<Item = (&str, Latest)> {
        let deployed = self.latest.iter().filter(|(_, latest)| latest.is_deployed);
        deployed.map(|(name, latest)| (name.as_str(), *latest))
    }

    /// Every name that an event's workflow can have.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.latest.keys().map(CompactString::as_str).chain([AD_HOC])
    }

    /// The workflows whose instances this process must leave as they are.
    pub fn suspended(&self) -> Vec<&str> {
        self.suspended.keys().map(CompactString::as_str).collect()
    }

    /// Why a workflow is one of those.
    pub fn suspension(&self, workflow: &str) -> Option<Rejection> {
        let Unloaded { number, cause, .. } = self.suspended.get(workflow)?.last()?;
        let (workflow, cause) = (workflow.to_owned(), cause.clone());
        Some(Rejection::Suspended { workflow, version: *number, cause })
    }

    /// Why no instance can start, where the state machine cannot know.
    pub fn bars_start(&self, workflow: Option<&str>) -> Option<Rejection> {
        let first = self.suspended.keys().next()?;
        match workflow {
            Some(workflow) => self.suspension(workflow),
            None if self.deployed().count() == 1 => self.suspension(first),
            None => Some(self.no_workflow(None)),
        }
    }

    pub fn no_workflow(&self, given: Option<&str>) -> Rejection {
        let deployed = self.deployed().map(|(name, _)| name.to_owned()).collect();
        Rejection::NoWorkflow { given: given.map(str::to_owned), deployed }
    }
}
