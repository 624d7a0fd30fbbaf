//! The backend for one server on one file. As the only writer, it needs no locks on rows.

mod open;

use std::fs::File;
use std::path::Path;

use compact_str::{CompactString, format_compact};
use rusqlite::{Connection, ErrorCode, Params, Row, params};

use super::backend::{
    Backend, Changes, Counts, EventRow, InstanceRow, Lease, Placed, Select, Summary, VersionRow,
};
use super::error::{Error, Result};
use crate::base::time::Instant;
use crate::runtime::State;

macro_rules! select_instances {
    ($rest:literal) => {
        concat!("SELECT id, workflow, version, state, due, body, rowid FROM instances ", $rest)
    };
}

macro_rules! select_events {
    ($rest:literal) => {
        concat!("SELECT id, workflow, at, attempt, leased_until, body FROM events ", $rest)
    };
}

pub(super) struct Sqlite {
    connection: Connection,
    /// Dropped after the connection, which folds its log into the file as it closes.
    _lock: File,
}

type Read<T> = fn(&Row<'_>) -> rusqlite::Result<T>;

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        open::open(path).map(|(connection, _lock)| Self { connection, _lock })
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    /// Runs a statement for each set of parameters.
    fn execute_each(&self, sql: &str, sets: impl IntoIterator<Item: Params>) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(sets.into_iter().try_for_each(|params| statement.execute(params).map(drop))?)
    }

    fn one<T>(&self, sql: &str, params: impl Params, read: Read<T>) -> Result<T> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read)?)
    }

    fn query<T>(&self, sql: &str, params: impl Params, read: Read<T>) -> Result<Vec<T>> {
        self.query_each(sql, [params], usize::MAX, read)
    }

    /// The first rows for each set of parameters. A bound `LIMIT` would make SQLite plan the
    /// statement again at every call.
    fn query_each<T>(
        &self,
        sql: &str,
        sets: impl IntoIterator<Item: Params>,
        most: usize,
        read: Read<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut found = Vec::new();
        for params in sets {
            for row in statement.query_map(params, read)?.take(most) {
                found.push(row?);
            }
        }
        Ok(found)
    }
}

impl Backend for Sqlite {
    fn begin(&mut self, _: bool, known: i64) -> Result<Vec<VersionRow>> {
        self.execute("BEGIN IMMEDIATE", [])?;
        let sql = "SELECT serial, workflow, number, at, from_file, bundle FROM versions
                   WHERE serial > ? AND NOT retired ORDER BY serial";
        self.query(sql, [known], |row| {
            let (serial, workflow, number, at, from_file, bundle) = row.try_into()?;
            Ok(VersionRow { serial, workflow, number, at: Instant(at), from_file, bundle })
        })
    }

    fn commit(&mut self, change: Counts, _: bool) -> Result<()> {
        if change != Counts::default() {
            let [running, paused, failed, incompatible] = change.instances;
            self.execute(
                "UPDATE totals SET running = running + ?, paused = paused + ?, failed = failed + ?,
                 incompatible = incompatible + ?, events = events + ?",
                [running, paused, failed, incompatible, change.events],
            )?;
        }
        self.execute("COMMIT", []).map(drop)
    }

    fn rollback(&mut self) {
        // After some errors SQLite has rolled back already.
        _ = self.execute("ROLLBACK", []);
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        match select {
            Select::Ids(ids) => {
                let sql = select_instances!("WHERE id = ?");
                self.query_each(sql, ids.iter().map(|id| [id]), 1, instance)
            }
            Select::Due { now, most } => {
                let sql = select_instances!("WHERE state = 'running' AND due <= ? ORDER BY due");
                self.query_each(sql, [[now.0]], most, instance)
            }
            Select::ById { only_halted, from, most } => {
                let sql = match only_halted {
                    false => select_instances!("WHERE id >= ? ORDER BY id"),
                    true => select_instances!(
                        "INDEXED BY instances_halted WHERE state <> 'running' AND id >= ? ORDER BY id"
                    ),
                };
                self.query_each(sql, [[from]], most, instance)
            }
        }
    }

    fn by_due(
        &mut self,
        halted: bool,
        (due, place): (Instant, &str),
        most: usize,
    ) -> Result<Vec<Placed>> {
        // As one comparison of pairs, this would read all the earlier rows with that due time.
        let state = if halted { "state <> 'running'" } else { "state = 'running'" };
        let select = select_instances!("WHERE");
        let sql = format!(
            "{select} {state} AND due = ?1 AND rowid >= ?2
             UNION ALL {select} {state} AND due > ?1 ORDER BY due, rowid"
        );
        self.query_each(&sql, [[due.0, place.parse().unwrap_or(0)]], most, |row| {
            Ok((format_compact!("{:019}", row.get::<_, i64>(6)?), instance(row)?))
        })
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Summary>> {
        let rows: Vec<(i64, Summary)> = self.query_each(
            "SELECT rowid, id, workflow, version FROM instances WHERE rowid > ? ORDER BY rowid",
            [[cursor.parse().unwrap_or(0_i64)]],
            most,
            |row| Ok((row.get(0)?, (text(row, 1)?, text(row, 2)?, row.get(3)?))),
        )?;
        *cursor = rows.last().map(|(place, _)| place.to_string()).unwrap_or_default();
        Ok(rows.into_iter().map(|(_, summary)| summary).collect())
    }

    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>> {
        let sql = "SELECT (SELECT min(due) FROM instances WHERE state = 'running' AND due > ?1),
                          (SELECT min(leased_until) FROM events WHERE leased_until > ?1)";
        self.one(sql, [now.0], |row| Ok(time(row, 0)?.into_iter().chain(time(row, 1)?).min()))
    }

    fn new_runs(&mut self, count: usize) -> Result<Vec<i64>> {
        let last: i64 = self.one("SELECT last_run FROM totals", [], |row| row.get(0))?;
        self.execute("UPDATE totals SET last_run = last_run + ?", [count as i64])?;
        Ok((last + 1..).take(count).collect())
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<(CompactString, String)>> {
        let sql = "SELECT id, answer FROM receipts WHERE id = ?";
        self.query_each(sql, ids.iter().map(|id| [id]), 1, |row| Ok((text(row, 0)?, text(row, 1)?)))
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        self.execute(
            "DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts WHERE at < ? LIMIT ?)",
            [before.0, most as i64],
        )
    }

    fn last_file(&mut self, workflow: &str) -> Result<Option<String>> {
        let sql = "SELECT bundle FROM versions WHERE workflow = ? AND from_file
                   ORDER BY serial DESC LIMIT 1";
        Ok(self.query(sql, [workflow], |row| row.get(0))?.pop())
    }

    fn save(&mut self, changes: &Changes<'_>, now: Instant) -> Result<()> {
        self.execute_each(
            "INSERT INTO instances VALUES (?, ?, ?, ?, ?, ?)",
            changes.inserted.iter().map(columns),
        )?;
        self.execute_each(
            "UPDATE instances SET workflow = ?2, version = ?3, state = ?4, due = ?5, body = ?6
             WHERE id = ?1",
            changes.updated.iter().map(columns),
        )?;
        self.execute_each(
            "DELETE FROM instances WHERE id = ?",
            changes.deleted.iter().map(|id| [id.as_str()]),
        )?;
        if !changes.events.is_empty() {
            let last: i64 = self.one("SELECT last_event FROM totals", [], |row| row.get(0))?;
            let count = changes.events.len() as i64;
            self.execute("UPDATE totals SET last_event = last_event + ?", [count])?;
            self.execute_each(
                "INSERT INTO events (id, workflow, instance, at, body) VALUES (?, ?, ?, ?, ?)",
                changes.events.iter().zip(last + 1..).map(|(event, id)| {
                    (id, event.workflow.as_str(), event.instance.as_deref(), now.0, &event.body)
                }),
            )?;
        }
        self.execute_each(
            "INSERT INTO receipts VALUES (?, ?, ?)",
            changes.receipts.iter().map(|(id, answer)| (id, now.0, answer)),
        )?;
        for row in &changes.versions {
            self.execute(
                "INSERT INTO versions (serial, workflow, number, at, from_file, bundle)
                 VALUES (?, ?, ?, ?, ?, ?)",
                params![row.serial, row.workflow, row.number, row.at.0, row.from_file, row.bundle],
            )?;
        }
        for (workflow, number) in &changes.retired {
            self.execute(
                "UPDATE versions SET retired = 1 WHERE workflow = ? AND number < ? AND NOT retired",
                (workflow.as_str(), number),
            )?;
        }
        Ok(())
    }

    fn claim(&mut self, lease: Lease<'_>, now: Instant) -> Result<Vec<EventRow>> {
        self.execute("UPDATE events SET leased_until = NULL WHERE leased_until <= ?", [now.0])?;
        let mut ids: Vec<i64> = self.query_each(
            "SELECT id FROM events AS free WHERE workflow = ? AND leased_until IS NULL AND NOT EXISTS
                 (SELECT 1 FROM events WHERE instance = free.instance AND leased_until IS NOT NULL)
             ORDER BY id",
            lease.workflows.iter().map(|workflow| [workflow]),
            lease.most,
            |row| row.get(0),
        )?;
        ids.sort_unstable();
        ids.truncate(lease.most);
        self.execute_each(
            "UPDATE events SET attempt = attempt + 1, leased_until = ? WHERE id = ?",
            ids.iter().map(|&id| [lease.until.0, id]),
        )?;
        self.query_each(select_events!("WHERE id = ?"), ids.iter().map(|id| [id]), 1, event)
    }

    fn ack(&mut self, ids: &[i64]) -> Result<Vec<i64>> {
        let mut statement = self.connection.prepare_cached("DELETE FROM events WHERE id = ?")?;
        let mut deleted = Vec::with_capacity(ids.len());
        for &id in ids {
            if statement.execute([id])? > 0 {
                deleted.push(id);
            }
        }
        Ok(deleted)
    }

    fn events(&mut self, after: i64, most: usize) -> Result<Vec<EventRow>> {
        self.query_each(select_events!("WHERE id > ? ORDER BY id"), [[after]], most, event)
    }

    fn counts(&mut self) -> Result<Counts> {
        self.one("SELECT running, paused, failed, incompatible, events FROM totals", [], |row| {
            let (running, paused, failed, incompatible, events) = row.try_into()?;
            Ok(Counts { instances: [running, paused, failed, incompatible], events })
        })
    }
}

fn columns(row: &InstanceRow) -> (&str, &str, i64, &str, Option<i64>, &str) {
    (&row.id, &row.workflow, row.version, row.state.name(), row.due.map(|due| due.0), &row.body)
}

fn instance(row: &Row<'_>) -> rusqlite::Result<InstanceRow> {
    Ok(InstanceRow {
        id: text(row, 0)?,
        workflow: text(row, 1)?,
        version: row.get(2)?,
        state: text::<CompactString>(row, 3)?.parse().unwrap_or(State::Failed),
        due: time(row, 4)?,
        body: text(row, 5)?,
    })
}

fn event(row: &Row<'_>) -> rusqlite::Result<EventRow> {
    Ok(EventRow {
        id: row.get(0)?,
        workflow: text(row, 1)?,
        at: Instant(row.get(2)?),
        attempt: row.get(3)?,
        leased_until: time(row, 4)?,
        body: text(row, 5)?,
    })
}

/// Bytes that are not UTF-8 damage their own row, and must not fail the others in its query.
fn text<T: for<'a> From<&'a str>>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    Ok(row.get_ref(column)?.as_str().unwrap_or("\u{FFFD}").into())
}

fn time(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<Instant>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(Instant))
}

impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            Some(ErrorCode::DatabaseBusy) => Self::Unavailable("another program locks it".into()),
            _ => Self::Database(cause.to_string()),
        }
    }
}
