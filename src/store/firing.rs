//! Which due instances a round takes. Usually they are the oldest. While a store cannot keep up,
//! those that can still be on time go first, so that one caller's backlog stays its own.

use compact_str::CompactString;

use super::allowance::{Allowance, is_cut};
use super::backend::{Backend, Select};
use super::catalogue::Catalogue;
use super::error::Result;
use super::workspace::Workspace;
use crate::base::time::Instant;

/// Milliseconds of delay at which a backlog begins to give way.
const LATE: i64 = 250;

/// Timers that came due this many milliseconds ago at most can go before a backlog.
const RECENT: i64 = 2_000;

/// What the latest round left undone.
#[derive(Clone, Debug, Default)]
pub(super) struct Backlog {
    /// The due time that it got to, if it gives way.
    reached: Option<Instant>,
    /// The workflows whose instances have used up a round.
    costly: Vec<CompactString>,
}

impl Backlog {
    /// Fires up to so many instances, and tells whether more are due.
    pub fn fire(
        &mut self,
        backend: &mut dyn Backend,
        catalogue: &Catalogue,
        space: &mut Workspace,
        most: usize,
        is_bounded: bool,
    ) -> Result<bool> {
        let (now, before) = (space.now, self.clone());
        let suspended = catalogue.suspended();
        let costly = before.costly.iter().map(CompactString::as_str);
        let passed_over: Vec<&str> = costly.chain(suspended.iter().copied()).collect();
        let selects = [
            (!before.costly.is_empty()).then_some(Select::Due { now, except: &passed_over, most }),
            before.reached.map(|reached| {
                let after = reached.max(Instant(now.0.saturating_sub(RECENT)));
                Select::Recent { after, now, except: &suspended, most: most / 2 }
            }),
            Some(Select::Due { now, except: &suspended, most }),
        ];
        let (mut is_behind, mut reached) = (false, None);
        for select in selects.into_iter().flatten() {
            let rows = backend.instances(select)?;
            // A distant database does not make an instance costly.
            let watch = Allowance::start(is_bounded);
            let (is_large, count) = (is_cut(&rows), rows.len());
            (is_behind, reached) = (count == most, rows.last().and_then(|row| row.due));
            space.reserve(count);
            for (row, done) in rows.into_iter().zip(1..) {
                let workflow = row.workflow.clone();
                space.admit(row, catalogue);
                if watch.is_step_over() || is_large && done == count {
                    if is_bounded {
                        self.reached = Some(Instant::MIN);
                        self.costly.retain(|it| *it != workflow);
                        self.costly.push(workflow);
                    }
                    return Ok(true);
                }
            }
        }
        let gives_way =
            |due: &Instant| is_bounded && is_behind && now.0.saturating_sub(due.0) > LATE;
        *self = Self { reached: reached.filter(gives_way), costly: Vec::new() };
        Ok(is_behind)
    }
}
