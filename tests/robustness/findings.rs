//! The right answers to inputs that once broke a property or passed a limit.

use duetime::api::{Kept, Query, Session, Unit};
use duetime::ide::{Document, Language};
use duetime::import::Loader;
use duetime::runtime::{Command, EventKind, Runtime, Variables};
use duetime::{Engine, Instant, Json, Limits, Schema, Type, Value, Zone};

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
fn a_fix_offers_only_names_that_an_expression_can_hold() {
    let schema = r#"{"variables": {"o": "O", "due-date": "DateTime"}, "constants": {"M.a-b": "String"},
        "entities": {"O": {"order-status": "M.S"}}, "enumerations": {"M.S": ["in-progress"]}}"#;
    let engine = Engine::new(serde_json::from_str::<Schema>(schema).unwrap());
    for source in
        ["a.5b/Name", "o.5", "$o.5", "$due_date", "$o/order_status", "@M.a_b", "M.S.in_progress"]
    {
        assert_eq!(engine.check(source, Type::Unknown).diagnostics[0].fix, None, "{source}");
    }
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

#[test]
fn work_counts_for_the_instance_whatever_types_the_context_has() {
    let timer =
        r#"{ attached_to = "a", after = "P1D", until = "pow(length('ab' + $Day), 5000) < 0" }"#;
    let file = format!("workflow = 'W'\ntimers.t = {timer}\ntimers.u = {timer}");
    // `$Day` is compiled as a String, so a number makes the timer compile its expression again.
    for context in [r#"{"Day": "1"}"#, r#"{"Day": 1}"#] {
        let limits = Limits::DEFAULT.with("instance_work", 1_000).unwrap();
        let (mut runtime, mut reasons) = (Runtime::with_limits(limits), Vec::new());
        let mut workflows = Loader::new(&Engine::default()).text(&file).into_workflows().unwrap();
        runtime.deploy(workflows.remove(0), Instant(0), |_| {});
        let start = Command::start_with("i", Variables::parse(context).unwrap());
        for command in [start, Command::enter("i", "a")] {
            _ = runtime.apply(&command, Instant(0), |event| {
                if let EventKind::Failed { reason, .. } = &event.kind {
                    reasons.push(reason.to_string());
                }
            });
        }
        assert!(reasons.concat().contains("1000 steps together"), "{context}: {reasons:?}");
    }
}

#[test]
fn a_text_that_cannot_be_read_spoils_no_later_evaluation() {
    let (session, query) = (Session::new(Unit::Utf16, || Instant(0)), r#"{"text": "$a"}"#);
    let rule = session.prepare(&Query::parse(query).unwrap()).unwrap().rule().unwrap();
    let kept = Kept::default();
    let eval = |byte| rule.eval_kept(&kept, Zone::UTC, &[0, 6, 1, 0, 0, 0, byte], Value::clone);
    assert!(eval(0xFF).is_err());
    assert_eq!(eval(b'x').unwrap(), Value::String("x".into()));
}

/// If any level were read twice, this would never end.
#[test]
fn a_formula_that_is_never_closed_is_read_once() {
    let words = "if,if a then,if a then b else,a ?,a ? b :,not,empty,-,f,a.f,a or,a =,\
                 get or else,date and time,is defined";
    for first in words.split(',') {
        for second in words.split(',') {
            let formula = format!("{first} ({second} (").repeat(15);
            let bpmn = format!(
                "<timerEventDefinition><timeDate>={formula}</timeDate></timerEventDefinition>"
            );
            let document = Loader::new(&Engine::default()).text(&bpmn);
            assert!(!document.diagnostics.is_empty(), "{formula}");
        }
    }
}

#[test]
fn a_name_with_a_dot_has_one_colour_where_its_quotes_are_missing() {
    let file = "timers.a.at = 1-Sales.Paid";
    let document = Document::new(file, Language::Timers, &Engine::default(), None);
    let parts: Vec<_> = document.highlights().iter().map(|part| part.span.of(file)).collect();
    assert_eq!(parts, ["timers", "a", "at", "1", "-", "Sales.Paid"]);
}
