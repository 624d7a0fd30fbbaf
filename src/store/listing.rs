//! Lists and totals, for operators. No call looks at more than a slice of the rows.

use std::time::Duration;

use serde::Serialize;

use super::allowance::is_cut;
use super::backend::{Counts, InstanceRow, Select, SelectEvents};
use super::delivery::Delivery;
use super::driver::Store;
use super::error::{Error, Result};
use super::id::{is_id, key_after};
use super::stored::Stored;
use crate::base::diagnostic::quoted;
use crate::base::time::Instant;
use crate::runtime::{State, Token};

/// Rows that one call reads from an index at most.
const SLICE: usize = 500;

/// What to list. A list ignores the fields that do not apply to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    /// Only those of this workflow.
    pub workflow: Option<String>,
    /// Only instances in this state, or their timers.
    pub state: Option<State>,
    /// Only timers that are due before this.
    pub due_before: Option<Instant>,
    /// The dead events, in place of the others.
    pub dead: bool,
    /// The [`Page::next`] of the page before.
    pub after: Option<String>,
    /// How many at most. The default is 100.
    pub limit: usize,
}

impl Default for Filter {
    fn default() -> Self {
        Self { workflow: None, state: None, due_before: None, dead: false, after: None, limit: 100 }
    }
}

impl Filter {
    fn takes(&self, row: &InstanceRow) -> bool {
        self.takes_workflow(&row.workflow) && self.state.is_none_or(|state| state == row.state)
    }

    fn takes_workflow(&self, workflow: &str) -> bool {
        self.workflow.as_ref().is_none_or(|wanted| wanted == workflow)
    }

    fn cursor<'a, T>(&'a self, read: impl Fn(&'a str) -> Option<T>) -> Result<Option<T>> {
        let read = |after: &'a str| {
            read(after).filter(|_| !after.contains('\0')).ok_or_else(|| {
                Error::Invalid(format!("`after` must be a page's `next`, not {}", quoted(after)))
            })
        };
        self.after.as_deref().map(read).transpose()
    }

    /// Pages a slice whose rows each give their cursor and, if they are wanted, an item.
    fn page<T>(&self, rows: impl Iterator<Item = (String, Option<T>)>, has_more: bool) -> Page<T> {
        let mut page = Page { items: Vec::new(), next: None };
        for (cursor, item) in rows {
            if item.is_some() && page.items.len() >= self.limit.max(1) {
                return page;
            }
            page.items.extend(item);
            page.next = Some(cursor);
        }
        Page { next: page.next.filter(|_| has_more), ..page }
    }
}

/// A part of a list. It may be short or empty though more follows.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Page<T> {
    /// What was found.
    pub items: Vec<T>,
    /// The [`Filter::after`] that goes on from here, or `None` at the list's end.
    pub next: Option<String>,
}

/// A workflow that is deployed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DeployedWorkflow {
    /// Its name.
    pub workflow: String,
    /// Its latest version.
    pub version: u32,
    /// When that was deployed.
    pub deployed_at: Instant,
    /// The names of its timers.
    pub timers: Vec<String>,
    /// How many instances live.
    pub instances: i64,
    /// Why that version does not load. Its timers wait until a good one is deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// A timer that has a due time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PendingTimer {
    /// When it is due.
    pub due: Instant,
    /// Whether that time has passed, because its instance is halted or the store is behind.
    pub overdue: bool,
    /// Its workflow.
    pub workflow: String,
    /// Its instance. A `start` timer has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instance: Option<String>,
    /// Its instance's state.
    pub state: State,
    /// Its name.
    pub timer: String,
    /// The number of the pending occurrence.
    pub occurrence: u64,
    /// The activity that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub activity: Option<String>,
    /// The token which that activity was entered with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token: Option<Token>,
}

/// A store's totals.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// How many instances are in each state.
    pub instances: [(State, i64); 4],
    /// How many events are neither acknowledged nor dead.
    pub events: i64,
    /// How long the oldest of them has waited.
    pub oldest_event: Duration,
    /// How many events are dead.
    pub dead_events: i64,
    /// How long the timer that should fire next is overdue.
    pub behind: Duration,
    /// Each workflow's latest version.
    pub versions: Vec<(String, u32)>,
    /// How many workflows have a latest version that does not load.
    pub suspended: usize,
    /// Whether instances are still being moved to a new version.
    pub is_migrating: bool,
}

impl Store {
    /// Instances as they are stored, in order of id.
    pub fn instances(&mut self, filter: &Filter) -> Result<Page<Stored>, Error> {
        let from = filter.cursor(Some)?.map(key_after).unwrap_or_default();
        let only_halted = filter.state.is_some_and(|state| state != State::Running);
        let select = Select::ById { only_halted, from: &from, most: SLICE };
        let (rows, machine, now) = self.read(|backend, memo, now| {
            Ok((backend.instances(select)?, memo.catalogue.machine.clone(), now))
        })?;
        let has_more = rows.len() == SLICE || is_cut(&rows);
        let show = |row: InstanceRow| {
            let stored =
                || Stored::new((&row.workflow, &row.id), Stored::read(&row), &machine, now);
            (row.id.to_string(), (is_id(&row.id) && filter.takes(&row)).then(stored))
        };
        Ok(filter.page(rows.into_iter().map(show), has_more))
    }

    /// Pending timers, those of halted instances too. An instance's timers come together, and the
    /// instances in order of their earliest timer.
    pub fn timers(&mut self, filter: &Filter) -> Result<Page<PendingTimer>, Error> {
        let cursor = filter.cursor(|after| {
            let (due, rest) = after.split_once('.')?;
            let (shown, place) = rest.split_once('.')?;
            Some(((Instant(due.parse().ok()?), place.parse().ok()?), shown.parse().ok()?))
        })?;
        let (from, shown) = cursor.unwrap_or(((Instant(i64::MIN), 0), 0));
        let (lists, now) = self.read(|backend, _, now| {
            let is_wanted = |&halted: &bool| {
                filter.state.is_none_or(|state| (state != State::Running) == halted)
            };
            let lists = [false, true].into_iter().filter(is_wanted);
            let lists: Result<Vec<_>> =
                lists.map(|halted| backend.by_due(halted, from, SLICE)).collect();
            Ok((lists?, now))
        })?;
        // Past the end of a list that has more, the other would leave gaps.
        let unfinished = lists.iter().filter(|list| list.len() == SLICE || is_cut(list));
        let key = |row: &InstanceRow| (row.due.unwrap_or_default(), row.place);
        let end = unfinished.filter_map(|list| list.last()).map(key).min();
        let is_in_time = |due: Instant| filter.due_before.is_none_or(|before| due < before);
        let mut rows: Vec<_> = lists.into_iter().flatten().collect();
        rows.retain(|row| row.due.is_some_and(is_in_time) && end.is_none_or(|end| key(row) <= end));
        rows.sort_by_key(key);
        let timers = rows.iter().flat_map(|row| {
            let key = key(row);
            let cursor = move |count: usize| format!("{}.{count}.{}", key.0.0, key.1);
            let mut timers = if filter.takes(row) { timers_of(row, now) } else { Vec::new() };
            timers.retain(|timer| is_in_time(timer.due));
            let end = (cursor(timers.len()), None);
            let timers = timers.into_iter().zip(1..).skip(if key == from { shown } else { 0 });
            timers.map(move |(timer, count)| (cursor(count), Some(timer))).chain([end])
        });
        Ok(filter.page(timers, end.is_some_and(|(due, _)| is_in_time(due))))
    }

    /// The events that have not been acknowledged, oldest first. It claims none.
    pub fn events(&mut self, filter: &Filter) -> Result<Page<Delivery>, Error> {
        let id = filter.cursor(|after| after.parse().ok())?.unwrap_or(0);
        let rows = self.read(|backend, _, _| {
            backend.events(SelectEvents::After { id, dead: filter.dead, most: SLICE })
        })?;
        let has_more = rows.len() == SLICE || is_cut(&rows);
        let rows = rows.into_iter().map(|row| {
            (row.id.to_string(), filter.takes_workflow(&row.workflow).then(|| Delivery::of(&row)))
        });
        Ok(filter.page(rows, has_more))
    }

    /// The workflows that are deployed, in order of name.
    pub fn workflows(&mut self) -> Result<Vec<DeployedWorkflow>, Error> {
        self.read(|backend, memo, _| {
            let (totals, catalogue) = (backend.totals()?, &memo.catalogue);
            let workflows = catalogue.deployed().map(|(name, latest)| {
                let error = catalogue.suspension(name).map(|why| why.to_string());
                let version = catalogue.machine.latest(name).filter(|_| error.is_none());
                let timers = version.into_iter().flat_map(|it| it.workflow().timers());
                DeployedWorkflow {
                    workflow: name.to_owned(),
                    version: latest.number,
                    deployed_at: latest.at,
                    timers: timers.map(|timer| timer.name.to_string()).collect(),
                    instances: totals.get(name).map_or(0, |counts| counts.instances.iter().sum()),
                    error,
                }
            });
            Ok(workflows.collect())
        })
    }

    /// The totals, which take no longer for a million instances than for one.
    pub fn statistics(&mut self) -> Result<Statistics, Error> {
        self.read(|backend, memo, now| {
            let since = |then: Option<Instant>| {
                Duration::from_millis(then.map_or(0, |then| now.0.abs_diff(then.min(now).0)))
            };
            let first = backend.by_due(false, (Instant(i64::MIN), 0), 1)?.pop();
            let oldest = backend.events(SelectEvents::After { id: 0, dead: false, most: 1 })?.pop();
            let mut counts = Counts::default();
            backend.totals()?.values().for_each(|part| counts.add(part));
            let versions = memo.catalogue.deployed().map(|(name, it)| (name.into(), it.number));
            Ok(Statistics {
                instances: State::ALL.map(|state| (state, counts.instances[state as usize])),
                events: counts.events,
                oldest_event: since(oldest.map(|row| row.at)),
                dead_events: counts.dead,
                behind: since(first.and_then(|row| row.due)),
                versions: versions.collect(),
                suspended: memo.catalogue.suspended().len(),
                is_migrating: memo.is_sweeping(),
            })
        })
    }
}

/// A row's pending timers, the earliest first. A damaged row has none.
fn timers_of(row: &InstanceRow, now: Instant) -> Vec<PendingTimer> {
    let Ok(instance) = Stored::read(row) else { return Vec::new() };
    let pending = instance.timers().filter_map(|timer| {
        let due = timer.due?;
        Some(PendingTimer {
            due,
            overdue: due < now,
            workflow: row.workflow.to_string(),
            instance: is_id(&row.id).then(|| row.id.to_string()),
            state: row.state,
            timer: timer.timer.into(),
            occurrence: timer.occurrence,
            activity: timer.activity.map(|it| it.activity.into()),
            token: timer.activity.and_then(|it| it.token.cloned()),
        })
    });
    let mut pending: Vec<PendingTimer> = pending.collect();
    pending.sort_by_key(|timer| timer.due);
    pending
}
