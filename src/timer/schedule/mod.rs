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

mod arithmetic;
mod calendar;
mod clock;
#[doc(hidden)]
pub mod codes;
mod cron;
mod duration;
mod engines;
mod error;
mod foreign;
mod grammar;
mod iso8601;
mod kind;
mod parse;
mod period;
mod search;
mod series;
mod words;

pub(crate) use arithmetic::SignedPeriod;
pub use calendar::Calendar;
pub(crate) use calendar::{Selection, SpecialDay};
pub use clock::{Clock, Closed};
pub use cron::Weekdays;
pub(crate) use engines::{Arming, Difference, Vendor};
pub(crate) use error::parse_zone;
pub(crate) use foreign::BareNumbers;
pub use kind::Schedule;
// The tests, the fuzz targets and the benchmarks reach these.
#[doc(hidden)]
pub use {
    calendar::{Holidays, Hours},
    period::Period,
    series::{Series, Slot},
};
