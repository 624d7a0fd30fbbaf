//! The thread that owns the store. It sleeps until a job or the next deadline comes.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::error::{CallError, CallErrorKind};
use super::job::{Job, Message, Work};
use super::meter::Meter;
use crate::store::{Delivery, Error, LeaseChange, Results, Round, Store, log_firings};

/// The longest sleep. It bounds how late a step of the clock, the timers of a server that died, or
/// a database that is back are noticed.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);

/// How long a job may wait for its turn.
const LONGEST_QUEUE: Duration = Duration::from_secs(20);

/// A transaction takes no further requests once it has this many commands, or this many ids.
const FULL_GROUP: usize = 1_000;

/// After commands have taken this long, what is due gets a transaction of its own.
const SLOW: Duration = Duration::from_millis(50);

/// While claims of these sizes drain a backlog, firing waits a moment for the next one. Its events
/// are then written once, already leased.
const LARGE_CLAIMS: RangeInclusive<usize> = 256..=4_096;
const LINGER: Duration = Duration::from_millis(25);

/// What others can see of the thread.
#[derive(Clone, Debug)]
pub(super) struct Health {
    /// When it last came to the end of a transaction, in whichever way.
    pub moved: Instant,
    /// Why timers do not fire.
    pub error: Option<String>,
}

pub(super) struct Worker {
    store: Store,
    meter: Meter,
    health: Arc<Mutex<Health>>,
    commands: VecDeque<Job>,
    /// Workers have a lane of their own, so that no flood of commands keeps events from them.
    acks: VecDeque<Job>,
    looks: VecDeque<Job>,
    /// Claims that have found nothing yet, oldest first.
    claims: Vec<Job>,
    may_wait: bool,
    next_upkeep: Instant,
    /// The waiting claims must look, even if this server makes no events.
    must_claim: bool,
    commands_were_slow: bool,
    /// About how many events are ready, as far as this server has made them.
    unclaimed: usize,
    /// Due timers wait for the next claim.
    is_lingering: bool,
}

impl Worker {
    pub fn new(store: Store, health: Arc<Mutex<Health>>) -> Self {
        Self {
            store,
            meter: Meter::default(),
            health,
            commands: VecDeque::new(),
            acks: VecDeque::new(),
            looks: VecDeque::new(),
            claims: Vec::new(),
            may_wait: true,
            next_upkeep: Instant::now(),
            must_claim: false,
            commands_were_slow: false,
            unclaimed: 0,
            is_lingering: false,
        }
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        loop {
            let is_idle = self.commands.is_empty() && self.acks.is_empty() && self.looks.is_empty();
            let first =
                messages.recv_timeout(if is_idle { self.time_to_sleep() } else { Duration::ZERO });
            for message in first.into_iter().chain(messages.try_iter()) {
                match message {
                    Message::Job(job) => self.enqueue(job),
                    Message::News => self.must_claim = true,
                    Message::StopWaiting => self.may_wait = false,
                    Message::Stop => return,
                }
            }
            // Events that went to a caller who has hung up would be stuck until their lease ends.
            self.claims.retain(|claim| !claim.is_abandoned());
            let is_due = self.time_to_sleep().is_zero();
            let mut jobs = take_group(&mut self.acks, FULL_GROUP);
            if !(std::mem::take(&mut self.commands_were_slow) && is_due) {
                jobs.extend(take_group(&mut self.commands, FULL_GROUP));
            }
            if is_due || !jobs.is_empty() {
                self.serve(jobs);
            }
            if let Some(Job { work: Work::Look(look), .. }) = take_group(&mut self.looks, 1).pop() {
                look(Ok((&mut self.store, &self.meter)));
            }
        }
    }

    fn enqueue(&mut self, job: Job) {
        match job.work {
            Work::Apply(..) | Work::Show(..) => self.commands.push_back(job),
            Work::Ack(..) | Work::Lease(..) => self.acks.push_back(job),
            Work::Look(_) => self.looks.push_back(job),
            Work::Claim(..) => {
                self.must_claim = true;
                self.claims.push(job);
            }
        }
    }

    fn time_to_sleep(&self) -> Duration {
        if self.must_claim && !self.claims.is_empty() {
            return Duration::ZERO;
        }
        let now = Instant::now();
        let claims = self.claims.iter().map(|claim| self.time_left(claim, now));
        claims.fold(self.next_upkeep.saturating_duration_since(now), Duration::min)
    }

    fn time_left(&self, job: &Job, now: Instant) -> Duration {
        match job.work {
            Work::Claim(_, wait, _) if self.may_wait => wait.saturating_sub(now - job.since),
            _ => Duration::ZERO,
        }
    }

    fn serve(&mut self, mut jobs: Vec<Job>) {
        let others = jobs.len();
        jobs.extend(std::mem::take(&mut self.claims).into_iter().filter_map(admit));
        let upkeep = Instant::now() >= self.next_upkeep || self.is_lingering && jobs.len() > others;
        let Err(error) = self.transact(&mut jobs, upkeep) else { return };

        // One request may be to blame, and on a full disk those that free room must get through.
        let was_alone = !upkeep && jobs.len() == 1;
        let mut verdict = Some(error).filter(|error| was_alone || !is_particular(error));
        let claims = jobs.split_off(others);
        for mut jobs in jobs.into_iter().map(|job| vec![job]).chain([claims]) {
            let outcome = match &verdict {
                _ if jobs.is_empty() => continue,
                Some(error) => Err(error.clone()),
                None => self.transact(&mut jobs, false),
            };
            if let Err(error) = outcome {
                jobs.into_iter().for_each(|job| job.fail(error.clone().into()));
                verdict = verdict.or(Some(error).filter(|error| !is_particular(error)));
            }
        }
        if upkeep {
            self.next_upkeep = Instant::now() + LONGEST_SLEEP;
        }
    }

    /// Runs one transaction. Only once that is durable does it take the jobs and answer them.
    fn transact(&mut self, jobs: &mut Vec<Job>, upkeep: bool) -> Result<(), Error> {
        let began = Instant::now();
        let claims_found_nothing = !upkeep && !self.must_claim;
        let mut round =
            Round { upkeep, claims_found_nothing, is_bounded: true, ..Round::default() };
        for job in jobs.iter() {
            match &job.work {
                Work::Apply(batch, _) => {
                    round.requests.push(round.entries.len());
                    round.entries.extend(batch.rest());
                }
                Work::Show(id, _) => round.instances.push(id),
                Work::Ack(ids, _) => round.acks.push(ids),
                Work::Lease(ids, change, _) => round.leases.push((ids, change)),
                Work::Claim(claim, ..) => round.claims.push(claim),
                Work::Look(_) => {}
            }
        }
        let (has_commands, claims) = (!round.entries.is_empty(), round.claims.len());
        let wanted = round.claims.iter().map(|claim| claim.max).sum::<usize>();
        let is_large = LARGE_CLAIMS.contains(&wanted);
        round.slice =
            (self.is_lingering && is_large).then(|| wanted.saturating_sub(self.unclaimed).max(1));
        let results = self.store.run(&round);
        self.report(results.as_ref().err(), upkeep);
        let (mut results, took) = (results?, began.elapsed());

        self.commands_were_slow |= has_commands && took > SLOW;
        self.must_claim = (self.must_claim && claims == 0) || results.claims.len() < claims;
        if upkeep {
            self.next_upkeep = began + LONGEST_SLEEP;
        }
        if let Some(wait) = results.next_upkeep {
            self.next_upkeep = self.next_upkeep.min(began + wait.min(LONGEST_SLEEP));
        }
        let (made, claimed) =
            (std::mem::take(&mut results.events), results.claims.iter().map(Vec::len).sum());
        self.unclaimed = if claimed < wanted {
            0
        } else {
            (self.unclaimed + made.len()).saturating_sub(claimed)
        };
        if upkeep {
            let is_draining =
                is_large && claimed >= *LARGE_CLAIMS.start() && self.unclaimed < wanted;
            self.is_lingering = is_draining && results.next_upkeep == Some(Duration::ZERO);
            if self.is_lingering {
                self.next_upkeep = Instant::now() + LINGER;
            }
        }
        let took = took.as_millis() as i64;
        results.delays.iter().for_each(|delay| self.meter.fired(delay.saturating_add(took)));
        self.meter.commands += results.entries.len() as u64;
        self.answer(std::mem::take(jobs), results);
        log_firings(&made);
        Ok(())
    }

    /// Answers the jobs that the round has finished, and puts the others back.
    fn answer(&mut self, jobs: Vec<Job>, results: Results) {
        let (mut entries, mut claims) = (results.entries.into_iter(), results.claims.into_iter());
        let (mut acks, mut leases) = (results.acks.into_iter(), results.leases.into_iter());
        let (mut instances, mut unbegun) = (results.instances.into_iter(), Vec::new());
        for mut job in jobs {
            let is_waiting = !self.time_left(&job, Instant::now()).is_zero();
            let is_reached = entries.len() > 0;
            if let Work::Apply(batch, _) = &mut job.work {
                batch.record(entries.by_ref(), &job.ticket);
            }
            match job.work {
                Work::Apply(batch, reply) if batch.rest().is_empty() => {
                    _ = reply.send(Ok(batch.into_answer()));
                }
                // The rest of a costly request waits behind those that have had no turn.
                Work::Apply(..) if is_reached => self.commands.push_back(job),
                Work::Show(_, reply) if instances.len() > 0 => {
                    _ = reply.send(Ok(instances.next().flatten()));
                }
                Work::Apply(..) | Work::Show(..) | Work::Look(_) => unbegun.push(job),
                Work::Ack(_, reply) => _ = reply.send(Ok(acks.next().unwrap_or_default())),
                Work::Lease(.., reply) => _ = reply.send(Ok(leases.next().unwrap_or_default())),
                Work::Claim(claim, wait, reply) => {
                    // A lease that a stalled commit has used up may be another worker's by now.
                    let is_spent = results.lease_age > (claim.lease / 2).max(LONGEST_SLEEP * 2);
                    match claims.next().map(|events| if is_spent { Vec::new() } else { events }) {
                        Some(events) if !events.is_empty() || !is_waiting => {
                            self.meter.claimed += events.len() as u64;
                            if let Err(Ok(events)) = reply.send(Ok(events)) {
                                self.give_back(&events);
                            }
                        }
                        _ => self.claims.push(Job { work: Work::Claim(claim, wait, reply), ..job }),
                    }
                }
            }
        }
        unbegun.into_iter().rev().for_each(|job| self.commands.push_front(job));
    }

    /// Frees the events of a caller who hung up during the commit. Else their lease will.
    fn give_back(&mut self, events: &[Delivery]) {
        let ids: Vec<i64> = events.iter().map(|event| event.id).collect();
        _ = self.store.run(&Round { leases: vec![(&ids, &LeaseChange::Undo)], ..Round::default() });
        self.must_claim = true;
    }

    /// Logs changes only, so that an outage does not flood the log.
    fn report(&mut self, error: Option<&Error>, upkeep: bool) {
        self.meter.failures += u64::from(error.is_some());
        let error = error.map(Error::to_string);
        let mut health = self.health.lock().unwrap_or_else(PoisonError::into_inner);
        health.moved = Instant::now();
        if (error.is_some() || upkeep) && health.error != error {
            match &error {
                Some(error) => tracing::error!(error, "the store failed"),
                None => tracing::info!("the store works again"),
            }
            health.error = error;
        }
    }
}

/// Whether other work might succeed where this failed.
fn is_particular(error: &Error) -> bool {
    matches!(error, Error::Full | Error::Database(_) | Error::Invalid(_) | Error::Compile(_))
}

/// Takes jobs from the front of a lane until they have so many commands or ids.
fn take_group(lane: &mut VecDeque<Job>, full: usize) -> Vec<Job> {
    let (mut group, mut size) = (Vec::new(), 0);
    while let Some(job) = lane.pop_front_if(|_| size < full) {
        if !job.has_begun() && job.since.elapsed() > LONGEST_QUEUE {
            job.fail(CallErrorKind::Unavailable.error("the store has not got to this in time"));
        } else if let Some(job) = admit(job) {
            size += job.size().max(1);
            group.push(job);
        }
    }
    group
}

/// Passes a job on if it is still wanted, and there is room for its answer.
fn admit(job: Job) -> Option<Job> {
    let has_answer = !job.has_begun() && !matches!(job.work, Work::Ack(..) | Work::Lease(..));
    let room: Result<(), CallError> = if has_answer { job.ticket.check_room() } else { Ok(()) };
    match room {
        Ok(()) => Some(job).filter(|job| !job.is_abandoned()),
        Err(error) => {
            job.fail(error);
            None
        }
    }
}
