//! What every other part stands on: limits, text, diagnostics, time and decimals.

pub mod decimal;
pub mod diagnostic;
pub(crate) mod json;
pub mod limits;
pub(crate) mod spelling;
pub(crate) mod string;
pub mod text;
pub mod time;
