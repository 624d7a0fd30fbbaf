//! The API that hosts use.

use chrono::{DateTime, Datelike, Utc};
use duetime::syntax::ExprKind;
use duetime::{Decimal, Engine, Json, Type, Value, Zone};

use crate::{now, outcome, sales};

#[test]
fn one_expression_serves_many_threads() {
    let double = sales().compile("$WorkflowContext/Quantity * 2", Type::Integer).unwrap();
    std::thread::scope(|scope| {
        for quantity in 0..4 {
            let double = &double;
            scope.spawn(move || {
                let context = serde_json::json!({"WorkflowContext": {"Quantity": quantity}});
                assert_eq!(
                    double.eval(&context, now(), &Zone::UTC).unwrap(),
                    Value::Integer(quantity * 2)
                );
            });
        }
    });
}

#[test]
fn a_bound_context_serves_its_own_expression_only() {
    let [one, other] = ["$a + 1", "$b + 1"]
        .map(|source| Engine::default().compile(source, Type::Integer).unwrap());
    let bound = one.bind(&Json(r#"{"a": 1, "b": 5}"#), &Zone::UTC).unwrap();
    assert_eq!(one.clone().eval(&bound, now(), &Zone::UTC).unwrap(), Value::Integer(2));
    assert_eq!(
        other.eval(&bound, now(), &Zone::UTC).unwrap_err().to_string(),
        "this context was bound for another expression"
    );
}

#[test]
fn an_integer_widens_to_the_expected_decimal() {
    let two = Engine::default().compile("1 + 1", Type::Decimal).unwrap();
    assert_eq!(
        (two.ty(), two.eval(&(), now(), &Zone::UTC).unwrap()),
        (&Type::Decimal, Value::Decimal(2_i64.into()))
    );
}

#[test]
fn host_functions_are_typed_by_their_closures() {
    let engine = Engine::default()
        .function("weekday", |day: DateTime<Utc>| i64::from(day.weekday().number_from_monday()))
        .function("orZero", |number: Option<Decimal>| number.unwrap_or_default())
        .function("lookUp", |key: String| {
            key.parse::<i64>().map(|found| (found > 0).then_some(found))
        });
    for (source, want) in [
        ("weekday([%CurrentDateTime%])", "Integer 5"),
        ("orZero(empty) + orZero(2) + orZero($n)", "Decimal 5"),
        ("lookUp('0')", "Empty empty"),
        ("lookUp('x')", "error: `lookUp` failed: invalid digit found in string"),
        ("weekday($missing)", "error: `weekday` failed: argument 1 is empty"),
        (
            "weekday(1)",
            "error: 1:9: `1` is an Integer, but `weekday` needs a DateTime; count from a date, as \
             in `addDays([%CurrentDateTime%], …)`",
        ),
    ] {
        assert_eq!(outcome(&engine, source, r#"{"n": 3}"#), want);
    }
}

#[test]
fn a_declared_function_checks_but_runs_only_when_supplied() {
    let schema: duetime::Schema =
        toml::from_str("[functions.isHoliday]\nparams = ['DateTime']\nreturns = 'Boolean'")
            .unwrap();
    let (engine, source) = (Engine::new(schema), "isHoliday([%CurrentDateTime%])");
    assert_eq!(engine.check(source, Type::Boolean).diagnostics, []);
    assert_eq!(
        outcome(&engine, source, "{}"),
        "error: `isHoliday` failed: the schema declares it, but this program does not supply it"
    );
    assert_eq!(
        outcome(&engine.function("isHoliday", |_: DateTime<Utc>| true), source, "{}"),
        "Boolean true"
    );
}

#[test]
fn the_tree_has_spans_and_types_and_prints_back() {
    let source = "if $WorkflowContext /Total>.5 then'a''b'+1 else empty";
    let tree = sales().check(source, Type::Unknown).tree;
    assert!(matches!(tree.kind, ExprKind::If(..)));
    assert_eq!(tree.to_string(), "if $WorkflowContext/Total > 0.5 then 'a''b' + 1 else empty");
    let typed: Vec<String> = tree
        .descendants()
        .skip(1)
        .map(|node| format!("{}: {}", node.span.of(source), node.ty))
        .collect();
    let want = [
        "$WorkflowContext /Total>.5: Boolean",
        "$WorkflowContext /Total: Decimal",
        ".5: Decimal",
        "'a''b'+1: String",
        "'a''b': String",
        "1: Integer",
        "empty: Empty",
    ];
    assert_eq!(typed, want);
}

#[test]
fn errors_are_miette_diagnostics_with_their_source() {
    let render = |error: &dyn miette::Diagnostic| {
        let mut text = String::new();
        miette::GraphicalReportHandler::new_themed(miette::GraphicalTheme::none())
            .render_report(&mut text, error)
            .unwrap();
        text
    };
    let compile = sales().compile("addDay($WorkflowContext/Due, 1)", Type::DateTime).unwrap_err();
    let run = sales().eval("1 + $WorkflowContext/Total", &(), now(), &Zone::UTC).unwrap_err();
    insta::assert_snapshot!(render(&compile) + &render(&run));
}
