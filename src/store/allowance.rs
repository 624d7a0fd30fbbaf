//! How much one transaction may read and compute, so that no caller holds up the others' timers.

use std::time::{Duration, Instant};

use super::backend::{EventRow, InstanceRow, ReceiptRow};
use super::error::Result;

/// A read of rows stops at the first that brings it to this size. PostgreSQL's queries repeat it.
pub(super) const MOST_BYTES: usize = 16 << 20;

/// After this much processor time, a step of a round begins nothing new.
const STEP_TIME: Duration = Duration::from_millis(75);

/// The processor time after which a request is cut in two.
const REQUEST_TIME: Duration = Duration::from_millis(200);

/// A row whose size a caller decides.
pub(super) trait Weighed {
    fn bytes(&self) -> usize;
}

impl Weighed for InstanceRow {
    fn bytes(&self) -> usize {
        self.body.len() + self.history.len()
    }
}

impl Weighed for EventRow {
    fn bytes(&self) -> usize {
        self.body.len()
    }
}

impl Weighed for ReceiptRow {
    fn bytes(&self) -> usize {
        self.answer.len()
    }
}

/// As many of the rows as one read may give.
pub(super) fn within<T: Weighed>(rows: impl Iterator<Item = T>) -> Vec<T> {
    let mut before = 0;
    let fits = |row: &T| {
        let fits = before < MOST_BYTES;
        before += row.bytes();
        fits
    };
    rows.take_while(fits).collect()
}

/// Whether a read may have left rows out because of their size.
pub(super) fn is_cut<T: Weighed>(rows: &[T]) -> bool {
    rows.iter().map(T::bytes).sum::<usize>() >= MOST_BYTES
}

/// Reads the rows of some ids. Unless it must have them `all`, it stops after a read that is cut.
pub(super) fn read_by_id<T: Weighed>(
    mut ids: Vec<&str>,
    all: bool,
    id_of: fn(&T) -> &str,
    mut read: impl FnMut(&[&str]) -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    ids.sort_unstable();
    ids.dedup();
    let mut rows = Vec::new();
    while !ids.is_empty() {
        let part = read(&ids)?;
        let last = part.last().map(id_of).filter(|_| all && is_cut(&part));
        ids.retain(|id| last.is_some_and(|last| *id > last));
        rows.extend(part);
    }
    Ok(rows)
}

/// Times one step of a round. In a round that is not bounded, it never runs out.
#[derive(Clone, Copy)]
pub(super) struct Allowance(Option<(Instant, Option<Duration>)>);

impl Allowance {
    pub fn start(is_bounded: bool) -> Self {
        Self(is_bounded.then(|| (Instant::now(), processor_time())))
    }

    /// A step that waits, for a host's function or for the processor, also ends in time.
    pub fn is_step_over(self) -> bool {
        self.has_used(STEP_TIME) || self.0.is_some_and(|(began, _)| began.elapsed() > 4 * STEP_TIME)
    }

    /// A machine that is merely busy does not make a request costly.
    pub fn is_request_over(self) -> bool {
        self.has_used(REQUEST_TIME)
    }

    fn has_used(self, time: Duration) -> bool {
        self.0.is_some_and(|(began, used)| {
            began.elapsed() > time
                && used.zip(processor_time()).is_none_or(|(then, now)| now - then > time)
        })
    }
}

/// What this thread has used, where that is known.
fn processor_time() -> Option<Duration> {
    #[cfg(all(unix, feature = "sqlite"))]
    return rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime).try_into().ok();
    #[cfg(not(all(unix, feature = "sqlite")))]
    None
}
