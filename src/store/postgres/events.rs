//! The statements that find and write the events that wait for workers.

use super::link::Params;
use super::rows::{column, event, within};
use super::session::Transactions;
use crate::store::backend::{EventRow, SelectEvents};
use crate::store::error::Result;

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

pub(super) fn select(
    session: &mut Transactions,
    select: SelectEvents<'_>,
) -> Result<Vec<EventRow>> {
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
    session.read(sql, params, event)
}

pub(super) fn insert(session: &mut Transactions, rows: &[EventRow]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    session.send(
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

pub(super) fn update(session: &mut Transactions, rows: &[EventRow]) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    session.send(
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

pub(super) fn delete(session: &mut Transactions, ids: &[[i64; 2]]) -> Result<Vec<EventRow>> {
    let sql =
        "DELETE FROM duetime_events USING unnest($1::bigint[], $2::bigint[]) AS ids (first, last)
               WHERE id BETWEEN first AND last
               RETURNING id, workflow, instance, at, attempt, status, until, NULL, stamp, ''";
    session.read(sql, &[&column(ids, |ids| ids[0]), &column(ids, |ids| ids[1])], event)
}
