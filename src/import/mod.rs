//! Reads timer files, BPMN, schemas and Mendix projects.
//!
//! ```
//! use duetime::import::Loader;
//! use duetime::{Engine, Schema};
//!
//! let text = r#"
//!     workflow = "Expenses"
//!     timers.remind = { attached_to = "review", after = "1 hour" }
//! "#;
//! let workflows = Loader::new(&Engine::new(Schema::default())).text(text).into_workflows()?;
//! assert_eq!(workflows[0].timers()[0].name, "remind");
//! # Ok::<(), duetime::Report>(())
//! ```

mod bpmn;
mod calendars;
pub mod codes;
mod files;
#[cfg(feature = "mendix")]
pub mod mendix;
mod outline;
pub(crate) mod reader;
mod schema_file;
pub(crate) mod table;
mod timer_file;
pub(crate) mod timer_keys;
mod xml;

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

pub use files::{Files, Folder, is_mendix, read_file};
pub use schema_file::read_schema;
pub use table::Key;
pub use timer_keys::keys_in;
#[cfg(feature = "lsp")]
pub use timer_keys::timer_file_schema;

use crate::Engine;
use crate::base::diagnostic::{Diagnostic, Report, Span, quoted};
use crate::base::text::{self, LineIndex};
use crate::timer::schedule::Weekdays;
use crate::timer::{self, Site, Workflow, WorkflowDefinition};

/// The kinds of text that hold timers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A `.timers.toml` file.
    Timers,
    /// BPMN 2.0, whole or a fragment.
    Bpmn,
}

impl Format {
    /// The format that a file's name announces.
    pub fn of_path(path: &Path) -> Option<Self> {
        const ENDINGS: [(&str, Format); 5] = [
            (".timers.toml", Format::Timers),
            (".bpmn", Format::Bpmn),
            (".bpmn2", Format::Bpmn),
            (".bpmn20.xml", Format::Bpmn),
            (".bpmn.xml", Format::Bpmn),
        ];
        let name = format!(".{}", path.file_name()?.to_string_lossy().to_ascii_lowercase());
        ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, format)| format)
    }

    /// BPMN if the text begins with `<`, which TOML never does.
    pub fn of_text(text: &str) -> Self {
        let is_xml = text.trim_start_matches('\u{FEFF}').trim_start().starts_with('<');
        if is_xml { Self::Bpmn } else { Self::Timers }
    }
}

/// Reads and compiles a timer file or BPMN. Any text gives a [`Document`], however broken it is.
#[derive(Clone, Copy)]
pub struct Loader<'a> {
    engine: &'a Engine,
    files: Option<&'a dyn Files>,
    format: Option<Format>,
    weekdays: Option<Weekdays>,
}

impl<'a> Loader<'a> {
    /// Compiles with this engine's functions and settings, and with its schema unless a file has
    /// one of its own.
    pub fn new(engine: &'a Engine) -> Self {
        Self { engine, files: None, format: None, weekdays: None }
    }

    /// Takes the files that a timer file names from here. By default [`Loader::path`] takes them
    /// from the file's folder, and a text can name none.
    pub fn files(self, files: &'a dyn Files) -> Self {
        Self { files: Some(files), ..self }
    }

    /// Fixes the format. With `None`, the default, the file's name or else its text tells.
    pub fn format(self, format: Option<Format>) -> Self {
        Self { format, ..self }
    }

    /// Says how cron lines number their weekdays, where the file does not.
    pub fn weekdays(self, weekdays: Option<Weekdays>) -> Self {
        Self { weekdays, ..self }
    }

    /// Loads a file from disk, which may be a Mendix project.
    ///
    /// # Errors
    /// Fails if the file cannot be read or decoded. Mistakes in its text are in the document.
    pub fn path(&self, path: &Path) -> io::Result<Document> {
        let limits = self.engine.limits();
        let folder = Folder::around(path, limits);
        let loader = Loader {
            files: self.files.or(Some(&folder)),
            format: self.format.or(Format::of_path(path)),
            ..*self
        };
        Ok(loader.text(&read_file(path, limits)?))
    }

    /// Loads a text.
    pub fn text(&self, source: &str) -> Document {
        let most_bytes = self.engine.limits().file_bytes;
        let (mut diagnostics, mut files) = (Vec::new(), BTreeMap::new());
        let is_outline = outline::is_outline(source);
        let mut definitions = match self.format.unwrap_or_else(|| Format::of_text(source)) {
            _ if source.len() > most_bytes => {
                let message = format!("this is larger than the limit of {most_bytes} bytes");
                let (code, help) = (&codes::UNREADABLE_FILE, "split it into several files");
                diagnostics.push(Diagnostic::new(code, Span::default(), message, help));
                Vec::new()
            }
            Format::Bpmn => bpmn::read(source, &mut diagnostics),
            Format::Timers => {
                let mut bytes_read = 0;
                let mut read = |name: &str| {
                    if bytes_read > most_bytes {
                        let cause =
                            format!("the files named so far pass the limit of {most_bytes} bytes");
                        return Err(io::Error::other(cause));
                    }
                    let text = self.files.unwrap_or(&BTreeMap::new()).read(name)?;
                    bytes_read += text.len();
                    files.insert(name.to_owned(), text.clone());
                    Ok(text)
                };
                let kept = |name: &str| self.files?.kept_schema(name);
                if is_outline {
                    outline::workflows(source, &mut read, &mut diagnostics)
                } else {
                    vec![timer_file::read(source, &mut read, &kept, &mut diagnostics)]
                }
            }
        };
        for definition in &mut definitions {
            definition.weekdays = definition.weekdays.or(self.weekdays);
        }
        let mut document = Document::compile(source, definitions, diagnostics, self.engine);
        if is_outline {
            outline::name_places(&document.definitions, &mut document.diagnostics);
        }
        Document { files, ..document }
    }
}

/// Decodes a file's bytes by their byte-order mark or XML declaration, and otherwise as UTF-8.
///
/// # Errors
/// Fails for bytes that are not valid in that encoding.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.starts_with(files::SQLITE) {
        let cause = "it is a database; a Mendix project is read by its path, which ends in `.mpr`";
        return Err(io::Error::other(cause));
    }
    match xml::declared_encoding(bytes).filter(|&encoding| encoding != encoding_rs::UTF_8) {
        None => text::decode(bytes),
        Some(encoding) => match encoding.decode(bytes) {
            (text, _, false) => Ok(text.into_owned()),
            _ => Err(io::Error::other(format!("it is not valid {}, as it says", encoding.name()))),
        },
    }
}

/// A file, read and compiled as far as its mistakes allow.
#[derive(Clone, Debug)]
pub struct Document {
    /// The decoded text, which every span points into.
    pub source: Arc<str>,
    /// The workflows as the file states them, with their faulty timers too.
    pub definitions: Vec<WorkflowDefinition>,
    /// The same workflows compiled, without their faulty timers.
    pub workflows: Vec<Workflow>,
    /// Every expression and schedule.
    pub sites: Vec<Site>,
    /// Errors and warnings, in the order of the text. At most [`Document::MOST_DIAGNOSTICS`].
    pub diagnostics: Vec<Diagnostic>,
    /// The other files that were read, by name. With `source` they make a self-contained copy:
    /// give them to [`Loader::files`] to load it again.
    pub files: BTreeMap<String, String>,
}

impl Document {
    /// How many mistakes are kept for one file. Errors are kept before warnings.
    pub const MOST_DIAGNOSTICS: usize = 1_000;

    /// Compiles what an importer has read from `source`, adding to the mistakes that it found.
    pub fn compile(
        source: &str,
        mut definitions: Vec<WorkflowDefinition>,
        mut diagnostics: Vec<Diagnostic>,
        engine: &Engine,
    ) -> Self {
        let compiled = timer::compile(&mut definitions, engine);
        diagnostics.extend(compiled.diagnostics);
        diagnostics.sort_by_key(|found| !found.is_error());
        diagnostics.truncate(Self::MOST_DIAGNOSTICS);
        diagnostics.sort_by_key(|found| found.span.start);
        let (workflows, sites) = (compiled.workflows, compiled.sites);
        let files = BTreeMap::new();
        Self { source: source.into(), definitions, workflows, sites, diagnostics, files }
    }

    /// Whether a mistake keeps the file from being used.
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

    /// What `duetime compile --json` prints.
    pub fn summary(&self) -> impl Serialize {
        #[derive(Serialize)]
        struct Summary<'a, T> {
            workflows: &'a [WorkflowDefinition],
            diagnostics: Vec<T>,
        }
        let lines = LineIndex::new(&self.source);
        let diagnostics = self.diagnostics.iter().map(|found| found.locate(&lines)).collect();
        Summary { workflows: &self.definitions, diagnostics }
    }
}

/// Makes a mistake's help and fix offer what was most likely meant, if anything was.
fn offer(mistake: Diagnostic, meant: Option<&str>) -> Diagnostic {
    match meant {
        Some(meant) => Diagnostic { help: format!("did you mean {}?", quoted(meant)), ..mistake }
            .replace_with(meant),
        None => mistake,
    }
}
