//! The variables that a flow's actions work on and define.

use foldhash::HashMap;

use super::callees::{Callee, callee_name};
use super::checker::DocumentChecker;
use super::scope::FlowScope;
use crate::expr::schema::{Name, Type};
use crate::import::mendix::element::Element;
use crate::import::mendix::system;

/// Each property of an action that holds an expression, with that expression's type.
type PropertyTypes<'a> = [(&'a str, Type)];

/// Defines the variables that only the action's own expressions see, and gives its subject.
pub(super) fn enter(action: Element<'_>, variables: &mut FlowScope) -> Type {
    let operation = action.child("NewOperation").unwrap_or(action);
    if let Some(list) = operation.first_text(&["ListName", "AggregateVariableName"]) {
        let list = variables.ty(list);
        variables.define("currentObject", item_of(list.clone()));
        if action.text("AggregateFunction") == "Reduce" {
            variables.define("currentResult", action.ty("ReduceReturnDataType"));
        }
        return list;
    }
    match action.first_text(&["Entity"]) {
        Some(entity) => Type::Object(entity.into()),
        None => variables.ty(action.text("ChangeVariableName")),
    }
}

/// Defines the variable that an action gives, if it gives one.
pub(super) fn leave(
    action: Element<'_>,
    found: &PropertyTypes<'_>,
    specialization: &str,
    checker: &mut DocumentChecker<'_>,
) {
    let output = match action.kind() {
        "ExportXmlAction" => action.child("OutputMethod"),
        _ => action.child("ResultHandling").or(action.child("OutputVariable")),
    };
    let output = output.unwrap_or(action);
    if output.is_not("UseReturnVariable") {
        return;
    }
    let ty = match action.kind() {
        "CreateChangeAction" => Type::Object(action.text("Entity").into()),
        "CreateListAction" => Type::List(action.text("Entity").into()),
        "CastAction" => Type::Object(specialization.into()),
        "RetrieveAction" => retrieved(action, checker).unwrap_or_default(),
        "ListOperationsAction" => operated(action, &checker.variables).unwrap_or_default(),
        "AggregateAction" => aggregated(action, found, checker).unwrap_or_default(),
        "ExportXmlAction" | "TransformJsonAction" => Type::String,
        "WorkflowCallAction" => system::object("Workflow"),
        "GetWorkflowsAction" => Type::List(system::name("Workflow")),
        "GetWorkflowActivityRecordsAction" => Type::List(system::name("WorkflowActivityRecord")),
        "GenerateJumpToOptionsAction" => system::object("WorkflowJumpToDetails"),
        "ApplyJumpToOptionAction" | "NotifyWorkflowAction" => Type::Boolean,
        _ => match callee_name(action).map(|name| checker.callees.get(name)) {
            Some(Some(called)) => returned(action, called, found),
            Some(None) => Type::Unknown,
            None => {
                Some(output.ty("VariableType")).filter(|ty| *ty != Type::Empty).unwrap_or_default()
            }
        },
    };
    match output.first_text(&["ResultVariableName", "OutputVariableName", "VariableName"]) {
        Some(name) if !output.is_not("Bind") => checker.variables.define(name, ty),
        _ => define_on_trust(action, &mut checker.variables),
    }
}

/// An action of a later Mendix may keep its result under any key. No known variable is hidden.
fn define_on_trust(action: Element<'_>, variables: &mut FlowScope) {
    for holder in action.parts().map(|(_, part)| part).chain([action]) {
        for name in holder.texts_ending_in("VariableName") {
            if variables.get(name).is_none() {
                variables.define(name, Type::Unknown);
            }
        }
    }
}

pub(super) fn item_of(list: Type) -> Type {
    match list {
        Type::List(entity) => Type::Object(entity),
        _ => Type::any_object(),
    }
}

fn retrieved(action: Element<'_>, checker: &DocumentChecker<'_>) -> Option<Type> {
    let source = action.child("RetrieveSource")?;
    if let Some(entity) = source.first_text(&["Entity"]) {
        let is_single = source.child("Range").is_some_and(|range| range.is("SingleObject"));
        let ty = if is_single { Type::Object } else { Type::List };
        return Some(ty(entity.into()));
    }
    let Type::Object(start) = checker.variables.get(source.text("StartVariableName"))? else {
        return None;
    };
    Some(checker.schema.member(start, source.text("AssociationId"))?.1.clone())
}

fn operated(action: Element<'_>, variables: &FlowScope) -> Option<Type> {
    let operation = action.child("NewOperation")?;
    let list = variables.ty(operation.text("ListName"));
    Some(match operation.kind() {
        "Head" | "Find" | "FindByExpression" => item_of(list),
        "Contains" | "ListEquals" => Type::Boolean,
        "Tail" | "Sort" | "Filter" | "FilterByExpression" | "ListRange" | "Subtract" => list,
        "Union" | "Intersect" => {
            let is_alike = item_of(list.clone())
                == match variables.ty(operation.text("SecondListOrObjectName")) {
                    object @ Type::Object(_) => object,
                    other => item_of(other),
                };
            if is_alike { list } else { Type::any_list() }
        }
        _ => return None,
    })
}

fn aggregated(
    action: Element<'_>,
    found: &PropertyTypes<'_>,
    checker: &DocumentChecker<'_>,
) -> Option<Type> {
    Some(match action.text("AggregateFunction") {
        "Count" => Type::Integer,
        "All" | "Any" => Type::Boolean,
        "Average" => Type::Decimal,
        "Reduce" => action.ty("ReduceReturnDataType"),
        _ if action.is("UseExpression") => {
            found.first().filter(|(_, ty)| *ty != Type::Empty)?.1.clone()
        }
        _ => checker.attribute(action.text("Attribute"))?,
    })
}

/// A call's result. A generic action takes its entity from the arguments, if they agree on one.
fn returned(call: Element<'_>, callee: &Callee, found: &PropertyTypes<'_>) -> Type {
    let result = &callee.result;
    if result.generic.is_empty() {
        return result.ty.clone();
    }
    let arguments: HashMap<&str, &Type> = found.iter().map(|(name, ty)| (*name, ty)).collect();
    let mut entities = call.children("ParameterMappings").filter_map(|mapping| {
        let name = mapping.text("Parameter").rsplit('.').next()?;
        callee.parameters.get(name).filter(|slot| slot.generic == result.generic)?;
        let value = mapping.child("Value").or(mapping.child("ParameterValue"))?;
        match (value.first_text(&["Entity"]), arguments.get(name)) {
            (Some(chosen), _) => Some(Name::from(chosen)),
            (None, Some(Type::Object(entity) | Type::List(entity))) => Some(entity.clone()),
            _ => None,
        }
    });
    let entity = entities.next().filter(|first| entities.all(|other| other == *first));
    match result.ty {
        Type::List(_) => Type::List(entity.unwrap_or_default()),
        _ => Type::Object(entity.unwrap_or_default()),
    }
}
