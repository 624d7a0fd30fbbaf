//! What single elements of a BPMN file say.

use roxmltree::Node;

use crate::import::xml;
use crate::timer::schedule::Vendor;

const MODEL: &str = "www.omg.org/spec/BPMN/20100524/MODEL";
pub(super) const SUB_PROCESSES: [&str; 3] = ["subProcess", "transaction", "adHocSubProcess"];

/// The local name of a BPMN element, and `""` for any other node.
pub(super) fn name<'i>(node: Node<'_, 'i>) -> &'i str {
    let is_bpmn = node.tag_name().namespace().is_none_or(|uri| {
        uri.is_empty()
            || uri.trim_end_matches('/').ends_with(MODEL)
            || uri.starts_with(xml::UNDECLARED)
    });
    if is_bpmn { node.tag_name().name() } else { "" }
}

pub(super) fn children<'a, 'i>(
    node: Node<'a, 'i>,
    wanted: &'static str,
) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |&child| name(child) == wanted)
}

/// An XML Schema Boolean.
pub(super) fn is_true(text: &str) -> bool {
    !(text.trim().eq_ignore_ascii_case("false") || text.trim() == "0")
}

/// A reference may carry a namespace prefix that the id itself lacks.
pub(super) fn without_prefix(reference: &str) -> &str {
    reference.split_once(':').map_or(reference, |(_, id)| id)
}

pub(super) fn caption(element: Node<'_, '_>) -> Option<String> {
    element.attribute("name").filter(|name| !name.trim().is_empty()).map(str::to_owned)
}

/// Whether a token can be there: an activity, an event or a gateway.
pub(super) fn is_flow_node(element: Node<'_, '_>) -> bool {
    let ends = ["task", "Task", "Activity", "Event", "Gateway"];
    SUB_PROCESSES.contains(&name(element)) || ends.iter().any(|end| name(element).ends_with(end))
}

pub(super) fn sub_process_around<'a>(element: Node<'a, '_>) -> Option<&'a str> {
    element.parent().filter(|&parent| SUB_PROCESSES.contains(&name(parent)))?.attribute("id")
}

/// Whether a flow node holds a token for its host to report, rather than passing it on at once.
pub(super) fn waits(node: Node<'_, '_>) -> bool {
    matches!(name(node), "intermediateCatchEvent" | "eventBasedGateway")
        || !["Event", "Gateway"].iter().any(|end| name(node).ends_with(end))
}

/// An attribute of some engine's namespace, unless it is blank.
pub(super) fn extension<'a, 'i>(
    element: Node<'a, 'i>,
    name: &str,
) -> Option<roxmltree::Attribute<'a, 'i>> {
    element.attributes().find(|it| it.name() == name && !it.value().trim().is_empty())
}

/// The engine that a process was drawn for, by its file's namespaces.
pub(super) fn vendor(process: Node<'_, '_>) -> Vendor {
    // A modeller may declare Camunda 7's namespace whatever the engine, so that comes late.
    const MARKS: [(&str, Vendor); 10] = [
        ("camunda.org/schema/zeebe", Vendor::Zeebe),
        ("Camunda Cloud", Vendor::Zeebe),
        ("jboss.org/drools", Vendor::Jbpm),
        ("spiffworkflow.org", Vendor::Spiff),
        ("camunda.org/schema/1.0", Vendor::Camunda7),
        ("Camunda Platform", Vendor::Camunda7),
        ("operaton.org/schema", Vendor::Camunda7),
        ("cibseven.org/schema", Vendor::Camunda7),
        ("flowable.org/bpmn", Vendor::Flowable),
        ("activiti.org/bpmn", Vendor::Flowable),
    ];
    let platform = process.ancestors().find_map(|it| extension(it, "executionPlatform"));
    let said = || process.namespaces().map(|it| it.uri()).chain(platform.map(|it| it.value()));
    let found = MARKS.iter().find(|(mark, _)| said().any(|text| text.contains(mark)));
    found.map_or(Vendor::Unknown, |&(_, vendor)| vendor)
}

/// Camunda's task listeners that wait for a timer, each with its definition.
pub(super) fn time_outs<'a, 'i>(
    task: Node<'a, 'i>,
) -> impl Iterator<Item = (Node<'a, 'i>, Node<'a, 'i>)> {
    let is_time_out = |node: &Node<'_, '_>| {
        node.tag_name().name() == "taskListener" && node.attribute("event") == Some("timeout")
    };
    let listeners = children(task, "extensionElements").flat_map(|it| it.children());
    (listeners.filter(is_time_out))
        .filter_map(|it| Some((it, children(it, "timerEventDefinition").next()?)))
}
