//! Sums of dates and signed durations, as JUEL and FEEL have them.

use std::fmt;
use std::str::FromStr;

use chrono::Datelike;

use super::kind::Schedule;
use super::period::Period;
use crate::base::diagnostic::quoted;
use crate::base::time::{DAY, HOUR, Instant, MINUTE, Moment, SECOND, Wall, Zone, offset_text};

/// A duration whose parts may be negative: `-P1D`, or `PT-54M-16.221S` as Java prints one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SignedPeriod {
    months: i64,
    days: i64,
    millis: i64,
}

impl From<Period> for SignedPeriod {
    fn from(period: Period) -> Self {
        Self { months: period.months, days: period.weeks * 7 + period.days, millis: period.millis }
    }
}

impl FromStr for SignedPeriod {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let unsigned = |text: &str| match text.parse() {
            Ok(Schedule::Duration(period)) => Some(Self::from(period)),
            _ => None,
        };
        let signed = || {
            let text = text.trim().to_ascii_uppercase();
            let whole = unsigned(&text.replace('-', ""))?;
            let rest = text.strip_prefix('-').unwrap_or(&text).strip_prefix('P')?;
            let (dates, times) = rest.split_once('T').unwrap_or((rest, ""));
            let mut sum = whole;
            for (prefix, parts) in [("P", dates), ("PT", times)] {
                for part in parts.split_inclusive(char::is_alphabetic).filter(|it| it.contains('-'))
                {
                    // `whole` has counted it as positive.
                    let part = unsigned(&format!("{prefix}{}", part.strip_prefix('-')?))?;
                    sum = sum.plus(part.times(-2.0)?)?;
                }
            }
            sum.times(if text.starts_with('-') { -1.0 } else { 1.0 })
        };
        unsigned(text).or_else(signed).ok_or_else(|| format!("{} is not a duration", quoted(text)))
    }
}

/// Its methods give `None` for a result that is longer than any date lies from another.
impl SignedPeriod {
    pub fn plus(self, other: Self) -> Option<Self> {
        let (months, days) = (self.months + other.months, self.days + other.days);
        Self::new(months as f64, days as f64, (self.millis + other.millis) as f64)
    }

    /// A part of a month is dropped, and a part of a day becomes hours.
    pub fn times(self, factor: f64) -> Option<Self> {
        let [months, days, millis] =
            [self.months, self.days, self.millis].map(|n| n as f64 * factor);
        Self::new(months, days, millis + days.fract() * DAY as f64)
    }

    /// Every count within the range of dates is far below 2⁵³, so these floats are exact.
    fn new(months: f64, days: f64, millis: f64) -> Option<Self> {
        let length = (months.abs() * 28.0 + days.abs()) * DAY as f64 + millis.abs();
        let new = Self { months: months as i64, days: days as i64, millis: millis.round() as i64 };
        (length <= (Instant::MAX.0 - Instant::MIN.0) as f64).then_some(new)
    }

    /// The same with each day as 24 hours, which is how FEEL adds one to a date and time.
    pub fn with_exact_days(self) -> Self {
        Self { days: 0, millis: self.days * DAY + self.millis, ..self }
    }

    pub fn typical_millis(self) -> i64 {
        Period { months: self.months, weeks: 0, days: self.days, millis: self.millis }
            .typical_millis()
    }

    /// How long a timer waits for it: not at all if it is negative. `None` for months less some
    /// days, which no period says.
    pub fn wait(self) -> Option<Period> {
        if self.typical_millis() <= 0 {
            return Some(Period::default());
        }
        let Self { months, days, millis } =
            if self.days.min(self.millis) < 0 { self.with_exact_days() } else { self };
        (months.min(millis) >= 0).then_some(Period { months, weeks: 0, days, millis })
    }
}

impl fmt::Display for SignedPeriod {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { months, days, millis } = *self;
        match self.wait().filter(|_| self.typical_millis() >= 0) {
            Some(period) => period.fmt(out),
            None => {
                let (sign, millis) = (if millis < 0 { "-" } else { "" }, millis.abs());
                write!(out, "P{months}M{days}DT{sign}{}.{:03}S", millis / SECOND, millis % SECOND)
            }
        }
    }
}

/// Each method keeps the zone or the offset, and gives `None` outside the years 1 to 9999.
impl Moment {
    /// An instant on the clocks of a zone.
    pub(crate) fn in_zone(at: Instant, zone: Zone) -> Self {
        Self { wall: zone.wall(at).0, offset: Some(zone.offset(at)), zone: Some(zone), later: 0 }
    }

    /// Months and days move the wall clock, and the rest is then added exactly.
    pub(crate) fn plus(self, period: SignedPeriod) -> Option<Self> {
        let SignedPeriod { months, days, millis } = period;
        let moved = match (months, days) {
            (0, 0) => self,
            _ => self.showing(self.shown().add_months(months)?.add_days(days)?)?,
        };
        match self.zone {
            Some(zone) => Some(Self::in_zone(moved.instant(zone).checked_add(millis)?, zone)),
            None => moved.showing(Wall(moved.shown().0 + millis)),
        }
    }

    /// Sets one of the day of the month, the hour, the minute, the second and the millisecond.
    pub(crate) fn with_field(self, field: usize, value: u32) -> Option<Self> {
        let (wall, [hour, minute, second, milli]) = (self.shown(), self.shown().clock());
        let mut fields = [wall.date().day(), hour, minute, second, milli];
        *fields.get_mut(field).filter(|_| value < [32, 24, 60, 60, 1000][field])? = value;
        let time = fields[1..].iter().zip([HOUR, MINUTE, SECOND, 1]);
        let time = time.map(|(&count, unit)| i64::from(count) * unit).sum();
        self.showing(Wall::new(wall.date().with_day(fields[0])?, time))
    }

    /// What its own clock shows.
    pub(crate) fn shown(self) -> Wall {
        self.zone.map_or(Wall(self.wall + self.later), |zone| zone.wall(self.instant(zone)))
    }

    fn showing(self, wall: Wall) -> Option<Self> {
        let offset = self.offset.filter(|_| self.zone.is_none());
        Some(Self { wall: Instant(wall.0).in_range()?.0, offset, later: 0, ..self })
    }

    /// ISO 8601, which reads back as the same moment.
    pub(crate) fn iso(self) -> String {
        // UTC can say any instant, even one whose offset has seconds.
        if let Some(zone) = self.zone {
            return format!("{}[{zone}]", self.instant(zone));
        }
        let offset = self.offset.map_or(String::new(), offset_text);
        Instant(self.shown().0).to_string().replace('Z', &offset)
    }
}
