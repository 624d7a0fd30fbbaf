//! A context from any `Serialize` value. Fields that are not read are never serialized.

use std::fmt::{self, Display, Write};

use serde::ser::{self, Impossible, Serialize, Serializer};

use super::binder::{Binder, Input};
use super::json;
use super::layout::Layout;
use super::source::Context;
use crate::base::decimal::Decimal;
use crate::base::string::Text;
use crate::expr::nodes::EvalError;

/// A struct or a map as a context. It reads as its JSON would, with each field a variable.
#[derive(Debug)]
pub struct Serde<'a, T: ?Sized>(pub &'a T);

impl<T: Serialize + ?Sized> Context for Serde<'_, T> {
    #[inline]
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        read(binder, Layout::ROOT, self.0)
    }
}

impl Context for serde_json::Value {
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        Serde(self).fill(binder)
    }
}

#[inline]
fn read<T: Serialize + ?Sized>(
    binder: &mut Binder<'_>,
    member: usize,
    value: &T,
) -> Result<(), EvalError> {
    let direct = match binder.layout.members[member].is_read_whole {
        true => Err(Interruption::Unsupported),
        false => value.serialize(MemberReader { binder, member, entry: None, count: 0 }),
    };
    match direct {
        Ok(()) => Ok(()),
        Err(Interruption::Value(error)) => Err(error),
        Err(Interruption::Unsupported) => read_as_json(binder, member, value),
    }
}

#[cold]
fn read_as_json<T: Serialize + ?Sized>(
    binder: &mut Binder<'_>,
    member: usize,
    value: &T,
) -> Result<(), EvalError> {
    match serde_json::to_string(value) {
        Ok(text) => json::read(binder, member, &text),
        Err(error) => Err(binder.error(
            member,
            &format!("cannot be serialized: {error}"),
            "see its `Serialize` implementation",
        )),
    }
}

#[derive(Debug, thiserror::Error)]
enum Interruption {
    #[error(transparent)]
    Value(#[from] EvalError),
    /// The common shapes are read directly. serde_json knows the others, and words serde's errors.
    #[error("an unsupported shape")]
    Unsupported,
}

impl ser::Error for Interruption {
    fn custom<T: Display>(_: T) -> Self {
        Self::Unsupported
    }
}

type Never = Impossible<(), Interruption>;

/// Reads the value of one member.
struct MemberReader<'b, 'l> {
    binder: &'b mut Binder<'l>,
    member: usize,
    /// In a map, the member that the latest key named.
    entry: Option<usize>,
    /// In a list, the items so far.
    count: usize,
}

impl MemberReader<'_, '_> {
    #[inline]
    fn store(self, found: Input<'_>) -> Result<(), Interruption> {
        Ok(self.binder.store(self.member, &found)?)
    }
}

/// Integers that an `i64` always holds.
macro_rules! integers {
    ($($name:ident: $ty:ty),*) => {$(
        #[inline]
        fn $name(self, value: $ty) -> Result<(), Interruption> {
            self.store(Input::Integer(value.into()))
        }
    )*};
}

/// Shapes that are left to serde_json.
macro_rules! unsupported {
    ($($name:ident($($param:ty),*) -> $result:ty;)*) => {$(
        fn $name(self, $(_: $param),*) -> Result<$result, Interruption> {
            Err(Interruption::Unsupported)
        }
    )*};
}

impl Serializer for MemberReader<'_, '_> {
    type Ok = ();
    type Error = Interruption;
    type SerializeSeq = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTuple = Never;
    type SerializeTupleStruct = Never;
    type SerializeTupleVariant = Never;
    type SerializeStructVariant = Never;

    integers! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32
    }

    unsupported! {
        serialize_f32(f32) -> ();
        serialize_char(char) -> ();
        serialize_bytes(&[u8]) -> ();
        serialize_unit_struct(&'static str) -> ();
        serialize_tuple(usize) -> Never;
        serialize_tuple_struct(&'static str, usize) -> Never;
        serialize_tuple_variant(&'static str, u32, &'static str, usize) -> Never;
        serialize_struct_variant(&'static str, u32, &'static str, usize) -> Never;
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Result<(), Interruption> {
        self.store(Input::Boolean(value))
    }

    #[inline]
    fn serialize_u64(self, value: u64) -> Result<(), Interruption> {
        self.serialize_i64(value.try_into().or(Err(Interruption::Unsupported))?)
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Result<(), Interruption> {
        self.store(Input::Decimal(Decimal::from_f64(value).ok_or(Interruption::Unsupported)?))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result<(), Interruption> {
        self.store(Input::Text(value))
    }

    #[inline]
    fn serialize_none(self) -> Result<(), Interruption> {
        self.store(Input::Empty)
    }

    #[inline]
    fn serialize_unit(self) -> Result<(), Interruption> {
        self.store(Input::Empty)
    }

    #[inline]
    fn serialize_unit_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
    ) -> Result<(), Interruption> {
        self.store(Input::Text(variant))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Interruption> {
        Ok(self)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self, Interruption> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Self, Interruption> {
        // serde_json passes its raw values and exact numbers as structs with such names.
        if name.starts_with('$') { Err(Interruption::Unsupported) } else { Ok(self) }
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<(), Interruption> {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        value: &T,
    ) -> Result<(), Interruption> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Result<(), Interruption> {
        Err(Interruption::Unsupported)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Result<(), Interruption> {
        let mut text = Text::default();
        write!(text, "{value}").map_err(|fmt::Error| Interruption::Unsupported)?;
        self.store(Input::Text(&text))
    }
}

impl ser::SerializeStruct for MemberReader<'_, '_> {
    type Ok = ();
    type Error = Interruption;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(
        &mut self,
        key: &'static str,
        value: &T,
    ) -> Result<(), Interruption> {
        Ok(self
            .binder
            .enter(self.member, key)
            .map_or(Ok(()), |member| read(self.binder, member, value))?)
    }

    #[inline]
    fn end(self) -> Result<(), Interruption> {
        self.store(Input::Object(""))
    }
}

impl ser::SerializeMap for MemberReader<'_, '_> {
    type Ok = ();
    type Error = Interruption;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Interruption> {
        let key =
            key.serialize(serde_json::value::Serializer).or(Err(Interruption::Unsupported))?;
        self.entry = self.binder.enter(self.member, key.as_str().ok_or(Interruption::Unsupported)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Interruption> {
        Ok(self.entry.map_or(Ok(()), |member| read(self.binder, member, value))?)
    }

    fn end(self) -> Result<(), Interruption> {
        self.store(Input::Object(""))
    }
}

impl ser::SerializeSeq for MemberReader<'_, '_> {
    type Ok = ();
    type Error = Interruption;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, _: &T) -> Result<(), Interruption> {
        self.count += 1;
        Ok(())
    }

    fn end(self) -> Result<(), Interruption> {
        let count = self.count;
        self.store(Input::List(count, ""))
    }
}
