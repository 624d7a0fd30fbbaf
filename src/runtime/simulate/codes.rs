//! What can be wrong with a scenario or a test.

crate::base::diagnostic::codes! {
    Error INVALID_SCENARIO "invalid-scenario"
        "A line of a scenario is no command, or goes back in time.";
    Warning REJECTED_COMMAND "rejected-command"
        "The runtime rejects a command of a scenario. Editors show this; elsewhere it is an event.";
    Warning UNKNOWN_ACTIVITY "unknown-activity"
        "A scenario names an activity that the model lacks, or one close to one that has timers.";
    Warning UNREAD_KEY "unread-key"
        "No timer reads a key of a context, and one reads a key close to it.";
    Warning MISSING_VARIABLE "missing-variable"
        "A timer that is played without a scenario reads what the context lacks.";
    Error TEST_FAILED "test-failed"
        "A test got something other than it wants.";
    Error INVALID_TEST "invalid-test"
        "A test lacks a key, or names something that cannot be used.";
}
