//! The backend for many servers on one database. Each statement takes all its rows as arrays, so a
//! transaction costs the same few round trips whatever its size.

mod address;
mod connection;
mod error;
mod floor;
mod link;
mod options;
mod rows;
mod session;
mod tls;

use foldhash::HashMap;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use self::floor::Floor;
use self::link::Params;
pub use self::options::client_options;
use self::rows::{Tid, column, event, instance, name, receipt, time, version};
use self::session::Transactions;
use super::backend::{
    Backend, BundleRow, Changes, Counter, Counts, EventRow, InstanceRow, ReceiptRow, Scanned,
    Select, SelectEvents, Totals, VersionRow,
};
use super::error::{Error, Result};
use crate::base::time::Instant;

/// Cuts a query's rows as [`within`](super::allowance::within) does, before any is sent.
macro_rules! within {
    ($bytes:literal, $($query:literal),+) => {
        concat!(
            "SELECT * FROM (SELECT *, sum(", $bytes, ") OVER (ROWS UNBOUNDED PRECEDING) - (", $bytes,
            ") AS before FROM (", $($query,)+ ") AS found) AS weighed WHERE before < 16 << 20"
        )
    };
}

macro_rules! select_instances {
    ($rest:literal) => {
        within!(
            "octet_length(body) + octet_length(history)",
            "SELECT id, workflow, version, state, due, body, history, stamps, place, ctid
             FROM duetime_instances ",
            $rest
        )
    };
}

macro_rules! select_events {
    (bodies $rest:literal) => {
        within!(
            "octet_length(body)",
            "SELECT id, workflow, instance, at, attempt, status, until, error, stamp, body ",
            $rest
        )
    };
    ($rest:literal) => {
        concat!(
            "SELECT id, workflow, instance, at, attempt, status, until, error, stamp, '' ",
            $rest
        )
    };
}

/// This locks the table in a mode that waits only for the exclusive one.
const NEW_VERSIONS: &str = "SELECT * FROM duetime_versions WHERE serial > $1 AND NOT retired
                            ORDER BY serial FOR KEY SHARE";

const NOW: &str = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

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
    /// The time as it was read right after the latest locks, which saves a round trip.
    clock: Option<Instant>,
    /// The instances that this transaction has locked, by their places.
    locked: HashMap<i64, Tid>,
    floor: Floor,
}

type Read<T> = fn(&Row) -> Result<T, tokio_postgres::Error>;

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        let session = Transactions::new(url)?;
        let (holds_events, spare_runs, clock, locked, floor) = Default::default();
        Ok(Self { session, holds_events, spare_runs, is_new: true, clock, locked, floor })
    }

    pub fn name(&self) -> String {
        self.session.name()
    }

    fn execute(&mut self, sql: &'static str, params: Params<'_>) -> Result<()> {
        self.session.send(sql, params)
    }

    fn query<T>(&mut self, sql: &'static str, params: Params<'_>, read: Read<T>) -> Result<Vec<T>> {
        Ok(self.session.query(sql, params)?.iter().map(read).collect::<Result<_, _>>()?)
    }

    fn one<T>(&mut self, sql: &'static str, params: Params<'_>, read: Read<T>) -> Result<T> {
        let row = self.query(sql, params, read)?.pop();
        row.ok_or_else(|| Error::Database("a query gave no row".to_owned()))
    }

    fn start(&mut self) -> Result<()> {
        self.is_new |= self.session.begin()?;
        if self.is_new {
            (self.holds_events, self.clock) = (false, None);
            self.skip_past_ids()?;
            self.is_new = self.session.begin()?;
        }
        (self.holds_events, self.clock, self.locked) = Default::default();
        Ok(())
    }

    /// A restored backup or a replica that has taken over has counters behind the ids that workers
    /// have seen. No store uses a number each microsecond, so the clock is ahead of them all.
    fn skip_past_ids(&mut self) -> Result<()> {
        self.spare_runs.clear();
        let sql =
            "UPDATE duetime_format SET connections = connections + 1 RETURNING connections > 1";
        if self.one(sql, &[], |row| row.try_get(0))? {
            // Closer than this, another server's draws could overtake the jump.
            let (micros, margin) = (self.now()?.0.saturating_mul(1_000), 100_000_i64);
            self.lock_events()?;
            self.execute(SKIP_TO, &[&micros, &margin])?;
        }
        self.session.commit(false)
    }

    fn keep_locked(&mut self, rows: &[Row]) -> Result<Vec<InstanceRow>> {
        self.locked.reserve(rows.len());
        let keep = |row: &Row| {
            let found = instance(row)?;
            self.locked.insert(found.place, row.try_get(9)?);
            Ok(found)
        };
        rows.iter().map(keep).collect()
    }

    fn tids(&self, rows: &[InstanceRow]) -> Result<Vec<Tid>> {
        let tids: Option<_> = rows.iter().map(|row| self.locked.get(&row.place).copied()).collect();
        tids.ok_or_else(|| Error::Database("an instance was changed without its lock".to_owned()))
    }

    fn write_instances(
        &mut self,
        sql: &'static str,
        keys: &(dyn ToSql + Sync),
        rows: &[InstanceRow],
    ) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        rows.iter().filter_map(|row| row.due).for_each(|due| self.floor.written(due));
        let columns: Params<'_> = &[
            keys,
            &column(rows, |row| row.workflow.as_str()),
            &column(rows, |row| row.version),
            &column(rows, |row| row.state.name()),
            &column(rows, |row| row.due.map(|due| due.0)),
            &column(rows, |row| row.body.as_str()),
            &column(rows, |row| row.history.as_str()),
            &column(rows, |row| row.stamps.as_str()),
        ];
        self.execute(sql, columns)
    }
}

impl Backend for Postgres {
    fn begin(&mut self, exclusive: bool, known: i64) -> Result<Vec<VersionRow>> {
        self.start()?;
        if exclusive {
            self.execute("LOCK duetime_versions IN EXCLUSIVE MODE", &[])?;
        }
        self.query(NEW_VERSIONS, &[&known], version)
    }

    fn begin_unchecked(&mut self, known: i64) -> Result<Vec<VersionRow>> {
        self.start()?;
        self.session.link()?.expect_none(NEW_VERSIONS, &[&known]).map(|()| Vec::new())
    }

    fn commit(&mut self, change: &Totals, news: bool) -> Result<()> {
        for (workflow, Counts { instances: [a, b, c, d], events, dead }) in change {
            self.execute(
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
        self.clock.take().map_or_else(|| self.one(NOW, &[], |row| row.try_get(0).map(Instant)), Ok)
    }

    fn is_shared(&self) -> bool {
        true
    }

    fn is_alone(&mut self) -> Result<bool> {
        let sql = "SELECT pg_try_advisory_xact_lock(hashtext(current_schema() || '.duetime'))";
        // A server that has just stopped takes a moment to be gone.
        for _ in 0..10 {
            if self.one(sql, &[], |row| row.try_get(0))? {
                return Ok(true);
            }
            self.execute("SELECT pg_sleep(0.05)", &[])?;
        }
        Ok(false)
    }

    fn versions(&mut self) -> Result<Vec<VersionRow>> {
        self.query("SELECT * FROM duetime_versions ORDER BY serial", &[], version)
    }

    fn bundles(&mut self) -> Result<Vec<BundleRow>> {
        self.query("SELECT id, file, digest FROM duetime_bundles ORDER BY id", &[], |row| {
            Ok(BundleRow { id: row.try_get(0)?, file: row.try_get(1)?, digest: row.try_get(2)? })
        })
    }

    fn bundle(&mut self, id: i64) -> Result<String> {
        let sql = "SELECT body FROM duetime_bundles WHERE id = $1";
        Ok(self.query(sql, &[&id], |row| row.try_get(0))?.pop().unwrap_or_default())
    }

    fn save_bundle(&mut self, row: &BundleRow, body: &str) -> Result<()> {
        self.execute(
            "INSERT INTO duetime_bundles VALUES ($1, $2, $3, $4)
             ON CONFLICT (id) DO UPDATE SET file = $2, digest = $3, body = $4",
            &[&row.id, &row.file, &row.digest, &body],
        )
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        match select {
            Select::Ids(ids) => {
                let sql = select_instances!("WHERE id = ANY ($1) ORDER BY id FOR UPDATE");
                let [rows, now] = self.session.query_and(sql, &[&ids], NOW)?;
                self.clock = now.first().map(|row| time(row, 0)).transpose()?.flatten();
                self.keep_locked(&rows)
            }
            Select::Unlocked(ids) => {
                self.query(select_instances!("WHERE id = ANY ($1)"), &[&ids], instance)
            }
            Select::Due { now, except, most } => {
                let sql = select_instances!(
                    "WHERE state = 'running' AND due BETWEEN $4 AND $1 AND workflow <> ALL ($3)
                     ORDER BY due LIMIT $2 FOR UPDATE SKIP LOCKED"
                );
                let params: Params<'_> = &[&now.0, &(most as i64), &except, &self.floor.get().0];
                let rows = self.session.query(sql, params)?;
                let rows = self.keep_locked(&rows)?;
                if except.is_empty() {
                    self.floor.found(rows.first().and_then(|row| row.due).unwrap_or(now));
                }
                Ok(rows)
            }
            Select::Recent { after, now, except, most } => {
                let sql = select_instances!(
                    "WHERE state = 'running' AND due > $4 AND due <= $1 AND workflow <> ALL ($3)
                     ORDER BY due DESC LIMIT $2 FOR UPDATE SKIP LOCKED"
                );
                let rows = self.session.query(sql, &[&now.0, &(most as i64), &except, &after.0])?;
                self.keep_locked(&rows)
            }
            Select::ById { only_halted, from, most } => {
                let sql = match only_halted {
                    false => select_instances!("WHERE id >= $1 ORDER BY id LIMIT $2"),
                    true => select_instances!(
                        "WHERE state <> 'running' AND id >= $1 ORDER BY id LIMIT $2"
                    ),
                };
                self.query(sql, &[&from, &(most as i64)], instance)
            }
        }
    }

    fn by_due(
        &mut self,
        halted: bool,
        (due, place): (Instant, i64),
        most: usize,
    ) -> Result<Vec<InstanceRow>> {
        let sql = match halted {
            false => select_instances!(
                "WHERE state = 'running' AND due IS NOT NULL AND (due, place) >= ($1, $2)
                 ORDER BY due, place LIMIT $3"
            ),
            true => select_instances!(
                "WHERE state <> 'running' AND due IS NOT NULL AND (due, place) >= ($1, $2)
                 ORDER BY due, place LIMIT $3"
            ),
        };
        self.query(sql, &[&due.0, &place, &(most as i64)], instance)
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Scanned>> {
        let rows: Vec<Scanned> = self.query(
            "SELECT id, workflow, version FROM duetime_instances WHERE id > $1 ORDER BY id LIMIT $2",
            &[cursor, &(most as i64)],
            |row| Ok((name(row, 0)?, name(row, 1)?, row.try_get(2)?)),
        )?;
        *cursor = rows.last().map(|(id, ..)| id.to_string()).unwrap_or_default();
        Ok(rows)
    }

    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>> {
        self.one(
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
                let last: i64 = self.one(sql, &[&(count as i64)], |row| row.try_get(0))?;
                Ok((last + 1..).take(count).collect())
            }
            Counter::Runs => {
                if self.spare_runs.len() < count {
                    let sql = "SELECT array_agg(nextval('duetime_runs')) FROM generate_series(1, $1::bigint)";
                    self.spare_runs =
                        self.one(sql, &[&(count.max(256) as i64)], |row| row.try_get(0))?;
                }
                Ok(self.spare_runs.drain(..count).collect())
            }
        }
    }

    fn skip_to(&mut self, last: i64) -> Result<()> {
        self.spare_runs.clear();
        self.execute(SKIP_TO, &[&last, &0_i64])
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<ReceiptRow>> {
        let sql = within!(
            "octet_length(answer)",
            "SELECT * FROM duetime_receipts WHERE id = ANY ($1) ORDER BY id"
        );
        self.query(sql, &[&ids], receipt)
    }

    fn receipts_after(&mut self, id: &str, most: usize) -> Result<Vec<ReceiptRow>> {
        let sql = within!(
            "octet_length(answer)",
            "SELECT * FROM duetime_receipts WHERE id > $1 ORDER BY id LIMIT $2"
        );
        self.query(sql, &[&id, &(most as i64)], receipt)
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        let sql = "DELETE FROM duetime_receipts WHERE id = ANY (ARRAY(
                       SELECT id FROM duetime_receipts WHERE at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
                   RETURNING true";
        Ok(self.query(sql, &[&before.0, &(most as i64)], |_| Ok(()))?.len())
    }

    fn save(&mut self, changes: &Changes) -> Result<()> {
        let Changes { inserted, updated, deleted, receipts, versions, retired } = changes;
        self.write_instances(
            "INSERT INTO duetime_instances
             SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bigint[]), unnest($4::text[]),
                 unnest($5::bigint[]), unnest($6::text[]), unnest($7::text[]), unnest($8::text[])",
            &column(inserted, |row| row.id.as_str()),
            inserted,
        )?;
        self.write_instances(
            "UPDATE duetime_instances AS old SET (workflow, version, state, due, body, history, stamps)
                 = (new.workflow, new.version, new.state, new.due, new.body, new.history, new.stamps)
             FROM unnest($1::tid[], $2::text[], $3::bigint[], $4::text[], $5::bigint[], $6::text[],
                 $7::text[], $8::text[]) AS new (tid, workflow, version, state, due, body, history, stamps)
             WHERE old.ctid = new.tid",
            &self.tids(updated)?,
            updated,
        )?;
        if !deleted.is_empty() {
            let sql = "DELETE FROM duetime_instances WHERE ctid = ANY ($1)";
            self.execute(sql, &[&self.tids(deleted)?])?;
        }
        if !receipts.is_empty() {
            self.execute(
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
            self.execute(
                "UPDATE duetime_versions SET retired = true
                 WHERE workflow = $1 AND number < $2 AND NOT retired",
                &[&workflow.as_str(), &i64::from(*number)],
            )?;
        }
        for row in versions {
            self.execute(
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
        self.execute("SELECT pg_advisory_xact_lock('duetime_events'::regclass::oid::bigint)", &[])
    }

    fn events(&mut self, select: SelectEvents<'_>) -> Result<Vec<EventRow>> {
        let limit = |most: usize| most as i64;
        // As a range, a name keeps its place in the order, which only one index has.
        let (sql, params): (_, Params<'_>) = match select {
            SelectEvents::Ids(ids) => {
                (select_events!("FROM duetime_events WHERE id = ANY ($1)"), &[&{ ids }])
            }
            SelectEvents::Ready { workflows, most } => (
                select_events!(
                    bodies "FROM unnest($1::text[]) AS wanted, LATERAL (
                         SELECT * FROM duetime_events
                         WHERE workflow BETWEEN wanted AND wanted AND status = 'ready'
                         ORDER BY workflow, id LIMIT $2) AS oldest
                     ORDER BY id LIMIT $2"
                ),
                &[&{ workflows }, &limit(most)],
            ),
            // Usually no line has any, and one scan finds that out for them all.
            SelectEvents::Front(lines) => (
                select_events!(
                    "FROM unnest($1::text[], $2::text[]) AS line (of, name), LATERAL (
                         SELECT * FROM duetime_events WHERE instance = name AND workflow = of
                         AND status <> 'queued' AND status <> 'dead' LIMIT 1) AS front
                     WHERE (SELECT true FROM duetime_events WHERE instance = ANY ($2)
                         AND status <> 'queued' AND status <> 'dead' ORDER BY instance LIMIT 1)"
                ),
                &[&column(lines, |line| line.0), &column(lines, |line| line.1)],
            ),
            SelectEvents::Next(lines) => (
                select_events!(
                    "FROM unnest($1::text[], $2::text[]) AS line (of, name), LATERAL (
                         SELECT * FROM duetime_events
                         WHERE instance = name AND workflow BETWEEN of AND of AND status = 'queued'
                         ORDER BY workflow, id LIMIT 1) AS next
                     WHERE (SELECT true FROM duetime_events WHERE instance = ANY ($2)
                         AND status = 'queued' ORDER BY instance LIMIT 1)"
                ),
                &[&column(lines, |line| line.0), &column(lines, |line| line.1)],
            ),
            SelectEvents::Queued { lines, each } => (
                select_events!(
                    bodies "FROM unnest($1::text[], $2::text[]) AS line (of, name), LATERAL (
                         SELECT * FROM duetime_events
                         WHERE instance = name AND workflow BETWEEN of AND of AND status = 'queued'
                         ORDER BY workflow, id LIMIT $3) AS queued
                     WHERE (SELECT true FROM duetime_events WHERE instance = ANY ($2)
                         AND status = 'queued' ORDER BY instance LIMIT 1)"
                ),
                &[&column(lines, |line| line.0), &column(lines, |line| line.1), &limit(each)],
            ),
            SelectEvents::Lapsed { now, most } => (
                select_events!(
                    "FROM duetime_events WHERE until > 0 AND until <= $1 ORDER BY until LIMIT $2"
                ),
                &[&{ now.0 }, &limit(most)],
            ),
            SelectEvents::After { id, dead: false, most } => (
                select_events!(
                    bodies "FROM duetime_events WHERE id > $1 AND status <> 'dead' ORDER BY id LIMIT $2"
                ),
                &[&{ id }, &limit(most)],
            ),
            SelectEvents::After { id, dead: true, most } => (
                select_events!(
                    bodies "FROM duetime_events WHERE id > $1 AND status = 'dead' ORDER BY id LIMIT $2"
                ),
                &[&{ id }, &limit(most)],
            ),
        };
        self.query(sql, params, event)
    }

    fn insert_events(&mut self, rows: &[EventRow]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.execute(
            "INSERT INTO duetime_events
                 (id, workflow, instance, at, attempt, status, until, error, stamp, body)
             SELECT unnest($1::bigint[]), unnest($2::text[]), unnest($3::text[]), unnest($4::bigint[]),
                 unnest($5::bigint[]), unnest($6::text[]), unnest($7::bigint[]), unnest($8::text[]),
                 unnest($9::bigint[]), unnest($10::text[])",
            &[
                &column(rows, |row| row.id),
                &column(rows, |row| row.workflow.as_str()),
                &column(rows, |row| row.instance.as_deref()),
                &column(rows, |row| row.at.0),
                &column(rows, |row| row.attempt),
                &column(rows, |row| row.status.name()),
                &column(rows, |row| row.until.map(|until| until.0)),
                &column(rows, |row| row.error.as_deref()),
                &column(rows, |row| row.stamp),
                &column(rows, |row| row.body.as_str()),
            ],
        )
    }

    fn update_events(&mut self, rows: &[EventRow]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        self.execute(
            "UPDATE duetime_events AS old
             SET (attempt, status, until, error) = (new.attempt, new.status, new.until, new.error)
             FROM unnest($1::bigint[], $2::bigint[], $3::text[], $4::bigint[], $5::text[])
                 AS new (id, attempt, status, until, error)
             WHERE old.id = new.id",
            &[
                &column(rows, |row| row.id),
                &column(rows, |row| row.attempt),
                &column(rows, |row| row.status.name()),
                &column(rows, |row| row.until.map(|until| until.0)),
                &column(rows, |row| row.error.as_deref()),
            ],
        )
    }

    fn delete_events(&mut self, ids: &[[i64; 2]]) -> Result<Vec<EventRow>> {
        let sql = "DELETE FROM duetime_events USING unnest($1::bigint[], $2::bigint[]) AS ids (first, last)
                   WHERE id BETWEEN first AND last
                   RETURNING id, workflow, instance, at, attempt, status, until, NULL, stamp, ''";
        self.query(sql, &[&column(ids, |ids| ids[0]), &column(ids, |ids| ids[1])], event)
    }

    fn totals(&mut self) -> Result<Totals> {
        let rows = self.query("SELECT * FROM duetime_totals", &[], |row| {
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
