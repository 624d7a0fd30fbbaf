//! A file, read and compiled.

use std::sync::Arc;

use super::bundle::Bundle;
use super::reader::MOST_DIAGNOSTICS;
use crate::Engine;
use crate::base::diagnostic::{Diagnostic, Report};
use crate::timer::{self, Site, Workflow, WorkflowDefinition};

/// A file, read and compiled as far as its errors allow.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Document {
    /// The decoded text, which every span points into.
    pub source: Arc<str>,
    /// Its workflows, without the timers that have errors.
    pub workflows: Vec<Workflow>,
    /// Errors and warnings, in the order of the text. At most 1,000, and errors before warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What it was compiled from.
    pub bundle: Bundle,
    /// The workflows as the file states them, with all their timers.
    #[doc(hidden)]
    pub definitions: Vec<WorkflowDefinition>,
    /// Every expression and schedule.
    #[doc(hidden)]
    pub sites: Vec<Site>,
}

impl Document {
    /// Compiles what an importer has read from `source`, adding to the diagnostics that it found.
    pub(crate) fn compile(
        source: &str,
        mut definitions: Vec<WorkflowDefinition>,
        mut diagnostics: Vec<Diagnostic>,
        engine: &Engine,
    ) -> Self {
        let compiled = timer::compile(&mut definitions, engine);
        diagnostics.extend(compiled.diagnostics);
        let (source, workflows, sites) = (source.into(), compiled.workflows, compiled.sites);
        Self { source, workflows, diagnostics, definitions, sites, ..Self::default() }
    }

    /// Orders the diagnostics and cuts them short, once their levels are known.
    pub(crate) fn sort_diagnostics(&mut self) {
        self.diagnostics.sort_by_key(|found| !found.is_error());
        self.diagnostics.truncate(MOST_DIAGNOSTICS);
        self.diagnostics.sort_by_key(|found| found.span.start);
    }

    /// Whether an error keeps the file from being used.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The workflows, ready to run.
    ///
    /// # Errors
    /// Gives the file's errors, if it has any.
    pub fn into_workflows(mut self) -> Result<Vec<Workflow>, Report> {
        self.diagnostics.retain(Diagnostic::is_error);
        if self.diagnostics.is_empty() {
            return Ok(self.workflows);
        }
        Err(Report::new(self.source, self.diagnostics))
    }
}
