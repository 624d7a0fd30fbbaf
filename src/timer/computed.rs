//! A timer's expression, as the runtime evaluates it.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::template::look_up;
use crate::base::time::{Instant, Zone};
use crate::expr::eval::codes::BAD_CONTEXT;
use crate::expr::nodes::missing_constant;
use crate::{Adaptive, Context, Engine, EvalError, Expression, Json, Type, Value};

/// An expression whose untyped names take their types from their use and, where the context has
/// another that fits as well, from their values. So `'2027-06-' + $Day` takes a number too.
#[derive(Clone, Debug)]
pub struct Computed {
    expression: Expression,
    expected: Type,
    engine: Engine,
    adaptive: Arc<OnceLock<Option<Adaptive>>>,
    /// There if it reads `$ParentTask/DueDate` in a Mendix workflow.
    pub(crate) parent_task: Option<Arc<ParentTask>>,
}

/// The user task on whose boundary, or boundary path, a timer lies.
#[derive(Debug)]
pub(crate) struct ParentTask {
    pub name: String,
    pub due_date: Computed,
}

impl ParentTask {
    pub(super) const DUE_DATE: [&str; 2] = ["ParentTask", "DueDate"];

    /// The JSON of the task as the host gives it, unless that has its due date.
    pub(crate) fn needed_in<'a>(&self, contexts: &[&'a str]) -> Option<&'a str> {
        let task = || look_up(contexts, &Self::DUE_DATE[..1]).unwrap_or("{}");
        look_up(contexts, &Self::DUE_DATE).is_none().then(task)
    }
}

impl Computed {
    pub(super) fn new(expression: Expression, expected: Type, engine: Engine) -> Self {
        Self { expression, expected, engine, adaptive: Arc::default(), parent_task: None }
    }

    pub(crate) fn compute(
        &self,
        context: &impl Context,
        now: Instant,
        zone: Zone,
        spent: &Cell<u64>,
    ) -> Result<Value, EvalError> {
        self.expression.eval_counting(context, now, zone, spent).or_else(|error| {
            let is_mistyped = *error.diagnostic().code == BAD_CONTEXT;
            is_mistyped.then(|| self.adapted(context, now, zone, spent)).flatten().ok_or(error)
        })
    }

    /// The error for a constant that the contexts do not name at all, if that is why the result is
    /// `empty`. It is, if a date in its place comes out as the result.
    pub(crate) fn missing_constant(
        &self,
        contexts: [&str; 2],
        now: Instant,
        zone: Zone,
        spent: &Cell<u64>,
    ) -> Option<String> {
        const MOST_TRIED: usize = 8;
        let constants =
            self.reads().filter(|it| matches!(it.path[..], [name] if name.starts_with('@')));
        let missing = constants.take(MOST_TRIED).find(|read| {
            let probe = serde_json::json!({read.path[0]: Instant(1)}).to_string();
            let context = ((Json(contexts[0]), Json(contexts[1])), Json(&probe));
            look_up(&contexts, &read.path).is_none()
                && self.compute(&context, now, zone, spent) == Ok(Value::DateTime(Instant(1)))
        });
        missing.map(|read| missing_constant(&read.to_string()))
    }

    fn adapted(
        &self,
        context: &impl Context,
        now: Instant,
        zone: Zone,
        spent: &Cell<u64>,
    ) -> Option<Value> {
        let compile = || self.engine.compile_adaptive(self.source()).ok();
        let adaptive = self.adaptive.get_or_init(compile).as_ref()?;
        let expression = adaptive.expression_for(context, &zone).ok()?;
        match expression.eval_counting(context, now, zone, spent).ok()? {
            Value::String(text) if self.expected == Type::DateTime => {
                zone.parse_moment(&text).ok().map(Value::DateTime)
            }
            value => {
                (matches!(value, Value::Empty) || value.ty() == self.expected).then_some(value)
            }
        }
    }

    /// Whether two stacks of contexts differ in anything that it reads.
    pub(crate) fn reads_differ(&self, old: &[&str], new: &[&str]) -> bool {
        self.reads().any(|read| {
            let [old, new] =
                [old, new].map(|contexts| look_up(contexts, &read.path).filter(|&it| it != "null"));
            old != new
        })
    }
}

impl Deref for Computed {
    type Target = Expression;

    fn deref(&self) -> &Expression {
        &self.expression
    }
}

impl PartialEq for Computed {
    fn eq(&self, other: &Self) -> bool {
        self.source() == other.source()
    }
}
