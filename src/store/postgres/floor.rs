//! Where the search for due instances may begin.
//!
//! Until the next vacuum, each firing leaves a dead entry at the start of the index. A busy store
//! would pass over hundreds of pages of those in every round.

use std::time::{self, Duration};

use crate::base::time::Instant;

/// How long a search from the very start is trusted. It bounds how late an instance is found that
/// another server had locked meanwhile and gave up.
const TRUST: Duration = Duration::from_millis(200);

/// No instance is due before this, as far as this store saw at that moment and has written since.
#[derive(Default)]
pub(super) struct Floor(Option<(Instant, time::Instant)>);

impl Floor {
    pub fn get(&mut self) -> Instant {
        self.0.take_if(|(_, seen)| seen.elapsed() > TRUST);
        self.0.map_or(Instant(i64::MIN), |(due, _)| due)
    }

    /// Takes the earliest due time that a search has met, or its end if it met none.
    pub fn found(&mut self, first: Instant) {
        // The margin is for what other servers are about to commit.
        let floor = Instant(first.0.saturating_sub(1_000));
        self.0.get_or_insert((floor, time::Instant::now()));
    }

    pub fn written(&mut self, due: Instant) {
        self.0.iter_mut().for_each(|(floor, _)| *floor = due.min(*floor));
    }
}
