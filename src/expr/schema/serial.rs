//! A schema through serde, in our own form or as a JSON Schema.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeSeed, Error, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::declarations::Declarations;
use super::json_schema::{from_json_schema, is_json_schema_key};
use super::model::Schema;

/// A schema as it was written. Its first key tells the form.
pub(crate) enum SchemaForm {
    Declarations(Box<Declarations>),
    JsonSchema(serde_json::Value),
}

impl<'de> Deserialize<'de> for SchemaForm {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ByFirstKey)
    }
}

struct ByFirstKey;

impl<'de> Visitor<'de> for ByFirstKey {
    type Value = SchemaForm;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a schema")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut rest: A) -> Result<SchemaForm, A::Error> {
        let Some(first) = rest.next_key::<String>()? else {
            return Ok(SchemaForm::Declarations(Box::default()));
        };
        let is_json_schema = is_json_schema_key(&first);
        let whole = MapAccessDeserializer::new(PutBack { first: Some(first), rest });
        match is_json_schema {
            true => Deserialize::deserialize(whole).map(SchemaForm::JsonSchema),
            false => Deserialize::deserialize(whole).map(SchemaForm::Declarations),
        }
    }
}

/// A map whose first key has been read already.
struct PutBack<A> {
    first: Option<String>,
    rest: A,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for PutBack<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        match self.first.take() {
            Some(key) => seed.deserialize(key.into_deserializer()).map(Some),
            None => self.rest.next_key_seed(seed),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.rest.next_value_seed(seed)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match SchemaForm::deserialize(deserializer)? {
            SchemaForm::Declarations(declared) => Ok((*declared).into()),
            SchemaForm::JsonSchema(root) => from_json_schema(&root)
                .map_err(|error| D::Error::custom(format_args!("{error}; {}", error.help()))),
        }
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Declarations::from(self.clone()).serialize(serializer)
    }
}
