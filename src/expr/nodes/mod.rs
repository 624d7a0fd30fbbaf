//! A compiled expression's parts: typed closures over the slots of a context.
//!
//! Each node has the Rust type of its value, so running it inspects no types and boxes nothing.
//! Constants and slots are not closures: their reader takes them in place, without a call.

mod anomaly;
mod any;
mod error;
mod frame;
mod native;
mod node;
mod to_text;

pub use anomaly::Anomaly;
pub(crate) use any::{AnyNode, AnyOperand, Typed, for_any_type};
pub use error::{EvalError, codes};
pub(crate) use error::{Stop, missing_constant};
pub(crate) use frame::{Fetch, Frame};
pub(crate) use native::Native;
pub(crate) use node::{Node, Operand};
pub(crate) use to_text::ToText;
