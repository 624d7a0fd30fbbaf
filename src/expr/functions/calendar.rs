//! Calendar arithmetic as `java.util.Calendar` does it, which is what Mendix runs.
//!
//! It differs from the ISO convention of schedules inside the hours of a clock change.

use chrono::Datelike;

use crate::base::time::{DAY, HOUR, Instant, MINUTE, Reading, SECOND, WEEK, Wall, Weekday, Zone};
use crate::expr::nodes::{Anomaly, Frame, Stop};
use crate::expr::pattern::LocaleError;

/// What one unit of `add…` moves.
#[derive(Clone, Copy)]
pub(super) enum Stride {
    Elapsed(i64),
    Days(i64),
    Months(i64),
}

#[inline]
pub(super) fn add_elapsed(start: Instant, amount: i64, unit: i64) -> Option<Instant> {
    start.checked_add(amount.checked_mul(unit)?)
}

/// Adds 24 hours a day, then makes up for a change of offset unless that changes the date.
#[inline]
pub(super) fn add_days(
    start: Instant,
    days: i64,
    zone: Zone,
    frame: &Frame<'_>,
) -> Option<Instant> {
    let plain = Instant(start.0.checked_add(days.checked_mul(DAY)?)?);
    let offset = zone.offset(start);
    let drift = offset - zone.offset(plain);
    if drift == 0 {
        return plain.in_range();
    }
    let corrected = Instant(plain.0.checked_add(drift)?);
    let aimed_at = Wall(plain.0.checked_add(offset)?);
    if zone.wall(corrected) != aimed_at {
        frame.anomaly.set(Some(Anomaly::SkippedHour));
    }
    if zone.wall(corrected).day_number() == aimed_at.day_number() { corrected } else { plain }
        .in_range()
}

pub(super) fn add_months(
    start: Instant,
    months: i64,
    zone: Zone,
    frame: &Frame<'_>,
) -> Option<Instant> {
    if months == 0 {
        return start.in_range();
    }
    let from = zone.wall(start);
    let to = from.add_months(months)?;
    if to.date().day() != from.date().day() {
        frame.anomaly.set(Some(Anomaly::MonthEnd));
    }
    instant(to, zone, frame)
}

/// The instant of a wall-clock reading: forward out of a gap, and the second pass of an overlap.
#[inline]
pub(super) fn instant(wall: Wall, zone: Zone, frame: &Frame<'_>) -> Option<Instant> {
    let reading = zone.reading(wall);
    match reading {
        Reading::Once(_) => {}
        Reading::Skipped(_) => frame.anomaly.set(Some(Anomaly::SkippedHour)),
        Reading::Twice(..) => frame.anomaly.set(Some(Anomaly::RepeatedHour)),
    }
    reading.later().in_range()
}

/// Completed months between the local dates, in either order.
pub(super) fn months_between(one: Instant, other: Instant, zone: Zone) -> i64 {
    let [one, other] = [one, other].map(|instant| zone.wall(instant).date());
    let (from, to) = (one.min(other), one.max(other));
    let months =
        i64::from(to.year() - from.year()) * 12 + i64::from(to.month()) - i64::from(from.month());
    months - i64::from(to.day() < from.day())
}

/// A stretch of the wall clock that has a beginning and an end.
#[derive(Clone, Copy)]
pub(super) enum CalendarUnit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Year,
}

#[derive(Clone, Copy)]
pub(super) enum Edge {
    Begin,
    End,
}

impl CalendarUnit {
    /// The first or the last millisecond of the period around a reading.
    #[inline]
    pub fn edge(
        self,
        edge: Edge,
        around: Wall,
        zone: Zone,
        first_day: &Result<Weekday, LocaleError>,
        frame: &Frame<'_>,
    ) -> Result<Instant, Stop> {
        let even = |length: i64| (around.0 - around.0.rem_euclid(length), length);
        let days =
            |before: u32, length: i64| ((around.day_number() - i64::from(before)) * DAY, length);
        let (begin, length) = match self {
            Self::Second => even(SECOND),
            Self::Minute => even(MINUTE),
            Self::Hour => even(HOUR),
            Self::Day => even(DAY),
            Self::Week => days(around.date().weekday().days_since(first_day.clone()?), WEEK),
            Self::Month => {
                days(around.date().day0(), i64::from(around.date().num_days_in_month()) * DAY)
            }
            Self::Year => {
                days(around.date().ordinal0(), (365 + i64::from(around.date().leap_year())) * DAY)
            }
        };
        let wall = match edge {
            Edge::Begin => Wall(begin),
            Edge::End => Wall(begin + length - 1),
        };
        instant(wall, zone, frame).ok_or_else(Stop::out_of_range)
    }
}
