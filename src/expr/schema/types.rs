//! The types of the language.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

/// The name of a variable, a member, an entity, an enumeration or a constant.
pub type Name = Arc<str>;

/// The type of an expression, a variable or a member.
///
/// The three named types take an empty name to mean "any", as in [`Type::any_object`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Type {
    /// `true` or `false`.
    Boolean,
    /// A whole number of 64 bits. Mendix also calls it Long and AutoNumber.
    Integer,
    /// An exact decimal number.
    Decimal,
    /// Text.
    String,
    /// An instant, to the millisecond.
    DateTime,
    /// Bytes, which can only be compared with `empty`.
    Binary,
    /// A value of the named enumeration.
    Enumeration(Name),
    /// An object of the named entity.
    Object(Name),
    /// A list of objects of the named entity.
    List(Name),
    /// The type of the literal `empty`.
    Empty,
    /// Taken on trust. As an expected type, it accepts anything.
    #[default]
    Unknown,
}

impl Type {
    /// The names that [`Schema::resolve`](super::Schema::resolve) knows without a declaration.
    pub(crate) const BUILT_IN: [(&str, Self); 8] = [
        ("Boolean", Self::Boolean),
        ("Integer", Self::Integer),
        ("Long", Self::Integer),
        ("AutoNumber", Self::Integer),
        ("Decimal", Self::Decimal),
        ("String", Self::String),
        ("DateTime", Self::DateTime),
        ("Binary", Self::Binary),
    ];

    /// A value of any enumeration.
    pub fn any_enumeration() -> Self {
        Self::Enumeration(Name::default())
    }

    /// An object of any entity.
    pub fn any_object() -> Self {
        Self::Object(Name::default())
    }

    /// A list of any entity.
    pub fn any_list() -> Self {
        Self::List(Name::default())
    }

    /// The type without its enumeration's or entity's name: `Integer`, `Enumeration`, `List`.
    pub fn category(&self) -> &'static str {
        match self {
            Self::Boolean => "Boolean",
            Self::Integer => "Integer",
            Self::Decimal => "Decimal",
            Self::String => "String",
            Self::DateTime => "DateTime",
            Self::Binary => "Binary",
            Self::Enumeration(_) => "Enumeration",
            Self::Object(_) => "Object",
            Self::List(_) => "List",
            Self::Empty => "Empty",
            Self::Unknown => "Unknown",
        }
    }

    /// The type as part of a sentence: "an Integer", "a `Sales.Order` object".
    pub fn described(&self) -> String {
        match self {
            Self::Enumeration(name) if !name.is_empty() => format!("a `{name}` value"),
            Self::Object(name) if !name.is_empty() => format!("a `{name}` object"),
            Self::List(name) if !name.is_empty() => format!("a list of `{name}`"),
            Self::Enumeration(_) => "an enumeration value".to_owned(),
            Self::Object(_) => "an object".to_owned(),
            Self::List(_) => "a list".to_owned(),
            Self::Empty => "`empty`".to_owned(),
            Self::Unknown => "a value".to_owned(),
            Self::Integer => "an Integer".to_owned(),
            other => format!("a {other}"),
        }
    }
}

/// As a schema spells it: `Integer`, `Sales.Status`, `List of Sales.Line`.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Enumeration(name) | Self::Object(name) if !name.is_empty() => out.write_str(name),
            Self::List(name) if !name.is_empty() => write!(out, "List of {name}"),
            other => out.write_str(other.category()),
        }
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// `Sales.Status.Paid` as `Sales.Status` and `Paid`. A bare key has an empty enumeration.
pub(crate) fn split_enumeration(name: &str) -> (&str, &str) {
    name.rsplit_once('.').unwrap_or(("", name))
}
