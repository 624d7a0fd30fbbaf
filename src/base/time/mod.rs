//! Instants, wall-clock readings, and the [`Zone`] that turns one into the other.
//!
//! Nothing here reads the system clock, the machine's zone or its locale.

mod civil;
mod instant;
mod parse;
mod zone;

pub use civil::{Date, Wall, Weekday};
pub use instant::Instant;
pub use parse::MomentError;
pub use zone::{Reading, UnknownZone, Zone};

/// Milliseconds in a second.
pub const SECOND: i64 = 1_000;
/// Milliseconds in a minute.
pub const MINUTE: i64 = 60 * SECOND;
/// Milliseconds in an hour.
pub const HOUR: i64 = 60 * MINUTE;
/// Milliseconds in 24 hours.
pub const DAY: i64 = 24 * HOUR;
/// Milliseconds in seven times 24 hours.
pub const WEEK: i64 = 7 * DAY;
