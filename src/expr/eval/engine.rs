//! The front door: a schema, the host's functions and the settings.

use std::fmt::Display;
use std::sync::Arc;

use super::adaptive::{Adaptive, Error};
use super::expression::Expression;
use super::lower::Lowering;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::base::limits::Limits;
use crate::base::time::{Instant, Zone};
use crate::expr::check::{self, Analysis, Untyped};
use crate::expr::context::Context;
use crate::expr::functions::{Function, HostFunction};
use crate::expr::pattern::Locale;
use crate::expr::schema::{DeclaredFunction, Name, Named, Schema, Type};
use crate::expr::scope::Scope;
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
    scope: Arc<Scope>,
    /// What no schema changes.
    overrides: Arc<Overrides>,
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
        let declared = Arc::new(declared.collect());
        self.clone().with(|scope| {
            let Schema { rounding, first_day_of_week, locale, .. } = *schema;
            scope.adopt(&Overrides { rounding, first_day_of_week, locale, ..Overrides::default() });
            scope.adopt(&self.overrides);
            (scope.schema, scope.declared) = (schema, declared);
        })
    }

    fn with(mut self, change: impl FnOnce(&mut Scope)) -> Self {
        change(Arc::make_mut(&mut self.scope));
        self
    }

    /// The same engine with settings that win over those of any schema, present or later.
    pub(crate) fn with_overrides(self, overrides: Overrides) -> Self {
        if overrides == Overrides::default() && overrides == *self.overrides {
            return self;
        }
        let engine = self.with(|scope| scope.adopt(&overrides));
        Self { overrides: Arc::new(overrides), ..engine }
    }

    /// Where the settings in force differ from the defaults.
    pub(crate) fn chosen_settings(&self) -> Overrides {
        let Scope { settings, locale, is_first_day_chosen, .. } = &*self.scope;
        Overrides {
            first_day_of_week: is_first_day_chosen.then_some(settings.first_day_of_week),
            locale: Some(*locale).filter(|&locale| locale != Locale::default()),
            ..Overrides::of(settings)
        }
    }

    /// The same engine with the settings that [`Engine::chosen_settings`] gave.
    pub(crate) fn with_chosen_settings(self, chosen: &Overrides) -> Self {
        self.with(|scope| {
            (scope.settings, scope.locale, scope.is_first_day_chosen) = Default::default();
            scope.adopt(chosen);
        })
    }

    /// A default engine with this one's host functions.
    pub(crate) fn only_functions(&self) -> Self {
        Self::default().with(|scope| scope.supplied = self.scope.supplied.clone())
    }

    /// The same engine with these variables laid over the schema's, which is not copied.
    pub(crate) fn with_variables(&self, variables: impl Into<Arc<Named<Type>>>) -> Self {
        self.clone().with(|scope| scope.variables = variables.into())
    }

    /// The same engine with those of these variables that it lacks.
    pub(crate) fn or_variables(&self, more: impl IntoIterator<Item = (Name, Type)>) -> Self {
        let mut variables: Named<Type> =
            self.variables().map(|(name, ty)| (name.clone(), ty.clone())).collect();
        for (name, ty) in more {
            variables.entry(name).or_insert(ty);
        }
        self.with_variables(variables)
    }

    /// Sets the rounding, the first day of the week, lenient dates and the limits.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        self.with(|scope| {
            scope.is_first_day_chosen |=
                settings.first_day_of_week != scope.settings.first_day_of_week;
            scope.settings = settings;
        })
    }

    /// Sets the locale, and with it the first day of the week unless another was set.
    #[must_use]
    pub fn with_locale(self, locale: Locale) -> Self {
        self.with(|scope| scope.adopt(&Overrides { locale: Some(locale), ..Overrides::default() }))
    }

    /// Adds a function of the host's, with the signature that the closure's types give it.
    ///
    /// It is called each time an evaluation reaches it. It cannot replace a function of the
    /// language.
    #[must_use]
    pub fn function<Params>(self, name: &str, closure: impl HostFunction<Params>) -> Self {
        self.supply(Function::from_closure(name, closure))
    }

    /// Adds a function of the host's whose signature is known only at run time.
    ///
    /// Each argument has its parameter's type, or is [`Value::Empty`]. The result is converted as
    /// a context's values are, so a String will do for a date or an enumeration value.
    #[must_use]
    pub fn dynamic_function<E: Display>(
        self,
        name: &str,
        params: impl IntoIterator<Item = Type>,
        returns: Type,
        closure: impl Fn(&[Value]) -> Result<Value, E> + Send + Sync + 'static,
    ) -> Self {
        let declared = DeclaredFunction { params: params.into_iter().collect(), returns };
        let body = move |values: &mut [Value]| closure(values).map_err(|error| error.to_string());
        self.supply(Function::of_host(name, declared, Arc::new(body)))
    }

    fn supply(self, function: Function) -> Self {
        self.with(|scope| {
            Arc::make_mut(&mut scope.supplied).insert(function.name.as_str().into(), function);
        })
    }

    /// Leaves constant parts to be computed at each evaluation, to test that folding changes
    /// nothing.
    #[doc(hidden)]
    #[must_use]
    pub fn without_folding(self) -> Self {
        self.with(|scope| scope.never_folds = true)
    }

    /// The schema.
    pub fn schema(&self) -> &Arc<Schema> {
        &self.scope.schema
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.scope.settings
    }

    /// The locale.
    pub fn locale(&self) -> Locale {
        self.scope.locale
    }

    /// The limits among the settings.
    pub fn limits(&self) -> &Limits {
        &self.scope.settings.limits
    }

    /// The variables that are declared.
    pub fn variables(&self) -> impl Iterator<Item = (&Name, &Type)> {
        self.scope.variables()
    }

    /// The language's functions, then the host's.
    #[doc(hidden)]
    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.scope.functions()
    }

    /// The function that a call by this name means.
    #[doc(hidden)]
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
        let mut analysis = check::check(source, expected, &self.scope, untyped);
        check::lint(&mut analysis, source, &self.scope);
        analysis
    }

    /// Compiles an expression that must give the expected type. [`Type::Unknown`] expects nothing.
    ///
    /// # Errors
    /// Fails with every error in the source. A value that the schema does not describe is an error
    /// too, unless its use fixes its type.
    pub fn compile(&self, source: &str, expected: Type) -> Result<Expression, Report> {
        Expression::compile(&self.scope, source, &expected, None)
    }

    /// Like [`Engine::compile`], with the warnings of [`Engine::check`] too.
    pub fn compile_with_warnings(
        &self,
        source: &str,
        expected: Type,
    ) -> (Option<Expression>, Vec<Diagnostic>) {
        let analysis = self.analyse(source, &expected, Untyped::Refuse);
        let expression = (!analysis.has_errors()).then(|| {
            Expression::new(
                Lowering::new(&self.scope, source),
                source,
                &analysis.tree,
                &expected,
                None,
            )
        });
        (expression, analysis.diagnostics)
    }

    /// Compiles an expression that takes the types which the schema lacks from each context's
    /// values.
    ///
    /// # Errors
    /// Fails with the errors that no context could avoid.
    pub fn compile_adaptive(&self, source: &str) -> Result<Adaptive, Report> {
        Adaptive::new(&self.scope, source)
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
