//! Sets of types, for values whose use has yet to fix their type.

use std::ops::{BitAnd, BitOr};

use crate::expr::schema::Type;

/// The categories of type that a node may still take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Kinds(pub(crate) u16);

impl Kinds {
    pub const NONE: Self = Self(0);
    pub const BOOLEAN: Self = Self(1);
    pub const INTEGER: Self = Self(1 << 1);
    pub const DECIMAL: Self = Self(1 << 2);
    pub const STRING: Self = Self(1 << 3);
    pub const DATE_TIME: Self = Self(1 << 4);
    pub const ENUMERATION: Self = Self(1 << 5);
    pub const OBJECT: Self = Self(1 << 6);
    pub const LIST: Self = Self(1 << 7);
    pub const BINARY: Self = Self(1 << 8);
    pub const ALL: Self = Self((1 << 9) - 1);
    pub const NUMBER: Self = Self(Self::INTEGER.0 | Self::DECIMAL.0);
    /// What a string in a context can stand for.
    pub const TEXTUAL: Self = Self(Self::STRING.0 | Self::DATE_TIME.0 | Self::ENUMERATION.0);
    /// A mark beside the categories: the context holds a string that reads as a date.
    pub const DATE_LIKE: Self = Self(1 << 9);

    /// The category of a type. `empty` has none.
    pub fn of(ty: &Type) -> Self {
        match ty {
            Type::Boolean => Self::BOOLEAN,
            Type::Integer => Self::INTEGER,
            Type::Decimal => Self::DECIMAL,
            Type::String => Self::STRING,
            Type::DateTime => Self::DATE_TIME,
            Type::Enumeration(_) => Self::ENUMERATION,
            Type::Object(_) => Self::OBJECT,
            Type::List(_) => Self::LIST,
            Type::Binary => Self::BINARY,
            Type::Empty => Self::NONE,
            Type::Unknown => Self::ALL,
        }
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// These kinds if `condition` holds, and none otherwise.
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }

    /// The types in the set, the likeliest first.
    pub fn types(self) -> impl Iterator<Item = Type> {
        let all: [(Self, fn() -> Type); 9] = [
            (Self::INTEGER, || Type::Integer),
            (Self::DECIMAL, || Type::Decimal),
            (Self::STRING, || Type::String),
            (Self::DATE_TIME, || Type::DateTime),
            (Self::BOOLEAN, || Type::Boolean),
            (Self::ENUMERATION, Type::any_enumeration),
            (Self::OBJECT, Type::any_object),
            (Self::LIST, Type::any_list),
            (Self::BINARY, || Type::Binary),
        ];
        all.into_iter().filter(move |&(kind, _)| self.meets(kind)).map(|(_, ty)| ty())
    }

    /// The one type in the set, if there is just one.
    pub fn only(self) -> Option<Type> {
        if (self & Self::ALL).0.is_power_of_two() { self.types().next() } else { None }
    }
}

impl BitAnd for Kinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
