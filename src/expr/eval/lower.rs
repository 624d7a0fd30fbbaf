//! A checked tree to code. Overloads, slots, patterns and constant parts are all resolved here.

use smallvec::SmallVec;

use super::Engine;
use crate::base::limits::Budget;
use crate::base::time::{Instant, Zone};
use crate::expr::code::{Code, Frame, Node, Piece, Stop, for_any_type};
use crate::expr::context::{Layout, Want};
use crate::expr::functions::{Reads, Site, token};
use crate::expr::schema::{Type, lookup};
use crate::expr::syntax::{Call, Expr, ExprKind};
use crate::expr::value::{Value, split_enumeration};

pub(super) struct Lowering<'e> {
    pub engine: &'e Engine,
    pub layout: Layout,
    /// Runs the constant parts. They share a budget that goes by the length of the source, so that
    /// a file of many expressions compiles in a time that goes by its own.
    folding: Frame<'e>,
    /// Pays for preparing literal patterns.
    patterns: Budget<'e>,
}

impl<'e> Lowering<'e> {
    pub fn new(engine: &'e Engine, source: &str) -> Self {
        const FOLDING_STEPS_PER_BYTE: u64 = 200;
        let budget = Budget::at_most(engine.limits(), source.len() as u64 * FOLDING_STEPS_PER_BYTE);
        let folding =
            Frame { budget, ..Frame::new(&[], None, Instant(0), Zone::UTC, engine.limits()) };
        Self {
            engine,
            layout: Layout::new(engine.schema().clone(), engine.settings.clone()),
            folding,
            patterns: Budget::new(engine.limits()),
        }
    }

    pub fn lower(&mut self, expr: &Expr<'_>) -> Piece {
        let expr = expr.ungrouped();
        let code = match &expr.kind {
            ExprKind::Call(call) => self.call(call, expr),
            ExprKind::Chain(first, links) => self.chain(first, links),
            ExprKind::If(branches, otherwise) => {
                for_any_type!(expr.ty, T => self.conditional::<T>(branches, otherwise))
            }
            ExprKind::Negate(operand) => self.negation(operand, expr.span),
            ExprKind::Not(_) => self.not(expr),
            _ => self.leaf(expr),
        };
        Piece { code, span: expr.span }
    }

    /// Replaces code by its value if its inputs are constant. Code that fails is kept, to fail when
    /// reached.
    pub fn fold(&self, code: Code, inputs_are_constant: bool) -> Code {
        if inputs_are_constant && !self.engine.never_folds {
            code.value(&self.folding).map_or(code, Code::from)
        } else {
            code
        }
    }

    fn leaf(&mut self, expr: &Expr<'_>) -> Code {
        Code::from(match &expr.kind {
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

    fn token(&mut self, name: &str, expr: &Expr<'_>) -> Code {
        let Some(token) = token(name) else { return Code::Empty };
        let variable = |name: &str| {
            Code::Other(Node::Slot(self.layout.slot([name], Want::Value(expr.ty.clone()))))
        };
        token.code(expr.span, self.engine.settings()).unwrap_or_else(variable)
    }

    /// The slot of a node that reads the context.
    pub fn slot(&mut self, expr: &Expr<'_>, want: Want) -> Option<usize> {
        match &expr.ungrouped().kind {
            ExprKind::Path(steps) => {
                Some(self.layout.slot(steps.iter().filter_map(|step| step.key), want))
            }
            ExprKind::Constant(name) => {
                let declared = lookup(&self.engine.schema().constants, name)
                    .map_or(*name, |(declared, _)| declared);
                Some(self.layout.slot([compact_str::format_compact!("@{declared}").as_str()], want))
            }
            _ => None,
        }
    }

    fn call(&mut self, call: &Call<'_>, expr: &Expr<'_>) -> Code {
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
        &self,
        call: &Call<'_>,
        arguments: SmallVec<[Piece; 3]>,
        expr: &Expr<'_>,
    ) -> Code {
        let function = self.engine.function_named(call.name);
        let Some((function, signature)) = function
            .and_then(|function| Some((function, function.signatures.get(call.signature?)?)))
        else {
            return Code::Other(Node::run(|_| Err(Stop::internal())));
        };
        let is_fixed = function.reads == Reads::Nothing
            && arguments.iter().all(|argument| argument.code.is_constant());
        let (settings, schema, budget) =
            (self.engine.settings(), self.engine.schema(), &self.patterns);
        let site = Site {
            arguments: arguments.into_iter(),
            span: expr.span,
            returns: &expr.ty,
            in_utc: function.in_utc,
            settings,
            schema,
            budget,
        };
        self.fold((signature.build)(site), is_fixed)
    }
}
