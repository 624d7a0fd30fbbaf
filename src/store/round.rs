//! One transaction that serves many callers, so that they share its one write to disk.

use std::collections::BTreeMap;
use std::time::Duration;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::backend::{Backend, Changes, Counts, InstanceRow, Lease, Select};
use super::catalogue::Catalogue;
use super::error::Result;
use super::messages::Task;
use super::workspace::{Workspace, holder_key, is_id};
use super::{Claim, Delivery, Deployment, Entry, Record, Stored};
use crate::base::time::{DAY, Instant, MINUTE};
use crate::runtime::{Action, State};

/// Due instances, or old receipts, that one round takes on top of one for each of its entries.
/// A backlog then cannot hold up commands, nor commands outrun the firing.
const SLICE: usize = 512;

/// Work for [`Store::run`](super::Store::run), which does it in the order of these fields.
#[derive(Clone, Debug, Default)]
pub struct Round<'a> {
    /// Whether to fire some due timers, migrate some instances and forget some old commands' ids.
    pub upkeep: bool,
    /// Commands and deploys.
    pub entries: Vec<&'a Entry>,
    /// The ids of instances to look at.
    pub instances: Vec<&'a str>,
    /// The ids of events to acknowledge, a list for each caller.
    pub acks: Vec<&'a [i64]>,
    /// Claims, of which the first is served first.
    pub claims: Vec<&'a Claim>,
    /// The claims have just found nothing, so try them only if this round makes or frees events.
    pub claims_found_nothing: bool,
}

/// What a [`Round`] gave: an answer for each item of each of its lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Results {
    /// The events that each entry caused.
    pub entries: Vec<Vec<Record>>,
    /// Each instance, if it exists.
    pub instances: Vec<Option<Stored>>,
    /// How many events of each list existed.
    pub acks: Vec<usize>,
    /// The events of each claim, oldest first.
    pub claims: Vec<Vec<Delivery>>,
    /// The milliseconds by which each stored timer that fired was late.
    pub delays: Vec<i64>,
    /// How long from the round's moment until a timer is due, a lease ends or other upkeep is
    /// needed. A round without upkeep knows only of its own timers and leases.
    pub next_upkeep: Option<Duration>,
}

impl Round<'_> {
    pub(super) fn deploys(&self) -> bool {
        self.entries.iter().any(|entry| matches!(entry.task, Task::Deploy(_)))
    }
}

/// A round in progress, inside a transaction that has begun.
pub(super) struct Transaction<'a, 'r> {
    pub backend: &'a mut dyn Backend,
    pub catalogue: &'a mut Catalogue,
    pub round: &'a Round<'r>,
    /// The time, if it is not the backend's.
    pub fixed_time: Option<Instant>,
    /// When old receipts were last all gone.
    pub tidied: &'a mut Instant,
}

impl<'r> Transaction<'_, 'r> {
    /// Does the round and commits it.
    pub fn run(mut self) -> Result<Results> {
        let round = self.round;
        let mut results = Results::default();
        let mut changes = Changes::default();

        // Receipts come before instances, so that whoever sees one also sees what its command did.
        let receipts = self.receipts()?;
        let rows = self.lock_instances()?;
        // Read after any wait for locks, the time never runs backwards for an instance.
        let now = self.fixed_time.map_or_else(|| self.backend.now(), Ok)?;
        let most = SLICE + round.entries.len();
        let due = match round.upkeep {
            true => self.backend.instances(Select::Due { now, most })?,
            false => Vec::new(),
        };
        let mut is_behind = due.len() == most;

        let mut space = Workspace::new(now);
        for row in due.into_iter().chain(rows) {
            space.admit(row, &self.catalogue.machine);
        }
        if round.upkeep {
            changes.retired = self.catalogue.end_slice(&space.damaged);
            is_behind |= self.tidy(now, most)?;
        }
        results.entries = self.apply_entries(&mut space, &receipts, &mut changes, now)?;
        results.instances = round.instances.iter().map(|id| space.show(id)).collect();
        results.delays = std::mem::take(&mut space.delays);
        let mut counts = space.write_to(&mut changes)?;
        self.backend.save(&changes, now)?;

        results.acks = self.acknowledge(&mut counts)?;
        let news = !changes.events.is_empty() || results.acks.iter().any(|&count| count > 0);
        results.claims = match round.claims_found_nothing && !news {
            true => vec![Vec::new(); round.claims.len()],
            false => self.claim(now)?,
        };
        let next = if is_behind || self.catalogue.is_sweeping() {
            Some(now)
        } else if round.upkeep {
            self.backend.next_deadline(now)?
        } else {
            let rows = changes.inserted.iter().chain(&changes.updated);
            let dues = rows.filter(|row| row.state == State::Running).map(|row| row.due);
            let leases = results.claims.iter().flatten().map(|event| event.leased_until);
            dues.chain(leases).flatten().min()
        };
        results.next_upkeep = next.map(|at| Duration::from_millis(at.0.abs_diff(now.0)));
        self.backend.commit(counts, news)?;
        for row in &changes.versions {
            tracing::info!(workflow = row.workflow, version = row.number, "deployed");
        }
        Ok(results)
    }

    fn receipts(&mut self) -> Result<HashMap<CompactString, String>> {
        let ids: Vec<&str> = self.round.entries.iter().filter_map(|it| it.id.as_deref()).collect();
        let found = if ids.is_empty() { Vec::new() } else { self.backend.receipts(&ids)? };
        Ok(found.into_iter().collect())
    }

    /// Loads all that the round names and the sweep's next slice, at once and in order of id.
    fn lock_instances(&mut self) -> Result<Vec<InstanceRow>> {
        let mut own = match self.round.upkeep {
            true => self.catalogue.next_slice(self.backend)?,
            false => Vec::new(),
        };
        let mut ids = self.round.instances.clone();
        for entry in &self.round.entries {
            match &entry.task {
                Task::Command(command) => ids.push(&command.instance),
                Task::Deploy(deployment) => own.extend(deployment.workflows().map(holder_key)),
            }
        }
        ids.retain(|id| is_id(id));
        ids.extend(own.iter().map(CompactString::as_str));
        ids.sort_unstable();
        ids.dedup();
        if ids.is_empty() { Ok(Vec::new()) } else { self.backend.instances(Select::Ids(&ids)) }
    }

    /// Forgets commands' ids after a day, and tells whether more are left to forget.
    fn tidy(&mut self, now: Instant, most: usize) -> Result<bool> {
        if now.0.abs_diff(self.tidied.0) < MINUTE as u64 {
            return Ok(false);
        }
        let has_more =
            self.backend.forget_receipts(Instant(now.0.saturating_sub(DAY)), most)? == most;
        if !has_more {
            *self.tidied = now;
        }
        Ok(has_more)
    }

    fn apply_entries(
        &mut self,
        space: &mut Workspace,
        receipts: &HashMap<CompactString, String>,
        changes: &mut Changes<'r>,
        now: Instant,
    ) -> Result<Vec<Vec<Record>>> {
        let entries = &self.round.entries;
        let mut runs = match entries.iter().filter(|entry| may_begin_run(entry)).count() {
            0 => Vec::new().into_iter(),
            count => self.backend.new_runs(count)?.into_iter(),
        };
        let mut new_run = || runs.next().unwrap_or_default().unsigned_abs();
        let mut new_receipts = BTreeMap::<&str, String>::new();
        let mut answers = Vec::with_capacity(entries.len());
        for &entry in entries {
            let id = entry.id.as_deref();
            if let Some(first) = id.and_then(|id| receipts.get(id).or(new_receipts.get(id))) {
                answers
                    .push(first.lines().filter_map(|line| Record::stored(line.into())).collect());
                continue;
            }
            let answer = match &entry.task {
                Task::Command(command) => {
                    space.apply(command, &self.catalogue.machine, &mut new_run)
                }
                Task::Deploy(deployment) => self.deploy(deployment, space, changes, now)?,
            };
            if let Some(id) = id {
                new_receipts.insert(id, answer.iter().flat_map(|it| [it.json(), "\n"]).collect());
            }
            answers.push(answer);
        }
        changes.receipts = new_receipts.into_iter().collect();
        Ok(answers)
    }

    fn deploy(
        &mut self,
        deployment: &Deployment,
        space: &mut Workspace,
        changes: &mut Changes<'_>,
        now: Instant,
    ) -> Result<Vec<Record>> {
        let mut answer = Vec::new();
        for workflow in &deployment.workflows {
            let is_unchanged = deployment.from_file
                && self.backend.last_file(&workflow.name)?.as_ref() == Some(&deployment.bundle);
            if !is_unchanged {
                changes.versions.push(self.catalogue.deploy(workflow, deployment, now));
                answer.extend(space.arm_start_timers(&workflow.name, &self.catalogue.machine));
            }
        }
        Ok(answer)
    }

    fn acknowledge(&mut self, counts: &mut Counts) -> Result<Vec<usize>> {
        let ids = self.round.acks.concat();
        let deleted = if ids.is_empty() { ids } else { self.backend.ack(&ids)? };
        counts.events -= deleted.len() as i64;
        let mut deleted: HashSet<i64> = deleted.into_iter().collect();
        let own = |ids: &&[i64]| ids.iter().filter(|id| deleted.remove(id)).count();
        Ok(self.round.acks.iter().map(own).collect())
    }

    fn claim(&mut self, now: Instant) -> Result<Vec<Vec<Delivery>>> {
        // Of many claims that wait for the same workflows, one finds out that nothing is left.
        let mut open: Vec<&str> = self.catalogue.latest().map(|(name, _)| name.as_str()).collect();
        let mut answers = Vec::with_capacity(self.round.claims.len());
        for claim in &self.round.claims {
            let wants = |name: &&str| {
                claim.workflows.as_ref().is_none_or(|wanted| wanted.iter().any(|it| it == name))
            };
            let workflows: Vec<&str> = open.iter().copied().filter(wants).collect();
            let millis = i64::try_from(claim.lease.as_millis()).unwrap_or(i64::MAX);
            let until = now.checked_add(millis).unwrap_or(Instant::MAX);
            let most = claim.max.min(i32::MAX as usize);
            let mut rows = match workflows.is_empty() {
                true => Vec::new(),
                false => self.backend.claim(Lease { workflows: &workflows, most, until }, now)?,
            };
            if rows.len() < most {
                open.retain(|name| !wants(name));
            }
            rows.sort_unstable_by_key(|row| row.id);
            answers.push(rows.into_iter().map(Delivery::of).collect());
        }
        Ok(answers)
    }
}

fn may_begin_run(entry: &Entry) -> bool {
    let Task::Command(command) = &entry.task else { return false };
    matches!(command.action, Action::Start { .. } | Action::Restart)
}
