//! The events that wait for workers, during one transaction.
//!
//! An instance's events form a line. Only its oldest is ready, and only while none is leased or
//! delayed. So a claim never reads an event that it cannot have.

use std::time::Duration;

use foldhash::{HashMap, HashSet};

use super::allowance::is_cut;
use super::backend::{Backend, Counter, EventRow, Line, RowStatus, SelectEvents, Totals};
use super::delivery::{Delivery, LeaseChange, Release};
use super::error::Result;
use super::record::Record;
use crate::base::time::Instant;

const LONGEST_BACKOFF: Duration = Duration::from_secs(3_600);
const MOST_ERROR_BYTES: usize = 4_096;

pub(super) struct EventQueue<'a> {
    pub backend: &'a mut dyn Backend,
    pub now: Instant,
    /// An event that fails this often is dead.
    max_attempts: Option<u32>,
    totals: &'a mut Totals,
    /// New events that wait behind no stored one. They are written last, so that one which a claim
    /// takes at once is written only once.
    fresh: Vec<EventRow>,
    /// The new events by id, which need not be read back from their JSON.
    records: HashMap<i64, &'a Record>,
    /// A stored event has become ready.
    has_freed: bool,
    /// The events that have died, for the log.
    died: Vec<EventRow>,
    /// The first end of a lease or a delay that this transaction has set.
    pub soonest: Option<Instant>,
}

impl<'a> EventQueue<'a> {
    pub fn new(
        backend: &'a mut dyn Backend,
        now: Instant,
        max_attempts: Option<u32>,
        totals: &'a mut Totals,
    ) -> Self {
        let (fresh, records, has_freed, died, soonest) = Default::default();
        Self { backend, now, max_attempts, totals, fresh, records, has_freed, died, soonest }
    }

    /// Writes the new events, and gives those that have died.
    pub fn finish(self) -> Result<Vec<EventRow>> {
        self.backend.insert_events(&self.fresh).map(|()| self.died)
    }

    /// Deletes events, and gives the ids of those that existed.
    pub fn acknowledge(&mut self, mut ids: Vec<i64>) -> Result<HashSet<i64>> {
        if ids.is_empty() {
            return Ok(HashSet::default());
        }
        self.backend.lock_events()?;
        // A claim's ids are mostly consecutive.
        ids.sort_unstable();
        let ranges =
            ids.chunk_by(|a, b| a.abs_diff(*b) <= 1).map(|run| [run[0], run[run.len() - 1]]);
        let rows = self.backend.delete_events(&Vec::from_iter(ranges))?;
        rows.iter().for_each(|row| self.count(row, -1));
        self.move_up(&rows)?;
        Ok(rows.iter().map(|row| row.id).collect())
    }

    /// Tells how many of the events it applied to.
    pub fn change(&mut self, ids: &[i64], change: &LeaseChange) -> Result<usize> {
        self.backend.lock_events()?;
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        let mut rows = self.backend.events(SelectEvents::Ids(&ids))?;
        match change {
            LeaseChange::Release(release) => self.release(&mut rows, release)?,
            LeaseChange::Undo => {
                rows.retain(|row| row.status == RowStatus::Leased);
                rows.iter_mut().for_each(|row| row.attempt -= 1);
                self.give_back(&mut rows, |_, _| Some(Duration::ZERO))?;
            }
            LeaseChange::Extend(lease) => {
                rows.retain(|row| row.status == RowStatus::Leased && row.until > Some(self.now));
                rows.iter_mut().for_each(|row| row.until = self.deadline(*lease));
                self.backend.update_events(&rows)?;
            }
        }
        Ok(rows.len())
    }

    fn release(&mut self, rows: &mut [EventRow], release: &Release) -> Result<()> {
        // A revived event may be older than the one that is ready, and a delayed one holds it up.
        let mut ready = self.fronts(rows)?;
        ready.retain(|row| row.status == RowStatus::Ready);
        ready.iter_mut().for_each(|row| row.status = RowStatus::Queued);
        self.backend.update_events(&ready)?;

        // PostgreSQL cannot keep a null character.
        let error = release.error.as_ref().map(|error| {
            error[..error.floor_char_boundary(MOST_ERROR_BYTES)].replace('\0', "\u{FFFD}")
        });
        self.give_back(rows, |row, is_spent| {
            row.error = error.clone().or(row.error.take());
            match row.status {
                _ if release.dead => None,
                RowStatus::Dead => Some(release.after.unwrap_or_default()),
                _ if is_spent => None,
                _ => Some(release.after.unwrap_or_else(|| backoff(row.attempt))),
            }
        })
    }

    /// Ends some of the leases and delays that are over, and tells whether more may be left.
    pub fn end_lapsed(&mut self, most: usize) -> Result<bool> {
        self.backend.lock_events()?;
        let mut rows = self.backend.events(SelectEvents::Lapsed { now: self.now, most })?;
        self.give_back(&mut rows, |row, is_spent| {
            let dies = is_spent && row.status == RowStatus::Leased;
            if dies {
                row.error.get_or_insert_with(|| "its lease ran out".to_owned());
            }
            (!dies).then_some(Duration::ZERO)
        })?;
        Ok(rows.len() == most)
    }

    /// Ends the leases and delays that last past a time.
    pub fn end_after(&mut self, time: Instant) -> Result<()> {
        self.backend.lock_events()?;
        let most = i32::MAX as usize;
        let mut rows = self.backend.events(SelectEvents::Lapsed { now: Instant::MAX, most })?;
        rows.retain(|row| row.until > Some(time));
        self.give_back(&mut rows, |_, _| Some(Duration::ZERO))
    }

    /// Gives each event the delay that `delay` says, or makes it dead if that says none.
    fn give_back(
        &mut self,
        rows: &mut [EventRow],
        delay: impl Fn(&mut EventRow, bool) -> Option<Duration>,
    ) -> Result<()> {
        rows.sort_unstable_by_key(|row| row.id);
        let mut seen = HashSet::default();
        for row in rows.iter_mut() {
            // One that was claimed behind a failing event may never have been tried.
            let is_first = row.instance.clone().is_none_or(|instance| seen.insert(instance));
            let is_spent =
                is_first && self.max_attempts.is_some_and(|max| row.attempt >= max.into());
            let was_dead = row.status == RowStatus::Dead;
            self.count(row, -1);
            (row.status, row.until) = match delay(row, is_spent) {
                None => (RowStatus::Dead, None),
                Some(Duration::ZERO) if row.instance.is_none() => (RowStatus::Ready, None),
                Some(Duration::ZERO) => (RowStatus::Queued, None),
                Some(delay) => (RowStatus::Delayed, self.deadline(delay)),
            };
            self.count(row, 1);
            self.has_freed |= row.status == RowStatus::Ready;
            if row.status == RowStatus::Dead && !was_dead {
                self.died.push(row.clone());
            }
        }
        self.backend.update_events(rows)?;
        self.move_up(rows)
    }

    /// In the lines of these events, makes the oldest ready where nothing is before it.
    fn move_up(&mut self, rows: &[EventRow]) -> Result<()> {
        let mut next = self.of_lines(rows, |lines| SelectEvents::Next(lines))?;
        let fronts = self.fronts(&next)?;
        let taken: HashSet<_> = fronts.iter().map(EventRow::line).collect();
        next.retain(|row| !taken.contains(&row.line()));
        next.iter_mut().for_each(|row| row.status = RowStatus::Ready);
        self.has_freed |= !next.is_empty();
        self.backend.update_events(&next)
    }

    /// Numbers new events, and puts each at the end of its line.
    pub fn push(&mut self, mut rows: Vec<EventRow>, records: &'a [Record]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.backend.lock_events()?;
        let ids = self.backend.draw(Counter::Events, rows.len())?;
        self.records.extend(ids.iter().copied().zip(records));
        let fronts = self.fronts(&rows)?;
        let stored: HashSet<_> = fronts.iter().map(EventRow::line).collect();
        let mut taken = stored.clone();
        taken.reserve(rows.len());
        let firsts: Vec<bool> =
            rows.iter().map(|row| row.instance.is_none() || taken.insert(row.line())).collect();
        for ((row, id), is_first) in rows.iter_mut().zip(ids).zip(firsts) {
            (row.id, row.status) =
                (id, if is_first { RowStatus::Ready } else { RowStatus::Queued });
            self.count(row, 1);
        }
        let behind: Vec<_> = rows.extract_if(.., |row| stored.contains(&row.line())).collect();
        self.fresh = rows;
        self.backend.insert_events(&behind)
    }

    /// The oldest events of these workflows that one claim may have, in order.
    pub fn available(&mut self, workflows: &[&str], most: usize) -> Result<Vec<EventRow>> {
        if workflows.is_empty() {
            return Ok(Vec::new());
        }
        self.backend.lock_events()?;
        let mut rows = self.backend.events(SelectEvents::Ready { workflows, most })?;
        // The cap keeps a claim from reading many long lines whole.
        let each = most.min(4 * most / rows.len().max(1));
        rows.extend(self.of_lines(&rows, |lines| SelectEvents::Queued { lines, each })?);
        rows.sort_unstable_by_key(|row| row.id);
        rows.truncate(most);
        if is_cut(&rows) {
            return Ok(rows);
        }

        let wanted: HashSet<&str> = workflows.iter().copied().collect();
        let mut open = HashSet::default();
        let fresh = self.fresh.iter().filter(|row| match row.status {
            RowStatus::Ready if wanted.contains(row.workflow.as_str()) => {
                open.insert(row.line());
                true
            }
            RowStatus::Queued => open.contains(&row.line()),
            _ => false,
        });
        rows.extend(fresh.take(most - rows.len()).cloned());
        Ok(rows)
    }

    /// An event as a worker gets it.
    pub fn delivery(&self, row: &EventRow) -> Delivery {
        match self.records.get(&row.id) {
            Some(&record) => Delivery::new(row, record.clone()),
            None => Delivery::of(row),
        }
    }

    /// Leases the first so many of what [`EventQueue::available`] gave.
    pub fn lease(&mut self, rows: &mut [EventRow], lease: Duration) -> Result<()> {
        let mut stored = 0;
        for row in rows.iter_mut() {
            row.attempt += 1;
            (row.status, row.until) = (RowStatus::Leased, self.deadline(lease));
            match self.fresh.binary_search_by_key(&row.id, |fresh| fresh.id) {
                Ok(place) => {
                    let fresh = &mut self.fresh[place];
                    (fresh.attempt, fresh.status, fresh.until) =
                        (row.attempt, row.status, row.until);
                }
                Err(_) => stored += 1,
            }
        }
        self.backend.update_events(&rows[..stored])
    }

    /// Whether a claim that found nothing before this transaction could find something now.
    pub fn has_news(&self) -> bool {
        self.has_freed || self.fresh.iter().any(|row| row.status == RowStatus::Ready)
    }

    fn fronts(&mut self, rows: &[EventRow]) -> Result<Vec<EventRow>> {
        self.of_lines(rows, |lines| SelectEvents::Front(lines))
    }

    /// Loads events from the lines of these.
    fn of_lines(
        &mut self,
        rows: &[EventRow],
        select: impl for<'l> Fn(&'l [Line<'l>]) -> SelectEvents<'l>,
    ) -> Result<Vec<EventRow>> {
        match &lines(rows)[..] {
            [] => Ok(Vec::new()),
            lines => self.backend.events(select(lines)),
        }
    }

    fn deadline(&mut self, after: Duration) -> Option<Instant> {
        let until = i64::try_from(after.as_millis()).ok().and_then(|it| self.now.checked_add(it));
        let until = until.unwrap_or(Instant::MAX);
        self.soonest = Some(self.soonest.map_or(until, |soonest| soonest.min(until)));
        Some(until)
    }

    fn count(&mut self, row: &EventRow, change: i64) {
        *self.totals.entry(row.workflow.clone()).or_default().of(row.status) += change;
    }
}

fn lines(rows: &[EventRow]) -> Vec<Line<'_>> {
    let mut seen = HashSet::with_capacity_and_hasher(rows.len(), Default::default());
    rows.iter().filter_map(EventRow::line).filter(|line| seen.insert(*line)).collect()
}

fn backoff(attempt: i64) -> Duration {
    Duration::from_secs(1 << (attempt - 1).clamp(0, 12)).min(LONGEST_BACKOFF)
}
