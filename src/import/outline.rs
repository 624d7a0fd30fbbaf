//! A Mendix project as text: its schema, and a timer file for each workflow.
//!
//! Every reader of a project but `check` goes through this form, so that what is stored of a
//! deployment, or watched by an editor, is a text like any other.

use std::sync::Arc;

use super::codes::DAMAGED_PROJECT;
use super::reader::{Reader, Value};
use super::table::{Key, Read, table};
use super::timer_file::{self, value};
use super::timer_keys::{FileTable, SchemaSource};
use crate::base::diagnostic::{Diagnostic, Severity, Span, quoted};
use crate::expr::schema::Schema;
use crate::timer::{Entry, Text, WorkflowDefinition};

table! {
    /// A whole outline.
    OutlineTable "the outline of a project" {
        /// The version of Mendix that saved the project.
        mendix: Text,
        /// What could not be read.
        damage: Vec<Text>,
        /// The project's schema.
        schema: SchemaSource,
        /// Its workflows.
        workflows: Vec<FileTable>,
    }
}

/// What to do about a damaged unit.
pub(super) const RESTORE: &str =
    "restore it from version control; what it holds is left out, or taken on trust";

pub(super) fn is_outline(text: &str) -> bool {
    text.trim_start_matches('\u{FEFF}').trim_start().starts_with("mendix =")
}

fn open(root: &Value<'_>, reader: &mut Reader<'_>) -> (Option<Schema>, Vec<FileTable>) {
    let outline = OutlineTable::read(root, "", reader).unwrap_or_default();
    for damage in value(outline.damage).unwrap_or_default() {
        reader.report(&DAMAGED_PROJECT, damage.span(), damage.as_str(), RESTORE);
    }
    let schema = match value(outline.schema) {
        Some(SchemaSource::Inline(schema)) => Some(*schema),
        _ => None,
    };
    (schema, value(outline.workflows).unwrap_or_default())
}

/// The schema can be used in spite of damage, as it takes a damaged module on trust.
pub(super) fn schema(source: &str, diagnostics: &mut Vec<Diagnostic>) -> Option<Schema> {
    let (mut reader, root) = Reader::parse(source, diagnostics);
    let (schema, _) = open(&root, &mut reader);
    let damage = diagnostics.iter_mut().filter(|found| *found.code == DAMAGED_PROJECT);
    damage.for_each(|found| found.severity = Severity::Warning);
    (!diagnostics.iter().any(Diagnostic::is_error)).then(|| schema.unwrap_or_default())
}

pub(super) fn workflows(
    source: &str,
    read_file: timer_file::ReadFile<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<WorkflowDefinition> {
    let (mut reader, root) = Reader::parse(source, diagnostics);
    let (schema, files) = open(&root, &mut reader);
    let schema = schema.map(Arc::new);
    let workflow = |file: FileTable| {
        let paths = file.paths.iter().flat_map(|paths| &paths.value);
        let starts: Vec<Text> = paths.filter_map(|path| path.first().cloned()).collect();
        let mut workflow = timer_file::workflow(file, read_file, &|_| None, &mut reader);
        workflow.steps.open_loops(starts.iter().map(Text::as_str));
        WorkflowDefinition { schema: workflow.schema.or(schema.clone()), ..workflow }
    };
    files.into_iter().map(workflow).collect()
}

/// Nobody has an outline open to look a line up, so its messages name the workflow and the timer.
pub(super) fn name_places(workflows: &[WorkflowDefinition], diagnostics: &mut [Diagnostic]) {
    for found in diagnostics {
        let is_before = |name: &Text| name.span().start <= found.span.start;
        let passed = workflows.partition_point(|workflow| is_before(&workflow.name));
        let Some(workflow) = workflows[..passed].last() else { continue };
        let passed = workflow.timers.partition_point(|timer| is_before(&timer.name));
        if let Some(timer) = workflow.timers[..passed].last() {
            let [timer, workflow] = [&timer.name, &workflow.name].map(|name| quoted(name.as_str()));
            found.message = format!("in {timer} of {workflow}: {}", found.message);
        }
    }
}
