//! One transaction that serves many callers, so that they share its one write to disk.

use std::collections::BTreeMap;
use std::time::Duration;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::backend::{
    Backend, Changes, Counter, Counts, EventRow, InstanceRow, ReceiptRow, Select, Totals,
};
use super::catalogue::Catalogue;
use super::clock::Clock;
use super::delivery::{Claim, Delivery, LeaseChange};
use super::deploy::Deployer;
use super::entry::{Entry, Task};
use super::error::Result;
use super::history::History;
use super::id::{holder_key, is_id};
use super::queue::Queue;
use super::record::Record;
use super::stored::Stored;
use super::sweep::Sweep;
use super::workspace::Workspace;
use crate::base::text::LineIndex;
use crate::base::time::{DAY, Instant, MINUTE};
use crate::runtime::{Action, OwnedEvent, OwnedEventKind, Rejection, RejectionCode, State};

/// Due instances, lapsed leases or old receipts that one round takes on top of one for each of its
/// entries. A backlog then cannot hold up commands, nor commands outrun the firing.
const SLICE: usize = 512;

/// Instances that a claim reads at once for their contexts, each of which may be large.
const CONTEXTS_AT_ONCE: usize = 32;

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
    /// The ids of events to release or to keep for longer.
    pub leases: Vec<(&'a [i64], &'a LeaseChange)>,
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
    /// How many events of each list were released or extended.
    pub leases: Vec<usize>,
    /// The events of each claim, oldest first.
    pub claims: Vec<Vec<Delivery>>,
    /// The new events that workers will get.
    pub events: Vec<Record>,
    /// The milliseconds by which each stored timer that fired was late.
    pub delays: Vec<i64>,
    /// How long from the round's moment until a timer is due, a lease ends or other upkeep is
    /// needed. A round without upkeep knows only of its own timers and leases.
    pub next_upkeep: Option<Duration>,
}

impl Round<'_> {
    pub(super) fn is_exclusive(&self) -> bool {
        self.entries.iter().any(|it| matches!(it.task, Task::Deploy(_) | Task::Undeploy(_)))
    }
}

/// What a store carries from one transaction to the next. A copy undoes one that fails.
#[derive(Clone, Debug)]
pub(super) struct Memo {
    pub catalogue: Catalogue,
    pub sweep: Option<Sweep>,
    /// When old receipts were last all gone.
    pub tidied: Instant,
    pub max_attempts: Option<u32>,
}

impl Memo {
    pub fn is_sweeping(&self) -> bool {
        self.catalogue.owes_sweep || self.sweep.is_some()
    }
}

/// A round in progress, inside a transaction that has begun.
pub(super) struct Transaction<'a> {
    pub backend: &'a mut dyn Backend,
    pub memo: &'a mut Memo,
    pub round: &'a Round<'a>,
}

impl Transaction<'_> {
    /// Does the round and commits it.
    pub fn run(mut self, clock: &mut Clock) -> Result<Results> {
        let round = self.round;
        let (mut results, mut changes, mut totals) = <(Results, Changes, Totals)>::default();

        // Receipts come before instances, so that whoever sees one also sees what its command did.
        let receipts = self.receipts()?;
        let rows = self.lock_instances()?;
        // Read after any wait for locks, the time never runs backwards for an instance.
        let now = clock.now(self.backend)?;
        let most = SLICE + round.entries.len();
        let except = &self.memo.catalogue.suspended();
        let due = match round.upkeep {
            true => self.backend.instances(Select::Due { now, except, most })?,
            false => Vec::new(),
        };
        let mut is_behind = due.len() == most;

        let mut space = Workspace::new(now);
        for row in due.into_iter().chain(rows) {
            space.admit(row, &self.memo.catalogue);
        }
        if round.upkeep {
            changes.retired = self.end_slice(&space.stuck);
            is_behind |= self.tidy(now, most)?;
        }
        results.entries = self.apply_entries(&mut space, receipts, &mut changes, now)?;
        results.instances = round.instances.iter().map(|id| space.show(id)).collect();
        space.write_to(&mut changes, &mut totals)?;
        self.backend.save(&changes)?;
        (results.delays, results.events) = (space.delays, space.outbox.records);

        let mut queue = Queue::new(self.backend, now, self.memo.max_attempts, &mut totals);
        is_behind |= deliver(round, space.outbox.rows, &mut queue, self.memo, &mut results)?;
        let (news, soonest, died) = (queue.has_news(), queue.soonest, queue.finish()?);

        let next = if is_behind || self.memo.is_sweeping() {
            Some(now)
        } else if round.upkeep {
            self.backend.next_deadline(now)?
        } else {
            let rows = changes.inserted.iter().chain(&changes.updated);
            let dues = rows.filter(|row| row.state == State::Running).map(|row| row.due);
            dues.chain([soonest]).flatten().min()
        };
        results.next_upkeep = next.map(|at| Duration::from_millis(at.0.abs_diff(now.0)));
        totals.retain(|_, change| *change != Counts::default());
        self.backend.commit(&totals, news)?;
        log(round, &changes, &results.events, &died);
        Ok(results)
    }

    fn receipts(&mut self) -> Result<HashMap<CompactString, ReceiptRow>> {
        let ids = self.round.entries.iter().filter_map(|entry| entry.id.as_ref());
        let ids: Vec<&str> = ids.map(|(id, _)| id.as_str()).collect();
        let found = if ids.is_empty() { Vec::new() } else { self.backend.receipts(&ids)? };
        Ok(found.into_iter().map(|row| (row.id.clone(), row)).collect())
    }

    /// Loads all that the round names and the sweep's next slice, at once and in order of id.
    fn lock_instances(&mut self) -> Result<Vec<InstanceRow>> {
        let Memo { catalogue, sweep, .. } = self.memo;
        let mut own = Vec::new();
        if self.round.upkeep {
            *sweep = sweep.take().or_else(|| Sweep::begin(catalogue));
            own = sweep.as_mut().map_or(Ok(own), |sweep| sweep.next_slice(self.backend))?;
        }
        let mut ids = self.round.instances.clone();
        for entry in &self.round.entries {
            match &entry.task {
                Task::Command(command) => ids.push(&command.instance),
                Task::Deploy(deployment) => own.extend(deployment.workflows().map(holder_key)),
                Task::Undeploy(_) | Task::Nothing => {}
            }
        }
        ids.retain(|id| is_id(id));
        ids.extend(own.iter().map(CompactString::as_str));
        ids.sort_unstable();
        ids.dedup();
        if ids.is_empty() { Ok(Vec::new()) } else { self.backend.instances(Select::Ids(&ids)) }
    }

    /// Gives the versions to retire, if the sweep is over.
    fn end_slice(&mut self, stuck: &[CompactString]) -> Vec<(CompactString, u32)> {
        let Memo { catalogue, sweep, .. } = self.memo;
        sweep.iter_mut().for_each(|sweep| sweep.spared.extend(stuck.iter().cloned()));
        sweep.take_if(|sweep| sweep.is_over).map(|sweep| sweep.end(catalogue)).unwrap_or_default()
    }

    /// Forgets commands' ids after a day, and tells whether more are left to forget.
    fn tidy(&mut self, now: Instant, most: usize) -> Result<bool> {
        if now.0.abs_diff(self.memo.tidied.0) < MINUTE as u64 {
            return Ok(false);
        }
        let has_more =
            self.backend.forget_receipts(Instant(now.0.saturating_sub(DAY)), most)? == most;
        if !has_more {
            self.memo.tidied = now;
        }
        Ok(has_more)
    }

    fn apply_entries(
        &mut self,
        space: &mut Workspace,
        receipts: HashMap<CompactString, ReceiptRow>,
        changes: &mut Changes,
        now: Instant,
    ) -> Result<Vec<Vec<Record>>> {
        let entries = &self.round.entries;
        let mut runs = match entries.iter().filter(|entry| may_begin_run(entry)).count() {
            0 => Vec::new().into_iter(),
            count => self.backend.draw(Counter::Runs, count)?.into_iter(),
        };
        let mut new_run = || runs.next().unwrap_or_default().unsigned_abs();
        let arriving: HashSet<&str> =
            entries.iter().filter_map(|it| it.deployment()).flat_map(|it| it.workflows()).collect();
        let mut new_receipts = BTreeMap::<&str, ReceiptRow>::new();
        let mut answers = Vec::with_capacity(entries.len());
        for &entry in entries {
            let id = entry.id.as_ref().map(|(id, _)| id.as_str());
            if let Some(first) = id.and_then(|id| receipts.get(id).or(new_receipts.get(id))) {
                answers.push(repeat(entry, first, now));
                continue;
            }
            let (backend, catalogue) = (&mut *self.backend, &mut self.memo.catalogue);
            let mut deployer = Deployer { backend, catalogue, space, changes, now };
            let answer = match &entry.task {
                Task::Command(command) => space.apply(command, &self.memo.catalogue, &mut new_run),
                Task::Deploy(deployment) => deployer.deploy(deployment, &arriving)?,
                Task::Undeploy(workflow) => deployer.undeploy(workflow)?,
                Task::Nothing => Vec::new(),
            };
            // Once the workflow is repaired, the same command must go through.
            let is_final = answer.last().and_then(Record::code) != Some(RejectionCode::Suspended);
            if let Some((id, digest)) = entry.id.as_ref().filter(|_| is_final) {
                let answer = answer.iter().flat_map(|record| [record.json(), "\n"]).collect();
                let row = ReceiptRow { id: id.clone(), at: now, digest: Some(*digest), answer };
                new_receipts.insert(id, row);
            }
            answers.push(answer);
        }
        changes.receipts = new_receipts.into_values().collect();
        Ok(answers)
    }
}

/// The answer to an entry whose id is known.
fn repeat(entry: &Entry, first: &ReceiptRow, now: Instant) -> Vec<Record> {
    if first.digest.is_none() || first.digest == entry.id.as_ref().map(|&(_, digest)| digest) {
        return first.answer.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    }
    let instance = match &entry.task {
        Task::Command(command) => Some(command.instance.as_str()),
        _ => None,
    };
    vec![Record::rejected(now, None, instance, &Rejection::IdReused { id: first.id.to_string() })]
}

fn may_begin_run(entry: &Entry) -> bool {
    let Task::Command(command) = &entry.task else { return false };
    matches!(command.action, Action::Start { .. } | Action::Restart)
}

/// Does the round's work on events, and tells whether lapsed leases are left over.
fn deliver(
    round: &Round<'_>,
    new: Vec<EventRow>,
    queue: &mut Queue<'_>,
    memo: &Memo,
    results: &mut Results,
) -> Result<bool> {
    let mut deleted = queue.acknowledge(&round.acks.concat())?;
    let own = |ids: &&[i64]| ids.iter().filter(|id| deleted.remove(id)).count();
    results.acks = round.acks.iter().map(own).collect();
    for (ids, change) in &round.leases {
        results.leases.push(queue.change(ids, change)?);
    }
    let must_look = !round.claims.is_empty() && !round.claims_found_nothing;
    let wanted = round.claims.iter().map(|claim| claim.max).max().unwrap_or_default();
    let is_behind = (must_look || round.upkeep && memo.max_attempts.is_some())
        && queue.end_lapsed(wanted.clamp(SLICE, i32::MAX as usize))?;
    queue.push(new)?;

    // Of many claims that wait for the same workflows, one finds out that nothing is left.
    let mut open: Vec<&str> = Vec::new();
    if !round.claims.is_empty() && (must_look || queue.has_news()) {
        open.extend(memo.catalogue.names());
    }
    for claim in &round.claims {
        let wants = |name: &&str| {
            claim.workflows.as_ref().is_none_or(|wanted| wanted.iter().any(|it| it == name))
        };
        let workflows: Vec<&str> = open.iter().copied().filter(wants).collect();
        let most = claim.max.min(i32::MAX as usize / 4);
        let mut rows = queue.available(&workflows, most)?;
        if rows.len() < most {
            open.retain(|name| !wants(name));
        }
        let mut events: Vec<Delivery> = rows.iter().map(Delivery::of).collect();
        if claim.context {
            add_contexts(&mut events, &rows, queue, &memo.catalogue)?;
            rows.truncate(events.len());
        }
        queue.lease(&mut rows, claim.lease)?;
        for (event, row) in events.iter_mut().zip(&rows) {
            (event.attempt, event.leased_until) = (row.attempt, row.until);
        }
        results.claims.push(events);
    }
    Ok(is_behind)
}

/// Tells of each event what its instance is like now. It drops the events past an answer's size.
fn add_contexts(
    events: &mut Vec<Delivery>,
    rows: &[EventRow],
    queue: &mut Queue<'_>,
    catalogue: &Catalogue,
) -> Result<()> {
    let (machine, mut bytes) = (&catalogue.machine, 0);
    let mut rest = std::mem::take(events).into_iter();
    for rows in rows.chunks(CONTEXTS_AT_ONCE) {
        let ids: Vec<&str> = rows.iter().filter_map(|row| row.instance.as_deref()).collect();
        let found = queue.backend.instances(Select::Unlocked(&ids))?;
        for (row, mut delivery) in rows.iter().zip(&mut rest) {
            let own = found.iter().find(|it| row.line() == Some((&it.workflow, &it.id)));
            match own.map(|own| (own, Stored::read(own))) {
                _ if row.instance.is_none() => {}
                None => delivery.stale = true,
                Some((_, Err(_))) => {}
                Some((own, Ok(instance))) => {
                    let (history, event) = (History::of(own), OwnedEvent::from(delivery.event));
                    delivery.stale =
                        history.is_stale(&event, row.stamp, &instance, machine, queue.now);
                    let context = instance.view("").context.cloned().unwrap_or_default();
                    bytes += context.json().len();
                    delivery.event = OwnedEvent { context: Some(context), ..event }.into();
                }
            }
            events.push(delivery);
            if bytes >= machine.limits().body_bytes {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Tells of what is durable now.
fn log(round: &Round<'_>, changes: &Changes, events: &[Record], died: &[EventRow]) {
    for row in &changes.versions {
        match row.bundle {
            Some(_) => tracing::info!(workflow = row.workflow, version = row.number, "deployed"),
            None => tracing::info!(workflow = row.workflow, "undeployed"),
        }
    }
    // A file's warnings are shown by whoever read it.
    let sent = round.entries.iter().filter_map(|entry| entry.deployment());
    for deployment in sent.filter(|it| it.file.is_none() && !it.warnings.diagnostics.is_empty()) {
        let (workflow, lines) =
            (deployment.workflows().next(), LineIndex::new(&deployment.warnings.source));
        for warning in &deployment.warnings.diagnostics {
            let (code, (line, _)) = (warning.code.name, lines.position(warning.span.start));
            tracing::warn!(workflow, code, line, "{}; {}", warning.message, warning.help);
        }
    }
    for event in events {
        if let OwnedEventKind::Fired { timer, occurrence, due, .. } = &event.kind {
            let (workflow, instance) = (event.workflow.as_deref(), event.instance.as_deref());
            tracing::info!(workflow, instance, timer, occurrence, %due, "fired");
        }
    }
    for EventRow { id, workflow, instance, attempt, error, .. } in died {
        let (workflow, instance) = (workflow.as_str(), instance.as_deref());
        tracing::warn!(id, workflow, instance, attempt, error, "an event is dead");
    }
}
