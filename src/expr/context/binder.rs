//! Turns what a context holds into the values of slots. Every kind of context goes through here.

use serde_json::value::RawValue;

use super::{Layout, Read, Want};
use crate::base::decimal::{Decimal, NumberError};
use crate::base::diagnostic::{nearest, quoted};
use crate::base::limits::Budget;
use crate::base::time::{Instant, Zone};
use crate::expr::code::{EvalError, codes};
use crate::expr::schema::{Name, Type};
use crate::expr::syntax::Kinds;
use crate::expr::value::{Object, Text, Value, split_enumeration};

const STEPS_PER_BYTE: usize = 4;
const STEPS_PER_VALUE: usize = 200;

/// Slots that are being filled.
pub struct Binder<'a> {
    pub(super) layout: &'a Layout,
    pub(super) slots: &'a mut [Value],
    /// Whether an earlier context has filled them, so that a variable must first be cleared.
    pub(super) overlays: bool,
    zone: Zone,
    /// One value may fill many slots, and a key may come many times, so filling has a budget too.
    budget: Budget<'a>,
}

/// One value in a context. An object or a list comes with its JSON where that is wanted.
#[derive(Clone, Copy)]
pub(super) enum Found<'a> {
    Null,
    Boolean(bool),
    Integer(i64),
    Decimal(&'a Decimal),
    Text(&'a str),
    Instant(Instant),
    Object(&'a str),
    List(usize, &'a str),
}

/// Reads back the slot of a [`Want::Kinds`].
pub(crate) fn kinds_in(slot: &Value) -> Kinds {
    slot.as_i64().map_or(Kinds::ALL, |bits| Kinds(bits as u16))
}

impl<'a> Binder<'a> {
    pub(super) fn new(layout: &'a Layout, zone: Zone, slots: &'a mut [Value]) -> Self {
        Self { layout, slots, overlays: false, zone, budget: Budget::new(layout.limits()) }
    }

    fn spend(&self, member: usize, steps: usize) -> Result<(), EvalError> {
        let help = "give a smaller context, or raise the limit on work";
        self.budget
            .spend(steps as u64)
            .map_err(|error| self.fault(member, &format!("cannot be read: {error}"), help))
    }

    /// The member of `owner` with this key, if the expression reads it.
    #[inline]
    pub(super) fn enter(&mut self, owner: usize, key: &str) -> Option<usize> {
        let member = self.layout.find(owner, key)?;
        if self.overlays {
            self.clear(member);
        }
        Some(member)
    }

    fn clear(&mut self, member: usize) {
        let member = &self.layout.members[member];
        member.slots.iter().for_each(|&slot| self.slots[slot as usize] = Value::Empty);
        member.members.iter().for_each(|&inner| self.clear(inner as usize));
    }

    /// Fills the slots of a member.
    #[inline(always)]
    pub(super) fn store(&mut self, index: usize, found: Found<'_>) -> Result<(), EvalError> {
        let member = &self.layout.members[index];
        if (index == Layout::ROOT || !member.members.is_empty())
            && !matches!(found, Found::Object(_) | Found::Null)
        {
            return Err(self.wrong_type(index, &Type::any_object(), found));
        }
        if member.slots.len() > 1 {
            self.spend(index, member.slots.len() * STEPS_PER_VALUE)?;
        }
        for &slot in &member.slots {
            self.fill(slot as usize, found)?;
        }
        Ok(())
    }

    /// Fills the slots of a member from the text of a JSON number.
    #[inline]
    pub(super) fn store_number(&mut self, member: usize, digits: &str) -> Result<(), EvalError> {
        match digits.parse() {
            Ok(integer) => self.store(member, Found::Integer(integer)),
            Err(_) => match Decimal::parse(digits, &self.budget) {
                Ok(decimal) => self.store(member, Found::Decimal(&decimal)),
                Err(error) => Err(self.too_long(member, error)),
            },
        }
    }

    /// Fills one slot. Each arm writes in place, which spares a copy that would stall the
    /// processor.
    #[inline(always)]
    pub(super) fn fill(&mut self, index: usize, found: Found<'_>) -> Result<(), EvalError> {
        let (slot, out) = (&self.layout.slots[index], &mut self.slots[index]);
        match (&slot.want, found) {
            (_, Found::Null) | (Want::Presence, Found::List(0, _)) => *out = Value::Empty,
            (Want::Presence, _) => *out = Value::Boolean(true),
            (Want::Value(Type::Boolean), Found::Boolean(value)) => *out = Value::Boolean(value),
            (Want::Value(Type::Integer), Found::Integer(value)) => *out = Value::Integer(value),
            (Want::Value(Type::Decimal), Found::Integer(value)) => {
                *out = Value::Decimal(value.into())
            }
            (Want::Value(Type::Decimal), Found::Decimal(value)) => {
                *out = Value::Decimal(value.clone())
            }
            (Want::Value(Type::String | Type::Binary), Found::Text(text)) => {
                *out = Value::String(text.into())
            }
            (Want::Count, Found::List(count, _)) => *out = Value::Integer(count as i64),
            (want, found) => self.slots[index] = self.convert_slowly(slot.member, want, found)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn convert_slowly(
        &self,
        member: usize,
        want: &Want,
        found: Found<'_>,
    ) -> Result<Value, EvalError> {
        let (bytes, objects) = match (want, found) {
            (_, Found::Text(text)) | (Want::Value(_), Found::Object(text)) => (text.len(), 0),
            (Want::Value(_), Found::List(count, json)) => (json.len(), count),
            _ => (0, 0),
        };
        self.spend(member, bytes.saturating_mul(STEPS_PER_BYTE))?;
        self.spend(member, objects.saturating_mul(STEPS_PER_VALUE))?;
        let converted = match (want, found) {
            (Want::Kinds, found) => Some(Value::Integer(self.kinds(found).0.into())),
            (Want::Value(Type::Integer), Found::Decimal(number)) => {
                number.to_i64().map(Value::Integer)
            }
            (Want::Value(Type::Decimal), Found::Text(text)) => {
                match Decimal::parse(text.trim(), &self.budget) {
                    Err(NumberError::Malformed) => None,
                    parsed => {
                        Some(Value::Decimal(parsed.map_err(|error| self.too_long(member, error))?))
                    }
                }
            }
            (Want::Value(Type::DateTime), Found::Instant(instant)) => {
                instant.in_range().map(Value::DateTime)
            }
            (Want::Value(Type::DateTime), Found::Text(text)) => {
                let instant = self.zone.parse_moment(text);
                Some(Value::DateTime(instant.map_err(|error| {
                    self.fault(
                        member,
                        &format!("should be a DateTime, but {error}"),
                        "give the date in RFC 3339",
                    )
                })?))
            }
            (Want::Value(Type::Enumeration(name)), Found::Text(text)) => {
                Some(Value::Enumeration(self.enumeration_value(member, name, text)?))
            }
            (Want::Value(Type::Object(_)), Found::Object(json)) => object(json).map(Value::Object),
            (Want::Value(Type::List(_)), Found::List(_, json)) => {
                let items = serde_json::from_str::<Vec<&RawValue>>(json).ok();
                items
                    .and_then(|items| items.into_iter().map(|item| object(item.get())).collect())
                    .map(Value::List)
            }
            _ => None,
        };
        converted.ok_or_else(|| self.wrong_type(member, &want.ty(), found))
    }

    fn kinds(&self, found: Found<'_>) -> Kinds {
        match found {
            Found::Null => Kinds::ALL,
            Found::Boolean(_) => Kinds::BOOLEAN,
            Found::Integer(_) => Kinds::INTEGER,
            Found::Decimal(_) => Kinds::DECIMAL,
            Found::Instant(_) => Kinds::DATE_TIME,
            Found::Text(text) => {
                let starts_as_a_date = text.as_bytes().get(..5).is_some_and(|start| {
                    start[..4].iter().all(u8::is_ascii_digit) && start[4] == b'-'
                });
                Kinds::TEXTUAL
                    | Kinds::DATE_LIKE
                        .when(starts_as_a_date && self.zone.parse_moment(text).is_ok())
            }
            Found::Object(_) => Kinds::OBJECT,
            Found::List(..) => Kinds::LIST,
        }
    }

    /// The whole name of the value that `text` gives by its key or by its whole name.
    fn enumeration_value(
        &self,
        member: usize,
        enumeration: &Name,
        text: &str,
    ) -> Result<Text, EvalError> {
        let text = text.trim();
        if enumeration.is_empty() {
            return Ok(text.into());
        }
        let schema = &self.layout.schema;
        let (named, key) = split_enumeration(text);
        let values = schema.enumerations.get(enumeration);
        let keys = || values.into_iter().flatten().map(|(key, _)| &**key);
        let known = match values {
            Some(values) if values.contains_key(key) => Some(key),
            _ => keys()
                .find(|known| known.eq_ignore_ascii_case(key))
                .or(Some(key).filter(|_| values.is_none() || schema.trusts(enumeration))),
        };
        let is_this_enumeration = named.is_empty()
            || named == &**enumeration
            || split_enumeration(named).1 == &**enumeration;
        if let Some(key) = known.filter(|_| is_this_enumeration) {
            return Ok([enumeration, ".", key].into_iter().collect());
        }
        let help = nearest(key, keys()).map_or_else(
            || "give one of its keys".to_owned(),
            |key| format!("did you mean `{key}`?"),
        );
        Err(self.fault(
            member,
            &format!("should be a `{enumeration}` value, but is {}", quoted(text)),
            &help,
        ))
    }

    #[cold]
    fn too_long(&self, member: usize, error: NumberError) -> EvalError {
        self.fault(member, &format!("cannot be read: {error}"), "give a shorter number")
    }

    #[cold]
    fn wrong_type(&self, member: usize, wanted: &Type, found: Found<'_>) -> EvalError {
        let found = match found {
            Found::Null => "null".to_owned(),
            Found::Boolean(value) => format!("`{value}`"),
            Found::Integer(number) => format!("the number `{number}`"),
            Found::Decimal(number) => format!("the number {}", quoted(&number.to_string())),
            Found::Text(text) => format!("the string {}", quoted(text)),
            Found::Instant(_) => "a DateTime".to_owned(),
            Found::Object(_) => "an object".to_owned(),
            Found::List(..) if matches!(wanted, Type::List(_)) => {
                "a list of other things".to_owned()
            }
            Found::List(..) => "a list".to_owned(),
        };
        let help = if member == Layout::ROOT {
            "key it by variable name, without the `$`"
        } else {
            "repair the value, or declare its type in a schema"
        };
        self.fault(member, &format!("should be {}, but is {found}", wanted.described()), help)
    }

    /// An error that names a member, and says what is the matter with it.
    #[cold]
    pub(super) fn fault(&self, member: usize, matter: &str, help: &str) -> EvalError {
        let place = match member {
            Layout::ROOT => "the context".to_owned(),
            _ => format!(
                "{} in the context",
                quoted(&Read { path: self.layout.path(member), ty: Type::Unknown }.to_string())
            ),
        };
        EvalError::new(&codes::BAD_CONTEXT, format!("{place} {matter}"), help)
    }
}

/// An object from its JSON, on one line so that it can be part of a line of output.
fn object(json: &str) -> Option<Object> {
    let line: String = json.lines().map(str::trim).collect();
    RawValue::from_string(line).ok().filter(|raw| raw.get().starts_with('{')).map(Object::from_raw)
}
