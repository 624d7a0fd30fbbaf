//! Requests and answers for every caller that is not Rust: `--json`, `--batch`, HTTP and the bindings.
//!
//! A [`Session`] makes a [`PreparedQuery`] of a [`Query`], which answers each call by its name,
//! as JSON. That JSON is stable; the Rust types here are not.

mod calendar;
mod diagnostics;
mod diff;
mod editor;
mod expressions;
mod failure;
mod functions;
mod json;
mod packed;
mod query;
#[cfg(feature = "cli")]
pub(crate) mod report;
mod rule;
mod runtime;
mod session;
mod simulation;
#[cfg(feature = "sqlite")]
pub mod store;
mod timers;

#[cfg(feature = "cli")]
pub(crate) use calendar::CalendarYear;
pub use diagnostics::{Diagnostics, Unit};
#[cfg(feature = "cli")]
pub(crate) use diff::Diff;
pub use failure::{Failure, Stage, to_json};
pub use json::Handle;
#[cfg(feature = "json-schema")]
pub use json::json_schema;
pub use packed::{Dates, Kept, pack, value_of};
pub use query::Query;
#[cfg(feature = "cli")]
pub use report::BaselineFile;
pub use rule::Rule;
pub use session::{PreparedQuery, Session};
pub use timers::Summary;
#[cfg(feature = "cli")]
pub(crate) use timers::TestResult;

pub use crate::expr::context::{Input, Inputs};
