//! Checks the expressions of one document, with the variables that are in scope.

use std::sync::Arc;

use super::callees::Callees;
use super::properties::{Property, PropertyReader};
use crate::base::diagnostic::{Diagnostic, nearest, quoted};
use crate::expr::check::codes::{CLIENT_ONLY, UNKNOWN_VARIABLE};
use crate::expr::eval::Engine;
use crate::expr::schema::{Name, Named, Schema, Type, lookup};
use crate::expr::syntax::{Expr, ExprKind, Step};
use crate::expr::value::split_enumeration;
use crate::import::codes::DOUBTFUL_MEMBER;
use crate::import::mendix::element::Element;
use crate::import::mendix::finding::{Checked, Finding, Place};
use crate::import::mendix::system;
use crate::import::offer;

pub(super) struct DocumentChecker<'c> {
    engine: &'c Engine,
    pub schema: &'c Schema,
    pub callees: &'c Callees,
    pub variables: FlowScope,
    /// Whether the document runs in the client, as a nanoflow does.
    pub is_in_client: bool,
    document: Place,
    pub checked: Checked,
}

impl<'c> DocumentChecker<'c> {
    pub fn new(engine: &'c Engine, callees: &'c Callees, document: Place) -> Self {
        Self {
            engine,
            schema: engine.schema(),
            callees,
            variables: FlowScope::default(),
            is_in_client: false,
            document,
            checked: Checked { documents: 1, ..Checked::default() },
        }
    }

    /// Defines one of Mendix's own variables, on trust if a user's schema leaves its entity out.
    pub fn define_system(&mut self, variable: &str, entity: &str) {
        let is_described = self.schema.entities.contains_key(&system::name(entity));
        let ty = if is_described { system::object(entity) } else { Type::Unknown };
        self.variables.define(variable, ty);
    }

    /// Checks an activity's expressions, and gives each one's property and type.
    pub fn activity<'a>(
        &mut self,
        element: Element<'a>,
        subject: Type,
        label: impl Fn() -> Option<String>,
    ) -> Vec<(&'a str, Type)> {
        let around = PropertyReader { schema: self.schema, callees: self.callees, subject };
        let check = |property: Property<'a>| {
            let (ty, diagnostics) = self.expression(&property);
            if !diagnostics.is_empty() {
                self.report(label(), property.name, property.text, diagnostics);
            }
            (property.name, ty)
        };
        around.properties(element).into_iter().map(check).collect()
    }

    fn expression(&mut self, property: &Property<'_>) -> (Type, Vec<Diagnostic>) {
        let engine = self.engine.with_variables(self.variables.types.clone());
        let mut analysis = engine.check(property.text, property.expected.clone());
        if analysis.has_errors()
            && let Some(other) = property.alternative(&analysis.tree.ty, self.schema)
        {
            analysis = engine.check(property.text, other);
        }
        let is_sound = !analysis.has_errors();
        let is_trusted = || analysis.tree.descendants().any(|part| is_on_trust(part, self.schema));
        self.checked.expressions += 1;
        self.checked.untyped += usize::from(is_sound && is_trusted());
        analysis.diagnostics.retain(|found| !(self.is_in_client && *found.code == CLIENT_ONLY));
        let paths = analysis.tree.descendants().filter_map(|part| match &part.kind {
            ExprKind::Path(steps) if is_sound => Some(steps),
            _ => None,
        });
        let pairs = paths.flat_map(|steps| steps.array_windows());
        let warnings = pairs.filter_map(|pair| doubtful(pair, self.schema));
        analysis.diagnostics.extend(warnings.take(self.engine.limits().diagnostics));
        for found in &mut analysis.diagnostics {
            if *found.code == UNKNOWN_VARIABLE && found.fix.is_none() {
                found.help = "make it a parameter, or create it on every path to here".to_owned();
            }
        }
        (if is_sound { analysis.tree.ty } else { Type::Unknown }, analysis.diagnostics)
    }

    pub fn report(
        &mut self,
        activity: Option<String>,
        property: &str,
        expression: &str,
        diagnostics: Vec<Diagnostic>,
    ) {
        let place =
            Place { activity, property: Some(property.to_owned()), ..self.document.clone() };
        let expression = expression.to_owned();
        self.checked.findings.push(Finding { place, expression, diagnostics });
    }
}

/// An entity that inherits from System may have members that are not listed, so a name that is
/// close to a listed one draws a warning and no more.
fn doubtful([owner, step]: &[Step<'_>; 2], schema: &Schema) -> Option<Diagnostic> {
    let Type::Object(entity) = &owner.ty else { return None };
    let is_unlisted = !step.name.contains('.') && schema.member(entity, step.name).is_none();
    let is_described = |entity: &Name| schema.entities.contains_key(entity);
    if !is_unlisted || schema.trusts(entity) || !schema.lineage(entity).all(is_described) {
        return None;
    }
    let meant = nearest(step.name, schema.members(entity).map(|(name, _)| &**name))?;
    let message = format!("{} is not known to have {}", quoted(entity), quoted(step.name));
    Some(offer(Diagnostic::new(&DOUBTFUL_MEMBER, step.span, message, ""), Some(meant)))
}

/// Whether a node names something that the schema does not describe.
fn is_on_trust(node: &Expr<'_>, schema: &Schema) -> bool {
    match &node.kind {
        ExprKind::Path(steps) => steps.iter().any(|step| match &step.ty {
            Type::Object(entity) | Type::List(entity) => entity.is_empty(),
            ty => *ty == Type::Unknown,
        }),
        ExprKind::Constant(name) => {
            lookup(&schema.constants, name).is_none_or(|(_, ty)| *ty == Type::Unknown)
        }
        ExprKind::Name(name) => {
            let (enumeration, key) = split_enumeration(name);
            !lookup(&schema.enumerations, enumeration)
                .is_some_and(|(_, keys)| keys.contains_key(key))
        }
        _ => false,
    }
}

/// The variables along one path, which can be wound back to where the path forked.
#[derive(Default)]
pub(super) struct FlowScope {
    types: Arc<Named<Type>>,
    /// For each definition, the index and the type of the variable that it hid.
    hidden: Vec<Option<(usize, Type)>>,
}

impl FlowScope {
    pub fn get(&self, name: &str) -> Option<&Type> {
        self.types.get(name)
    }

    pub fn ty(&self, name: &str) -> Type {
        self.get(name).cloned().unwrap_or_default()
    }

    /// Defines a variable, unless it has no name or stands for "nothing".
    pub fn define(&mut self, name: &str, ty: Type) {
        if !name.is_empty() && ty != Type::Empty {
            let (index, before) = Arc::make_mut(&mut self.types).insert_full(Name::from(name), ty);
            self.hidden.push(before.map(|before| (index, before)));
        }
    }

    pub fn mark(&self) -> usize {
        self.hidden.len()
    }

    pub fn rewind(&mut self, mark: usize) {
        let types = Arc::make_mut(&mut self.types);
        for hidden in self.hidden.drain(mark..).rev() {
            match hidden {
                Some((index, before)) => types[index] = before,
                None => drop(types.pop()),
            }
        }
    }
}
