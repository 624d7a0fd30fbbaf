//! What expressions may name: variables, entities, enumerations, constants and functions.

mod declarations;
mod model;
mod types;

pub use declarations::Declarations;
pub(crate) use model::{Coverage, Named, lookup};
pub use model::{DeclaredFunction, Schema};
pub(crate) use types::split_enumeration;
pub use types::{Name, Type};
