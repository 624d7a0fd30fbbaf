//! Checks a workflow's expressions, and a scheduled event's schedule.

use super::checker::DocumentChecker;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::expr::schema::Type;
use crate::import::codes::unusable_schedule;
use crate::import::mendix::element::Element;
use crate::import::mendix::schedule;
use crate::import::mendix::workflow::{FlatWorkflow, TimerRecurrence, context};
use crate::timer::codes::INVALID_COUNT;

pub(super) fn check(workflow: Element<'_>, checker: &mut DocumentChecker<'_>) {
    let (name, ty) = context(workflow);
    checker.variables.define(name, ty);
    checker.define_system("WorkflowInstance", "Workflow");
    checker.activity(workflow, Type::Unknown, || None);
    let mark = checker.variables.mark();
    for step in FlatWorkflow::of(workflow).steps {
        checker.variables.rewind(mark);
        for (variable, entity) in step.variables() {
            checker.define_system(variable, entity);
        }
        let outcomes = step.element.children("Outcomes").map(|outcome| match outcome.kind() {
            "BooleanConditionOutcome" => "true",
            "EnumerationValueConditionOutcome" => outcome.text("Value"),
            _ => "",
        });
        checker.decision(step.element, outcomes, || Some(step.name.clone()));
        if let Some(TimerRecurrence { interval, every, max }) = step.recurrence()
            && interval.min(max) < 1
        {
            let text = format!("every {every}, {max} in all");
            let message = "a timer's interval and its number of occurrences must be at least 1";
            let error = Diagnostic::new(
                &INVALID_COUNT,
                0..text.len(),
                message,
                "raise it, or let it fire once",
            );
            let finding =
                checker.finding(step.element, Some(step.name), "Recurrence", &text, vec![error]);
            checker.checked.findings.push(finding);
        }
    }
}

pub(super) fn check_event(
    event: Element<'_>,
    zone: Option<&str>,
    checker: &mut DocumentChecker<'_>,
) {
    if let Err(cause) = schedule::of(event, zone) {
        let warning = unusable_schedule(event.text("Name"), &cause, Span::default());
        checker.checked.findings.push(checker.finding(event, None, "Schedule", "", vec![warning]));
    }
}
