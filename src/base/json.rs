//! Reads the keys of a JSON object, with a plain message for each way of getting one wrong.

use std::collections::BTreeMap;
use std::fmt;

use compact_str::CompactString;
use serde::Deserialize;
use serde::de::{MapAccess, Visitor};
use serde_json::value::RawValue;
use smallvec::SmallVec;

use super::diagnostic::{hint, quoted};

/// An object's members with their values unread, so that a number keeps its digits. One whose value
/// is `null` counts as left out.
#[derive(Default)]
pub(crate) struct Members<'a>(SmallVec<[(CompactString, &'a RawValue); 8]>);

impl<'a> Members<'a> {
    /// Reads an object. `what` names it in a message, as in "the body".
    pub fn parse(json: &'a str, what: &str) -> Result<Self, String> {
        if !json.trim_start().starts_with('{') {
            return Err(format!("{what} must be a JSON object"));
        }
        serde_json::from_str(json).map_err(|error| {
            let cause = error.to_string().replace(" at line 1 column", " at column");
            let cause = if error.is_eof() { "it ends too soon" } else { &cause };
            format!("{what} is not valid JSON: {cause}")
        })
    }

    /// The keys, in the order written.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.as_str())
    }

    /// Refuses a known key that is given twice, and any other key unless `is_harmless` says so.
    /// `taker` is who takes the keys, as in "this call".
    pub fn check_keys<'k>(
        &self,
        taker: impl fmt::Display,
        known: impl Iterator<Item = &'k str> + Clone,
        is_harmless: impl Fn(&str) -> bool,
    ) -> Result<(), String> {
        for (place, key) in self.keys().enumerate() {
            if known.clone().all(|known| known != key) {
                if !is_harmless(key) {
                    let (key, hint) = (quoted(key), hint(key, known));
                    return Err(format!("{taker} takes no key {key}; {hint}"));
                }
            } else if self.keys().take(place).any(|earlier| earlier == key) {
                return Err(format!("the key `{key}` is given twice"));
            }
        }
        Ok(())
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, _)| name == key).map(|&(_, value)| value)
    }

    /// A key's value. `wanted` says what it must be, as in "a whole number".
    pub fn get<T: Deserialize<'a>>(&self, key: &str, wanted: &str) -> Result<Option<T>, String> {
        let read = |raw: &'a RawValue| {
            serde_json::from_str(raw.get())
                .map_err(|_| format!("`{key}` must be {wanted}, not {}", quoted(raw.get())))
        };
        self.raw(key).map(read).transpose()
    }

    pub fn text<T: Deserialize<'a>>(&self, key: &str) -> Result<Option<T>, String> {
        self.get(key, "a string in double quotes")
    }
}

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a JSON object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<CompactString, &RawValue>()? {
            if value.get() != "null" {
                self.0.push((key, value));
            }
        }
        Ok(self)
    }
}

/// The JSON text of one member of an object. Of two with that name, the later counts.
pub(crate) fn member<'a>(object: &'a str, name: &str) -> Option<&'a str> {
    let members: BTreeMap<CompactString, &RawValue> = serde_json::from_str(object).ok()?;
    Some(members.get(name)?.get())
}
