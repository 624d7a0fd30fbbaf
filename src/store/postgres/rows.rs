//! From PostgreSQL's rows to ours, and from ours to its arrays.

use std::error::Error;

use bytes::BytesMut;
use compact_str::CompactString;
use tokio_postgres::Row;
use tokio_postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::base::time::Instant;
use crate::runtime::State;
use crate::store::backend::{EventRow, InstanceRow, ReceiptRow, RowStatus, VersionRow};

/// Cuts a query's rows as [`within`](crate::store::allowance::within) does, before any is sent.
macro_rules! within {
    ($bytes:literal, $($query:literal),+) => {
        concat!(
            "SELECT * FROM (SELECT *, sum(", $bytes, ") OVER (ROWS UNBOUNDED PRECEDING) - (", $bytes,
            ") AS before FROM (", $($query,)+ ") AS found) AS weighed WHERE before < 16 << 20"
        )
    };
}
pub(super) use within;

/// A row's `ctid`. While the row is locked, that finds it without an index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tid([u8; 6]);

impl FromSql<'_> for Tid {
    fn from_sql(_: &Type, raw: &[u8]) -> Result<Self, Box<dyn Error + Sync + Send>> {
        Ok(Self(raw.try_into()?))
    }

    fn accepts(of: &Type) -> bool {
        *of == Type::TID
    }
}

impl ToSql for Tid {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        out.extend_from_slice(&self.0);
        Ok(IsNull::No)
    }

    fn accepts(of: &Type) -> bool {
        *of == Type::TID
    }

    to_sql_checked!();
}

pub(super) fn column<'a, T, V>(rows: &'a [T], value: impl Fn(&'a T) -> V) -> Vec<V> {
    rows.iter().map(value).collect()
}

pub(super) fn version(row: &Row) -> Result<VersionRow, tokio_postgres::Error> {
    Ok(VersionRow {
        serial: row.try_get(0)?,
        workflow: row.try_get(1)?,
        number: row.try_get(2)?,
        at: Instant(row.try_get(3)?),
        retired: row.try_get(4)?,
        bundle: row.try_get(5)?,
    })
}

pub(super) fn instance(row: &Row) -> Result<InstanceRow, tokio_postgres::Error> {
    Ok(InstanceRow {
        id: name(row, 0)?,
        workflow: name(row, 1)?,
        version: row.try_get(2)?,
        state: name(row, 3)?.parse().unwrap_or(State::Failed),
        due: time(row, 4)?,
        body: row.try_get(5)?,
        history: row.try_get(6)?,
        stamps: row.try_get(7)?,
        place: row.try_get(8)?,
    })
}

pub(super) fn receipt(row: &Row) -> Result<ReceiptRow, tokio_postgres::Error> {
    let (id, at, answer) = (name(row, 0)?, Instant(row.try_get(1)?), row.try_get(2)?);
    Ok(ReceiptRow { id, at, answer, digest: row.try_get(3)? })
}

pub(super) fn event(row: &Row) -> Result<EventRow, tokio_postgres::Error> {
    Ok(EventRow {
        id: row.try_get(0)?,
        workflow: name(row, 1)?,
        instance: row.try_get::<_, Option<&str>>(2)?.map(Into::into),
        at: Instant(row.try_get(3)?),
        attempt: row.try_get(4)?,
        status: RowStatus::named(row.try_get(5)?),
        until: time(row, 6)?,
        error: row.try_get(7)?,
        stamp: row.try_get(8)?,
        body: row.try_get(9)?,
    })
}

pub(super) fn name(row: &Row, column: usize) -> Result<CompactString, tokio_postgres::Error> {
    row.try_get::<_, &str>(column).map(Into::into)
}

pub(super) fn time(row: &Row, column: usize) -> Result<Option<Instant>, tokio_postgres::Error> {
    Ok(row.try_get::<_, Option<i64>>(column)?.map(Instant))
}
