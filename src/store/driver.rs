//! A store's front door: opening one, and running its transactions.

use std::fmt;
use std::time::Duration;

use super::backend::Backend;
use super::catalogue::Catalogue;
use super::error::{Error, Result};
use super::memory::Memory;
use super::round::Transaction;
use super::{Claim, Delivery, Deployment, Entry, Record, Results, Round, Stored};
use crate::Engine;
use crate::base::time::Instant;
use crate::import::Loader;

/// How often a transaction is tried while other servers get in its way.
const ATTEMPTS: usize = 8;

/// Workflow instances, their timers and the events that wait for the host. See [the module](super).
pub struct Store {
    backend: Box<dyn Backend>,
    catalogue: Catalogue,
    engine: Engine,
    name: String,
    fixed_time: Option<Instant>,
    tidied: Instant,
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
    pub fn sqlite(path: impl AsRef<std::path::Path>, engine: Engine) -> Result<Self> {
        let backend = super::sqlite::Sqlite::open(path.as_ref())?;
        Self::over(Box::new(backend), path.as_ref().display().to_string(), engine).loaded()
    }

    /// Connects to PostgreSQL, and creates the tables if they are missing. Any number of stores
    /// may share them. After a lost connection, the next call connects again.
    ///
    /// # Errors
    /// Fails for a bad URL, a database that cannot be reached, or tables of a later release.
    #[cfg(feature = "postgres")]
    pub fn postgres(url: &str, engine: Engine) -> Result<Self> {
        let backend = super::postgres::Postgres::open(url)?;
        let name = backend.name();
        Self::over(Box::new(backend), name, engine).loaded()
    }

    fn over(backend: Box<dyn Backend>, name: String, engine: Engine) -> Self {
        let catalogue = Catalogue::new(&engine);
        Self { backend, catalogue, engine, name, fixed_time: None, tidied: Instant::MIN }
    }

    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    fn loaded(mut self) -> Result<Self> {
        self.run(&Round::default())?;
        Ok(self)
    }

    /// The engine that compiles what is deployed.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Stops the store's clock at this time. Otherwise it is the system's, or PostgreSQL's.
    pub fn set_time(&mut self, now: Instant) {
        self.fixed_time = Some(now);
    }

    /// Deploys the text of a timer file or BPMN. For one that names other files, give a
    /// [`Deployment`] to [`Store::apply`].
    pub fn deploy(&mut self, source: &str) -> Result<Vec<Record>> {
        let deployment = Deployment::new(Loader::new(&self.engine).text(source))?;
        Ok(self.apply([deployment])?.concat())
    }

    /// Applies commands or deploys at one moment, and gives the events of each. A rejection is one
    /// of those events, and does not stop the rest.
    pub fn apply(
        &mut self,
        entries: impl IntoIterator<Item = impl Into<Entry>>,
    ) -> Result<Vec<Vec<Record>>> {
        let entries: Vec<Entry> = entries.into_iter().map(Into::into).collect();
        Ok(self.run(&Round { entries: entries.iter().collect(), ..Round::default() })?.entries)
    }

    /// Fires due timers and migrates instances, a few hundred at most, and tells how long until
    /// the next timer is due or lease ends: zero if it is behind, and `None` if nothing waits.
    pub fn fire_due(&mut self) -> Result<Option<Duration>> {
        Ok(self.run(&Round { upkeep: true, ..Round::default() })?.next_upkeep)
    }

    /// Leases the oldest events that wait. An instance's events come in order, and none while
    /// another claim holds an earlier one.
    pub fn claim(&mut self, claim: &Claim) -> Result<Vec<Delivery>> {
        let round = Round { claims: vec![claim], ..Round::default() };
        Ok(self.run(&round)?.claims.pop().unwrap_or_default())
    }

    /// Forgets events that the host has dealt with, and tells how many were still there.
    pub fn ack(&mut self, ids: &[i64]) -> Result<usize> {
        Ok(self.run(&Round { acks: vec![ids], ..Round::default() })?.acks.iter().sum())
    }

    /// The instance with this id, brought up to the present.
    pub fn instance(&mut self, id: &str) -> Result<Option<Stored>> {
        Ok(self.run(&Round { instances: vec![id], ..Round::default() })?.instances.pop().flatten())
    }

    /// Does any mix of the calls above as one transaction.
    pub fn run(&mut self, round: &Round<'_>) -> Result<Results> {
        self.transact(round.deploys(), |store| {
            let Self { backend, catalogue, fixed_time, tidied, .. } = store;
            let (backend, fixed_time) = (&mut **backend, *fixed_time);
            Transaction { backend, catalogue, round, fixed_time, tidied }.run()
        })
    }

    /// Has `wake` called, on another thread, whenever another store on the same PostgreSQL tables
    /// has made or freed events. Other kinds of store have no such neighbours.
    pub fn watch(&mut self, wake: impl Fn() + Send + 'static) {
        self.backend.watch(Box::new(wake));
    }

    /// Runs a transaction that writes nothing.
    pub(super) fn read<T>(
        &mut self,
        mut look: impl FnMut(&mut dyn Backend, &Catalogue, Instant) -> Result<T>,
    ) -> Result<T> {
        self.transact(false, |Self { backend, catalogue, fixed_time, .. }| {
            let now = fixed_time.map_or_else(|| backend.now(), Ok)?;
            let seen = look(&mut **backend, catalogue, now)?;
            backend.rollback();
            Ok(seen)
        })
    }

    /// Begins a transaction for `work` to end, and tries again while it is interrupted.
    fn transact<T>(
        &mut self,
        deploys: bool,
        mut work: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut attempts = 1..ATTEMPTS;
        loop {
            let outcome = self.begin(deploys).and_then(|()| {
                let before = self.catalogue.clone();
                work(self).inspect_err(|_| self.catalogue = before)
            });
            match outcome.inspect_err(|_| self.backend.rollback()) {
                Err(Error::Interrupted(_)) if attempts.next().is_some() => {}
                outcome => return outcome,
            }
        }
    }

    fn begin(&mut self, deploys: bool) -> Result<()> {
        let versions = self.backend.begin(deploys, self.catalogue.last_serial)?;
        versions.iter().try_for_each(|row| self.catalogue.restore(row, &self.engine))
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
