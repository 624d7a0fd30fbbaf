//! A store's front door: opening one, and running its transactions.

use std::fmt;
use std::time::Duration;

use super::backend::{Backend, Select, Totals, VersionRow};
use super::catalogue::Catalogue;
use super::clock::WallClock;
use super::delivery::{Claim, Delivery, LeaseChange, Release};
use super::deployment::{Deployment, upgrade_bundles};
use super::entry::{Entry, Task};
use super::error::{Error, Result};
use super::history::History;
use super::id::holder_key;
use super::memory::Memory;
use super::record::Record;
use super::round::{Memo, Results, Round, Transaction};
use super::stored::Stored;
use crate::Engine;
use crate::base::time::{DAY, Instant};
use crate::import::{Loader, Options};
use crate::runtime::Rejection;

/// How often a transaction is tried while other servers get in its way.
const ATTEMPTS: usize = 8;

/// Workflow instances, their timers and the events that wait for the host. See [the module](super).
pub struct Store {
    backend: Box<dyn Backend>,
    memo: Memo,
    clock: WallClock,
    engine: Engine,
    /// What the command line says of every text that is deployed.
    pub(crate) options: Options,
    name: String,
}

impl Store {
    /// A store that lasts as long as this value, for tests. `engine` compiles what is deployed.
    pub fn memory(engine: Engine) -> Self {
        Self::over(Box::new(Memory::default()), "memory".to_owned(), engine)
    }

    /// Opens or creates a SQLite file, and keeps other stores out of it until it is dropped.
    ///
    /// # Errors
    /// A file that is in use, of a later release or not a store is refused untouched.
    #[cfg(feature = "sqlite")]
    pub fn sqlite(path: impl AsRef<std::path::Path>, engine: Engine) -> Result<Self, Error> {
        Self::over_sqlite(path.as_ref(), engine)?.loaded()
    }

    #[cfg(feature = "sqlite")]
    pub(super) fn over_sqlite(path: &std::path::Path, engine: Engine) -> Result<Self> {
        let backend = super::sqlite::Sqlite::open(path)?;
        Ok(Self::over(Box::new(backend), path.display().to_string(), engine))
    }

    /// Connects to PostgreSQL, and creates the tables if they are missing. Any number of stores
    /// may share them. After a lost connection, the next call connects again.
    ///
    /// # Errors
    /// Fails for a bad URL, a database that cannot be reached, or tables of a later release.
    #[cfg(feature = "postgres")]
    pub fn postgres(url: &str, engine: Engine) -> Result<Self, Error> {
        Self::over_postgres(url, engine)?.loaded()
    }

    #[cfg(feature = "postgres")]
    pub(super) fn over_postgres(url: &str, engine: Engine) -> Result<Self> {
        let backend = super::postgres::Postgres::open(url)?;
        let name = backend.name();
        Ok(Self::over(Box::new(backend), name, engine))
    }

    pub(super) fn over(backend: Box<dyn Backend>, name: String, engine: Engine) -> Self {
        let catalogue = Catalogue::new(&engine);
        let memo = Memo {
            catalogue,
            sweep: None,
            backlog: Default::default(),
            tidied: Instant::MIN,
            max_attempts: None,
            is_cramped: false,
        };
        Self {
            backend,
            memo,
            clock: WallClock::default(),
            engine,
            options: Options::default(),
            name,
        }
    }

    /// Compiles what is stored.
    pub(super) fn loaded(mut self) -> Result<Self> {
        let bundles = self.attempt(false, |store, _| store.backend.bundles());
        self.backend.rollback();
        if bundles?.iter().any(|row| row.digest.is_none()) {
            self.attempt(true, |Self { backend, engine, .. }, _| {
                upgrade_bundles(&mut **backend, engine)?;
                backend.commit(&Totals::new(), false)
            })?;
        }
        // Start timers tell cheaply whether the clock was far ahead in an earlier process.
        self.clock.has_returned = self.read(|backend, memo, now| {
            let keys: Vec<_> = memo.catalogue.deployed().map(|it| holder_key(it.0)).collect();
            let holders = backend
                .instances(Select::Unlocked(&Vec::from_iter(keys.iter().map(|key| &**key))))?;
            Ok(holders.iter().any(|row| History::of(row).passes(Instant(now.0 + DAY))))
        })?;
        Ok(self)
    }

    /// The engine that compiles what is deployed.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Stops the store's clock at this time. Otherwise it is the system's, or PostgreSQL's.
    /// [`Entry::advance`] moves it on, and fires what is due on the way.
    pub fn set_time(&mut self, now: Instant) {
        self.clock = WallClock::stopped_at(now);
    }

    /// The time at which the clock has been stopped, if it has.
    pub fn still_time(&self) -> Option<Instant> {
        self.clock.still
    }

    /// Makes an event dead once so many attempts have ended in a release or a lapsed lease. By
    /// default it is tried for ever.
    pub fn set_max_attempts(&mut self, attempts: Option<u32>) {
        self.memo.max_attempts = attempts;
    }

    /// Deploys the text of a timer file or BPMN. For one that names other files, give a
    /// [`Deployment`] to [`Store::apply`].
    pub fn deploy(&mut self, source: &str) -> Result<Vec<Record>, Error> {
        let document = Loader::new(&self.engine).options(self.options.clone()).text(source);
        Ok(self.apply([Deployment::new(document)?])?.concat())
    }

    /// Applies commands or deploys at one moment, and gives the events of each. A rejection is one
    /// of those events, and does not stop the rest.
    pub fn apply(
        &mut self,
        entries: impl IntoIterator<Item = impl Into<Entry>>,
    ) -> Result<Vec<Vec<Record>>, Error> {
        let mut entries: Vec<Entry> = entries.into_iter().map(Into::into).collect();
        for entry in &mut entries {
            if let Task::Deploy(deployment) = &mut entry.task {
                deployment.reload(&self.engine)?;
            }
        }
        Ok(self.run(&Round { entries: entries.iter().collect(), ..Round::default() })?.entries)
    }

    /// Fires due timers and migrates instances, a few hundred at most, and tells how long until
    /// the next timer is due or lease ends: zero if it is behind, and `None` if nothing waits.
    pub fn fire_due(&mut self) -> Result<Option<Duration>, Error> {
        Ok(self.run(&Round { upkeep: true, ..Round::default() })?.next_upkeep)
    }

    /// Leases the oldest events that wait. An instance's events come in order, and none while
    /// another claim holds an earlier one.
    pub fn claim(&mut self, claim: &Claim) -> Result<Vec<Delivery>, Error> {
        let round = Round { claims: vec![claim], ..Round::default() };
        Ok(self.run(&round)?.claims.pop().unwrap_or_default())
    }

    /// Forgets events that the host has dealt with, and tells how many were still there.
    pub fn ack(&mut self, ids: &[i64]) -> Result<usize, Error> {
        Ok(self.run(&Round { acks: vec![ids], ..Round::default() })?.acks.iter().sum())
    }

    /// Gives events back to be tried again later, or sets them aside as dead, and tells how many
    /// were still there. While one waits to be tried again, so do its instance's later events.
    pub fn release(&mut self, ids: &[i64], release: &Release) -> Result<usize, Error> {
        self.change_leases(ids, &LeaseChange::Release(release.clone()))
    }

    /// Makes leases end this long from now, and tells how many had not ended already.
    pub fn extend(&mut self, ids: &[i64], lease: Duration) -> Result<usize, Error> {
        self.change_leases(ids, &LeaseChange::Extend(lease))
    }

    fn change_leases(&mut self, ids: &[i64], change: &LeaseChange) -> Result<usize> {
        Ok(self
            .run(&Round { leases: vec![(ids, change)], ..Round::default() })?
            .leases
            .iter()
            .sum())
    }

    /// The instance with this id, brought up to the present.
    pub fn instance(&mut self, id: &str) -> Result<Option<Stored>, Error> {
        Ok(self.run(&Round { instances: vec![id], ..Round::default() })?.instances.pop().flatten())
    }

    /// Does any mix of the calls above as one transaction, unless an entry moves a still clock.
    #[doc(hidden)]
    pub fn run(&mut self, round: &Round<'_>) -> Result<Results, Error> {
        if round.entries.iter().all(|entry| entry.at.is_none()) {
            return self.run_at_once(round);
        }
        let mut answers = Vec::new();
        for entries in round.entries.chunk_by(|_, next| next.at.is_none()) {
            let mut first = entries[0].at.map_or(Ok(Vec::new()), |time| self.advance(time))?;
            // What was meant for another time is not done at this one.
            let skipped = usize::from(first.last().is_some_and(Record::is_rejection));
            let part = Round { entries: entries[skipped..].to_vec(), ..Round::default() };
            let mut rest = self.run_at_once(&part)?.entries.into_iter();
            first.extend(rest.by_ref().take(1 - skipped).flatten());
            answers.extend([first].into_iter().chain(rest));
        }
        let rest = Round { entries: Vec::new(), claims_found_nothing: false, ..round.clone() };
        Ok(Results { entries: answers, ..self.run_at_once(&rest)? })
    }

    fn run_at_once(&mut self, round: &Round<'_>) -> Result<Results> {
        let run = |store: &mut Self| {
            store.transact(round.is_exclusive(), |Self { backend, memo, clock, .. }| {
                Transaction { backend: &mut **backend, memo, round }.run(clock)
            })
        };
        match run(self) {
            Err(Error::Full) => {
                self.backend.give_up_reserve();
                self.memo.is_cramped = true;
                let outcome = run(self);
                self.memo.is_cramped = false;
                outcome
            }
            outcome => outcome,
        }
    }

    /// Moves a still clock from one due time to the next, and gives what fires.
    fn advance(&mut self, to: Instant) -> Result<Vec<Record>> {
        let Some(mut now) = self.clock.still else {
            return Err(Error::Invalid(
                "only a clock that stands still can be advanced".to_owned(),
            ));
        };
        let (mut fired, most) = (Vec::new(), self.engine.limits().listed_firings);
        let cause = loop {
            if to < now {
                break format!("the clock is at {now}, and cannot go back to {to}");
            }
            let results = self.run_at_once(&Round { upkeep: true, ..Round::default() })?;
            fired.extend(results.events);
            if now == to && results.next_upkeep != Some(Duration::ZERO) {
                return Ok(fired);
            } else if fired.len() >= most {
                break format!("the clock stops at {now}, after the limit of {most} firings");
            }
            let next = results.next_upkeep.and_then(|it| now.checked_add(it.as_millis() as i64));
            now = next.map_or(to, |next| next.min(to));
            self.set_time(now);
        };
        fired.push(Record::rejected(now, None, None, &Rejection::BadTime { cause }));
        Ok(fired)
    }

    /// Copies all that this store holds into an empty one, whatever the kinds of the two. Nothing
    /// may use this one afterwards, or its timers fire twice.
    ///
    /// # Errors
    /// Fails if the other is not empty, or this one has other users. After any failure, it is as it was.
    pub fn copy_to(&mut self, other: &mut Self) -> Result<(), Error> {
        self.copy_rows(other).map(drop)
    }

    pub(super) fn copy_rows(&mut self, other: &mut Self) -> Result<Totals> {
        // Connecting may take longer than the other transaction may stay idle.
        other.attempt(false, |_, _| Ok(()))?;
        other.backend.rollback();
        let outcome = self.attempt(true, |from, _| {
            other.attempt(true, |to, _| {
                let totals = super::copy::copy(&mut *from.backend, &mut *to.backend)?;
                to.backend.commit(&totals, true).map(|()| totals)
            })
        });
        self.backend.rollback();
        outcome
    }

    /// Has `wake` called, on another thread, whenever another store on the same PostgreSQL tables
    /// has made or freed events. Other kinds of store have no such neighbours.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        self.backend.watch(Box::new(wake));
    }

    /// Runs a transaction that writes nothing.
    pub(super) fn read<T>(
        &mut self,
        mut look: impl FnMut(&mut dyn Backend, &Memo, Instant) -> Result<T>,
    ) -> Result<T> {
        self.transact(false, |Self { backend, memo, clock, .. }| {
            let now = clock.now(&mut **backend)?;
            let seen = look(&mut **backend, memo, now)?;
            backend.rollback();
            Ok(seen)
        })
    }

    /// Begins a transaction for `work` to end, with every stored version compiled.
    fn transact<T>(
        &mut self,
        exclusive: bool,
        mut work: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.attempt(exclusive, |store, versions| {
            store.memo.catalogue.restore(versions, &mut *store.backend, &store.engine)?;
            let before = store.memo.clone();
            work(store).inspect_err(|_| store.memo = before)
        })
    }

    /// Begins a transaction for `work` to end, and tries again while it is interrupted.
    fn attempt<T>(
        &mut self,
        exclusive: bool,
        mut work: impl FnMut(&mut Self, &[VersionRow]) -> Result<T>,
    ) -> Result<T> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let known = self.memo.catalogue.last_serial;
            // Unless the clock stands still, asking for the time is a read that checks the versions.
            let versions = match attempts.start == 1 && !exclusive && self.clock.still.is_none() {
                true => self.backend.begin_unchecked(known),
                false => self.backend.begin(exclusive, known),
            };
            let outcome = versions.and_then(|versions| work(self, &versions));
            match outcome.inspect_err(|_| self.backend.rollback()) {
                Err(Error::Interrupted(_)) if attempts.next().is_some() => {}
                outcome => return outcome,
            }
        }
    }
}

/// Where the store is, without any password.
impl fmt::Display for Store {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Store").field(&self.name).finish()
    }
}
