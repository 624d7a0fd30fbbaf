//! `duetime.toml`, which holds for every file in and below its folder.

use std::sync::Arc;

use indexmap::IndexMap;

use super::calendars::{self, CalendarTable};
use super::codes::INVALID_VALUE;
use super::levels::{Exclusions, Level};
use super::named::NamedFiles;
use super::overrides::TimerOverrides;
use super::reader::{Key, Reader, Value};
use super::schema_file::SchemaSource;
use super::table::{FromToml, Named, Texts, entries, items, table, value};
use super::timer_keys::keys_in;
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::time::Zone;
use crate::expr::schema::Schema;
use crate::timer::schedule::Calendar;
use crate::timer::{Keyed, SourceText, WorkflowDefinition};

table! {
    /// A whole project file.
    ProjectTable "`duetime.toml`" {
        /// The names that expressions may use, in files with no schema of their own: the name of a
        /// schema file or a Mendix project, or a `[schema]` table.
        schema: SchemaSource,
        /// The types of variables that the schema lacks: `{ Order = "Sales.Order" }`.
        variables: Named<SourceText>,
        /// The IANA time zone of workflows that name none, as BPMN cannot. Default: UTC.
        zone: SourceText,
        /// Working hours that any timer may name, each in a table `[calendars.NAME]`.
        calendars: Named<CalendarTable>,
        /// A timer file's keys for a timer of a BPMN file or a Mendix project, each in a table
        /// `[override.PROCESS.TIMER]`.
        r#override: TimerOverrides,
        /// The codes of warnings to hide, or `"warnings"` for all.
        allow: Texts,
        /// The codes of warnings that count as errors, or `"warnings"` for all.
        deny: Texts,
        /// The modules and documents of a Mendix project that `check` leaves out, such as
        /// `"Administration"` or `"Sales.TEST_*"`.
        exclude: Texts,
    }
}

/// The keys of the table at a path in a project file; `[]` is the top level.
pub(crate) fn project_keys_in(path: &[&str]) -> &'static [Key] {
    match path {
        [] => ProjectTable::KEYS,
        ["calendars", ..] => keys_in(path),
        ["override", _, _, .., "repeat"] => keys_in(&["timers", "", "repeat"]),
        ["override", _, _, ..] => keys_in(&["timers", ""]),
        _ => &[],
    }
}

#[derive(Default)]
pub(super) struct ProjectFile {
    schema: Option<Arc<Schema>>,
    variables: Vec<(SourceText, SourceText)>,
    zone: Option<Zone>,
    calendars: IndexMap<String, Option<Arc<Calendar>>>,
    overrides: TimerOverrides,
    pub(super) levels: Vec<(&'static str, Level)>,
    pub(super) exclusions: Exclusions,
}

impl ProjectFile {
    pub(super) fn read(
        source: &str,
        named: &mut NamedFiles<'_>,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let (mut reader, root) = Reader::parse(source, diagnostics);
        let file = ProjectTable::read(&root, "", &mut reader).unwrap_or_default();
        let mut levels = Vec::new();
        for (level, codes) in [(Level::Allow, file.allow), (Level::Deny, file.deny)] {
            for text in items(codes) {
                match level.code(text.as_str()) {
                    Ok(code) => levels.push((code, level)),
                    Err(help) => {
                        let message = format!("{} cannot be listed here", quoted(text.as_str()));
                        reader.report(&INVALID_VALUE, text.span(), message, help);
                    }
                }
            }
        }
        let mut exclusions = Exclusions::default();
        for text in items(file.exclude) {
            if !exclusions.add(text.as_str()) {
                let message = format!("{} is no module or document", quoted(text.as_str()));
                let help =
                    "write `Module` or `Module.Document`; a closing `*` stands for any ending";
                reader.report(&INVALID_VALUE, text.span(), message, help);
            }
        }
        Self {
            schema: value(file.schema).and_then(|source| named.schema(&source, &mut reader)),
            variables: value(file.variables).map_or(Vec::new(), Named::into_valid),
            zone: value(file.zone).and_then(|name| reader.zone(&name)),
            calendars: calendars::read(entries(file.calendars), named, &mut reader),
            overrides: value(file.r#override).unwrap_or_default(),
            levels,
            exclusions,
        }
    }

    /// Gives a workflow what its own file leaves unsaid.
    pub(super) fn complete(&self, workflow: &mut WorkflowDefinition) {
        workflow.zone = workflow.zone.or(self.zone);
        for (name, calendar) in &self.calendars {
            workflow.calendars.entry(name.clone()).or_insert_with(|| calendar.clone());
        }
        self.overrides.apply(workflow);
        if workflow.schema.is_none() {
            workflow.schema = self.schema.clone();
            workflow.variables.splice(..0, self.variables.iter().cloned());
        }
    }
}
