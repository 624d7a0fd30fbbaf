//! A workflow's tree of activities, as timers, paths and expressions to check.

use foldhash::HashSet;
use serde::Serialize;

use super::element::Element;
use crate::expr::schema::{Name, Type};
use crate::timer::Kind;

/// An activity or a boundary event.
pub(super) struct WorkflowStep<'a> {
    pub element: Element<'a>,
    /// Unlike any other step's.
    pub name: String,
    /// What it is if it is a timer.
    pub kind: Kind,
    pub position: FlowPosition,
}

/// Where a step stands. The numbers are indexes of steps.
#[derive(Clone, Default)]
pub(super) struct FlowPosition {
    /// The activity whose outcome or boundary event leads here.
    pub parent: Option<usize>,
    /// The id of that outcome or event, or of an event sub-process.
    pub flow: Name,
    /// The nearest user task on whose boundary path it lies.
    pub task: Option<usize>,
    /// Whether it lies on a boundary path of a call to another workflow.
    is_beside_call: bool,
}

/// How a timer repeats.
#[derive(Serialize)]
pub(super) struct TimerRecurrence {
    #[serde(skip)]
    pub interval: i64,
    pub every: String,
    pub max: i64,
}

impl<'a> WorkflowStep<'a> {
    pub fn id(&self) -> String {
        id_or(self.element, &self.name)
    }

    /// Its outcomes with their ids. One without an id is known by its value, or else by its number.
    pub fn outcomes(&self) -> impl Iterator<Item = (String, Element<'a>)> + use<'a> {
        self.element.children("Outcomes").zip(1..).map(|(outcome, number): (_, usize)| {
            let value = match outcome.first_text(&["Value", "Name"]) {
                Some(value) => value[..value.floor_char_boundary(200)].to_owned(),
                None if outcome.kind() == "BooleanConditionOutcome" => {
                    outcome.is("Value").to_string()
                }
                None => number.to_string(),
            };
            (id_or(outcome, &value), outcome)
        })
    }

    /// The name of the activity that it jumps to.
    pub fn target(&self) -> Option<&'a str> {
        self.element.first_text(&["TargetActivity"])
    }

    /// The variables, with their System entities, that the boundary events around it add.
    pub fn variables(&self) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
        let task = self.position.task.map(|_| ("ParentTask", "WorkflowUserTask"));
        let call = self.position.is_beside_call.then_some(("CalledWorkflowInstance", "Workflow"));
        task.into_iter().chain(call)
    }

    /// When it first fires, if it is a timer.
    pub fn due(&self) -> Option<&'a str> {
        timer_key(self.element.kind()).map(|key| self.element.text(key))
    }

    pub fn interrupts(&self) -> bool {
        self.element.kind().starts_with("Interrupting")
            || self.element.kind() == "TimerBoundaryEvent" && self.element.is("IsInterrupting")
    }

    pub fn recurrence(&self) -> Option<TimerRecurrence> {
        let stated = self.element.child("Recurrence").filter(|_| !self.interrupts())?;
        let interval = stated.number("Interval").unwrap_or(1);
        let unit = stated.first_text(&["IntervalType"]).unwrap_or("Minute").to_lowercase();
        let every = format!("{interval} {unit}{}", if interval == 1 { "" } else { "s" });
        Some(TimerRecurrence { interval, every, max: stated.number("MaxExecutions").unwrap_or(1) })
    }
}

/// A workflow, flattened.
#[derive(Default)]
pub(super) struct FlatWorkflow<'a> {
    pub steps: Vec<WorkflowStep<'a>>,
    /// The order of the activities. The first path begins at the workflow's start.
    pub paths: Vec<Vec<String>>,
    names: HashSet<String>,
}

impl<'a> FlatWorkflow<'a> {
    pub fn of(workflow: Element<'a>) -> Self {
        let mut this = Self::default();
        this.branch(workflow, &FlowPosition::default());
        for (sub_process, number) in workflow.children("EventSubProcesses").zip(1..) {
            let name = sub_process.first_text(&["Name"]).map_or(number.to_string(), str::to_owned);
            let flow = id_or(sub_process, &name).into();
            this.branch(sub_process, &FlowPosition { flow, ..FlowPosition::default() });
        }
        this.paths.retain(|path| !path.is_empty());
        this
    }

    /// Follows the flow of a workflow, an outcome or an event. Gives the paths that go on after it.
    fn branch(&mut self, owner: Element<'a>, position: &FlowPosition) -> Vec<usize> {
        let mut open = vec![self.paths.len()];
        self.paths.push(position.parent.iter().map(|&at| self.steps[at].name.clone()).collect());
        for element in owner.children("Flow").flat_map(|flow| flow.children("Activities")) {
            let is_start = element.kind().contains("EventSubProcessStart");
            let kind = if is_start { Kind::EventSubprocess } else { Kind::Standalone };
            let name = (element.first_text(&["Name"]))
                .or(owner.first_text(&["Name"]).filter(|_| is_start))
                .unwrap_or(element.kind());
            let name = self.unique(name.to_owned());
            open.iter().for_each(|&path| self.paths[path].push(name.clone()));
            open.truncate(1);
            let step =
                WorkflowStep { element, name: name.clone(), kind, position: position.clone() };
            let (at, target, mut outcomes) =
                (self.steps.len(), step.target(), step.outcomes().peekable());
            self.steps.push(step);
            self.boundary_events(at);

            if outcomes.peek().is_some() {
                let inside =
                    |id: String| FlowPosition { parent: Some(at), flow: id.into(), ..*position };
                open =
                    outcomes.flat_map(|(id, outcome)| self.branch(outcome, &inside(id))).collect();
            }
            self.paths.extend(target.map(|target| vec![name, target.to_owned()]));
            if matches!(element.kind(), "JumpToActivity" | "EndWorkflowActivity") {
                open.clear();
            }
        }
        open
    }

    fn boundary_events(&mut self, host: usize) {
        let (activity, mut position) =
            (self.steps[host].element, self.steps[host].position.clone());
        position.parent = Some(host);
        position.task = activity.kind().contains("UserTask").then_some(host).or(position.task);
        position.is_beside_call |= activity.kind() == "CallWorkflowActivity";
        for (element, number) in activity.children("BoundaryEvents").zip(1..) {
            let name = self.unique(boundary_name(&self.steps[host].name, element, number));
            position.flow = id_or(element, &name).into();
            self.steps.push(WorkflowStep {
                element,
                name,
                kind: Kind::Boundary,
                position: position.clone(),
            });
            self.branch(element, &position);
        }
    }

    /// Studio Pro keeps names apart, but a script that writes models may not.
    fn unique(&mut self, mut name: String) -> String {
        while !self.names.insert(name.clone()) {
            name = format!("{name}-{}", self.names.len());
        }
        name
    }
}

/// The id by which Mendix knows an element from one deployment to the next. Older models have none.
pub(super) fn id_or(element: Element<'_>, name: &str) -> String {
    match element.id("PersistentId").try_into() {
        Ok(bytes) => format!("{:032x}", u128::from_be_bytes(bytes)),
        Err(_) => name.to_owned(),
    }
}

/// Made from that id, so it survives a new caption and a new order.
fn boundary_name(host: &str, event: Element<'_>, number: usize) -> String {
    let (words, _) = event.id("PersistentId").as_chunks();
    match words.iter().map(|&word| u32::from_le_bytes(word)).reduce(|all, word| all ^ word) {
        Some(id) => format!("{host}-timer-{id:08x}"),
        None => format!("{host}-timer-{number}"),
    }
}

/// The name and the type of a workflow's context variable.
pub(super) fn context(workflow: Element<'_>) -> (&str, Type) {
    let parameter = workflow.child("Parameter").unwrap_or(workflow);
    let entity = parameter.child("EntityRef").unwrap_or(parameter);
    let name = workflow.child("Parameter").and_then(|parameter| parameter.first_text(&["Name"]));
    let entity = entity.first_text(&["Entity", "ContextEntity"]).unwrap_or_default();
    (name.unwrap_or("WorkflowContext"), Type::Object(entity.into()))
}

/// The key that says when an element of this kind fires, if it is a timer.
pub(super) fn timer_key(kind: &str) -> Option<&'static str> {
    match kind {
        "WaitForTimerActivity" | "TimerBoundaryEvent" => Some("Delay"),
        _ if kind.contains("InterruptingTimer") => Some("FirstExecutionTime"),
        _ => None,
    }
}
