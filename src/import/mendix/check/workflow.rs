//! Checks a workflow's expressions.

use super::checker::DocumentChecker;
use crate::base::diagnostic::Diagnostic;
use crate::expr::schema::Type;
use crate::import::mendix::element::Element;
use crate::import::mendix::workflow::{FlatWorkflow, Recurrence, context};
use crate::timer::codes::INVALID_COUNT;

pub(super) fn check(workflow: Element<'_>, checker: &mut DocumentChecker<'_>) {
    let (name, ty) = context(workflow);
    checker.variables.define(name, ty);
    checker.define_system("WorkflowInstance", "Workflow");
    checker.activity(workflow, Type::Unknown, || None);
    let mark = checker.variables.mark();
    for step in FlatWorkflow::of(workflow).steps {
        checker.variables.rewind(mark);
        for (variable, entity) in step.variables.into_iter().flatten() {
            checker.define_system(variable, entity);
        }
        let decided_on = match step.element.children("Outcomes").next().map(Element::kind) {
            Some("BooleanConditionOutcome") => Type::Boolean,
            Some("EnumerationValueConditionOutcome") => Type::any_enumeration(),
            _ => Type::Unknown,
        };
        checker.activity(step.element, decided_on, || Some(step.name.clone()));
        if let Some(Recurrence { interval, every, max }) = step.recurrence()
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
            checker.report(Some(step.name), "Recurrence", &text, vec![error]);
        }
    }
}
