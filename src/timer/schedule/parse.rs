//! From a text to a [`Schedule`].

use std::str::FromStr;

use super::cron::{self, Cron, Weekdays};
use super::error::{error, shifted, span_in};
use super::kind::Schedule;
use super::series::Series;
use super::{codes, iso8601};
use crate::base::diagnostic::Diagnostic;

impl Schedule {
    /// The longest text that is read.
    pub(crate) const MOST_BYTES: usize = 4096;

    /// Reads any kind of schedule. Letter case and surrounding space do not matter.
    ///
    /// # Errors
    /// Gives the first error, with its place in `text`.
    pub fn parse(text: &str, weekdays: Option<Weekdays>) -> Result<Self, Box<Diagnostic>> {
        let trimmed = text.trim();
        let schedule = if trimmed.len() > Self::MOST_BYTES {
            let message = format!("a schedule may have at most {} bytes", Self::MOST_BYTES);
            let help = "write a duration, a date, a cycle or a cron line";
            Err(error(&codes::INVALID_SCHEDULE, 0..trimmed.len(), message, help))
        } else if cron::looks_like(trimmed) {
            Cron::parse(trimmed, weekdays).map(|cron| Self::Cycle(Series::cron(cron)))
        } else {
            iso8601::parse(trimmed)
        };
        schedule.map_err(|error| shifted(error, span_in(text, trimmed).start))
    }
}

/// Reads as [`Schedule::parse`] does when nothing says how cron numbers its weekdays.
impl FromStr for Schedule {
    type Err = Box<Diagnostic>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text, None)
    }
}
