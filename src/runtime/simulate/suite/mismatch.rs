//! Why a test did not pass.

use crate::base::diagnostic::{Diagnostic, Span};
use crate::runtime::simulate::codes;

/// Why a test did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The first difference, at its place in the file of tests.
    pub diagnostic: Diagnostic,
    /// What was wanted beside what was got, each with whether they agree.
    pub rows: Vec<(String, String, bool)>,
}

pub(super) type TestOutcome<T = ()> = Result<T, Box<Mismatch>>;

impl From<Diagnostic> for Box<Mismatch> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Mismatch { diagnostic, rows: Vec::new() })
    }
}

pub(super) fn invalid(span: Span, message: impl ToString, help: &str) -> Box<Mismatch> {
    Diagnostic::new(&codes::INVALID_TEST, span, message.to_string(), help).into()
}
