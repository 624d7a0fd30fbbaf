use duetime::schedule::Schedule;
use duetime::timer::Trigger;
use duetime::{Instant, Zone};

use super::{load, marks};

fn resolve(key: &str, text: &str, contexts: &[&str]) -> Result<Option<Schedule>, String> {
    let document = load(&format!("workflow = 'W'\ntimers.t.{key} = '{text}'"));
    let workflows = document.into_workflows().unwrap();
    match &workflows[0].timers()[0].trigger {
        Trigger::Template(template) => template.resolve(contexts, Instant(0), Zone::UTC),
        Trigger::Schedule(schedule) => Ok(Some(schedule.clone())),
        _ => panic!("{text} is an expression"),
    }
}

#[test]
fn names_are_read_from_the_context() {
    let context = r#"{"wait": "PT2H", "n": 2, "order": {"sla": "2 hours"}, "WorkflowContext": {"Hours": 2, "M.A_B": {"Wait": "PT2H"}}}"#;
    for text in [
        "${wait}",
        " #{ wait } ",
        "PT${n}H",
        "${n} hours",
        "${order.sla}",
        "PT${Hours}H",
        "PT${WorkflowContext/Hours}H",
        "${WorkflowContext/M.A_B/M.B/Wait}",
        "${M.A_B/M.B/Wait}",
        "=wait",
        "= duration(wait)",
        "=\"PT2H\"",
        "=duration(\"PT2H\")",
    ] {
        assert_eq!(resolve("after", text, &[context]), Ok("PT2H".parse().ok()), "{text}");
    }
    assert_eq!(resolve("cycle", "R${n}/${wait}", &[context]), Ok("R2/PT2H".parse().ok()));
    assert_eq!(
        resolve("after", "${wait}", &[context, r#"{"wait": "P1D"}"#]),
        Ok("P1D".parse().ok())
    );
}

#[test]
fn a_name_alone_may_be_empty_but_one_inside_text_may_not() {
    assert_eq!(resolve("after", "${wait}", &["{}"]), Ok(None));
    assert_eq!(resolve("after", "${wait}", &[r#"{"wait": null}"#]), Ok(None));
    assert_eq!(resolve("after", "PT${n}H", &["{}"]), Err("the context has no `n`".to_owned()));
}

#[test]
fn a_wrong_value_gives_the_reason() {
    let reason = |context| resolve("after", "${wait}", &[context]).unwrap_err();
    assert!(reason(r#"{"wait": "P1H"}"#).ends_with("did you mean `PT1H`?"));
    assert!(reason(r#"{"wait": "R/P1D"}"#).ends_with("a duration is needed"));
    assert!(reason(r#"{"wait": [1]}"#).ends_with("not a text or a number"));
}

#[test]
fn names_are_checked_against_a_schema() {
    let document = load(
        r#"workflow = "W"
        schema.variables = { WorkflowContext = "Order", wait = "String" }
        schema.entities.Order.Hours = "Integer"
        timers.a.after = "${wait}"
        timers.b.after = "PT${Hours}H"
        timers.c.after = "${WorkflowContext.Days} days"
        "#,
    );
    assert_eq!(marks(&document), [("undeclared-name", "${WorkflowContext.Days} days")]);
}
