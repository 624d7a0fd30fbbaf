//! The common parts of the System module, which no project file holds.
//!
//! It changes with the version of Mendix, so what is not listed here is taken on trust.

use super::element::built_in;
use crate::expr::schema::{Name, Schema, Type};

pub(super) struct Association {
    pub name: Name,
    pub owner: Name,
    pub target: Name,
    /// Whether an owner has many targets.
    pub is_set: bool,
    /// Whether both ends own it, which makes a reference one-to-one.
    pub is_mutual: bool,
}

/// Entities, a type, and the attributes of that type which each of them has.
const ATTRIBUTES: &[(&str, &str, &str)] = &[
    ("User FileDocument Session", "DateTime", "createdDate"),
    ("User FileDocument", "DateTime", "changedDate"),
    ("User", "String", "Name Password"),
    ("User", "DateTime", "LastLogin BlockedSince"),
    ("User", "Boolean", "Active Blocked IsAnonymous WebServiceUser"),
    ("User", "Integer", "FailedLogins"),
    ("UserRole", "String", "Name Description ModelGUID"),
    ("Session", "String", "SessionId CSRFToken"),
    ("Session", "DateTime", "LastActive"),
    ("Language TimeZone", "String", "Code Description"),
    ("TimeZone", "Integer", "RawOffset"),
    ("FileDocument", "String", "Name"),
    ("FileDocument", "Integer", "FileID Size"),
    ("FileDocument", "Boolean", "DeleteAfterDownload HasContents"),
    ("FileDocument", "Binary", "Contents"),
    ("Image", "String", "PublicThumbnailPath"),
    ("Image", "Boolean", "EnableCaching"),
    ("Error", "String", "ErrorType Message Stacktrace"),
    ("SoapFault", "String", "Code Reason Node Role Detail"),
    ("HttpMessage", "String", "HttpVersion Content"),
    ("HttpRequest", "String", "Uri"),
    ("HttpResponse", "String", "ReasonPhrase"),
    ("HttpResponse", "Integer", "StatusCode"),
    ("HttpHeader", "String", "Key Value"),
    ("Paging", "Integer", "PageNumber"),
    ("Paging", "String", "SortAttribute"),
    ("Paging", "Boolean", "IsSortable SortAscending HasMoreData"),
    ("ODataResponse", "Integer", "Count"),
    ("SynchronizationError", "String", "Reason ObjectId ObjectType ObjectContent"),
    ("QueuedTask ProcessedQueueTask", "String", "QueueName MicroflowName UserActionName Arguments"),
    ("QueuedTask ProcessedQueueTask", "DateTime", "Created StartAt Started"),
    ("QueuedTask ProcessedQueueTask", "Integer", "Sequence Retried"),
    ("QueuedTask ProcessedQueueTask", "QueueTaskStatus", "Status"),
    ("WorkflowDefinition", "String", "Name Title"),
    ("WorkflowDefinition", "Boolean", "IsObsolete IsLocked"),
    (
        "Workflow WorkflowRecord WorkflowUserTask WorkflowEndedUserTask",
        "String",
        "Name Description",
    ),
    (
        "Workflow WorkflowRecord WorkflowUserTask WorkflowEndedUserTask",
        "DateTime",
        "StartTime DueDate EndTime",
    ),
    ("Workflow WorkflowRecord", "WorkflowState", "State"),
    ("Workflow WorkflowRecord WorkflowActivityRecord", "String", "Reason"),
    ("Workflow", "Boolean", "CanBeRestarted CanBeContinued CanApplyJumpTo"),
    ("WorkflowUserTask WorkflowEndedUserTask WorkflowActivityRecord", "String", "Outcome"),
    ("WorkflowUserTask WorkflowEndedUserTask", "WorkflowUserTaskState", "State"),
    ("WorkflowActivityRecord", "String", "Caption MicroflowName TaskName TaskDescription"),
    ("WorkflowActivityRecord", "DateTime", "StartTime EndTime TaskDueDate"),
    ("WorkflowEvent", "DateTime", "EventTime"),
];

const GENERALIZATIONS: &[(&str, &str)] = &[
    ("Image", "FileDocument"),
    ("SoapFault", "Error"),
    ("HttpRequest", "HttpMessage"),
    ("HttpResponse", "HttpMessage"),
];

/// A name, the entity that owns it, the other entity, and whether it is a reference set.
const ASSOCIATIONS: &[(&str, &str, &str, bool)] = &[
    ("UserRoles", "User", "UserRole", true),
    ("grantableRoles", "UserRole", "UserRole", true),
    ("User_Language", "User", "Language", false),
    ("User_TimeZone", "User", "TimeZone", false),
    ("Session_User", "Session", "User", false),
    ("HttpHeaders", "HttpHeader", "HttpMessage", false),
    ("Workflow_WorkflowDefinition", "Workflow", "WorkflowDefinition", false),
    ("Workflow_ParentWorkflow", "Workflow", "Workflow", false),
    ("WorkflowRecord_Workflow", "WorkflowRecord", "Workflow", false),
    ("WorkflowUserTask_Workflow", "WorkflowUserTask", "Workflow", false),
    ("WorkflowUserTask_TargetUsers", "WorkflowUserTask", "User", true),
    ("WorkflowUserTask_Assignees", "WorkflowUserTask", "User", true),
];

/// The entities that always have a `System.owner`.
const OWNED: &str = "User FileDocument Workflow";

const ENUMERATIONS: &[(&str, &str)] = &[
    ("DeviceType", "Phone Tablet Desktop"),
    ("QueueTaskStatus", "Idle Running Completed Failed Retrying Aborted Incompatible"),
    ("WorkflowState", "InProgress Paused Completed Aborted Incompatible Failed"),
    ("WorkflowUserTaskState", "Created InProgress Completed Paused Aborted Failed"),
];

pub(super) fn name(short: &str) -> Name {
    format!("System.{short}").into()
}

pub(super) fn object(entity: &str) -> Type {
    Type::Object(name(entity))
}

/// Adds the entities and the enumerations to a schema, and gives the associations.
pub(super) fn describe(schema: &mut Schema) -> Vec<Association> {
    for &(entities, ty, attributes) in ATTRIBUTES {
        let ty = match built_in(ty) {
            Type::Unknown => Type::Enumeration(name(ty)),
            ty => ty,
        };
        for entity in entities.split(' ') {
            let members = schema.entities.entry(name(entity)).or_default();
            members.extend(attributes.split(' ').map(|name| (name.into(), ty.clone())));
        }
    }
    for entity in OWNED.split(' ') {
        schema.entities.entry(name(entity)).or_default().insert(name("owner"), object("User"));
    }
    for &(entity, parent) in GENERALIZATIONS {
        schema.generalizations.insert(name(entity), name(parent));
    }
    for &(enumeration, keys) in ENUMERATIONS {
        let values = keys.split(' ').map(|key| (key.into(), None));
        schema.enumerations.insert(name(enumeration), values.collect());
    }
    let association = |&(short, owner, target, is_set): &(&str, &str, &str, bool)| Association {
        name: name(short),
        owner: name(owner),
        target: name(target),
        is_set,
        is_mutual: false,
    };
    ASSOCIATIONS.iter().map(association).collect()
}
