//! The part of iCalendar's `RRULE` that holidays use: a day that comes back every year.

use chrono::Datelike;

use super::ics::reading;
use crate::base::diagnostic::quoted;
use crate::base::time::{Date, Weekday};

/// "Every 25 December", "the fourth Thursday of November" or "the Monday from 18 to 24 May".
#[derive(Clone, Debug)]
pub(super) struct Yearly {
    pub start: Date,
    until: Date,
    count: usize,
    interval: usize,
    month: u32,
    /// Days of the month; from its end if negative. The first that fits the weekday counts.
    days: Vec<i32>,
    weekday: Option<Weekday>,
}

impl Yearly {
    /// The error completes a sentence about the event.
    pub(super) fn parse(rule: &str, start: Date) -> Result<Self, String> {
        Self::read(rule, start).ok_or_else(|| {
            format!("repeats by {}, but only one date a year is understood", quoted(rule))
        })
    }

    fn read(rule: &str, start: Date) -> Option<Self> {
        let (mut until, mut count, mut interval) = (Date::MAX, usize::MAX, 1);
        let (mut month, mut days, mut weekday, mut nth) = (None, Vec::new(), None, None);
        let mut is_yearly = false;
        for part in rule.split(';').filter(|part| !part.is_empty()) {
            match part.split_once('=')? {
                ("FREQ", frequency) => is_yearly = frequency == "YEARLY",
                ("UNTIL", date) => until = reading(date).ok()?.date(),
                ("COUNT", number) => count = number.parse().ok()?,
                ("INTERVAL", number) => interval = number.parse().ok().filter(|&n| n > 0)?,
                ("BYMONTH", number) => {
                    month = Some(number.parse().ok().filter(|n| (1..=12).contains(n))?)
                }
                ("BYMONTHDAY", list) => {
                    days = list
                        .split(',')
                        .map(|day| day.parse::<i8>().ok().map(i32::from))
                        .collect::<Option<_>>()?;
                }
                ("BYSETPOS", number) => nth = Some(number.parse::<i8>().ok()?),
                ("BYDAY", day) => {
                    let (number, name) = day.split_at_checked(day.len().checked_sub(2)?)?;
                    let index = ["MO", "TU", "WE", "TH", "FR", "SA", "SU"]
                        .iter()
                        .position(|&known| known == name)?;
                    weekday = Weekday::try_from(index as u8).ok();
                    if !number.is_empty() {
                        nth = Some(number.parse().ok()?);
                    }
                }
                ("WKST", _) => {}
                _ => return None,
            }
        }
        // Without a month, these would count through the whole year.
        let has_month = month.is_some() || weekday.is_none() && days.is_empty();
        let days = match (weekday, nth.map(i32::from), days.len()) {
            (None, None, 0) => vec![start.day() as i32],
            (None, None, 1) | (Some(_), None, 1..=7) => days,
            (Some(_), Some(nth @ 1..=5), 0) => (nth * 7 - 6..=nth * 7).collect(),
            (Some(_), Some(nth @ -5..=-1), 0) => (nth * 7..=nth * 7 + 6).collect(),
            _ => return None,
        };
        let month = month.unwrap_or(start.month());
        let rule = Self { start, until, count, interval, month, days, weekday };
        // A rule that never gives a date would cost its whole search and add nothing to the limit.
        (is_yearly && has_month && (2000..2028).any(|year| rule.date_in(year).is_some()))
            .then_some(rule)
    }

    /// Whether it gives the same dates for ever in each round of the Gregorian calendar.
    pub(super) fn is_periodic(&self) -> bool {
        self.until == Date::MAX && self.count == usize::MAX && 400 % self.interval == 0
    }

    pub(super) fn dates(&self, last_year: i32) -> impl Iterator<Item = Date> {
        (self.start.year()..=self.until.year().min(last_year))
            .step_by(self.interval)
            .filter_map(|year| self.date_in(year))
            .filter(|date| (self.start..=self.until).contains(date))
            .take(self.count)
    }

    fn date_in(&self, year: i32) -> Option<Date> {
        let first = Date::from_ymd_opt(year, self.month, 1)?;
        let from_start =
            |day| if day < 0 { day + 1 + i32::from(first.num_days_in_month()) } else { day };
        let mut dates =
            self.days.iter().filter_map(|&day| first.with_day(from_start(day).try_into().ok()?));
        dates.find(|date| self.weekday.is_none_or(|weekday| weekday == date.weekday()))
    }
}
