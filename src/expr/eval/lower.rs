//! A checked tree to nodes. Overloads, slots, patterns and constant parts are all resolved here.

use std::sync::Arc;

use smallvec::SmallVec;

use super::trace::Trace;
use crate::base::limits::Budget;
use crate::base::time::{Instant, Zone};
use crate::expr::context::{Layout, Want};
use crate::expr::functions::{CallSite, DependsOn, token};
use crate::expr::nodes::{AnyNode, AnyOperand, Frame, Node, Stop, for_any_type};
use crate::expr::schema::{Type, lookup, split_enumeration};
use crate::expr::scope::Scope;
use crate::expr::syntax::{Call, Expr, ExprKind};
use crate::expr::value::Value;

pub(super) struct Lowering<'e> {
    pub scope: &'e Scope,
    pub layout: Layout,
    /// Runs the constant parts. They share a budget that goes by the length of the source, so that
    /// a file of many expressions compiles in a time that goes by its own.
    folding: Frame<'e>,
    /// Pays for preparing literal patterns.
    patterns: Budget<'e>,
    /// Where the parts note their values, if the evaluation is to be explained.
    pub trace: Option<Trace>,
    /// Whether a part that was lowered so far depends on the present moment.
    pub reads_clock: bool,
}

impl<'e> Lowering<'e> {
    pub fn new(scope: &'e Arc<Scope>, source: &str) -> Self {
        const FOLDING_STEPS_PER_BYTE: u64 = 200;
        let limits = &scope.settings.limits;
        let budget = Budget::at_most(limits, source.len() as u64 * FOLDING_STEPS_PER_BYTE);
        let folding = Frame { budget, ..Frame::new(&[], None, Instant(0), Zone::UTC, limits) };
        Self {
            scope,
            layout: Layout::new(scope.clone()),
            folding,
            patterns: Budget::new(limits),
            trace: None,
            reads_clock: false,
        }
    }

    pub fn lower(&mut self, expr: &Expr<'_>) -> AnyOperand {
        let expr = expr.ungrouped();
        let node = match &expr.kind {
            ExprKind::Call(call) => self.call(call, expr),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::If(branches, otherwise) => {
                for_any_type!(expr.ty, T => self.conditional::<T>(branches, otherwise))
            }
            ExprKind::Negate(operand) => self.negation(operand, expr.span),
            ExprKind::Not(operand) => self.not(operand),
            _ => self.leaf(expr),
        };
        let node = match &self.trace {
            Some(trace) if !expr.is_literal() => trace.around(node, expr),
            _ => node,
        };
        AnyOperand { node, span: expr.span }
    }

    /// Replaces a node by its value if its inputs are constant. One that fails is kept, to fail
    /// when reached.
    pub fn fold(&self, node: AnyNode, inputs_are_constant: bool) -> AnyNode {
        if inputs_are_constant && !self.scope.never_folds {
            node.value(&self.folding).map_or(node, AnyNode::from)
        } else {
            node
        }
    }

    fn leaf(&mut self, expr: &Expr<'_>) -> AnyNode {
        AnyNode::from(match &expr.kind {
            ExprKind::Boolean(value) => Value::Boolean(*value),
            ExprKind::Integer(value) => Value::Integer(*value),
            ExprKind::Decimal(value) => Value::Decimal(value.clone()),
            ExprKind::String(text) => Value::String(text.as_ref().into()),
            ExprKind::Name(name) => Value::Enumeration(
                [&*expr.ty.to_string(), ".", split_enumeration(name).1].into_iter().collect(),
            ),
            ExprKind::Token(name) => return self.token(name, expr),
            _ => match self.slot(expr, Want::Value(expr.ty.clone())) {
                Some(slot) => return for_any_type!(expr.ty, T => Node::<T>::Slot(slot).into()),
                None => Value::Empty,
            },
        })
    }

    fn token(&mut self, name: &str, expr: &Expr<'_>) -> AnyNode {
        let Some(token) = token(name) else { return AnyNode::Empty };
        self.reads_clock |= token.ty == Type::DateTime;
        let variable = |name: &str| {
            AnyNode::Other(Node::Slot(self.layout.slot([name], Want::Value(expr.ty.clone()))))
        };
        token.node(expr.span, self.scope.first_day()).unwrap_or_else(variable)
    }

    /// The slot of a node that reads the context.
    pub fn slot(&mut self, expr: &Expr<'_>, want: Want) -> Option<usize> {
        match &expr.ungrouped().kind {
            ExprKind::Path(steps) => {
                Some(self.layout.slot(steps.iter().filter_map(|step| step.key), want))
            }
            ExprKind::Constant(name) => {
                let declared = lookup(&self.scope.schema.constants, name)
                    .map_or(*name, |(declared, _)| declared);
                Some(self.layout.slot([compact_str::format_compact!("@{declared}").as_str()], want))
            }
            _ => None,
        }
    }

    fn call(&mut self, call: &Call<'_>, expr: &Expr<'_>) -> AnyNode {
        // A list in the context is counted, not copied.
        if let ("length", [list @ Expr { ty: Type::List(_), .. }]) =
            (call.name, &call.arguments[..])
            && let Some(slot) = self.slot(list, Want::Count)
        {
            return Node::<i64>::Slot(slot).or_default().into();
        }
        let mut arguments = SmallVec::new();
        for argument in &call.arguments {
            arguments.push(self.lower(argument));
        }
        self.build_call(call, arguments, expr)
    }

    fn build_call(
        &mut self,
        call: &Call<'_>,
        arguments: SmallVec<[AnyOperand; 3]>,
        expr: &Expr<'_>,
    ) -> AnyNode {
        let function = self.scope.function(call.name);
        let Some((function, signature)) = function
            .and_then(|function| Some((function, function.signatures.get(call.signature?)?)))
        else {
            return AnyNode::Other(Node::run(|_| Err(Stop::internal())));
        };
        self.reads_clock |= function.depends_on == DependsOn::Clock;
        let is_fixed = function.depends_on == DependsOn::Nothing
            && arguments.iter().all(|argument| argument.node.is_constant());
        let (settings, schema, budget) = (&self.scope.settings, &self.scope.schema, &self.patterns);
        let site = CallSite {
            arguments: arguments.into_iter(),
            span: expr.span,
            returns: &expr.ty,
            in_utc: function.in_utc,
            settings,
            locale: self.scope.locale,
            first_day: self.scope.first_day(),
            schema,
            budget,
        };
        self.fold((signature.build)(site), is_fixed)
    }
}
