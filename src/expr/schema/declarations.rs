//! A schema as files spell it, with types as text.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::model::{Coverage, DeclaredFunction, Named, Schema};
use super::types::{Name, Type};
use crate::base::decimal::Rounding;
use crate::base::time::Weekday;
use crate::expr::pattern::Locale;

type Types = IndexMap<String, String>;

/// The names that expressions may use, and their types.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields, expecting = "a schema")]
pub struct Declarations {
    /// The modules that are described in full. Names in any other are taken on trust. Default: all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub modules: Option<Vec<String>>,
    /// How the app breaks a tie: `half-up` or `half-even`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
    pub rounding: Option<Rounding>,
    /// The day on which the app starts a week, such as `monday`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
    pub first_day_of_week: Option<Weekday>,
    /// The app's language and country, such as `nl_NL`. Default: `en_US`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>"))]
    pub locale: Option<Locale>,
    /// The type of each variable, named without the `$`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub variables: Types,
    /// The types of each entity's attributes and associations.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub entities: IndexMap<String, Types>,
    /// The entity that each specialization inherits from.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub generalizations: Types,
    /// Each enumeration's values: a list of keys, or a table of keys and captions.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub enumerations: IndexMap<String, Values>,
    /// The type of each constant, named without the `@`.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub constants: Types,
    /// The host's own functions.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub functions: BTreeMap<String, FunctionDeclaration>,
}

/// The values of an enumeration.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(untagged)]
pub enum Values {
    /// Keys alone.
    Keys(Vec<String>),
    /// Keys with the captions that `getCaption` gives.
    Captions(IndexMap<String, String>),
}

/// A function that the host supplies.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields, expecting = "a table with `params` and `returns`")]
pub struct FunctionDeclaration {
    /// The types of its arguments.
    #[serde(default)]
    pub params: Vec<String>,
    /// The type of its result.
    pub returns: String,
}

// Derived for an untagged enum, this would put a Rust type's name in the user's error.
impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = Values;

            fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
                out.write_str("a list of keys, or a table of keys and captions")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, keys: A) -> Result<Values, A::Error> {
                Vec::deserialize(de::value::SeqAccessDeserializer::new(keys)).map(Values::Keys)
            }

            fn visit_map<A: MapAccess<'de>>(self, captions: A) -> Result<Values, A::Error> {
                IndexMap::deserialize(de::value::MapAccessDeserializer::new(captions))
                    .map(Values::Captions)
            }
        }
        deserializer.deserialize_any(Either)
    }
}

fn name(text: &str) -> Name {
    text.trim().trim_start_matches(['$', '@']).into()
}

impl From<Declarations> for Schema {
    fn from(declared: Declarations) -> Self {
        let values = |values: &Values| match values {
            Values::Keys(keys) => keys.iter().map(|key| (name(key), None)).collect(),
            Values::Captions(captions) => {
                captions.iter().map(|(key, caption)| (name(key), Some(caption.clone()))).collect()
            }
        };
        // Types are resolved against these names, so they come first.
        let names = Self {
            enumerations: declared
                .enumerations
                .iter()
                .map(|(key, of)| (name(key), values(of)))
                .collect(),
            entities: declared.entities.keys().map(|key| (name(key), Named::default())).collect(),
            ..Self::default()
        };
        let types = |types: &Types| -> Named<Type> {
            types.iter().map(|(key, ty)| (name(key), names.resolve(ty))).collect()
        };
        let function = |function: &FunctionDeclaration| DeclaredFunction {
            params: function.params.iter().map(|ty| names.resolve(ty)).collect(),
            returns: names.resolve(&function.returns),
        };
        Self {
            coverage: match &declared.modules {
                Some(modules) => {
                    Coverage::Modules(modules.iter().map(|module| name(module)).collect())
                }
                None => Coverage::Everything,
            },
            rounding: declared.rounding,
            first_day_of_week: declared.first_day_of_week,
            locale: declared.locale,
            variables: types(&declared.variables),
            entities: declared
                .entities
                .iter()
                .map(|(key, members)| (name(key), types(members)))
                .collect(),
            generalizations: declared
                .generalizations
                .iter()
                .map(|(key, parent)| (name(key), name(parent)))
                .collect(),
            constants: types(&declared.constants),
            functions: declared
                .functions
                .iter()
                .map(|(key, of)| (name(key), function(of)))
                .collect(),
            enumerations: names.enumerations,
        }
    }
}

impl From<Schema> for Declarations {
    fn from(schema: Schema) -> Self {
        fn spelled<T: ToString>(named: &Named<T>) -> Types {
            named.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect()
        }
        let values = |values: &Named<Option<String>>| {
            if values.values().all(Option::is_none) {
                return Values::Keys(values.keys().map(Name::to_string).collect());
            }
            let captioned = |(key, caption): (&Name, &Option<String>)| {
                (key.to_string(), caption.as_deref().unwrap_or(key).to_owned())
            };
            Values::Captions(values.iter().map(captioned).collect())
        };
        let function = |function: &DeclaredFunction| FunctionDeclaration {
            params: function.params.iter().map(Type::to_string).collect(),
            returns: function.returns.to_string(),
        };
        Self {
            modules: match &schema.coverage {
                Coverage::Nothing => Some(Vec::new()),
                Coverage::Modules(modules) => Some(modules.iter().map(Name::to_string).collect()),
                Coverage::Everything => None,
            },
            rounding: schema.rounding,
            first_day_of_week: schema.first_day_of_week,
            locale: schema.locale,
            variables: spelled(&schema.variables),
            entities: schema
                .entities
                .iter()
                .map(|(key, members)| (key.to_string(), spelled(members)))
                .collect(),
            generalizations: spelled(&schema.generalizations),
            enumerations: schema
                .enumerations
                .iter()
                .map(|(key, of)| (key.to_string(), values(of)))
                .collect(),
            constants: spelled(&schema.constants),
            functions: schema
                .functions
                .iter()
                .map(|(key, of)| (key.to_string(), function(of)))
                .collect(),
        }
    }
}
