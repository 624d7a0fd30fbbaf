//! The evaluator: a checked tree becomes typed closures, which run against a context.

mod adaptive;
mod decisions;
mod engine;
mod expression;
mod lower;
mod numerals;
mod operators;
mod sweep;

pub use adaptive::{Adaptive, Error};
pub use engine::Engine;
pub use expression::Expression;

pub use sweep::Occurrence;

pub use crate::expr::context::{Input, Inputs};
pub use crate::expr::nodes::{Anomaly, EvalError, codes};
