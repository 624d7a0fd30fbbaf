//! Java's three pattern languages, as Mendix expressions use them: dates, numbers and regular
//! expressions. Each pattern is compiled once, and can then be shared between threads.

mod buffer;
mod date;
mod error;
mod locale;
mod number;
mod regex;
mod symbol;

pub use date::{DatePattern, DateReading, WrongLetter};
pub use error::PatternError;
pub(crate) use locale::DateSymbols;
pub use locale::{Locale, LocaleError};
pub use number::{NumberPattern, Symbols};
pub use regex::Regex;
