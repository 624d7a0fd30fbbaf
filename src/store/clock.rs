//! A store's time: still, or the database's.

use std::time::{self, Duration};

use super::backend::Backend;
use super::error::Result;
use crate::base::time::{DAY, Instant, MINUTE};

/// How long a clock that has jumped gets to come back.
const GRACE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct WallClock {
    pub still: Option<Instant>,
    /// The latest reading, and when it was taken by the clock that cannot be set.
    last: Option<(Instant, time::Instant)>,
    /// The reading before the earliest jump forward that has not been taken back.
    left_at: Option<Instant>,
    /// It has come back from a wrong time, and the timers have yet to follow.
    pub has_returned: bool,
}

/// What lies after this was done by a clock that was ahead.
pub(super) fn horizon(now: Instant) -> Instant {
    Instant(now.0.saturating_add(MINUTE))
}

impl WallClock {
    pub fn stopped_at(time: Instant) -> Self {
        Self { still: Some(time), ..Self::default() }
    }

    /// A firing cannot be taken back, so a jump of more than a minute is believed only once it has
    /// lasted a few seconds. Until then this waits, as neither time is known to be right.
    pub fn now(&mut self, backend: &mut dyn Backend) -> Result<Instant> {
        if let Some(still) = self.still {
            return Ok(still);
        }
        let began = time::Instant::now();
        let mut now = backend.now()?;
        if self.has_jumped(now) {
            tracing::warn!(to = %now, "the clock has jumped; waiting to see if it comes back");
        }
        while self.has_jumped(now) && began.elapsed() < GRACE {
            std::thread::sleep(GRACE / 100);
            now = backend.now()?;
        }
        match self.last.filter(|_| self.has_jumped(now)) {
            Some((then, _)) if now > then => _ = self.left_at.get_or_insert(then),
            // After a short step into time that has been lived, timers wait and repeat nothing.
            Some((then, _)) => {
                self.has_returned |=
                    self.left_at.take_if(|left| *left <= now).is_some() || then.0 - now.0 > DAY;
            }
            None => {}
        }
        self.last = Some((now, time::Instant::now()));
        Ok(now)
    }

    fn has_jumped(&self, now: Instant) -> bool {
        self.last.is_some_and(|(then, taken)| {
            (now.0 - then.0 - taken.elapsed().as_millis() as i64).abs() > MINUTE
        })
    }
}
