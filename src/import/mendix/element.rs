//! The model elements in a unit's BSON. They are read in place, and what is absent has a default.

use bson::raw::{RawBsonRef, RawDocument};

use crate::expr::schema::Type;

/// Documents and arrays inside one another. A branch of a workflow takes five.
const MOST_DEPTH: usize = 512;
/// Keys of one element. Finding one takes a step for each, and real elements have a few dozen.
const MOST_KEYS: usize = 256;
/// Bytes in a name. A name is repeated wherever its owner is mentioned.
const MOST_NAME_BYTES: usize = 1_024;

pub(super) const MALFORMED: &str = "its contents are cut short or garbled";

/// An entity, an activity, a type or any other part of a model.
#[derive(Clone, Copy)]
pub(super) struct Element<'a>(&'a RawDocument);

impl<'a> Element<'a> {
    /// The root of a unit, of which nothing has been read yet.
    pub fn unverified(bytes: &'a [u8]) -> Option<Self> {
        RawDocument::from_bytes(bytes).ok().map(Self)
    }

    /// The root of a unit that is valid throughout, so that no damage can pass for an absent key
    /// and no walk over it can run out of stack.
    pub fn verified(bytes: &'a [u8]) -> Result<Self, &'static str> {
        let root = Self::unverified(bytes).ok_or(MALFORMED)?;
        verify(RawBsonRef::Document(root.0), 0)?;
        Ok(root)
    }

    fn get(self, key: &str) -> Option<RawBsonRef<'a>> {
        let mut entries = self.0.iter_elements().take(MOST_KEYS).map_while(Result::ok);
        entries.find(|entry| entry.key().as_str() == key)?.value().ok()
    }

    /// The stored name of its type, without the namespace: `Microflow` for `Microflows$Microflow`.
    pub fn kind(self) -> &'a str {
        self.text("$Type").split_once('$').map_or("", |(_, kind)| kind)
    }

    pub fn text(self, key: &str) -> &'a str {
        self.get(key).and_then(RawBsonRef::as_str).unwrap_or_default()
    }

    /// The first of these keys' texts that is not blank.
    pub fn first_text(self, keys: &[&str]) -> Option<&'a str> {
        keys.iter().map(|key| self.text(key)).find(|text| !text.trim().is_empty())
    }

    pub fn is(self, key: &str) -> bool {
        self.get(key).and_then(RawBsonRef::as_bool) == Some(true)
    }

    /// Unlike `!is(key)`, false where the key is absent.
    pub fn is_not(self, key: &str) -> bool {
        self.get(key).and_then(RawBsonRef::as_bool) == Some(false)
    }

    pub fn number(self, key: &str) -> Option<i64> {
        let value = self.get(key)?;
        value.as_i64().or(value.as_i32().map(i64::from))
    }

    /// A date, in milliseconds since 1970.
    pub fn millis(self, key: &str) -> Option<i64> {
        Some(self.get(key)?.as_datetime()?.timestamp_millis())
    }

    /// Its `$ID`, or that to which a key points.
    pub fn id(self, key: &str) -> &'a [u8] {
        self.get(key).and_then(RawBsonRef::as_binary).map_or(&[], |id| id.bytes)
    }

    pub fn child(self, key: &str) -> Option<Self> {
        self.get(key)?.as_document().map(Self)
    }

    pub fn children(self, key: &str) -> impl Iterator<Item = Self> + use<'a> {
        self.get(key).into_iter().flat_map(elements)
    }

    /// Every element directly inside it, with its key.
    pub fn parts(self) -> impl Iterator<Item = (&'a str, Self)> {
        let entries = self.0.iter().map_while(Result::ok);
        entries.flat_map(|(key, value)| elements(value).map(|part| (key.as_str(), part)))
    }

    /// The texts of its keys that end in a certain way.
    pub fn texts_ending_in(self, ending: &str) -> impl Iterator<Item = &'a str> {
        let entries = self.0.iter().map_while(Result::ok);
        entries
            .filter(move |(key, _)| key.as_str().ends_with(ending))
            .filter_map(|(_, v)| v.as_str())
    }

    /// The type of an attribute, a variable or a code action's parameter. "Nothing" is `Empty`.
    pub fn ty(self, key: &str) -> Type {
        let Some(stated) = self.child(key) else { return Type::Unknown };
        let stated = stated.child("Type").unwrap_or(stated);
        let entity = || stated.child("Parameter").unwrap_or(stated).text("Entity").into();
        match stated.kind().trim_end_matches("Type").trim_end_matches("Attribute") {
            "Enumeration" => Type::Enumeration(stated.text("Enumeration").into()),
            "Object" | "ConcreteEntity" | "ParameterizedEntity" => Type::Object(entity()),
            "List" => Type::List(entity()),
            "HashedString" => Type::String,
            "Void" => Type::Empty,
            name => built_in(name),
        }
    }
}

pub(super) fn built_in(name: &str) -> Type {
    Type::BUILT_IN.into_iter().find(|(known, _)| *known == name).map_or(Type::Unknown, |(_, ty)| ty)
}

/// The element that a value is, or those that it lists after an array's leading marker.
fn elements(value: RawBsonRef<'_>) -> impl Iterator<Item = Element<'_>> {
    let items = value.as_array().into_iter().flatten().map_while(Result::ok);
    items.chain([value]).filter_map(RawBsonRef::as_document).map(Element)
}

fn verify(value: RawBsonRef<'_>, depth: usize) -> Result<(), &'static str> {
    let (entries, most) = match value {
        RawBsonRef::Document(document) => (document.iter_elements(), MOST_KEYS),
        RawBsonRef::Array(array) => (array.iter_elements(), usize::MAX),
        _ => return Ok(()),
    };
    if depth == MOST_DEPTH {
        return Err("its elements are nested too deeply");
    }
    for (index, entry) in entries.enumerate() {
        if index == most {
            return Err("one of its elements has too many keys");
        }
        let entry = entry.map_err(|_| MALFORMED)?;
        if entry.size() > MOST_NAME_BYTES && entry.key().as_str() == "Name" {
            return Err("it has a name that is too long");
        }
        verify(entry.value().map_err(|_| MALFORMED)?, depth + 1)?;
    }
    Ok(())
}
