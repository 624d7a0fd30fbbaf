//! Says exactly when a workflow timer fires, and fires it.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

pub mod decimal;
pub mod diagnostic;
pub mod import;
pub mod limits;
pub mod pattern;
pub mod runtime;
pub mod schedule;
pub mod schema;
pub mod simulate;
pub mod text;
pub mod time;
pub mod timer;

pub use diagnostic::{Diagnostic, Report};
pub use limits::Limits;
pub use schema::{Schema, Type};
pub use time::{Instant, Zone};
