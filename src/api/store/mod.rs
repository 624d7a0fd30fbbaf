//! A store for callers that speak JSON: HTTP, and the bindings.
//!
//! A [`StoreHandle`] gives a store a thread, which fires its timers and serves whatever has queued
//! up during a commit with the next one. Each [`StoreCall`] is a request and its answer.

mod calls;
mod commands;
mod error;
mod handle;
mod job;
mod keys;
mod meter;
mod named;
mod room;
mod worker;

pub use calls::*;
pub use commands::Commands;
pub use error::{CallError, CallErrorKind};
pub use handle::{FromJson, StoreCall, StoreHandle};
pub use meter::Meter;
pub use room::Ticket;
