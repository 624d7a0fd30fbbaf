//! The Rust types behind the language's types, and code of any one of them.

use std::borrow::Cow;

use super::{EvalError, Frame, Node, Stop};
use crate::decimal::Decimal;
use crate::limits::{Budget, Exhausted};
use crate::time::Instant;
use crate::value::{Text, Value};

/// A node of whichever type.
pub(crate) enum Code {
    Boolean(Node<bool>),
    Integer(Node<i64>),
    Decimal(Node<Decimal>),
    String(Node<Text>),
    DateTime(Node<Instant>),
    /// An enumeration value, an object or a list: these are only compared and passed on.
    Other(Node<Value>),
    /// The literal `empty`, which becomes a node of any type.
    Empty,
}

/// Runs generic code with `$T` as the Rust type behind a [`Type`](crate::Type).
macro_rules! for_any_type {
    ($ty:expr, $T:ident => $body:expr) => {{
        use $crate::schema::Type;
        match $ty {
            Type::Boolean => {
                type $T = bool;
                $body
            }
            Type::Integer => {
                type $T = i64;
                $body
            }
            Type::Decimal => {
                type $T = $crate::decimal::Decimal;
                $body
            }
            Type::String => {
                type $T = $crate::value::Text;
                $body
            }
            Type::DateTime => {
                type $T = $crate::time::Instant;
                $body
            }
            _ => {
                type $T = $crate::value::Value;
                $body
            }
        }
    }};
}
pub(crate) use for_any_type;

impl Code {
    /// Runs the code, whatever its type.
    #[inline(always)]
    pub fn value(&self, frame: &Frame<'_>) -> Result<Value, EvalError> {
        let value = match self {
            Self::Boolean(node) => node.take(frame).map(Value::Boolean),
            Self::Integer(node) => node.take(frame).map(Value::Integer),
            Self::Decimal(node) => node.take(frame).map(Value::Decimal),
            Self::String(node) => node.take(frame).map(Value::String),
            Self::DateTime(node) => node.take(frame).and_then(|date| {
                date.in_range().map(Value::DateTime).ok_or_else(Stop::out_of_range)
            }),
            Self::Other(node) => node.take(frame),
            Self::Empty => Err(Stop::Empty),
        };
        value.or_else(|stop| match stop {
            Stop::Empty => Ok(Value::Empty),
            Stop::Failed(error) => Err(error),
        })
    }

    pub fn is_constant(&self) -> bool {
        matches!(
            self,
            Self::Boolean(Node::Const(_))
                | Self::Integer(Node::Const(_))
                | Self::Decimal(Node::Const(_))
                | Self::String(Node::Const(_))
                | Self::DateTime(Node::Const(_))
                | Self::Other(Node::Const(_))
                | Self::Empty
        )
    }
}

impl From<Value> for Code {
    fn from(value: Value) -> Self {
        match value {
            Value::Empty => Self::Empty,
            Value::Boolean(value) => Self::Boolean(Node::Const(value)),
            Value::Integer(value) => Self::Integer(Node::Const(value)),
            Value::Decimal(value) => Self::Decimal(Node::Const(value)),
            Value::String(value) => Self::String(Node::Const(value)),
            Value::DateTime(value) => Self::DateTime(Node::Const(value)),
            other => Self::Other(Node::Const(other)),
        }
    }
}

impl<T: Typed> From<Node<T>> for Code {
    fn from(node: Node<T>) -> Self {
        T::code(node)
    }
}

/// A Rust type that stands for a type of the language.
pub(crate) trait Typed: Clone + PartialEq + Send + Sync + 'static {
    /// What `empty` counts as when it is a function's argument.
    const BLANK: Option<Self> = None;

    /// The value as this type, if it is one.
    fn view(value: &Value) -> Option<Cow<'_, Self>>;

    fn code(node: Node<Self>) -> Code;

    /// The code as a node of this type. The checker has seen to it that it is one.
    fn node(code: Code) -> Node<Self>;

    /// Whether `= empty` holds for it all the same, as it does for a list with no objects.
    #[inline(always)]
    fn counts_as_empty(&self) -> bool {
        false
    }

    /// Pays for the work of going through the value once.
    #[inline(always)]
    fn charge(&self, _: &Budget<'_>) -> Result<(), Exhausted> {
        Ok(())
    }
}

fn valueless<T: Typed>(code: &Code) -> Node<T> {
    match code {
        Code::Empty => Node::run(|_| Err(Stop::Empty)),
        _ => Node::run(|_| Err(Stop::internal())),
    }
}

/// The conversions between `Code` and the nodes of one of its variants.
macro_rules! variant {
    ($variant:ident $(, $other:pat => $converted:expr)?) => {
        fn code(node: Node<Self>) -> Code {
            Code::$variant(node)
        }

        fn node(code: Code) -> Node<Self> {
            match code {
                Code::$variant(node) => node,
                $($other => $converted,)?
                other => valueless(&other),
            }
        }
    };
}

impl Typed for bool {
    variant!(Boolean);

    #[inline(always)]
    fn view(value: &Value) -> Option<Cow<'_, Self>> {
        if let Value::Boolean(value) = value { Some(Cow::Owned(*value)) } else { None }
    }
}

impl Typed for i64 {
    variant!(Integer);

    #[inline(always)]
    fn view(value: &Value) -> Option<Cow<'_, Self>> {
        if let Value::Integer(value) = value { Some(Cow::Owned(*value)) } else { None }
    }
}

impl Typed for Instant {
    variant!(DateTime);

    #[inline(always)]
    fn view(value: &Value) -> Option<Cow<'_, Self>> {
        if let Value::DateTime(value) = value { Some(Cow::Owned(*value)) } else { None }
    }
}

/// An Integer goes wherever a Decimal is expected.
impl Typed for Decimal {
    variant!(Decimal, Code::Integer(node) => match node {
        Node::Const(value) => Node::Const(value.into()),
        Node::Slot(slot) => Node::Slot(slot),
        Node::Run(closure) => Node::run(move |frame| closure(frame).map(Decimal::from)),
    });

    #[inline(always)]
    fn view(value: &Value) -> Option<Cow<'_, Self>> {
        match value {
            Value::Decimal(value) => Some(Cow::Borrowed(value)),
            Value::Integer(value) => Some(Cow::Owned((*value).into())),
            _ => None,
        }
    }
}

impl Typed for Text {
    const BLANK: Option<Self> = Some(Text::const_new(""));

    variant!(String);

    #[inline(always)]
    fn view(value: &Value) -> Option<Cow<'_, Self>> {
        if let Value::String(value) = value { Some(Cow::Borrowed(value)) } else { None }
    }

    #[inline(always)]
    fn charge(&self, budget: &Budget<'_>) -> Result<(), Exhausted> {
        if self.is_heap_allocated() { budget.spend(self.len() as u64) } else { Ok(()) }
    }
}

impl Typed for Value {
    variant!(Other);

    fn counts_as_empty(&self) -> bool {
        matches!(self, Value::List(objects) if objects.is_empty())
    }

    #[inline(always)]
    fn view(value: &Value) -> Option<Cow<'_, Self>> {
        (!matches!(value, Value::Empty)).then_some(Cow::Borrowed(value))
    }

    #[inline(always)]
    fn charge(&self, budget: &Budget<'_>) -> Result<(), Exhausted> {
        // Comparing objects parses them.
        const STEPS_PER_BYTE: usize = 16;
        let bytes = match self {
            Value::Object(object) => object.json().len(),
            Value::List(objects) => objects.iter().map(|object| object.json().len()).sum(),
            Value::Enumeration(name) if name.is_heap_allocated() => name.len(),
            _ => return Ok(()),
        };
        budget.spend(bytes.saturating_mul(STEPS_PER_BYTE) as u64)
    }
}
