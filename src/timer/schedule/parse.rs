//! From a text to a [`Schedule`].

use std::str::FromStr;

use super::clock::Clock;
use super::cron::{self, Cron, Weekdays};
use super::error::{Parsed, error, shifted, span_in};
use super::kind::Schedule;
use super::series::Series;
use super::{codes, duration, iso8601};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::time::Instant;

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
        } else if let Some(place) = duration::working_words(trimmed).first() {
            let message = format!("{} needs a calendar", quoted(trimmed));
            let help = "give the timer a `calendar`, or leave this word out to count every day";
            Err(error(&codes::INVALID_DURATION, place.clone(), message, help))
        } else if let Some(period) = rate(trimmed) {
            iso8601::parse(&format!("R/{}", duration::with_minutes(period.trim()))).map_err(|_| {
                let message = format!("{} is not a time between slots", quoted(period.trim()));
                error(
                    &codes::INVALID_CYCLE,
                    span_in(trimmed, period.trim()),
                    message,
                    "write, say, `1h30m`",
                )
            })
        } else if cron::looks_like(trimmed) {
            Cron::parse(trimmed, weekdays).map(|cron| Self::Cycle(Series::cron(cron)))
        } else {
            iso8601::parse(trimmed)
        };
        schedule.map_err(|error| shifted(error, span_in(text, trimmed).start))
    }

    /// As [`Schedule::parse`] for a timer with a calendar, which may count `3 business days`.
    pub(crate) fn parse_working(text: &str, weekdays: Option<Weekdays>) -> Parsed<Self> {
        let mut plain = text.to_owned();
        for place in duration::working_words(text) {
            // Spaces keep the places of any errors.
            plain.replace_range(place.clone(), &" ".repeat(place.len()));
        }
        Self::parse(&plain, weekdays)
    }

    /// A warning for the schedule that was read from `text`, if it is hardly what was meant.
    pub(crate) fn review(
        &self,
        text: &str,
        weekdays: Option<Weekdays>,
        now: Option<Instant>,
        clock: Clock<'_>,
    ) -> Option<Diagnostic> {
        let Self::Cycle(series) = self else { return None };
        // The slots of any other cycle depend on when it is armed.
        let is_fixed = series.has_start() || series.period().is_none();
        let has_slot = |now, clock| series.first(now, now, clock).is_some();
        let (message, help) = match now {
            Some(now) if series.count != Some(0) && !has_slot(now, clock.zone.into()) => {
                ("this cycle has no slot left", "it never fires; give it a later start or end")
            }
            Some(now) if series.count != Some(0) && is_fixed && !has_slot(now, clock) => (
                "the calendar is closed at every slot of this cycle",
                "it never fires; give it a time in the opening hours, or leave out `closed`",
            ),
            _ if series.period().is_some() => return None,
            _ => {
                return Cron::review(text.trim(), weekdays)
                    .map(|warning| *shifted(Box::new(warning), span_in(text, text.trim()).start));
            }
        };
        Some(Diagnostic::new(&codes::NO_SLOT, span_in(text, text.trim()), message, help))
    }
}

/// The period of Go's `@every 1h30m` or AWS's `rate(5 minutes)`.
fn rate(text: &str) -> Option<&str> {
    cron::after(text, "@every").or_else(|| cron::after(text, "rate(")?.strip_suffix(')'))
}

/// Reads as [`Schedule::parse`] does when nothing says how cron numbers its weekdays.
impl FromStr for Schedule {
    type Err = Box<Diagnostic>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text, None)
    }
}
