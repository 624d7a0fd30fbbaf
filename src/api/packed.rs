//! Values as bytes, so that a host crosses into Rust once for an evaluation.
//!
//! A value is a tag and what follows it. Numbers are little-endian, and a text is its length in
//! four bytes and then UTF-8. An evaluation's input is the zone's name, the present, and then a
//! value for each read, or else one [`JSON`] for the whole context.

use std::borrow::Cow;
use std::cell::OnceCell;

use serde_json::value::RawValue;

use super::failure::Failure;
use super::functions::Functions;
use super::rule::Rule;
use crate::expr::context::{Input, Inputs, KeptSlots, Overwriting};
use crate::{Decimal, Expression, Instant, Json, Object, Text, Value, Zone};

const EMPTY: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
/// An `i64`.
const INTEGER: u8 = 3;
/// An `f64`, read as its shortest decimal.
const FLOAT: u8 = 4;
/// A text with the digits.
const DECIMAL: u8 = 5;
const TEXT: u8 = 6;
/// Milliseconds since 1970, as an `f64`.
const INSTANT: u8 = 7;
/// A text with its JSON, which may be empty unless it is read whole.
const OBJECT: u8 = 8;
/// The same, and then the length in four bytes.
const LIST: u8 = 9;
/// A text: from the host, why it has no value; to the host, a [`Failure`] as JSON.
const ERROR: u8 = 10;
/// A text.
const JSON: u8 = 11;
/// An `i64`, and a byte that says how many of its digits follow the point.
const SCALED: u8 = 12;
const MOST_SCALE: u8 = 38;
/// A rule does not hold on to the values of a longer input.
const MOST_KEPT_BYTES: usize = 4096;

/// How a host likes to get a DateTime.
#[derive(Clone, Copy, Debug)]
pub enum Dates {
    /// As milliseconds.
    Instants,
    /// As RFC 3339.
    Texts,
}

#[derive(Clone)]
struct Unpacker<'a>(&'a [u8]);

impl<'a> Unpacker<'a> {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], &'a str> {
        let (bytes, rest) = self.0.split_first_chunk().ok_or("it is cut short")?;
        self.0 = rest;
        Ok(*bytes)
    }

    #[inline]
    fn text(&mut self) -> Result<&'a str, &'a str> {
        let length = u32::from_le_bytes(self.bytes()?) as usize;
        str::from_utf8(self.0.split_off(..length).ok_or("it is cut short")?)
            .map_err(|_| "it is not valid Unicode")
    }

    // Inlined, a value goes from its bytes to its slot without being copied on the way.
    #[inline(always)]
    fn input(&mut self) -> Result<Input<'a>, &'a str> {
        Ok(match self.bytes()? {
            [EMPTY] => Input::Empty,
            [FALSE] => Input::Boolean(false),
            [TRUE] => Input::Boolean(true),
            [INTEGER] => Input::Integer(i64::from_le_bytes(self.bytes()?)),
            [FLOAT] => {
                let number = Decimal::from_f64(f64::from_le_bytes(self.bytes()?));
                Input::Decimal(number.ok_or("it is not a finite number")?)
            }
            [DECIMAL] => Input::Decimal(self.text()?.parse().map_err(|_| "it is too long")?),
            [SCALED] => {
                let (digits, [scale]) = (i64::from_le_bytes(self.bytes()?), self.bytes()?);
                Input::Decimal(Decimal::narrow(digits, scale.min(MOST_SCALE).into()))
            }
            [TEXT] => Input::Text(self.text()?),
            [INSTANT] => Input::Instant(Instant(f64::from_le_bytes(self.bytes()?) as i64)),
            [OBJECT] => Input::Object(self.text()?),
            [LIST] => {
                let json = self.text()?;
                Input::List(u32::from_le_bytes(self.bytes()?) as usize, json)
            }
            _ => return Err(self.text()?),
        })
    }
}

impl<'a> Iterator for Unpacker<'a> {
    type Item = Result<Input<'a>, &'a str>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        Some(self.input())
    }
}

/// The tags of packed values as one number, if they alone tell what each could be read as.
#[inline]
fn tags(mut bytes: &[u8]) -> Option<u64> {
    let mut tags: u64 = 1;
    while let [tag, rest @ ..] = bytes {
        let after_text = || {
            let (length, rest) = rest.split_first_chunk()?;
            rest.get(u32::from_le_bytes(*length) as usize..)
        };
        bytes = match *tag {
            EMPTY | FALSE | TRUE => rest,
            INTEGER | INSTANT => rest.get(8..)?,
            FLOAT if f64::from_le_bytes(*rest.first_chunk()?).is_finite() => &rest[8..],
            TEXT if !Input::starts_as_a_date(rest.get(4..)?) => after_text()?,
            OBJECT => after_text()?,
            LIST => after_text()?.get(4..)?,
            _ => return None,
        };
        tags = tags.checked_mul(16)? + u64::from(if *tag == TRUE { FALSE } else { *tag });
    }
    Some(tags)
}

/// What one rule keeps from one evaluation to the next.
#[derive(Default)]
pub struct Kept {
    slots: KeptSlots,
    /// The expression as it is compiled for the first few [`tags`] that it met.
    expressions: [OnceCell<(u64, Expression)>; 8],
}

impl Kept {
    #[inline]
    fn expression(&self, tags: u64) -> Option<&Expression> {
        let mut known = self.expressions.iter().map_while(OnceCell::get);
        known.find(|known| known.0 == tags).map(|known| &known.1)
    }

    #[cold]
    fn learn(&self, tags: u64, expression: &Expression) {
        if let Some(free) = self.expressions.iter().find(|place| place.get().is_none()) {
            free.get_or_init(|| (tags, expression.clone()));
        }
    }
}

impl Rule {
    /// Evaluates it for a packed input.
    #[inline]
    pub fn eval_packed(&self, bytes: &[u8]) -> Result<Value, Failure> {
        let mut packed = Unpacker(bytes);
        let zone = packed.input().map_err(|cause| Failure::request("zone", cause))?;
        let now = packed.input().map_err(|cause| Failure::request("now", cause))?;
        let (now, zone) = self.moment(&now, &zone)?;
        match packed.0 {
            [JSON, json @ ..] => self.eval_json(json, now, zone),
            _ => self.eval(&Inputs(packed), now, zone),
        }
    }

    /// The zone of a packed name.
    pub fn unpack_zone(&self, bytes: &[u8]) -> Result<Zone, Failure> {
        let name = Unpacker(bytes).input().map_err(|cause| Failure::request("zone", cause))?;
        Ok(self.moment(&Input::Empty, &name)?.1)
    }

    /// Evaluates it for a host with one thread, which has a [`Kept`] for the rule and looks up a zone
    /// once. So the input starts with the present.
    ///
    /// `deliver` gets the value where it lies, since moving it takes as long as a small rule does.
    #[inline]
    pub fn eval_kept<T>(
        &self,
        kept: &Kept,
        zone: Zone,
        bytes: &[u8],
        deliver: impl FnOnce(&Value) -> T,
    ) -> Result<T, Failure> {
        let (now, rest) = match bytes {
            [EMPTY, rest @ ..] => (self.present(), rest),
            [INSTANT, rest @ ..] if let Some((millis, rest)) = rest.split_first_chunk() => {
                (Instant(f64::from_le_bytes(*millis) as i64), rest)
            }
            _ => self.unpack_now(bytes, zone)?,
        };
        if let [JSON, json @ ..] = rest {
            return Ok(deliver(&self.eval_json(json, now, zone)?));
        }
        let (context, tags) = (Overwriting(Inputs(Unpacker(rest)), &kept.slots), tags(rest));
        let outcome = self.run(|adaptive| {
            let (expression, new_tags) = match tags.and_then(|tags| kept.expression(tags)) {
                Some(known) => (Cow::Borrowed(known), None),
                None => (adaptive.expression_for(&context, &zone)?, tags),
            };
            match expression.eval(&context, now, &zone) {
                Ok(ref value) => {
                    // Only now is it sure that each value was what its tag says.
                    if let Some(tags) = new_tags {
                        kept.learn(tags, &expression);
                    }
                    Ok(deliver(value))
                }
                Err(error) => Err(error.into()),
            }
        });
        if rest.len() > MOST_KEPT_BYTES {
            kept.slots.clear();
        }
        outcome
    }

    #[inline(never)]
    fn unpack_now<'a>(&self, bytes: &'a [u8], zone: Zone) -> Result<(Instant, &'a [u8]), Failure> {
        let mut packed = Unpacker(bytes);
        let now = packed.input().map_err(|cause| Failure::request("now", cause))?;
        Ok((self.moment(&now, &Input::Text(zone.name()))?.0, packed.0))
    }

    #[inline(never)]
    fn eval_json(&self, packed: &[u8], now: Instant, zone: Zone) -> Result<Value, Failure> {
        let json = Unpacker(packed).text().map_err(|cause| Failure::request("context", cause))?;
        self.eval(&Json(json), now, zone)
    }
}

/// Appends what an evaluation gave.
#[inline]
pub fn pack(outcome: Result<&Value, &Failure>, dates: Dates, out: &mut Vec<u8>) {
    let mut number = |tag: u8, bytes: [u8; 8]| {
        out.push(tag);
        out.extend_from_slice(&bytes);
    };
    match (outcome, dates) {
        (Ok(Value::Empty), _) => out.push(EMPTY),
        (Ok(Value::Boolean(value)), _) => out.push(if *value { TRUE } else { FALSE }),
        (Ok(Value::Integer(value)), _) => number(INTEGER, value.to_le_bytes()),
        (Ok(Value::Decimal(value)), _) => {
            let mut text = Text::default();
            value.write_to(&mut text);
            pack_text(DECIMAL, text.as_bytes(), out);
        }
        (Ok(Value::String(text) | Value::Enumeration(text)), _) => {
            pack_text(TEXT, text.as_bytes(), out)
        }
        (Ok(Value::DateTime(at)), Dates::Instants) => number(INSTANT, (at.0 as f64).to_le_bytes()),
        (Ok(Value::DateTime(at)), Dates::Texts) => pack_text(TEXT, &at.to_ascii(), out),
        (Ok(value), _) => pack_text(JSON, value.to_string().as_bytes(), out),
        (Err(failure), _) => pack_text(ERROR, failure.to_json().as_bytes(), out),
    }
}

#[inline]
fn pack_text(tag: u8, text: &[u8], out: &mut Vec<u8>) {
    out.push(tag);
    out.extend_from_slice(&(text.len() as u32).to_le_bytes());
    out.extend_from_slice(text);
}

impl Functions {
    /// Calls the host with a function's name and its packed arguments, for its packed result.
    pub fn call_packed(&mut self, dates: Dates, call: fn(&str, &[u8]) -> Result<Vec<u8>, String>) {
        self.call_with(move |name, arguments| {
            let mut packed = Vec::new();
            arguments.iter().for_each(|argument| pack(Ok(argument), dates, &mut packed));
            value_of(Unpacker(&call(name, &packed)?).input()?)
        });
    }
}

/// What a host's function gave, with any object or list whole.
pub fn value_of(input: Input<'_>) -> Result<Value, String> {
    let object = |json| Object::new(&json).map_err(|error| error.to_string());
    let raw = |json| serde_json::from_str::<&RawValue>(json).map_err(|error| error.to_string());
    Ok(match input {
        Input::Empty => Value::Empty,
        Input::Boolean(value) => value.into(),
        Input::Integer(value) => value.into(),
        Input::Decimal(value) => value.into(),
        Input::Text(text) => text.into(),
        Input::Instant(at) => at.into(),
        Input::Object(json) => object(raw(json)?)?.into(),
        Input::List(_, json) => {
            let items: Vec<&RawValue> = serde_json::from_str(json).map_err(|it| it.to_string())?;
            items.into_iter().map(object).collect::<Result<Vec<_>, _>>()?.into()
        }
    })
}
