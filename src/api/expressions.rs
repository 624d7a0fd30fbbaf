//! Checking and evaluating an expression.

use serde::Serialize;

use super::diagnostics::{Diagnostics, convert};
use super::failure::Failure;
use super::rule::Rule;
use super::session::PreparedQuery;
use crate::{Context, Instant, Json, Part, Span, Type, Value, Zone};

/// What `check` finds.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Checked {
    /// The type of an expression.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
    pub r#type: Option<Type>,
    /// Every error and warning, in the order of the text.
    pub diagnostics: Diagnostics,
}

/// A value as text, which no caller can round.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Evaluated {
    /// Its type, such as `Decimal`.
    pub r#type: &'static str,
    /// The value as the command prints it.
    pub text: String,
    /// A DateTime on the zone's clock: `Sat 2027-01-16 11:00 CET`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub local: Option<String>,
}

/// How an evaluation came to its result.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Explained {
    /// The value, unless the evaluation failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Evaluated>,
    /// Why it failed, after the parts that are listed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// The parts that gave a value, but for literals: in the order of the text, the outer first.
    pub parts: Vec<ExplainedPart>,
    /// The parts as a tree, as `eval --explain` draws it.
    pub tree: String,
}

/// A part of an expression, and its value.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct ExplainedPart {
    #[serde(flatten)]
    span: Span,
    /// How many of the other parts it lies in.
    depth: usize,
    #[serde(flatten)]
    value: Evaluated,
    /// The value on one short line, for people.
    brief: String,
}

impl Rule {
    /// Evaluates it, and tells the value of each part that was reached.
    pub fn explain(
        &self,
        context: &impl Context,
        now: Instant,
        zone: Zone,
    ) -> Result<Explained, Failure> {
        let explanation = self.run(|expression| expression.explain(context, now, &zone))?;
        let index = self.warnings().unit.index(&self.warnings().source);
        let part = |Part { mut span, depth, value }: Part| {
            convert(&mut span, &index);
            ExplainedPart {
                span,
                depth,
                value: Evaluated::of(&value, zone),
                brief: value.brief(zone),
            }
        };
        let tree = explanation.to_string();
        let outcome = self.run(|_| Ok(Evaluated::of(&explanation.result?, zone)));
        let failure = outcome.as_ref().err().cloned();
        let parts = explanation.parts.into_iter().map(part).collect();
        Ok(Explained { result: outcome.ok(), failure, parts, tree })
    }
}

impl Evaluated {
    pub(super) fn of(value: &Value, zone: Zone) -> Self {
        let local = value.as_date_time().map(|moment| zone.show(moment.into()));
        Self { r#type: value.ty().category(), text: value.to_string(), local }
    }
}

impl PreparedQuery<'_> {
    /// Finds an expression's type, and every error and warning.
    pub(super) fn check_expression(&self) -> Checked {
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
        let compile = || Rule::new(text, environment, self.session.unit, self.session.clock);
        if !self.query.functions.is_empty() {
            return compile();
        }
        self.session.rule.get(text, |rule| rule.is_of(&engine), compile)
    }

    /// Compiles an expression and evaluates it. A variable that the command line gives wins.
    pub(crate) fn eval(&self) -> Result<Value, Failure> {
        let (rule, zone) = (self.rule()?, self.zone_or_utc());
        match [self.query, self.given].map(|query| query.context.as_deref()) {
            [Some(own), Some(given)] if own != given => {
                rule.eval(&(Json(own), Json(given)), self.now, zone)
            }
            [own, given] => rule.eval(&Json(own.or(given).unwrap_or("{}")), self.now, zone),
        }
    }

    /// The same, with the value as text.
    pub(super) fn evaluate(&self) -> Result<Evaluated, Failure> {
        Ok(Evaluated::of(&self.eval()?, self.zone_or_utc()))
    }

    /// Compiles an expression and explains it.
    pub(super) fn explain(&self) -> Result<Explained, Failure> {
        let context = Json(self.query.context.as_deref().unwrap_or("{}"));
        self.rule()?.explain(&context, self.now, self.zone_or_utc())
    }
}
