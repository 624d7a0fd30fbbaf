//! The nodes of `if`, `and`, `or` and `not`.

use super::lower::Lowering;
use crate::expr::nodes::{AnyNode, Frame, Node, Operand, Stop, Typed};
use crate::expr::syntax::{Branch, Expr, ExprKind, Link, operands};

/// A Boolean, and the value that its reader looks for. A `not` turns that round, and costs nothing.
struct Condition {
    operand: Operand<bool>,
    sought: bool,
}

impl Condition {
    #[inline]
    fn is_met(&self, frame: &Frame<'_>) -> Result<bool, Stop> {
        Ok(self.operand.value(frame)? == self.sought)
    }

    fn is_constant(&self) -> bool {
        self.operand.node.constant().is_some()
    }
}

impl Lowering<'_> {
    fn condition(&mut self, mut expr: &Expr<'_>, mut sought: bool) -> Condition {
        while let ExprKind::Not(inner) = &expr.ungrouped().kind
            && self.trace.is_none()
        {
            (expr, sought) = (inner, !sought);
        }
        Condition { operand: self.lower(expr).typed(), sought }
    }

    pub fn not(&mut self, operand: &Expr<'_>) -> AnyNode {
        let condition = self.condition(operand, false);
        let is_fixed = condition.is_constant();
        self.fold(Node::run(move |frame| condition.is_met(frame)).into(), is_fixed)
    }

    /// `and` or `or`: the first operand that is `decisive` ends it.
    pub fn logic<'s>(&mut self, first: &Expr<'s>, links: &[Link<'s>], decisive: bool) -> AnyNode {
        let mut conditions = Vec::with_capacity(links.len() + 1);
        for operand in operands(first, links) {
            conditions.push(self.condition(operand, decisive));
        }
        let is_fixed = conditions.iter().all(Condition::is_constant);
        let node = Node::run(move |frame| {
            for condition in &conditions {
                if condition.is_met(frame)? {
                    return Ok(decisive);
                }
            }
            Ok(!decisive)
        });
        self.fold(node.into(), is_fixed)
    }

    pub fn conditional<T: Typed>(
        &mut self,
        branches: &[Branch<'_>],
        otherwise: &Expr<'_>,
    ) -> AnyNode {
        let mut lowered: Vec<(Condition, Node<T>)> = Vec::with_capacity(branches.len());
        for Branch { condition, value } in branches {
            lowered.push((self.condition(condition, true), T::node(self.lower(value).node)));
        }
        let otherwise = T::node(self.lower(otherwise).node);
        let is_fixed = otherwise.constant().is_some()
            && lowered
                .iter()
                .all(|(condition, value)| condition.is_constant() && value.constant().is_some());
        let node = Node::write(move |frame, out| {
            for (condition, value) in &lowered {
                if condition.is_met(frame)? {
                    return value.put(frame, out);
                }
            }
            otherwise.put(frame, out)
        });
        self.fold(node.into(), is_fixed)
    }
}
