//! A compiled expression.

use std::fmt;
use std::sync::Arc;

use super::lower::Lowering;
use crate::base::diagnostic::Report;
use crate::base::limits::Limits;
use crate::base::time::{Instant, Zone};
use crate::expr::check::{Untyped, check};
use crate::expr::context::{Bound, Context, Layout, Read};
use crate::expr::environment::Environment;
use crate::expr::nodes::{AnyNode, EvalError, Frame};
use crate::expr::schema::Type;
use crate::expr::syntax::Expr;
use crate::expr::value::Value;

/// A compiled expression. It is cheap to clone, and any number of threads can evaluate it at once.
#[derive(Clone)]
pub struct Expression(Arc<Compiled>);

struct Compiled {
    node: AnyNode,
    layout: Layout,
    source: Arc<str>,
    ty: Type,
}

impl Expression {
    pub(super) fn compile(
        env: &Arc<Environment>,
        source: &str,
        expected: &Type,
        untyped: Untyped<'_>,
    ) -> Result<Self, Report> {
        let analysis = check(source, expected, env, untyped);
        if analysis.has_errors() {
            return Err(Report::new(source, analysis.diagnostics));
        }
        Ok(Self::new(env, source, &analysis.tree, expected))
    }

    /// Compiles a tree that has passed the checker.
    pub(super) fn new(
        env: &Arc<Environment>,
        source: &str,
        tree: &Expr<'_>,
        expected: &Type,
    ) -> Self {
        let mut lowering = Lowering::new(env, source);
        let ty = if *expected == Type::Decimal { Type::Decimal } else { tree.ty.clone() };
        let node = lowering.lower(tree).node.of_type(&ty);
        Self(Arc::new(Compiled { node, layout: lowering.layout, source: source.into(), ty }))
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The type of its value, where that is not [`Value::Empty`].
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub(super) fn limits(&self) -> &Limits {
        self.0.layout.limits()
    }

    pub(super) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    /// What it reads from a context: each path once.
    pub fn reads(&self) -> impl Iterator<Item = Read<'_>> {
        self.0.layout.reads()
    }

    /// Takes what the expression reads out of a context once, for many evaluations.
    /// Dates without an offset are read in `zone`.
    ///
    /// # Errors
    /// Fails where a value has the wrong type, naming its path.
    pub fn bind(&self, context: &impl Context, zone: &Zone) -> Result<Bound, EvalError> {
        Bound::new(context, &self.0.layout, *zone).map_err(|error| error.in_source(&self.0.source))
    }

    /// Evaluates it. `now` is `[%CurrentDateTime%]`, and dates are on the calendar of `zone`.
    ///
    /// # Errors
    /// Fails where Mendix does, such as for `empty` in a sum; where a value in the context has the
    /// wrong type; and past a limit. It never fails with a type error of its own.
    #[inline]
    pub fn eval(
        &self,
        context: &impl Context,
        now: impl Into<Instant>,
        zone: &Zone,
    ) -> Result<Value, EvalError> {
        self.run(context, now.into(), *zone, |node, frame| node.value(frame))
    }

    #[inline]
    pub(super) fn run<T>(
        &self,
        context: &impl Context,
        now: Instant,
        zone: Zone,
        run: impl FnOnce(&AnyNode, &Frame<'_>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        let Compiled { node, layout, source, .. } = &*self.0;
        let now = now.clamp(Instant::MIN, Instant::MAX);
        context
            .with_slots(layout, zone, |slots, fetch| {
                run(node, &Frame::new(slots, fetch, now, zone, layout.limits()))
            })
            .map_err(|error| error.in_source(source))
    }
}

impl fmt::Debug for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Expression").field(&self.source()).finish()
    }
}
