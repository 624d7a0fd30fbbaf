//! The evaluator: a checked tree becomes typed closures, which run against a context.

mod adaptive;
mod decisions;
mod engine;
mod explanation;
mod expression;
mod lower;
mod numerals;
mod operators;
mod sweep;
mod trace;

pub use adaptive::{Adaptive, Error};
pub use engine::Engine;
pub use explanation::{Explanation, Part};
pub use expression::Expression;

pub use sweep::Occurrence;

pub use crate::expr::context::{Input, Inputs};
pub use crate::expr::nodes::{Anomaly, EvalError, codes};
