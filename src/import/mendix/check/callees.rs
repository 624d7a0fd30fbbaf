//! What the documents that others call or show take and give.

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

impl From<Type> for StatedType {
    fn from(ty: Type) -> Self {
        Self { ty, generic: Vec::new() }
    }
}

pub(super) struct Callee {
    pub parameters: HashMap<String, StatedType>,
    /// For a workflow, its context.
    pub result: StatedType,
}

impl Callee {
    fn giving(ty: Type) -> Self {
        Self { parameters: HashMap::default(), result: ty.into() }
    }
}

/// By qualified name.
pub(super) struct Callees(HashMap<String, Callee>);

impl Callees {
    /// A unit that cannot be read has none, so that calls of it are taken on trust.
    pub fn read(contents: &Contents) -> Self {
        let mut callees = HashMap::default();
        callees.insert("System.VerifyPassword".to_owned(), Callee::giving(Type::Boolean));
        for unit in contents.units.iter().filter(|unit| unit.kind.is_checked()) {
            contents.storage.skim(&unit.row, |root| {
                let name = unit.qualify(root.text("Name"));
                match unit.kind {
                    _ if root.is("Excluded") => {}
                    UnitKind::Service => callees.extend(operations(root).map(|(operation, ty)| {
                        (format!("{name}.{operation}"), Callee::giving(ty))
                    })),
                    kind => drop(callees.insert(name, callee(kind, root))),
                }
            });
        }
        Self(callees)
    }

    pub fn get(&self, name: &str) -> Option<&Callee> {
        self.0.get(name)
    }

    /// The type of the parameter named `Module.Flow.Parameter`.
    pub fn parameter(&self, name: &str) -> Option<Type> {
        let (callee, parameter) = name.rsplit_once('.')?;
        Some(self.get(callee)?.parameters.get(parameter)?.ty.clone())
    }
}

fn callee(kind: UnitKind, root: Element<'_>) -> Callee {
    let named = |key| move |of: Element<'_>| (of.text("Name").to_owned(), StatedType::of(of, key));
    let (parameters, result) = match kind {
        UnitKind::Flow => (
            flow_parameters(root).map(named("VariableType")).collect(),
            StatedType::of(root, "MicroflowReturnType"),
        ),
        UnitKind::Workflow => {
            let (name, ty) = workflow::context(root);
            ([(name.to_owned(), ty.clone().into())].into_iter().collect(), ty.into())
        }
        _ if root.kind() == "DocumentTemplate" => (template_parameters(root), Type::Empty.into()),
        _ => (
            root.children("Parameters").map(named("ParameterType")).collect(),
            StatedType::of(root, "JavaReturnType"),
        ),
    };
    Callee { parameters, result }
}

/// A document template takes an object or a list for each data widget that lies in no other.
fn template_parameters(template: Element<'_>) -> HashMap<String, StatedType> {
    let (mut parameters, mut pending) = (HashMap::default(), vec![template]);
    while let Some(widget) = pending.pop() {
        let ty = match widget.kind() {
            "DataView" => Type::Object,
            "DataGrid" | "TemplateGrid" => Type::List,
            _ => {
                pending.extend(widget.parts().map(|(_, part)| part));
                continue;
            }
        };
        parameters.insert(widget.text("Name").to_owned(), ty(entity_of(widget).into()).into());
    }
    parameters
}

/// The queries of a database connection or the operations of a REST service, with their results.
fn operations(service: Element<'_>) -> impl Iterator<Item = (&str, Type)> {
    let queries = service.children("Queries").filter_map(|query| {
        let entity = query.children("TableMappings").next()?.first_text(&["Entity"])?;
        Some((query.text("Name"), Type::List(entity.into())))
    });
    queries.chain(service.children("Operations").filter_map(|operation| {
        let root = operation.child("ResponseHandling")?.child("RootMappingElement")?;
        let is_single = root.number("MaxOccurs").is_none_or(|most| most == 0 || most == 1);
        let entity = root.first_text(&["Entity"]).filter(|_| is_single)?;
        Some((operation.text("Name"), Type::Object(entity.into())))
    }))
}

pub(super) fn flow_parameters(flow: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let objects = flow.children("ObjectCollection").flat_map(|all| all.children("Objects"));
    objects.filter(|object| object.kind().starts_with("MicroflowParameter"))
}

/// What an action or a data source calls or asks about.
pub(super) fn callee_name(caller: Element<'_>) -> Option<&str> {
    const HOLDERS: [&str; 4] =
        ["MicroflowCall", "NanoflowCall", "MicroflowSettings", "NanoflowSettings"];
    let call = HOLDERS.into_iter().find_map(|key| caller.child(key)).unwrap_or(caller);
    let keys: &[&str] = match caller.kind() {
        "ExecuteDatabaseQueryAction" => &["Query"],
        "RestOperationCallAction" => &["Operation"],
        _ => &["Microflow", "Nanoflow", "JavaAction", "JavaScriptAction", "Workflow"],
    };
    call.first_text(keys)
}

/// The entity that a data source names, directly or at the end of associations.
pub(super) fn entity_of(source: Element<'_>) -> &str {
    let reference = source.child("EntityRef").unwrap_or(source);
    let end = reference.children("Steps").last().unwrap_or(reference);
    let path = end.first_text(&["Entity", "DestinationEntity", "EntityPath"]);
    path.and_then(|path| path.rsplit('/').next()).unwrap_or_default()
}
