//! The turns of the calendar that catch timers out.

use std::fmt;

use serde::Serialize;

/// A way in which a result may not be what its author expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Anomaly {
    /// The evaluation fails.
    Failure,
    /// The result lies before `now`, so a timer would fire at once.
    InThePast,
    /// The month is too short for the day, so its last day is taken.
    MonthEnd,
    /// The time aimed at is skipped by a clock change.
    SkippedHour,
    /// The time aimed at comes twice in a clock change.
    RepeatedHour,
    /// The clock goes forward between `now` and the result.
    ShortDay,
    /// The clock goes back between `now` and the result.
    LongDay,
}

impl fmt::Display for Anomaly {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(match self {
            Self::Failure => "fails",
            Self::InThePast => "in the past",
            Self::MonthEnd => "clamped month end",
            Self::SkippedHour => "skipped hour",
            Self::RepeatedHour => "repeated hour",
            Self::ShortDay => "spans a 23-hour day",
            Self::LongDay => "spans a 25-hour day",
        })
    }
}
