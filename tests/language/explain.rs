//! The value of each part.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use duetime::{Engine, Json, Type, Value, Zone};

use crate::{now, sales};

const ORDER: &str =
    r#"{"WorkflowContext": {"Total": 1250.5, "Status": "Open", "Due": "2027-03-27T12:00"}}"#;

#[test]
fn the_parts_that_were_reached_make_a_tree() {
    let source = "if not($WorkflowContext/Status = Sales.Status.Paid)\n  and ($WorkflowContext/Note = empty or 1 > 2)\n\
                  then addDays($WorkflowContext/Due, 2 * -1 + 3) else [%CurrentDateTime%]";
    let zone = "Europe/Amsterdam".parse().unwrap();
    let due = sales().compile(source, Type::DateTime).unwrap();
    let bound = due.bind(&Json(ORDER), &zone).unwrap();
    insta::assert_snapshot!(due.explain(&bound, now(), &zone));
}

#[test]
fn a_failure_keeps_the_parts_before_it() {
    let source = "$WorkflowContext/Total * $WorkflowContext/Quantity";
    let why =
        sales().compile(source, Type::Unknown).unwrap().explain(&Json(ORDER), now(), &Zone::UTC);
    assert_eq!(
        why.to_string(),
        "$WorkflowContext/Total → 1250.5\n$WorkflowContext/Quantity → empty\n"
    );
    assert_eq!(why.result.unwrap_err().to_string(), "`$WorkflowContext/Quantity` is empty");
}

#[test]
fn each_part_is_evaluated_once() {
    let calls = Arc::new(AtomicI64::new(1));
    let engine = Engine::default().function("next", move || calls.fetch_add(1, Ordering::Relaxed));
    let sum = engine.compile_adaptive("next() * $n + next()").unwrap();
    let why = sum.explain(&Json(r#"{"n": 10}"#), now(), &Zone::UTC).unwrap();
    let values: Vec<Value> = why.parts.into_iter().map(|part| part.value).collect();
    assert_eq!(values, [12, 10, 1, 10, 2].map(Value::from));
}
