//! The server on SQLite and on PostgreSQL.

use crate::report::Report;

pub fn run(_: &mut Report) -> anyhow::Result<()> {
    anyhow::bail!("this group is not built yet")
}
