//! A workflow's tree of activities, as timers, paths and expressions to check.

use foldhash::HashSet;
use serde::Serialize;

use super::element::Element;
use crate::expr::schema::Type;
use crate::timer::Kind;

/// An activity or a boundary event.
pub(super) struct WorkflowStep<'a> {
    pub element: Element<'a>,
    /// Unlike any other step's.
    pub name: String,
    /// What it is if it is a timer.
    pub kind: Kind,
    /// The activity that a boundary event is attached to.
    pub host: Option<String>,
    /// The variables, with their System entities, that the boundary events around it add.
    pub variables: AddedVariables,
}

type AddedVariables = [Option<(&'static str, &'static str)>; 2];

/// How a timer repeats.
#[derive(Serialize)]
pub(super) struct Recurrence {
    #[serde(skip)]
    pub interval: i64,
    pub every: String,
    pub max: i64,
}

impl<'a> WorkflowStep<'a> {
    /// When it first fires, if it is a timer.
    pub fn due(&self) -> Option<&'a str> {
        timer_key(self.element.kind()).map(|key| self.element.text(key))
    }

    pub fn interrupts(&self) -> bool {
        self.element.kind().starts_with("Interrupting")
            || self.element.kind() == "TimerBoundaryEvent" && self.element.is("IsInterrupting")
    }

    pub fn recurrence(&self) -> Option<Recurrence> {
        let stated = self.element.child("Recurrence").filter(|_| !self.interrupts())?;
        let interval = stated.number("Interval").unwrap_or(1);
        let unit = stated.first_text(&["IntervalType"]).unwrap_or("Minute").to_lowercase();
        let every = format!("{interval} {unit}{}", if interval == 1 { "" } else { "s" });
        Some(Recurrence { interval, every, max: stated.number("MaxExecutions").unwrap_or(1) })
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
        this.branch(workflow, None, AddedVariables::default());
        for sub_process in workflow.children("EventSubProcesses") {
            this.branch(sub_process, None, AddedVariables::default());
        }
        this.paths.retain(|path| !path.is_empty());
        this
    }

    /// Follows the flow of a workflow, an outcome or an event. Gives the paths that go on after it.
    fn branch(
        &mut self,
        owner: Element<'a>,
        from: Option<&str>,
        variables: AddedVariables,
    ) -> Vec<usize> {
        let mut open = vec![self.paths.len()];
        self.paths.push(from.map(str::to_owned).into_iter().collect());
        for activity in owner.children("Flow").flat_map(|flow| flow.children("Activities")) {
            let is_start = activity.kind().contains("EventSubProcessStart");
            let kind = if is_start { Kind::EventSubprocess } else { Kind::Standalone };
            let name = (activity.first_text(&["Name"]))
                .or(owner.first_text(&["Name"]).filter(|_| is_start))
                .unwrap_or(activity.kind());
            let name = self.unique(name.to_owned());
            open.iter().for_each(|&path| self.paths[path].push(name.clone()));
            open.truncate(1);
            self.steps.push(WorkflowStep {
                element: activity,
                name: name.clone(),
                kind,
                host: None,
                variables,
            });
            self.boundary_events(activity, &name, variables);

            let mut outcomes = activity.children("Outcomes").peekable();
            if outcomes.peek().is_some() {
                open = outcomes
                    .flat_map(|outcome| self.branch(outcome, Some(&name), variables))
                    .collect();
            }
            match activity.kind() {
                "JumpToActivity" => {
                    let target = activity.first_text(&["TargetActivity"]);
                    self.paths.extend(target.map(|target| vec![name, target.to_owned()]));
                    open.clear();
                }
                "EndWorkflowActivity" => open.clear(),
                _ => {}
            }
        }
        open
    }

    fn boundary_events(
        &mut self,
        activity: Element<'a>,
        host: &str,
        [task, called]: AddedVariables,
    ) {
        let variables = match activity.kind() {
            "CallWorkflowActivity" => [task, Some(("CalledWorkflowInstance", "Workflow"))],
            kind if kind.contains("UserTask") => [Some(("ParentTask", "WorkflowUserTask")), called],
            _ => [task, called],
        };
        for (event, number) in activity.children("BoundaryEvents").zip(1..) {
            let name = self.unique(boundary_name(host, event, number));
            let step = WorkflowStep {
                element: event,
                name,
                kind: Kind::Boundary,
                host: Some(host.to_owned()),
                variables,
            };
            self.steps.push(step);
            self.branch(event, Some(host), variables);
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

/// Made from the id by which Mendix itself knows the event from one deployment to the next, so it
/// survives a new caption and a new order.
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
