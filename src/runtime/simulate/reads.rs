//! What a timer reads from a context.

use crate::timer::{Portion, Timer, Trigger};

/// The variable whose members a `${name}` may name alone.
pub(super) const WORKFLOW_CONTEXT: &str = "WorkflowContext";

/// Each value that a timer reads, as the paths of keys where that is looked for.
pub(super) fn reads(timer: &Timer) -> Vec<Vec<Vec<String>>> {
    let own_part = timer.of.as_ref().and_then(|of| match &of.part {
        Portion::After(trigger) | Portion::Before(trigger) => Some(trigger),
        Portion::Share(_) => None,
    });
    let templates =
        [&timer.trigger].into_iter().chain(own_part).filter_map(|trigger| match trigger {
            Trigger::Template(template) => Some(template),
            _ => None,
        });
    let conditions = [&timer.until, &timer.pause_while].into_iter().flatten();
    let expressions = conditions.chain(timer.origin().map(|(_, origin)| origin));
    let calendar = timer.calendar_choice.iter().flat_map(|choice| choice.paths());
    let exact = expressions.flat_map(|expression| expression.reads());
    let exact = exact.map(|read| vec![read.path.into_iter().map(str::to_owned).collect()]);
    let named = templates.flat_map(|template| template.paths()).chain(calendar).map(|path| {
        let path: Vec<String> = path.iter().map(|key| key.to_string()).collect();
        vec![path.clone(), [vec![WORKFLOW_CONTEXT.to_owned()], path].concat()]
    });
    exact.chain(named).collect()
}
