//! The backend for many servers on one database. Each statement takes all its rows as arrays, so a
//! transaction costs the same few round trips whatever its size.

mod address;
mod connection;
mod error;
mod options;
mod session;
mod tls;

use compact_str::CompactString;
use tokio_postgres::Row;

use self::session::{Params, Session};
use super::backend::{
    Backend, Changes, Counts, EventRow, InstanceRow, Lease, Placed, Select, Summary, VersionRow,
};
use super::error::{Error, Result};
use crate::base::time::Instant;
use crate::runtime::State;

macro_rules! select_instances {
    ($rest:literal) => {
        concat!("SELECT id, workflow, version, state, due, body FROM duetime_instances ", $rest)
    };
}

pub(super) struct Postgres {
    session: Session,
    /// This transaction has its turn at the events.
    holds_events: bool,
    /// Drawn ahead to save round trips. A sequence is not rolled back, so they stay unique.
    spare_runs: Vec<i64>,
}

type Read<T> = fn(&Row) -> Result<T, tokio_postgres::Error>;

impl Postgres {
    pub fn open(url: &str) -> Result<Self> {
        Ok(Self { session: Session::new(url)?, holds_events: false, spare_runs: Vec::new() })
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

    /// Claims and acknowledgements take turns. Passing over a locked event, as firing does with a
    /// locked instance, would let its instance's next event overtake it.
    fn take_turn_at_events(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.holds_events, true) {
            return Ok(());
        }
        self.execute("SELECT pg_advisory_xact_lock('duetime_events'::regclass::oid::bigint)", &[])
    }

    fn write_instances(&mut self, sql: &'static str, rows: &[InstanceRow]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let columns: Params<'_> = &[
            &column(rows, |row| row.id.as_str()),
            &column(rows, |row| row.workflow.as_str()),
            &column(rows, |row| row.version),
            &column(rows, |row| row.state.name()),
            &column(rows, |row| row.due.map(|due| due.0)),
            &column(rows, |row| row.body.as_str()),
        ];
        self.execute(sql, columns)
    }
}

impl Backend for Postgres {
    fn begin(&mut self, deploys: bool, known: i64) -> Result<Vec<VersionRow>> {
        self.holds_events = false;
        if self.session.begin()? {
            // A database that comes back from a crash may give these out again.
            self.spare_runs.clear();
        }
        let lock = match deploys {
            true => "LOCK duetime_versions IN EXCLUSIVE MODE",
            false => "LOCK duetime_versions IN ROW SHARE MODE",
        };
        self.execute(lock, &[])?;
        let sql = "SELECT serial, workflow, number, at, from_file, bundle FROM duetime_versions
                   WHERE serial > $1 AND NOT retired ORDER BY serial";
        self.query(sql, &[&known], version)
    }

    fn commit(&mut self, change: Counts, news: bool) -> Result<()> {
        if change != Counts::default() {
            let [running, paused, failed, incompatible] = change.instances;
            self.execute(
                "UPDATE duetime_totals SET running = running + $1, paused = paused + $2,
                     failed = failed + $3, incompatible = incompatible + $4, events = events + $5
                 WHERE share = pg_backend_pid() % 64",
                &[&running, &paused, &failed, &incompatible, &change.events],
            )?;
        }
        self.session.commit(news)
    }

    fn rollback(&mut self) {
        self.session.rollback();
    }

    fn now(&mut self) -> Result<Instant> {
        let sql = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";
        self.one(sql, &[], |row| row.try_get(0).map(Instant))
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        match select {
            Select::Ids(ids) => {
                let sql = select_instances!("WHERE id = ANY ($1) ORDER BY id FOR UPDATE");
                self.query(sql, &[&ids], instance)
            }
            Select::Due { now, most } => {
                let sql = select_instances!(
                    "WHERE state = 'running' AND due <= $1 ORDER BY due LIMIT $2
                     FOR UPDATE SKIP LOCKED"
                );
                self.query(sql, &[&now.0, &(most as i64)], instance)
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
        (due, place): (Instant, &str),
        most: usize,
    ) -> Result<Vec<Placed>> {
        let sql = match halted {
            false => select_instances!(
                "WHERE state = 'running' AND due IS NOT NULL AND (due, id) >= ($1, $2)
                 ORDER BY due, id LIMIT $3"
            ),
            true => select_instances!(
                "WHERE state <> 'running' AND due IS NOT NULL AND (due, id) >= ($1, $2)
                 ORDER BY due, id LIMIT $3"
            ),
        };
        self.query(sql, &[&due.0, &place, &(most as i64)], |row| {
            Ok((name(row, 0)?, instance(row)?))
        })
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Summary>> {
        let rows: Vec<Summary> = self.query(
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
                 (SELECT leased_until FROM duetime_events
                  WHERE leased_until > 0 AND leased_until > $1 ORDER BY leased_until LIMIT 1))",
            &[&now.0],
            |row| time(row, 0),
        )
    }

    fn new_runs(&mut self, count: usize) -> Result<Vec<i64>> {
        if self.spare_runs.len() < count {
            self.spare_runs = self.one(
                "SELECT array_agg(nextval('duetime_runs')) FROM generate_series(1, $1::bigint)",
                &[&(count.max(256) as i64)],
                |row| row.try_get(0),
            )?;
        }
        Ok(self.spare_runs.drain(..count).collect())
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<(CompactString, String)>> {
        let sql = "SELECT id, answer FROM duetime_receipts WHERE id = ANY ($1)";
        self.query(sql, &[&ids], |row| Ok((name(row, 0)?, row.try_get(1)?)))
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        let sql = "DELETE FROM duetime_receipts WHERE id = ANY (ARRAY(
                       SELECT id FROM duetime_receipts WHERE at < $1 LIMIT $2 FOR UPDATE SKIP LOCKED))
                   RETURNING true";
        Ok(self.query(sql, &[&before.0, &(most as i64)], |_| Ok(()))?.len())
    }

    fn last_file(&mut self, workflow: &str) -> Result<Option<String>> {
        let sql = "SELECT bundle FROM duetime_versions WHERE workflow = $1 AND from_file
                   ORDER BY serial DESC LIMIT 1";
        Ok(self.query(sql, &[&workflow], |row| row.try_get(0))?.pop())
    }

    fn save(&mut self, changes: &Changes<'_>, now: Instant) -> Result<()> {
        let Changes { inserted, updated, deleted, events, receipts, versions, retired } = changes;
        self.write_instances(
            "INSERT INTO duetime_instances SELECT * FROM
             unnest($1::text[], $2::text[], $3::bigint[], $4::text[], $5::bigint[], $6::text[])",
            inserted,
        )?;
        self.write_instances(
            "UPDATE duetime_instances AS old SET (workflow, version, state, due, body)
                 = (new.workflow, new.version, new.state, new.due, new.body)
             FROM unnest($1::text[], $2::text[], $3::bigint[], $4::text[], $5::bigint[], $6::text[])
                 AS new (id, workflow, version, state, due, body)
             WHERE old.id = new.id",
            updated,
        )?;
        if !deleted.is_empty() {
            let ids = column(deleted, CompactString::as_str);
            self.execute("DELETE FROM duetime_instances WHERE id = ANY ($1)", &[&ids])?;
        }
        if !events.is_empty() {
            self.execute(
                "INSERT INTO duetime_events (at, workflow, instance, body)
                 SELECT $1, * FROM unnest($2::text[], $3::text[], $4::text[])",
                &[
                    &now.0,
                    &column(events, |event| event.workflow.as_str()),
                    &column(events, |event| event.instance.as_deref()),
                    &column(events, |event| event.body.as_str()),
                ],
            )?;
        }
        if !receipts.is_empty() {
            self.execute(
                "INSERT INTO duetime_receipts (at, id, answer)
                 SELECT $1, * FROM unnest($2::text[], $3::text[])",
                &[&now.0, &column(receipts, |it| it.0), &column(receipts, |it| it.1.as_str())],
            )?;
        }
        for row in versions {
            self.execute(
                "INSERT INTO duetime_versions (serial, workflow, number, at, from_file, bundle)
                 VALUES ($1, $2, $3, $4, $5, $6)",
                &[&row.serial, &row.workflow, &row.number, &row.at.0, &row.from_file, &row.bundle],
            )?;
        }
        for (workflow, number) in retired {
            self.execute(
                "UPDATE duetime_versions SET retired = true
                 WHERE workflow = $1 AND number < $2 AND NOT retired",
                &[&workflow.as_str(), &i64::from(*number)],
            )?;
        }
        Ok(())
    }

    fn claim(&mut self, lease: Lease<'_>, now: Instant) -> Result<Vec<EventRow>> {
        self.take_turn_at_events()?;
        self.execute(
            "UPDATE duetime_events SET leased_until = NULL
             WHERE leased_until > 0 AND leased_until <= $1",
            &[&now.0],
        )?;
        // As a range, the workflow keeps its place in the order, which only one index has.
        self.query(
            "UPDATE duetime_events SET attempt = attempt + 1, leased_until = $3 WHERE id = ANY (ARRAY(
                 SELECT id FROM unnest($1::text[]) AS wanted, LATERAL (
                     SELECT id FROM duetime_events AS free
                     WHERE workflow BETWEEN wanted AND wanted AND leased_until IS NULL AND NOT EXISTS (
                         SELECT FROM duetime_events
                         WHERE instance = free.instance AND leased_until IS NOT NULL OFFSET 0)
                     ORDER BY workflow, id LIMIT $2) AS oldest
                 ORDER BY id LIMIT $2))
             RETURNING id, workflow, at, attempt, leased_until, body",
            &[&lease.workflows, &(lease.most as i64), &lease.until.0],
            event,
        )
    }

    fn ack(&mut self, ids: &[i64]) -> Result<Vec<i64>> {
        self.take_turn_at_events()?;
        let sql = "DELETE FROM duetime_events WHERE id = ANY ($1) RETURNING id";
        self.query(sql, &[&ids], |row| row.try_get(0))
    }

    fn events(&mut self, after: i64, most: usize) -> Result<Vec<EventRow>> {
        let sql = "SELECT id, workflow, at, attempt, leased_until, body FROM duetime_events
                   WHERE id > $1 ORDER BY id LIMIT $2";
        self.query(sql, &[&after, &(most as i64)], event)
    }

    fn counts(&mut self) -> Result<Counts> {
        self.one(
            "SELECT sum(running)::bigint, sum(paused)::bigint, sum(failed)::bigint,
                 sum(incompatible)::bigint, sum(events)::bigint FROM duetime_totals",
            &[],
            |row| {
                let instances =
                    [row.try_get(0)?, row.try_get(1)?, row.try_get(2)?, row.try_get(3)?];
                Ok(Counts { instances, events: row.try_get(4)? })
            },
        )
    }

    fn watch(&mut self, wake: Box<dyn Fn() + Send>) {
        self.session.watch(wake);
    }
}

fn column<'a, T, V>(rows: &'a [T], value: impl Fn(&'a T) -> V) -> Vec<V> {
    rows.iter().map(value).collect()
}

fn version(row: &Row) -> Result<VersionRow, tokio_postgres::Error> {
    Ok(VersionRow {
        serial: row.try_get(0)?,
        workflow: row.try_get(1)?,
        number: row.try_get(2)?,
        at: Instant(row.try_get(3)?),
        from_file: row.try_get(4)?,
        bundle: row.try_get(5)?,
    })
}

fn instance(row: &Row) -> Result<InstanceRow, tokio_postgres::Error> {
    Ok(InstanceRow {
        id: name(row, 0)?,
        workflow: name(row, 1)?,
        version: row.try_get(2)?,
        state: name(row, 3)?.parse().unwrap_or(State::Failed),
        due: time(row, 4)?,
        body: row.try_get(5)?,
    })
}

fn event(row: &Row) -> Result<EventRow, tokio_postgres::Error> {
    Ok(EventRow {
        id: row.try_get(0)?,
        workflow: name(row, 1)?,
        at: Instant(row.try_get(2)?),
        attempt: row.try_get(3)?,
        leased_until: time(row, 4)?,
        body: row.try_get(5)?,
    })
}

fn name(row: &Row, column: usize) -> Result<CompactString, tokio_postgres::Error> {
    row.try_get::<_, &str>(column).map(Into::into)
}

fn time(row: &Row, column: usize) -> Result<Option<Instant>, tokio_postgres::Error> {
    Ok(row.try_get::<_, Option<i64>>(column)?.map(Instant))
}
