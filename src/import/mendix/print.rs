//! Writes a project as an outline, which `import::outline` reads.

use std::collections::BTreeMap;
use std::io;

use indexmap::IndexMap;
use serde::Serialize;

use super::contents::{Contents, UnitKind};
use super::element::Element;
use super::finding::Finding;
use super::workflow::{self, FlatWorkflow, TimerRecurrence, WorkflowStep};
use super::{schedule, system};
use crate::expr::schema::{Schema, Type};
use crate::timer::{Kind, ModelActivity, ScheduledEvent, WorkflowModel};

#[derive(Default, Serialize)]
struct ProjectOutline<'a> {
    mendix: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    damage: Vec<String>,
    schema: Option<&'a Schema>,
    workflows: Vec<OutlineWorkflow>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    models: BTreeMap<String, WorkflowModel>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    scheduled_events: BTreeMap<String, ScheduledEvent>,
}

#[derive(Default, Serialize)]
struct OutlineWorkflow {
    workflow: String,
    zone: Option<String>,
    paths: Vec<Vec<String>>,
    variables: IndexMap<String, Type>,
    timers: IndexMap<String, OutlineTimer>,
}

#[derive(Default, Serialize)]
struct OutlineTimer {
    caption: Option<String>,
    kind: Kind,
    attached_to: Option<String>,
    interrupting: Option<bool>,
    at: Option<String>,
    cycle: Option<String>,
    repeat: Option<TimerRecurrence>,
}

pub(super) fn outline(
    contents: &Contents,
    schema: Option<&Schema>,
    mut damage: Vec<Finding>,
) -> io::Result<String> {
    let mendix = contents.storage.version.as_deref().unwrap_or("unknown");
    let mut outline = ProjectOutline { mendix, schema, ..ProjectOutline::default() };
    let mut excluded = Vec::new();
    for unit in contents.of_kind(UnitKind::Workflow) {
        contents.read_even_if_excluded(unit, &mut damage, |root| {
            let name = unit.qualify(root.text("Name"));
            match root.is("Excluded") {
                true => excluded.push((model(&name, root), name)),
                false => outline.add_workflow(name, root),
            }
        });
    }
    let zone = schedule::server_zone(contents);
    for unit in contents.of_kind(UnitKind::ScheduledEvent) {
        contents.read(unit, &mut damage, |root| {
            outline.add_event(unit.qualify(root.text("Name")), root, zone.as_deref());
        });
    }
    // An excluded document may have the name of another.
    for (model, name) in excluded {
        if !outline.models.contains_key(&name) && !outline.scheduled_events.contains_key(&name) {
            outline.models.insert(name.clone(), model);
            outline.workflows.push(OutlineWorkflow { workflow: name, ..Default::default() });
        }
    }
    let has_instances = |name: &str| outline.models.get(name).is_some_and(|model| !model.excluded);
    outline.workflows.sort_by_cached_key(|it| (!has_instances(&it.workflow), it.workflow.clone()));
    let damage = damage.into_iter().flat_map(|finding| finding.diagnostics);
    outline.damage = damage.map(|found| found.message).collect();
    toml::to_string(&outline).map_err(io::Error::other)
}

impl ProjectOutline<'_> {
    fn add_workflow(&mut self, name: String, workflow: Element<'_>) {
        let FlatWorkflow { steps, paths, .. } = FlatWorkflow::of(workflow);
        let timers = || steps.iter().filter(|step| step.due().is_some());
        // Without the project's schema nothing describes System's entities, so they stay on trust.
        let ty = |entity| self.schema.map_or(Type::Unknown, |_| system::object(entity));
        let added = timers().flat_map(WorkflowStep::variables);
        let added = [("WorkflowInstance", "Workflow")].into_iter().chain(added);
        let variables = [workflow::context(workflow)].into_iter();
        let variables = variables.chain(added.map(|(name, entity)| (name, ty(entity))));
        let variables = variables.map(|(name, ty)| (name.to_owned(), ty)).collect();

        let mut model = model(&name, workflow);
        model.activities = steps.iter().map(|step| activity(step, &steps)).collect();
        for timer in timers() {
            let Some(task) = timer.position.task.map(|task| &steps[task]) else { continue };
            model.parent_tasks.insert(timer.name.clone(), task.name.clone());
            let due = || task.element.first_text(&["DueDate"]).unwrap_or("empty").to_owned();
            model.due_dates.entry(task.name.clone()).or_insert_with(due);
        }
        let timers = timers().map(|step| (step.name.clone(), timer(step, &steps))).collect();
        self.models.insert(name.clone(), model);
        self.workflows.push(OutlineWorkflow {
            workflow: name,
            zone: None,
            paths,
            variables,
            timers,
        });
    }

    fn add_event(&mut self, name: String, event: Element<'_>, server_zone: Option<&str>) {
        let (zone, schedule) =
            (schedule::zone(event, server_zone), schedule::of(event, server_zone));
        let words = schedule.as_ref().map_or("at no known time", |schedule| &schedule.words);
        let described = ScheduledEvent {
            microflow: event.text("Microflow").to_owned(),
            schedule: format!("{words}{}", if zone.is_none() { ", server time" } else { "" }),
            enabled: event.is("Enabled"),
            on_overlap: event.first_text(&["OnOverlap"]).map(str::to_owned),
            error: schedule.as_ref().err().cloned(),
        };
        let timer = schedule.ok().map(|schedule| {
            let cycle = Some(schedule.cycle);
            ("start".to_owned(), OutlineTimer { kind: Kind::Start, cycle, ..Default::default() })
        });
        self.scheduled_events.insert(name.clone(), described);
        self.workflows.push(OutlineWorkflow {
            workflow: name,
            zone: zone.filter(|_| timer.is_some()).map(str::to_owned),
            timers: timer.into_iter().collect(),
            ..OutlineWorkflow::default()
        });
    }
}

fn model(name: &str, workflow: Element<'_>) -> WorkflowModel {
    let context = match workflow::context(workflow) {
        (_, Type::Object(entity)) => entity.to_string(),
        _ => String::new(),
    };
    let (id, excluded) = (workflow::id_or(workflow, name), workflow.is("Excluded"));
    WorkflowModel { id, context, excluded, ..WorkflowModel::default() }
}

fn activity(step: &WorkflowStep<'_>, steps: &[WorkflowStep<'_>]) -> ModelActivity {
    ModelActivity {
        id: step.id(),
        name: step.name.clone(),
        caption: step.element.first_text(&["Caption"]).map(str::to_owned),
        kind: step.element.kind().to_owned(),
        interrupting: step.interrupts(),
        parent: step.position.parent.map(|parent| steps[parent].id()),
        flow: step.position.flow.to_string(),
        outcomes: step.outcomes().map(|(id, _)| id).collect(),
        target: step.target().map(str::to_owned),
    }
}

fn timer(step: &WorkflowStep<'_>, steps: &[WorkflowStep<'_>]) -> OutlineTimer {
    let host = step.position.parent.filter(|_| step.kind == Kind::Boundary);
    OutlineTimer {
        caption: step.element.first_text(&["Caption"]).map(str::to_owned),
        kind: step.kind,
        attached_to: host.map(|host| steps[host].name.clone()),
        interrupting: step.interrupts().then_some(true),
        at: step.due().map(str::to_owned),
        cycle: None,
        repeat: step.recurrence(),
    }
}
