//! The runtime that keeps its instances in memory.

use std::hash::BuildHasher;
use std::sync::Arc;

use hashbrown::HashTable;

use super::command::Command;
use super::event::{Event, EventKind, Reason, Sink};
use super::instance::Instance;
use super::machine::Machine;
use super::queue::{Queue, QueueKey};
use super::rejection::Rejection;
use super::view::InstanceView;
use crate::base::limits::Limits;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::timer::Workflow;

/// Workflow instances and their timers, in memory. The host gives it commands and the time.
///
/// It has no clock and no thread. After each call, ask for [`Runtime::next_deadline`], and call
/// [`Runtime::advance`] when that comes. Each call hands its events to a closure.
///
/// ```
/// use duetime::import::Loader;
/// use duetime::runtime::{Command, EventKind, Runtime};
/// use duetime::{Engine, Instant};
///
/// let file = r#"
///     workflow = "Expenses"
///     timers.remind = { attached_to = "review", after = "2 hours" }
/// "#;
/// let nine: Instant = "2027-03-01T09:00Z".parse()?;
/// let mut runtime = Runtime::new();
/// for workflow in Loader::new(&Engine::default()).text(file).into_workflows()? {
///     runtime.deploy(workflow, nine, |_| {});
/// }
/// runtime.apply(&Command::start("claim-17"), nine, |_| {})?;
/// runtime.apply(&Command::enter("claim-17", "review"), nine, |_| {})?;
///
/// let eleven = "2027-03-01T11:00Z".parse()?;
/// assert_eq!(runtime.next_deadline(), Some(eleven));
/// let mut fired = Vec::new();
/// runtime.advance(eleven, |event| {
///     if let EventKind::Fired { timer, .. } = event.kind {
///         fired.push(timer.to_owned());
///     }
/// });
/// assert_eq!(fired, ["remind"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Default)]
pub struct Runtime {
    machine: Machine,
    cells: Vec<Cell>,
    vacant: Vec<u32>,
    /// Finds a cell by its id. Holders of start timers are not in it.
    index: HashTable<IndexEntry>,
    hasher: foldhash::fast::RandomState,
    /// Each cell that has a due time is in it once.
    queue: Queue<u32>,
    runs: u64,
}

#[derive(Debug)]
struct Cell {
    id: Text,
    instance: Option<Instance>,
    queued: Option<QueueKey>,
}

/// With the hash at hand, growing the index need not visit any cell.
#[derive(Clone, Copy, Debug)]
struct IndexEntry {
    hash: u32,
    cell: u32,
}

/// The table takes both its highest and its lowest bits from a hash.
#[inline]
fn widen(hash: u32) -> u64 {
    u64::from(hash) << u32::BITS | u64::from(hash)
}

impl Runtime {
    /// A runtime with nothing deployed, and the default limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// A runtime with nothing deployed.
    pub fn with_limits(limits: Limits) -> Self {
        Self { machine: Machine::new(limits), ..Self::default() }
    }

    /// Deploys the next version of a workflow, migrates its instances, and gives its number.
    pub fn deploy(
        &mut self,
        workflow: impl Into<Arc<Workflow>>,
        now: Instant,
        mut sink: impl FnMut(&Event<'_>),
    ) -> u32 {
        self.advance(now, &mut sink);
        let workflow = workflow.into();
        let version = self.machine.deploy(workflow.clone(), now);
        let mut affected = 0..self.cells.len() as u32;
        // A new workflow has no instances to look for.
        if version == 1 {
            let holder = self.vacant_cell();
            self.cells[holder as usize].instance = Some(Instance::for_start_timers(&workflow.name));
            affected = holder..holder + 1;
        }
        for number in affected {
            let cell = &mut self.cells[number as usize];
            if cell.instance.as_ref().is_some_and(|it| workflow.name == it.workflow()) {
                let before = cell.next_due();
                cell.advance(&self.machine, now, &mut sink);
                cell.requeue(number, before, &mut self.queue);
            }
        }
        self.machine.forget_before(&workflow.name, version);
        version
    }

    /// Fires the timers that are due, handles a command, and fires those that it has made due.
    ///
    /// # Errors
    /// Fails if the command is rejected, which the sink hears as an event too.
    pub fn apply(
        &mut self,
        command: &Command,
        now: Instant,
        mut sink: impl FnMut(&Event<'_>),
    ) -> Result<(), Rejection> {
        self.advance(now, &mut sink);
        let hash = self.hash(&command.instance);
        let found = self.find(&command.instance, hash);
        let number = found.unwrap_or_else(|| self.vacant_cell());
        let cell = &mut self.cells[number as usize];
        let before = cell.next_due();
        let mut new_run = || {
            self.runs += 1;
            self.runs
        };
        let outcome = self.machine.apply(&mut cell.instance, command, now, &mut new_run, &mut sink);
        cell.requeue(number, before, &mut self.queue);
        match (found, cell.instance.as_ref().filter(|instance| !instance.is_over())) {
            (Some(_), Some(_)) => {}
            (None, Some(_)) => {
                cell.id.clone_from(&command.instance);
                let link = IndexEntry { hash, cell: number };
                self.index.insert_unique(widen(hash), link, |link| widen(link.hash));
            }
            (_, None) => self.vacate(number, hash),
        }
        outcome
    }

    /// Fires the timers that are due at or before `now`. A series that is behind fires once.
    #[inline]
    pub fn advance(&mut self, now: Instant, mut sink: impl FnMut(&Event<'_>)) {
        while let Some((_, number)) = self.queue.pop(now) {
            let cell = &mut self.cells[number as usize];
            cell.queued = None;
            cell.advance(&self.machine, now, &mut sink);
            cell.requeue(number, None, &mut self.queue);
            if cell.instance.as_ref().is_some_and(Instance::is_over) {
                self.vacate(number, self.hash(&self.cells[number as usize].id));
            }
        }
    }

    /// Cancels a workflow's `start` timers, until a deploy changes them.
    pub(super) fn disable_start_timers(
        &mut self,
        workflow: &str,
        now: Instant,
        sink: &mut Sink<'_>,
    ) {
        for (number, cell) in (0..).zip(&mut self.cells) {
            let before = cell.next_due();
            let is_holder =
                |it: &&mut Instance| it.holds_start_timers() && it.workflow() == workflow;
            let Some(holder) = cell.instance.as_mut().filter(is_holder) else { continue };
            for armed in std::mem::take(&mut holder.timers).iter().filter(|it| it.is_counting()) {
                let kind = EventKind::Cancelled { timer: &armed.name, reason: Reason::Disabled };
                sink(&holder.event("", now, armed.scope, kind));
            }
            cell.requeue(number, before, &mut self.queue);
        }
    }

    /// When the next timer is due.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        self.queue.next_deadline()
    }

    /// The live instance with this id.
    pub fn instance(&self, id: &str) -> Option<&Instance> {
        self.cells[self.find(id, self.hash(id))? as usize].instance.as_ref()
    }

    /// The instance with this id as an operator sees it, with each clock as it reads at `now`.
    pub fn view<'a>(&'a self, id: &'a str, now: Instant) -> Option<InstanceView<'a>> {
        Some(self.machine.view(id, self.instance(id)?, now))
    }

    /// The live instances with their ids.
    pub fn instances(&self) -> impl Iterator<Item = (&str, &Instance)> {
        let live = self.cells.iter().filter_map(|it| Some((it.id.as_str(), it.instance.as_ref()?)));
        live.filter(|(_, instance)| !instance.holds_start_timers())
    }

    /// The deployed workflows.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    #[inline]
    fn hash(&self, id: &str) -> u32 {
        self.hasher.hash_one(id) as u32
    }

    #[inline]
    fn find(&self, id: &str, hash: u32) -> Option<u32> {
        let is_it =
            |link: &IndexEntry| link.hash == hash && self.cells[link.cell as usize].id == id;
        self.index.find(widen(hash), is_it).map(|link| link.cell)
    }

    #[inline]
    fn vacate(&mut self, number: u32, hash: u32) {
        if let Ok(entry) = self.index.find_entry(widen(hash), |link| link.cell == number) {
            entry.remove();
        }
        let cell = &mut self.cells[number as usize];
        (cell.id, cell.instance) = Default::default();
        self.vacant.push(number);
    }

    #[inline]
    fn vacant_cell(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            // Doubling would leave up to half of the largest allocation unused.
            if self.cells.len() == self.cells.capacity() {
                self.cells.reserve_exact(self.cells.len() / 8 + 16);
            }
            self.cells.push(Cell { id: Text::default(), instance: None, queued: None });
            self.cells.len() as u32 - 1
        })
    }
}

impl Cell {
    #[inline]
    fn next_due(&self) -> Option<Instant> {
        self.instance.as_ref()?.next_due()
    }

    #[inline]
    fn advance(&mut self, machine: &Machine, now: Instant, sink: &mut Sink<'_>) {
        if let Some(instance) = &mut self.instance {
            let outcome = machine.advance(&self.id, instance, now, sink);
            debug_assert!(outcome.is_ok(), "a version is forgotten only when no instance has it");
        }
    }

    /// Follows a change of the next due time, which was `before`.
    #[inline]
    fn requeue(&mut self, number: u32, before: Option<Instant>, queue: &mut Queue<u32>) {
        let due = self.next_due();
        if due != before {
            if let Some(key) = self.queued {
                queue.cancel(key);
            }
            self.queued = due.map(|due| queue.schedule(due, number));
        }
    }
}
