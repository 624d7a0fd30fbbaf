//! A workflow's tree of activities, as timers, paths and expressions to check.

use foldhash::HashSet;

use super::checker::Checker;
use super::element::Element;
use super::sites::timer_key;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::expr::schema::Type;
use crate::timer::Kind;
use crate::timer::codes::INVALID_COUNT;

/// An activity or a boundary event.
pub(super) struct Step<'a> {
    pub element: Element<'a>,
    /// Unlike any other step's.
    pub name: String,
    /// What it is if it is a timer.
    pub kind: Kind,
    /// The activity that a boundary event is attached to.
    pub host: Option<String>,
    /// The variables, with their System entities, that the boundary events around it add.
    pub variables: Variables,
}

type Variables = [Option<(&'static str, &'static str)>; 2];

/// How a timer repeats.
pub(super) struct Recurrence<'a> {
    pub interval: i64,
    pub unit: &'a str,
    pub max: i64,
}

impl<'a> Step<'a> {
    /// When it first fires, if it is a timer.
    pub fn due(&self) -> Option<&'a str> {
        timer_key(self.element.kind()).map(|key| self.element.text(key))
    }

    pub fn interrupts(&self) -> bool {
        self.element.kind().starts_with("Interrupting")
            || self.element.kind() == "TimerBoundaryEvent" && self.element.is("IsInterrupting")
    }

    pub fn recurrence(&self) -> Option<Recurrence<'a>> {
        let stated = self.element.child("Recurrence").filter(|_| !self.interrupts())?;
        Some(Recurrence {
            interval: stated.number("Interval").unwrap_or(1),
            unit: stated.first_text(&["IntervalType"]).unwrap_or("Minute"),
            max: stated.number("MaxExecutions").unwrap_or(1),
        })
    }
}

/// A workflow, flattened.
#[derive(Default)]
pub(super) struct Steps<'a> {
    pub steps: Vec<Step<'a>>,
    /// The order of the activities. The first path begins at the workflow's start.
    pub paths: Vec<Vec<String>>,
    names: HashSet<String>,
}

impl<'a> Steps<'a> {
    pub fn of(workflow: Element<'a>) -> Self {
        let mut this = Self::default();
        this.branch(workflow, None, Variables::default());
        for sub_process in workflow.children("EventSubProcesses") {
            this.branch(sub_process, None, Variables::default());
        }
        this.paths.retain(|path| !path.is_empty());
        this
    }

    /// Follows the flow of a workflow, an outcome or an event. Gives the paths that go on after it.
    fn branch(
        &mut self,
        owner: Element<'a>,
        from: Option<&str>,
        variables: Variables,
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
            self.steps.push(Step {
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

    fn boundary_events(&mut self, activity: Element<'a>, host: &str, [task, called]: Variables) {
        let variables = match activity.kind() {
            "CallWorkflowActivity" => [task, Some(("CalledWorkflowInstance", "Workflow"))],
            kind if kind.contains("UserTask") => [Some(("ParentTask", "WorkflowUserTask")), called],
            _ => [task, called],
        };
        for (event, number) in activity.children("BoundaryEvents").zip(1..) {
            let name = self.unique(boundary_name(host, event, number));
            let step = Step {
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

pub(super) fn check(workflow: Element<'_>, checker: &mut Checker<'_>) {
    let (name, ty) = context(workflow);
    checker.variables.define(name, ty);
    checker.define_system("WorkflowInstance", "Workflow");
    checker.activity(workflow, Type::Unknown, || None);
    let mark = checker.variables.mark();
    for step in Steps::of(workflow).steps {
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
        if let Some(Recurrence { interval, unit, max }) = step.recurrence()
            && interval.min(max) < 1
        {
            let text = format!("every {interval} {}, {max} in all", unit.to_lowercase());
            let message = "a timer's interval and its number of occurrences must be at least 1";
            let span = Span::new(0, text.len());
            let mistake =
                Diagnostic::new(&INVALID_COUNT, span, message, "raise it, or let it fire once");
            checker.report(Some(step.name), "Recurrence", &text, vec![mistake]);
        }
    }
}
