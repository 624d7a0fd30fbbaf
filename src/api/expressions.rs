//! Checking and evaluating an expression.

use serde::Serialize;

use super::diagnostics::Diagnostics;
use super::failure::Failure;
use super::rule::Rule;
use super::session::Call;
use crate::{Json, Type, Value};

/// What `check` finds.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "lsp", derive(schemars::JsonSchema))]
pub struct Checked {
    /// The type of an expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "lsp", schemars(with = "Option<String>"))]
    pub r#type: Option<Type>,
    /// Every error and warning, in the order of the text.
    pub diagnostics: Diagnostics,
}

/// A value as text, which no caller can round.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "lsp", derive(schemars::JsonSchema))]
pub struct Evaluated {
    /// Its type, such as `Decimal`.
    pub r#type: &'static str,
    /// The value as the command prints it.
    pub text: String,
    /// A DateTime on the zone's clock: `Sat 2027-01-16 11:00 CET`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local: Option<String>,
}

impl Call<'_> {
    /// Finds an expression's type, and every error and warning.
    pub fn check_expression(&self) -> Checked {
        let environment = self.environment();
        let engine = &environment.engine;
        let mut analysis = engine.check(&self.query.text, self.expected(engine));
        environment.review(&mut analysis.diagnostics);
        Checked {
            r#type: Some(analysis.tree.ty),
            diagnostics: self.diagnostics(analysis.diagnostics),
        }
    }

    pub(super) fn expected(&self, engine: &crate::Engine) -> Type {
        self.query.r#type.as_ref().map_or(Type::Unknown, |name| engine.schema().resolve(name))
    }

    /// Compiles an expression.
    pub fn rule(&self) -> Result<Rule, Failure> {
        let (text, environment) = (&self.query.text, self.environment());
        let engine = environment.engine.clone();
        let compile = || Rule::new(text, environment, self.unit, self.session.clock);
        if !self.query.functions.is_empty() {
            return compile();
        }
        self.session.rule.get(text, |rule| rule.is_of(&engine), compile)
    }

    /// Compiles an expression and evaluates it. A variable that the command line gives wins.
    pub fn eval(&self) -> Result<Value, Failure> {
        let (rule, zone) = (self.rule()?, self.zone.unwrap_or_default());
        match [self.query, self.given].map(|query| query.context.as_deref()) {
            [Some(own), Some(given)] if own != given => {
                rule.eval(&(Json(own), Json(given)), self.now, zone)
            }
            [own, given] => rule.eval(&Json(own.or(given).unwrap_or("{}")), self.now, zone),
        }
    }

    /// The same, with the value as text.
    pub fn evaluate(&self) -> Result<Evaluated, Failure> {
        let value = self.eval()?;
        let local = match value {
            Value::DateTime(instant) => Some(self.zone.unwrap_or_default().show(instant)),
            _ => None,
        };
        Ok(Evaluated { r#type: value.ty().category(), text: value.to_string(), local })
    }
}
