//! From timer definitions, whatever file they came from, to a compiled [`Workflow`].

pub mod codes;
mod steps;
mod template;
mod workflow;

pub use steps::Steps;
pub use template::Template;
pub use workflow::{Kind, Overlap, Repeat, Timer, Trigger, Workflow};

/// The text of an expression.
#[derive(Clone, Debug)]
pub struct Expression(String);

impl Expression {
    /// Its text.
    pub fn source(&self) -> &str {
        &self.0
    }
}
