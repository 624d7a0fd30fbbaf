//! Reads timer files, BPMN, schemas and Mendix projects.
//!
//! ```
//! use duetime::import::Loader;
//! use duetime::{Engine, Schema};
//!
//! let text = r#"
//!     workflow = "Expenses"
//!     timers.remind = { attached_to = "review", after = "1 hour" }
//! "#;
//! let workflows = Loader::new(&Engine::new(Schema::default())).text(text).into_workflows()?;
//! assert_eq!(workflows[0].timers()[0].name, "remind");
//! # Ok::<(), duetime::Report>(())
//! ```

mod bpmn;
mod bundle;
mod calendars;
#[doc(hidden)]
pub mod codes;
mod disk;
mod document;
mod files;
mod kind;
mod levels;
mod loader;
#[cfg(feature = "mendix")]
#[doc(hidden)]
pub mod mendix;
pub(crate) mod named;
mod nearest_project;
mod outline;
mod overrides;
mod project_file;
pub(crate) mod reader;
pub(crate) mod schema_file;
pub(crate) mod table;
mod timer_file;
mod timer_keys;
mod xml;

pub use bundle::Bundle;
pub(crate) use bundle::Options;
pub(crate) use calendars::read_alone as read_calendar;
#[cfg(all(feature = "cli", feature = "lsp"))]
pub(crate) use disk::Snapshot;
pub use document::Document;
pub use files::Files;
pub use kind::Format;
#[cfg(all(feature = "cli", feature = "mendix"))]
pub(crate) use kind::is_mendix;
pub(crate) use kind::{FileKind, is_json};
pub(crate) use levels::Levels;
pub(crate) use loader::Environment;
pub use loader::Loader;
pub(crate) use project_file::project_keys_in;
pub(crate) use schema_file::read_json_schema;
pub use schema_file::read_schema;
#[cfg(feature = "json-schema")]
#[doc(hidden)]
pub use timer_keys::timer_file_schema;
#[cfg(feature = "cli")]
pub(crate) use {calendars::is_icalendar, levels::Level, loader::Sources};
#[doc(hidden)]
pub use {
    disk::{decode, read_file},
    reader::Key,
    timer_keys::keys_in,
};
