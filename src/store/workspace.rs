//! The instances that one transaction has locked, while the state machine works on them.

use compact_str::CompactString;
use foldhash::HashMap;
use indexmap::IndexMap;

use super::backend::{Changes, EventRow, InstanceRow, RowStatus, Totals};
use super::catalogue::Catalogue;
use super::clock::horizon;
use super::error::Result;
use super::history::{History, NEVER_STALE};
use super::id::{holder_key, is_id};
use super::record::{Record, bare_event, stored_json};
use super::stored::Stored;
use crate::base::time::Instant;
use crate::runtime::{
    Action, Command, Event, EventKind, Instance, Machine, Reason, Rejection, Sink, State,
};

pub(super) struct Workspace {
    pub now: Instant,
    /// Whether to look in each instance for the work of a clock that was ahead.
    pub rewinds: bool,
    /// Locked rows that nothing has needed yet. One that stays here costs no more work.
    staged: HashMap<CompactString, InstanceRow>,
    slots: IndexMap<CompactString, LoadedInstance, foldhash::fast::RandomState>,
    pub outbox: Outbox,
    /// Milliseconds by which each stored timer was late.
    pub delays: Vec<i64>,
    /// The workflow of each instance that could not be advanced.
    pub stuck: Vec<CompactString>,
}

/// The new events that workers must get, in both forms.
#[derive(Default)]
pub(super) struct Outbox {
    pub rows: Vec<EventRow>,
    pub records: Vec<Record>,
}

#[derive(Default)]
struct LoadedInstance {
    stored: Option<InstanceRow>,
    instance: Option<Instance>,
    history: History,
    /// Why the stored row gave no instance: it is damaged, or its workflow is suspended.
    obstacle: Option<Rejection>,
}

impl Outbox {
    fn push(&mut self, event: &Event<'_>, stamp: Option<i64>) {
        self.records.push(event.into());
        self.rows.push(EventRow {
            id: 0,
            workflow: event.workflow.unwrap_or_default().into(),
            instance: event.instance.map(Into::into),
            at: event.at,
            attempt: 0,
            status: RowStatus::Ready,
            until: None,
            error: None,
            stamp,
            body: stored_json(*event),
        });
    }
}

impl LoadedInstance {
    /// Lets the state machine work on the instance, and keeps what it says.
    fn step<T>(
        &mut self,
        machine: &Machine,
        outbox: &mut Outbox,
        listener: &mut Sink<'_>,
        work: impl FnOnce(&mut Option<Instance>, &mut Sink<'_>) -> T,
    ) -> T {
        let (history, known) = (&mut self.history, outbox.rows.len());
        let outcome = work(&mut self.instance, &mut |event| {
            listener(event);
            history.push(event);
            if event.kind.needs_delivery() {
                let is_firing = matches!(event.kind, EventKind::Fired { .. });
                let version =
                    event.workflow.filter(|_| is_firing).and_then(|it| machine.latest(it));
                let timer = version.and_then(|it| it.workflow().timer(event.kind.timer()?));
                outbox.push(event, timer.and_then(|timer| history.stamp(event, timer)));
            }
        });
        if self.instance.take_if(|instance| instance.is_over()).is_some()
            && let Some(last) = outbox.rows[known..].last_mut()
        {
            last.stamp = Some(NEVER_STALE);
        }
        match &self.instance {
            Some(instance) => history.follow(instance),
            None => *history = History::default(),
        }
        outcome
    }

    fn workflow(&self) -> Option<&str> {
        let stored = self.stored.as_ref().filter(|_| self.obstacle.is_some());
        self.instance.as_ref().map(Instance::workflow).or(stored.map(|row| row.workflow.as_str()))
    }
}

impl Workspace {
    pub fn new(now: Instant, locked: Vec<InstanceRow>) -> Self {
        let staged = locked.into_iter().map(|row| (row.id.clone(), row)).collect();
        let (slots, outbox, delays, stuck) = Default::default();
        Self { now, rewinds: false, staged, slots, outbox, delays, stuck }
    }

    /// Makes room for so many more instances.
    pub fn reserve(&mut self, count: usize) {
        self.slots.reserve(count);
    }

    /// Admits the row of this id, if it is among those that were locked.
    pub fn open(&mut self, id: &str, catalogue: &Catalogue) {
        if let Some(row) = self.staged.remove(id) {
            self.admit(row, catalogue);
        }
    }

    /// Takes a locked row, migrates it, and fires what is due.
    pub fn admit(&mut self, row: InstanceRow, catalogue: &Catalogue) {
        if self.slots.contains_key(&row.id) {
            return;
        }
        let mut slot = LoadedInstance { history: History::of(&row), ..LoadedInstance::default() };
        slot.obstacle = catalogue.suspension(&row.workflow).or_else(|| {
            let cause = self.advance(&mut slot, &row, &catalogue.machine).err()?;
            slot.instance = None;
            self.report_damage(&row, &cause);
            Some(Rejection::Damaged { cause })
        });
        self.stuck.extend(slot.obstacle.as_ref().map(|_| row.workflow.clone()));
        self.slots.insert(row.id.clone(), LoadedInstance { stored: Some(row), ..slot });
    }

    fn advance(
        &mut self,
        slot: &mut LoadedInstance,
        row: &InstanceRow,
        machine: &Machine,
    ) -> Result<(), String> {
        let (instance, now, horizon) = (Stored::read(row)?, self.now, horizon(self.now));
        let rewinds = self.rewinds && slot.history.passes(horizon);
        let mut listener = |event: &Event<'_>| {
            if let EventKind::Fired { due, .. } = event.kind {
                self.delays.push(now.0.saturating_sub(due.0));
            }
        };
        let outcome =
            slot.step(machine, &mut self.outbox, &mut listener, |place, sink| match rewinds {
                true => machine.rewind(&row.id, place.insert(instance), (now, horizon), sink),
                false => machine.advance(&row.id, place.insert(instance), now, sink),
            });
        outcome.map_err(|rejection| rejection.to_string())
    }

    #[cold]
    fn report_damage(&mut self, row: &InstanceRow, reason: &str) {
        if (row.state, row.due) != (State::Failed, None) {
            let (workflow, instance) = (row.workflow.as_str(), row.id.as_str());
            tracing::error!(workflow, instance, reason, "an instance cannot be read");
            let kind = EventKind::Failed { timer: "", reason };
            let instance = Some(instance).filter(|id| is_id(id));
            self.outbox.push(&bare_event(self.now, Some(workflow), instance, kind), None);
        }
    }

    /// Handles a command whose instance, if it exists, has been locked.
    pub fn apply(
        &mut self,
        command: &Command,
        catalogue: &Catalogue,
        new_run: &mut dyn FnMut() -> u64,
    ) -> Vec<Record> {
        let (id, now) = (command.instance.as_str(), self.now);
        let reject =
            |workflow, why: &Rejection| vec![Record::rejected(now, workflow, Some(id), why)];
        if !is_id(id) {
            return reject(None, &Rejection::BadId { instance: id.into() });
        }
        self.open(id, catalogue);
        let slot = self.slots.entry(id.into()).or_default();
        if let Some(obstacle) = &slot.obstacle {
            let is_for_it =
                command.workflow.as_deref().is_none_or(|it| Some(it) == slot.workflow());
            if matches!(command.action, Action::Abort | Action::Complete) && is_for_it {
                (slot.obstacle, slot.history) = Default::default();
                return Vec::new();
            }
            return reject(slot.workflow(), obstacle);
        }
        let workflow = command.workflow.as_deref();
        if let (None, Action::Start { .. }) = (&slot.instance, &command.action)
            && let Some(why) = catalogue.bars_start(workflow)
        {
            return reject(workflow, &why);
        }
        // Such a jump ends a visit, though the activity is active before and after it.
        let before = match &command.action {
            Action::Jump { from, to, token, .. } if from == to => {
                let before = slot.history.stamps.clone();
                slot.history.leave(from, token.as_ref());
                Some(before)
            }
            _ => None,
        };
        let (machine, mut answer) = (&catalogue.machine, Vec::new());
        let mut listener = |event: &Event<'_>| answer.push(event.into());
        let outcome = slot.step(machine, &mut self.outbox, &mut listener, |place, sink| {
            machine.apply(place, command, now, new_run, sink)
        });
        if let (Some(before), Err(_)) = (before, outcome) {
            slot.history.stamps = before;
        }
        answer
    }

    /// Brings a workflow's `start` timers to the version that has just been deployed.
    pub fn arm_start_timers(&mut self, workflow: &str, machine: &Machine) -> Vec<Record> {
        let (slot, now) = (self.slots.entry(holder_key(workflow)).or_default(), self.now);
        // A holder that was suspended goes on where it was.
        let stored = slot.obstacle.take().and_then(|_| Stored::read(slot.stored.as_ref()?).ok());
        let mut answer = Vec::new();
        let mut listener = |event: &Event<'_>| answer.push(event.into());
        slot.step(machine, &mut self.outbox, &mut listener, |place, sink| {
            let holder = place.take().or(stored);
            if holder.is_none_or(|it| machine.advance("", place.insert(it), now, sink).is_err()) {
                // A new holder owes nothing for the earlier versions, or for the time before now.
                let mut latest = Machine::new(*machine.limits());
                if let Some(it) = machine.latest(workflow) {
                    latest.restore(it.workflow().clone(), it.number(), now);
                }
                _ = latest.advance(
                    "",
                    place.insert(Instance::for_start_timers(workflow)),
                    now,
                    sink,
                );
            }
        });
        answer
    }

    /// Drops a workflow's `start` timers, whose holder has been admitted.
    pub fn drop_start_timers(&mut self, workflow: &str) -> Vec<Record> {
        let slot = self.slots.entry(holder_key(workflow)).or_default();
        (slot.obstacle, slot.history) = Default::default();
        let holder = slot.instance.take();
        let pending = holder.iter().flat_map(Instance::timers).filter(|it| it.due.is_some());
        let kinds =
            pending.map(|it| EventKind::Cancelled { timer: it.timer, reason: Reason::Undeployed });
        kinds.map(|kind| Record::bare(self.now, Some(workflow), None, kind)).collect()
    }

    /// How many instances of a workflow this transaction has added so far.
    pub fn growth(&self, workflow: &str) -> i64 {
        let change = |slot: &LoadedInstance| {
            let was = slot.stored.as_ref().is_some_and(|row| row.workflow == workflow);
            i64::from(slot.workflow() == Some(workflow)) - i64::from(was)
        };
        self.slots.iter().filter(|(id, _)| is_id(id)).map(|(_, slot)| change(slot)).sum()
    }

    pub fn show(&self, id: &str, machine: &Machine) -> Option<Stored> {
        let slot = self.slots.get(id).filter(|_| is_id(id))?;
        let workflow = slot.workflow()?;
        let instance = match (&slot.instance, &slot.obstacle) {
            (Some(instance), _) => Ok(instance.clone()),
            (_, Some(Rejection::Damaged { cause })) => Err(cause.clone()),
            _ => Stored::read(slot.stored.as_ref()?),
        };
        let mut stored = Stored::new((workflow, id), instance, machine, self.now);
        stored.history = Some(slot.history.events(workflow, id));
        Some(stored)
    }

    /// Adds what differs from the stored rows to `changes` and to `totals`.
    pub fn write_to(&mut self, changes: &mut Changes, totals: &mut Totals) -> Result<()> {
        for (id, LoadedInstance { stored, instance, history, obstacle }) in
            std::mem::take(&mut self.slots)
        {
            let row = match (instance, obstacle) {
                (Some(instance), _) => {
                    let place = stored.as_ref().map_or(0, |row| row.place);
                    Some(row_of(&id, place, &instance, history)?)
                }
                // Halted, a damaged row is never due again, and its text is left to be repaired.
                (_, Some(Rejection::Damaged { .. })) => {
                    stored.clone().map(|row| InstanceRow { state: State::Failed, due: None, ..row })
                }
                (_, Some(_)) => continue,
                (None, None) => None,
            };
            for (row, change) in [(&stored, -1), (&row, 1)] {
                if let Some(row) = row.as_ref().filter(|_| is_id(&id)) {
                    let counts = totals.entry(row.workflow.clone()).or_default();
                    counts.instances[row.state as usize] += change;
                }
            }
            match (stored, row) {
                (None, Some(row)) => changes.inserted.push(row),
                (Some(stored), Some(row)) if stored != row => changes.updated.push(row),
                (Some(stored), None) => changes.deleted.push(stored),
                _ => {}
            }
        }
        changes.inserted.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        Ok(())
    }
}

fn row_of(id: &str, place: i64, instance: &Instance, history: History) -> Result<InstanceRow> {
    let (history, stamps) = history.into_columns()?;
    Ok(InstanceRow {
        id: id.into(),
        workflow: instance.workflow().into(),
        version: instance.version().into(),
        state: instance.state(),
        due: instance.timers().filter_map(|timer| timer.due).min(),
        body: serde_json::to_string(instance)?,
        history,
        stamps,
        place,
    })
}
