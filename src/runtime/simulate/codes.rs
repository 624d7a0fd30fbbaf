//! What can be wrong with a scenario or a test.

crate::base::diagnostic::codes! {
    Error TEST_FAILED "test-failed"
        "A test got something other than it wants.";
    Error INVALID_TEST "invalid-test"
        "A test lacks a key, or names something that cannot be used.";
}
