//! The API that hosts use.

use chrono::{DateTime, Datelike, Utc};
use duetime::eval::{Input, Inputs};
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
#[cfg(feature = "cli")]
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

#[test]
fn threads_share_an_adaptive_expression_over_more_shapes_than_it_keeps() {
    let source = (0..10).map(|n| format!("$m{n}")).collect::<Vec<_>>().join(" + ");
    let sum = &Engine::default().compile_adaptive(&source).unwrap();
    std::thread::scope(|scope| {
        for start in [0, 100, 200] {
            scope.spawn(move || {
                for halves in (start..start + 300_u32).map(|bits| bits * 2) {
                    let input = |n: u32| match halves >> n & 1 {
                        0 => Input::Integer(1),
                        _ => Input::Decimal("0.5".parse().unwrap()),
                    };
                    let inputs: Vec<Input<'_>> = (0..10).map(input).collect();
                    let value = sum
                        .eval(&Inputs(inputs.iter().cloned().map(Ok)), now(), &Zone::UTC)
                        .unwrap();
                    let want = 10.0 - f64::from(halves.count_ones()) / 2.0;
                    assert_eq!(value.to_string(), want.to_string());
                }
            });
        }
    });
}

#[test]
fn a_host_hands_over_one_value_for_each_read() {
    let source = "if $o != empty and $o/due != empty then addDays($o/due, $n) else empty";
    let due = Engine::default().compile_adaptive(source).unwrap();
    let reads: Vec<_> = due.reads().map(|read| (read.to_string(), read.is_whole)).collect();
    assert_eq!(reads, [("$o".into(), false), ("$o/due".into(), true), ("$n".into(), true)]);
    let inputs = [Input::Object(""), Input::Text("2027-03-01"), Input::Integer(2)];
    let value = due.eval(&Inputs(inputs.iter().cloned().map(Ok)), now(), &Zone::UTC).unwrap();
    assert_eq!(value.to_string(), "2027-03-03T00:00:00.000Z");
    let error =
        due.eval(&Inputs(inputs[..2].iter().cloned().map(Ok)), now(), &Zone::UTC).unwrap_err();
    assert_eq!(
        error.to_string(),
        "`$n` in the context cannot be read: the host gave no value for it"
    );
}

#[test]
fn a_dynamic_function_gives_the_type_that_it_declares() {
    let first = |arguments: &[Value]| match &arguments[0] {
        Value::Empty => Err("nothing came"),
        given => Ok(given.clone()),
    };
    let engine = sales()
        .dynamic_function("status", [Type::String], Type::Enumeration("Sales.Status".into()), first)
        .dynamic_function("moment", [Type::String], Type::DateTime, first)
        .dynamic_function("whole", [Type::Decimal], Type::Integer, first)
        .dynamic_function("order", [Type::Integer], Type::any_object(), first)
        .dynamic_function("any", [Type::Unknown], Type::Unknown, first);
    for (source, want) in [
        ("status('Paid') = Sales.Status.Paid", "Boolean true"),
        ("moment('2027-03-01')", "DateTime 2027-03-01T00:00:00.000Z"),
        ("whole(2.0) + 1", "Integer 3"),
        ("any(true) and any('a') = 'a'", "Boolean true"),
        ("whole(2.5)", "error: `whole` failed: it should give an Integer, but gave `2.5`"),
        ("order(1)", "error: `order` failed: it should give an object, but gave `1`"),
        ("moment(empty)", "error: `moment` failed: nothing came"),
    ] {
        assert_eq!(outcome(&engine, source, "{}"), want);
    }
}

#[test]
fn an_expression_knows_whether_it_reads_the_clock() {
    for (source, reads_clock) in [
        ("[%CurrentDateTime%]", true),
        ("if $Late then [%BeginOfCurrentWeekUTC%] else empty", true),
        ("parseDateTimeUTC($Text, 'yy')", true),
        ("[%CurrentUser%] != empty", false),
        ("'[%CurrentDateTime%]' + $parseDateTime", false),
        ("addDays(dateTime(2027), round(random()))", false),
    ] {
        let compiled = Engine::default().compile_adaptive(source).unwrap();
        assert_eq!(compiled.reads_clock(), reads_clock, "{source}");
    }
}
