//! Every kind of context gives the same values, and the same clear errors.

use std::cell::RefCell;
use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use duetime::{Engine, Json, Lazy, Resolver, Serde, Type, Value, Zone};
use serde::Serialize;

use crate::{now, outcome, sales};

#[test]
fn numbers_never_pass_through_a_float() {
    let context = r#"{"WorkflowContext": {"Total": 0.1234567890123456789012345678901234567891, "Quantity": 9007199254740993}}"#;
    assert_eq!(
        outcome(&sales(), "$WorkflowContext/Total", context),
        "Decimal 0.1234567890123456789012345678901234567891"
    );
    assert_eq!(outcome(&sales(), "$WorkflowContext/Quantity", context), "Integer 9007199254740993");
    assert_eq!(
        outcome(&sales(), "$WorkflowContext/Total", r#"{"WorkflowContext": {"Total": "1e2"}}"#),
        "Decimal 100"
    );
}

#[test]
fn a_wrong_type_names_its_path_what_was_expected_and_what_was_found() {
    let wrong = |member: &str, json: &str| {
        outcome(
            &sales(),
            &format!("$WorkflowContext/{member}"),
            &format!(r#"{{"WorkflowContext": {{"{member}": {json}}}}}"#),
        )
    };
    insta::assert_snapshot!(
        [
            wrong("Quantity", "1.5"),
            wrong("Quantity", "\"3\""),
            wrong("isVIPUser", "1"),
            wrong("Total", "[1]"),
            wrong("Due", "\"01/02/2027\""),
            wrong("Due", "\"soon\""),
            wrong("Status", "\"Payed\""),
            wrong("Status", "\"Other.Kind.Paid\""),
            outcome(&sales(), "$WorkflowContext/Note", r#"{"WorkflowContext": 7}"#),
            outcome(&sales(), "$Lines", r#"{"Lines": [1]}"#),
            outcome(&sales(), "1", "[]"),
            outcome(&sales(), "1", "{\n\"a\": tru}"),
        ]
        .join("\n")
    );
}

#[test]
fn keys_that_are_not_read_are_ignored() {
    let context =
        r#"{"Other": [1, {"a": null}], "WorkflowContext": {"Due": false, "Note": "\u00e9"}}"#;
    assert_eq!(outcome(&sales(), "$WorkflowContext/Note", context), "String é");
}

#[test]
fn a_date_without_an_offset_is_read_in_the_zone() {
    let due = sales().compile("$WorkflowContext/Due", Type::DateTime).unwrap();
    let value = due.eval(
        &Json(r#"{"WorkflowContext": {"Due": "2027-07-01"}}"#),
        now(),
        &chrono_tz::Europe::Amsterdam.into(),
    );
    assert_eq!(value.unwrap().to_string(), "2027-06-30T22:00:00.000Z");
}

#[test]
fn without_a_schema_types_come_from_the_values() {
    let context = r#"{"n": 2, "x": 2.5, "s": "Paid", "a": "2027-01-01T10:00+05:00", "b": "2027-01-01T06:00Z", "l": [{}, {}], "@M.C": 3}"#;
    for (source, want) in [
        ("$n * @M.C", "Integer 6"),
        ("$n * $x", "Decimal 5"),
        ("$s + $n", "String Paid2"),
        ("$s = Sales.Status.Paid", "Boolean true"),
        ("if $n > 1 then $s else Sales.Status.Open", "Enumeration Sales.Status.Paid"),
        ("$a", "String 2027-01-01T10:00+05:00"),
        ("max($a, $b)", "DateTime 2027-01-01T06:00:00.000Z"),
        ("$a < $b", "Boolean true"),
        ("length($l) + length($s) + length($missing)", "Integer 6"),
        ("$missing = $absent", "Boolean true"),
        ("$missing + 1", "error: `$missing` is empty"),
    ] {
        assert_eq!(outcome(&Engine::default(), source, context), want, "{source}");
    }
}

#[test]
fn objects_are_the_same_by_id_or_else_by_their_members() {
    let same = |one: &str, other: &str| {
        outcome(&Engine::default(), "$a = $b", &format!(r#"{{"a": {one}, "b": {other}}}"#))
    };
    assert_eq!(same(r#"{"id": 1, "x": 1}"#, r#"{"id": 1}"#), "Boolean true");
    assert_eq!(same(r#"{"id": 1}"#, r#"{"id": 2}"#), "Boolean false");
    assert_eq!(same(r#"{"x": 1, "y": 2}"#, r#"{"y":2,"x":1}"#), "Boolean true");
    assert_eq!(same(r#"[{"x": 1}]"#, r#"[{"x": 2}]"#), "Boolean false");
}

#[test]
fn names_in_a_schema_need_no_module() {
    let schema = r#"{"variables": {"o": "Order"}, "entities": {"Order": {"Status": "Status", "Buyer": "Customer"}, "Customer": {"Name": "String"}},
        "enumerations": {"Status": ["Paid"]}, "constants": {"Days": "Integer"}}"#;
    let engine = Engine::new(serde_json::from_str::<duetime::Schema>(schema).unwrap());
    let context = r#"{"o": {"Status": "Paid", "Buyer": {"Name": "Ada"}}, "@Days": 2}"#;
    assert_eq!(
        outcome(&engine, "$o/Status = Status.Paid and $o/Status = Sales.Status.Paid", context),
        "Boolean true"
    );
    assert_eq!(
        outcome(
            &engine,
            "$o/Buyer/Name + $o/Sales.Buyer/Sales.Customer/Name + @Sales.Days",
            context
        ),
        "String AdaAda2"
    );
}

#[test]
fn a_struct_reads_as_its_json_would() {
    #[derive(Serialize)]
    enum Status {
        Paid,
    }
    #[derive(Serialize)]
    struct Data {
        due: DateTime<Utc>,
        price: f64,
        weight: f32,
        big: u64,
        status: Status,
        note: Option<String>,
        lines: Vec<BTreeMap<&'static str, u8>>,
        pair: (char, ()),
    }
    let lines = vec![BTreeMap::from([("n", 1)])];
    let data = Data {
        due: now().into(),
        price: 19.99,
        weight: 0.1,
        big: u64::MAX,
        status: Status::Paid,
        note: None,
        lines,
        pair: ('a', ()),
    };
    let json = serde_json::to_string(&data).unwrap();
    for source in [
        "addDays($due, 1)",
        "$price + $weight + $big",
        "$status = M.Status.Paid",
        "$note",
        "$lines",
        "length($lines) + length($pair)",
    ] {
        let direct = Engine::default().eval(source, &Serde(&data), now(), &Zone::UTC).unwrap();
        assert_eq!(
            direct,
            Engine::default().eval(source, &Json(&json), now(), &Zone::UTC).unwrap(),
            "{source}"
        );
    }
}

#[test]
fn a_resolver_is_asked_only_for_what_is_reached_and_only_once() {
    struct Log(RefCell<Vec<String>>);
    impl Resolver for Log {
        fn resolve(
            &self,
            path: &[&str],
        ) -> Result<Value, Box<dyn std::error::Error + Send + Sync>> {
            self.0.borrow_mut().push(path.join("/"));
            match path {
                [_, "isVIPUser"] => Ok(true.into()),
                [_, "Quantity"] => Ok(4.into()),
                _ => Err("the database is down".into()),
            }
        }
    }
    let log = Log(RefCell::default());
    let eval = |source| {
        sales().compile(source, Type::Unknown).unwrap().eval(&Lazy(&log), now(), &Zone::UTC)
    };
    let source = "if $WorkflowContext/isVIPUser then $WorkflowContext/Quantity * \
                  $WorkflowContext/Quantity else @Sales.GraceDays";
    assert_eq!(eval(source).unwrap(), Value::Integer(16));
    assert_eq!(*log.0.borrow(), ["WorkflowContext/isVIPUser", "WorkflowContext/Quantity"]);
    assert_eq!(
        eval("@Sales.GraceDays").unwrap_err().to_string(),
        "`@Sales.GraceDays` in the context cannot be fetched: the database is down"
    );
}

#[test]
fn the_second_of_two_contexts_replaces_whole_variables() {
    let both = (Json(r#"{"a": {"x": "1", "y": "2"}, "b": "3"}"#), Json(r#"{"a": {"x": "4"}}"#));
    let joined = Engine::default().compile("$a/x + $a/y + $b", Type::String).unwrap();
    assert_eq!(joined.eval(&both, now(), &Zone::UTC).unwrap(), "43".into());
}

#[test]
fn many_members_are_all_found() {
    let source = (0..40).map(|n| format!("$o/m{n}")).collect::<Vec<_>>().join(" + ");
    let members: BTreeMap<String, i64> = (0..50).map(|n| (format!("m{n}"), n)).collect();
    assert_eq!(
        outcome(&Engine::default(), &source, &serde_json::json!({"o": members}).to_string()),
        "Integer 780"
    );
}

#[test]
fn untyped_strings_that_read_as_numbers_are_not_guessed_at() {
    let context = r#"{"a": "100.00", "b": "99.50", "c": "100.0", "n": "12", "m": "012", "w": "x"}"#;
    let outcome = |source| outcome(&Engine::default(), source, context);
    for source in [
        "$a > $b",
        "$n <= ($a)",
        "$a = $c",
        "$a + $b",
        "$n + $b + ' EUR'",
        "$a + 1",
        "1 - 2 + $b",
        "$n + $none + $b",
        "(if true then $a else $n) + $b",
    ] {
        let found = outcome(source);
        assert!(found.contains("declare them as Decimal or String"), "{source}: {found}");
    }
    for (source, want) in [
        ("$b > $n", "Boolean true"),
        ("$a < $w", "Boolean true"),
        ("$a = $b or $n = $m", "Boolean false"),
        ("1 + 2 + $n + $m", "String 312012"),
        ("$a + ' ' + $b", "String 100.00 99.50"),
        ("'' + $a + $b", "String 100.0099.50"),
        ("$a + $b + $w", "String 100.0099.50x"),
        ("toString($a) > toString($b)", "Boolean false"),
        ("parseDecimal($a) > parseDecimal($b)", "Boolean true"),
        ("if false then $a + $b else ''", "String "),
    ] {
        assert_eq!(outcome(source), want, "{source}");
    }
}
