//! Instants, wall-clock readings, and the [`Zone`] that turns one into the other.
//!
//! Nothing here reads the system clock, the machine's zone or its locale.

mod civil;
mod instant;
mod moment;
mod zone;
mod zone_names;

pub use civil::{DAY, Date, HOUR, MINUTE, SECOND, WEEK, Wall, Weekday};
pub(crate) use civil::{fraction_of, offset_text};
pub use instant::Instant;
pub(crate) use moment::Cause as MomentCause;
pub use moment::{Moment, MomentError};
pub use zone::{Reading, Zone};
pub use zone_names::UnknownZone;
