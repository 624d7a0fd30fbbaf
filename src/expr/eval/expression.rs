//! A compiled expression.

use std::fmt;
use std::sync::Arc;

use super::explanation::Explanation;
use super::lower::Lowering;
use super::trace::Trace;
use crate::base::diagnostic::Report;
use crate::base::limits::Limits;
use crate::base::time::{Instant, Zone};
use crate::expr::check::{Analysis, Untyped, check};
use crate::expr::context::{Bound, Context, Layout, Read};
use crate::expr::nodes::{AnyNode, EvalError, Frame};
use crate::expr::schema::Type;
use crate::expr::scope::Scope;
use crate::expr::syntax::{Expr, Kinds};
use crate::expr::value::Value;

/// A compiled expression. It is cheap to clone, and any number of threads can evaluate it at once.
#[derive(Clone)]
pub struct Expression(Arc<CompiledTree>);

struct CompiledTree {
    node: AnyNode,
    layout: Layout,
    source: Arc<str>,
    ty: Type,
    expected: Type,
    sample: Option<Vec<Kinds>>,
    reads_clock: bool,
}

impl Expression {
    /// Without a `sample`, a value that nothing types is an error. With one, the untyped values
    /// take its kinds in turn.
    pub(super) fn compile(
        scope: &Arc<Scope>,
        source: &str,
        expected: &Type,
        sample: Option<Vec<Kinds>>,
    ) -> Result<Self, Report> {
        let analysis = analyse(scope, source, expected, sample.as_deref());
        if analysis.has_errors() {
            return Err(Report::new(source, analysis.diagnostics));
        }
        Ok(Self::new(Lowering::new(scope, source), source, &analysis.tree, expected, sample))
    }

    /// Compiles a tree that has passed the checker.
    pub(super) fn new(
        mut lowering: Lowering<'_>,
        source: &str,
        tree: &Expr<'_>,
        expected: &Type,
        sample: Option<Vec<Kinds>>,
    ) -> Self {
        let ty = if *expected == Type::Decimal { Type::Decimal } else { tree.ty.clone() };
        let node = lowering.lower(tree).node.of_type(&ty);
        let Lowering { layout, reads_clock, .. } = lowering;
        let (source, expected) = (source.into(), expected.clone());
        Self(Arc::new(CompiledTree { node, layout, source, ty, expected, sample, reads_clock }))
    }

    /// Its text.
    pub fn source(&self) -> &str {
        &self.0.source
    }

    /// The type of its value, where that is not [`Value::Empty`].
    pub fn ty(&self) -> &Type {
        &self.0.ty
    }

    pub(super) fn reads_clock(&self) -> bool {
        self.0.reads_clock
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

    /// Evaluates it, and adds the steps that this took to `spent`.
    pub(crate) fn eval_counting(
        &self,
        context: &impl Context,
        now: Instant,
        zone: Zone,
        spent: &std::cell::Cell<u64>,
    ) -> Result<Value, EvalError> {
        self.run(context, now, zone, |node, frame| {
            let value = node.value(frame);
            spent.set(spent.get().saturating_add(frame.steps_spent()));
            value
        })
    }

    /// Evaluates it, and tells the value of each part that was reached.
    ///
    /// It is compiled anew for this, so that [`Expression::eval`] pays nothing for it.
    pub fn explain(
        &self,
        context: &impl Context,
        now: impl Into<Instant>,
        zone: &Zone,
    ) -> Explanation {
        let CompiledTree { layout, source, expected, sample, .. } = &*self.0;
        let tree = analyse(&layout.scope, source, expected, sample.as_deref()).tree;
        let (mut lowering, trace) = (Lowering::new(&layout.scope, source), Trace::default());
        // The same tree gives the same slots, so a bound context fits.
        (lowering.layout.id, lowering.trace) = (layout.id, Some(trace.clone()));
        let result = Self::new(lowering, source, &tree, expected, None).eval(context, now, zone);
        Explanation::new(result, trace.take(), source.clone(), *zone)
    }

    #[inline]
    pub(super) fn run<T>(
        &self,
        context: &impl Context,
        now: Instant,
        zone: Zone,
        run: impl FnOnce(&AnyNode, &Frame<'_>) -> Result<T, EvalError>,
    ) -> Result<T, EvalError> {
        let CompiledTree { node, layout, source, .. } = &*self.0;
        let now = now.clamp(Instant::MIN, Instant::MAX);
        context
            .with_slots(layout, zone, |slots, fetch| {
                run(node, &Frame::new(slots, fetch, now, zone, layout.limits()))
            })
            .map_err(|error| error.in_source(source))
    }
}

fn analyse<'s>(
    scope: &Scope,
    source: &'s str,
    expected: &Type,
    sample: Option<&[Kinds]>,
) -> Analysis<'s> {
    let Some(sample) = sample else { return check(source, expected, scope, Untyped::Refuse) };
    let mut sample = sample.iter().copied();
    check(source, expected, scope, Untyped::Sample(&mut |_| sample.next().unwrap_or(Kinds::ALL)))
}

impl fmt::Debug for Expression {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Expression").field(&self.source()).finish()
    }
}
