//! The mistakes that a file can have, apart from those of its timers.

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
    Warning MISPLACED_TIMER "misplaced-timer"
        "A BPMN timer is on an event that cannot wait, so it never fires.";
}
