//! The three kinds of schedule.

use serde::{Deserialize, Serialize};

use super::clock::Clock;
use super::period::Period;
use super::series::Series;
use crate::base::time::{Instant, Moment};

/// What a timer's text says. It is cheap to clone, and can be stored through serde.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Schedule {
    /// Once, some time after arming: `PT2H` or `2 days`.
    Duration(Period),
    /// Once, at a date and time.
    Date(Moment),
    /// Again and again: an ISO 8601 cycle or a cron line.
    Cycle(Series),
}

impl Schedule {
    /// When a timer that is armed at `armed` fires, if nothing halts it. The times only rise,
    /// and a date in the past fires at once.
    pub fn times<'a>(
        &'a self,
        armed: Instant,
        clock: Clock<'a>,
    ) -> impl Iterator<Item = Instant> + 'a {
        let (once, series) = match self {
            Self::Duration(period) => (clock.add(armed, period), None),
            Self::Date(moment) => {
                (clock.place(moment.instant(clock.zone)).map(|at| at.max(armed)), None)
            }
            Self::Cycle(series) => (None, Some(series.slots(armed, clock))),
        };
        once.into_iter().chain(series.into_iter().flatten().map(|slot| slot.at))
    }
}
