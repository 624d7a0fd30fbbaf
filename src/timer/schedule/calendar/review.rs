//! What a calendar's author should see of it: its special days, and what looks wrong.

use std::collections::{BTreeMap, BTreeSet};

use chrono::Datelike;
use serde::Serialize;

use super::holidays::Holidays;
use super::hours::show;
use super::model::Calendar;
use super::working::WorkingTime;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::time::{DAY, Date, Instant, Wall, Zone};
use crate::timer::schedule::codes::SUSPICIOUS_HOLIDAYS;

/// A day that a holiday closes in whole or in part, or that has hours of its own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct SpecialDay {
    #[cfg_attr(feature = "json-schema", schemars(with = "String"))]
    pub date: Date,
    /// Its holidays, by their summary in an iCalendar file or as the timer file spells them.
    pub names: BTreeSet<String>,
    /// The spans that stay open, such as `09:00-13:00`.
    pub hours: Vec<String>,
    /// Whether its weekday has hours.
    pub usually_open: bool,
}

impl Calendar {
    /// The special days of a year, in order. `None` if the holidays are too many to list so far.
    pub(crate) fn special_days(&self, year: i32, zone: Zone) -> Option<Vec<SpecialDay>> {
        let [first, end] =
            [year, year + 1].map(|it| Date::from_yo_opt(it, 1).map(|it| it.to_epoch_days()));
        let (first, end, zone) = (i64::from(first?), i64::from(end?), self.zone().unwrap_or(zone));
        let mut days: BTreeMap<i64, BTreeSet<String>> =
            self.hours.dates.range(first..end).map(|(&day, _)| (day, BTreeSet::new())).collect();
        let budget = Holidays::budget();
        for (range, event) in self.holidays.closed(end * DAY, zone, &budget).ok()? {
            let last = Wall(range.end - 1).day_number().min(end - 1);
            for day in Wall(range.start).day_number().max(first)..=last {
                budget.spend(event.name.len() as u64 + 1).ok()?;
                let name = Some(event.name.clone()).filter(|name| !name.is_empty());
                days.entry(day).or_default().extend(name);
            }
        }
        let working = WorkingTime::new(self, zone);
        let special = |(day, names)| SpecialDay {
            date: Wall(day * DAY).date(),
            names,
            hours: working.spans_on(day).iter().map(show).collect(),
            usually_open: !self.hours.usual(day).is_empty(),
        };
        Some(days.into_iter().map(special).collect())
    }

    /// A warning if some year has more holidays than any country does.
    pub(crate) fn review_count(&self, span: Span) -> Option<Diagnostic> {
        const MOST_IN_A_YEAR: usize = 40;
        let zone = self.zone().unwrap_or_default();
        let working = WorkingTime::new(self, zone);
        // Each event counts once a year, so a long break or a free Friday is one holiday.
        let mut years = BTreeMap::<i32, BTreeSet<i64>>::new();
        let budget = Holidays::budget();
        for event in
            self.holidays.events.iter().filter(|_| self.holidays.events.len() > MOST_IN_A_YEAR)
        {
            let ranges = event.closes(super::model::HORIZONS[0], zone, &budget).ok()?;
            let mut days: Vec<_> = ranges.iter().map(|range| Wall(range.start)).collect();
            days.dedup_by_key(|day| day.date().year());
            for day in days {
                let number = day.day_number();
                if !self.hours.usual(number).is_empty() && !working.is_working(number) {
                    years.entry(day.date().year()).or_default().insert(number);
                }
            }
        }
        let (year, days) = years.iter().find(|(_, days)| days.len() > MOST_IN_A_YEAR)?;
        let message = format!("{} holidays fall on working days in {year}", days.len());
        let help = "see them with `duetime calendar`, and choose among a feed's events as in \
                    `{ file = \"us.ics\", only = [\"federal\"] }`";
        Some(Diagnostic::new(&SUSPICIOUS_HOLIDAYS, span, message, help))
    }

    /// The last listed year, if `at` lies past it.
    pub(crate) fn has_run_out(&self, at: Instant, zone: Zone) -> Option<i32> {
        let last = self.last_listed_year()?;
        (self.zone().unwrap_or(zone).wall(at).date().year() > last).then_some(last)
    }

    /// Logs the first due time that passes the last listed year. The rest would flood the log.
    pub(crate) fn log_if_run_out(&self, due: Instant, zone: Zone, workflow: &str, timer: &str) {
        if let Some(last_listed_year) = self.has_run_out(due, zone)
            && self.logged.set(()).is_ok()
        {
            let message = "a due time lies past the last year of its calendar's holidays";
            tracing::warn!(workflow, timer, %due, last_listed_year, "{message}");
        }
    }
}
