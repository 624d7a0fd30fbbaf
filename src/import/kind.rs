//! What a file holds, by its name or else by its text.

use std::path::Path;

use serde::{Deserialize, Serialize};

/// The project file's name. The nearest one in a file's folder or above applies to that file.
pub(crate) const PROJECT_FILE: &str = "duetime.toml";

/// The kinds of text that hold timers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// A `.timers.toml` file, or the outline of a Mendix project.
    #[default]
    Timers,
    /// BPMN 2.0, whole or a fragment.
    Bpmn,
}

impl Format {
    /// The format that a file's name announces.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        match FileKind::of_path(path)? {
            FileKind::Workflows(format) => Some(format),
            _ => None,
        }
    }

    /// BPMN if the text begins with `<`, which TOML never does.
    pub(crate) fn of_text(text: &str) -> Self {
        if start_of(text).starts_with('<') { Self::Bpmn } else { Self::Timers }
    }
}

/// Every kind of file that duetime reads whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    Expression,
    Workflows(Format),
    Mendix,
    /// A package, or one document of a Mendix project. A project's folder holds thousands, with a
    /// package for each widget, so no folder is searched for them.
    MendixUnit,
    Schema,
    Project,
    Tests,
}

impl FileKind {
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        const ENDINGS: &[(&str, FileKind)] = &[
            (".mxexpr", FileKind::Expression),
            (".timers.toml", FileKind::Workflows(Format::Timers)),
            (".bpmn", FileKind::Workflows(Format::Bpmn)),
            (".bpmn2", FileKind::Workflows(Format::Bpmn)),
            (".bpmn20.xml", FileKind::Workflows(Format::Bpmn)),
            (".bpmn.xml", FileKind::Workflows(Format::Bpmn)),
            (".mpr", FileKind::Mendix),
            (".mpk", FileKind::MendixUnit),
            (".mxunit", FileKind::MendixUnit),
            (".bson", FileKind::MendixUnit),
            (".schema.toml", FileKind::Schema),
            (".tests.toml", FileKind::Tests),
        ];
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let dotted = format!(".{name}");
        let by_ending = ENDINGS.iter().find(|(ending, _)| dotted.ends_with(ending));
        by_ending.map(|&(_, kind)| kind).or((name == PROJECT_FILE).then_some(Self::Project))
    }

    /// Also for standard input and other names. No expression has a line that begins in these ways.
    #[cfg(feature = "cli")]
    pub(crate) fn of(path: &Path, text: &str) -> Self {
        let has_line = |starts: &[&str]| {
            text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
        };
        let workflows = Self::Workflows(Format::of_text(text));
        if let Some(kind) = Self::of_path(path) {
            kind
        } else if has_line(&["[[test]]", "[[tests]]"]) {
            Self::Tests
        } else if Format::of_text(text) == Format::Bpmn
            || has_line(&["workflow ", "workflow=", "[timers", OUTLINE])
        {
            workflows
        } else if is_json(text) || has_line(&["[variables", "[entities"]) {
            Self::Schema
        } else if path.extension().is_some_and(|ending| ending == "toml") {
            workflows
        } else {
            Self::Expression
        }
    }
}

/// Whether a file is named like a Mendix project, a package or a loose unit.
pub(crate) fn is_mendix(path: &Path) -> bool {
    matches!(FileKind::of_path(path), Some(FileKind::Mendix | FileKind::MendixUnit))
}

const OUTLINE: &str = "mendix =";

/// Whether a text is the outline of a Mendix project.
pub(super) fn is_outline(text: &str) -> bool {
    start_of(text).starts_with(OUTLINE)
}

pub(crate) fn is_json(text: &str) -> bool {
    start_of(text).starts_with('{')
}

fn start_of(text: &str) -> &str {
    text.trim_start_matches('\u{FEFF}').trim_start()
}
