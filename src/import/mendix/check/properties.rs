//! Where the expressions of an activity sit, and what each place expects.

use super::callees::Callees;
use crate::expr::schema::{Name, Schema, Type};
use crate::import::mendix::element::Element;
use crate::import::mendix::system;
use crate::import::mendix::workflow::timer_key;

/// An expression in a model.
pub(super) struct ExpressionProperty<'a> {
    /// The element that holds it.
    pub holder: Element<'a>,
    pub text: &'a str,
    /// The member or parameter that it sets, or else its key.
    pub name: &'a str,
    pub expected: Type,
    leniency: Leniency,
}

/// What else than its expected type a place takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Leniency {
    None,
    /// `empty`, and a generalization: real projects pass both to parameters.
    Argument,
    /// One object in place of a list.
    OneOrMany,
}

impl<'a> ExpressionProperty<'a> {
    /// The expression of a pluggable widget's property, if it has one.
    pub fn of_widget(holder: Element<'a>, key: &'a str, expected: Type) -> Option<Self> {
        let name = if key.is_empty() { "Expression" } else { key };
        let text = holder.first_text(&["Expression"])?;
        Some(Self { holder, text, name, expected, leniency: Leniency::Argument })
    }

    /// Another type to expect, if this place also takes the one that was found.
    pub fn alternative(&self, found: &Type, schema: &Schema) -> Option<Type> {
        let is_argument = self.leniency == Leniency::Argument;
        let entity = match &self.expected {
            Type::Object(entity) | Type::List(entity) => entity,
            _ => return (is_argument && *found == Type::Empty).then_some(Type::Unknown),
        };
        let wanted = match found {
            Type::Object(_) if self.leniency == Leniency::OneOrMany => Type::Object(entity.clone()),
            _ => self.expected.clone(),
        };
        // The current user is of whichever specialization the app's security names.
        let may_be_special = is_argument || *found == system::object("User");
        let is_more_general = *found != Type::Unknown && schema.accepts(found, &wanted);
        Some(if may_be_special && is_more_general { found.clone() } else { wanted })
    }
}

/// What the expressions of one activity are about.
pub(super) struct PropertyReader<'c> {
    pub schema: &'c Schema,
    pub callees: &'c Callees,
    /// The object, list or variable that it works on; or what it must decide on or return.
    pub subject: Type,
    /// The document template that it fills.
    pub template: &'c str,
}

impl PropertyReader<'_> {
    /// The expressions in an element and its parts, without those of other activities inside it.
    pub fn properties<'a>(&self, element: Element<'a>) -> Vec<ExpressionProperty<'a>> {
        let (mut properties, mut pending) = (Vec::new(), vec![element]);
        while let Some(element) = pending.pop() {
            self.own_properties(element, &mut properties);
            let first = pending.len();
            let used = element.parts().filter(|(key, _)| is_in_use(element, key));
            pending.extend(used.map(|(_, part)| part));
            pending[first..].reverse();
        }
        properties
    }

    pub fn own_properties<'a>(
        &self,
        element: Element<'a>,
        properties: &mut Vec<ExpressionProperty<'a>>,
    ) {
        let kind = element.kind();
        let mut add = |holder: Element<'a>, key: &'a str, name: &'a str, (expected, leniency)| {
            let text = holder.text(key);
            let is_needed = matches!(key, "Delay" | "FirstExecutionTime");
            if (is_needed || !text.trim().is_empty()) && is_in_use(holder, key) {
                let name = name.rsplit('.').next().filter(|name| !name.is_empty()).unwrap_or(key);
                properties.push(ExpressionProperty { holder, text, name, expected, leniency });
            }
        };
        let mut plain = |keys: &[&'a str], expected: Type| {
            keys.iter().for_each(|key| add(element, key, "", (expected.clone(), Leniency::None)));
        };
        match kind {
            "ExpressionSplitCondition" | "ExclusiveSplitActivity" => {
                plain(&["Expression"], self.subject.clone());
            }
            "EndEvent" if self.subject != Type::Empty => {
                plain(&["ReturnValue"], self.subject.clone())
            }
            "ChangeVariableAction" => plain(&["Value"], self.subject.clone()),
            "CreateVariableAction" => plain(&["InitialValue"], element.ty("VariableType")),
            "MicroflowParameter" if !element.is("IsRequired") => {
                plain(&["DefaultValue"], element.ty("VariableType"));
            }
            "PageParameter" | "SnippetParameter" if !element.is("IsRequired") => {
                plain(&["DefaultValue"], element.ty("ParameterType"));
            }
            "LocalVariable" => plain(&["DefaultValue"], element.ty("VariableType")),
            "Appearance" => plain(&["DynamicClasses"], Type::String),
            "TemplateParameter" | "ClientTemplateParameter" => plain(&["Expression"], Type::String),
            "LogMessageAction" => plain(&["Node"], Type::String),
            "WhileLoopCondition" => plain(&["WhileExpression"], Type::Boolean),
            "FindByExpression" | "FilterByExpression" => plain(&["Expression"], Type::Boolean),
            "CustomRange" => plain(&["LimitExpression", "OffsetExpression"], Type::Integer),
            "CloseFormAction" | "ShowFormAction" | "ClosePageClientAction" | "FormAction" => {
                plain(&["NumberOfPagesToClose", "NumberOfPagesToClose2"], Type::Integer);
            }
            "RestCallAction" | "CallWebServiceAction" => {
                plain(&["TimeOutExpression"], Type::Integer)
            }
            "HttpHeaderEntry" => plain(&["Value"], Type::String),
            "HttpConfiguration" => {
                plain(&["HttpAuthenticationUserName", "HttpAuthenticationPassword"], Type::String);
            }
            "ProxyConfiguration" => {
                plain(&["UseConfigurationExpression"], Type::Boolean);
                plain(
                    &["HostExpression", "UsernameExpression", "PasswordExpression"],
                    Type::String,
                );
                plain(&["PortExpression"], Type::Integer);
            }
            "BinaryRequestHandling" | "PrimitiveTypedTemplateArgument" => {
                plain(&["Expression"], Type::Unknown)
            }
            "FormDataPart" => plain(&["Value"], Type::Unknown),
            "CounterMeterAction" | "GaugeMeterAction" => plain(&["Value"], Type::Decimal),
            "GenerateDocumentAction" => plain(&MARGINS.map(|(key, _)| key), Type::Decimal),
            "AggregateAction" => match element.text("AggregateFunction") {
                "Reduce" => {
                    let keys = ["ReduceInitialValueExpression", "Expression"];
                    plain(&keys, element.ty("ReduceReturnDataType"));
                }
                "All" | "Any" if !element.is_not("UseExpression") => {
                    plain(&["Expression"], Type::Boolean)
                }
                "Count" => {}
                _ if element.is("UseExpression") => plain(&["Expression"], Type::Unknown),
                _ => {}
            },
            "Workflow" | "UserTask" | "SingleUserTaskActivity" | "MultiUserTaskActivity" => {
                plain(&["DueDate"], Type::DateTime);
            }
            "CallWorkflowActivity" => plain(&["ParameterExpression"], Type::Unknown),
            "ConditionalVisibilitySettings"
            | "ConditionalEditabilitySettings"
            | "WidgetValidation" => {
                let name = kind.trim_start_matches("Conditional").trim_start_matches("Widget");
                let name = name.trim_end_matches("Settings");
                add(element, "Expression", name, (Type::Boolean, Leniency::None));
            }
            "DocumentTemplateParameterMapping" => {
                let name = element.text("WidgetName");
                let expected = self.callees.parameter(&format!("{}.{name}", self.template));
                add(element, "Argument", name, (expected.unwrap_or_default(), Leniency::Argument));
            }
            "ChangeListAction" if element.text("Type") != "Clear" => {
                add(element, "Value", "", (self.subject.clone(), Leniency::OneOrMany));
            }
            "ChangeActionItem" | "Find" | "Filter" => {
                let key = if kind == "ChangeActionItem" { "Value" } else { "Expression" };
                let member = element.first_text(&["Attribute", "Association"]).unwrap_or_default();
                add(element, key, member, (self.member(member), Leniency::OneOrMany));
            }
            _ if kind.ends_with("ParameterMapping") && is_sent(element) => {
                let name = element.first_text(&["Parameter", "ParameterName"]).unwrap_or_default();
                let expected = self.callees.parameter(name).unwrap_or_default();
                let holder = element.child("Value").or(element.child("ParameterValue"));
                let holder = holder.unwrap_or(element);
                for key in ["Argument", "Expression", "Value"] {
                    add(holder, key, name, (expected.clone(), Leniency::Argument));
                }
            }
            _ => plain(timer_key(kind).as_slice(), Type::DateTime),
        }
    }

    /// The type of `Module.Entity.Attribute`, or of the subject's `Module.Association`.
    fn member(&self, name: &str) -> Type {
        let (entity, member) = match (name.rsplit_once('.'), &self.subject) {
            (Some((entity, attribute)), _) if entity.contains('.') => {
                (Name::from(entity), attribute)
            }
            (_, Type::Object(entity) | Type::List(entity)) => (entity.clone(), name),
            _ => return Type::Unknown,
        };
        self.schema.member(&entity, member).map_or(Type::Unknown, |(_, ty)| ty.clone())
    }
}

/// Each margin of a generated document, and its switch.
const MARGINS: [(&str, &str); 4] = [
    ("MarginTopInInch", "OverrideTopMargin"),
    ("MarginBottomInInch", "OverrideBottomMargin"),
    ("MarginLeftInInch", "OverrideLeftMargin"),
    ("MarginRightInInch", "OverrideRightMargin"),
];

/// Studio Pro keeps the text of a setting that is switched off, and does not check it.
fn is_in_use(owner: Element<'_>, key: &str) -> bool {
    match key {
        // These hold other activities, or have variables that the model does not state.
        "ObjectCollection" | "Flow" | "Outcomes" | "BoundaryEvents" | "EventSubProcesses" => false,
        "WorkflowMetaData" | "TaskPage" | "AdminPage" => false,
        "TimeOutExpression" => !owner.is_not("UseRequestTimeOut"),
        "CustomLocationTemplate" => !owner.is_not("OverrideLocation"),
        "HttpAuthenticationUserName" | "HttpAuthenticationPassword" => {
            owner.is("UseHttpAuthentication")
        }
        "ProxyConfiguration" => owner.text("RequestProxyType") == "Override",
        "ImportMappingCall" => !owner.is_not("Bind"),
        "RequestHandling" => {
            let method = owner.child("HttpConfiguration").map(|http| http.text("HttpMethod"));
            !matches!(method, Some("Get" | "Head" | "Delete"))
        }
        _ => MARGINS.iter().all(|&(margin, switch)| margin != key || owner.is(switch)),
    }
}

fn is_sent(mapping: Element<'_>) -> bool {
    !mapping.is_not("IsChecked") && mapping.text("Included") != "No"
}
