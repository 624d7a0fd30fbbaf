//! The Rust types behind the language's types.

use super::error::Stop;
use super::frame::Frame;
use crate::base::decimal::Decimal;
use crate::base::limits::Budget;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::expr::value::Value;

/// A Rust type that stands for a type of the language.
pub(crate) trait Native: Clone + Default + PartialEq + Send + Sync + 'static {
    /// The value, if it is of this very type.
    fn exact(value: &Value) -> Option<&Self>;

    /// The value as this type, if it can serve as one. A conversion is kept in `spare`.
    fn view<'a>(value: &'a Value, _spare: &'a mut Self) -> Option<&'a Self> {
        Self::exact(value)
    }

    /// The present moment, if this is the type of one.
    fn now<'a>(_: &'a Frame<'_>) -> Option<&'a Self> {
        None
    }

    /// What `empty` counts as when it is a function's argument.
    fn blank() -> Option<&'static Self> {
        None
    }

    /// Whether using the value costs so little that [`Native::charge`] would do nothing.
    fn is_small(&self) -> bool {
        true
    }

    /// Whether `= empty` holds for it all the same, as it does for a list with no objects.
    fn counts_as_empty(&self) -> bool {
        false
    }

    /// Pays for the work of going through the value once.
    fn charge(&self, _: &Budget<'_>) -> Result<(), Stop> {
        Ok(())
    }
}

macro_rules! exact {
    ($variant:ident) => {
        fn exact(value: &Value) -> Option<&Self> {
            if let Value::$variant(value) = value { Some(value) } else { None }
        }
    };
}

impl Native for bool {
    exact!(Boolean);
}

impl Native for i64 {
    exact!(Integer);
}

impl Native for Instant {
    exact!(DateTime);

    fn now<'a>(frame: &'a Frame<'_>) -> Option<&'a Self> {
        Some(&frame.now)
    }
}

/// An Integer goes wherever a Decimal is expected.
impl Native for Decimal {
    exact!(Decimal);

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

    fn is_small(&self) -> bool {
        self.is_narrow()
    }

    #[inline(always)]
    fn charge(&self, budget: &Budget<'_>) -> Result<(), Stop> {
        Ok(self.pay_for_use(budget)?)
    }
}

/// A String, or an enumeration value by its whole name.
impl Native for Text {
    fn exact(value: &Value) -> Option<&Self> {
        if let Value::String(text) | Value::Enumeration(text) = value { Some(text) } else { None }
    }

    fn blank() -> Option<&'static Self> {
        static BLANK: Text = Text::const_new("");
        Some(&BLANK)
    }

    fn is_small(&self) -> bool {
        // What is inline with 64 bits counts as small with 32 too.
        !self.is_heap_allocated() || size_of::<Self>() < 24 && self.len() <= 24
    }

    #[inline(always)]
    fn charge(&self, budget: &Budget<'_>) -> Result<(), Stop> {
        if self.is_small() { Ok(()) } else { Ok(budget.spend(self.len() as u64)?) }
    }
}

impl Native for Value {
    fn exact(value: &Value) -> Option<&Self> {
        (!matches!(value, Value::Empty)).then_some(value)
    }

    fn is_small(&self) -> bool {
        false
    }

    fn counts_as_empty(&self) -> bool {
        matches!(self, Value::List(objects) if objects.is_empty())
    }

    fn charge(&self, budget: &Budget<'_>) -> Result<(), Stop> {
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
