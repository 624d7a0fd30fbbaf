//! The one compiler from definitions to workflows.

mod compiler;
mod follower;
mod foreign;
mod review;
mod site;
mod trigger;

use foldhash::HashSet;

pub use site::{Compiled, Expects, Site};

use super::definition::WorkflowDefinition;
use super::text::{Keyed, SourceText};
use super::workflow::Workflow;
use crate::Engine;
use compiler::{Compiler, duplicate};

/// Checks and compiles the workflows of one file, and marks the timers that are faulty.
pub fn compile(definitions: &mut [WorkflowDefinition], engine: &Engine) -> Compiled {
    let mut compiled = Compiled::default();
    let mut names = HashSet::default();
    for (index, definition) in definitions.iter_mut().enumerate() {
        if !names.insert(definition.name.as_str().to_owned()) {
            compiled.diagnostics.push(duplicate("workflow", &definition.name));
        }
        compiled.diagnostics.append(&mut definition.warnings);
        let timers = Compiler::new(definition, index, engine, &mut compiled).timers();
        compiled.diagnostics.extend(review::review(definition, &timers));
        for (stated, timer) in definition.timers.iter_mut().zip(&timers) {
            stated.faulty = timer.is_none();
            if let Some(follower) = timer.as_ref().filter(|timer| timer.of.is_some()) {
                let host =
                    follower.attached_to.as_ref().map(|it| SourceText::verbatim(it.as_str(), 0));
                stated.attached_to = host.map(|value| Keyed { value, ..Keyed::default() });
                stated.kind = follower.kind;
            }
        }
        let (name, steps) = (definition.name.as_str(), definition.steps.clone());
        let timers = timers.into_iter().flatten().collect();
        let mut workflow = Workflow::new(name, definition.zone, steps, timers);
        workflow.caption = definition.caption.clone();
        workflow.model = definition.model.clone();
        workflow.is_scheduled_event = definition.scheduled_event.is_some();
        let sound = definition.timers.iter().filter(|timer| !timer.faulty);
        workflow.stated = sound.map(|it| serde_json::to_string(it).unwrap_or_default()).collect();
        compiled.workflows.push(workflow);
    }
    compiled
}
