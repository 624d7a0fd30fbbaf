//! The backend that keeps its rows in memory. Nothing here can fail, so nothing is ever undone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Included, Unbounded};

use compact_str::CompactString;

use super::allowance::within;
use super::backend::{
    Backend, BundleRow, Changes, Counter, EventRow, InstanceRow, Line, ReceiptRow, RowStatus,
    Scanned, Select, SelectEvents, Totals, VersionRow,
};
use super::error::Result;
use crate::base::time::Instant;
use crate::runtime::State;

#[derive(Default)]
pub(super) struct Memory {
    bundles: BTreeMap<i64, (BundleRow, String)>,
    versions: Vec<VersionRow>,
    instances: BTreeMap<CompactString, InstanceRow>,
    /// The running instances, then the halted ones.
    by_due: [BTreeMap<(Instant, i64), CompactString>; 2],
    last_place: i64,
    events: BTreeMap<i64, EventRow>,
    /// The events that are ready, by workflow.
    ready: BTreeSet<(CompactString, i64)>,
    /// The events of each instance by workflow, id and status.
    lines: BTreeSet<(CompactString, CompactString, RowStatus, i64)>,
    deadlines: BTreeSet<(Instant, i64)>,
    receipts: BTreeMap<CompactString, ReceiptRow>,
    receipts_by_age: BTreeSet<(Instant, CompactString)>,
    totals: Totals,
    /// The last number that each [`Counter`] gave.
    counters: [i64; 2],
}

impl Memory {
    fn due_index(&mut self, row: &InstanceRow) -> &mut BTreeMap<(Instant, i64), CompactString> {
        &mut self.by_due[usize::from(row.state != State::Running)]
    }

    fn remove(&mut self, id: &str) {
        if let Some(row @ InstanceRow { due: Some(due), .. }) = self.instances.remove(id) {
            self.due_index(&row).remove(&(due, row.place));
        }
    }

    fn insert(&mut self, row: InstanceRow) {
        self.due_index(&row).extend(row.due.map(|due| ((due, row.place), row.id.clone())));
        self.instances.insert(row.id.clone(), row);
    }

    /// Adds an event to the indexes, or takes it out of them.
    fn index(&mut self, row: &EventRow, is_in: bool) {
        fn set<T: Ord>(index: &mut BTreeSet<T>, key: Option<T>, is_in: bool) {
            _ = key.map(|key| if is_in { index.insert(key) } else { index.remove(&key) });
        }
        let EventRow { id, status, ref workflow, .. } = *row;
        set(&mut self.ready, (status == RowStatus::Ready).then(|| (workflow.clone(), id)), is_in);
        set(
            &mut self.lines,
            row.instance.clone().map(|it| (workflow.clone(), it, status, id)),
            is_in,
        );
        set(&mut self.deadlines, row.until.map(|until| (until, id)), is_in);
    }

    /// A line's events whose status is from `first` to `last`.
    fn line(&self, line: Line<'_>, first: RowStatus, last: RowStatus) -> impl Iterator<Item = i64> {
        let key = |status, id| (line.0.into(), line.1.into(), status, id);
        self.lines.range(key(first, 0)..=key(last, i64::MAX)).map(|&(.., id)| id)
    }
}

impl Backend for Memory {
    fn begin(&mut self, _: bool, known: i64) -> Result<Vec<VersionRow>> {
        let later = &self.versions[self.versions.partition_point(|row| row.serial <= known)..];
        Ok(later.iter().filter(|row| !row.retired).cloned().collect())
    }

    fn commit(&mut self, change: &Totals, _: bool) -> Result<()> {
        for (workflow, change) in change {
            self.totals.entry(workflow.clone()).or_default().add(change);
        }
        Ok(())
    }

    fn rollback(&mut self) {}

    fn versions(&mut self) -> Result<Vec<VersionRow>> {
        Ok(self.versions.clone())
    }

    fn bundles(&mut self) -> Result<Vec<BundleRow>> {
        Ok(self.bundles.values().map(|(row, _)| row.clone()).collect())
    }

    fn bundle(&mut self, id: i64) -> Result<String> {
        Ok(self.bundles.get(&id).map(|(_, body)| body.clone()).unwrap_or_default())
    }

    fn save_bundle(&mut self, row: &BundleRow, body: &str) -> Result<()> {
        self.bundles.insert(row.id, (row.clone(), body.to_owned()));
        Ok(())
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        let row = |id: &str| self.instances.get(id).cloned();
        let unless = |except: &[&str], (_, id): (_, &CompactString)| {
            self.instances.get(id).filter(|row| !except.contains(&&*row.workflow)).cloned()
        };
        Ok(match select {
            Select::Ids(ids) | Select::Unlocked(ids) => within(ids.iter().filter_map(|id| row(id))),
            Select::Due { now, except, most } => {
                let due = self.by_due[0].range(..=(now, i64::MAX));
                within(due.filter_map(|key| unless(except, key)).take(most))
            }
            Select::Recent { after, now, except, most } => {
                let due = self.by_due[0].range(..=(now, i64::MAX));
                let due = due.rev().take_while(|((due, _), _)| *due > after);
                within(due.filter_map(|key| unless(except, key)).take(most))
            }
            Select::ById { only_halted, from, most } => {
                let rows = self.instances.range::<str, _>((Included(from), Unbounded));
                let rows = rows.filter(|(_, row)| !only_halted || row.state != State::Running);
                within(rows.take(most).map(|(_, row)| row.clone()))
            }
        })
    }

    fn by_due(
        &mut self,
        halted: bool,
        from: (Instant, i64),
        most: usize,
    ) -> Result<Vec<InstanceRow>> {
        let keys = self.by_due[usize::from(halted)].range(from..).take(most);
        Ok(within(keys.filter_map(|(_, id)| self.instances.get(id).cloned())))
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Scanned>> {
        let rows = self.instances.range::<str, _>((Excluded(cursor.as_str()), Unbounded));
        let summarise = |(id, row): (&CompactString, &InstanceRow)| {
            (id.clone(), row.workflow.clone(), row.version)
        };
        let rows: Vec<Scanned> = rows.take(most).map(summarise).collect();
        *cursor = rows.last().map(|(id, ..)| id.to_string()).unwrap_or_default();
        Ok(rows)
    }

    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>> {
        let later = Instant(now.0.saturating_add(1));
        let due = self.by_due[0].range((later, 0)..).next();
        let lease = self.deadlines.range((later, 0)..).next();
        Ok(due.map(|(key, _)| key.0).into_iter().chain(lease.map(|it| it.0)).min())
    }

    fn draw(&mut self, counter: Counter, count: usize) -> Result<Vec<i64>> {
        let last = &mut self.counters[counter as usize];
        let numbers = (*last + 1..).take(count).collect();
        *last += count as i64;
        Ok(numbers)
    }

    fn skip_to(&mut self, last: i64) -> Result<()> {
        self.counters = self.counters.map(|own| own.max(last));
        Ok(())
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<ReceiptRow>> {
        Ok(within(ids.iter().filter_map(|&id| self.receipts.get(id).cloned())))
    }

    fn receipts_after(&mut self, id: &str, most: usize) -> Result<Vec<ReceiptRow>> {
        let later = self.receipts.range::<str, _>((Excluded(id), Unbounded));
        Ok(within(later.take(most).map(|(_, row)| row.clone())))
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        let old = self.receipts_by_age.extract_if(..(before, CompactString::default()), |_| true);
        Ok(old.take(most).filter_map(|(_, id)| self.receipts.remove(&id)).count())
    }

    fn save(&mut self, changes: &Changes) -> Result<()> {
        changes.deleted.iter().chain(&changes.updated).for_each(|row| self.remove(&row.id));
        changes.updated.iter().for_each(|row| self.insert(row.clone()));
        for row in &changes.inserted {
            self.last_place += 1;
            self.insert(InstanceRow { place: self.last_place, ..row.clone() });
        }
        for row in &changes.receipts {
            self.receipts.insert(row.id.clone(), row.clone());
            self.receipts_by_age.insert((row.at, row.id.clone()));
        }
        // Nothing is ever loaded from here, so no version needs retiring.
        self.versions.extend_from_slice(&changes.versions);
        Ok(())
    }

    fn events(&mut self, select: SelectEvents<'_>) -> Result<Vec<EventRow>> {
        let ids: Vec<i64> = match select {
            SelectEvents::Ids(ids) => ids.to_vec(),
            SelectEvents::Ready { workflows, most } => {
                let of = |&name: &&str| self.ready.range((name.into(), 0)..(name.into(), i64::MAX));
                let ids = workflows.iter().flat_map(|name| of(name).take(most));
                ids.map(|&(_, id)| id).collect::<BTreeSet<_>>().into_iter().take(most).collect()
            }
            SelectEvents::Front(lines) => {
                let front = |&line| self.line(line, RowStatus::Ready, RowStatus::Delayed).next();
                lines.iter().filter_map(front).collect()
            }
            SelectEvents::Next(lines) => {
                let next = |&line| self.line(line, RowStatus::Queued, RowStatus::Queued).next();
                lines.iter().filter_map(next).collect()
            }
            SelectEvents::Queued { lines, each } => {
                let queued =
                    |&line| self.line(line, RowStatus::Queued, RowStatus::Queued).take(each);
                lines.iter().flat_map(queued).collect()
            }
            SelectEvents::Lapsed { now, most } => {
                self.deadlines.range(..=(now, i64::MAX)).take(most).map(|&(_, id)| id).collect()
            }
            SelectEvents::After { id, dead, most } => {
                let later = self.events.range((Excluded(id), Unbounded));
                let wanted = later.filter(|(_, row)| (row.status == RowStatus::Dead) == dead);
                wanted.take(most).map(|(&id, _)| id).collect()
            }
        };
        let rows = ids.iter().filter_map(|id| self.events.get(id).cloned());
        Ok(match select {
            SelectEvents::Ready { .. }
            | SelectEvents::Queued { .. }
            | SelectEvents::After { .. } => within(rows),
            _ => rows.collect(),
        })
    }

    fn insert_events(&mut self, rows: &[EventRow]) -> Result<()> {
        for row in rows {
            if let Some(old) = self.events.insert(row.id, row.clone()) {
                self.index(&old, false);
            }
            self.index(row, true);
        }
        Ok(())
    }

    fn update_events(&mut self, rows: &[EventRow]) -> Result<()> {
        self.insert_events(rows)
    }

    fn delete_events(&mut self, ids: &[[i64; 2]]) -> Result<Vec<EventRow>> {
        let mut rows = Vec::new();
        for &[first, last] in ids {
            rows.extend(self.events.extract_if(first..=last, |_, _| true).map(|(_, row)| row));
        }
        rows.iter().for_each(|row| self.index(row, false));
        Ok(rows)
    }

    fn totals(&mut self) -> Result<Totals> {
        Ok(self.totals.clone())
    }
}
