//! The backend for many servers on one database. Each statement takes all its rows as arrays, so a
//! transaction costs the same few round trips whatever its size.

mod address;
mod connection;
mod error;
mod events;
mod floor;
mod instances;
mod link;
mod options;
mod rows;
mod session;
mod tls;

use self::instances::Instances;
pub use self::options::client_options;
use self::rows::{column, name, receipt, time, version, within};
use self::session::Transactions;
use super::backend::{
    Backend, BundleRow, Changes, Counter, Counts, EventRow, InstanceRow, ReceiptRow, Scanned,
    Select, SelectEvents, Totals, VersionRow,
};
use super::error::Result;
use crate::base::time::Instant;

/// This locks the table in a mode that waits only for the exclusive one.
const NEW_VERSIONS: &str = "SELECT * FROM duetime_versions WHERE serial > $1 AND NOT retired
                            ORDER BY serial FOR KEY SHARE";

/// Moves both counters to `$1`, unless they are within `$2` of it.
const SKIP_TO: &str = "
    SELECT setval('duetime_runs', $1) FROM duetime_runs WHERE last_value + $2 <= $1 UNION ALL
    SELECT setval('duetime_event_ids', $1) FROM duetime_event_ids WHERE last_value + $2 <= $1";

pub(super) struct Postgres {
    session: Transactions,
    /// This transaction has its turn at the events.
    holds_events: bool,
    /// Drawn ahead to save round trips. A sequence is not rolled back, so they stay unique.
    spare_runs: Vec<i64>,
    /// The counters have not been checked since the connection was made.
    is_new: bool,
    instances: Instances,
}

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        let session = Transactions::new(url)?;
        let (holds_events, spare_runs, instances) = Default::default();
        Ok(Self { session, holds_events, spare_runs, is_new: true, instances })
    }

    pub fn name(&self) -> String {
        self.session.name()
    }

    fn start(&mut self) -> Result<()> {
        self.is_new |= self.session.begin()?;
        if self.is_new {
            self.forget_locks();
            self.skip_past_ids()?;
            self.is_new = self.session.begin()?;
        }
        self.forget_locks();
        Ok(())
    }

    fn forget_locks(&mut self) {
        self.holds_events = false;
        self.instances.forget_locks();
    }

    /// A restored backup or a replica that has taken over has counters behind the ids that workers
    /// have seen. No store uses a number each microsecond, so the clock is ahead of them all.
    fn skip_past_ids(&mut self) -> Result<()> {
        self.spare_runs.clear();
        let sql =
            "UPDATE duetime_format SET connections = connections + 1 RETURNING connections > 1";
        if self.session.one(sql, &[], |row| row.try_get(0))? {
            // Closer than this, another server's draws could overtake the jump.
            let (micros, margin) = (self.now()?.0.saturating_mul(1_000), 100_000_i64);
            self.lock_events()?;
            self.session.send(SKIP_TO, &[&micros, &margin])?;
        }
        self.session.commit(false)
    }
}

impl Backend for Postgres {
    fn begin(&mut self, exclusive: bool, known: i64) -> Result<Vec<VersionRow>> {
        self.start()?;
        if exclusive {
            self.session.send("LOCK duetime_versions IN EXCLUSIVE MODE", &[])?;
        }
        self.session.read(NEW_VERSIONS, &[&known], version)
    }

    fn begin_unchecked(&mut self, known: i64) -> Result<Vec<VersionRow>> {
        self.start()?;
        self.session.link()?.expect_none(NEW_VERSIONS, &[&known]).map(|()| Vec::new())
    }

    fn commit(&mut self, change: &Totals, news: bool) -> Result<()> {
        for (workflow, Counts { instances: [a, b, c, d], events, dead }) in change {
            self.session.send(
                "INSERT INTO duetime_totals AS old VALUES ($1, pg_backend_pid() % 16, $2, $3, $4, $5, $6, $7)
                 ON CONFLICT (workflow, share) DO UPDATE SET running = old.running + $2,
                     paused = old.paused + $3, failed = old.failed + $4,
                     incompatible = old.incompatible + $5, events = old.events + $6, dead = old.dead + $7",
                &[&workflow.as_str(), a, b, c, d, events, dead],
            )?;
        }
        self.session.commit(news)
    }

    fn rollback(&mut self) {
        self.session.rollback();
    }

    fn now(&mut self) -> Result<Instant> {
        self.instances.now(&mut self.session)
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn is_alone(&mut self) -> Result<bool> {
        let sql = "SELECT pg_try_advisory_xact_lock(hashtext(current_schema() || '.duetime'))";
        // A server that has just stopped takes a moment to be gone.
        for _ in 0..10 {
            if self.session.one(sql, &[], |row| row.try_get(0))? {
                return Ok(true);
            }
            self.session.send("SELECT pg_sleep(0.05)", &[])?;
        }
        Ok(false)
    }

    fn versions(&mut self) -> Result<Vec<VersionRow>> {
        self.session.read("SELECT * FROM duetime_versions ORDER BY serial", &[], version)
    }

    fn bundles(&mut self) -> Result<Vec<BundleRow>> {
        self.session.read("SELECT id, file, digest FROM duetime_bundles ORDER BY id", &[], |row| {
            Ok(BundleRow { id: row.try_get(0)?, file: row.try_get(1)?, digest: row.try_get(2)? })
        })
    }

    fn bundle(&mut self, id: i64) -> Result<String> {
        let sql = "SELECT body FROM duetime_bundles WHERE id = $1";
        Ok(self.session.read(sql, &[&id], |row| row.try_get(0))?.pop().unwrap_or_default())
    }

    fn save_bundle(&mut self, row: &BundleRow, body: &str) -> Result<()> {
        self.session.send(
            "INSERT INTO duetime_bundles VALUES ($1, $2, $3, $4)
             ON CONFLICT (id) DO UPDATE SET file = $2, digest = $3, body = $4",
            &[&row.id, &row.file, &row.digest, &body],
        )
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        self.instances.select(&mut self.session, select)
    }

    fn by_due(
        &mut self,
        halted: bool,
        from: (Instant, i64),
        most: usize,
    ) -> Result<Vec<InstanceRow>> {
        instances::by_due(&mut self.session, halted, from, most)
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Scanned>> {
        let rows: Vec<Scanned> = self.session.read(
            "SELECT id, workflow, version FROM duetime_instances WHERE id > $1 ORDER BY id LIMIT $2",
            &[cursor, &(most as i64)],
            |row| Ok((name(row, 0)?, name(row, 1)?, row.try_get(2)?)),
        )?;
        *cursor = rows.last().map(|(id, ..)| id.to_string()).unwrap_or_default();
        Ok(rows)
    }

    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>> {
        self.session.one(
            "SELECT least(
                 (SELECT due FROM duetime_instances
                  WHERE state = 'running' AND due > $1 ORDER BY due LIMIT 1),
                 (SELECT until FROM duetime_events WHERE until > 0 AND until > $1 ORDER BY until LIMIT 1))",
            &[&now.0],
            |row| time(row, 0),
        )
    }

    fn draw(&mut self, counter: Counter, count: usize) -> Result<Vec<i64>> {
        match counter {
            // Whoever moves this sequence holds the lock, so one step takes them all.
            Counter::Events => {
                self.lock_events()?;
                let sql = "SELECT setval('duetime_event_ids', nextval('duetime_event_ids') - 1 + $1) - $1";
                let last: i64 = self.session.one(sql, &[&(count as i64)], |row| row.try_get(0))?;
                Ok((last + 1..).take(count).collect())
            }
            Counter::Runs => {
                if self.spare_runs.len() < count {
                    let sql = "SELECT array_agg(nextval('duetime_runs')) FROM generate_series(1, $1::bigint)";
                    self.spare_runs =
                        self.session.one(sql, &[&(count.max(256) as i64)], |row| row.try_get(0))?;
                }
                Ok(self.spare_runs.drain(..count).collect())
            }
        }
    }

    fn skip_to(&mut self, last: i64) -> Result<()> {
        self.spare_runs.clear();
        self.session.send(SKIP_TO, &[&last, &0_i64])
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<ReceiptRow>> {
        let sql = within!(
            "octet_length(answer)",
            "SELECT * FROM duetime_receipts WHERE id = ANY ($1) ORDER BY id"
        );
        self.session.read(sql, &[&ids], receipt)
    }

    fn receipts_after(&mut self, id: &str, most: usize) -> Result<Vec<ReceiptRow>> {
        let sql = within!(
            "octet_length(answer)",
            "SELECT * FROM duetime_receipts WHERE id > $1 ORDER BY id LIMIT $2"
        );
        self.session.read(sql, &[&id, &(most as i64)], receipt)
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        let sql = "DELETE FROM duetime_receipts WHERE id = ANY (ARRAY(
                       SELECT id FROM duetime_receipts WHERE at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
                   RETURNING true";
        Ok(self.session.read(sql, &[&before.0, &(most as i64)], |_| Ok(()))?.len())
    }

    fn save(&mut self, changes: &Changes) -> Result<()> {
        let Changes { receipts, versions, retired, .. } = changes;
        self.instances.save(&mut self.session, changes)?;
        if !receipts.is_empty() {
            self.session.send(
                "INSERT INTO duetime_receipts
                 SELECT * FROM unnest($1::text[], $2::bigint[], $3::text[], $4::bigint[])",
                &[
                    &column(receipts, |row| row.id.as_str()),
                    &column(receipts, |row| row.at.0),
                    &column(receipts, |row| row.answer.as_str()),
                    &column(receipts, |row| row.digest),
                ],
            )?;
        }
        for (workflow, number) in retired {
            self.session.send(
                "UPDATE duetime_versions SET retired = true
                 WHERE workflow = $1 AND number < $2 AND NOT retired",
                &[&workflow.as_str(), &i64::from(*number)],
            )?;
        }
        for row in versions {
            self.session.send(
                "INSERT INTO duetime_versions VALUES ($1, $2, $3, $4, $5, $6)",
                &[&row.serial, &row.workflow, &row.number, &row.at.0, &row.retired, &row.bundle],
            )?;
        }
        Ok(())
    }

    /// Servers take turns. Passing over a locked event, as firing does with a locked instance,
    /// would let its instance's next event overtake it.
    fn lock_events(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.holds_events, true) {
            return Ok(());
        }
        self.session
            .send("SELECT pg_advisory_xact_lock('duetime_events'::regclass::oid::bigint)", &[])
    }

    fn events(&mut self, select: SelectEvents<'_>) -> Result<Vec<EventRow>> {
        events::select(&mut self.session, select)
    }

    fn insert_events(&mut self, rows: &[EventRow]) -> Result<()> {
        events::insert(&mut self.session, rows)
    }

    fn update_events(&mut self, rows: &[EventRow]) -> Result<()> {
        events::update(&mut self.session, rows)
    }

    fn delete_events(&mut self, ids: &[[i64; 2]]) -> Result<Vec<EventRow>> {
        events::delete(&mut self.session, ids)
    }

    fn totals(&mut self) -> Result<Totals> {
        let rows = self.session.read("SELECT * FROM duetime_totals", &[], |row| {
            let instances = [row.try_get(2)?, row.try_get(3)?, row.try_get(4)?, row.try_get(5)?];
            Ok((
                name(row, 0)?,
                Counts { instances, events: row.try_get(6)?, dead: row.try_get(7)? },
            ))
        });
        let mut totals = Totals::new();
        rows?.into_iter().for_each(|(name, share)| totals.entry(name).or_default().add(&share));
        Ok(totals)
    }

    fn watch(&mut self, wake: Box<dyn Fn() + Send>) {
        self.session.watch(wake);
    }
}
