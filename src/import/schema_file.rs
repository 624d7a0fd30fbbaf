//! Schemas, in TOML or JSON.

use std::sync::Arc;

use foldhash::HashSet;
use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue, ValueDeserializer};

use super::codes::{DAMAGED_PROJECT, INVALID_SCHEMA, UNKNOWN_KEY, UNKNOWN_TYPE};
use super::kind::{is_json, is_outline};
use super::reader::{MOST_DIAGNOSTICS, Reader, Value};
use super::table::{FromToml, Texts};
use crate::base::diagnostic::{Diagnostic, Severity, Span, nearest, quoted};
use crate::base::text::LineIndex;
use crate::expr::schema::{
    Declarations, JsonSchemaError, Schema, SchemaForm, Type, from_json_schema, is_json_schema_key,
};
use crate::timer::SourceText;

/// A schema takes up to 60 bytes of memory for each byte of its JSON.
const MOST_JSON_BYTES: usize = 8 << 20;

/// Reads a schema file: JSON or a JSON Schema if it begins with `{`, and otherwise TOML. The outline
/// of a Mendix project is one too.
///
/// Gives the schema unless there is an error, and the diagnostics with their places in `text`.
pub fn read_schema(text: &str) -> (Option<Schema>, Vec<Diagnostic>) {
    if is_json(text) {
        return read_json_schema(text);
    }
    let mut diagnostics = Vec::new();
    let (mut reader, root) = Reader::parse(text, &mut diagnostics);
    let read = if is_outline(text) { from_outline } else { from_toml };
    (read(&root, &mut reader).filter(|_| !reader.is_broken()), diagnostics)
}

/// The same for JSON alone, so that a small build needs no TOML parser.
pub(crate) fn read_json_schema(text: &str) -> (Option<Schema>, Vec<Diagnostic>) {
    let refuse = |message: String, help: &str| {
        (None, vec![Diagnostic::new(&INVALID_SCHEMA, Span::default(), message, help)])
    };
    let json = text.trim_start_matches('\u{FEFF}');
    if !is_json(json) {
        let help = "give the schema as an object, or use the whole package, which reads TOML";
        return refuse("this schema is not JSON".to_owned(), help);
    }
    if json.len() > MOST_JSON_BYTES {
        let help = "describe only the modules that the expressions use";
        return refuse(format!("this file has more than {MOST_JSON_BYTES} bytes"), help);
    }
    let mut diagnostics = Vec::new();
    let schema = match serde_json::from_str(json) {
        Ok(SchemaForm::Declarations(declared)) => Some(checked(*declared, text, &mut diagnostics)),
        Ok(SchemaForm::JsonSchema(root)) => {
            json_schema(&root, text, Span::default(), &mut diagnostics)
        }
        Err(error) => {
            diagnostics.push(json_error(&error, text));
            None
        }
    };
    (schema, diagnostics)
}

/// The value of `schema`.
pub(crate) enum SchemaSource {
    File(SourceText),
    Inline(Arc<Schema>),
}

impl FromToml for SchemaSource {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        if value.get_ref().is_table() {
            return Some(Self::Inline(Arc::new(from_toml(value, reader)?)));
        }
        SourceText::read(value, key, reader).map(Self::File)
    }

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let inline = generator.subschema_for::<Declarations>();
        schemars::json_schema!({"anyOf": [SourceText::schema(generator), inline]})
    }
}

/// What to do about a damaged unit of a Mendix project.
pub(super) const RESTORE: &str =
    "restore it from version control; what it holds is left out, or taken on trust";

/// The schema of a Mendix project serves in spite of damage, as it takes a damaged module on trust.
fn from_outline(root: &Value<'_>, reader: &mut Reader<'_>) -> Option<Schema> {
    let member = |key: &str| root.get_ref().as_table()?.get(key);
    let damage = member("damage").and_then(|list| Texts::read(list, "damage", reader));
    for damage in damage.map_or(Vec::new(), |texts| texts.0) {
        let mut found = Diagnostic::new(&DAMAGED_PROJECT, damage.span(), damage.as_str(), RESTORE);
        found.severity = Severity::Warning;
        reader.push(found);
    }
    member("schema").map_or(Some(Schema::default()), |table| from_toml(table, reader))
}

fn from_toml(table: &Value<'_>, reader: &mut Reader<'_>) -> Option<Schema> {
    let keys = || table.get_ref().as_table().into_iter().flatten().map(|(key, _)| key.get_ref());
    if keys().any(|key| key == "properties" || key == "$ref")
        && keys().all(|key| is_json_schema_key(key))
        && let Ok(root) = Deserialize::deserialize(ValueDeserializer::from(table.clone()))
    {
        return json_schema(&root, reader.source, table.span().into(), reader.diagnostics);
    }
    match declarations(table.clone()) {
        Ok(declared) => Some(checked(declared, reader.source, reader.diagnostics)),
        Err(first) => {
            let mut errors = vec![*first];
            find_errors(table, &mut Vec::new(), &mut errors);
            errors.sort_by_key(|error| error.span.start);
            errors.dedup();
            errors.into_iter().for_each(|error| reader.push(error));
            None
        }
    }
}

fn json_schema(
    root: &serde_json::Value,
    source: &str,
    whole: Span,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Schema> {
    let report = |error: JsonSchemaError| {
        let span = match &error {
            JsonSchemaError::Reference(reference) => place_of_type(reference, source),
            _ => None,
        };
        let (span, message) = (span.unwrap_or(whole), error.to_string());
        diagnostics.push(Diagnostic::new(&INVALID_SCHEMA, span, message, error.help()));
    };
    from_json_schema(root).map_err(report).ok()
}

fn declarations(table: Value<'_>) -> Result<Declarations, Box<Diagnostic>> {
    let whole = table.span();
    Declarations::deserialize(ValueDeserializer::from(table))
        .map_err(|error| reworded(error.message(), error.span().unwrap_or(whole).into()).into())
}

/// serde stops at its first error, so each entry of a faulty table is tried as a schema alone.
fn find_errors<'i>(
    table: &Value<'i>,
    path: &mut Vec<Spanned<DeString<'i>>>,
    errors: &mut Vec<Diagnostic>,
) {
    for (key, value) in table.get_ref().as_table().into_iter().flatten() {
        if errors.len() > MOST_DIAGNOSTICS {
            return;
        }
        path.push(key.clone());
        let alone = path.iter().rev().fold(value.clone(), |value, key| {
            Spanned::new(value.span(), DeValue::Table(DeTable::from_iter([(key.clone(), value)])))
        });
        if let Err(error) = declarations(alone) {
            errors.push(*error);
            // A function's keys need one another, so only an entity is taken further apart.
            if path.len() == 1 || path.len() == 2 && path[0].get_ref() == "entities" {
                find_errors(value, path, errors);
            }
        }
        path.pop();
    }
}

fn json_error(error: &serde_json::Error, text: &str) -> Diagnostic {
    let json = text.trim_start_matches('\u{FEFF}');
    let line = LineIndex::new(json).line(error.line().saturating_sub(1));
    let offset = line.map_or(0, |(start, _)| start + error.column().saturating_sub(1));
    let span = Span::at(text.len() - json.len() + json.floor_char_boundary(offset));
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    if error.is_data() {
        return Diagnostic { fix: None, ..reworded(cause, span) };
    }
    let message = format!("this is not valid JSON: {}", cause.replace("EOF", "the text ends"));
    Diagnostic::new(&INVALID_SCHEMA, span, message, "check the quotes, commas and brackets here")
}

/// Puts serde's error in the words of someone who writes a schema.
fn reworded(cause: &str, span: Span) -> Diagnostic {
    if let Some((name, keys)) =
        cause.strip_prefix("unknown field `").and_then(|rest| rest.split_once("`, expected "))
    {
        let message = format!("a schema has no key {} here", quoted(name));
        let error = Diagnostic::new(&UNKNOWN_KEY, span, message, format!("write {keys}"));
        return error.suggest(nearest(name, keys.split('`').skip(1).step_by(2)));
    }
    let message = match cause.rsplit_once(", expected ") {
        Some((_, "a map")) => "a table is needed here".to_owned(),
        Some((_, "a sequence")) => "a list is needed here".to_owned(),
        Some((_, "a string")) => "a name in quotes is needed here".to_owned(),
        Some((_, wanted)) => format!("{wanted} is needed here"),
        None => cause.replace("field", "key"),
    };
    let help =
        "a schema gives types by name, as in `[entities.\"Sales.Order\"]` and `Due = \"DateTime\"`";
    Diagnostic::new(&INVALID_SCHEMA, span, message, help)
}

/// Any name can be an entity with no members, so only one that looks like a typo draws a warning.
fn checked(declared: Declarations, source: &str, diagnostics: &mut Vec<Diagnostic>) -> Schema {
    const MOST_COMPARED: usize = 25;
    let schema = Schema::from(declared);
    let members = schema.entities.values().flat_map(|members| members.values());
    let signatures = schema.functions.values().flat_map(|of| of.params.iter().chain([&of.returns]));
    let types = schema.variables.values().chain(members).chain(schema.constants.values());
    let mut seen = HashSet::default();
    let undescribed = types.chain(signatures).filter_map(|ty| match ty {
        Type::Object(name) | Type::List(name) => {
            (!schema.entities.contains_key(name) && !schema.trusts(name)).then_some(&**name)
        }
        _ => None,
    });
    for name in undescribed.filter(|&name| seen.insert(name)).take(MOST_COMPARED) {
        let Some(meant) = meant_type(name, &schema) else { continue };
        let message = format!("{} is no type, and the schema does not describe it", quoted(name));
        let span = place_of_type(name, source);
        let mut warning = Diagnostic::new(&UNKNOWN_TYPE, span.unwrap_or_default(), message, "")
            .suggest(Some(meant));
        warning.fix.take_if(|_| span.is_none());
        diagnostics.push(warning);
    }
    schema
}

fn meant_type<'a>(name: &str, schema: &'a Schema) -> Option<&'a str> {
    const SYNONYMS: [(&[&str], &str); 5] = [
        (&["bool"], "Boolean"),
        (&["int"], "Integer"),
        (&["number", "float", "double"], "Decimal"),
        (&["text", "str"], "String"),
        (&["date", "time", "timestamp", "instant", "date and time"], "DateTime"),
    ];
    let is_name = |other: &&str| other.eq_ignore_ascii_case(name);
    let synonym = SYNONYMS.iter().find(|(others, _)| others.iter().any(is_name));
    // Names in one module share its letters, so only the part after it is compared.
    let (module, own) = name.split_at(name.find('.').map_or(0, |dot| dot + 1));
    let declared = || schema.entities.keys().chain(schema.enumerations.keys()).map(|name| &**name);
    let in_module = nearest(own, declared().filter_map(|name| name.strip_prefix(module)));
    synonym
        .map(|&(_, meant)| meant)
        .or_else(|| nearest(name, Type::BUILT_IN.map(|(name, _)| name)))
        .or_else(|| {
            declared().find(|name| in_module.is_some() && name.strip_prefix(module) == in_module)
        })
}

/// Where a name first ends a quoted value rather than a key.
fn place_of_type(name: &str, source: &str) -> Option<Span> {
    let mut places =
        source.match_indices(name).map(|(start, _)| Span::new(start, start + name.len()));
    places.find(|span| {
        let after = source[span.end..].strip_prefix(['"', '\'']).map(str::trim_start);
        source[..span.start].ends_with(['"', '\'', ' '])
            && after.is_some_and(|after| !after.starts_with(['=', ':']))
    })
}
