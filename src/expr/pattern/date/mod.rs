//! The patterns of Java's `SimpleDateFormat`.

mod calendar;
mod compile;
mod format;
mod parse;
mod warnings;
mod zones;

pub use compile::{DatePattern, DateReading};
pub use warnings::WrongLetter;
