//! Why a call has no result.

use std::fmt::Display;

use serde::Serialize;

use super::diagnostics::{Diagnostics, Unit};
use crate::Error;
use crate::base::diagnostic::quoted;

/// Why there is no result.
#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[error("{message}")]
pub struct Failure {
    /// Where it went wrong.
    pub error: Stage,
    /// The cause, and how to repair it.
    pub message: String,
    /// The errors in the expression or the file.
    pub diagnostics: Diagnostics,
    /// The scenario's line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
}

/// Where a call went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// In an option.
    Request,
    /// In the text.
    Compile,
    /// While evaluating.
    Runtime,
    /// In a line of the scenario.
    Scenario,
}

impl Failure {
    /// A failure with no place in the text.
    pub fn new(error: Stage, message: impl Display) -> Self {
        Self {
            error,
            message: message.to_string(),
            diagnostics: Diagnostics::default(),
            line: None,
        }
    }

    /// A bad value of one option.
    pub fn request(option: &str, cause: impl Display) -> Self {
        Self::new(Stage::Request, format_args!("{option}: {cause}"))
    }

    /// As a binding gets it.
    pub fn to_json(&self) -> String {
        to_json(self).unwrap_or_default()
    }

    pub(super) fn unknown_call(name: &str) -> Self {
        Self::new(Stage::Request, format_args!("there is no call {}", quoted(name)))
    }

    pub(super) fn of(error: impl Into<Error>, source: &str, unit: Unit) -> Self {
        let (stage, message, list) = match error.into() {
            Error::Compile(report) => (Stage::Compile, report.to_string(), report.diagnostics),
            Error::Eval(error) => {
                (Stage::Runtime, error.to_string(), vec![error.diagnostic().clone()])
            }
        };
        let diagnostics = Diagnostics { source: source.into(), list, unit };
        Self { diagnostics, ..Self::new(stage, message) }
    }

    /// As the command prints it: `{"error", "message"}`, where a bad line counts as `compile`.
    #[cfg(feature = "cli")]
    pub(crate) fn brief(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Brief<'a> {
            error: Stage,
            message: &'a str,
        }
        let error = if self.error == Stage::Request { Stage::Compile } else { self.error };
        Brief { error, message: &self.message }
    }
}

/// An answer as JSON text.
pub fn to_json(answer: &impl Serialize) -> Result<String, Failure> {
    serde_json::to_string(answer).map_err(|error| Failure::new(Stage::Runtime, error))
}
