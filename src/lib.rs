//! Says exactly when a workflow timer fires, and fires it.
//!
//! - An [`Engine`] checks Mendix expressions, and compiles them to an [`Expression`] that is
//!   evaluated against a [`Context`].
//! - [`import`] reads timer files, BPMN and Mendix projects into a [`timer::Workflow`].
//! - [`runtime`] fires its timers in memory, and [`store`] durably.
//!
//! The time and the [`Zone`] are always arguments: nothing here reads the machine's.
//!
//! ```
//! use duetime::{Engine, Instant, Json, Type, Zone};
//!
//! let due = Engine::default().compile("addDays($Order/Placed, 2)", Type::DateTime)?;
//! let order = Json(r#"{"Order": {"Placed": "2027-03-27T12:00"}}"#);
//! let (now, zone): (Instant, Zone) = ("2027-03-27".parse()?, "Europe/Amsterdam".parse()?);
//! // The clocks go forward that night, and noon stays noon.
//! assert_eq!(due.eval(&order, now, &zone)?.to_string(), "2027-03-29T10:00:00.000Z");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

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

/// Every diagnostic code, by the stage that reports it.
pub static CODES: &[(&str, &[&diagnostic::Code])] = &[
    ("Syntax", syntax::codes::ALL),
    ("Names, types and warnings", check::codes::ALL),
    ("Evaluation", eval::codes::ALL),
    ("Schedules", schedule::codes::ALL),
    ("Timers", timer::codes::ALL),
    ("Files", import::codes::ALL),
    ("Tests", simulate::codes::ALL),
];

/// The Rust examples of the manual run as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/embedding.md")]
    struct Embedding;
    #[doc = include_str!("../docs/runtime.md")]
    struct Runtime;
    #[doc = include_str!("../docs/timers.md")]
    struct Timers;
    #[doc = include_str!("../docs/limits.md")]
    struct Limits;
    #[doc = include_str!("../docs/fuzzing.md")]
    struct Fuzzing;
}
