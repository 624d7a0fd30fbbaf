//! The diagnostics of a file, apart from those of its timers.

use crate::base::diagnostic::{Diagnostic, Span, quoted};

crate::base::diagnostic::codes! {
    Error INVALID_TOML "invalid-toml"
        "A file is not valid TOML.";
    Error INVALID_XML "invalid-xml"
        "A file is not well-formed XML, has a DOCTYPE, or nests too deeply.";
    Error NOT_BPMN "not-bpmn"
        "An XML file holds no BPMN process or event.";
    Error UNKNOWN_KEY "unknown-key"
        "A table has a key that duetime does not know.";
    Error INVALID_VALUE "invalid-value"
        "A key has a value of the wrong kind.";
    Error INVALID_SCHEMA "invalid-schema"
        "A schema cannot be read.";
    Error UNREADABLE_FILE "unreadable-file"
        "A file cannot be read, or is too large.";
    Error DAMAGED_PROJECT "damaged-project"
        "A unit of a Mendix project is missing or cannot be read.";
    Warning UNKNOWN_TYPE "unknown-type"
        "A type in a schema looks like a slip, and would be an entity with no members.";
    Warning UNKNOWN_STEP "unknown-step"
        "A timer is attached to what looks like a slip for a step in `paths`, or to an id that a BPMN process lacks.";
    Warning DOUBTFUL_MEMBER "doubtful-member"
        "In a Mendix project, a name looks like a slip for a member, though System might supply it.";
    Warning NOT_EXECUTABLE "not-executable"
        "A BPMN start timer never fires, as its engine would ignore the process.";
    Warning UNKNOWN_OVERRIDE "unknown-override"
        "An `[override]` in `duetime.toml` names a workflow, but none of its timers.";
    Warning UNUSABLE_SCHEDULE "unusable-schedule"
        "A scheduled event of a Mendix project has a schedule that cannot run, or that duetime does not know.";
    Warning UNTYPED "untyped"
        "In a Mendix project, an expression names something that is taken on trust. Only `--list-untyped` shows it.";
    Warning MISPLACED_TIMER "misplaced-timer"
        "A BPMN timer is on an event that cannot wait, so it never fires.";
}

/// The warning for a scheduled event that has no schedule.
pub(super) fn unusable_schedule(event: &str, cause: &str, span: Span) -> Diagnostic {
    let message = format!("the scheduled event {} never runs here: {cause}", quoted(event));
    Diagnostic::new(&UNUSABLE_SCHEDULE, span, message, "choose its schedule again in Studio Pro")
}
