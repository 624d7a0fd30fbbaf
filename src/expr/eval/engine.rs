//! The front door: a schema, the host's functions and the settings.

use std::sync::Arc;

use super::{Adaptive, Error, Expression};
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::limits::Limits;
use crate::base::time::{Instant, Zone};
use crate::expr::check::{self, Analysis, Scope, Untyped};
use crate::expr::context::Context;
use crate::expr::functions::{Function, HostFunction};
use crate::expr::schema::{Name, Named, Schema, Type};
use crate::expr::settings::{Overrides, Settings};
use crate::expr::value::Value;

/// Checks and compiles expressions. Cloning one is cheap.
///
/// ```
/// use chrono::{DateTime, Datelike, Utc};
/// use duetime::{Engine, Json, Type, Value, Zone};
///
/// let engine = Engine::default().function("isHoliday", |day: DateTime<Utc>| day.ordinal() == 1);
/// let free = engine.compile("isHoliday(addDays($Order/Due, 2))", Type::Boolean)?;
/// let context = Json(r#"{"Order": {"Due": "2026-12-30"}}"#);
/// assert_eq!(free.eval(&context, Utc::now(), &Zone::UTC)?, Value::Boolean(true));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Engine {
    pub(super) scope: Scope,
    pub(super) settings: Arc<Settings>,
    /// What no schema changes.
    overrides: Arc<Overrides>,
    pub(super) never_folds: bool,
}

impl Engine {
    /// An engine for a schema. [`Engine::default`] has none, and takes names on trust.
    pub fn new(schema: impl Into<Arc<Schema>>) -> Self {
        Self::default().with_schema(schema)
    }

    /// The same functions and settings, with another schema and the settings that it states.
    pub fn with_schema(&self, schema: impl Into<Arc<Schema>>) -> Self {
        let schema: Arc<Schema> = schema.into();
        let declared = schema
            .functions
            .iter()
            .map(|(name, declared)| (name.clone(), Function::from_declaration(name, declared)));
        let settings = Settings {
            rounding: schema.rounding.unwrap_or(self.settings.rounding),
            first_day_of_week: schema.first_day_of_week.unwrap_or(self.settings.first_day_of_week),
            ..*self.settings
        };
        let scope = Scope { declared: Arc::new(declared.collect()), schema, ..self.scope.clone() };
        Self { scope, ..self.clone() }.with_settings(self.overrides.over(settings))
    }

    /// The same engine with settings that win over those of any schema, present or later.
    pub(crate) fn with_overrides(self, overrides: Overrides) -> Self {
        let settings = overrides.over(*self.settings);
        Self { overrides: Arc::new(overrides), ..self }.with_settings(settings)
    }

    /// A default engine with this one's host functions.
    pub(crate) fn only_functions(&self) -> Self {
        let scope = Scope { supplied: self.scope.supplied.clone(), ..Scope::default() };
        Self { scope, ..Self::default() }
    }

    /// The same engine with these variables laid over the schema's, which is not copied.
    pub fn with_variables(&self, variables: impl Into<Arc<Named<Type>>>) -> Self {
        Self { scope: Scope { variables: variables.into(), ..self.scope.clone() }, ..self.clone() }
    }

    /// Sets the rounding, the first day of the week, lenient dates and the limits.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings: Arc::new(settings), ..self }
    }

    /// Adds a function of the host's, with the signature that the closure's types give it.
    ///
    /// It is called each time an evaluation reaches it. It cannot replace a function of the
    /// language.
    #[must_use]
    pub fn function<Params>(mut self, name: &str, closure: impl HostFunction<Params>) -> Self {
        Arc::make_mut(&mut self.scope.supplied)
            .insert(name.into(), Function::from_closure(name, closure));
        self
    }

    /// Leaves constant parts to be computed at each evaluation, to test that folding changes
    /// nothing.
    #[doc(hidden)]
    #[must_use]
    pub fn without_folding(self) -> Self {
        Self { never_folds: true, ..self }
    }

    /// The schema.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.scope.schema
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The limits among the settings.
    pub fn limits(&self) -> &Limits {
        &self.settings.limits
    }

    /// The variables that are declared.
    pub fn variables(&self) -> impl Iterator<Item = (&Name, &Type)> {
        self.scope.variables()
    }

    /// The language's functions, then the host's.
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.scope.functions()
    }

    /// The function that a call by this name means.
    pub fn function_named(&self, name: &str) -> Option<&Function> {
        self.scope.function(name)
    }

    /// Finds every error and warning, and gives the typed tree. [`Type::Unknown`] expects nothing.
    ///
    /// What the schema does not cover is taken on trust.
    pub fn check<'s>(&self, source: &'s str, expected: Type) -> Analysis<'s> {
        self.analyse(source, &expected, Untyped::Trust)
    }

    fn analyse<'s>(&self, source: &'s str, expected: &Type, untyped: Untyped<'_>) -> Analysis<'s> {
        let mut analysis = check::check(source, expected, &self.scope, self.limits(), untyped);
        check::lint(&mut analysis, source, &self.scope, self.limits());
        analysis
    }

    /// Compiles an expression that must give the expected type. [`Type::Unknown`] expects nothing.
    ///
    /// # Errors
    /// Fails with every error in the source. A value that the schema does not describe is an error
    /// too, unless its use fixes its type.
    pub fn compile(&self, source: &str, expected: Type) -> Result<Expression, Report> {
        self.compile_as(source, &expected, Untyped::Refuse)
    }

    pub(super) fn compile_as(
        &self,
        source: &str,
        expected: &Type,
        untyped: Untyped<'_>,
    ) -> Result<Expression, Report> {
        let analysis = check::check(source, expected, &self.scope, self.limits(), untyped);
        if analysis.has_errors() {
            return Err(Report::new(source, analysis.diagnostics));
        }
        Ok(Expression::new(self, source, &analysis.tree, expected))
    }

    /// Like [`Engine::compile`], with the warnings of [`Engine::check`] too.
    pub fn compile_with_warnings(
        &self,
        source: &str,
        expected: Type,
    ) -> (Option<Expression>, Vec<Diagnostic>) {
        let analysis = self.analyse(source, &expected, Untyped::Refuse);
        let expression = (!analysis.has_errors())
            .then(|| Expression::new(self, source, &analysis.tree, &expected));
        (expression, analysis.diagnostics)
    }

    /// Compiles an expression that takes the types which the schema lacks from each context's
    /// values.
    ///
    /// # Errors
    /// Fails with the errors that no context could avoid.
    pub fn compile_adaptive(&self, source: &str) -> Result<Adaptive, Report> {
        Adaptive::new(self, source)
    }

    /// Compiles with [`Engine::compile_adaptive`], and evaluates once.
    ///
    /// # Errors
    /// Fails as compiling or evaluating does.
    pub fn eval(
        &self,
        source: &str,
        context: &impl Context,
        now: impl Into<Instant>,
        zone: &Zone,
    ) -> Result<Value, Error> {
        self.compile_adaptive(source)?.eval(context, now, zone)
    }
}
