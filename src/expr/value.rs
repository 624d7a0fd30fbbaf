//! The values that expressions read and give.

use std::fmt;
use std::sync::Arc;

use chrono::{DateTime, Utc};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::value::RawValue;

use crate::base::decimal::Decimal;
use crate::base::json;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::expr::schema::{Type, split_enumeration};

/// A value of the language.
///
/// With serde it is `{"type": "Integer", "value": 42}`, and `{"type": "Empty"}` has no value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
// A whole word for the tag aligns every variant, so that values are copied in whole words.
#[repr(u64)]
#[non_exhaustive]
pub enum Value {
    /// The absent value.
    #[default]
    Empty,
    /// `true` or `false`.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// An exact decimal number.
    Decimal(Decimal),
    /// Text.
    String(Text),
    /// An instant.
    DateTime(Instant),
    /// An enumeration value by its whole name, such as `Sales.Status.Paid`.
    Enumeration(Text),
    /// An object of the context.
    Object(Object),
    /// A list of objects of the context.
    List(Vec<Object>),
}

/// An object of the context, as JSON.
///
/// JSON has no identity, so two objects are the same if both have an `id` member and those are
/// equal. Without one, they are the same if all their members are.
#[derive(Clone, Debug)]
pub struct Object(Arc<RawValue>);

impl Value {
    /// The value's type. An object or a list does not know its entity.
    pub fn ty(&self) -> Type {
        match self {
            Self::Empty => Type::Empty,
            Self::Boolean(_) => Type::Boolean,
            Self::Integer(_) => Type::Integer,
            Self::Decimal(_) => Type::Decimal,
            Self::String(_) => Type::String,
            Self::DateTime(_) => Type::DateTime,
            Self::Enumeration(name) => Type::Enumeration(split_enumeration(name).0.into()),
            Self::Object(_) => Type::any_object(),
            Self::List(_) => Type::any_list(),
        }
    }

    /// The Boolean, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Boolean(value) = self { Some(*value) } else { None }
    }

    /// The Integer, if it is one.
    pub fn as_i64(&self) -> Option<i64> {
        if let Self::Integer(value) = self { Some(*value) } else { None }
    }

    /// The String's text, or the enumeration value's whole name.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) | Self::Enumeration(text) = self { Some(text) } else { None }
    }

    /// The DateTime, if it is one.
    pub fn as_date_time(&self) -> Option<DateTime<Utc>> {
        if let Self::DateTime(instant) = self { Some((*instant).into()) } else { None }
    }
}

impl Object {
    /// An object with the members of a struct or a map.
    pub fn new(members: &impl Serialize) -> Result<Self, serde_json::Error> {
        serde_json::value::to_raw_value(members).map(Self::from_raw)
    }

    pub(crate) fn from_raw(json: Box<RawValue>) -> Self {
        Self(json.into())
    }

    /// The object as JSON text.
    pub fn json(&self) -> &str {
        self.0.get()
    }

    /// The JSON text of a member that is not null.
    pub(crate) fn member(&self, name: &str) -> Option<&str> {
        json::member(self.json(), name).filter(|&json| json != "null")
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        if let (Some(id), Some(other_id)) = (self.member("id"), other.member("id")) {
            return id == other_id;
        }
        let [left, right] = [self, other]
            .map(|object| serde_json::from_str::<serde_json::Value>(object.json()).ok());
        self.json() == other.json() || left.is_some() && left == right
    }
}

impl Eq for Object {}

impl Serialize for Object {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", self.ty().category())?;
        match self {
            Self::Empty => Ok(()),
            Self::Boolean(value) => map.serialize_entry("value", value),
            Self::Integer(value) => map.serialize_entry("value", value),
            Self::Decimal(value) => map.serialize_entry("value", value),
            Self::String(value) | Self::Enumeration(value) => map.serialize_entry("value", value),
            Self::DateTime(value) => map.serialize_entry("value", value),
            Self::Object(value) => map.serialize_entry("value", value),
            Self::List(value) => map.serialize_entry("value", value),
        }?;
        map.end()
    }
}

/// The bare value: a String without quotes, a DateTime in RFC 3339, objects as JSON.
impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => out.write_str("empty"),
            Self::Boolean(value) => value.fmt(out),
            Self::Integer(value) => value.fmt(out),
            Self::Decimal(value) => value.fmt(out),
            Self::String(value) | Self::Enumeration(value) => value.fmt(out),
            Self::DateTime(value) => value.fmt(out),
            Self::Object(object) => out.write_str(object.json()),
            Self::List(objects) => {
                write!(out, "[{}]", objects.iter().map(Object::json).collect::<Vec<_>>().join(","))
            }
        }
    }
}

macro_rules! value_from {
    ($($rust:ty => $variant:ident),*) => {$(
        impl From<$rust> for Value {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from! {
    bool => Boolean, i32 => Integer, u32 => Integer, i64 => Integer, Decimal => Decimal,
    &str => String, String => String, Text => String, Instant => DateTime, DateTime<Utc> => DateTime,
    Object => Object, Vec<Object> => List
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Empty, Into::into)
    }
}
