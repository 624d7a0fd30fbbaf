//! From BPMN 2.0 to the definitions of its processes.

mod element;

use foldhash::{HashMap, HashSet};
use roxmltree::Node;

use super::codes;
use super::xml::{self, Places};
use crate::base::diagnostic::{Code, Diagnostic, Span, quoted};
use crate::timer::schedule::Vendor;
use crate::timer::{Form, Keyed, Kind, SourceText, Steps, TimerDefinition, WorkflowDefinition};
use element::{
    SUB_PROCESSES, caption, children, extension, is_flow_node, is_true, name, sub_process_around,
    time_outs, vendor, waits, without_prefix,
};

/// References may have the timer definitions read this many times the file's size.
const MOST_REREADING: usize = 16;

pub(super) fn read(source: &str, diagnostics: &mut Vec<Diagnostic>) -> Vec<WorkflowDefinition> {
    let parsed = xml::parse(source, |root, places| {
        let definitions = root.descendants().filter(|&node| name(node) == "timerEventDefinition");
        let shared = definitions.filter_map(|node| Some((node.attribute("id")?, node))).collect();
        let unread = source.len().saturating_mul(MOST_REREADING);
        Model { places, shared, unread, diagnostics }.workflows(root)
    });
    parsed.unwrap_or_else(|error| {
        diagnostics.push(*error);
        Vec::new()
    })
}

struct Model<'a, 'i> {
    places: Places<'a>,
    /// Timer definitions by id, for `eventDefinitionRef`.
    shared: HashMap<&'a str, Node<'a, 'i>>,
    /// The bytes of definitions and flows that timers may still take in.
    unread: usize,
    diagnostics: &'a mut Vec<Diagnostic>,
}

/// The flow elements of one process, at any depth, in the order of the file.
#[derive(Default)]
struct Flow<'a, 'i> {
    elements: Vec<Node<'a, 'i>>,
    ids: HashSet<&'a str>,
    /// The ids of its event-based gateways, but for those that wait for all their events.
    gateways: HashSet<&'a str>,
    vendor: Vendor,
    /// The ids of the sequence flows that leave each element.
    leaving: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Flow<'a, '_> {
    fn resolve(&self, reference: &'a str) -> &'a str {
        let mut spellings = [reference, without_prefix(reference)].into_iter();
        spellings.find(|id| self.ids.contains(id)).unwrap_or(reference)
    }
}

impl<'a, 'i> Model<'a, 'i> {
    fn workflows(&mut self, root: Node<'a, 'i>) -> Vec<WorkflowDefinition> {
        let mut workflows = Vec::new();
        for holder in children(root, "definitions").chain([root]) {
            workflows.extend(children(holder, "process").map(|process| self.workflow(process)));
            // A fragment's events lie loose.
            let loose = self.workflow(holder);
            workflows.extend((!loose.timers.is_empty()).then_some(loose));
        }
        let is_flow =
            |node| ["Event", "Task", "Process", "task"].iter().any(|end| name(node).ends_with(end));
        if workflows.is_empty()
            && !root.children().any(|node| name(node) == "definitions" || is_flow(node))
        {
            let span =
                root.first_element_child().map_or(Span::default(), |first| self.places.tag(first));
            let help = "BPMN 2.0 has `<definitions>` at its root, and a fragment has events";
            self.report(&codes::NOT_BPMN, span, "there is no BPMN here", help);
        }
        workflows
    }

    fn workflow(&mut self, process: Node<'a, 'i>) -> WorkflowDefinition {
        let is_whole = name(process) == "process";
        let flow = self.flow(process);
        let mut workflow = WorkflowDefinition {
            name: if is_whole { self.id(process) } else { SourceText::verbatim("Fragment", 0) },
            caption: caption(process),
            weekdays: flow.vendor.weekdays(),
            vendor: Some(flow.vendor),
            ..WorkflowDefinition::default()
        };
        workflow.steps.is_complete = is_whole;
        let mut listeners = HashSet::default();
        for &element in &flow.elements {
            let reference = |attribute| Some(flow.resolve(element.attribute(attribute)?));
            let id = element.attribute("id");
            let connection = reference("sourceRef").zip(reference("targetRef"));
            let connection = connection.filter(|_| name(element) == "sequenceFlow");
            if let Some((from, to)) = connection.or(reference("attachedToRef").zip(id)) {
                workflow.steps.connect(from, to);
            }
            if let Some((gateway, event)) = connection.filter(|it| flow.gateways.contains(it.0)) {
                workflow.steps.race(event, gateway);
            }
            if let Some(id) = id.filter(|_| is_flow_node(element)) {
                workflow.steps.declare(id, caption(element));
                if !waits(element) {
                    workflow.steps.pass(id);
                }
            }
            if let Some((id, sub_process)) = id.zip(sub_process_around(element)) {
                workflow.steps.nest(id, sub_process);
            }
            // A definition that was pasted without its event stands in for that.
            let alone = (name(element) == "timerEventDefinition"
                && process.parent_element().is_none())
            .then_some(element);
            for definition in self.timer_definitions(element).into_iter().chain(alone) {
                let flows = id.and_then(|id| flow.leaving.get(id)).into_iter().flatten();
                let bytes = definition.range().len() + flows.map(|id| id.len() + 1).sum::<usize>();
                let Some(unread) = self.unread.checked_sub(bytes) else {
                    let message = "references repeat too much of this file";
                    let help = "give each event a short timer definition and an id of its own";
                    let span = self.places.tag(element);
                    self.report(&codes::INVALID_XML, span, message, help);
                    return workflow;
                };
                self.unread = unread;
                workflow.timers.push(self.timer(element, definition, &flow, is_whole));
            }
            for (listener, definition) in time_outs(element) {
                let name = self.listener_name(listener, element, &flow, &mut listeners);
                workflow.timers.push(self.time_out(name, element, definition, &flow));
            }
        }
        let is_executable = process.attribute("isExecutable").is_none_or(is_true);
        if !is_executable && flow.vendor != Vendor::Unknown {
            self.stop_start_timers(&mut workflow.timers);
        }
        let (starts, others): (Vec<Node<'_, '_>>, Vec<_>) =
            flow.elements.iter().partition(|&&element| name(element) == "startEvent");
        workflow
            .steps
            .open_loops(starts.iter().chain(&others).filter_map(|node| node.attribute("id")));
        workflow
    }

    fn flow(&mut self, process: Node<'a, 'i>) -> Flow<'a, 'i> {
        let mut flow = Flow { vendor: vendor(process), ..Flow::default() };
        let mut open = vec![process.children()];
        while let Some(siblings) = open.last_mut() {
            let Some(element) = siblings.find(|&node| !matches!(name(node), "" | "process")) else {
                open.pop();
                continue;
            };
            flow.elements.push(element);
            flow.ids.extend(element.attribute("id"));
            if name(element) == "eventBasedGateway"
                && element.attribute("eventGatewayType") != Some("Parallel")
            {
                flow.gateways.extend(element.attribute("id"));
            }
            if name(element) == "sequenceFlow"
                && let Some(source) = element.attribute("sourceRef")
            {
                flow.leaving.entry(source).or_default().extend(element.attribute("id"));
            } else if SUB_PROCESSES.contains(&name(element)) && open.len() <= Steps::DEEPEST {
                open.push(element.children());
            } else if SUB_PROCESSES.contains(&name(element)) {
                let message = format!("sub-processes nest more than {} deep here", Steps::DEEPEST);
                let (span, help) =
                    (self.places.tag(element), "move the inner ones to a process of their own");
                self.report(&codes::INVALID_XML, span, message, help);
            }
        }
        flow
    }

    fn timer_definitions(&self, event: Node<'a, 'i>) -> Vec<Node<'a, 'i>> {
        let definition = |child: Node<'a, 'i>| match name(child) {
            "timerEventDefinition" => Some(child),
            "eventDefinitionRef" => {
                let id = child.text()?.trim();
                self.shared.get(id).or_else(|| self.shared.get(without_prefix(id))).copied()
            }
            _ => None,
        };
        let is_event = name(event).ends_with("Event");
        event.children().filter(|_| is_event).filter_map(definition).collect()
    }

    fn timer(
        &mut self,
        event: Node<'a, 'i>,
        definition: Node<'a, 'i>,
        flow: &Flow<'a, 'i>,
        is_whole: bool,
    ) -> TimerDefinition {
        let in_event_sub_process = event.parent().filter(|parent| {
            name(event) == "startEvent" && parent.attribute("triggeredByEvent").is_some_and(is_true)
        });
        let (kind, flag) = match name(event) {
            "boundaryEvent" => (Kind::Boundary, "cancelActivity"),
            "startEvent" if in_event_sub_process.is_some() => {
                (Kind::EventSubprocess, "isInterrupting")
            }
            "startEvent" => (Kind::Start, ""),
            _ => (Kind::Standalone, ""),
        };
        let within = sub_process_around(in_event_sub_process.unwrap_or(event));
        let flag = event.attribute_node(flag);
        let mut timer = TimerDefinition {
            name: self.id(event),
            caption: caption(event),
            kind,
            interrupting: Keyed {
                key: flag.map_or(self.places.tag(event), |flag| self.places.name_of(&flag)),
                value: kind.runs_alongside() && flag.is_none_or(|flag| is_true(flag.value())),
            },
            within: within.map(str::to_owned),
            outgoing: outgoing(event, flow),
            ..TimerDefinition::default()
        };
        if kind == Kind::Boundary {
            timer.attached_to = self.host(event, flow, is_whole);
        }
        self.read_time(definition, flow.vendor, &mut timer);
        let waits = !matches!(name(event), "intermediateThrowEvent" | "endEvent");
        if !waits || kind == Kind::Start && within.is_some() {
            let message =
                format!("the event {} cannot wait for a timer", quoted(timer.name.as_str()));
            let help = "it never fires; use a catch event, or the start of a process or an event sub-process";
            self.report(&codes::MISPLACED_TIMER, timer.name.span(), message, help);
            timer.faulty = true;
        }
        timer
    }

    /// A listener's id need only differ from those on the same task.
    fn listener_name(
        &self,
        listener: Node<'a, 'i>,
        task: Node<'a, 'i>,
        flow: &Flow<'a, 'i>,
        taken: &mut HashSet<String>,
    ) -> SourceText {
        let (id, task) = (listener.attribute_node("id"), self.id(task));
        let own = id.map_or("timeout", |id| id.value());
        let longer = format!("{}-{own}", task.as_str());
        let numbered = (taken.len() + 1..).map(|number| format!("{longer}-{number}"));
        let mut names =
            id.map(|_| own.to_owned()).into_iter().chain([longer.clone()]).chain(numbered);
        let name =
            names.find(|name| !flow.ids.contains(name.as_str()) && taken.insert(name.clone()));
        let place = id.map_or(self.places.tag(listener), |id| self.places.value_of(&id).span());
        SourceText::standing_for(name.unwrap_or_default(), place)
    }

    fn time_out(
        &self,
        name: SourceText,
        task: Node<'a, 'i>,
        definition: Node<'a, 'i>,
        flow: &Flow<'a, 'i>,
    ) -> TimerDefinition {
        let mut timer = TimerDefinition {
            name,
            kind: Kind::Boundary,
            attached_to: Some(Keyed { key: self.places.tag(task), value: self.id(task) }),
            within: sub_process_around(task).map(str::to_owned),
            listener: true,
            ..TimerDefinition::default()
        };
        self.read_time(definition, flow.vendor, &mut timer);
        timer
    }

    /// An engine ignores a process that is not executable, so nothing may start it by itself.
    fn stop_start_timers(&mut self, timers: &mut [TimerDefinition]) {
        for timer in timers.iter_mut().filter(|timer| timer.kind == Kind::Start && !timer.faulty) {
            let name = &timer.name;
            let message =
                format!("{} never fires, as its process is not executable", quoted(name.as_str()));
            let help = "set `isExecutable=\"true\"` on the process if it is meant to run";
            self.report(&codes::NOT_EXECUTABLE, name.span(), message, help);
            timer.faulty = true;
        }
    }

    fn host(
        &mut self,
        event: Node<'a, 'i>,
        flow: &Flow<'a, 'i>,
        is_whole: bool,
    ) -> Option<Keyed<SourceText>> {
        let attribute = event.attribute_node("attachedToRef")?;
        let (id, mut host) = (flow.resolve(attribute.value()), self.places.value_of(&attribute));
        if id != host.as_str() {
            host = SourceText::verbatim(id, host.span().end.saturating_sub(id.len()));
        } else if is_whole && !flow.ids.contains(id) {
            let message = format!("the process has no activity {}", quoted(id));
            let help = "`attachedToRef` takes the id of a task or a sub-process";
            self.report(&codes::UNKNOWN_STEP, host.span(), message, help);
        }
        Some(Keyed { key: self.places.name_of(&attribute), value: host })
    }

    /// Of several time elements that have text, engines take a date, and then a cycle. With no
    /// engine to go by, the first counts.
    fn read_time(&self, definition: Node<'a, 'i>, vendor: Vendor, timer: &mut TimerDefinition) {
        let times = definition.children().filter_map(|element| {
            let form = match name(element) {
                "timeDuration" => Form::Duration,
                "timeDate" => Form::Date,
                "timeCycle" => Form::Cycle,
                _ => return None,
            };
            Some((element, form, self.places.content(element)))
        });
        let rank = |form: Form| match vendor {
            Vendor::Unknown => None,
            _ => Some((form != Form::Date, form != Form::Cycle)),
        };
        let time = times.min_by_key(|(_, form, text)| (text.as_str().is_empty(), rank(*form)));
        let Some((element, form, text)) = time else { return };
        (timer.form, timer.text) = (form, text);
        timer.end_date = extension(element, "endDate").map(|end| self.places.value_of(&end));
        // These three are the engine's own ways to read a time element, and keep no hours.
        let calendar = [definition, element].map(|it| extension(it, "businessCalendarName"));
        timer.engine_calendar = (calendar.into_iter().flatten())
            .find(|name| !["duration", "dueDate", "cycle"].contains(&name.value()))
            .map(|name| self.places.value_of(&name));
    }

    fn report(&mut self, code: &'static Code, span: Span, message: impl Into<String>, help: &str) {
        self.diagnostics.push(Diagnostic::new(code, span, message, help));
    }

    /// An element's id, or failing that its name or its tag.
    fn id(&self, element: Node<'a, 'i>) -> SourceText {
        match element.attribute_node("id").or_else(|| element.attribute_node("name")) {
            Some(id) => self.places.value_of(&id),
            None => {
                let local = element.tag_name().name();
                SourceText::verbatim(
                    local,
                    self.places.tag(element).end.saturating_sub(local.len()),
                )
            }
        }
    }
}

/// Some modellers list the flows in the event, some give only the flows, and most do both.
fn outgoing(event: Node<'_, '_>, flow: &Flow<'_, '_>) -> Vec<String> {
    let listed = children(event, "outgoing").filter_map(|flow| flow.text());
    let drawn = event.attribute("id").and_then(|id| flow.leaving.get(id)).into_iter().flatten();
    let ids = listed.map(|id| flow.ids.get(without_prefix(id.trim())).map_or(id.trim(), |id| id));
    let ids: indexmap::IndexSet<&str> = ids.chain(drawn.copied()).collect();
    ids.into_iter().map(str::to_owned).collect()
}
