//! The handle of a compiled expression.

use std::sync::Arc;

use super::diagnostics::{Diagnostics, Unit};
use super::failure::Failure;
use crate::import::Environment;
use crate::{Adaptive, Context, Diagnostic, Engine, Error, Instant, Report, Type, Value, Zone};

/// A compiled expression. It is cheap to clone, and any number of threads can evaluate it at once.
#[derive(Clone)]
pub struct Rule(Arc<Parts>);

struct Parts {
    expression: Adaptive,
    engine: Engine,
    warnings: Diagnostics,
}

impl Rule {
    pub(super) fn new(source: &str, environment: Environment, unit: Unit) -> Result<Self, Failure> {
        let fail = |report: Report| Failure::of(report, source, unit);
        let expression = environment.engine.compile_adaptive(source).map_err(fail)?;
        let mut list = environment.engine.check(source, Type::Unknown).diagnostics;
        environment.review(&mut list);
        if list.iter().any(Diagnostic::is_error) {
            return Err(fail(Report::new(source, list)));
        }
        let warnings = Diagnostics { source: source.into(), list, unit };
        Ok(Self(Arc::new(Parts { expression, engine: environment.engine, warnings })))
    }

    /// Whether `engine` would compile its text to the same.
    pub(super) fn is_of(&self, engine: &Engine) -> bool {
        let own = &self.0.engine;
        Arc::ptr_eq(own.schema(), engine.schema()) && own.settings() == engine.settings()
    }

    /// What is valid, but almost surely not meant.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.warnings
    }

    /// Evaluates it.
    pub fn eval(&self, context: &impl Context, now: Instant, zone: Zone) -> Result<Value, Failure> {
        self.run(|expression| expression.eval(context, now, &zone))
    }

    pub(crate) fn run<T>(
        &self,
        run: impl FnOnce(&Adaptive) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let Diagnostics { source, unit, .. } = &self.0.warnings;
        run(&self.0.expression).map_err(|error| Failure::of(error, source, *unit))
    }
}
