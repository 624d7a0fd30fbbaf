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

#[doc(hidden)]
pub mod api;
mod base;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod expr;
#[doc(hidden)]
pub mod ide;
pub mod import;
#[cfg(all(feature = "cli", feature = "lsp"))]
#[doc(hidden)]
pub mod lsp;
pub mod runtime;
#[cfg(feature = "server")]
pub mod server;
pub mod store;
pub mod timer;

pub use base::decimal::{Decimal, NumberError, Rounding};
pub use base::diagnostic::{Code, Diagnostic, Fix, Report, Severity, Span};
pub use base::limits::Limits;
pub use base::string::Text;
pub use base::time::{Instant, MomentError, UnknownZone, Weekday, Zone};
pub use expr::check::Analysis;
pub use expr::context::{Bound, Context, Json, Lazy, Read, Resolver, Serde};
pub use expr::eval::{Adaptive, Engine, Error, EvalError, Explanation, Expression, Part};
pub use expr::functions::{HostFunction, HostResult, HostValue};
pub use expr::pattern::{Locale, LocaleError};
pub use expr::schema::{Schema, Type};
pub use expr::settings::Settings;
pub use expr::syntax::Expr;
pub use expr::value::{Object, Value};
#[doc(hidden)]
pub use timer::schedule;

// The tests, the fuzz targets and the benchmarks reach inside. These may change in any release.
#[doc(hidden)]
pub use {
    base::{decimal, diagnostic, limits, text, time},
    expr::{check, eval, functions, pattern, schema, syntax},
    runtime::simulate,
};

/// Every diagnostic code, by the stage that reports it.
pub static CODES: &[(&str, &[&Code])] = &[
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
