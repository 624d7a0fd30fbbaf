//! Checks the expressions of one document, with the variables that are in scope.

use super::callees::Callees;
use super::properties::{ExpressionProperty, PropertyReader};
use super::scope::FlowScope;
use crate::base::diagnostic::{Diagnostic, Span, nearest, quoted};
use crate::expr::check::Analysis;
use crate::expr::check::codes::{CLIENT_ONLY, DATE_PATTERN, TYPE_MISMATCH, UNKNOWN_VARIABLE};
use crate::expr::eval::Engine;
use crate::expr::pattern::DatePattern;
use crate::expr::schema::{Name, Schema, Type, lookup, split_enumeration};
use crate::expr::syntax::{Expr, ExprKind, Step};
use crate::import::codes::{DOUBTFUL_MEMBER, UNTYPED};
use crate::import::mendix::element::Element;
use crate::import::mendix::finding::{CheckedUnit, Finding, Place};
use crate::import::mendix::system;

pub(super) struct DocumentChecker<'c> {
    engine: &'c Engine,
    pub schema: &'c Schema,
    pub callees: &'c Callees,
    pub variables: FlowScope,
    /// Whether the document runs in the client, as a nanoflow or a page does.
    pub is_in_client: bool,
    /// What else `$currentObject` may be, where that is not certain.
    pub other_object: Option<Type>,
    pub unknown_variable_help: &'static str,
    document: Place,
    pub checked: CheckedUnit,
}

impl<'c> DocumentChecker<'c> {
    pub fn new(engine: &'c Engine, callees: &'c Callees, document: Place) -> Self {
        Self {
            engine,
            schema: engine.schema(),
            callees,
            variables: FlowScope::default(),
            is_in_client: false,
            other_object: None,
            unknown_variable_help: "make it a parameter, or create it on every path to here",
            document,
            checked: CheckedUnit { documents: 1, ..CheckedUnit::default() },
        }
    }

    /// Defines one of Mendix's own variables, on trust if a user's schema leaves its entity out.
    pub fn define_system(&mut self, variable: &str, entity: &str) {
        let is_described = self.schema.entities.contains_key(&system::name(entity));
        let ty = if is_described { system::object(entity) } else { Type::Unknown };
        self.variables.define(variable, ty);
    }

    pub fn define_session(&mut self) {
        self.define_system("currentUser", "User");
        self.define_system("currentSession", "Session");
        self.variables.define("currentDeviceType", Type::Enumeration(system::name("DeviceType")));
    }

    /// The type of `Module.Entity.Attribute`.
    pub fn attribute(&self, name: &str) -> Option<Type> {
        let (entity, attribute) = name.rsplit_once('.')?;
        Some(self.schema.member(&entity.into(), attribute)?.1.clone())
    }

    fn reader<'r>(&self, subject: Type, template: &'r str) -> PropertyReader<'r>
    where
        'c: 'r,
    {
        PropertyReader { schema: self.schema, callees: self.callees, subject, template }
    }

    /// Checks an activity's expressions, and gives each one's property and type.
    pub fn activity<'a>(
        &mut self,
        element: Element<'a>,
        subject: Type,
        label: impl Fn() -> Option<String>,
    ) -> Vec<(&'a str, Type)> {
        let properties = self.reader(subject, element.text("DocumentTemplate")).properties(element);
        properties.iter().map(|property| (property.name, self.property(property, &label))).collect()
    }

    /// Checks an element's expressions, without those of its parts.
    pub fn own_properties(&mut self, element: Element<'_>, label: impl Fn() -> Option<String>) {
        let mut properties = Vec::new();
        self.reader(Type::Unknown, "").own_properties(element, &mut properties);
        for property in properties {
            self.property(&property, &label);
        }
    }

    /// Checks an activity that may choose between outcomes. A flow names an enumeration's values by
    /// their keys, and a workflow in full.
    pub fn decision<'a>(
        &mut self,
        element: Element<'a>,
        outcomes: impl Iterator<Item = &'a str>,
        label: impl Fn() -> Option<String>,
    ) {
        let outcomes: Vec<&str> = outcomes.filter(|it| !matches!(*it, "" | "(empty)")).collect();
        let subject = match outcomes.first() {
            _ if outcomes.iter().any(|it| matches!(*it, "true" | "false")) => Type::Boolean,
            Some(value) => Type::Enumeration(split_enumeration(value).0.into()),
            None => Type::Unknown,
        };
        for property in self.reader(subject.clone(), "").properties(element) {
            let Type::Enumeration(found) = self.property(&property, &label) else { continue };
            let is_condition =
                property.holder.kind().contains("Split") && !self.schema.trusts(&found);
            let Some(keys) = self.schema.enumerations.get(&found).filter(|_| is_condition) else {
                continue;
            };
            let mut outcomes = outcomes.iter().map(|value| split_enumeration(value).1);
            if let Some(key) = outcomes.find(|key| !keys.contains_key(*key)) {
                let message =
                    format!("{} has no value for the outcome {}", quoted(&found), quoted(key));
                let help = "decide on the enumeration that the outcomes belong to";
                let error = Diagnostic::new(&TYPE_MISMATCH, 0..property.text.len(), message, help);
                let finding = self.finding(
                    property.holder,
                    label(),
                    property.name,
                    property.text,
                    vec![error],
                );
                self.checked.findings.push(finding);
            }
        }
    }

    /// Checks one expression, and gives its type.
    pub fn property(
        &mut self,
        property: &ExpressionProperty<'_>,
        label: impl Fn() -> Option<String>,
    ) -> Type {
        let mut analysis = self.analyse(property);
        if let Some(other) = self.other_object.clone().filter(|_| analysis.has_errors()) {
            let mark = self.variables.mark();
            self.variables.define("currentObject", other);
            analysis =
                Some(self.analyse(property)).filter(|it| !it.has_errors()).unwrap_or(analysis);
            self.variables.rewind(mark);
        }
        let is_valid = !analysis.has_errors();
        let Analysis { tree, mut diagnostics, .. } = analysis;
        diagnostics.retain(|found| !(self.is_in_client && *found.code == CLIENT_ONLY));
        let parts = || tree.descendants().filter(|_| is_valid);
        let paths = parts().filter_map(|part| match &part.kind {
            ExprKind::Path(steps) => Some(steps),
            _ => None,
        });
        let pairs = paths.flat_map(|steps| steps.array_windows());
        let warnings = pairs.filter_map(|pair| doubtful(pair, self.schema));
        diagnostics.extend(warnings.take(self.engine.limits().diagnostics));
        for found in &mut diagnostics {
            if *found.code == UNKNOWN_VARIABLE && found.fix.is_none() {
                self.unknown_variable_help.clone_into(&mut found.help);
            }
        }
        let finding =
            |all| self.finding(property.holder, label(), property.name, property.text, all);
        let trusted = parts().find(|part| is_on_trust(part, self.schema));
        let untyped = trusted.map(|part| finding(vec![untyped(part.span, property.text)]));
        let finding = (!diagnostics.is_empty()).then(|| finding(diagnostics));
        self.checked.expressions += 1;
        self.checked.untyped += usize::from(untyped.is_some());
        self.checked.untyped_findings.extend(untyped);
        self.checked.findings.extend(finding);
        if is_valid { tree.ty } else { Type::Unknown }
    }

    fn analyse<'a>(&self, property: &ExpressionProperty<'a>) -> Analysis<'a> {
        let engine = self.engine.with_variables(self.variables.types.clone());
        let analysis = engine.check(property.text, property.expected.clone());
        match property.alternative(&analysis.tree.ty, self.schema) {
            Some(other) if analysis.has_errors() => engine.check(property.text, other),
            _ => analysis,
        }
    }

    /// A browser knows a few more letters than Java does, so a date format has only warnings.
    pub fn date_format(&mut self, format: Element<'_>, label: impl Fn() -> Option<String>) {
        let (text, limits) = (format.text("CustomDateFormat"), self.engine.limits());
        let warnings: Vec<Diagnostic> = match DatePattern::new(text, limits) {
            Ok(pattern) => (pattern.wrong_letters().into_iter().take(limits.diagnostics))
                .map(|it| {
                    Diagnostic::new(&DATE_PATTERN, it.span, it.message, it.help)
                        .replace_with(it.replacement)
                })
                .collect(),
            Err(error) => {
                let help = "put letters that stand for themselves in single quotes";
                vec![Diagnostic::new(&DATE_PATTERN, 0..text.len(), error.to_string(), help)]
            }
        };
        if !warnings.is_empty() {
            let finding = self.finding(format, label(), "CustomDateFormat", text, warnings);
            self.checked.findings.push(finding);
        }
    }

    pub fn finding(
        &self,
        holder: Element<'_>,
        activity: Option<String>,
        property: &str,
        expression: &str,
        diagnostics: Vec<Diagnostic>,
    ) -> Finding {
        let place =
            Place { activity, property: Some(property.to_owned()), ..self.document.clone() };
        let element = holder.id("$ID").try_into().ok().map(u128::from_be_bytes);
        Finding { place, expression: expression.to_owned(), diagnostics, element }
    }
}

fn untyped(span: Span, text: &str) -> Diagnostic {
    let message = format!("{} is taken on trust", quoted(span.of(text)));
    let help = "its type lies in System, in a module that is absent, or in an unknown action";
    Diagnostic::new(&UNTYPED, span, message, help)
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
    Some(Diagnostic::new(&DOUBTFUL_MEMBER, step.span, message, "").suggest(Some(meant)))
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
