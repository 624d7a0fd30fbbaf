//! Turns what a context holds into the values of slots. Every kind of context goes through here.

use serde_json::value::RawValue;

use super::layout::{Layout, Want};
use crate::base::decimal::{Decimal, NumberError};
use crate::base::diagnostic::{hint, quoted};
use crate::base::limits::Budget;
use crate::base::string::Text;
use crate::base::time::{Instant, Zone};
use crate::expr::nodes::{EvalError, codes};
use crate::expr::schema::{Name, Type, split_enumeration};
use crate::expr::syntax::Kinds;
use crate::expr::value::{Object, Value};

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

/// One value in a context. It is converted to the type that the expression needs, as JSON's are.
#[derive(Clone, Debug)]
pub enum Input<'a> {
    /// Null, or absent.
    Empty,
    /// `true` or `false`.
    Boolean(bool),
    /// A whole number.
    Integer(i64),
    /// Any other number.
    Decimal(Decimal),
    /// A string, which may stand for a date, an enumeration value or a Decimal.
    Text(&'a str),
    /// A moment.
    Instant(Instant),
    /// An object, with its JSON where [`Read::is_whole`](crate::Read::is_whole).
    Object(&'a str),
    /// The length of a list, with its JSON where [`Read::is_whole`](crate::Read::is_whole).
    List(usize, &'a str),
}

impl Input<'_> {
    /// But for such a text, an input's variant alone tells what it could be read as.
    #[inline]
    pub(crate) fn starts_as_a_date(text: &[u8]) -> bool {
        matches!(text, [a, b, c, d, b'-', ..] if [a, b, c, d].iter().all(|it| it.is_ascii_digit()))
    }

    /// The types that it could be read as.
    #[inline]
    pub(super) fn kinds(&self, zone: Zone) -> Kinds {
        match self {
            Self::Empty => Kinds::ALL,
            Self::Boolean(_) => Kinds::BOOLEAN,
            Self::Integer(_) => Kinds::INTEGER,
            Self::Decimal(_) => Kinds::DECIMAL,
            Self::Instant(_) => Kinds::DATE_TIME,
            Self::Text(text) => {
                let is_date =
                    Self::starts_as_a_date(text.as_bytes()) && zone.parse_moment(text).is_ok();
                Kinds::TEXTUAL | Kinds::DATE_LIKE.when(is_date)
            }
            Self::Object(_) => Kinds::OBJECT,
            Self::List(..) => Kinds::LIST,
        }
    }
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
            .map_err(|error| self.error(member, &format!("cannot be read: {error}"), help))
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
        member.slots.iter().for_each(|&slot| self.slots[slot] = Value::Empty);
        member.members.iter().for_each(|&inner| self.clear(inner));
    }

    /// Fills the slots of a member.
    #[inline(always)]
    pub(super) fn store(&mut self, index: usize, found: &Input<'_>) -> Result<(), EvalError> {
        let member = &self.layout.members[index];
        if (index == Layout::ROOT || !member.members.is_empty())
            && !matches!(found, Input::Object(_) | Input::Empty)
        {
            return Err(self.wrong_type(index, &Type::any_object(), found));
        }
        if member.slots.len() > 1 {
            self.spend(index, member.slots.len() * STEPS_PER_VALUE)?;
        }
        for &slot in &member.slots {
            self.fill(slot, found)?;
        }
        Ok(())
    }

    /// Fills the slots of a member from the text of a JSON number.
    #[inline]
    pub(super) fn store_number(&mut self, member: usize, digits: &str) -> Result<(), EvalError> {
        match digits.parse() {
            Ok(integer) => self.store(member, &Input::Integer(integer)),
            Err(_) => match Decimal::parse(digits, &self.budget) {
                Ok(decimal) => self.store(member, &Input::Decimal(decimal)),
                Err(error) => Err(self.too_long(member, error)),
            },
        }
    }

    /// Fills one slot. Each arm writes in place, which spares a copy that would stall the
    /// processor.
    #[inline(always)]
    pub(super) fn fill(&mut self, index: usize, found: &Input<'_>) -> Result<(), EvalError> {
        let (slot, out) = (&self.layout.slots[index], &mut self.slots[index]);
        match (&slot.want, found) {
            (_, Input::Empty) | (Want::Presence, Input::List(0, _)) => *out = Value::Empty,
            (Want::Presence, _) => *out = Value::Boolean(true),
            (Want::Value(Type::Boolean), &Input::Boolean(value)) => *out = Value::Boolean(value),
            (Want::Value(Type::Integer), &Input::Integer(value)) => *out = Value::Integer(value),
            (Want::Value(Type::Decimal), &Input::Integer(value)) => {
                *out = Value::Decimal(value.into())
            }
            (Want::Value(Type::Decimal), Input::Decimal(value)) => {
                *out = Value::Decimal(value.clone())
            }
            (Want::Value(Type::String | Type::Binary), &Input::Text(text)) => {
                *out = Value::String(text.into())
            }
            (Want::Value(Type::DateTime), &Input::Instant(at)) if at.in_range().is_some() => {
                *out = Value::DateTime(at)
            }
            (Want::Count, &Input::List(count, _)) => *out = Value::Integer(count as i64),
            (want, found) => self.slots[index] = self.convert_slowly(slot.member, want, found)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn convert_slowly(
        &self,
        member: usize,
        want: &Want,
        found: &Input<'_>,
    ) -> Result<Value, EvalError> {
        let (bytes, objects) = match (want, found) {
            (_, Input::Text(text)) | (Want::Value(_), Input::Object(text)) => (text.len(), 0),
            (Want::Value(_), &Input::List(count, json)) => (json.len(), count),
            _ => (0, 0),
        };
        self.spend(member, bytes.saturating_mul(STEPS_PER_BYTE))?;
        self.spend(member, objects.saturating_mul(STEPS_PER_VALUE))?;
        let converted = match (want, found) {
            (Want::Kinds, found) => Some(Value::Integer(found.kinds(self.zone).0.into())),
            (Want::Value(Type::Integer), Input::Decimal(number)) => {
                number.to_i64().map(Value::Integer)
            }
            (Want::Value(Type::Decimal), Input::Text(text)) => {
                match Decimal::parse(text.trim(), &self.budget) {
                    Err(NumberError::Malformed) => None,
                    parsed => {
                        Some(Value::Decimal(parsed.map_err(|error| self.too_long(member, error))?))
                    }
                }
            }
            (Want::Value(Type::DateTime), Input::Text(text)) => {
                let instant = self.zone.parse_moment(text);
                Some(Value::DateTime(instant.map_err(|error| {
                    self.error(
                        member,
                        &format!("should be a DateTime, but {error}"),
                        "give the date in RFC 3339",
                    )
                })?))
            }
            (Want::Value(Type::Enumeration(name)), Input::Text(text)) => {
                Some(Value::Enumeration(self.enumeration_value(member, name, text)?))
            }
            (Want::Value(Type::Object(_)), Input::Object(json)) => object(json).map(Value::Object),
            (Want::Value(Type::List(_)), Input::List(_, json)) => {
                let items = serde_json::from_str::<Vec<&RawValue>>(json).ok();
                items
                    .and_then(|items| items.into_iter().map(|item| object(item.get())).collect())
                    .map(Value::List)
            }
            _ => None,
        };
        converted.ok_or_else(|| self.wrong_type(member, &want.ty(), found))
    }

    fn enumeration_value(&self, member: usize, name: &Name, text: &str) -> Result<Text, EvalError> {
        let schema = &self.layout.scope.schema;
        schema.enumeration_value(name, text).ok_or_else(|| {
            let keys = schema.enumerations.get(name).into_iter().flatten().map(|(key, _)| &**key);
            let cause = format!("should be a `{name}` value, but is {}", quoted(text.trim()));
            self.error(member, &cause, &hint(split_enumeration(text.trim()).1, keys))
        })
    }

    /// The host has no value for a member.
    #[cold]
    pub(super) fn unreadable(&self, member: usize, cause: &str) -> EvalError {
        self.error(member, &format!("cannot be read: {cause}"), "repair the value")
    }

    #[cold]
    fn too_long(&self, member: usize, error: NumberError) -> EvalError {
        self.error(member, &format!("cannot be read: {error}"), "give a shorter number")
    }

    #[cold]
    fn wrong_type(&self, member: usize, wanted: &Type, found: &Input<'_>) -> EvalError {
        let found = match found {
            Input::Empty => "null".to_owned(),
            Input::Boolean(value) => format!("`{value}`"),
            Input::Integer(number) => format!("the number `{number}`"),
            Input::Decimal(number) => format!("the number {}", quoted(&number.to_string())),
            Input::Text(text) => format!("the string {}", quoted(text)),
            Input::Instant(_) => "a DateTime".to_owned(),
            Input::Object(_) => "an object".to_owned(),
            Input::List(..) if matches!(wanted, Type::List(_)) => {
                "a list of other things".to_owned()
            }
            Input::List(..) => "a list".to_owned(),
        };
        let help = if member == Layout::ROOT {
            "key it by variable name, without the `$`"
        } else {
            "repair the value, or declare its type in a schema"
        };
        self.error(member, &format!("should be {}, but is {found}", wanted.described()), help)
    }

    /// An error that names a member, and says what is wrong with it.
    #[cold]
    pub(super) fn error(&self, member: usize, cause: &str, help: &str) -> EvalError {
        let place = match member {
            Layout::ROOT => "the context".to_owned(),
            _ => format!("{} in the context", quoted(&self.layout.read(member).to_string())),
        };
        EvalError::new(&codes::BAD_CONTEXT, format!("{place} {cause}"), help)
    }
}

/// An object from its JSON, on one line so that it can be part of a line of output.
fn object(json: &str) -> Option<Object> {
    let line: String = json.lines().map(str::trim).collect();
    RawValue::from_string(line).ok().filter(|raw| raw.get().starts_with('{')).map(Object::from_raw)
}
