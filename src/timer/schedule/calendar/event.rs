//! One holiday or closure, which may come back.

use std::ops::Range;

use chrono::Datelike;

use super::recurrence::{OCCURRENCE, Recurrence};
use super::yearly::Yearly;
use crate::base::limits::{Budget, Exhausted};
use crate::base::time::{DAY, Wall, Zone};
use crate::timer::schedule::search::contains;

/// Every time here is a reading of the wall clock.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Event {
    pub name: String,
    /// Whose wall clock that is. `None` for the calendar's, as for all whole days.
    pub zone: Option<Zone>,
    /// The occurrences that are spelled out. The rules repeat the first.
    pub listed: Vec<Range<i64>>,
    pub rules: Vec<Recurrence>,
    /// The first and the last day of a yearly holiday.
    pub yearly: Option<(Yearly, Yearly)>,
    /// An occurrence that would start in one of these is left out. In order.
    pub excepted: Vec<Range<i64>>,
    /// Rules whose occurrences are left out.
    pub excepted_rules: Vec<Recurrence>,
    /// Where each occurrence lies instead, counted from its own start.
    pub moved: Option<Range<i64>>,
}

/// The year from which yearly holidays are kept.
const FIRST_YEAR: i32 = 1970;

impl Event {
    pub(super) fn is_endless(&self) -> bool {
        let is_cut_off = self.excepted.last().is_some_and(|range| range.end == i64::MAX);
        self.yearly.is_some() || !is_cut_off && self.rules.iter().any(Recurrence::is_endless)
    }

    /// What it closes on the wall clock of `zone`. That is complete up to `end`.
    pub(super) fn closes(
        &self,
        end: i64,
        zone: Zone,
        budget: &Budget<'_>,
    ) -> Result<Vec<Range<i64>>, Exhausted> {
        let end = end + 2 * DAY - self.moved.as_ref().map_or(0, |moved| moved.start.min(0));
        let (mut found, mut left_out) = (self.listed.clone(), Vec::new());
        if let Some((first, last)) = self.yearly {
            let firsts =
                (FIRST_YEAR..=Wall(end).date().year() + 1).filter_map(|year| first.date_in(year));
            found.extend(firsts.filter_map(|first| {
                Some(Wall::new(first, 0).0..Wall::new(last.first_from(first)?, DAY).0)
            }));
        }
        budget.spend(found.len() as u64 * OCCURRENCE)?;
        if let Some(Range { start, end: first_end }) = self.listed.first().cloned() {
            for rule in &self.rules {
                let starts = rule.after(start, end, budget)?;
                found.extend(starts.into_iter().map(|at| at..at + first_end - start));
            }
            for rule in &self.excepted_rules {
                left_out.extend(rule.after(start, end, budget)?);
            }
        }
        left_out.sort_unstable();
        found.retain(|Range { start, .. }| {
            !contains(&self.excepted, *start) && left_out.binary_search(start).is_err()
        });
        let place = |wall: i64| convert(wall, self.zone, Some(zone));
        for range in &mut found {
            if let Some(moved) = &self.moved {
                *range = range.start + moved.start..range.start + moved.end;
            }
            *range = place(range.start)..place(range.end);
        }
        Ok(found)
    }
}

/// What the clocks of one zone show when those of another show `wall`. Without both, `wall` itself.
pub(super) fn convert(wall: i64, from: Option<Zone>, to: Option<Zone>) -> i64 {
    match from.zip(to) {
        Some((from, to)) if from != to => to.wall(from.reading(Wall(wall)).earlier()).0,
        _ => wall,
    }
}
