//! The instances that one transaction has locked, while the state machine works on them.

use std::collections::BTreeMap;

use compact_str::{CompactString, format_compact};

use super::backend::{Changes, Counts, InstanceRow, NewEvent};
use super::error::Result;
use super::messages::bare_event;
use super::{Record, Stored};
use crate::base::time::Instant;
use crate::runtime::{Action, Command, Event, EventKind, Instance, Machine, Rejection, State};

/// Begins the key under which a workflow's `start` timers are kept as if they were an instance.
const HOLDER_MARK: char = '\u{1}';

pub(super) const DAMAGED: &str = "its stored row is damaged";

pub(super) fn holder_key(workflow: &str) -> CompactString {
    format_compact!("{HOLDER_MARK}{workflow}")
}

/// Whether an instance can have this id.
pub(super) fn is_id(key: &str) -> bool {
    !key.is_empty() && !key.starts_with(HOLDER_MARK) && !key.contains('\0')
}

pub(super) struct Workspace {
    now: Instant,
    slots: BTreeMap<CompactString, Slot>,
    outbox: Vec<NewEvent>,
    /// Milliseconds by which each stored timer was late.
    pub delays: Vec<i64>,
    /// The workflow of each instance that could not be read.
    pub damaged: Vec<CompactString>,
}

#[derive(Default)]
struct Slot {
    stored: Option<InstanceRow>,
    instance: Option<Instance>,
    /// Why the stored row gave no instance.
    damage: Option<String>,
}

impl Workspace {
    pub fn new(now: Instant) -> Self {
        let (slots, outbox, delays, damaged) = Default::default();
        Self { now, slots, outbox, delays, damaged }
    }

    /// Takes a locked row, migrates it, and fires what is due.
    pub fn admit(&mut self, row: InstanceRow, machine: &Machine) {
        if self.slots.contains_key(&row.id) {
            return;
        }
        let now = self.now;
        let mut sink = |event: &Event<'_>| {
            if let EventKind::Fired { due, .. } = event.kind {
                self.delays.push(now.0.saturating_sub(due.0));
            }
            keep(&mut self.outbox, event);
        };
        let instance = serde_json::from_str(&row.body).map_err(|_| DAMAGED.to_owned()).and_then(
            |mut instance| match machine.advance(&row.id, &mut instance, now, &mut sink) {
                Ok(()) => Ok(instance),
                Err(rejection) => Err(rejection.to_string()),
            },
        );
        let damage = instance.as_ref().err().cloned();
        if let Some(reason) = &damage {
            self.report_damage(&row, reason);
        }
        let id = row.id.clone();
        self.slots.insert(id, Slot { stored: Some(row), instance: instance.ok(), damage });
    }

    #[cold]
    fn report_damage(&mut self, row: &InstanceRow, reason: &str) {
        self.damaged.push(row.workflow.clone());
        if (row.state, row.due) != (State::Failed, None) {
            let (workflow, instance) = (row.workflow.as_str(), row.id.as_str());
            tracing::error!(workflow, instance, reason, "an instance cannot be read");
            let kind = EventKind::Failed { timer: "", reason };
            let instance = Some(instance).filter(|id| is_id(id));
            keep(&mut self.outbox, &bare_event(self.now, Some(workflow), instance, kind));
        }
    }

    /// Handles a command whose instance, if it exists, has been admitted.
    pub fn apply(
        &mut self,
        command: &Command,
        machine: &Machine,
        new_run: &mut dyn FnMut() -> u64,
    ) -> Vec<Record> {
        let (id, now) = (&command.instance, self.now);
        let reject = |workflow: Option<&str>, why: Rejection| {
            let kind = EventKind::Rejected { code: why.code(), reason: &why.to_string() };
            vec![Record::of(&bare_event(now, workflow, Some(id), kind))]
        };
        if !is_id(id) {
            return reject(None, Rejection::BadId { instance: id.to_string() });
        }
        let slot = self.slots.entry(id.clone()).or_default();
        if let Some(damage) = &slot.damage {
            if matches!(command.action, Action::Abort | Action::Complete) {
                slot.damage = None;
                return Vec::new();
            }
            let workflow = slot.stored.as_ref().map(|row| row.workflow.as_str());
            return reject(workflow, Rejection::Damaged { cause: damage.clone() });
        }
        let mut answer = Vec::new();
        // A rejection is in the answer too.
        _ = machine.apply(&mut slot.instance, command, now, new_run, &mut |event| {
            keep(&mut self.outbox, event);
            answer.push(Record::of(event));
        });
        answer
    }

    /// Brings a workflow's `start` timers to the version that has just been deployed.
    pub fn arm_start_timers(&mut self, workflow: &str, machine: &Machine) -> Vec<Record> {
        let slot = self.slots.entry(holder_key(workflow)).or_default();
        slot.damage = None;
        let holder = slot.instance.get_or_insert_with(|| Instance::for_start_timers(workflow));
        let mut answer = Vec::new();
        // It was admitted or is new, so the machine knows its version.
        _ = machine.advance("", holder, self.now, &mut |event| {
            keep(&mut self.outbox, event);
            answer.push(Record::of(event));
        });
        answer
    }

    pub fn show(&self, id: &str) -> Option<Stored> {
        let slot = self.slots.get(id).filter(|_| is_id(id))?;
        let instance = slot.instance.clone().map(Ok).or(slot.damage.clone().map(Err))?;
        let stored = slot.stored.as_ref().map(|row| row.workflow.clone());
        let workflow = slot.instance.as_ref().map(|it| it.workflow().into()).or(stored)?;
        Some(Stored { id: id.into(), workflow, instance })
    }

    /// Adds what differs from the stored rows to `changes`, and gives the change in the counts.
    pub fn write_to(self, changes: &mut Changes<'_>) -> Result<Counts> {
        let mut counts = Counts { events: self.outbox.len() as i64, ..Counts::default() };
        changes.events = self.outbox;
        for (id, Slot { stored, instance, damage }) in self.slots {
            let row = match instance {
                Some(instance) => Some(row_of(&id, &instance)?),
                // Halted, a damaged row is never due again, and its text is left to be repaired.
                None if damage.is_some() => {
                    stored.clone().map(|row| InstanceRow { state: State::Failed, due: None, ..row })
                }
                None => None,
            };
            for (row, change) in [(&stored, -1), (&row, 1)] {
                if let Some(row) = row.as_ref().filter(|_| is_id(&id)) {
                    counts.instances[row.state as usize] += change;
                }
            }
            match (stored, row) {
                (None, Some(row)) => changes.inserted.push(row),
                (Some(stored), Some(row)) if stored != row => changes.updated.push(row),
                (Some(_), None) => changes.deleted.push(id),
                _ => {}
            }
        }
        Ok(counts)
    }
}

fn keep(outbox: &mut Vec<NewEvent>, event: &Event<'_>) {
    if event.kind.needs_delivery() {
        outbox.push(NewEvent {
            workflow: event.workflow.unwrap_or_default().into(),
            instance: event.instance.map(Into::into),
            body: Record::of(event).0,
        });
    }
}

fn row_of(id: &CompactString, instance: &Instance) -> Result<InstanceRow> {
    Ok(InstanceRow {
        id: id.clone(),
        workflow: instance.workflow().into(),
        version: instance.version().into(),
        state: instance.state(),
        due: instance.timers().filter_map(|timer| timer.due).min(),
        body: serde_json::to_string(instance)?,
    })
}
