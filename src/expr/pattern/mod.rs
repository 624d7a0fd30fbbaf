//! Java's three pattern languages, as Mendix expressions use them: dates, numbers and regular
//! expressions. Each pattern is compiled once, and can then be shared between threads.

mod date;
mod draft;
mod error;
mod number;
mod regex;
mod symbol;

pub use date::{DatePattern, DateReading, WrongLetter};
pub use error::PatternError;
pub use number::{NumberPattern, Symbols};
pub use regex::Regex;
