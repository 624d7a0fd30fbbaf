//! The right answers to inputs on which a fuzz target once failed.

use duetime::ide::{Document, Language};
use duetime::import::Loader;
use duetime::{Engine, Instant, Json, Schema, Type, Value, Zone};

fn fixed(source: &str) -> String {
    let diagnostics = Engine::default().check(source, Type::Unknown).diagnostics;
    let fix = diagnostics.into_iter().find_map(|found| found.fix).unwrap();
    [&source[..fix.span.start], &fix.text, &source[fix.span.end..]].concat()
}

#[test]
fn an_if_of_nothing_but_empty_is_empty_as_any_type() {
    let nothing = "if $a then empty else empty";
    let eval = |source: String| {
        Engine::default().eval(&source, &Json(r#"{"a": true}"#), Instant(0), &Zone::UTC)
    };
    assert_eq!(eval(format!("length({nothing})")).unwrap(), Value::Integer(0));
    assert_eq!(eval(format!("if $a then ({nothing}) else 1.5")).unwrap(), Value::Empty);
    assert_eq!(
        eval(format!("abs({nothing})")).unwrap_err().to_string(),
        format!("`{nothing}` is empty")
    );
}

#[test]
fn a_fix_keeps_the_precedence() {
    assert_eq!(fixed("isNull($s)"), "$s = empty");
    assert_eq!(fixed("isNull($s) = false"), "($s = empty) = false");
    assert_eq!(fixed("isNull(if $a then $b else $c)"), "(if $a then $b else $c) = empty");
}

#[test]
fn a_fix_makes_a_path_that_parses() {
    assert_eq!(fixed("Order.Customer/Name"), "$Order/Customer/Name");
    assert_eq!(Engine::default().check("Order./Name", Type::Unknown).diagnostics[0].fix, None);
}

#[test]
fn a_space_before_the_arguments_changes_no_mistake() {
    assert_eq!(fixed("total/abs (2)"), "total div abs (2)");
}

#[test]
fn a_spelled_date_may_be_in_lower_case() {
    let read = |text: &str| Zone::UTC.parse_moment(text).unwrap();
    assert_eq!(read("2027-10-1t2:30 utc"), read("2027-10-01T02:30Z"));
}

#[test]
fn a_name_in_a_schema_cannot_break_a_message() {
    let schema: Schema = serde_json::from_str(r#"{"variables": {"a": "B\n\u001b"}}"#).unwrap();
    let found = Engine::new(schema).check("$a", Type::Boolean).diagnostics;
    assert!(found[0].message.contains(r"`B\n\u{1b}`"), "{found:?}");
}

#[test]
fn mistakes_keep_their_places_after_a_faulty_escape() {
    let file = "workflow = 'W'\ntimers.a.at = \"\"\"\n\\$a +\n 1 == 2\"\"\"";
    let document = Loader::new(&Engine::default()).text(file);
    let found = document.diagnostics.iter().find(|found| found.message.contains("`==`")).unwrap();
    assert_eq!(found.span.of(file), "==");
}

#[test]
fn nothing_is_completed_inside_an_escape() {
    let file = r#"timers.a.at = "addDays(\u0020""#;
    let document = Document::new(file, Language::Timers, &Engine::default(), None);
    let after = file.len() - 1;
    assert_eq!(document.complete(after - 2, None).items, []);
    assert!(!document.complete(after, None).items.is_empty());
}
