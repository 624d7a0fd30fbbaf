//! The backend that keeps its rows in memory. Nothing here can fail, so nothing is ever undone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included, Unbounded};

use compact_str::CompactString;
use foldhash::HashMap;

use super::backend::{
    Backend, Changes, Counts, EventRow, InstanceRow, Lease, Placed, Select, Summary, VersionRow,
};
use super::error::Result;
use crate::base::time::Instant;
use crate::runtime::State;

#[derive(Default)]
pub(super) struct Memory {
    versions: Vec<VersionRow>,
    instances: BTreeMap<CompactString, InstanceRow>,
    /// The running instances, then the halted ones.
    by_due: [BTreeSet<(Instant, CompactString)>; 2],
    /// Each with its instance.
    events: BTreeMap<i64, (EventRow, Option<CompactString>)>,
    /// The events that are not leased, by workflow.
    free: HashMap<CompactString, BTreeSet<i64>>,
    leases: BTreeSet<(Instant, i64)>,
    /// How many leased events each instance has.
    held: HashMap<CompactString, usize>,
    receipts: HashMap<CompactString, String>,
    receipts_by_age: BTreeSet<(Instant, CompactString)>,
    counts: Counts,
    last_event: i64,
    last_run: i64,
}

impl Memory {
    fn due_index(&mut self, row: &InstanceRow) -> &mut BTreeSet<(Instant, CompactString)> {
        &mut self.by_due[usize::from(row.state != State::Running)]
    }

    fn remove(&mut self, id: &str) {
        if let Some(row @ InstanceRow { due: Some(due), .. }) = self.instances.remove(id) {
            self.due_index(&row).remove(&(due, row.id.clone()));
        }
    }

    /// Ends an event's lease, if it has one.
    fn release(&mut self, id: i64) -> Option<()> {
        let (row, instance) = self.events.get_mut(&id)?;
        self.leases.remove(&(row.leased_until.take()?, id));
        self.free.get_mut(&row.workflow)?.insert(id);
        let instance = instance.as_ref()?;
        match self.held.get_mut(instance)? {
            1 => _ = self.held.remove(instance),
            count => *count -= 1,
        }
        Some(())
    }

    fn lease(&mut self, id: i64, until: Instant) -> Option<EventRow> {
        let (row, instance) = self.events.get_mut(&id)?;
        (row.attempt, row.leased_until) = (row.attempt + 1, Some(until));
        self.free.get_mut(&row.workflow)?.remove(&id);
        self.leases.insert((until, id));
        if let Some(instance) = instance {
            *self.held.entry(instance.clone()).or_default() += 1;
        }
        Some(row.clone())
    }
}

impl Backend for Memory {
    fn begin(&mut self, _: bool, _: i64) -> Result<Vec<VersionRow>> {
        // Only its one owner deploys.
        Ok(Vec::new())
    }

    fn commit(&mut self, change: Counts, _: bool) -> Result<()> {
        for (count, change) in self.counts.instances.iter_mut().zip(change.instances) {
            *count += change;
        }
        self.counts.events += change.events;
        Ok(())
    }

    fn rollback(&mut self) {}

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        let row = |id: &str| self.instances.get(id).cloned();
        Ok(match select {
            Select::Ids(ids) => ids.iter().filter_map(|id| row(id)).collect(),
            Select::Due { now, most } => {
                let due = self.by_due[0].iter().take_while(|(due, _)| *due <= now);
                due.take(most).filter_map(|(_, id)| row(id)).collect()
            }
            Select::ById { only_halted, from, most } => {
                let rows = self.instances.range::<str, _>((Included(from), Unbounded));
                let rows = rows.filter(|(_, row)| !only_halted || row.state != State::Running);
                rows.take(most).map(|(_, row)| row.clone()).collect()
            }
        })
    }

    fn by_due(
        &mut self,
        halted: bool,
        (due, place): (Instant, &str),
        most: usize,
    ) -> Result<Vec<Placed>> {
        let keys = self.by_due[usize::from(halted)].range((due, place.into())..).take(most);
        Ok(keys.filter_map(|(_, id)| Some((id.clone(), self.instances.get(id)?.clone()))).collect())
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Summary>> {
        let rows = self.instances.range::<str, _>((Excluded(cursor.as_str()), Unbounded));
        let summarise = |(id, row): (&CompactString, &InstanceRow)| {
            (id.clone(), row.workflow.clone(), row.version)
        };
        let rows: Vec<Summary> = rows.take(most).map(summarise).collect();
        *cursor = rows.last().map(|(id, ..)| id.to_string()).unwrap_or_default();
        Ok(rows)
    }

    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>> {
        let later = Instant(now.0.saturating_add(1));
        let due = self.by_due[0].range((later, CompactString::default())..).next();
        let lease = self.leases.range((later, 0)..).next();
        Ok(due.map(|it| it.0).into_iter().chain(lease.map(|it| it.0)).min())
    }

    fn new_runs(&mut self, count: usize) -> Result<Vec<i64>> {
        let runs = (self.last_run + 1..).take(count).collect();
        self.last_run += count as i64;
        Ok(runs)
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<(CompactString, String)>> {
        let find = |&id: &&str| Some((id.into(), self.receipts.get(id)?.clone()));
        Ok(ids.iter().filter_map(find).collect())
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        let old = self.receipts_by_age.extract_if(..(before, CompactString::default()), |_| true);
        Ok(old.take(most).filter_map(|(_, id)| self.receipts.remove(&id)).count())
    }

    fn last_file(&mut self, workflow: &str) -> Result<Option<String>> {
        let row = self.versions.iter().rfind(|row| row.workflow == workflow);
        Ok(row.map(|row| row.bundle.clone()))
    }

    fn save(&mut self, changes: &Changes<'_>, now: Instant) -> Result<()> {
        changes.deleted.iter().for_each(|id| self.remove(id));
        for row in changes.inserted.iter().chain(&changes.updated) {
            self.remove(&row.id);
            self.due_index(row).extend(row.due.map(|due| (due, row.id.clone())));
            self.instances.insert(row.id.clone(), row.clone());
        }
        for event in &changes.events {
            self.last_event += 1;
            let (id, workflow, body) =
                (self.last_event, event.workflow.clone(), event.body.clone());
            self.free.entry(workflow.clone()).or_default().insert(id);
            let row = EventRow { id, workflow, at: now, attempt: 0, leased_until: None, body };
            self.events.insert(id, (row, event.instance.clone()));
        }
        for &(id, ref answer) in &changes.receipts {
            self.receipts.insert(id.into(), answer.clone());
            self.receipts_by_age.insert((now, id.into()));
        }
        self.versions.extend(changes.versions.iter().filter(|row| row.from_file).cloned());
        Ok(())
    }

    fn claim(&mut self, lease: Lease<'_>, now: Instant) -> Result<Vec<EventRow>> {
        while let Some(&(_, id)) = self.leases.first().filter(|(until, _)| *until <= now) {
            self.release(id);
        }
        let is_held = |id: &i64| {
            let instance = self.events.get(id).and_then(|(_, instance)| instance.as_ref());
            instance.is_some_and(|instance| self.held.contains_key(instance))
        };
        let queues = lease.workflows.iter().filter_map(|&workflow| self.free.get(workflow));
        let mut ids: Vec<i64> = queues
            .flat_map(|free| free.iter().copied().filter(|id| !is_held(id)).take(lease.most))
            .collect();
        ids.sort_unstable();
        Ok(ids.into_iter().take(lease.most).filter_map(|id| self.lease(id, lease.until)).collect())
    }

    fn ack(&mut self, ids: &[i64]) -> Result<Vec<i64>> {
        let delete = |&id: &i64| {
            self.release(id);
            let (row, _) = self.events.remove(&id)?;
            self.free.get_mut(&row.workflow)?.take(&id)
        };
        Ok(ids.iter().filter_map(delete).collect())
    }

    fn events(&mut self, after: i64, most: usize) -> Result<Vec<EventRow>> {
        let later = self.events.range((Excluded(after), Unbounded));
        Ok(later.take(most).map(|(_, (row, _))| row.clone()).collect())
    }

    fn counts(&mut self) -> Result<Counts> {
        Ok(self.counts)
    }
}
