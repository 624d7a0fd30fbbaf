//! Moving all that a store holds into another.

use super::backend::{Backend, Changes, Counter, Counts, Select, SelectEvents, Totals};
use super::error::{Error, Result};
use super::id::key_after;

/// Rows in memory at once, each of which may hold a large context.
const SLICE: usize = 200;

/// Copies rows as they are, between two exclusive transactions. It gives the totals for the
/// target to commit.
pub(super) fn copy(from: &mut dyn Backend, to: &mut dyn Backend) -> Result<Totals> {
    if !from.is_alone()? {
        return Err(Error::Refused(
            "the store to copy is in use by a server; stop that first".into(),
        ));
    }
    let is_used = !to.versions()?.is_empty()
        || to.totals()?.values().any(|counts| *counts != Counts::default())
        || !to.receipts_after("", 1)?.is_empty();
    if is_used {
        return Err(Error::Refused("the store to copy into is not empty".to_owned()));
    }
    for row in from.bundles()? {
        to.save_bundle(&row, &from.bundle(row.id)?)?;
    }
    to.save(&Changes { versions: from.versions()?, ..Changes::default() })?;

    let mut after = String::new();
    while let inserted =
        from.instances(Select::ById { only_halted: false, from: &after, most: SLICE })?
        && let Some(last) = inserted.last()
    {
        after = key_after(&last.id);
        to.save(&Changes { inserted, ..Changes::default() })?;
        flush(to)?;
    }
    after.clear();
    while let receipts = from.receipts_after(&after, SLICE)?
        && let Some(last) = receipts.last()
    {
        after = last.id.to_string();
        to.save(&Changes { receipts, ..Changes::default() })?;
        flush(to)?;
    }
    for dead in [false, true] {
        let mut id = 0;
        while let rows = from.events(SelectEvents::After { id, dead, most: SLICE })?
            && let Some(last) = rows.last()
        {
            id = last.id;
            to.insert_events(&rows)?;
            flush(to)?;
        }
    }
    let next = [from.draw(Counter::Runs, 1)?, from.draw(Counter::Events, 1)?];
    to.skip_to(next.concat().into_iter().max().unwrap_or_default())?;
    from.totals()
}

/// A backend may hold its writes back until it is asked something.
fn flush(backend: &mut dyn Backend) -> Result<()> {
    backend.now().map(drop)
}
