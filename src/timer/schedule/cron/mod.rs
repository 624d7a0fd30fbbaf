//! Cron lines. croner reads the fields and judges the days; clock changes are settled here.

mod days;
mod fields;
mod line;
mod review;
mod slots;

pub use fields::Weekdays;
pub(super) use fields::after;
pub(super) use line::{Cron, looks_like};
