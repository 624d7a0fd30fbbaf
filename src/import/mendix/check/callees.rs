//! What flows, workflows and code actions take and give.

use foldhash::HashMap;

use crate::expr::schema::Type;
use crate::import::mendix::contents::{Contents, UnitKind};
use crate::import::mendix::element::Element;
use crate::import::mendix::workflow;

/// A parameter or a result.
#[derive(Default)]
pub(super) struct StatedType {
    pub ty: Type,
    /// The id of the type parameter that stands for its entity, in a generic code action.
    pub generic: Vec<u8>,
}

impl StatedType {
    fn of(owner: Element<'_>, key: &str) -> Self {
        let inner = |outer, key| Element::child(outer, key).unwrap_or(outer);
        let stated = owner.child(key).map(|stated| inner(inner(stated, "Type"), "Parameter"));
        let generic = stated.map(|stated| stated.id("TypeParameterPointer").to_vec());
        Self { ty: owner.ty(key), generic: generic.unwrap_or_default() }
    }
}

#[derive(Default)]
pub(super) struct Callee {
    pub parameters: HashMap<String, StatedType>,
    /// For a workflow, its context.
    pub result: StatedType,
}

/// By qualified name.
pub(super) struct Callees(HashMap<String, Callee>);

impl Callees {
    /// A unit that cannot be read has none, so that calls of it are taken on trust.
    pub fn read(contents: &Contents) -> Self {
        let kinds = [UnitKind::Flow, UnitKind::CodeAction, UnitKind::Workflow];
        let named = kinds.into_iter().flat_map(|kind| contents.of_kind(kind)).filter_map(|unit| {
            let named =
                |root: Element<'_>| (unit.qualify(root.text("Name")), callee(unit.kind, root));
            contents.read(unit, &mut Vec::new(), named)
        });
        Self(named.collect())
    }

    pub fn get(&self, name: &str) -> Option<&Callee> {
        self.0.get(name)
    }

    /// The parameter named `Module.Flow.Parameter`.
    pub fn parameter(&self, name: &str) -> Option<&StatedType> {
        let (callee, parameter) = name.rsplit_once('.')?;
        self.get(callee)?.parameters.get(parameter)
    }
}

fn callee(kind: UnitKind, root: Element<'_>) -> Callee {
    let named = |key| move |of: Element<'_>| (of.text("Name").to_owned(), StatedType::of(of, key));
    match kind {
        UnitKind::Flow => Callee {
            parameters: flow_parameters(root).map(named("VariableType")).collect(),
            result: StatedType::of(root, "MicroflowReturnType"),
        },
        UnitKind::Workflow => {
            let (name, ty) = workflow::context(root);
            let slot = || StatedType { ty: ty.clone(), ..StatedType::default() };
            Callee { parameters: [(name.to_owned(), slot())].into_iter().collect(), result: slot() }
        }
        _ => Callee {
            parameters: root.children("Parameters").map(named("ParameterType")).collect(),
            result: StatedType::of(root, "JavaReturnType"),
        },
    }
}

pub(super) fn flow_parameters(flow: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let objects = flow.children("ObjectCollection").flat_map(|all| all.children("Objects"));
    objects.filter(|object| object.kind().starts_with("MicroflowParameter"))
}
