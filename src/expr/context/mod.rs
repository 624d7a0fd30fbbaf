//! Where an expression's variables come from.
//!
//! An expression reads a few members of what may be a large object graph. Each is a slot, fixed
//! when compiling, and a context fills those slots and passes over the rest.

mod binder;
mod json;
mod kept;
mod layout;
mod lazy;
mod serializer;
mod source;

pub use binder::Input;
pub use json::Json;
pub(crate) use kept::{KeptSlots, Overwriting};
pub use layout::Read;
pub(crate) use layout::{Layout, Want};
pub use lazy::{Lazy, Resolver};
pub use serializer::Serde;
pub use source::{Bound, Context, Inputs};
