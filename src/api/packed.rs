//! Values as bytes, so that a host crosses into Rust once for an evaluation.
//!
//! A value is a tag and what follows it. Numbers are little-endian, and a text is its length in
//! four bytes and then UTF-8. An evaluation's input is the zone's name, the present, and then a
//! value for each read, or else one [`JSON`] for the whole context.

use compact_str::ToCompactString;
use serde_json::value::RawValue;

use super::failure::Failure;
use super::functions::Functions;
use super::rule::Rule;
use crate::expr::context::{Input, Inputs};
use crate::{Decimal, Instant, Json, Object, Text, Value};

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

impl Rule {
    /// Evaluates it for a packed input.
    #[inline]
    pub fn eval_packed(&self, bytes: &[u8]) -> Result<Value, Failure> {
        let mut packed = Unpacker(bytes);
        let zone = packed.input().map_err(|cause| Failure::request("zone", cause))?;
        let now = packed.input().map_err(|cause| Failure::request("now", cause))?;
        let (now, zone) = self.moment(&now, &zone)?;
        let [JSON, rest @ ..] = packed.0 else { return self.eval(&Inputs(packed), now, zone) };
        let json = Unpacker(rest).text().map_err(|cause| Failure::request("context", cause))?;
        self.eval(&Json(json), now, zone)
    }
}

/// Appends what an evaluation gave.
#[inline]
pub fn pack(outcome: Result<&Value, &Failure>, dates: Dates, out: &mut Vec<u8>) {
    let mut put = |tag: u8, bytes: &[u8]| {
        out.push(tag);
        if !matches!(tag, EMPTY | FALSE | TRUE | INTEGER | INSTANT) {
            out.extend((bytes.len() as u32).to_le_bytes());
        }
        out.extend_from_slice(bytes);
    };
    match (outcome, dates) {
        (Ok(Value::Empty), _) => put(EMPTY, &[]),
        (Ok(Value::Boolean(value)), _) => put(if *value { TRUE } else { FALSE }, &[]),
        (Ok(Value::Integer(value)), _) => put(INTEGER, &value.to_le_bytes()),
        (Ok(Value::Decimal(value)), _) => {
            let mut text = Text::default();
            value.write_to(&mut text);
            put(DECIMAL, text.as_bytes());
        }
        (Ok(Value::String(text) | Value::Enumeration(text)), _) => put(TEXT, text.as_bytes()),
        (Ok(Value::DateTime(at)), Dates::Instants) => put(INSTANT, &(at.0 as f64).to_le_bytes()),
        (Ok(Value::DateTime(at)), Dates::Texts) => put(TEXT, at.to_compact_string().as_bytes()),
        (Ok(value), _) => put(JSON, value.to_string().as_bytes()),
        (Err(failure), _) => put(ERROR, failure.to_json().as_bytes()),
    }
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
