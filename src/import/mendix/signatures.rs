//! What flows, workflows and code actions take and give.

use foldhash::HashMap;

use super::contents::{Contents, Role};
use super::element::Element;
use super::storage::Storage;
use super::workflow;
use crate::expr::schema::Type;

/// A parameter or a result.
#[derive(Default)]
pub(super) struct Slot {
    pub ty: Type,
    /// The id of the type parameter that stands for its entity, in a generic code action.
    pub generic: Vec<u8>,
}

impl Slot {
    fn of(owner: Element<'_>, key: &str) -> Self {
        let inner = |outer, key| Element::child(outer, key).unwrap_or(outer);
        let stated = owner.child(key).map(|stated| inner(inner(stated, "Type"), "Parameter"));
        let generic = stated.map(|stated| stated.id("TypeParameterPointer").to_vec());
        Self { ty: owner.ty(key), generic: generic.unwrap_or_default() }
    }
}

#[derive(Default)]
pub(super) struct Signature {
    pub parameters: HashMap<String, Slot>,
    /// For a workflow, its context.
    pub result: Slot,
}

/// By qualified name.
pub(super) struct Signatures(HashMap<String, Signature>);

impl Signatures {
    /// A unit that cannot be read has none, so that calls of it are taken on trust.
    pub fn read(storage: &Storage, contents: &Contents) -> Self {
        let roles = [Role::Flow, Role::CodeAction, Role::Workflow];
        let callable = roles.into_iter().flat_map(|role| contents.with_role(role));
        let named = callable.filter_map(|entry| {
            let bytes = entry.bytes(storage)?;
            let root = Element::unverified(&bytes).filter(|root| !root.is("Excluded"))?;
            Some((entry.qualify(root.text("Name")), signature(entry.role, root)))
        });
        Self(named.collect())
    }

    pub fn get(&self, name: &str) -> Option<&Signature> {
        self.0.get(name)
    }

    /// The parameter named `Module.Flow.Parameter`.
    pub fn parameter(&self, name: &str) -> Option<&Slot> {
        let (callee, parameter) = name.rsplit_once('.')?;
        self.get(callee)?.parameters.get(parameter)
    }
}

fn signature(role: Role, root: Element<'_>) -> Signature {
    let named = |key| move |of: Element<'_>| (of.text("Name").to_owned(), Slot::of(of, key));
    match role {
        Role::Flow => Signature {
            parameters: flow_parameters(root).map(named("VariableType")).collect(),
            result: Slot::of(root, "MicroflowReturnType"),
        },
        Role::Workflow => {
            let (name, ty) = workflow::context(root);
            let slot = || Slot { ty: ty.clone(), ..Slot::default() };
            Signature {
                parameters: [(name.to_owned(), slot())].into_iter().collect(),
                result: slot(),
            }
        }
        _ => Signature {
            parameters: root.children("Parameters").map(named("ParameterType")).collect(),
            result: Slot::of(root, "JavaReturnType"),
        },
    }
}

pub(super) fn flow_parameters(flow: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let objects = flow.children("ObjectCollection").flat_map(|all| all.children("Objects"));
    objects.filter(|object| object.kind().starts_with("MicroflowParameter"))
}
