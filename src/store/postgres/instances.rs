//! The statements that find, lock and write instances.

use foldhash::HashMap;
use tokio_postgres::Row;
use tokio_postgres::types::ToSql;

use super::floor::Floor;
use super::link::Params;
use super::rows::{Tid, column, instance, time, within};
use super::session::Transactions;
use crate::base::time::Instant;
use crate::store::backend::{Changes, InstanceRow, Select};
use crate::store::error::{Error, Result};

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

const NOW: &str = "SELECT floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint";

#[derive(Default)]
pub(super) struct Instances {
    /// The time as it was read right after the latest locks, which saves a round trip.
    clock: Option<Instant>,
    /// The instances that this transaction has locked, by their places.
    locked: HashMap<i64, Tid>,
    floor: Floor,
}

impl Instances {
    pub fn forget_locks(&mut self) {
        (self.clock, self.locked) = Default::default();
    }

    pub fn now(&mut self, session: &mut Transactions) -> Result<Instant> {
        self.clock
            .take()
            .map_or_else(|| session.one(NOW, &[], |row| row.try_get(0).map(Instant)), Ok)
    }

    pub fn select(
        &mut self,
        session: &mut Transactions,
        select: Select<'_>,
    ) -> Result<Vec<InstanceRow>> {
        match select {
            Select::Ids(ids) => {
                let sql = select_instances!("WHERE id = ANY ($1) ORDER BY id FOR UPDATE");
                let [rows, now] = session.query_and(sql, &[&ids], NOW)?;
                self.clock = now.first().map(|row| time(row, 0)).transpose()?.flatten();
                self.keep_locked(&rows)
            }
            Select::Unlocked(ids) => {
                session.read(select_instances!("WHERE id = ANY ($1)"), &[&ids], instance)
            }
            Select::Due { now, except, most } => {
                let sql = select_instances!(
                    "WHERE state = 'running' AND due BETWEEN $4 AND $1 AND workflow <> ALL ($3)
                     ORDER BY due LIMIT $2 FOR UPDATE SKIP LOCKED"
                );
                let params: Params<'_> = &[&now.0, &(most as i64), &except, &self.floor.get().0];
                let rows = session.query(sql, params)?;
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
                let rows = session.query(sql, &[&now.0, &(most as i64), &except, &after.0])?;
                self.keep_locked(&rows)
            }
            Select::ById { only_halted, from, most } => {
                let sql = match only_halted {
                    false => select_instances!("WHERE id >= $1 ORDER BY id LIMIT $2"),
                    true => select_instances!(
                        "WHERE state <> 'running' AND id >= $1 ORDER BY id LIMIT $2"
                    ),
                };
                session.read(sql, &[&from, &(most as i64)], instance)
            }
        }
    }

    pub fn save(&mut self, session: &mut Transactions, changes: &Changes) -> Result<()> {
        let Changes { inserted, updated, deleted, .. } = changes;
        self.write(session,
            "INSERT INTO duetime_instances
             SELECT unnest($1::text[]), unnest($2::text[]), unnest($3::bigint[]), unnest($4::text[]),
                 unnest($5::bigint[]), unnest($6::text[]), unnest($7::text[]), unnest($8::text[])",
            &column(inserted, |row| row.id.as_str()),
            inserted,
        )?;
        self.write(session,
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
            session.send(sql, &[&self.tids(deleted)?])?;
        }
        Ok(())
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

    fn write(
        &mut self,
        session: &mut Transactions,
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
        session.send(sql, columns)
    }
}

pub(super) fn by_due(
    session: &mut Transactions,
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
    session.read(sql, &[&due.0, &place, &(most as i64)], instance)
}
