//! When a duration, a date, an ISO 8601 cycle or a cron line fires, with or without working hours.
//!
//! ```
//! use duetime::schedule::Schedule;
//! use duetime::{Instant, Zone};
//!
//! let monthly: Schedule = "R3/2027-01-31T09:00/P1M".parse()?;
//! let armed: Instant = "2027-01-01".parse()?;
//! let times: Vec<String> = monthly.times(armed, Zone::UTC.into()).map(|at| at.to_string()).collect();
//! assert_eq!(times[1..], ["2027-02-28T09:00:00.000Z", "2027-03-31T09:00:00.000Z"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calendar;
mod clock;
pub mod codes;
mod cron;
mod duration;
mod foreign;
mod holidays;
mod hours;
mod ics;
mod iso8601;
mod moment;
mod period;
mod series;
mod yearly;

use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use calendar::Calendar;
pub use clock::Clock;
pub use cron::Weekdays;
pub(crate) use foreign::BareNumbers;
pub use holidays::Holidays;
pub use hours::Hours;
pub use moment::Moment;
pub use period::Period;
pub use series::{Series, Slot};

use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::time::{Instant, UnknownZone, Zone};

/// What a timer's text says. It is cheap to clone, and can be stored through serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Schedule {
    /// Once, some time after arming: `PT2H` or `2 days`.
    Duration(Period),
    /// Once, at a date and time.
    Date(Moment),
    /// Again and again: an ISO 8601 cycle or a cron line.
    Cycle(Series),
}

impl Schedule {
    /// The longest text that is read.
    pub const MOST_BYTES: usize = 4096;

    /// Reads any kind of schedule. Letter case and surrounding space do not matter.
    ///
    /// # Errors
    /// Gives the first mistake, with its place in `text`.
    pub fn parse(text: &str, weekdays: Option<Weekdays>) -> Result<Self, Box<Diagnostic>> {
        let trimmed = text.trim();
        let schedule = if trimmed.len() > Self::MOST_BYTES {
            let message = format!("a schedule may have at most {} bytes", Self::MOST_BYTES);
            let help = "write a duration, a date, a cycle or a cron line";
            Err(fault(&codes::INVALID_SCHEDULE, 0..trimmed.len(), message, help))
        } else if cron::looks_like(trimmed) {
            cron::Cron::parse(trimmed, weekdays).map(|cron| Self::Cycle(Series::cron(cron)))
        } else {
            iso8601::parse(trimmed)
        };
        schedule.map_err(|mut mistake| {
            let indent = span_in(text, trimmed).start;
            let fix = mistake.fix.as_mut().map(|fix| &mut fix.span);
            for span in fix.into_iter().chain([&mut mistake.span]) {
                *span = Span::new(span.start + indent, span.end + indent);
            }
            mistake
        })
    }

    /// When a timer that is armed at `armed` fires, if nothing halts it. The times only rise,
    /// and a date in the past fires at once.
    pub fn times<'a>(
        &'a self,
        armed: Instant,
        clock: Clock<'a>,
    ) -> impl Iterator<Item = Instant> + 'a {
        let (once, series) = match self {
            Self::Duration(period) => (clock.add(armed, period), None),
            Self::Date(moment) => (clock.next_opening(moment.instant(clock.zone).max(armed)), None),
            Self::Cycle(series) => (None, Some(series.slots(armed, clock))),
        };
        once.into_iter().chain(series.into_iter().flatten().map(|slot| slot.at))
    }
}

/// Reads as [`Schedule::parse`] does when nothing says how cron numbers its weekdays.
impl FromStr for Schedule {
    type Err = Box<Diagnostic>;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::parse(text, None)
    }
}

type Parsed<T> = Result<T, Box<Diagnostic>>;

#[cold]
fn fault(
    code: &'static crate::base::diagnostic::Code,
    span: impl Into<Span>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(code, span, message, help))
}

/// Reads a zone's name, which stands at `span`.
pub(crate) fn parse_zone(name: &str, span: Span) -> Parsed<Zone> {
    name.parse().map_err(|unknown: UnknownZone| {
        let message = format!("{} is not a time zone", quoted(&unknown.name));
        let mistake = fault(&codes::UNKNOWN_ZONE, span, message, unknown.help());
        match unknown.nearest {
            Some(meant) => Box::new(mistake.replace_with(meant)),
            None => mistake,
        }
    })
}

/// The same ranges in order, with none empty and no two touching.
fn merged(mut ranges: Vec<Range<i64>>) -> Vec<Range<i64>> {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_by_key(|range| range.start);
    ranges.dedup_by(|later, kept| {
        let touches = later.start <= kept.end;
        if touches {
            kept.end = kept.end.max(later.end);
        }
        touches
    });
    ranges
}

/// The place of `part`, which is a slice of `text`.
fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    Span::new(start, start + part.len())
}

/// The first number from `low` on for which `holds` is true, given that it then stays true and is
/// true somewhere. It looks around `guess` first, so a good guess makes it take constant time.
fn first_where(low: i64, guess: i64, holds: impl Fn(i64) -> bool) -> i64 {
    let mut high = guess.max(low);
    let mut below = high - 1;
    let mut step = 1_i64;
    while high < i64::MAX && !holds(high) {
        (below, high, step) = (high, high.saturating_add(step), step.saturating_mul(2));
    }
    while below >= low && holds(below) {
        (high, below) = (below, below.saturating_sub(step).max(low - 1));
        step = step.saturating_mul(2);
    }
    while below + 1 < high {
        let middle = below.midpoint(high);
        if holds(middle) { high = middle } else { below = middle }
    }
    high
}
