//! Why a call to a store's handle has no answer.

use serde::Serialize;

use crate::api::diagnostics::Diagnostics;
use crate::api::failure::{Failure, Stage};
use crate::store::Error;

/// Why a call has no answer.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(rename = "Error"))]
#[error("{error}")]
pub struct CallError {
    /// What the caller can do about it.
    #[serde(skip)]
    pub kind: CallErrorKind,
    /// What went wrong, for people.
    error: String,
    /// The index of the malformed command in an array.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<usize>,
    /// The errors in a deploy's `source`.
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostics: Option<Box<Diagnostics>>,
}

/// The kind of a [`CallError`]. Only after `Unavailable` can the call have had an effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum CallErrorKind {
    /// The request is malformed.
    Invalid,
    /// The caller lacks the token.
    Unauthorized,
    /// A web page could have sent the request.
    Forbidden,
    /// There is no such instance or call.
    NotFound,
    /// The request took too long to arrive.
    TooSlow,
    /// The request is past a limit.
    TooLarge,
    /// Too many requests are waiting.
    Busy,
    /// The database reported an error.
    Failed,
    /// The database is away, or the store is closing.
    Unavailable,
    /// The disk is full.
    Full,
}

impl CallErrorKind {
    /// An error of this kind.
    pub fn error(self, message: impl Into<String>) -> CallError {
        CallError { kind: self, error: message.into(), command: None, diagnostics: None }
    }
}

impl CallError {
    pub(super) fn in_command(self, index: usize) -> Self {
        Self { command: Some(index), ..self }
    }
}

/// What the readers of JSON say of a malformed request.
impl From<String> for CallError {
    fn from(message: String) -> Self {
        CallErrorKind::Invalid.error(message)
    }
}

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        let kind = match &error {
            Error::Compile(report) => {
                let mut found = Box::<Diagnostics>::default();
                (found.source, found.list) = (report.source.clone(), report.diagnostics.clone());
                let diagnostics = Some(found);
                return Self { diagnostics, ..format!("`source` has errors: {report}").into() };
            }
            Error::Invalid(_) => CallErrorKind::Invalid,
            Error::Full => CallErrorKind::Full,
            Error::Database(_) => CallErrorKind::Failed,
            Error::Refused(_) | Error::Interrupted(_) | Error::Unavailable(_) => {
                CallErrorKind::Unavailable
            }
        };
        kind.error(error.to_string())
    }
}

impl From<CallError> for Failure {
    fn from(CallError { kind, error, diagnostics, .. }: CallError) -> Self {
        let stage = match kind {
            _ if diagnostics.is_some() => Stage::Compile,
            CallErrorKind::Invalid | CallErrorKind::TooLarge => Stage::Request,
            _ => Stage::Runtime,
        };
        Self { diagnostics: *diagnostics.unwrap_or_default(), ..Self::new(stage, error) }
    }
}
