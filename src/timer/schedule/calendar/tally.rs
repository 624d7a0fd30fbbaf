//! A running total of open time on the wall clock. It makes every question about working time a
//! binary search and a subtraction, however long the span.

use std::ops::Range;

use crate::base::time::{DAY, WEEK};
use crate::timer::schedule::search::{contains, merged};

/// 1969-12-29, the Monday before the epoch.
const MONDAY: i64 = -3 * DAY;
/// Before the year 1 in every zone.
const BEGINNING: i64 = MONDAY - 103_000 * WEEK;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Tally {
    /// The spans that are open every week, from Monday on, each with the total before it.
    week: Vec<(Range<i64>, i64)>,
    per_week: i64,
    /// In order. The last one is closed for ever.
    pieces: Vec<TallyPiece>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TallyPiece {
    start: i64,
    mode: Mode,
    /// The total at its start.
    total: i64,
    /// What to add to its mode's own count.
    base: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Weekly,
    Closed,
    Open,
}

impl Tally {
    /// Open in the spans of `week` less those `closed`, and in those `opened`, until `end`.
    pub(super) fn new(
        week: Vec<Range<i64>>,
        closed: Vec<Range<i64>>,
        opened: Vec<Range<i64>>,
        end: i64,
    ) -> Self {
        let mut tally = Self { week: Vec::new(), per_week: 0, pieces: Vec::new() };
        for span in merged(week) {
            let length = span.end - span.start;
            tally.week.push((span, tally.per_week));
            tally.per_week += length;
        }
        let lists = [(merged(opened), Mode::Open), (merged(closed), Mode::Closed)];
        let ranges = lists.iter().flat_map(|(ranges, _)| ranges);
        let mut edges: Vec<_> = ranges.flat_map(|range| [range.start, range.end]).collect();
        edges.retain(|edge| (BEGINNING..end).contains(edge));
        edges.extend([BEGINNING, end]);
        edges.sort_unstable();
        for start in edges {
            let mode = lists
                .iter()
                .find(|list| contains(&list.0, start))
                .map_or(Mode::Weekly, |list| list.1);
            let mode = if start == end { Mode::Closed } else { mode };
            let total = tally.pieces.last().map_or(0, |it| it.base + tally.count(it.mode, start));
            tally.pieces.push(TallyPiece {
                start,
                mode,
                total,
                base: total - tally.count(mode, start),
            });
        }
        tally
    }

    /// The total at a reading of the wall clock.
    pub(super) fn before(&self, wall: i64) -> i64 {
        let begun = self.pieces.partition_point(|piece| piece.start <= wall);
        self.pieces[..begun].last().map_or(0, |piece| piece.base + self.count(piece.mode, wall))
    }

    /// The first reading at which the total, which must be more than none, is reached.
    pub(super) fn reaches(&self, total: i64) -> Option<i64> {
        let short = self.pieces.partition_point(|piece| piece.total < total);
        let piece = self.pieces[..short].last()?;
        let count = total.checked_sub(piece.base)?;
        match piece.mode {
            Mode::Closed => None,
            Mode::Open => Some(count),
            Mode::Weekly => {
                let weeks = (count - 1).checked_div_euclid(self.per_week)?;
                let rest = count - weeks * self.per_week;
                let begun = self.week.partition_point(|&(_, before)| before < rest);
                let (span, before) = self.week[..begun].last()?;
                Some(MONDAY + weeks * WEEK + span.start + rest - before)
            }
        }
    }

    /// A running total for a calendar that kept to one mode for ever.
    fn count(&self, mode: Mode, wall: i64) -> i64 {
        match mode {
            Mode::Closed => 0,
            Mode::Open => wall,
            Mode::Weekly => {
                let (weeks, time) =
                    ((wall - MONDAY).div_euclid(WEEK), (wall - MONDAY).rem_euclid(WEEK));
                let begun = self.week.partition_point(|(span, _)| span.start < time);
                let within =
                    |(span, before): &(Range<i64>, i64)| before + span.end.min(time) - span.start;
                weeks * self.per_week + self.week[..begun].last().map_or(0, within)
            }
        }
    }
}
