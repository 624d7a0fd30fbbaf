//! A context from any `Serialize` value. Fields that are not read are never serialized.

use std::fmt::{self, Display, Write};

use serde::ser::{self, Impossible, Serialize, Serializer};

use super::binder::Input;
use super::{Binder, Context, Layout, json};
use crate::base::decimal::Decimal;
use crate::base::decimal::string::Text;
use crate::expr::code::EvalError;

/// A struct or a map as a context. It reads as its JSON would, with each field a variable.
#[derive(Debug)]
pub struct Serde<'a, T: ?Sized>(pub &'a T);

impl<T: Serialize + ?Sized> Context for Serde<'_, T> {
    #[inline]
    fn fill(&self, binder: &mut Binder<'_>) -> Result<(), EvalError> {
        read(binder, Layout::ROOT, self.0)
    }
}

#[inline]
fn read<T: Serialize + ?Sized>(
    binder: &mut Binder<'_>,
    member: usize,
    value: &T,
) -> Result<(), EvalError> {
    let direct = match binder.layout.members[member].is_read_whole {
        true => Err(Fault::Unusual),
        false => value.serialize(Reader { binder, member, entry: None, count: 0 }),
    };
    match direct {
        Ok(()) => Ok(()),
        Err(Fault::Value(error)) => Err(error),
        Err(Fault::Unusual) => read_as_json(binder, member, value),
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
        Err(error) => Err(binder.fault(
            member,
            &format!("cannot be serialized: {error}"),
            "see its `Serialize` implementation",
        )),
    }
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Value(#[from] EvalError),
    /// The common shapes are read directly. serde_json knows the others, and words serde's errors.
    #[error("an unusual shape")]
    Unusual,
}

impl ser::Error for Fault {
    fn custom<T: Display>(_: T) -> Self {
        Self::Unusual
    }
}

type Done = Result<(), Fault>;
type Never = Impossible<(), Fault>;

/// Reads the value of one member.
struct Reader<'b, 'l> {
    binder: &'b mut Binder<'l>,
    member: usize,
    /// In a map, the member that the latest key named.
    entry: Option<usize>,
    /// In a list, the items so far.
    count: usize,
}

impl Reader<'_, '_> {
    #[inline]
    fn store(self, found: Input<'_>) -> Done {
        Ok(self.binder.store(self.member, &found)?)
    }
}

/// Integers that an `i64` always holds.
macro_rules! integers {
    ($($name:ident: $ty:ty),*) => {$(
        #[inline]
        fn $name(self, value: $ty) -> Done {
            self.store(Input::Integer(value.into()))
        }
    )*};
}

/// Shapes that are left to serde_json.
macro_rules! unusual {
    ($($name:ident($($param:ty),*) -> $result:ty;)*) => {$(
        fn $name(self, $(_: $param),*) -> Result<$result, Fault> {
            Err(Fault::Unusual)
        }
    )*};
}

impl Serializer for Reader<'_, '_> {
    type Ok = ();
    type Error = Fault;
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

    unusual! {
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
    fn serialize_bool(self, value: bool) -> Done {
        self.store(Input::Boolean(value))
    }

    #[inline]
    fn serialize_u64(self, value: u64) -> Done {
        self.serialize_i64(value.try_into().or(Err(Fault::Unusual))?)
    }

    #[inline]
    fn serialize_f64(self, value: f64) -> Done {
        self.store(Input::Decimal(Decimal::from_f64(value).ok_or(Fault::Unusual)?))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Done {
        self.store(Input::Text(value))
    }

    #[inline]
    fn serialize_none(self) -> Done {
        self.store(Input::Empty)
    }

    #[inline]
    fn serialize_unit(self) -> Done {
        self.store(Input::Empty)
    }

    #[inline]
    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Done {
        self.store(Input::Text(variant))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self, Fault> {
        Ok(self)
    }

    #[inline]
    fn serialize_map(self, _: Option<usize>) -> Result<Self, Fault> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Self, Fault> {
        // serde_json passes its raw values and exact numbers as structs with such names.
        if name.starts_with('$') { Err(Fault::Unusual) } else { Ok(self) }
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Done {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Done {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        _: &'static str,
        _: &T,
    ) -> Done {
        Err(Fault::Unusual)
    }

    fn collect_str<T: Display + ?Sized>(self, value: &T) -> Done {
        let mut text = Text::default();
        write!(text, "{value}").map_err(|fmt::Error| Fault::Unusual)?;
        self.store(Input::Text(&text))
    }
}

impl ser::SerializeStruct for Reader<'_, '_> {
    type Ok = ();
    type Error = Fault;

    #[inline]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, key: &'static str, value: &T) -> Done {
        Ok(self
            .binder
            .enter(self.member, key)
            .map_or(Ok(()), |member| read(self.binder, member, value))?)
    }

    #[inline]
    fn end(self) -> Done {
        self.store(Input::Object(""))
    }
}

impl ser::SerializeMap for Reader<'_, '_> {
    type Ok = ();
    type Error = Fault;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        let key = key.serialize(serde_json::value::Serializer).or(Err(Fault::Unusual))?;
        self.entry = self.binder.enter(self.member, key.as_str().ok_or(Fault::Unusual)?);
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        Ok(self.entry.map_or(Ok(()), |member| read(self.binder, member, value))?)
    }

    fn end(self) -> Done {
        self.store(Input::Object(""))
    }
}

impl ser::SerializeSeq for Reader<'_, '_> {
    type Ok = ();
    type Error = Fault;

    fn serialize_element<T: Serialize + ?Sized>(&mut self, _: &T) -> Done {
        self.count += 1;
        Ok(())
    }

    fn end(self) -> Done {
        let count = self.count;
        self.store(Input::List(count, ""))
    }
}
