//! The days on which a calendar is closed.

use std::ops::Range;

use chrono::Datelike;

use super::codes::INVALID_HOLIDAYS;
use super::error::{Parsed, error};
use super::kind::Schedule;
use super::search::merged;
use super::yearly::Yearly;
use crate::base::diagnostic::quoted;
use crate::base::time::{DAY, Date, Wall};

/// The days in 400 years, after which dates fall on the same weekdays again.
pub(super) const ROUND: i64 = 146_097;
const LAST_YEAR: i32 = 9999;

/// Whole days, each closed from midnight to midnight.
#[derive(Clone, Debug, Default)]
pub struct Holidays {
    /// In days since 1970-01-01, in any order.
    days: Vec<Range<i64>>,
    endless: Vec<Endless>,
    /// The sum of the years in which those begin.
    first_years: i64,
    /// The day from which there is nothing but the endless ones, with no exception.
    regular_from: i64,
}

/// An event that comes back for ever.
#[derive(Clone, Debug)]
struct Endless {
    rule: Yearly,
    occurrences: Occurrences,
}

/// What turns an event's dates into holidays.
#[derive(Clone, Debug)]
pub(super) struct Occurrences {
    /// In days.
    pub length: i64,
    /// In order.
    pub excepted: Vec<Date>,
}

impl Occurrences {
    fn on(&self, dates: impl Iterator<Item = Date>) -> impl Iterator<Item = Range<i64>> {
        let kept = dates.filter(|date| self.excepted.binary_search(date).is_err());
        kept.map(|date| i64::from(date.to_epoch_days())).map(|day| day..day + self.length)
    }
}

/// Holidays as a calendar looks them up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Listed {
    /// Day numbers, in order, until at least one [`ROUND`] after `repeats_from`.
    pub days: Vec<Range<i64>>,
    /// The day from which each round is like the first.
    pub repeats_from: i64,
}

impl Holidays {
    /// Holidays in one calendar. One that comes every year for ever counts until 400 years after
    /// the last of the others.
    pub const MOST: usize = 1_000_000;

    /// How many there are to list.
    pub(crate) fn count(&self) -> usize {
        let years =
            self.endless.len() as i64 * (i64::from(self.last_year()) + 1) - self.first_years;
        self.days.len() + years.max(0) as usize
    }

    /// The last year for which the endless ones are listed.
    fn last_year(&self) -> i32 {
        let end = i32::try_from(self.regular_from + ROUND).ok().and_then(Date::from_epoch_days);
        end.map_or(LAST_YEAR, |end| end.year().min(LAST_YEAR))
    }

    pub(super) fn listed(mut self) -> Listed {
        let last_year = self.last_year();
        for Endless { rule, occurrences } in &self.endless {
            self.days.extend(occurrences.on(rule.dates(last_year)));
        }
        Listed { days: merged(self.days), repeats_from: self.regular_from }
    }

    pub(super) fn add_recurring(
        &mut self,
        mut dates: Vec<Date>,
        mut rule: Option<Yearly>,
        occurrences: Occurrences,
    ) {
        if let Some(finite) = rule.take_if(|rule| !rule.is_periodic()) {
            dates.extend(finite.dates(LAST_YEAR));
        }
        occurrences.on(dates.into_iter()).for_each(|days| self.close(days));
        if let Some(rule) = rule {
            let last_odd = occurrences.excepted.iter().copied().fold(rule.start, Date::max);
            let regular_from = i64::from(last_odd.to_epoch_days()) + occurrences.length;
            self.regular_from = self.regular_from.max(regular_from);
            self.first_years += i64::from(rule.start.year());
            self.endless.push(Endless { rule, occurrences });
        }
    }

    fn close(&mut self, days: Range<i64>) {
        self.regular_from = self.regular_from.max(days.end);
        self.days.push(days);
    }

    /// Adds a date, or the days from one to another as in `2027-12-24..2027-12-31`.
    ///
    /// # Errors
    /// Fails for a text that is no date, or a range that runs backwards.
    pub fn add(&mut self, text: &str) -> Parsed<()> {
        let refuse =
            |message: String, help: &str| error(&INVALID_HOLIDAYS, 0..text.len(), message, help);
        let day = |text: &str| match Schedule::parse(text, None) {
            Ok(Schedule::Date(date)) if date.wall % DAY == 0 => Ok(Wall(date.wall).day_number()),
            Err(wrong) if *wrong.code == super::codes::INVALID_DATE => {
                Err(refuse(wrong.message, &wrong.help))
            }
            _ => Err(refuse(
                format!("{} is not a date", quoted(text)),
                "write a whole day, as `2027-04-27`, or several, as `2027-12-24..2027-12-31`",
            )),
        };
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let (first, last) = (day(first)?, day(last)?);
        if last < first {
            return Err(refuse(
                format!("{} runs backwards", quoted(text)),
                "put the first day first",
            ));
        }
        self.close(first..last + 1);
        Ok(())
    }
}
