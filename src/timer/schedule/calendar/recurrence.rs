//! iCalendar's recurrence rules (RFC 5545, section 3.3.10), on the wall clock.
//!
//! The crates for this link in a second copy of the zone rules, and cannot be stopped at a budget.

use std::ops::RangeInclusive;

use chrono::{Datelike, Months, TimeDelta};

use crate::base::limits::{Budget, Exhausted};
use crate::base::time::{DAY, Date, HOUR, MINUTE, SECOND, WEEK, Wall, Weekday};

/// The steps of a [`Budget`] for looking at one day or time.
const LOOK: u64 = 1;
/// The steps for an occurrence, which is kept, sorted and tallied.
pub(super) const OCCURRENCE: u64 = 40;

const CLOCK_UNITS: [i64; 3] = [HOUR, MINUTE, SECOND];
const WEEKDAYS: [&str; 7] = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"];

/// Each list is in order, and an empty one allows everything. Negative numbers count from the end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Recurrence {
    /// The length of a period: some months, or else some milliseconds.
    months_long: u32,
    millis_long: i64,
    interval: i64,
    count: Option<usize>,
    until: Option<i64>,
    /// Days from Monday, as are the weekdays.
    week_start: u32,
    months: Vec<i32>,
    weeks: Vec<i32>,
    year_days: Vec<i32>,
    month_days: Vec<i32>,
    /// A weekday and which one of the month or the year it must be; 0 for any.
    weekdays: Vec<(u32, i32)>,
    /// Hours, minutes and seconds.
    clock: [Vec<i32>; 3],
    positions: Vec<i32>,
}

impl Recurrence {
    /// Reads a rule in upper case, or gives the part that cannot be read. `until` reads the last
    /// moment of a date.
    pub(super) fn parse(
        text: &str,
        start: Wall,
        until: impl Fn(&str) -> Option<i64>,
    ) -> Result<Self, &str> {
        let mut rule = Self { interval: 1, ..Self::default() };
        for part in text.split(';').map(str::trim).filter(|part| !part.is_empty()) {
            let pair = part.split_once('=');
            pair.and_then(|(name, value)| rule.set(name.trim(), value.trim(), &until))
                .ok_or(part)?;
        }
        if rule.months_long == 0 && rule.millis_long == 0 {
            return Err(text);
        }
        rule.complete(start);
        Ok(rule)
    }

    fn set(&mut self, name: &str, value: &str, until: impl Fn(&str) -> Option<i64>) -> Option<()> {
        let weekday = |name: &str| Some(WEEKDAYS.iter().position(|&day| day == name)? as u32);
        let numbers = |range: RangeInclusive<i32>| {
            let fits = |n: &i32| range.contains(n) && (*n != 0 || *range.start() == 0);
            list(value, |item| item.parse().ok().filter(fits))
        };
        match (name, value) {
            ("FREQ", "YEARLY") => self.months_long = 12,
            ("FREQ", "MONTHLY") => self.months_long = 1,
            ("FREQ", "WEEKLY") => self.millis_long = WEEK,
            ("FREQ", "DAILY") => self.millis_long = DAY,
            ("FREQ", "HOURLY") => self.millis_long = HOUR,
            ("FREQ", "MINUTELY") => self.millis_long = MINUTE,
            ("FREQ", "SECONDLY") => self.millis_long = SECOND,
            ("INTERVAL", _) => self.interval = value.parse::<u32>().ok().filter(|&n| n > 0)?.into(),
            ("COUNT", _) => self.count = Some(value.parse().ok()?),
            ("UNTIL", _) => self.until = Some(until(value)?),
            ("WKST", _) => self.week_start = weekday(value)?,
            ("BYMONTH", _) => self.months = numbers(1..=12)?,
            ("BYWEEKNO", _) => self.weeks = numbers(-53..=53)?,
            ("BYYEARDAY", _) => self.year_days = numbers(-366..=366)?,
            ("BYMONTHDAY", _) => self.month_days = numbers(-31..=31)?,
            ("BYHOUR", _) => self.clock[0] = numbers(0..=23)?,
            ("BYMINUTE", _) => self.clock[1] = numbers(0..=59)?,
            ("BYSECOND", _) => self.clock[2] = numbers(0..=60)?,
            ("BYSETPOS", _) => self.positions = numbers(-366..=366)?,
            ("BYDAY", _) => {
                self.weekdays = list(value, |item| {
                    let (nth, name) = item.split_at_checked(item.len().checked_sub(2)?)?;
                    let nth = if nth.is_empty() { 0 } else { nth.parse::<i8>().ok()? };
                    Some((weekday(name)?, nth.into()))
                })?;
            }
            ("RSCALE", "GREGORIAN") | ("SKIP", "OMIT") => {}
            _ if name.starts_with("X-") => {}
            _ => return None,
        }
        Some(())
    }

    /// Takes from the start what the rule leaves open.
    fn complete(&mut self, start: Wall) {
        let date = start.date();
        if self.year_days.is_empty() && self.month_days.is_empty() && self.weekdays.is_empty() {
            if self.millis_long == WEEK || !self.weeks.is_empty() {
                self.weekdays.push((date.weekday().num_days_from_monday(), 0));
            } else if self.months_long > 0 {
                self.month_days.push(date.day() as i32);
                if self.months_long == 12 && self.months.is_empty() {
                    self.months.push(date.month() as i32);
                }
            }
        }
        for (field, unit) in CLOCK_UNITS.into_iter().enumerate() {
            if self.clock[field].is_empty() && self.spans(unit) {
                self.clock[field].push(start.clock()[field] as i32);
            }
        }
    }

    /// Whether a period holds more than one of a unit.
    fn spans(&self, unit: i64) -> bool {
        self.months_long > 0 || self.millis_long > unit
    }

    pub(super) fn is_endless(&self) -> bool {
        self.count.is_none() && self.until.is_none()
    }

    /// The starts of the occurrences after the one at `start`, up to `end`.
    pub(super) fn after(
        &self,
        start: i64,
        end: i64,
        budget: &Budget<'_>,
    ) -> Result<Vec<i64>, Exhausted> {
        let last = self.until.map_or(end, |until| until.min(end));
        // The start counts as the first occurrence, whether or not it fits the rule.
        let count = self.count.map_or(usize::MAX, |count| count.saturating_sub(1));
        let (times, mut found, mut days) = (self.times(), Vec::new(), Vec::new());
        budget.spend(times.len() as u64 * LOOK)?;
        let periods = (0..).map_while(|number| self.period(Wall(start), number * self.interval));
        for period in periods.take_while(|period| period.0 <= last) {
            if found.len() >= count {
                break;
            }
            days.clear();
            self.days_in(period, &mut days, budget)?;
            let size = (days.len() * times.len()) as i32;
            let mut places: Vec<_> =
                self.positions.iter().map(|&n| if n < 0 { size + n } else { n - 1 }).collect();
            places.retain(|place| (0..size).contains(place));
            places.sort_unstable();
            places.dedup();
            let all = 0..if self.positions.is_empty() { size } else { 0 };
            budget.spend((all.len() + places.len()) as u64 * OCCURRENCE)?;
            budget.spend(self.positions.len() as u64 * LOOK)?;
            let starts = all.chain(places).map(|place| {
                days[place as usize / times.len()] + times[place as usize % times.len()]
            });
            found.extend(starts.filter(|&at| start < at && at <= last));
        }
        found.truncate(count);
        Ok(found)
    }

    /// The start of the period that lies so many after the one of `start`.
    fn period(&self, start: Wall, number: i64) -> Option<Wall> {
        let date = start.date();
        if self.months_long > 0 {
            let first =
                date.with_day(1)?.with_month0(date.month0() - date.month0() % self.months_long)?;
            let months = u32::try_from(number).ok()?.checked_mul(self.months_long)?;
            return Some(Wall::new(first.checked_add_months(Months::new(months))?, 0));
        }
        let first = match self.millis_long {
            WEEK => (start.day_number() - i64::from(self.days_into_week(date.weekday()))) * DAY,
            length => start.0 - start.0.rem_euclid(length),
        };
        first.checked_add(number.checked_mul(self.millis_long)?).map(Wall)
    }

    /// The start of each day of a period that fits; for a period under a day, its own start.
    fn days_in(
        &self,
        period: Wall,
        days: &mut Vec<i64>,
        budget: &Budget<'_>,
    ) -> Result<(), Exhausted> {
        let first = period.date();
        let mut look = |from: Date, count: usize| {
            let fitting = from.iter_days().take(count).filter(|&date| self.fits(date));
            days.extend(fitting.map(|date| Wall::new(date, period.time_of_day()).0));
            budget.spend(count as u64 * LOOK)
        };
        if self.months_long == 0 {
            let is_allowed = |field: usize| {
                self.spans(CLOCK_UNITS[field]) || has(&self.clock[field], period.clock()[field], 0)
            };
            let count = if (0..3).all(is_allowed) { (self.millis_long / DAY).max(1) } else { 0 };
            return look(first, count as usize).and(budget.spend(4 * LOOK));
        }
        let months = (first.month()..first.month() + self.months_long)
            .filter(|&month| has(&self.months, month, 0))
            .filter_map(|month| first.with_month(month));
        for month in months {
            look(month, month.num_days_in_month().into())?;
        }
        budget.spend(4 * LOOK)
    }

    fn fits(&self, date: Date) -> bool {
        let year_length = |date: Date| 365 + u32::from(date.leap_year());
        let in_month = (date.day(), u32::from(date.num_days_in_month()));
        let in_year = (date.ordinal(), year_length(date));
        // Which one of its weekday a day is, and how many of those there are.
        let weeks =
            |(day, length): (u32, u32)| (day.div_ceil(7), day.div_ceil(7) + (length - day) / 7);
        let fits_weekday = || {
            let by_year = self.months_long == 12 && self.months.is_empty();
            let (nth, count) = weeks(if by_year { in_year } else { in_month });
            let weekday = date.weekday().num_days_from_monday();
            let names = [0, nth as i32, nth as i32 - count as i32 - 1];
            names.iter().any(|&nth| self.weekdays.binary_search(&(weekday, nth)).is_ok())
        };
        let fits_week = || {
            // A week belongs to the year of its fourth day.
            let fourth = date + TimeDelta::days(3 - i64::from(self.days_into_week(date.weekday())));
            let (nth, count) = weeks((fourth.ordinal(), year_length(fourth)));
            has(&self.weeks, nth, count)
        };
        has(&self.month_days, in_month.0, in_month.1)
            && has(&self.months, date.month(), 0)
            && has(&self.year_days, in_year.0, in_year.1)
            && (self.weekdays.is_empty() || fits_weekday())
            && (self.weeks.is_empty() || fits_week())
    }

    fn days_into_week(&self, weekday: Weekday) -> u32 {
        (weekday.num_days_from_monday() + 7 - self.week_start) % 7
    }

    /// The times in a day, or in a shorter period.
    fn times(&self) -> Vec<i64> {
        let fields = self.clock.iter().zip(CLOCK_UNITS).filter(|&(_, unit)| self.spans(unit));
        fields.fold(vec![0], |times, (values, unit)| {
            let later = |time: i64| values.iter().map(move |&value| time + i64::from(value) * unit);
            times.into_iter().flat_map(later).collect()
        })
    }
}

/// Whether a list allows the `nth` of `count` things.
fn has(list: &[i32], nth: u32, count: u32) -> bool {
    let is_listed = |number: i32| list.binary_search(&number).is_ok();
    list.is_empty()
        || is_listed(nth as i32)
        || count > 0 && is_listed(nth as i32 - count as i32 - 1)
}

fn list<T: Ord>(text: &str, read: impl Fn(&str) -> Option<T>) -> Option<Vec<T>> {
    let mut items: Vec<T> = text.split(',').map(|item| read(item.trim())).collect::<Option<_>>()?;
    items.sort_unstable();
    items.dedup();
    Some(items)
}
