//! From SQLite's rows to ours, and from ours to its parameters.

use compact_str::CompactString;
use rusqlite::{Params, Row, ToSql};

use crate::base::time::Instant;
use crate::runtime::State;
use crate::store::backend::{EventRow, InstanceRow, ReceiptRow, RowStatus, VersionRow};

pub(super) fn columns(key: impl ToSql, row: &InstanceRow) -> impl Params {
    let InstanceRow { workflow, version, state, due, body, history, stamps, .. } = row;
    let due = due.map(|due| due.0);
    (key, workflow.as_str(), version, state.name(), due, body, history, stamps)
}

pub(super) fn version(row: &Row<'_>) -> rusqlite::Result<VersionRow> {
    let (serial, workflow, number, at, bundle, retired) = row.try_into()?;
    Ok(VersionRow { serial, workflow, number, at: Instant(at), bundle, retired })
}

pub(super) fn instance(row: &Row<'_>) -> rusqlite::Result<InstanceRow> {
    Ok(InstanceRow {
        id: text(row, 0)?,
        workflow: text(row, 1)?,
        version: row.get(2)?,
        state: text::<CompactString>(row, 3)?.parse().unwrap_or(State::Failed),
        due: time(row, 4)?,
        body: text(row, 5)?,
        history: text(row, 6)?,
        stamps: text(row, 7)?,
        place: row.get(8)?,
    })
}

pub(super) fn receipt(row: &Row<'_>) -> rusqlite::Result<ReceiptRow> {
    let (id, at, answer) = (text(row, 0)?, Instant(row.get(1)?), text(row, 2)?);
    Ok(ReceiptRow { id, at, answer, digest: row.get(3)? })
}

pub(super) fn event(row: &Row<'_>) -> rusqlite::Result<EventRow> {
    Ok(EventRow {
        id: row.get(0)?,
        workflow: text(row, 1)?,
        instance: row.get_ref(2)?.as_str().ok().map(Into::into),
        at: Instant(row.get(3)?),
        attempt: row.get(4)?,
        status: RowStatus::named(&text::<CompactString>(row, 5)?),
        until: time(row, 6)?,
        error: row.get_ref(7)?.as_str().ok().map(Into::into),
        stamp: row.get(8)?,
        body: text(row, 9)?,
    })
}

/// Bytes that are not UTF-8 damage their own row, and must not fail the others in its query.
pub(super) fn text<T: for<'a> From<&'a str>>(row: &Row<'_>, column: usize) -> rusqlite::Result<T> {
    Ok(row.get_ref(column)?.as_str().unwrap_or("\u{FFFD}").into())
}

pub(super) fn time(row: &Row<'_>, column: usize) -> rusqlite::Result<Option<Instant>> {
    Ok(row.get::<_, Option<i64>>(column)?.map(Instant))
}
