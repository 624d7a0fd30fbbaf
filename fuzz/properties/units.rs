//! Units of a Mendix project, written as JSON with ids as `"#name"` and dates as
//! `"date 2027-01-01T00:00:00Z"`.

use std::hash::{DefaultHasher, Hash, Hasher};

use bson::spec::BinarySubtype;
use bson::{Binary, Bson};
use serde_json::Value;

pub fn id(name: &str) -> [u8; 16] {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    let hash = u128::from(hasher.finish());
    (hash.wrapping_mul(hash) ^ hash).to_le_bytes()
}

fn to_bson(value: &Value) -> Bson {
    match value {
        Value::Null => Bson::Null,
        Value::Bool(flag) => (*flag).into(),
        Value::Number(number) => number.as_i64().unwrap_or(i64::MAX).into(),
        Value::String(name) if name.starts_with('#') => {
            Binary { subtype: BinarySubtype::Generic, bytes: id(&name[1..]).to_vec() }.into()
        }
        Value::String(date) if date.starts_with("date ") => {
            bson::DateTime::parse_rfc3339_str(&date[5..]).map_or(Bson::Null, Bson::from)
        }
        Value::String(text) => text.into(),
        Value::Array(items) => [3.into()].into_iter().chain(items.iter().map(to_bson)).collect(),
        Value::Object(keys) => {
            Bson::Document(keys.iter().map(|(key, value)| (key.clone(), to_bson(value))).collect())
        }
    }
}

pub fn encode(unit: &Value) -> Vec<u8> {
    to_bson(unit).as_document().and_then(|unit| unit.to_vec().ok()).unwrap_or_default()
}
