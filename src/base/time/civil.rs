//! The Gregorian calendar, with no zone.

use std::fmt;

pub use chrono::Weekday;
use chrono::{Datelike, NaiveDate};

/// Milliseconds in a second.
pub const SECOND: i64 = 1_000;
/// Milliseconds in a minute.
pub const MINUTE: i64 = 60 * SECOND;
/// Milliseconds in an hour.
pub const HOUR: i64 = 60 * MINUTE;
/// Milliseconds in 24 hours.
pub const DAY: i64 = 24 * HOUR;
/// Milliseconds in seven times 24 hours.
pub const WEEK: i64 = 7 * DAY;

/// `size` times the fraction that has these digits after the point, rounded down.
pub(crate) fn fraction_of(size: i64, digits: &str) -> i64 {
    digits.bytes().rev().fold(0, |later, digit| (later + i64::from(digit - b'0') * size) / 10)
}

/// An offset from UTC as `+01:00`, without any seconds.
pub(crate) fn offset_text(millis: i64) -> String {
    let (sign, size) = (if millis < 0 { '-' } else { '+' }, millis.abs());
    format!("{sign}{:02}:{:02}", size / HOUR, size % HOUR / MINUTE)
}

/// A day on the Gregorian calendar.
pub type Date = NaiveDate;

/// What a clock on the wall shows, as milliseconds since it showed 1970-01-01 00:00.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wall(pub i64);

impl Wall {
    /// The reading `millis` after midnight on `date`.
    #[inline]
    pub fn new(date: Date, millis: i64) -> Self {
        Self(i64::from(date.to_epoch_days()) * DAY + millis)
    }

    /// Days since 1970-01-01.
    #[inline]
    pub fn day_number(self) -> i64 {
        self.0.div_euclid(DAY)
    }

    /// Milliseconds since midnight.
    #[inline]
    pub fn time_of_day(self) -> i64 {
        self.0.rem_euclid(DAY)
    }

    /// The date, or the calendar's first or last one for a reading 260,000 years away.
    #[inline]
    pub fn date(self) -> Date {
        let date = i32::try_from(self.day_number()).ok().and_then(Date::from_epoch_days);
        date.unwrap_or(if self.0 < 0 { Date::MIN } else { Date::MAX })
    }

    /// The hour, minute, second and millisecond.
    #[inline]
    pub fn clock(self) -> [u32; 4] {
        let millis = self.time_of_day() as u32;
        let seconds = millis / 1000;
        [seconds / 3600, seconds / 60 % 60, seconds % 60, millis % 1000]
    }

    /// The same time of day some days later.
    #[inline]
    pub fn add_days(self, days: i64) -> Option<Self> {
        self.0.checked_add(days.checked_mul(DAY)?).map(Self)
    }

    /// The same day and time some months later, or the last day of a month that is too short.
    pub fn add_months(self, months: i64) -> Option<Self> {
        let step = chrono::Months::new(u32::try_from(months.unsigned_abs()).ok()?);
        let date = if months < 0 {
            self.date().checked_sub_months(step)
        } else {
            self.date().checked_add_months(step)
        };
        Some(Self::new(date?, self.time_of_day()))
    }
}

/// `2027-01-16 10:00`, with seconds and milliseconds only where they are not zero.
impl fmt::Display for Wall {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (date, [hour, minute, second, milli]) = (self.date(), self.clock());
        write!(
            out,
            "{:04}-{:02}-{:02} {hour:02}:{minute:02}",
            date.year(),
            date.month(),
            date.day()
        )?;
        match (second, milli) {
            (0, 0) => Ok(()),
            (_, 0) => write!(out, ":{second:02}"),
            _ => write!(out, ":{second:02}.{milli:03}"),
        }
    }
}
