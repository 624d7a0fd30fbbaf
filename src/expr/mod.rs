//! The expression language: text is parsed, checked against a schema, and compiled to closures that
//! run against a context.

pub mod check;
pub(crate) mod context;
pub mod eval;
pub mod functions;
pub(crate) mod nodes;
pub mod pattern;
pub mod schema;
pub(crate) mod scope;
pub(crate) mod settings;
pub mod syntax;
pub(crate) mod value;
