//! Writes a project as an outline, which `import::outline` reads.

use indexmap::IndexMap;
use serde::Serialize;

use super::element::Element;
use super::system;
use super::workflow::{self, FlatWorkflow, Recurrence, WorkflowStep};
use crate::expr::schema::{Schema, Type};
use crate::timer::Kind;

#[derive(Serialize)]
pub(super) struct Outline<'a> {
    pub mendix: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub damage: Vec<String>,
    pub schema: Option<&'a Schema>,
    pub workflows: Vec<OutlineWorkflow>,
}

#[derive(Serialize)]
pub(super) struct OutlineWorkflow {
    pub workflow: String,
    paths: Vec<Vec<String>>,
    variables: IndexMap<String, Type>,
    timers: IndexMap<String, OutlineTimer>,
}

#[derive(Serialize)]
struct OutlineTimer {
    caption: Option<String>,
    kind: Kind,
    attached_to: Option<String>,
    interrupting: Option<bool>,
    at: String,
    repeat: Option<Recurrence>,
}

impl OutlineWorkflow {
    /// Without the project's schema nothing describes the System entities, so they stay on trust.
    pub fn of(name: String, workflow: Element<'_>, has_schema: bool) -> Self {
        let FlatWorkflow { steps, paths, .. } = FlatWorkflow::of(workflow);
        let timers = || steps.iter().filter(|step| step.due().is_some());
        let own = timers().flat_map(|timer| timer.variables).flatten();
        let own =
            [("WorkflowInstance", "Workflow")].into_iter().chain(own).map(|(name, entity)| {
                (name, if has_schema { system::object(entity) } else { Type::Unknown })
            });
        let variables = [workflow::context(workflow)].into_iter().chain(own);
        let variables = variables.map(|(name, ty)| (name.to_owned(), ty)).collect();
        let timers = timers().map(|step| (step.name.clone(), timer(step))).collect();
        Self { workflow: name, paths, variables, timers }
    }
}

fn timer(step: &WorkflowStep<'_>) -> OutlineTimer {
    OutlineTimer {
        caption: step.element.first_text(&["Caption"]).map(str::to_owned),
        kind: step.kind,
        attached_to: step.host.clone(),
        interrupting: step.interrupts().then_some(true),
        at: step.due().unwrap_or_default().to_owned(),
        repeat: step.recurrence(),
    }
}
