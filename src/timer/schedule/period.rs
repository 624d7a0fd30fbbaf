//! A length of time, in the units that behave differently.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::base::time::{DAY, HOUR, Instant, MINUTE, SECOND, WEEK, Wall, Zone};

/// A duration such as `P1DT4H`. No part is negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Period {
    pub(super) months: i64,
    /// Kept apart from days, because a calendar counts working days but not working weeks.
    pub(super) weeks: i64,
    pub(super) days: i64,
    pub(super) millis: i64,
}

impl Period {
    /// An exact time. Less than none counts as none.
    pub fn from_millis(millis: i64) -> Self {
        Self { millis: millis.max(0), ..Self::default() }
    }

    /// Its usual length in milliseconds: a day as 24 hours, and a month as the average one.
    pub fn typical_millis(&self) -> i64 {
        const MONTH: i64 = 146_097 * DAY / 4800;
        [(self.months, MONTH), (self.weeks, WEEK), (self.days, DAY)]
            .iter()
            .fold(self.millis, |sum, &(count, unit)| sum.saturating_add(count.saturating_mul(unit)))
    }

    /// The instant this much later, or `None` past the year 9999.
    ///
    /// Months (clamped to the month's end), weeks and days move the wall clock; hours, minutes and
    /// seconds are then added exactly. So in Amsterdam `P1D` from noon on 2027-03-27 is 23 hours.
    pub fn add_to(&self, start: Instant, zone: Zone) -> Option<Instant> {
        if self.is_exact() {
            return start.checked_add(self.millis);
        }
        self.add_to_wall(zone.wall(start), zone)
    }

    /// As [`Period::add_to`], from a reading that the clock may have skipped.
    pub(super) fn add_to_wall(&self, start: Wall, zone: Zone) -> Option<Instant> {
        zone.reading(self.move_wall(start)?).earlier().checked_add(self.millis)
    }

    /// Its milliseconds, if it has no days, weeks or months.
    #[inline]
    pub(crate) fn exact_millis(&self) -> Option<i64> {
        self.is_exact().then_some(self.millis)
    }

    pub(super) fn is_exact(&self) -> bool {
        self.months | self.weeks | self.days == 0
    }

    pub(super) fn move_wall(&self, wall: Wall) -> Option<Wall> {
        let wall = if self.months == 0 { wall } else { wall.add_months(self.months)? };
        wall.add_days(self.weeks.checked_mul(7)?.checked_add(self.days)?)
    }

    pub(super) fn times(&self, count: i64) -> Option<Self> {
        Some(Self {
            months: self.months.checked_mul(count)?,
            weeks: self.weeks.checked_mul(count)?,
            days: self.days.checked_mul(count)?,
            millis: self.millis.checked_mul(count)?,
        })
    }
}

/// ISO 8601: `P1DT4H`.
impl fmt::Display for Period {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = |out: &mut fmt::Formatter<'_>, parts: &[(i64, char)]| {
            let mut present = parts.iter().filter(|(count, _)| *count != 0);
            present.try_for_each(|(count, unit)| write!(out, "{count}{unit}"))
        };
        let Self { months, weeks, days, millis } = *self;
        out.write_str("P")?;
        parts(out, &[(months / 12, 'Y'), (months % 12, 'M'), (weeks, 'W'), (days, 'D')])?;
        if millis == 0 {
            return out.write_str(if self.is_exact() { "T0S" } else { "" });
        }
        out.write_str("T")?;
        parts(out, &[(millis / HOUR, 'H'), (millis % HOUR / MINUTE, 'M')])?;
        match (millis % MINUTE / SECOND, millis % SECOND) {
            (seconds, 0) => parts(out, &[(seconds, 'S')]),
            (seconds, millis) => write!(out, "{seconds}.{millis:03}S"),
        }
    }
}
