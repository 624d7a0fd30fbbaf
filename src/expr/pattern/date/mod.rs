//! The patterns of Java's `SimpleDateFormat`, in American English.

mod calendar;
mod compile;
mod format;
mod names;
mod parse;
mod warnings;

pub use compile::{DatePattern, DateReading};
pub use warnings::WrongLetter;
