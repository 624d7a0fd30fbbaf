//! The clock of a timer with `after`. It keeps the time used, and the due time follows from that.
//!
//! All lengths are milliseconds of open time, so a new calendar changes only when the rest runs out.

use serde::{Deserialize, Serialize};

use crate::base::time::Instant;
use crate::timer::schedule::{Clock, Period};

/// Counts open time from a start, except while it is stopped. Stores keep its JSON.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Stopwatch {
    start: Instant,
    /// The time that was used by `since`. The rest is counted in the present hours when asked for.
    used: i64,
    since: Instant,
    /// Nothing else changes when it stops, so a stop that costs no open time leaves no trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stopped: Option<Instant>,
    /// The end of `after`; for a timer with `of`, the end of the other timer's.
    pub length: Mark,
    /// Where the pending occurrence fires.
    pub next: Mark,
}

/// A reading of a [`Stopwatch`] at which something is due.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub millis: i64,
    /// A reading lasts from a closing to the next opening. Hours end at the first of the two, and
    /// a working day from Monday's opening ends at the second.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_opening: bool,
}

impl Mark {
    pub fn exactly(millis: i64) -> Self {
        Self { millis, at_opening: false }
    }

    /// The reading at `end` of a clock that runs from `start`.
    fn between(start: Instant, end: Instant, clock: Clock<'_>) -> Self {
        let millis = clock.open_time(start, end);
        Self { millis, at_opening: clock.add_open_time(start, millis).is_some_and(|at| at < end) }
    }

    /// When a clock that runs from `start` reaches it.
    fn reached(self, start: Instant, clock: Clock<'_>) -> Option<Instant> {
        let at = clock.add_open_time(start, self.millis)?;
        if self.at_opening && self.millis >= 0 { clock.next_opening(at) } else { Some(at) }
    }

    pub fn plus(self, millis: i64) -> Self {
        Self { millis: self.millis.saturating_add(millis), ..self }
    }
}

impl Stopwatch {
    pub fn new(start: Instant) -> Self {
        let (length, next) = Default::default();
        Self { start, used: 0, since: start, stopped: None, length, next }
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.is_some()
    }

    /// The time used by `now`.
    pub fn used(&self, now: Instant, clock: Clock<'_>) -> i64 {
        self.used + clock.open_time(self.since, self.stopped.unwrap_or(now))
    }

    /// The time from `now` to the pending occurrence.
    pub fn left(&self, now: Instant, clock: Clock<'_>) -> i64 {
        self.next.millis.saturating_sub(self.used(now, clock)).max(0)
    }

    pub fn is_used_up(&self, now: Instant, clock: Clock<'_>) -> bool {
        let waits = self.next.at_opening && (self.is_stopped() || !clock.is_open(now));
        self.used(now, clock) >= self.next.millis.saturating_add(waits.into())
    }

    /// When the pending occurrence is due, leaving out a stop that has not ended.
    pub fn due(&self, clock: Clock<'_>) -> Option<Instant> {
        self.next.plus(-self.used).reached(self.since, clock)
    }

    /// The reading at `due`, leaving out a stop that has not ended.
    pub fn mark_at(&self, due: Instant, clock: Clock<'_>) -> Mark {
        Mark::between(self.since, due, clock).plus(self.used)
    }

    /// The reading a period after the start.
    pub fn mark_after(&self, period: &Period, clock: Clock<'_>) -> Option<Mark> {
        Some(match period.exact_millis() {
            Some(millis) => Mark::exactly(millis),
            None => Mark::between(self.start, clock.add(self.start, period)?, clock),
        })
    }

    /// The reading a period before the end of its length.
    pub fn mark_before_end(&self, period: &Period, clock: Clock<'_>) -> Option<Mark> {
        let Some(millis) = period.exact_millis() else {
            let at = clock.subtract(self.length.reached(self.start, clock)?, period);
            return Some(Mark::between(self.start, at.unwrap_or(self.start), clock));
        };
        Some(Mark::exactly(self.length.millis.saturating_sub(millis)))
    }

    /// Fixes the time used so far, so that other hours can count the rest.
    pub fn bank(&mut self, now: Instant, clock: Clock<'_>) {
        self.used = self.used(now, clock);
        self.since = self.since.max(self.stopped.unwrap_or(now)).max(now);
        self.stopped = self.stopped.map(|stopped| stopped.max(now));
    }

    pub fn stop(&mut self, now: Instant) {
        self.stopped.get_or_insert(now);
    }

    /// Lets it run again, and gives whether the stop has cost any open time.
    pub fn resume(&mut self, now: Instant, clock: Clock<'_>) -> bool {
        let has_cost = self.stopped.is_some_and(|at| clock.open_time(at.max(self.since), now) > 0);
        if has_cost {
            self.bank(now, clock);
        }
        self.stopped = None;
        has_cost
    }

    /// Counts from another start. Earlier stops are known only by their sum, so they stay taken
    /// off unless the new start is past them all.
    pub fn move_start(&mut self, start: Instant, clock: Clock<'_>) {
        if self.since == self.start || self.since <= start {
            (self.used, self.since) = (0, start);
        } else if start < self.start {
            self.used += clock.open_time(start, self.start);
        } else {
            let kept = self.used - clock.open_time(self.start, start);
            self.used = kept.clamp(0, clock.open_time(start, self.since));
        }
        self.start = start;
    }
}
