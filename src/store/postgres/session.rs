//! Connections to PostgreSQL: the one that works, and the one that listens for other servers.

use std::sync::Weak;
use std::thread;
use std::time::Duration;

use foldhash::HashMap;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::ToSql;
use postgres::{Client, Row, Statement};

use super::address::Address;
use crate::store::error::{Result, migrations_after};

/// Each brings the format one further. One that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("1.sql")];

/// These tables swing between empty and huge faster than their statistics follow, and every query
/// has an index made for it, so the planner is left no other way. The time-outs keep a frozen
/// server from holding its locks.
const SETTINGS: &str = "
    SET plan_cache_mode = force_generic_plan;
    SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_material = off;
    SET enable_hashjoin = off; SET enable_mergejoin = off; SET enable_sort = off; SET jit = off;
    SET default_transaction_isolation = 'read committed';
    SET lock_timeout = '40s'; SET idle_in_transaction_session_timeout = '30s';
    SELECT set_config('synchronous_commit', 'on', false)
        WHERE current_setting('synchronous_commit') = 'off'";

pub(super) type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

pub(super) struct Session {
    pub client: Client,
    statements: HashMap<&'static str, Statement>,
}

impl Session {
    /// Connects, and brings the tables to the present format.
    pub fn open(address: &Address) -> Result<Self> {
        let mut client = address.connect()?;
        client.batch_execute(SETTINGS)?;
        let mut transaction = client.transaction()?;
        transaction.batch_execute("SELECT pg_advisory_xact_lock(hashtext('duetime_format'))")?;
        let exists =
            transaction.query_one("SELECT to_regclass('duetime_format') IS NOT NULL", &[])?;
        let found = match exists.try_get(0)? {
            true => transaction.query_one("SELECT format FROM duetime_format", &[])?.try_get(0)?,
            false => 0,
        };
        let needed = migrations_after(found, MIGRATIONS)?;
        if !needed.is_empty() {
            let (steps, format) = (needed.concat(), MIGRATIONS.len());
            transaction
                .batch_execute(&format!("{steps} UPDATE duetime_format SET format = {format}"))?;
        }
        transaction.commit()?;
        Ok(Self { client, statements: HashMap::default() })
    }

    /// Runs a statement, which is prepared at its first use.
    pub fn query(&mut self, sql: &'static str, params: Params<'_>) -> Result<Vec<Row>> {
        let statement = match self.statements.get(sql) {
            Some(statement) => statement,
            None => self.statements.entry(sql).or_insert(self.client.prepare(sql)?),
        };
        Ok(self.client.query(statement, params)?)
    }
}

/// Calls `wake` for each notification that is not from `own`, for as long as that is alive.
pub(super) fn listen(address: &Address, own: &Weak<String>, wake: &dyn Fn()) {
    const PAUSE: Duration = Duration::from_millis(500);
    let follow = || -> Result<()> {
        let mut client = address.connect()?;
        client.batch_execute("LISTEN duetime")?;
        while let Some(own) = own.upgrade().filter(|_| !client.is_closed()) {
            let notice = client.notifications().timeout_iter(PAUSE).next()?;
            if notice.is_some_and(|notice| notice.payload() != *own) {
                wake();
            }
        }
        Ok(())
    };
    while own.strong_count() > 0 {
        // The working connection reports an outage, and a missed call only delays a claim.
        _ = follow();
        thread::sleep(PAUSE);
    }
}
