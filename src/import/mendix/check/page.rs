//! Walks a page or a snippet, carrying along the objects that its data widgets give.

use foldhash::HashMap;

use super::callees::{callee_name, entity_of};
use super::checker::DocumentChecker;
use super::properties::ExpressionProperty;
use crate::expr::schema::{Name, Type};
use crate::import::mendix::element::{Element, built_in};

const CURRENT: &str = "currentObject";

struct PageWalk<'a, 'w, 'c> {
    checker: &'w mut DocumentChecker<'c>,
    /// The name of the widget at hand.
    widget: &'a str,
    /// The entity of each data widget, by name.
    entities: HashMap<&'a str, Name>,
    /// What pluggable widgets declare of their properties, by id.
    declared: HashMap<&'a [u8], Element<'a>>,
    /// For each object around this place in pluggable widgets, its data sources by key.
    sources: Vec<HashMap<&'a str, Name>>,
}

pub(super) fn check(page: Element<'_>, checker: &mut DocumentChecker<'_>) {
    checker.is_in_client = true;
    checker.unknown_variable_help =
        "a page has its parameters, its variables, and the objects of the data widgets around";
    checker.define_session();
    // Whether a snippet is called inside a data widget is not stated in it.
    if page.kind() != "Page" {
        checker.variables.define(CURRENT, Type::Object(page.text("Entity").into()));
    }
    let (entities, declared, sources) = Default::default();
    let mut walk = PageWalk { checker, widget: "", entities, declared, sources };
    walk.name_data_widgets(page);
    for (list, key) in [("Parameters", "ParameterType"), ("Variables", "VariableType")] {
        for variable in page.children(list) {
            walk.checker.variables.define(variable.text("Name"), variable.ty(key));
        }
    }
    page.parts().for_each(|(_, part)| walk.visit(part));
}

impl<'a> PageWalk<'a, '_, '_> {
    /// Anywhere on the page, a data widget's name stands for its object or its selection.
    fn name_data_widgets(&mut self, page: Element<'a>) {
        let (mut pending, mut widgets) = (vec![page], Vec::new());
        while let Some(element) = pending.pop() {
            pending.extend(element.parts().map(|(_, part)| part));
            match element.kind() {
                "WidgetPropertyType" => drop(self.declared.insert(element.id("$ID"), element)),
                "WidgetValue" => {}
                "CustomWidget" => {
                    let values = || element.children("Object").flat_map(values).map(|it| it.1);
                    let mut sources = values().filter_map(|value| value.child("DataSource"));
                    let is_multiple = values().any(|value| value.text("Selection") == "Multi");
                    if let Some(source) = sources.next() {
                        widgets.push((element, source, is_multiple || sources.next().is_some()));
                    }
                }
                _ => widgets.extend(element.child("DataSource").map(|source| {
                    (element, source, element.text("SelectionMode").contains("Multi"))
                })),
            }
        }
        // A data view that listens to a widget takes that widget's entity.
        widgets.sort_by_key(|(_, source, _)| source.kind() == "ListenTargetSource");
        for (widget, source, may_be_list) in widgets {
            let (name, entity) = (widget.text("Name"), self.entity(source));
            let ty = if may_be_list { Type::Unknown } else { Type::Object(entity.clone()) };
            self.checker.variables.define(name, ty);
            self.entities.insert(name, entity);
        }
    }

    /// The entity that a data source gives. It is empty where that cannot be told.
    fn entity(&self, source: Element<'_>) -> Name {
        let called = callee_name(source).and_then(|name| self.checker.callees.get(name));
        match called.map(|flow| &flow.result.ty) {
            Some(Type::Object(entity) | Type::List(entity)) => entity.clone(),
            _ => match self.entities.get(source.text("ListenTarget")) {
                Some(entity) => entity.clone(),
                None => entity_of(source).into(),
            },
        }
    }

    fn visit(&mut self, element: Element<'a>) {
        let (mark, outer_widget) = (self.checker.variables.mark(), self.widget);
        self.widget = element.first_text(&["Name"]).unwrap_or(outer_widget);
        let label = self.label();
        self.checker.own_properties(element, label);
        match element.kind() {
            "CustomWidgetType" => {}
            "WidgetObject" => self.pluggable(element),
            "FormattingInfo" if element.text("DateFormat") == "Custom" => {
                self.checker.date_format(element, label);
            }
            "ListViewTemplate" => {
                let entity = element.first_text(&["Entity", "Specialization"]).unwrap_or_default();
                self.enter(entity.into());
                self.parts(element);
            }
            _ => self.parts(element),
        }
        self.checker.variables.rewind(mark);
        self.widget = outer_widget;
    }

    fn parts(&mut self, element: Element<'a>) {
        let entity = element.child("DataSource").map(|source| self.entity(source));
        for (key, part) in element.parts() {
            let (mark, other) = (self.checker.variables.mark(), self.checker.other_object.clone());
            match (key, entity.clone()) {
                ("Validation", _) => {
                    let attribute = element.child("AttributeRef").map(|it| it.text("Attribute"));
                    // A reference selector shows an attribute, and its value is the object.
                    let attribute = attribute.filter(|_| !element.kind().contains("Reference"));
                    let ty = self.checker.attribute(attribute.unwrap_or_default());
                    self.checker.variables.define("value", ty.unwrap_or_default());
                }
                ("DataSource", _) | (_, None) => {}
                ("Widgets" | "FooterWidgets" | "Templates" | "Contents", Some(own)) => {
                    self.enter(own)
                }
                // Which of its two objects a data widget's own settings see differs by setting.
                ("ControlBar" | "Columns" | "ClickAction", Some(own)) => {
                    self.checker.other_object = self.checker.variables.get(CURRENT).cloned();
                    self.checker.variables.define(CURRENT, Type::Object(own));
                }
                (_, Some(own)) => self.checker.other_object = Some(Type::Object(own)),
            }
            self.visit(part);
            self.checker.variables.rewind(mark);
            self.checker.other_object = other;
        }
    }

    /// Goes inside the data widget at hand.
    fn enter(&mut self, entity: Name) {
        self.checker.variables.define(self.widget, Type::Object(entity.clone()));
        self.checker.variables.define(CURRENT, Type::Object(entity));
    }

    /// A property of a pluggable widget sees the rows of a data source only if it is linked to it.
    fn pluggable(&mut self, object: Element<'a>) {
        let declared = |(id, value)| (self.declared.get(id).copied().unwrap_or(value), value);
        let properties: Vec<(Element<'a>, Element<'a>)> = values(object).map(declared).collect();
        let sources = properties.iter().filter_map(|(declared, value)| {
            Some((declared.text("PropertyKey"), self.entity(value.child("DataSource")?)))
        });
        self.sources.push(sources.collect());
        for (declared, value) in properties {
            let (mark, ty) = (self.checker.variables.mark(), declared.child("ValueType"));
            let link = ty.map(|ty| ty.text("DataSourceProperty").rsplit('/').next());
            // Without its declaration, a property may be linked to anything.
            if link != Some(Some("")) {
                let key = link.flatten().unwrap_or("?");
                let entity = self.sources.iter().rev().find_map(|sources| sources.get(key));
                self.enter(entity.cloned().unwrap_or_default());
            }
            for variable in ty.iter().flat_map(|ty| ty.children("ActionVariables")) {
                self.checker.variables.define(
                    variable.first_text(&["Key", "_Key"]).unwrap_or_default(),
                    built_in(variable.text("Type")),
                );
            }
            let returns = ty.and_then(|ty| ty.child("ReturnType")).filter(|it| !it.is("IsList"));
            let expected = returns.map_or(Type::Unknown, |returns| built_in(returns.text("Type")));
            if let Some(property) =
                ExpressionProperty::of_widget(value, declared.text("PropertyKey"), expected)
            {
                self.checker.property(&property, self.label());
            }
            value.parts().for_each(|(_, part)| self.visit(part));
            self.checker.variables.rewind(mark);
        }
        self.sources.pop();
    }

    fn label(&self) -> impl Fn() -> Option<String> + Copy + use<'a> {
        let widget = self.widget;
        move || (!widget.is_empty()).then(|| widget.to_owned())
    }
}

/// The values of a pluggable widget's properties, each with the id of its declaration.
fn values(object: Element<'_>) -> impl Iterator<Item = (&[u8], Element<'_>)> {
    let properties = object.children("Properties");
    properties.filter_map(|property| Some((property.id("TypePointer"), property.child("Value")?)))
}
