//! Nodes that note their values as they run, for an explanation.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::base::diagnostic::Span;
use crate::expr::nodes::{AnyNode, Frame, Node, Stop, Typed};
use crate::expr::schema::Type;
use crate::expr::syntax::Expr;
use crate::expr::value::Value;

/// The values of one evaluation's parts.
#[derive(Clone, Default)]
pub(super) struct Trace(Arc<Mutex<Noted>>);

#[derive(Default)]
struct Noted {
    values: Vec<(Span, Value)>,
    bytes: usize,
}

impl Trace {
    /// The node of `expr`, made to note what it gives.
    pub fn around(&self, node: AnyNode, expr: &Expr<'_>) -> AnyNode {
        match node {
            AnyNode::Boolean(node) => self.noting(node, expr),
            AnyNode::Integer(node) => self.noting(node, expr),
            AnyNode::Decimal(node) => self.noting(node, expr),
            AnyNode::String(node) | AnyNode::Enumeration(node) => self.noting(node, expr),
            AnyNode::DateTime(node) => self.noting(node, expr),
            AnyNode::Other(node) => self.noting(node, expr),
            AnyNode::Empty => AnyNode::Empty,
        }
    }

    fn noting<T: Typed>(&self, node: Node<T>, expr: &Expr<'_>) -> AnyNode {
        let (trace, span, ty): (Self, Span, Type) = (self.clone(), expr.span, expr.ty.clone());
        AnyNode::from(Node::write(move |frame, out: &mut T| {
            let outcome = node.put(frame, out);
            let given = match &outcome {
                Ok(()) => T::erase(Node::Const(out.clone())).of_type(&ty).value(frame).ok(),
                Err(Stop::Empty) => Some(Value::Empty),
                Err(Stop::Failed(_)) => None,
            };
            given.map_or(Ok(()), |value| trace.note(span, value, frame)).and(outcome)
        }))
    }

    fn note(&self, span: Span, value: Value, frame: &Frame<'_>) -> Result<(), Stop> {
        let (mut noted, limit) = (self.lock(), frame.budget.limits.string_bytes);
        noted.bytes += match &value {
            Value::String(_) | Value::Decimal(_) | Value::Object(_) | Value::List(_) => {
                value.to_string().len()
            }
            _ => 0,
        };
        if noted.bytes > limit {
            let message =
                format!("the values to explain are longer than the limit of {limit} bytes");
            return Err(Stop::bad_value(message, "explain a part of the expression").at(span));
        }
        noted.values.push((span, value));
        Ok(())
    }

    pub fn take(&self) -> Vec<(Span, Value)> {
        std::mem::take(&mut self.lock().values)
    }

    fn lock(&self) -> MutexGuard<'_, Noted> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
