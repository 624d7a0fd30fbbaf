//! A Mendix project as text: its schema, and a timer file for each workflow.
//!
//! Every reader of a project but `check` goes through this form, so that what is stored of a
//! deployment, or watched by an editor, is a text like any other.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use toml::de::ValueDeserializer;

use super::codes::{DAMAGED_PROJECT, INVALID_VALUE, unusable_schedule};
use super::named::NamedFiles;
use super::reader::{Key, Reader, Value};
use super::schema_file::{RESTORE, SchemaSource};
use super::table::{FromToml, schema_of, table, value};
use super::timer_file;
use super::timer_keys::FileTable;
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::timer::{Keyed, ScheduledEvent, SourceText, WorkflowDefinition, WorkflowModel};

table! {
    /// A whole outline.
    OutlineTable "the outline of a project" {
        /// The version of Mendix that saved the project.
        mendix: SourceText,
        /// What could not be read.
        damage: Vec<SourceText>,
        /// The project's schema.
        schema: SchemaSource,
        /// Its workflows and scheduled events.
        workflows: Vec<FileTable>,
        /// The activities of each workflow.
        models: ByWorkflow<WorkflowModel>,
        /// What each scheduled event runs.
        scheduled_events: ByWorkflow<ScheduledEvent>,
    }
}

/// Nobody writes these tables by hand, so serde's own messages will do.
#[derive(Default)]
pub(crate) struct ByWorkflow<T>(BTreeMap<String, T>);

impl<T: DeserializeOwned> FromToml for ByWorkflow<T> {
    fn read(value: &Value<'_>, _: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let read = serde::Deserialize::deserialize(ValueDeserializer::from(value.clone()));
        let report = |error: toml::de::Error| {
            let help = "print the outline again with `duetime schema --with-workflows`";
            reader.report(&INVALID_VALUE, Span::from(value.span()), error.message(), help);
        };
        read.map(Self).map_err(report).ok()
    }

    schema_of!(serde_json::Value);
}

pub(super) fn workflows(
    source: &str,
    named: &mut NamedFiles<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<WorkflowDefinition> {
    let (mut reader, root) = Reader::parse(source, diagnostics);
    let outline = OutlineTable::read(&root, "", &mut reader).unwrap_or_default();
    for damage in value(outline.damage).unwrap_or_default() {
        reader.report(&DAMAGED_PROJECT, damage.span(), damage.as_str(), RESTORE);
    }
    let schema = value(outline.schema).and_then(|source| named.schema(&source, &mut reader));
    let files = value(outline.workflows).unwrap_or_default();
    let mut models = value(outline.models).unwrap_or_default().0;
    let mut events = value(outline.scheduled_events).unwrap_or_default().0;
    let workflow = |file: FileTable| {
        let paths = file.paths.iter().flat_map(|paths| &paths.value);
        let starts: Vec<SourceText> = paths.filter_map(|path| path.first().cloned()).collect();
        let mut workflow = timer_file::workflow(file, named, &mut reader);
        workflow.steps.open_loops(starts.iter().map(SourceText::as_str));
        let name = &workflow.name;
        workflow.model = models.remove(name.as_str()).map(Arc::new);
        for activity in workflow.model.iter().flat_map(|model| &model.activities) {
            workflow.steps.declare(&activity.name, activity.caption.clone());
        }
        workflow.steps.is_complete = workflow.model.is_some();
        workflow.scheduled_event = events.remove(name.as_str());
        if let Some(cause) = workflow.scheduled_event.as_ref().and_then(|it| it.error.as_ref()) {
            reader.push(unusable_schedule(name.as_str(), cause, name.span()));
        }
        WorkflowDefinition { schema: workflow.schema.or(schema.clone()), ..workflow }
    };
    files.into_iter().map(workflow).collect()
}

/// Nobody has an outline open to look a line up, so its messages name the workflow and the timer.
pub(super) fn name_places(workflows: &[WorkflowDefinition], diagnostics: &mut [Diagnostic]) {
    for found in diagnostics {
        let is_before = |name: &SourceText| name.span().start <= found.span.start;
        let passed = workflows.partition_point(|workflow| is_before(&workflow.name));
        let Some(workflow) = workflows[..passed].last() else { continue };
        let passed = workflow.timers.partition_point(|timer| is_before(&timer.name));
        if let Some(timer) = workflow.timers[..passed].last() {
            let [timer, workflow] = [&timer.name, &workflow.name].map(|name| quoted(name.as_str()));
            found.message = format!("in {timer} of {workflow}: {}", found.message);
        }
    }
}
