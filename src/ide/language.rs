//! The kinds of text that an editor can ask about.

use std::path::Path;

use crate::Type;
use crate::import::{FileKind, Format};

/// What a text holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Language {
    /// One expression, which must give this type. [`Type::Unknown`] expects nothing.
    Expression(Type),
    /// A timer file.
    Timers,
    /// BPMN, whole or a fragment.
    Bpmn,
    /// A schema in TOML or JSON.
    Schema,
    /// `duetime.toml`.
    Project,
    /// Commands as JSON Lines.
    Scenario,
}

impl Language {
    /// The language that a file's name announces.
    pub fn of_path(path: &Path) -> Option<Self> {
        let is_scenario = path.to_string_lossy().to_ascii_lowercase().ends_with(".scenario.jsonl");
        if is_scenario { Some(Self::Scenario) } else { Self::of_kind(FileKind::of_path(path)?) }
    }

    pub(crate) fn of_kind(kind: FileKind) -> Option<Self> {
        match kind {
            FileKind::Expression => Some(Self::Expression(Type::Unknown)),
            FileKind::Workflows(Format::Timers) => Some(Self::Timers),
            FileKind::Workflows(Format::Bpmn) => Some(Self::Bpmn),
            FileKind::Schema => Some(Self::Schema),
            FileKind::Project => Some(Self::Project),
            FileKind::Mendix | FileKind::MendixUnit | FileKind::Tests => None,
        }
    }
}
