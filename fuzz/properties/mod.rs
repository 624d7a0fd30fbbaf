//! What must hold for any bytes. Each module's `check` panics where it does not.
//!
//! Nothing here knows libFuzzer, so the ordinary tests include it and run it on stable Rust.

pub mod completion;
pub mod expression;
pub mod files;
pub mod formula;
#[cfg(feature = "server")]
pub mod http;
pub mod pattern;
#[cfg(feature = "mendix")]
pub mod project;
pub mod requests;
pub mod runtime;
pub mod schedule;
pub mod well_typed;

mod choices;
mod clocks;
mod generator;
mod scenario;
mod sound;
#[cfg(feature = "mendix")]
mod units;
mod world;
