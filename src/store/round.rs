//! One transaction that serves many callers, so that they share its one write to disk.

use std::collections::BTreeMap;
use std::time::Duration;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};

use super::allowance::{Allowance, is_cut, read_by_id};
use super::backend::{
    Backend, Changes, Counter, Counts, EventRow, InstanceRow, ReceiptRow, Select, Totals,
};
use super::catalogue::Catalogue;
use super::claims;
use super::clock::{WallClock, horizon};
use super::delivery::{Claim, Delivery, LeaseChange};
use super::deploy::Deployer;
use super::entry::{Entry, Task};
use super::error::Result;
use super::firing::Backlog;
use super::id::{holder_key, is_id};
use super::queue::EventQueue;
use super::record::Record;
use super::stored::Stored;
use super::sweep::Sweep;
use super::workspace::{Outbox, Workspace};
use crate::base::text::LineIndex;
use crate::base::time::{DAY, Instant, MINUTE};
use crate::runtime::{Action, OwnedEventKind, Rejection, RejectionCode, State};

/// Due instances, lapsed leases or old receipts that one round takes on top of one for each of its
/// entries. A backlog then cannot hold up commands, nor commands outrun the firing.
const SLICE: usize = 512;

/// The same, and the events of one claim, while the disk is full.
const CRAMPED_SLICE: usize = 16;

/// Work for [`Store::run`](super::Store::run), which does it in the order of these fields.
#[derive(Clone, Debug, Default)]
pub struct Round<'a> {
    /// Whether to fire some due timers, migrate some instances and forget some old commands' ids.
    pub upkeep: bool,
    /// How many due instances upkeep takes, if not the usual number.
    pub slice: Option<usize>,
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
    /// Others wait for the store, so the round may leave entries, instances and claims for a later
    /// one. It does the first of each.
    pub is_bounded: bool,
    /// Where each caller's entries begin. Only a costly caller's are cut in the middle.
    pub requests: Vec<usize>,
}

/// What a [`Round`] gave: an answer for each item of each of its lists, as far as it got.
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
    /// How much of the claims' leases was used up by the time of the commit.
    pub lease_age: Duration,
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
    pub backlog: Backlog,
    /// When old receipts were last all gone.
    pub tidied: Instant,
    pub max_attempts: Option<u32>,
    /// The disk was too full for this round, which is being tried again in a smaller size.
    pub is_cramped: bool,
}

impl Memo {
    /// So many, or as few as a full disk leaves room for.
    pub fn room_for(&self, wanted: usize) -> usize {
        wanted.min(if self.is_cramped { CRAMPED_SLICE } else { i32::MAX as usize / 4 })
    }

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

/// The rows that a round needs for the first `width` items of each of its lists.
struct Locked {
    receipts: Vec<ReceiptRow>,
    rows: Vec<InstanceRow>,
    width: usize,
}

impl Transaction<'_> {
    /// Does the round and commits it.
    pub fn run(mut self, clock: &mut WallClock) -> Result<Results> {
        let round = self.round;
        let (mut results, mut changes, mut totals) = <(Results, Changes, Totals)>::default();

        let watch = Allowance::start(true);
        if round.entries.iter().any(|entry| may_grow(entry)) {
            self.backend.hold_reserve()?;
        }
        let Locked { receipts, rows, width } = self.lock()?;
        // Read after any wait for locks, the time never runs backwards for an instance.
        let now = clock.now(self.backend)?;
        let mut space = Workspace::new(now, rows);
        space.rewinds = self.memo.sweep.as_ref().is_some_and(|sweep| sweep.rewinds);
        let mut is_behind = false;
        if round.upkeep {
            let (most, Memo { catalogue, backlog, .. }) = (
                self.memo.room_for(round.slice.unwrap_or(SLICE) + round.entries.len()),
                &mut *self.memo,
            );
            is_behind =
                backlog.fire(self.backend, catalogue, &mut space, most, round.is_bounded)?;
            changes.retired = self.migrate(&mut space, width);
            is_behind |= self.tidy(now, most)?;
        }
        results.entries = self.apply_entries(&mut space, width, receipts, &mut changes)?;
        let step = Allowance::start(round.is_bounded);
        for id in round.instances.iter().take(width) {
            space.open(id, &self.memo.catalogue);
            results.instances.push(space.show(id, &self.memo.catalogue.machine));
            if step.is_step_over() {
                break;
            }
        }
        space.write_to(&mut changes, &mut totals)?;
        self.backend.save(&changes)?;
        let Outbox { rows: new_rows, records } = space.outbox;
        results.delays = space.delays;

        // A lease begins when its event is handed out, however long the commands took.
        let later = if watch.is_step_over() { clock.now(self.backend)? } else { now };
        let leased = clock.still.is_none().then(std::time::Instant::now);
        let mut queue = EventQueue::new(self.backend, later, self.memo.max_attempts, &mut totals);
        let rewinds = round.upkeep && clock.has_returned;
        if rewinds {
            queue.end_after(horizon(now))?;
        }
        is_behind |= deliver(round, (new_rows, &records), &mut queue, self.memo, &mut results)?;
        let (news, soonest, died) = (queue.has_news(), queue.soonest, queue.finish()?);
        results.events = records;

        if rewinds {
            self.memo.catalogue.owes_sweep = true;
            self.memo.sweep = Sweep::begin(&mut self.memo.catalogue);
            self.memo.sweep.iter_mut().for_each(|sweep| sweep.rewinds = true);
        }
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
        clock.has_returned &= !rewinds;
        log(&round.entries[..results.entries.len()], &changes, &died);
        // Callers that wait get their answers first.
        if !round.is_bounded {
            log_firings(&results.events);
        }
        results.lease_age = leased.map(|then| then.elapsed()).unwrap_or_default();
        Ok(results)
    }

    /// Loads all that the round names and the sweep's next slice, at once and in order of id. If
    /// that is too much for a bounded round, it takes less of each list.
    fn lock(&mut self) -> Result<Locked> {
        let (round, Memo { catalogue, sweep, .. }) = (self.round, &mut *self.memo);
        if round.upkeep {
            *sweep = sweep.take().or_else(|| Sweep::begin(catalogue));
            sweep.iter_mut().try_for_each(|sweep| sweep.refill(self.backend))?;
        }
        let behind = sweep.as_ref().filter(|_| round.upkeep).map_or(&[][..], |it| &it.pending);
        let mut width = round.entries.len().max(round.instances.len()).max(behind.len());
        loop {
            let (entries, all) =
                (round.entries.iter().take(width), !round.is_bounded || width <= 1);
            // Receipts come first, so that whoever sees one also sees what its command did.
            let ids = entries.clone().filter_map(|entry| Some(entry.id.as_ref()?.0.as_str()));
            let receipts: Vec<ReceiptRow> = read_by_id(
                ids.collect(),
                all,
                |row: &ReceiptRow| &row.id,
                |ids| self.backend.receipts(ids),
            )?;

            let deployed = entries.clone().filter_map(|entry| entry.deployment());
            let holders: Vec<_> = deployed.flat_map(|it| it.workflows()).map(holder_key).collect();
            let named = entries.filter_map(|entry| match &entry.task {
                Task::Command(command) => Some(command.instance.as_str()),
                _ => None,
            });
            let named =
                named.chain(round.instances.iter().copied().take(width)).filter(|id| is_id(id));
            let own = holders.iter().chain(behind.iter().take(width)).map(CompactString::as_str);
            let read = |ids: &[&str]| self.backend.instances(Select::Ids(ids));
            let rows =
                read_by_id(named.chain(own).collect(), all, |row: &InstanceRow| &row.id, read)?;

            let fitted = match (is_cut(&receipts), is_cut(&rows)) {
                (true, _) if !all => receipts.len(),
                (_, true) if !all => rows.len(),
                _ => return Ok(Locked { receipts, rows, width }),
            };
            let most = (fitted.min(width) / 2).max(1);
            width = round
                .requests
                .iter()
                .copied()
                .rfind(|start| (1..=most).contains(start))
                .unwrap_or(most);
        }
    }

    /// Moves the sweep on, and gives the versions to retire if it is over.
    fn migrate(&mut self, space: &mut Workspace, width: usize) -> Vec<(CompactString, u32)> {
        let (Memo { catalogue, sweep, .. }, step) =
            (&mut *self.memo, Allowance::start(self.round.is_bounded));
        if let Some(sweep) = sweep {
            let locked = sweep.pending.iter().take(width).enumerate();
            let done = locked.take_while(|&(done, _)| done == 0 || !step.is_step_over());
            let done = done.map(|(_, id)| space.open(id, catalogue)).count();
            sweep.pending.drain(..done);
            sweep.spared.extend(space.stuck.iter().cloned());
        }
        sweep.take_if(|sweep| sweep.is_over()).map(|sweep| sweep.end(catalogue)).unwrap_or_default()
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
        width: usize,
        receipts: Vec<ReceiptRow>,
        changes: &mut Changes,
    ) -> Result<Vec<Vec<Record>>> {
        let (round, now) = (self.round, space.now);
        let entries = &round.entries[..width.min(round.entries.len())];
        let receipts: HashMap<&str, &ReceiptRow> =
            receipts.iter().map(|row| (&*row.id, row)).collect();
        let mut runs = match entries.iter().filter(|entry| may_begin_run(entry)).count() {
            0 => Vec::new().into_iter(),
            count => self.backend.draw(Counter::Runs, count)?.into_iter(),
        };
        let mut new_run = || runs.next().unwrap_or_default().unsigned_abs();
        let arriving: HashSet<&str> =
            entries.iter().filter_map(|it| it.deployment()).flat_map(|it| it.workflows()).collect();
        let mut new_receipts = BTreeMap::<&str, ReceiptRow>::new();
        let mut answers = Vec::with_capacity(entries.len());
        space.reserve(entries.len());
        let step = Allowance::start(round.is_bounded);
        let (mut request, mut starts) =
            (step, round.requests.iter().skip_while(|&&it| it == 0).peekable());
        for (index, &entry) in entries.iter().enumerate() {
            if std::iter::from_fn(|| starts.next_if_eq(&&index)).count() > 0 {
                if step.is_step_over() {
                    break;
                }
                request = Allowance::start(round.is_bounded);
            } else if index > 0 && request.is_request_over() {
                break;
            }
            let id = entry.id.as_ref().map(|(id, _)| id.as_str());
            if let Some(first) =
                id.and_then(|id| receipts.get(id).copied().or(new_receipts.get(id)))
            {
                answers.push(repeat(entry, first, now));
                continue;
            }
            for workflow in entry.deployment().into_iter().flat_map(|it| it.workflows()) {
                space.open(&holder_key(workflow), &self.memo.catalogue);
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

fn may_grow(entry: &Entry) -> bool {
    !matches!(&entry.task, Task::Command(it) if matches!(it.action, Action::Complete | Action::Abort))
}

fn may_begin_run(entry: &Entry) -> bool {
    let Task::Command(command) = &entry.task else { return false };
    matches!(command.action, Action::Start { .. } | Action::Schedule { .. } | Action::Restart)
}

/// Does the round's work on events, and tells whether lapsed leases are left over.
fn deliver<'a>(
    round: &Round<'_>,
    (new, records): (Vec<EventRow>, &'a [Record]),
    queue: &mut EventQueue<'a>,
    memo: &Memo,
    results: &mut Results,
) -> Result<bool> {
    let mut deleted = queue.acknowledge(round.acks.concat())?;
    let own = |ids: &&[i64]| ids.iter().filter(|id| deleted.remove(id)).count();
    results.acks = round.acks.iter().map(own).collect();
    for (ids, change) in &round.leases {
        results.leases.push(queue.change(ids, change)?);
    }
    let must_look = !round.claims.is_empty() && !round.claims_found_nothing;
    let wanted = round.claims.iter().map(|claim| claim.max).max().unwrap_or_default();
    let is_behind = (must_look || round.upkeep && memo.max_attempts.is_some())
        && queue.end_lapsed(memo.room_for(wanted.max(SLICE)))?;
    queue.push(new, records)?;
    results.claims = match must_look || queue.has_news() {
        true => claims::serve(
            &round.claims,
            memo.room_for(usize::MAX),
            queue,
            &memo.catalogue,
            round.is_bounded,
        )?,
        false => vec![Vec::new(); round.claims.len()],
    };
    Ok(is_behind)
}

/// Whoever runs a bounded round does this afterwards.
pub(crate) fn log_firings(events: &[Record]) {
    for event in events {
        if let OwnedEventKind::Fired { timer, occurrence, due, .. } = &event.kind {
            let (workflow, instance) = (event.workflow.as_deref(), event.instance.as_deref());
            tracing::info!(workflow, instance, timer, occurrence, %due, "fired");
        }
    }
}

/// Tells of what is durable now.
fn log(entries: &[&Entry], changes: &Changes, died: &[EventRow]) {
    for row in &changes.versions {
        match row.bundle {
            Some(_) => tracing::info!(workflow = row.workflow, version = row.number, "deployed"),
            None => tracing::info!(workflow = row.workflow, "undeployed"),
        }
    }
    // A file's warnings are shown by whoever read it.
    let sent = entries.iter().filter_map(|entry| entry.deployment());
    for deployment in sent.filter(|it| it.file.is_none() && !it.warnings.diagnostics.is_empty()) {
        let (workflow, lines) =
            (deployment.workflows().next(), LineIndex::new(&deployment.warnings.source));
        for warning in &deployment.warnings.diagnostics {
            let (code, (line, _)) = (warning.code.name, lines.position(warning.span.start));
            tracing::warn!(workflow, code, line, "{}; {}", warning.message, warning.help);
        }
    }
    for EventRow { id, workflow, instance, attempt, error, .. } in died {
        let (workflow, instance) = (workflow.as_str(), instance.as_deref());
        tracing::warn!(id, workflow, instance, attempt, error, "an event is dead");
    }
}
