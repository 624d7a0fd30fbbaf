//! What can be wrong with a timer, whatever file it comes from.

crate::base::diagnostic::codes! {
    Error DUPLICATE_NAME "duplicate-name"
        "Two timers of a workflow, or two workflows of a file, have the same name.";
    Error MISSING_KEY "missing-key"
        "A key that is needed is left out.";
    Error CONFLICTING_KEYS "conflicting-keys"
        "A key does not go with the timer's kind or with another of its keys.";
    Error WRONG_SCHEDULE "wrong-schedule"
        "A duration stands where a cycle is needed, or the like.";
    Error INVALID_COUNT "invalid-count"
        "A `repeat` has a `max` under 1.";
    Error INVALID_TEMPLATE "invalid-template"
        "A `${name}` is not closed, or holds more than a name.";
    Error UNKNOWN_CALENDAR "unknown-calendar"
        "A timer names a calendar that the file lacks.";
    Error UNKNOWN_TIMER "unknown-timer"
        "`of` names a timer that the workflow lacks.";
    Warning SHORT_INTERVAL "short-interval"
        "A timer repeats more often than once a minute, which Mendix cannot.";
    Warning UNDECLARED_NAME "undeclared-name"
        "A `${name}` reads what the schema lacks.";
    Warning BOUNDARY_NOT_DURATION "boundary-not-duration"
        "A BPMN boundary timer has a date or a cycle, which its engine may refuse.";
    Warning FIRES_ONCE "fires-once"
        "A BPMN `timeCycle` holds only a duration.";
    Warning FOREIGN_CALENDAR "foreign-calendar"
        "A BPMN timer names a business calendar that only its own engine knows.";
    Warning INCOMPATIBLE "incompatible"
        "`diff` finds that deploying the new version would make some instances incompatible.";
    Warning ENGINE_DIFFERS "engine-differs"
        "The engine that a BPMN file was drawn for fires a timer at another time than duetime.";
    Warning EMPTY_TIMER "empty-timer"
        "A BPMN timer has no text, so it never fires.";
    Warning FOREIGN_EXPRESSION "foreign-expression"
        "A BPMN timer has an expression that only its own engine can run, so it never fires.";
}
