//! What expressions may name: variables, entities, enumerations, constants and functions.

mod declarations;
mod json_schema;
mod model;
mod serial;
mod types;

pub use declarations::Declarations;
pub(crate) use json_schema::{JsonSchemaError, from_json_schema, is_json_schema_key};
pub(crate) use model::{Coverage, Named, lookup};
pub use model::{DeclaredFunction, Schema};
pub(crate) use serial::SchemaForm;
pub(crate) use types::split_enumeration;
pub use types::{Name, Type};
