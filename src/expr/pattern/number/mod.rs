//! The patterns of Java's `DecimalFormat`.

mod compile;
mod format;
mod parse;
mod parts;
mod symbols;

pub use parts::NumberPattern;
pub use symbols::Symbols;
