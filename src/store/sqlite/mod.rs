//! The backend for one server on one file. As the only writer, it needs no locks on rows.

mod open;
mod reserve;
mod rows;

use std::fs::File;
use std::path::Path;

use rusqlite::{Connection, ErrorCode, Params, Row};

use self::reserve::{Reserve, is_full};
use self::rows::{columns, event, instance, receipt, text, time, version};
use super::allowance::{MOST_BYTES, Weighed};
use super::backend::{
    Backend, BundleRow, Changes, Counter, Counts, EventRow, InstanceRow, ReceiptRow, Scanned,
    Select, SelectEvents, Totals, VersionRow,
};
use super::error::{Error, Result};
use crate::base::time::Instant;

macro_rules! select_instances {
    ($rest:literal) => {
        concat!(
            "SELECT id, workflow, version, state, due, body, history, stamps, rowid FROM instances ",
            $rest
        )
    };
}

macro_rules! select_events {
    ($body:literal, $rest:literal) => {
        concat!(
            "SELECT id, workflow, instance, at, attempt, status, until, error, stamp, ",
            $body,
            " FROM events ",
            $rest
        )
    };
}

const ANY_FRONT: &str =
    "SELECT 1 FROM events INDEXED BY events_front WHERE status <> 'queued' AND status <> 'dead'";
const ANY_QUEUED: &str = "SELECT 1 FROM events INDEXED BY events_queued WHERE status = 'queued'";

pub(super) struct Sqlite {
    connection: Connection,
    reserve: Reserve,
    /// Dropped after the connection, which folds its log into the file as it closes.
    _lock: Lock,
}

struct Lock(File);

impl Drop for Lock {
    /// Closing is not enough: a process that another thread is just starting shares the lock.
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

type Read<T> = fn(&Row<'_>) -> rusqlite::Result<T>;

impl Sqlite {
    pub fn open(path: &Path) -> Result<Self> {
        let (connection, lock, file) = open::open(path)?;
        Ok(Self { reserve: Reserve::new(file, &connection)?, connection, _lock: Lock(lock) })
    }

    fn execute(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    /// Runs a statement for each set of parameters.
    fn execute_each(&self, sql: &str, sets: impl IntoIterator<Item: Params>) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(sets.into_iter().try_for_each(|params| statement.execute(params).map(drop))?)
    }

    fn exists(&self, sql: &str) -> Result<bool> {
        Ok(self.connection.prepare_cached(sql)?.exists([])?)
    }

    fn one<T>(&self, sql: &str, params: impl Params, read: Read<T>) -> Result<T> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read)?)
    }

    fn query<T>(&self, sql: &str, params: impl Params, read: Read<T>) -> Result<Vec<T>> {
        self.first(sql, params, usize::MAX, read)
    }

    /// A bound `LIMIT` would make SQLite plan the statement again at every call.
    fn first<T>(
        &self,
        sql: &str,
        params: impl Params,
        most: usize,
        read: Read<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        Ok(statement.query_map(params, read)?.take(most).collect::<Result<_, _>>()?)
    }

    /// The first rows for each set of parameters, until they are too large.
    fn query_each<T: Weighed>(
        &self,
        sql: &str,
        sets: impl IntoIterator<Item: Params>,
        most: usize,
        read: Read<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let (mut found, mut bytes) = (Vec::new(), 0);
        for params in sets {
            for row in statement.query_map(params, read)?.take(most) {
                bytes += found.push_mut(row?).bytes();
                if bytes >= MOST_BYTES {
                    return Ok(found);
                }
            }
        }
        Ok(found)
    }
}

impl Backend for Sqlite {
    fn begin(&mut self, _: bool, known: i64) -> Result<Vec<VersionRow>> {
        self.execute("BEGIN IMMEDIATE", [])?;
        let sql = "SELECT * FROM versions WHERE serial > ? AND NOT retired ORDER BY serial";
        self.query(sql, [known], version)
    }

    fn commit(&mut self, change: &Totals, _: bool) -> Result<()> {
        self.execute_each(
            "INSERT INTO totals VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7) ON CONFLICT DO UPDATE SET
                 running = running + ?2, paused = paused + ?3, failed = failed + ?4,
                 incompatible = incompatible + ?5, events = events + ?6, dead = dead + ?7",
            change.iter().map(|(workflow, &Counts { instances: [a, b, c, d], events, dead })| {
                (workflow.as_str(), a, b, c, d, events, dead)
            }),
        )?;
        self.reserve.commit(&self.connection)
    }

    fn rollback(&mut self) {
        // After some errors SQLite has rolled back already.
        _ = self.execute("ROLLBACK", []);
        self.reserve.roll_back();
    }

    fn hold_reserve(&mut self) -> Result<()> {
        self.reserve.hold(&self.connection)
    }

    fn give_up_reserve(&mut self) {
        self.reserve.give_up(&self.connection);
    }

    fn versions(&mut self) -> Result<Vec<VersionRow>> {
        self.query("SELECT * FROM versions ORDER BY serial", [], version)
    }

    fn bundles(&mut self) -> Result<Vec<BundleRow>> {
        self.query("SELECT id, file, digest FROM bundles ORDER BY id", [], |row| {
            row.try_into().map(|(id, file, digest)| BundleRow { id, file, digest })
        })
    }

    fn bundle(&mut self, id: i64) -> Result<String> {
        let found = self.query("SELECT body FROM bundles WHERE id = ?", [id], |row| text(row, 0));
        Ok(found?.pop().unwrap_or_default())
    }

    fn save_bundle(&mut self, row: &BundleRow, body: &str) -> Result<()> {
        let sql = "REPLACE INTO bundles VALUES (?, ?, ?, ?)";
        self.execute(sql, (row.id, &row.file, row.digest, body)).map(drop)
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>> {
        match select {
            Select::Ids(ids) | Select::Unlocked(ids) => {
                let sql = select_instances!("WHERE id = ?");
                self.query_each(sql, ids.iter().map(|id| [id]), 1, instance)
            }
            Select::Due { now, except: [], most } => {
                let sql = select_instances!("WHERE state = 'running' AND due <= ? ORDER BY due");
                self.query_each(sql, [[now.0]], most, instance)
            }
            Select::Due { now, except, most } => {
                let sql = select_instances!(
                    "WHERE state = 'running' AND due <= ?
                     AND workflow NOT IN (SELECT value FROM json_each(?)) ORDER BY due"
                );
                self.query_each(sql, [(now.0, serde_json::to_string(except)?)], most, instance)
            }
            Select::Recent { after, now, except, most } => {
                let sql = select_instances!(
                    "WHERE state = 'running' AND due > ? AND due <= ?
                     AND workflow NOT IN (SELECT value FROM json_each(?)) ORDER BY due DESC"
                );
                let params = (after.0, now.0, serde_json::to_string(except)?);
                self.query_each(sql, [params], most, instance)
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
        (due, place): (Instant, i64),
        most: usize,
    ) -> Result<Vec<InstanceRow>> {
        // As one comparison of pairs, this would read all the earlier rows with that due time.
        let state = if halted { "state <> 'running'" } else { "state = 'running'" };
        let select = select_instances!("WHERE");
        let sql = format!(
            "{select} {state} AND due = ?1 AND rowid >= ?2
             UNION ALL {select} {state} AND due > ?1 ORDER BY due, rowid"
        );
        self.query_each(&sql, [[due.0, place]], most, instance)
    }

    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Scanned>> {
        let rows: Vec<(i64, Scanned)> = self.first(
            "SELECT rowid, id, workflow, version FROM instances WHERE rowid > ? ORDER BY rowid",
            [cursor.parse().unwrap_or(0_i64)],
            most,
            |row| Ok((row.get(0)?, (text(row, 1)?, text(row, 2)?, row.get(3)?))),
        )?;
        *cursor = rows.last().map(|(place, _)| place.to_string()).unwrap_or_default();
        Ok(rows.into_iter().map(|(_, row)| row).collect())
    }

    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>> {
        let sql = "SELECT (SELECT min(due) FROM instances WHERE state = 'running' AND due > ?1),
                          (SELECT min(until) FROM events WHERE until > ?1)";
        self.one(sql, [now.0], |row| Ok(time(row, 0)?.into_iter().chain(time(row, 1)?).min()))
    }

    fn draw(&mut self, counter: Counter, count: usize) -> Result<Vec<i64>> {
        let sql = match counter {
            Counter::Runs => "UPDATE counters SET runs = runs + ?1 RETURNING runs - ?1",
            Counter::Events => "UPDATE counters SET events = events + ?1 RETURNING events - ?1",
        };
        let last: i64 = self.one(sql, [count as i64], |row| row.get(0))?;
        Ok((last + 1..).take(count).collect())
    }

    fn skip_to(&mut self, last: i64) -> Result<()> {
        self.execute(open::SKIP_TO, [last]).map(drop)
    }

    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<ReceiptRow>> {
        self.query_each(
            "SELECT * FROM receipts WHERE id = ?",
            ids.iter().map(|id| [id]),
            1,
            receipt,
        )
    }

    fn receipts_after(&mut self, id: &str, most: usize) -> Result<Vec<ReceiptRow>> {
        self.query_each("SELECT * FROM receipts WHERE id > ? ORDER BY id", [[id]], most, receipt)
    }

    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize> {
        self.execute(
            "DELETE FROM receipts WHERE rowid IN (SELECT rowid FROM receipts WHERE at < ? LIMIT ?)",
            [before.0, most as i64],
        )
    }

    fn save(&mut self, changes: &Changes) -> Result<()> {
        self.execute_each(
            "INSERT INTO instances VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            changes.inserted.iter().map(|row| columns(row.id.as_str(), row)),
        )?;
        self.execute_each(
            "UPDATE instances SET (workflow, version, state, due, body, history, stamps)
                 = (?2, ?3, ?4, ?5, ?6, ?7, ?8) WHERE rowid = ?1",
            changes.updated.iter().map(|row| columns(row.place, row)),
        )?;
        self.execute_each(
            "DELETE FROM instances WHERE rowid = ?",
            changes.deleted.iter().map(|row| [row.place]),
        )?;
        self.execute_each(
            "INSERT INTO receipts VALUES (?, ?, ?, ?)",
            changes.receipts.iter().map(|it| (it.id.as_str(), it.at.0, &it.answer, it.digest)),
        )?;
        self.execute_each(
            "UPDATE versions SET retired = 1 WHERE workflow = ? AND number < ? AND NOT retired",
            changes.retired.iter().map(|(workflow, number)| (workflow.as_str(), number)),
        )?;
        self.execute_each(
            "INSERT INTO versions VALUES (?, ?, ?, ?, ?, ?)",
            (changes.versions.iter())
                .map(|it| (it.serial, &it.workflow, it.number, it.at.0, it.bundle, it.retired)),
        )
    }

    fn events(&mut self, select: SelectEvents<'_>) -> Result<Vec<EventRow>> {
        match select {
            SelectEvents::Ids(ids) => {
                let sql = select_events!("''", "WHERE id = ?");
                self.query_each(sql, ids.iter().map(|id| [id]), 1, event)
            }
            SelectEvents::Ready { workflows, most } => {
                let sql =
                    "SELECT id FROM events WHERE workflow = ? AND status = 'ready' ORDER BY id";
                let mut ids = Vec::<i64>::new();
                for workflow in workflows {
                    ids.extend(self.first(sql, [workflow], most, |row| row.get::<_, i64>(0))?);
                }
                ids.sort_unstable();
                let ids = ids.iter().take(most).map(|id| [id]);
                self.query_each(select_events!("body", "WHERE id = ?"), ids, 1, event)
            }
            // While the workers keep up, one look at an empty index does for all the lines.
            SelectEvents::Front(_) if !self.exists(ANY_FRONT)? => Ok(Vec::new()),
            SelectEvents::Next(_) | SelectEvents::Queued { .. } if !self.exists(ANY_QUEUED)? => {
                Ok(Vec::new())
            }
            SelectEvents::Front(lines) => {
                let sql = select_events!(
                    "''",
                    "INDEXED BY events_front WHERE workflow = ? AND instance = ?
                     AND status <> 'queued' AND status <> 'dead'"
                );
                self.query_each(sql, lines.iter().copied(), 1, event)
            }
            SelectEvents::Next(lines) => {
                let sql = select_events!(
                    "''",
                    "WHERE workflow = ? AND instance = ? AND status = 'queued' ORDER BY id"
                );
                self.query_each(sql, lines.iter().copied(), 1, event)
            }
            SelectEvents::Queued { lines, each } => {
                let sql = select_events!(
                    "body",
                    "WHERE workflow = ? AND instance = ? AND status = 'queued' ORDER BY id"
                );
                self.query_each(sql, lines.iter().copied(), each, event)
            }
            SelectEvents::Lapsed { now, most } => {
                let sql = select_events!("''", "WHERE until <= ? ORDER BY until");
                self.query_each(sql, [[now.0]], most, event)
            }
            SelectEvents::After { id, dead, most } => {
                let sql = match dead {
                    false => {
                        select_events!("body", "WHERE id > ? AND status <> 'dead' ORDER BY id")
                    }
                    true => select_events!("body", "WHERE id > ? AND status = 'dead' ORDER BY id"),
                };
                self.query_each(sql, [[id]], most, event)
            }
        }
    }

    fn insert_events(&mut self, rows: &[EventRow]) -> Result<()> {
        self.execute_each(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            rows.iter().map(|row| {
                let EventRow { id, at, attempt, status, error, stamp, body, .. } = row;
                let (workflow, instance) = (row.workflow.as_str(), row.instance.as_deref());
                let until = row.until.map(|until| until.0);
                (id, workflow, instance, at.0, attempt, status.name(), until, error, stamp, body)
            }),
        )
    }

    fn update_events(&mut self, rows: &[EventRow]) -> Result<()> {
        self.execute_each(
            "UPDATE events SET attempt = ?, status = ?, until = ?, error = ? WHERE id = ?",
            rows.iter().map(|row| {
                (row.attempt, row.status.name(), row.until.map(|it| it.0), &row.error, row.id)
            }),
        )
    }

    fn delete_events(&mut self, ids: &[[i64; 2]]) -> Result<Vec<EventRow>> {
        // `RETURNING` would make a temporary table for each statement.
        let sql = "SELECT id, workflow, instance, at, attempt, status, NULL, NULL, NULL, ''
                   FROM events WHERE id BETWEEN ? AND ?";
        let rows = self.query_each(sql, ids.iter().copied(), usize::MAX, event)?;
        self.execute_each("DELETE FROM events WHERE id BETWEEN ? AND ?", ids.iter().copied())?;
        Ok(rows)
    }

    fn totals(&mut self) -> Result<Totals> {
        let rows = self.query("SELECT * FROM totals", [], |row| {
            let (workflow, a, b, c, d, events, dead): (String, _, _, _, _, _, _) =
                row.try_into()?;
            Ok((workflow.into(), Counts { instances: [a, b, c, d], events, dead }))
        });
        rows.map(Totals::from_iter)
    }
}

#[doc(hidden)]
impl From<rusqlite::Error> for Error {
    fn from(cause: rusqlite::Error) -> Self {
        match cause.sqlite_error_code() {
            Some(ErrorCode::DiskFull) => Self::Full,
            // SQLite does not count a quota or a limit on files as a full disk.
            Some(ErrorCode::SystemIoFailure) if is_full(&std::io::Error::last_os_error()) => {
                Self::Full
            }
            Some(ErrorCode::DatabaseBusy) => Self::Unavailable("another program locks it".into()),
            _ => Self::Database(cause.to_string()),
        }
    }
}
