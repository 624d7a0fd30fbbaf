//! Working time. An instant is open if the wall clock then shows an open time that no holiday
//! closes, so both passes of a repeated hour count and a skipped one does not.

mod event;
mod holidays;
mod hours;
mod ics;
mod lines;
mod model;
mod recurrence;
mod review;
mod tally;
mod working;
mod yearly;

pub use holidays::Holidays;
pub use hours::Hours;
pub(crate) use ics::Selection;
pub use model::Calendar;
pub(crate) use review::SpecialDay;
pub(super) use working::WorkingTime;
