//! A JSON Schema of a context, as schemars, pydantic and zod write one.
//!
//! Only what bears on types is read. Nothing here validates a value.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde_json::Value as Json;

use super::model::{Coverage, Named, Schema};
use super::types::{Name, Type};
use crate::base::diagnostic::quoted;
use crate::base::limits::Budget;
use crate::expr::pattern::Regex;

const DEFINITIONS: [&str; 3] = ["/$defs", "/definitions", "/components/schemas"];
const COMBINATIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const DATE_FORMATS: [&str; 4] = ["date-time", "date", "partial-date-time", "zoned-date-time"];

/// Whether a schema with this key at its top is a JSON Schema. Ours has none of them.
pub(crate) fn is_json_schema_key(key: &str) -> bool {
    const KEYS: [&str; 10] = [
        "type",
        "properties",
        "title",
        "description",
        "definitions",
        "components",
        "required",
        "additionalProperties",
        "default",
        "examples",
    ];
    KEYS.contains(&key)
        || COMBINATIONS.contains(&key)
        || key.starts_with('$')
        || key.starts_with("x-")
}

/// Why a JSON Schema gives no types.
#[derive(Debug, thiserror::Error)]
pub(crate) enum JsonSchemaError {
    #[error("this JSON Schema has no `properties` at its top")]
    NoVariables,
    #[error("the `$ref` {} leads to nothing in this JSON Schema", quoted(.0))]
    Reference(String),
    #[error("this JSON Schema combines its parts in too many ways")]
    TooInvolved,
}

impl JsonSchemaError {
    pub fn help(&self) -> &'static str {
        match self {
            Self::NoVariables => {
                "describe the whole context: an object with a property for each variable"
            }
            Self::Reference(_) => "put what it refers to under `$defs`, as in `#/$defs/Order`",
            Self::TooInvolved => "describe only what the expressions use",
        }
    }
}

/// The root's properties become variables, objects entities, and lists of names enumerations.
pub(crate) fn from_json_schema(root: &Json) -> Result<Schema, JsonSchemaError> {
    let definitions = DEFINITIONS.iter().filter_map(|place| root.pointer(place)?.as_object());
    let definitions = definitions.flatten().filter(|(name, _)| !name.starts_with("__"));
    let mut converter = Converter {
        root,
        schema: Schema { coverage: Coverage::Everything, ..Schema::default() },
        defined_as: definitions.map(|(name, of)| (std::ptr::from_ref(of), name.as_str())).collect(),
        uses: HashMap::default(),
        entities: HashMap::default(),
        enumerations: HashMap::default(),
        pending: Vec::new(),
        budget: Budget::default(),
    };
    // A definition keeps its name, even where a member that is called the same comes first.
    converter.uses = converter.defined_as.values().map(|name| (defined_name(name), 1)).collect();
    let (context, _) = converter.alternatives(vec![root])?;
    if !context.iter().any(|object| object["properties"].is_object()) {
        return Err(JsonSchemaError::NoVariables);
    }
    for (name, ty) in converter.members(&context)? {
        match name.strip_prefix('@') {
            Some(constant) => converter.schema.constants.insert(constant.into(), ty),
            None => converter.schema.variables.insert(name, ty),
        };
    }
    while let Some((entity, objects)) = converter.pending.pop() {
        let members = converter.members(&objects)?;
        converter.schema.entities.insert(entity, members);
    }
    Ok(converter.schema)
}

struct Converter<'j> {
    root: &'j Json,
    schema: Schema,
    defined_as: HashMap<*const Json, &'j str>,
    /// How many types wanted each name.
    uses: HashMap<String, usize>,
    /// The entity of each set of object schemas, so that one that refers to itself ends.
    entities: HashMap<Vec<*const Json>, Name>,
    enumerations: HashMap<(Option<&'j str>, Vec<&'j str>), Name>,
    /// Entities whose members are still to be read.
    pending: Vec<(Name, Vec<&'j Json>)>,
    budget: Budget<'static>,
}

impl<'j> Converter<'j> {
    fn spend(&self, items: usize) -> Result<(), JsonSchemaError> {
        const STEPS_PER_ITEM: u64 = 500;
        self.budget.spend(items as u64 * STEPS_PER_ITEM).or(Err(JsonSchemaError::TooInvolved))
    }

    /// The plain schemas behind references and combinations, without those of `null`, and the name
    /// of the definition that holds them all.
    fn alternatives(
        &self,
        mut schemas: Vec<&'j Json>,
    ) -> Result<(Vec<&'j Json>, Option<&'j str>), JsonSchemaError> {
        let (mut plain, mut seen, mut name) = (Vec::new(), HashSet::default(), None);
        schemas.reverse();
        while let Some(schema) = schemas.pop() {
            if !seen.insert(std::ptr::from_ref(schema)) {
                continue;
            }
            let before = schemas.len();
            if before == 0 && plain.is_empty() {
                name = name.or(self.defined_as.get(&std::ptr::from_ref(schema)).copied());
            }
            if let Some(reference) = schema["$ref"].as_str() {
                let pointer = percent_encoding::percent_decode_str(reference).decode_utf8_lossy();
                let target = pointer.strip_prefix('#').and_then(|place| self.root.pointer(place));
                schemas.push(target.ok_or_else(|| JsonSchemaError::Reference(reference.into()))?);
            }
            let combined = COMBINATIONS.iter().filter_map(|key| schema[key].as_array()).flatten();
            schemas.extend(combined.filter(|part| part["type"] != "null").rev());
            self.spend(1 + schemas.len() - before)?;
            if schemas.len() == before || schema["properties"].is_object() {
                plain.push(schema);
            }
        }
        Ok((plain, name))
    }

    /// The properties of some objects. One that several have takes the type that fits them all.
    fn members(&mut self, objects: &[&'j Json]) -> Result<Named<Type>, JsonSchemaError> {
        let mut members: BTreeMap<&str, Vec<&Json>> = BTreeMap::new();
        for (name, schema) in objects.iter().filter_map(|it| it["properties"].as_object()).flatten()
        {
            members.entry(name).or_default().push(schema);
        }
        members.into_iter().map(|(name, of)| Ok((name.into(), self.type_of(of, name)?))).collect()
    }

    fn type_of(&mut self, schemas: Vec<&'j Json>, member: &str) -> Result<Type, JsonSchemaError> {
        let (plain, name) = self.alternatives(schemas)?;
        let mut kinds: Vec<&str> = plain.iter().flat_map(|schema| kinds_of(schema)).collect();
        kinds.sort_unstable();
        kinds.dedup();
        Ok(match kinds[..] {
            ["boolean"] => Type::Boolean,
            ["integer"] => Type::Integer,
            // With "string", this is how libraries describe their decimal types.
            ["number"] | ["integer", "number"] | ["number", "string"] => Type::Decimal,
            ["string"] => self.string_type(&plain, name, member)?,
            ["object"] => Type::Object(self.entity(plain, name, member)),
            ["array"] => {
                let (items, name) =
                    self.alternatives(plain.iter().map(|it| &it["items"]).collect())?;
                Type::List(self.entity(items, name, member))
            }
            _ => Type::Unknown,
        })
    }

    fn string_type(
        &mut self,
        plain: &[&'j Json],
        name: Option<&'j str>,
        member: &str,
    ) -> Result<Type, JsonSchemaError> {
        let is_date = |it: &&Json| DATE_FORMATS.iter().any(|&format| it["format"] == format);
        if plain.iter().all(is_date) {
            return Ok(Type::DateTime);
        }
        if plain.iter().all(|schema| self.holds_decimals(schema)) {
            return Ok(Type::Decimal);
        }
        let Some(listed) = plain.iter().map(|it| listed_values(it)).collect::<Option<Vec<_>>>()
        else {
            return Ok(Type::String);
        };
        let mut keys: Vec<&str> = listed.into_iter().flatten().filter_map(Json::as_str).collect();
        self.spend(keys.len())?;
        keys.sort_unstable();
        keys.dedup();
        // A value such as `in-progress` cannot be written as `Status.in-progress`.
        if !keys.iter().all(|key| is_identifier(key)) || name.is_none() && keys.len() < 2 {
            return Ok(Type::String);
        }
        let identity = (name, keys);
        if !self.enumerations.contains_key(&identity) {
            let enumeration = self.new_name(name, member);
            let values = identity.1.iter().map(|&key| (key.into(), None)).collect();
            self.schema.enumerations.insert(enumeration.clone(), values);
            self.enumerations.insert(identity.clone(), enumeration);
        }
        Ok(Type::Enumeration(self.enumerations[&identity].clone()))
    }

    /// Each library has a pattern of its own for a decimal in a string, so the pattern is tried.
    fn holds_decimals(&self, schema: &Json) -> bool {
        let pattern = schema["pattern"].as_str().filter(|_| schema.get("format").is_none());
        let regex = pattern.and_then(|pattern| Regex::whole(pattern, &self.budget).ok());
        let takes =
            |text| regex.as_ref().is_some_and(|it| it.is_match(text, &self.budget) == Ok(true));
        schema["format"] == "decimal"
            || ["-1.5", "-1.50"].into_iter().any(takes)
                && !["a", "1.2.3", "1-2"].into_iter().any(takes)
    }

    /// The entity of some objects. It is "any" if none of them lists its properties.
    fn entity(&mut self, objects: Vec<&'j Json>, name: Option<&str>, member: &str) -> Name {
        if !objects.iter().any(|object| object["properties"].is_object()) {
            return Name::default();
        }
        let identity: Vec<*const Json> = objects.iter().map(|&it| std::ptr::from_ref(it)).collect();
        if let Some(known) = self.entities.get(&identity) {
            return known.clone();
        }
        let entity = self.new_name(name, member);
        self.schema.entities.insert(entity.clone(), Named::default());
        self.entities.insert(identity, entity.clone());
        self.pending.push((entity.clone(), objects));
        entity
    }

    /// A definition's own name, or else that of the member with a number if it is taken.
    fn new_name(&mut self, defined: Option<&str>, member: &str) -> Name {
        let wanted = defined.map_or_else(|| type_name(member), defined_name);
        let is_free = |name: &str| {
            self.schema.resolve(name) == Type::Object(name.into())
                && !self.schema.entities.contains_key(name)
        };
        let mut name = wanted.clone();
        while !is_free(&name)
            || self.uses.contains_key(&name) && (defined.is_none() || name != wanted)
        {
            let uses = self.uses.entry(wanted.clone()).or_insert(1);
            *uses += 1;
            name = format!("{wanted}{uses}");
        }
        self.uses.entry(name.clone()).or_insert(1);
        name.into()
    }
}

/// The kinds of JSON value that a plain schema allows, but for `null`.
fn kinds_of(schema: &Json) -> Vec<&str> {
    let kind_of = |value: &Json| match value {
        Json::Null => "null",
        Json::Bool(_) => "boolean",
        Json::Number(number) if number.is_i64() => "integer",
        Json::Number(_) => "number",
        Json::String(_) => "string",
        Json::Array(_) | Json::Object(_) => "any",
    };
    let mut kinds = match (&schema["type"], listed_values(schema)) {
        (Json::String(kind), _) => vec![kind.as_str()],
        (Json::Array(kinds), _) => kinds.iter().filter_map(Json::as_str).collect(),
        (_, Some(values)) => values.iter().map(kind_of).collect(),
        _ if schema["properties"].is_object() => vec!["object"],
        // Such as `{"required": […]}` in an `allOf`, which only narrows its neighbour.
        _ if schema.get("required").is_some() => Vec::new(),
        _ => vec!["any"],
    };
    kinds.retain(|&kind| kind != "null");
    kinds
}

fn listed_values(schema: &Json) -> Option<&[Json]> {
    schema.get("const").map(std::slice::from_ref).or(schema["enum"].as_array().map(Vec::as_slice))
}

fn is_identifier(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

fn defined_name(name: &str) -> String {
    if is_identifier(name) { name.to_owned() } else { type_name(name) }
}

/// `order_status` as `OrderStatus`.
fn type_name(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    let capitalised = |word: &str| {
        let (first, rest) = word.split_at(word.len().min(1));
        first.to_ascii_uppercase() + rest
    };
    let name: String = words.map(capitalised).collect();
    if is_identifier(&name) { name } else { format!("Type{name}") }
}
