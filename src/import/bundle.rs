//! Every input of a compilation, as plain data.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::files::Files;
use super::kind::Format;
use super::levels::Levels;
use crate::expr::schema::Schema;
use crate::expr::settings::Overrides;
use crate::timer::schedule::Weekdays;

/// All that a [`Document`](super::Document) was compiled from, but the host's functions.
///
/// [`Bundle::load`] gives the same workflows wherever the files have gone, and whatever the engine's
/// settings are by then. It is what a store keeps, with serde.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bundle {
    pub(super) source: Arc<str>,
    pub(super) format: Format,
    /// The files that were read, by their way from the source's folder.
    pub(super) files: BTreeMap<String, String>,
    /// Which of them is the project file.
    pub(super) project: Option<String>,
    /// The engine's, which any file's replaces.
    pub(super) schema: Option<Arc<Schema>>,
    /// The engine's, under those that a schema states.
    pub(super) settings: Overrides,
    pub(super) options: Options,
}

/// What a user says on the command line. It wins over any file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Options {
    pub schema: Option<Arc<Schema>>,
    pub settings: Overrides,
    pub weekdays: Option<Weekdays>,
    /// Whether a store deploys a Mendix project's scheduled events.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub scheduled_events: bool,
    /// Not kept: a warning that a later release adds must not stop a stored version.
    #[serde(skip)]
    pub levels: Levels,
    /// The present, for the warnings that depend on it. Not kept either.
    #[serde(skip)]
    pub now: Option<crate::Instant>,
}

impl Bundle {
    pub(crate) fn deploys_scheduled_events(&self) -> bool {
        self.options.scheduled_events
    }

    /// The source and the files that it names, without any settings.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        let named = self.files.iter().filter(|(way, _)| self.project.as_ref() != Some(way));
        [&*self.source].into_iter().chain(named.map(|(_, text)| text.as_str()))
    }
}

impl Options {
    #[cfg(feature = "cli")]
    pub(crate) fn limits(&self) -> crate::Limits {
        self.settings.over(crate::Settings::default()).limits
    }
}

impl Files for Bundle {
    fn read(&self, name: &str) -> io::Result<String> {
        self.files.read(name)
    }

    fn project(&self, _folder: &Path) -> Option<String> {
        self.project.clone()
    }
}
