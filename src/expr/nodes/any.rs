//! A node of whichever type, as compiling passes it around.

use super::error::{EvalError, Stop};
use super::frame::Frame;
use super::native::Native;
use super::node::{Node, Operand};
use crate::base::decimal::Decimal;
use crate::base::diagnostic::Span;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::expr::schema::Type;
use crate::expr::value::Value;

/// A node of whichever type.
#[repr(u8)]
pub(crate) enum AnyNode {
    Boolean(Node<bool>),
    Integer(Node<i64>),
    Decimal(Node<Decimal>),
    String(Node<Text>),
    DateTime(Node<Instant>),
    /// A value's whole name.
    Enumeration(Node<Text>),
    /// An object or a list: these are only compared and passed on.
    Other(Node<Value>),
    /// The literal `empty`, which becomes a node of any type.
    Empty,
}

/// Runs generic code with `$T` as the Rust type behind a [`Type`](crate::Type).
macro_rules! for_any_type {
    ($ty:expr, $T:ident => $body:expr) => {{
        match $ty {
            $crate::expr::schema::Type::Boolean => {
                type $T = bool;
                $body
            }
            $crate::expr::schema::Type::Integer => {
                type $T = i64;
                $body
            }
            $crate::expr::schema::Type::Decimal => {
                type $T = $crate::base::decimal::Decimal;
                $body
            }
            $crate::expr::schema::Type::String
            | $crate::expr::schema::Type::Enumeration(_)
            | $crate::expr::schema::Type::Binary => {
                type $T = $crate::base::string::Text;
                $body
            }
            $crate::expr::schema::Type::DateTime => {
                type $T = $crate::base::time::Instant;
                $body
            }
            _ => {
                type $T = $crate::expr::value::Value;
                $body
            }
        }
    }};
}
pub(crate) use for_any_type;

impl AnyNode {
    /// Runs the node, whatever its type.
    #[inline(always)]
    pub fn value(&self, frame: &Frame<'_>) -> Result<Value, EvalError> {
        #[inline(always)]
        fn run<T: Typed>(
            node: &Node<T>,
            frame: &Frame<'_>,
            wrap: impl FnOnce(T) -> Value,
        ) -> Result<Value, EvalError> {
            let mut value = T::default();
            match node.put(frame, &mut value) {
                Ok(()) => Ok(wrap(value)),
                Err(Stop::Empty) => Ok(Value::Empty),
                Err(Stop::Failed(error)) => Err(error),
            }
        }
        match self {
            Self::Boolean(node) => run(node, frame, Value::Boolean),
            Self::Integer(node) => run(node, frame, Value::Integer),
            Self::Decimal(node) => run(node, frame, Value::Decimal),
            Self::String(node) => run(node, frame, Value::String),
            Self::Enumeration(node) => run(node, frame, Value::Enumeration),
            Self::DateTime(node) => match run(node, frame, Value::DateTime) {
                Ok(Value::DateTime(date)) if date.in_range().is_none() => {
                    Err(EvalError::out_of_range())
                }
                outcome => outcome,
            },
            Self::Other(node) => run(node, frame, |value| value),
            Self::Empty => Ok(Value::Empty),
        }
    }

    /// The node as the type that the checker found, where its Rust type does not tell.
    pub fn of_type(self, ty: &Type) -> Self {
        match (self, ty) {
            (Self::String(node), Type::Enumeration(_)) => Self::Enumeration(node),
            (node @ Self::Integer(_), Type::Decimal) => Decimal::node(node).into(),
            (node, _) => node,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(
            self,
            Self::Boolean(Node::Const(_))
                | Self::Integer(Node::Const(_))
                | Self::Decimal(Node::Const(_))
                | Self::String(Node::Const(_))
                | Self::Enumeration(Node::Const(_))
                | Self::DateTime(Node::Const(_))
                | Self::Other(Node::Const(_))
                | Self::Empty
        )
    }
}

impl From<Value> for AnyNode {
    fn from(value: Value) -> Self {
        match value {
            Value::Empty => Self::Empty,
            Value::Boolean(value) => Self::Boolean(Node::Const(value)),
            Value::Integer(value) => Self::Integer(Node::Const(value)),
            Value::Decimal(value) => Self::Decimal(Node::Const(value)),
            Value::String(value) => Self::String(Node::Const(value)),
            Value::Enumeration(value) => Self::Enumeration(Node::Const(value)),
            Value::DateTime(value) => Self::DateTime(Node::Const(value)),
            other => Self::Other(Node::Const(other)),
        }
    }
}

impl<T: Typed> From<Node<T>> for AnyNode {
    fn from(node: Node<T>) -> Self {
        T::erase(node)
    }
}

/// A Rust type whose nodes are one of the kinds of [`AnyNode`].
pub(crate) trait Typed: Native {
    fn erase(node: Node<Self>) -> AnyNode;

    /// The node as one of this type. The checker has seen to it that it is one.
    fn node(node: AnyNode) -> Node<Self>;
}

/// `empty`, or an `if` whose every branch is `empty`, as a node of any type.
fn valueless<T: Typed>(node: AnyNode) -> Node<T> {
    Node::run(move |frame| match node.value(frame)? {
        Value::Empty => Err(Stop::Empty),
        _ => Err(Stop::internal()),
    })
}

/// Ties a Rust type to its kind of node, and to another kind that can serve as it.
macro_rules! typed {
    ($rust:ty, $variant:ident $(, $other:pat => $converted:expr)?) => {
        impl Typed for $rust {
            fn erase(node: Node<Self>) -> AnyNode {
                AnyNode::$variant(node)
            }

            fn node(node: AnyNode) -> Node<Self> {
                match node {
                    AnyNode::$variant(node) => node,
                    $($other => $converted,)?
                    other => valueless(other),
                }
            }
        }
    };
}

typed!(bool, Boolean);
typed!(i64, Integer);
typed!(Instant, DateTime);
typed!(Text, String, AnyNode::Enumeration(node) => node);
typed!(Value, Other);
typed!(Decimal, Decimal, AnyNode::Integer(node) => match node {
    Node::Const(value) => Node::Const(value.into()),
    Node::Slot(slot) => Node::Slot(slot),
    node => Node::run(move |frame| Ok((*node.get(frame, &mut 0)?).into())),
});

/// A node of any type, with its place in the source.
pub(crate) struct AnyOperand {
    pub node: AnyNode,
    pub span: Span,
}

impl AnyOperand {
    /// The operand as the type that the checker found for it.
    pub fn typed<T: Typed>(self) -> Operand<T> {
        Operand { node: T::node(self.node), span: self.span }
    }
}
