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
    ("QueuedTask ProcessedQueueTask", "String", "ScheduledEventName"),
    ("ProcessedQueueTask", "String", "ErrorMessage"),
    ("ProcessedQueueTask", "DateTime", "Finished"),
    ("ProcessedQueueTask", "Integer", "Duration"),
    ("ScheduledEventInformation WorkflowGroup", "String", "Name Description"),
    ("ScheduledEventInformation WorkflowSubProcess", "DateTime", "StartTime EndTime"),
    ("ScheduledEventInformation", "EventStatus", "Status"),
    ("UserReportInfo", "UserType", "UserType"),
    ("UserReportInfo", "String", "Hash"),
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
    ("WorkflowActivityRecord", "String", "ModelGUID ActivityKey PreviousActivityKey TaskKey"),
    ("WorkflowActivityRecord", "Integer", "TaskRequiredUsers"),
    ("WorkflowActivityRecord", "WorkflowActivityExecutionState", "State"),
    ("WorkflowActivityRecord", "WorkflowUserTaskCompletionType", "TaskCompletionType"),
    ("WorkflowActivityRecord WorkflowActivityDetails", "WorkflowActivityType", "ActivityType"),
    ("WorkflowUserTask WorkflowEndedUserTask", "WorkflowUserTaskCompletionType", "CompletionType"),
    ("WorkflowEndedUserTask", "String", "UserTaskKey"),
    ("WorkflowRecord", "String", "WorkflowKey"),
    ("WorkflowUserTaskDefinition", "String", "Name"),
    ("WorkflowUserTaskDefinition WorkflowSubProcessDefinition", "Boolean", "IsObsolete"),
    ("WorkflowUserTaskOutcome WorkflowEndedUserTaskOutcome", "String", "Outcome"),
    ("WorkflowUserTaskOutcome WorkflowEndedUserTaskOutcome", "DateTime", "Time"),
    ("WorkflowJumpToDetails", "String", "Error"),
    ("WorkflowCurrentActivity", "WorkflowCurrentActivityAction", "Action"),
    ("WorkflowActivityDetails", "String", "ActivityId ActivityCaption"),
    ("WorkflowActivityDetails", "Boolean", "ExistsInCurrentVersion"),
    ("WorkflowSubProcess WorkflowSubProcessDefinition", "String", "Caption"),
    ("WorkflowSubProcess", "String", "Reason"),
    ("WorkflowSubProcess", "WorkflowSubProcessState", "State"),
    ("WorkflowEvent", "DateTime", "EventTime"),
    ("WorkflowEvent", "WorkflowEventType", "EventType"),
];

const GENERALIZATIONS: &[(&str, &str)] = &[
    ("Image", "FileDocument"),
    ("SoapFault", "Error"),
    ("HttpRequest", "HttpMessage"),
    ("HttpResponse", "HttpMessage"),
];

/// Entities that own associations, and the associations that each of them has.
///
/// `Ending=Target` is named `Owner_Ending`, and `Target` alone is short for `Target=Target`. A
/// leading `.` gives the whole name, and a closing `*` makes it a reference set.
const ASSOCIATIONS: &[(&str, &str)] = &[
    ("User", ".UserRoles=UserRole* Language TimeZone"),
    ("UserRole", ".grantableRoles=UserRole*"),
    ("Session UserReportInfo WorkflowUserTaskOutcome WorkflowEndedUserTaskOutcome", "User"),
    ("HttpHeader", ".HttpHeaders=HttpMessage"),
    ("Workflow WorkflowRecord WorkflowUserTaskDefinition", "WorkflowDefinition"),
    ("Workflow", "ParentWorkflow=Workflow"),
    ("WorkflowRecord", "Workflow Owner=User"),
    (
        "WorkflowUserTask WorkflowEndedUserTask",
        "Workflow WorkflowUserTaskDefinition WorkflowSubProcess TargetUsers=User* Assignees=User* \
         TargetGroups=WorkflowGroup*",
    ),
    ("WorkflowUserTask", "Assignee=User"),
    ("WorkflowUserTaskOutcome", "WorkflowUserTask"),
    ("WorkflowEndedUserTaskOutcome", "WorkflowEndedUserTask"),
    ("WorkflowGroup", "User*"),
    ("WorkflowEvent", "Initiator=User"),
    ("WorkflowSubProcess", "Workflow WorkflowSubProcessDefinition"),
    ("WorkflowJumpToDetails", "Workflow CurrentActivities=WorkflowCurrentActivity*"),
    (
        "WorkflowCurrentActivity",
        "ActivityDetails=WorkflowActivityDetails JumpToTarget=WorkflowActivityDetails \
         ApplicableTargets=WorkflowActivityDetails*",
    ),
    (
        "WorkflowActivityRecord",
        "PreviousActivity=WorkflowActivityRecord Actor=User SubWorkflow=WorkflowRecord \
         UserTask=WorkflowUserTask WorkflowUserTaskDefinition WorkflowSubProcess \
         TaskTargetedUsers=User* TaskAssignedUsers=User* TaskTargetedGroups=WorkflowGroup*",
    ),
];

/// The entities that always have a `System.owner`, or a `System.changedBy`.
const STAMPED: [(&str, &str); 2] =
    [("owner", "User FileDocument Workflow"), ("changedBy", "User FileDocument")];

const ENUMERATIONS: &[(&str, &str)] = &[
    ("DeviceType", "Phone Tablet Desktop"),
    ("QueueTaskStatus", "Idle Running Completed Failed Retrying Aborted Incompatible"),
    ("WorkflowState", "InProgress Paused Completed Aborted Incompatible Failed"),
    ("WorkflowUserTaskState", "Created InProgress Completed Paused Aborted Failed"),
    ("WorkflowActivityExecutionState", "Created InProgress Completed Paused Aborted Failed"),
    ("WorkflowSubProcessState", "InProgress Aborted Failed Completed Paused"),
    ("WorkflowCurrentActivityAction", "DoNothing JumpTo"),
    ("WorkflowUserTaskCompletionType", "Single Veto Consensus Majority Threshold Microflow"),
    (
        "WorkflowActivityType",
        "Start End ExclusiveSplit ParallelSplit ParallelSplitBranchStopper ParallelSplitMerge \
         UserTask MultiInputUserTask CallMicroflow CallWorkflow JumpTo WaitForNotification \
         WaitForTimer EndOfBoundaryEventPath NonInterruptingTimerEvent InterruptingTimerEvent",
    ),
    (
        "WorkflowEventType",
        "WorkflowInitiated WorkflowCompleted WorkflowRestarted WorkflowFailed WorkflowAborted \
         WorkflowPaused WorkflowUnpaused WorkflowRetried WorkflowUpdated WorkflowUpgraded \
         WorkflowConflicted WorkflowResolved WorkflowJumpToOptionApplied StartEventExecuted \
         EndEventExecuted DecisionExecuted JumpExecuted ParallelSplitExecuted \
         ParallelMergeExecuted CallWorkflowStarted CallWorkflowEnded CallMicroflowStarted \
         CallMicroflowEnded WaitForNotificationStarted WaitForNotificationEnded \
         WaitForTimerStarted WaitForTimerEnded UserTaskStarted UserTaskEnded \
         MultiUserTaskOutcomeSelected NonInterruptingTimerEventExecuted \
         InterruptingTimerEventExecuted",
    ),
    ("EventStatus", "Running Completed Error Stopped"),
    ("UserType", "Internal External"),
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
    for (member, entities) in STAMPED {
        for entity in entities.split(' ') {
            schema.entities.entry(name(entity)).or_default().insert(name(member), object("User"));
        }
    }
    for &(entity, parent) in GENERALIZATIONS {
        schema.generalizations.insert(name(entity), name(parent));
    }
    for &(enumeration, keys) in ENUMERATIONS {
        let values = keys.split(' ').map(|key| (key.into(), None));
        schema.enumerations.insert(name(enumeration), values.collect());
    }
    let owned = ASSOCIATIONS.iter().flat_map(|&(owners, all)| {
        owners
            .split(' ')
            .flat_map(move |owner| all.split(' ').map(move |it| association(owner, it)))
    });
    owned.collect()
}

fn association(owner: &str, stated: &str) -> Association {
    let plain = stated.trim_end_matches('*');
    let (ending, target) = plain.split_once('=').unwrap_or((plain, plain));
    let whole = ending.strip_prefix('.').map_or_else(|| format!("{owner}_{ending}"), str::to_owned);
    let (owner, target) = (name(owner), name(target));
    Association { name: name(&whole), owner, target, is_set: plain != stated, is_mutual: false }
}
