//! The Rust types behind the language's types, and code of any one of them.

use super::{EvalError, Frame, Node, Out, Stop};
use crate::base::decimal::Decimal;
use crate::base::decimal::string::Text;
use crate::base::limits::Budget;
use crate::base::text;
use crate::base::time::Instant;
use crate::expr::schema::Type;
use crate::expr::value::Value;

/// A node of whichever type.
#[repr(u8)]
pub(crate) enum Code {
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
                type $T = $crate::base::decimal::string::Text;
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

impl Code {
    /// Runs the code, whatever its type.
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

    /// The code as the type that the checker found, where its Rust type does not tell.
    pub fn of_type(self, ty: &Type) -> Self {
        match (self, ty) {
            (Self::String(node), Type::Enumeration(_)) => Self::Enumeration(node),
            (code @ Self::Integer(_), Type::Decimal) => Decimal::node(code).into(),
            (code, _) => code,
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

impl From<Value> for Code {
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

impl<T: Typed> From<Node<T>> for Code {
    fn from(node: Node<T>) -> Self {
        T::code(node)
    }
}

/// A Rust type that stands for a type of the language.
pub(crate) trait Typed: Clone + Default + PartialEq + Send + Sync + 'static {
    /// The value, if it is of this very type.
    fn exact(value: &Value) -> Option<&Self>;

    /// The value as this type, if it can serve as one. A conversion is kept in `spare`.
    #[inline(always)]
    fn view<'a>(value: &'a Value, _spare: &'a mut Self) -> Option<&'a Self> {
        Self::exact(value)
    }

    fn code(node: Node<Self>) -> Code;

    /// The code as a node of this type. The checker has seen to it that it is one.
    fn node(code: Code) -> Node<Self>;

    /// The present moment, if this is the type of one.
    #[inline(always)]
    fn now<'a>(_: &'a Frame<'_>) -> Option<&'a Self> {
        None
    }

    /// What `empty` counts as when it is a function's argument.
    #[inline(always)]
    fn blank() -> Option<&'static Self> {
        None
    }

    /// Whether `=` holds between two values.
    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        self == other
    }

    /// Whether using the value costs so little that [`Typed::charge`] would do nothing.
    #[inline(always)]
    fn is_small(&self) -> bool {
        true
    }

    /// Whether `= empty` holds for it all the same, as it does for a list with no objects.
    #[inline(always)]
    fn counts_as_empty(&self) -> bool {
        false
    }

    /// Pays for the work of going through the value once.
    #[inline(always)]
    fn charge(&self, _: &Budget<'_>) -> Out<()> {
        Ok(())
    }
}

/// `empty`, or an `if` whose every branch is `empty`, as a node of any type.
fn valueless<T: Typed>(code: Code) -> Node<T> {
    Node::run(move |frame| match code.value(frame)? {
        Value::Empty => Err(Stop::Empty),
        _ => Err(Stop::internal()),
    })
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
                other => valueless(other),
            }
        }
    };
}

macro_rules! exact {
    ($variant:ident) => {
        #[inline(always)]
        fn exact(value: &Value) -> Option<&Self> {
            if let Value::$variant(value) = value { Some(value) } else { None }
        }
    };
}

impl Typed for bool {
    variant!(Boolean);
    exact!(Boolean);
}

impl Typed for i64 {
    variant!(Integer);
    exact!(Integer);
}

impl Typed for Instant {
    variant!(DateTime);
    exact!(DateTime);

    #[inline(always)]
    fn now<'a>(frame: &'a Frame<'_>) -> Option<&'a Self> {
        Some(&frame.now)
    }
}

/// An Integer goes wherever a Decimal is expected.
impl Typed for Decimal {
    variant!(Decimal, Code::Integer(node) => match node {
        Node::Const(value) => Node::Const(value.into()),
        Node::Slot(slot) => Node::Slot(slot),
        node => Node::run(move |frame| Ok((*node.get(frame, &mut 0)?).into())),
    });

    exact!(Decimal);

    #[inline(always)]
    fn view<'a>(value: &'a Value, spare: &'a mut Self) -> Option<&'a Self> {
        match value {
            Value::Decimal(value) => Some(value),
            Value::Integer(value) => {
                *spare = (*value).into();
                Some(spare)
            }
            _ => None,
        }
    }

    #[inline(always)]
    fn is_small(&self) -> bool {
        self.is_narrow()
    }

    #[inline(always)]
    fn charge(&self, budget: &Budget<'_>) -> Out<()> {
        Ok(self.pay_for_use(budget)?)
    }
}

/// A String, or an enumeration value by its whole name.
impl Typed for Text {
    variant!(String, Code::Enumeration(node) => node);

    #[inline(always)]
    fn exact(value: &Value) -> Option<&Self> {
        if let Value::String(text) | Value::Enumeration(text) = value { Some(text) } else { None }
    }

    #[inline(always)]
    fn blank() -> Option<&'static Self> {
        static BLANK: Text = Text::const_new("");
        Some(&BLANK)
    }

    #[inline(always)]
    fn equals(&self, other: &Self) -> bool {
        text::same(self.as_bytes(), other.as_bytes())
    }

    #[inline(always)]
    fn is_small(&self) -> bool {
        !self.is_heap_allocated()
    }

    #[inline(always)]
    fn charge(&self, budget: &Budget<'_>) -> Out<()> {
        if self.is_small() { Ok(()) } else { Ok(budget.spend(self.len() as u64)?) }
    }
}

impl Typed for Value {
    variant!(Other);

    #[inline(always)]
    fn exact(value: &Value) -> Option<&Self> {
        (!matches!(value, Value::Empty)).then_some(value)
    }

    fn is_small(&self) -> bool {
        false
    }

    fn counts_as_empty(&self) -> bool {
        matches!(self, Value::List(objects) if objects.is_empty())
    }

    fn charge(&self, budget: &Budget<'_>) -> Out<()> {
        // Comparing objects parses them, into a tree that can be this many times their size.
        const STEPS_PER_BYTE: usize = 64;
        let bytes = match self {
            Value::Object(object) => object.json().len(),
            Value::List(objects) => objects.iter().map(|object| object.json().len()).sum(),
            _ => 0,
        };
        Ok(budget.spend(bytes.saturating_mul(STEPS_PER_BYTE) as u64)?)
    }
}
