//! Requests and answers for every caller that is not Rust: `--json`, `--batch`, HTTP and the bindings.
//!
//! A [`Session`] makes a [`Call`] of a [`Query`], and the call's methods give answers that serde
//! writes. That JSON is stable; the Rust types here are not.

mod diagnostics;
mod editor;
mod expressions;
mod failure;
mod json;
mod query;
mod rule;
mod session;
mod simulation;
mod timers;

pub use diagnostics::{Diagnostics, Unit};
pub use expressions::{Checked, Evaluated};
pub use failure::{Failure, Stage};
pub use json::to_json;
pub use query::{LanguageName, Query};
pub use rule::Rule;
pub use session::{Call, Session};
pub use simulation::Simulated;
#[cfg(feature = "cli")]
pub(crate) use timers::TestResult;
pub use timers::{Firings, Summary};
