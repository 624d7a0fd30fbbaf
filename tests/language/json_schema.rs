//! JSON Schemas as schemas. Those in `json_schemas/` are as pydantic 2.14, zod 4.6 and
//! zod-to-json-schema 3.25 wrote them.

use chrono::{DateTime, NaiveDate, Utc};
use duetime::import::read_schema;
use duetime::{Engine, Schema, Type};
use serde_json::json;

use crate::outcome;

const PYDANTIC: &str = include_str!("json_schemas/pydantic.json");
const ZOD: &str = include_str!("json_schemas/zod.json");

#[derive(schemars::JsonSchema)]
#[schemars(rename_all = "camelCase")]
#[allow(dead_code, reason = "only the schema is used")]
struct Order {
    placed_at: DateTime<Utc>,
    day: NaiveDate,
    total: f64,
    quantity: u8,
    note: Option<String>,
    paid_at: Option<DateTime<Utc>>,
    urgent: bool,
    /// A description makes a reference take another form.
    status: Option<Status>,
    customer: Option<Customer>,
    lines: Vec<Customer>,
    tags: Vec<String>,
    extra: std::collections::HashMap<String, i64>,
    payment: Payment,
}

#[derive(schemars::JsonSchema)]
#[allow(dead_code, reason = "only the schema is used")]
enum Status {
    /// With a description, a value is listed apart.
    Open,
    Paid,
}

#[derive(schemars::JsonSchema)]
#[allow(dead_code, reason = "only the schema is used")]
struct Customer {
    name: String,
    referrer: Option<Box<Customer>>,
}

#[derive(schemars::JsonSchema)]
#[schemars(tag = "kind", rename_all = "lowercase")]
#[allow(dead_code, reason = "only the schema is used")]
enum Payment {
    Card { last4: String },
    Bank { iban: String },
}

#[derive(schemars::JsonSchema)]
#[schemars(rename_all = "PascalCase")]
#[allow(dead_code, reason = "only the schema is used")]
struct Variables {
    order: Order,
}

fn type_of(engine: &Engine, source: &str) -> String {
    let analysis = engine.check(source, Type::Unknown);
    match analysis.diagnostics.first() {
        Some(found) => format!("{}; {}", found.message, found.help),
        None => analysis.tree.ty.to_string(),
    }
}

#[test]
fn each_library_gives_the_same_types() {
    use schemars::generate::SchemaSettings;
    let ours = [SchemaSettings::draft2020_12(), SchemaSettings::draft07()].map(|settings| {
        serde_json::to_string(&settings.into_generator().root_schema_for::<Variables>()).unwrap()
    });
    for text in [PYDANTIC, ZOD, &ours[0], &ours[1]] {
        let (schema, diagnostics) = read_schema(text);
        assert_eq!(diagnostics, []);
        let schema = schema.unwrap();
        assert_eq!(schema, serde_json::from_str(text).unwrap());
        assert_eq!(schema, serde_json::from_value(json!(schema)).unwrap(), "it can be stored");
        let engine = Engine::new(schema);
        for (member, want) in [
            ("placedAt", "DateTime"),
            ("day", "DateTime"),
            ("paidAt", "DateTime"),
            ("total", "Decimal"),
            ("quantity", "Integer"),
            ("note", "String"),
            ("urgent", "Boolean"),
            ("status", "Status"),
            ("customer/referrer/referrer", "Customer"),
            ("tags", "List"),
            ("extra/anything", "Unknown"),
            ("payment/kind", "Kind"),
            ("payment/iban", "String"),
            ("placed_at", "`Order` has no member `placed_at`; did you mean `placedAt`?"),
        ] {
            assert_eq!(type_of(&engine, &format!("$Order/{member}")), want, "{member} in {text}");
        }
        let context =
            r#"{"Order": {"total": "100.00", "status": "Paid", "tags": ["a"], "lines": []}}"#;
        let source = "$Order/total > 99.5 and $Order/status = Status.Paid and length($Order/tags) > length($Order/lines)";
        assert_eq!(outcome(&engine, source, context), "Boolean true");
    }
    let older = read_schema(include_str!("json_schemas/zod-to-json-schema.json")).0.unwrap();
    assert_eq!(type_of(&Engine::new(older), "$Order/paidAt"), "DateTime");
}

#[test]
fn strings_and_unions_get_the_type_that_they_stand_for() {
    let string = |pattern: &str| json!({"type": "string", "pattern": pattern});
    for (schema, want) in [
        (string(r"^-?\d+(\.\d+)?$"), "Decimal"),
        (string(r"^(?!^[-+.]*$)[+-]?0*\d*\.?\d*$"), "Decimal"),
        (string(r"^\d+\.\d+$"), "String"),
        (string(r"^[-\w.]+$"), "String"),
        (json!({"type": "string", "format": "decimal"}), "Decimal"),
        (json!({"type": ["string", "number", "null"]}), "Decimal"),
        (json!({"type": ["string", "integer"]}), "Unknown"),
        (json!({"enum": ["open", "in-progress"]}), "String"),
        (json!({"enum": [1, 2, null]}), "Integer"),
        (json!({"const": "only"}), "String"),
        (json!({"enum": ["a", "b"]}), "String2"),
        (json!({"$ref": "#/properties/string"}), "Unknown"),
        (json!(true), "Unknown"),
    ] {
        let root = json!({"properties": {"string": schema}});
        let engine = Engine::new(serde_json::from_value::<Schema>(root).unwrap());
        assert_eq!(type_of(&engine, "$string"), want, "{schema}");
    }
}

#[test]
fn a_definition_keeps_its_name_and_equal_lists_are_one_enumeration() {
    let root = json!({
        "$defs": {"Status": {"enum": ["x", "y"]}},
        "properties": {
            "@Sales.Days": {"type": "integer"},
            "a": {"properties": {"status": {"enum": ["m", "n"]}, "was": {"enum": ["n", "m"]}}},
            "z": {"properties": {"status": {"$ref": "#/$defs/Status"}}},
        },
    });
    let engine = Engine::new(serde_json::from_value::<Schema>(root).unwrap());
    let source =
        "$a/status = $a/was and $a/was = Status2.m and $z/status = Status.x and @Sales.Days > 1";
    assert_eq!(type_of(&engine, source), "Boolean");
}

#[test]
fn a_json_schema_without_types_says_why() {
    let error = |text: &str| {
        let (schema, diagnostics) = read_schema(text);
        assert!(schema.is_none());
        format!("{}: {}", diagnostics[0].span.of(text), diagnostics[0].message)
    };
    assert_eq!(error(r#"{"type": "array"}"#), ": this JSON Schema has no `properties` at its top");
    for text in [r#"{"properties": {"a": {"$ref": "o.json"}}}"#, "properties.a.'$ref' = 'o.json'"] {
        assert_eq!(error(text), "o.json: the `$ref` `o.json` leads to nothing in this JSON Schema");
    }
    // Each member leads to another set of these objects, of which there are 2^30.
    let to = |n: usize| json!({"$ref": format!("#/$defs/d{n}")});
    let mut defs: serde_json::Map<_, _> = (1..30)
        .map(|n| (format!("d{n}"), json!({"properties": {"a": to(n + 1), "b": to(n + 1)}})))
        .collect();
    defs.insert("d30".into(), json!({"properties": {}}));
    defs.insert("d0".into(), json!({"properties": {"a": to(0), "b": {"anyOf": [to(0), to(1)]}}}));
    let root = json!({"$defs": defs, "$ref": "#/$defs/d0"}).to_string();
    assert_eq!(error(&root), ": this JSON Schema combines its parts in too many ways");
}
