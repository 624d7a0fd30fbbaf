//! A timer's expression, as the runtime evaluates it.

use std::cell::Cell;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use super::template::look_up;
use crate::base::time::{Instant, Zone};
use crate::expr::eval::codes::BAD_CONTEXT;
use crate::{Adaptive, Context, Engine, EvalError, Expression, Type, Value};

/// An expression whose untyped names take their types from their use and, where the context has
/// another that fits as well, from their values. So `'2027-06-' + $Day` takes a number too.
#[derive(Clone, Debug)]
pub struct Computed {
    expression: Expression,
    expected: Type,
    engine: Engine,
    adaptive: Arc<OnceLock<Option<Adaptive>>>,
}

impl Computed {
    pub(super) fn new(expression: Expression, expected: Type, engine: Engine) -> Self {
        Self { expression, expected, engine, adaptive: Arc::default() }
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
            is_mistyped.then(|| self.adapted(context, now, zone)).flatten().ok_or(error)
        })
    }

    fn adapted(&self, context: &impl Context, now: Instant, zone: Zone) -> Option<Value> {
        let compile = || self.engine.compile_adaptive(self.source()).ok();
        match self.adaptive.get_or_init(compile).as_ref()?.eval(context, now, &zone).ok()? {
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
