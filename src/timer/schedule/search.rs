//! Searching and ordering on a line of numbers.

use std::ops::Range;

use crate::base::time::DAY;

/// A series ends if it has no open slot for so long. The rarest day, 29 February on a given
/// weekday, comes back within 40 years.
pub(super) const LONGEST_WAIT: i64 = 40 * 366 * DAY;

/// The first number from `low` on for which `holds` is true, given that it then stays true and is
/// true somewhere. It looks around `guess` first, so a good guess makes it take constant time.
pub(super) fn first_where(low: i64, guess: i64, holds: impl Fn(i64) -> bool) -> i64 {
    let mut high = guess.max(low);
    let mut below = high - 1;
    let mut step = 1_i64;
    while high < i64::MAX && !holds(high) {
        (below, high, step) = (high, high.saturating_add(step), step.saturating_mul(2));
    }
    while below >= low && holds(below) {
        (high, below) = (below, below.saturating_sub(step).max(low - 1));
        step = step.saturating_mul(2);
    }
    while below + 1 < high {
        let middle = below.midpoint(high);
        if holds(middle) { high = middle } else { below = middle }
    }
    high
}

/// The same ranges in order, with none empty and no two touching.
pub(super) fn merged(mut ranges: Vec<Range<i64>>) -> Vec<Range<i64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, kept| {
        let touches = later.start <= kept.end;
        if touches {
            kept.end = kept.end.max(later.end);
        }
        touches
    });
    ranges
}

/// Whether one of some [`merged`] ranges holds a number.
pub(super) fn contains(ranges: &[Range<i64>], number: i64) -> bool {
    let next = ranges.get(ranges.partition_point(|range| range.end <= number));
    next.is_some_and(|range| range.start <= number)
}
