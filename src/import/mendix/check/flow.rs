//! Walks a microflow, a nanoflow or a rule, carrying its variables along.
//!
//! An activity may use only the variables that every path to it defines. So one path is enough to
//! find them, and each activity is visited once.

use foldhash::{HashMap, HashSet};

use super::actions;
use super::callees::{callee_name, flow_parameters};
use super::checker::DocumentChecker;
use crate::expr::schema::Type;
use crate::import::mendix::element::Element;

struct SequenceFlow<'a> {
    to: &'a [u8],
    /// The outcomes of a decision that lead this way.
    cases: Vec<Element<'a>>,
}

struct Walk<'a, 'w, 'c> {
    checker: &'w mut DocumentChecker<'c>,
    /// By their origin, until that is visited.
    edges: HashMap<&'a [u8], Vec<SequenceFlow<'a>>>,
    destinations: HashSet<&'a [u8]>,
    returns: Type,
}

pub(super) fn check(flow: Element<'_>, checker: &mut DocumentChecker<'_>) {
    checker.is_in_client = flow.kind() == "Nanoflow";
    define_implicit(checker);
    for parameter in flow_parameters(flow) {
        checker.variables.define(parameter.text("Name"), parameter.ty("VariableType"));
    }
    for parameter in flow_parameters(flow) {
        checker.activity(parameter, Type::Unknown, || Some(label(parameter)));
    }
    let (edges, destinations) = Default::default();
    let mut walk = Walk { checker, edges, destinations, returns: flow.ty("MicroflowReturnType") };
    for edge in flow.children("Flows").filter(|edge| edge.kind() == "SequenceFlow") {
        let cases = edge.children("CaseValues").chain(edge.children("NewCaseValue"));
        let cases = cases.filter(|case| case.kind() != "NoCase").collect();
        let to = edge.id("DestinationPointer");
        walk.edges.entry(edge.id("OriginPointer")).or_default().push(SequenceFlow { to, cases });
        walk.destinations.insert(to);
    }
    walk.body(flow);
}

/// Where Mendix offers these differs with its version, so here they are in scope throughout.
fn define_implicit(checker: &mut DocumentChecker<'_>) {
    checker.define_session();
    if checker.is_in_client {
        checker.variables.define("latestError", Type::String);
    } else {
        checker.define_system("latestError", "Error");
        checker.define_system("latestSoapFault", "SoapFault");
        checker.define_system("latestHttpResponse", "HttpResponse");
    }
}

impl<'a> Walk<'a, '_, '_> {
    /// Visits what can be reached in a flow or a loop.
    fn body(&mut self, owner: Element<'a>) {
        let objects = owner.children("ObjectCollection").flat_map(|all| all.children("Objects"));
        let is_step = |kind: &str| kind != "Annotation" && !kind.starts_with("MicroflowParameter");
        let nodes: Vec<Element<'a>> = objects.filter(|node| is_step(node.kind())).collect();
        let ids: Vec<&[u8]> = nodes.iter().map(|node| node.id("$ID")).collect();
        let indexes: HashMap<&[u8], usize> = ids.iter().copied().zip(0..).collect();
        // A loop has no start event.
        let starts: Vec<usize> = match nodes.iter().position(|node| node.kind() == "StartEvent") {
            Some(start) => vec![start],
            None => (0..nodes.len()).filter(|&at| !self.destinations.contains(ids[at])).collect(),
        };
        let mut unvisited: Vec<Option<Element<'a>>> = nodes.into_iter().map(Some).collect();
        for start in starts {
            let mut pending = vec![(start, self.checker.variables.mark(), "")];
            while let Some((index, mark, specialization)) = pending.pop() {
                let Some(node) = unvisited[index].take() else { continue };
                let edges = self.edges.remove(ids[index]).unwrap_or_default();
                self.checker.variables.rewind(mark);
                self.node(node, &edges, specialization);
                for edge in edges.iter().rev() {
                    let specialization = match edge.cases[..] {
                        [case] if case.kind() == "InheritanceCase" => case.text("Value"),
                        // Paths of several specializations may meet at a merge.
                        _ if matches!(node.kind(), "ExclusiveMerge" | "InheritanceSplit") => "",
                        _ => specialization,
                    };
                    let mark = self.checker.variables.mark();
                    pending.extend(indexes.get(edge.to).map(|&next| (next, mark, specialization)));
                }
            }
        }
        let unreached = unvisited.iter().flatten().filter(|node| !node.is("Disabled"));
        self.checker.checked.unreached += unreached.count();
    }

    /// `specialization` is the entity that the latest object type decision found, if there is one.
    fn node(&mut self, node: Element<'a>, edges: &[SequenceFlow<'a>], specialization: &str) {
        let label = || Some(label(node));
        if let Some(action) = node.child("Action") {
            let mut found = Vec::new();
            if !node.is("Disabled") {
                let mark = self.checker.variables.mark();
                let subject = actions::enter(action, &mut self.checker.variables);
                found = self.checker.activity(action, subject, label);
                self.checker.variables.rewind(mark);
            }
            return actions::leave(action, &found, specialization, self.checker);
        }
        match node.kind() {
            _ if node.is("Disabled") => {}
            "EndEvent" => drop(self.checker.activity(node, self.returns.clone(), label)),
            "LoopedActivity" => {
                let variables = &mut self.checker.variables;
                let (mark, source) = (variables.mark(), node.child("LoopSource").unwrap_or(node));
                let item = actions::item_of(variables.ty(source.text("ListVariableName")));
                variables.define(source.text("VariableName"), item);
                variables.define("currentIndex", Type::Integer);
                self.checker.activity(node, Type::Unknown, label);
                self.body(node);
                self.checker.variables.rewind(mark);
            }
            _ => {
                let cases = edges.iter().flat_map(|edge| &edge.cases);
                self.checker.decision(node, cases.map(|case| case.text("Value")), label);
            }
        }
    }
}

/// An activity's own caption, or else one like that which Studio Pro shows.
fn label(node: Element<'_>) -> String {
    if let Some(caption) = node.first_text(&["Caption"]).filter(|_| !node.is("AutoGenerateCaption"))
    {
        return cut_short(caption).split_whitespace().collect::<Vec<_>>().join(" ");
    }
    let action = node.child("Action").unwrap_or(node);
    let mut label = String::new();
    let kind = match action.kind() {
        "ChangeAction" => "ChangeObject",
        "CreateChangeAction" => "CreateObject",
        "ExclusiveSplit" => "Decision",
        "LoopedActivity" => "Loop",
        "MicroflowParameter" => "Parameter",
        "ShowFormAction" => "ShowPage",
        "CloseFormAction" => "ClosePage",
        "JavaActionCallAction" | "JavaScriptActionCallAction" => "Call",
        "MicroflowCallAction" | "NanoflowCallAction" => "Call",
        kind => kind.trim_end_matches("Action"),
    };
    for letter in cut_short(kind).chars() {
        match letter.is_ascii_uppercase() && !label.is_empty() {
            true => label.extend([' ', letter.to_ascii_lowercase()]),
            false => label.push(letter),
        }
    }
    let keys = ["ChangeVariableName", "VariableName", "ResultVariableName", "Name"];
    match callee_name(action).or(action.first_text(&keys)) {
        Some(name) => format!("{label} {}", cut_short(name)),
        None => label,
    }
}

fn cut_short(text: &str) -> &str {
    const MOST_BYTES: usize = 200;
    &text[..text.floor_char_boundary(MOST_BYTES)]
}
