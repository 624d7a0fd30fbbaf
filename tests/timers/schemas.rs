use duetime::import::read_schema;

use super::{as_saved, listed};

const TOML: &str = r#"[variables]
Lines = "List of Sales.Line"

[entities."Sales.Line"]
Status = "Sales.Status"
"Sales.Line_Product" = "Sales.Product"

[enumerations]
"Sales.Status" = ["Open", "Paid"]
"#;

const JSON: &str = r#"{
  "variables": {"Lines": "List of Sales.Line"},
  "entities": {"Sales.Line": {"Status": "Sales.Status", "Sales.Line_Product": "Sales.Product"}},
  "enumerations": {"Sales.Status": ["Open", "Paid"]}
}"#;

#[test]
fn toml_and_json_agree_however_they_are_saved() {
    let (schema, mistakes) = read_schema(TOML);
    assert_eq!(mistakes, []);
    assert_eq!(
        schema.as_ref().unwrap().variable("Lines").unwrap().to_string(),
        "List of Sales.Line"
    );
    for text in as_saved(TOML).into_iter().chain(as_saved(JSON)) {
        assert_eq!(read_schema(&text), (schema.clone(), Vec::new()));
    }
}

#[test]
fn mistakes_have_a_place_and_a_suggestion() {
    let cases = [
        "[varibles]",
        "variables = 3",
        "variables.Due = 3",
        "variables.Due = DateTime",
        "enumerations.Status = 'Open'",
        "functions.f.params = []",
        "variables = { Date = 'Date', N = 'Interger', Other = 'Sales.Other' }",
        "variables.All = 'List of Sales.Ordr'\nentities.'Sales.Order' = {}",
        r#"{"entites": {}}"#,
        r#"{"variables": {"Done": "Bool"}}"#,
        r#"{"variables": {"Done": true}}"#,
        r#"{"variables": {"#,
    ];
    let report = |case: &str| format!("{case}\n{}", listed(case, &read_schema(case).1));
    insta::assert_snapshot!(cases.map(report).concat());
}

#[test]
fn every_structural_mistake_is_reported_once() {
    let text = "varibles = { a = 'String', b = 'String' }
        entities.Order = { Due = 1, Note = 'String', Paid = true }
        enumerations = { A = 'Open', B = ['Open'], C = 2 }
        functions.f = { params = [], returns = 3 }";
    let (schema, mistakes) = read_schema(text);
    let marked: Vec<_> = mistakes.iter().map(|mistake| mistake.span.of(text)).collect();
    assert_eq!((schema, marked), (None, vec!["varibles", "1", "true", "'Open'", "2", "3"]));
}

#[test]
fn a_byte_order_mark_moves_no_error_in_json() {
    for text in [r#"{"variables": ?}"#, "\u{FEFF}{\"variables\": ?}"] {
        assert_eq!(read_schema(text).1[0].span.start, text.find('?').unwrap());
    }
}
