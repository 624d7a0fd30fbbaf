//! Comparing two versions of a file.

use serde::Serialize;

use super::failure::{Failure, Stage};
use super::session::PreparedQuery;
use crate::base::diagnostic::{Report, Severity};
use crate::import::Document;
use crate::runtime::WorkflowDiff;

/// What has changed between two versions of a file, and what deploying the new one would do.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Diff {
    /// Whether an instance somewhere in the old version would become incompatible.
    pub(crate) incompatible: bool,
    /// The workflows of both versions, changed or not.
    pub(crate) workflows: Vec<WorkflowDiff>,
}

impl Diff {
    pub(crate) fn new(old: &Document, new: &Document) -> Self {
        Self::of(WorkflowDiff::of_files(&old.workflows, &new.workflows))
    }

    pub(super) fn of(workflows: Vec<WorkflowDiff>) -> Self {
        Self { incompatible: workflows.iter().any(|it| it.incompatible), workflows }
    }

    /// Leaves an old version with just its errors. It is too late for its warnings, denied or not.
    pub(crate) fn without_warnings(mut old: Document) -> Document {
        old.diagnostics.retain(|found| found.code.severity == Severity::Error);
        old
    }
}

impl PreparedQuery<'_> {
    /// Compares the query's `old` text with its `text`.
    pub(super) fn diff(&self) -> Result<Diff, Failure> {
        let old =
            self.query.old.as_deref().ok_or_else(|| Failure::request("old", "give its text"))?;
        let (old, new) =
            (Diff::without_warnings(self.loader.text(old)), self.loader.text(&self.query.text));
        if old.has_errors() {
            return Err(Failure::request("old", Report::new(old.source, old.diagnostics)));
        }
        if let Some(error) = new.diagnostics.iter().find(|found| found.is_error()) {
            let failure = Failure::new(Stage::Compile, error);
            return Err(Failure { diagnostics: self.diagnostics(new.diagnostics), ..failure });
        }
        Ok(Diff::new(&old, &new))
    }
}
