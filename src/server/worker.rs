//! The thread that owns the store. It sleeps until a request or the next deadline comes.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use tokio::sync::{oneshot, watch};

use super::metrics::Meter;
use crate::store::{Claim, Delivery, Entry, Error, Record, Round, Store, Stored};

/// The longest sleep. It bounds how late a step of the clock, the timers of a server that died, or
/// a database that is back are noticed.
const LONGEST_SLEEP: Duration = Duration::from_millis(250);

/// A transaction takes no further requests once it has this many commands and ids.
const FULL_GROUP: usize = 1_000;

pub(super) type Reply<T> = oneshot::Sender<Result<T, Error>>;

/// When the latest transaction went through, or why it did not.
pub(super) type Health = Result<Instant, String>;

type Look = Box<dyn FnOnce(&mut Store, &Meter) + Send>;

pub(super) enum Message {
    Job(Job),
    Claim(Waiting),
    Look(Look),
    /// Another server has made or freed events.
    News,
    StopWaiting,
    Stop,
}

pub(super) enum Job {
    Apply(Vec<Entry>, Reply<Vec<Vec<Record>>>),
    Show(String, Reply<Option<Stored>>),
    Ack(Vec<i64>, Reply<usize>),
}

pub(super) struct Waiting {
    pub claim: Claim,
    pub since: Instant,
    pub wait: Duration,
    pub reply: Reply<Vec<Delivery>>,
}

pub(super) struct Worker {
    store: Store,
    meter: Meter,
    health: watch::Sender<Health>,
    /// Claims that have found nothing yet, oldest first.
    waiting: Vec<Waiting>,
    may_wait: bool,
    next_upkeep: Instant,
    /// The waiting claims must look, even if this server makes no events.
    must_claim: bool,
}

impl Worker {
    pub fn new(store: Store, health: watch::Sender<Health>) -> Self {
        let (meter, waiting, now) = (Meter::default(), Vec::new(), Instant::now());
        Self { store, meter, health, waiting, may_wait: true, next_upkeep: now, must_claim: false }
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        loop {
            let (mut jobs, mut looks, mut size) = (Vec::new(), Vec::new(), 0);
            let first = messages.recv_timeout(self.time_to_sleep());
            for message in first.into_iter().chain(messages.try_iter()) {
                size += 1;
                match message {
                    Message::Job(job) => {
                        size += job.size();
                        jobs.push(job);
                    }
                    Message::Claim(claim) => {
                        self.waiting.push(claim);
                        self.must_claim = true;
                    }
                    Message::Look(look) => {
                        size += FULL_GROUP / 2;
                        looks.push(look);
                    }
                    Message::News => self.must_claim = true,
                    Message::StopWaiting => self.may_wait = false,
                    Message::Stop => return,
                }
                if size >= FULL_GROUP {
                    break;
                }
            }
            // Events that went to a caller who has hung up would be stuck until their lease ends.
            self.waiting.retain(|claim| !claim.reply.is_closed());
            if !jobs.is_empty() || self.time_to_sleep().is_zero() {
                self.serve(jobs);
            }
            for look in looks {
                look(&mut self.store, &self.meter);
            }
        }
    }

    fn time_to_sleep(&self) -> Duration {
        let now = Instant::now();
        if self.must_claim && !self.waiting.is_empty() {
            return Duration::ZERO;
        }
        let claims = self.waiting.iter().map(|claim| self.time_left(claim, now));
        claims.fold(self.next_upkeep.saturating_duration_since(now), Duration::min)
    }

    fn time_left(&self, claim: &Waiting, now: Instant) -> Duration {
        let wait = if self.may_wait { claim.wait } else { Duration::ZERO };
        wait.saturating_sub(now.saturating_duration_since(claim.since))
    }

    fn serve(&mut self, mut jobs: Vec<Job>) {
        let mut claims = std::mem::take(&mut self.waiting);
        let upkeep = Instant::now() >= self.next_upkeep;
        let Err(error) = self.transact(&mut jobs, &mut claims, upkeep) else { return };

        // One request may be to blame, so each gets a transaction of its own.
        let was_alone = !upkeep && jobs.len() + claims.len() == 1;
        let retries = !was_alone && matches!(error, Error::Full | Error::Database(_));
        let mut alone = |jobs: &mut Vec<Job>, claims: &mut Vec<Waiting>| {
            let outcome =
                if retries { self.transact(jobs, claims, false) } else { Err(error.clone()) };
            if let Err(error) = outcome {
                jobs.drain(..).for_each(|job| job.fail(error.clone()));
                claims.drain(..).for_each(|claim| _ = claim.reply.send(Err(error.clone())));
            }
        };
        jobs.into_iter().for_each(|job| alone(&mut vec![job], &mut Vec::new()));
        if !claims.is_empty() {
            alone(&mut Vec::new(), &mut claims);
        }
        if upkeep {
            self.next_upkeep = Instant::now() + LONGEST_SLEEP;
        }
    }

    /// Runs one transaction. Only once that is durable does it take the requests and answer them.
    fn transact(
        &mut self,
        jobs: &mut Vec<Job>,
        claims: &mut Vec<Waiting>,
        upkeep: bool,
    ) -> Result<(), Error> {
        let began = Instant::now();
        let mut round = Round { upkeep, ..Round::default() };
        for job in jobs.iter() {
            match job {
                Job::Apply(entries, _) => round.entries.extend(entries),
                Job::Show(id, _) => round.instances.push(id),
                Job::Ack(ids, _) => round.acks.push(ids),
            }
        }
        round.claims = claims.iter().map(|waiting| &waiting.claim).collect();
        round.claims_found_nothing = !upkeep && !self.must_claim;
        let results = self.store.run(&round).inspect_err(|error| {
            self.meter.failures += 1;
            self.report(Err(error.to_string()));
        })?;

        self.must_claim &= claims.is_empty();
        if upkeep {
            self.report(Ok(began));
            self.next_upkeep = began + LONGEST_SLEEP;
        }
        if let Some(wait) = results.next_upkeep {
            self.next_upkeep = self.next_upkeep.min(began + wait.min(LONGEST_SLEEP));
        }
        let took = began.elapsed().as_millis() as i64;
        results.delays.iter().for_each(|delay| self.meter.fired(delay.saturating_add(took)));
        self.meter.commands += results.entries.len() as u64;

        let mut entries = results.entries.into_iter();
        let (mut instances, mut acks) = (results.instances.into_iter(), results.acks.into_iter());
        for job in jobs.drain(..) {
            match job {
                Job::Apply(own, reply) => {
                    _ = reply.send(Ok(entries.by_ref().take(own.len()).collect()));
                }
                Job::Show(_, reply) => _ = reply.send(Ok(instances.next().flatten())),
                Job::Ack(_, reply) => _ = reply.send(Ok(acks.next().unwrap_or_default())),
            }
        }
        for (claim, events) in claims.drain(..).zip(results.claims) {
            self.meter.claimed += events.len() as u64;
            if events.is_empty() && !self.time_left(&claim, Instant::now()).is_zero() {
                self.waiting.push(claim);
            } else {
                _ = claim.reply.send(Ok(events));
            }
        }
        Ok(())
    }

    /// Logs changes only, so that an outage does not flood the log.
    fn report(&self, health: Health) {
        self.health.send_if_modified(|before| {
            match (&before, &health) {
                (Err(_), Ok(_)) => tracing::info!("the store works again"),
                (_, Err(error)) if *before != health => tracing::error!(error, "the store failed"),
                _ => {}
            }
            *before = health;
            // It is read on demand, so nobody needs waking.
            false
        });
    }
}

impl Job {
    fn size(&self) -> usize {
        match self {
            Self::Apply(entries, _) => entries.len(),
            Self::Show(..) => 1,
            Self::Ack(ids, _) => ids.len(),
        }
    }

    fn fail(self, error: Error) {
        match self {
            Self::Apply(_, reply) => _ = reply.send(Err(error)),
            Self::Show(_, reply) => _ = reply.send(Err(error)),
            Self::Ack(_, reply) => _ = reply.send(Err(error)),
        }
    }
}
