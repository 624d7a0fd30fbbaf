//! The days of a month on which a cron line fires.

use std::sync::OnceLock;

use chrono::Datelike;
use croner::CronPattern;

use crate::base::time::Date;

/// All months of one length that begin on the same weekday fire on the same days, so croner is
/// asked once for each of those 28 shapes.
#[derive(Clone, Debug)]
pub(super) struct Days {
    /// One for all months, or one for each length from 28 days on.
    patterns: Vec<CronPattern>,
    /// A bit for each day, by the month's length and its first weekday.
    known: [[OnceLock<u32>; 7]; 4],
}

impl Days {
    pub(super) fn new(patterns: Vec<CronPattern>) -> Self {
        Self { patterns, known: Default::default() }
    }

    /// That of the longest months. The patterns differ in nothing but their days.
    pub(super) fn pattern(&self) -> &CronPattern {
        &self.patterns[self.patterns.len() - 1]
    }

    /// Whether the days depend on the length of the month, as those of `L-3` do.
    pub(super) fn counts_back(&self) -> bool {
        self.patterns.len() > 1
    }

    /// How many days after `date` the line next fires, if it does in that month. 0 for `date`.
    pub(super) fn until_next(&self, date: Date) -> Option<u32> {
        let length = u32::from(date.num_days_in_month());
        let first_weekday = (date.weekday().num_days_from_sunday() + 35 - date.day0()) % 7;
        let extra_days = length as usize - 28;
        let days = self.known[extra_days][first_weekday as usize].get_or_init(|| {
            let pattern = self.patterns.get(extra_days).unwrap_or(self.pattern());
            let fires = |&day: &u32| {
                let weekday = croner::Weekday::from_days_from_sunday((first_weekday + day - 1) % 7);
                pattern.day_match(date.year(), date.month(), day, weekday) == Ok(true)
            };
            (1..=length).filter(fires).fold(0, |bits, day| bits | 1 << day)
        });
        let left = days >> date.day();
        (left != 0).then(|| left.trailing_zeros())
    }
}
