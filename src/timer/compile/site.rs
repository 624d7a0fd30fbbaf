//! What compiling gives: the workflows, and for editors the place of each expression and schedule.

use crate::base::diagnostic::Diagnostic;
use crate::timer::definition::Form;
use crate::timer::text::SourceText;
use crate::timer::workflow::Workflow;
use crate::{Engine, Type};

/// What [`compile`](super::compile) makes of a file's definitions.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// One for each definition, with those of its timers that are not faulty.
    pub workflows: Vec<Workflow>,
    /// Every expression and schedule, right or wrong.
    pub sites: Vec<Site>,
    /// The diagnostics, with their places in the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// An expression or a schedule in a file, as an editor needs it.
#[derive(Clone, Debug)]
pub struct Site {
    /// Its text, which maps offsets both ways.
    pub text: SourceText,
    /// What it must be.
    pub expects: Expects,
    /// The index of its workflow's definition.
    pub workflow: usize,
    /// The index of its timer in that definition.
    pub timer: usize,
}

/// What a [`Site`] must hold.
#[derive(Clone, Debug)]
pub enum Expects {
    /// An expression of this type. The engine's schema has the variables that apply there.
    Expression(Type, Engine),
    /// A duration, a date or a cycle.
    Schedule(Form),
}
