//! Says exactly when a workflow timer fires, and fires it.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

pub mod check;
mod code;
mod context;
pub mod decimal;
pub mod diagnostic;
pub mod eval;
pub mod functions;
pub mod ide;
pub mod import;
pub mod limits;
#[cfg(feature = "lsp")]
pub mod lsp;
pub mod pattern;
pub mod runtime;
pub mod schedule;
pub mod schema;
#[cfg(feature = "server")]
pub mod server;
mod settings;
pub mod simulate;
pub mod store;
pub mod syntax;
pub mod text;
pub mod time;
pub mod timer;
mod value;

pub use check::Analysis;
pub use context::{Bound, Context, Json, Lazy, Read, Resolver, Serde};
pub use decimal::{Decimal, Rounding};
pub use diagnostic::{Diagnostic, Report};
pub use eval::{Adaptive, Engine, Error, EvalError, Expression};
pub use limits::Limits;
pub use schema::{Schema, Type};
pub use settings::Settings;
pub use time::{Instant, Zone};
pub use value::{Object, Text, Value};
