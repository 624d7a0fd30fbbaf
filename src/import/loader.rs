//! The one way from files and options to workflows.
//!
//! From the weakest to the strongest, a schema and its settings come from the engine, the project
//! file, the file itself and the options.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::bundle::{Bundle, Options};
use super::disk::{Disk, read_file};
use super::document::Document;
use super::files::Files;
use super::kind::{Format, is_outline};
use super::levels::{Exclusions, Levels};
use super::named::NamedFiles;
use super::nearest_project::{NearestProject, ProjectCache};
use super::project_file::ProjectFile;
use super::{bpmn, codes, outline, timer_file};
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::Limits;
use crate::expr::settings::Overrides;
use crate::timer::WorkflowDefinition;
use crate::timer::schedule::Weekdays;
use crate::{Engine, Schema};

static NO_FILES: BTreeMap<String, String> = BTreeMap::new();

/// Reads and compiles a timer file or BPMN. Any text gives a [`Document`], however broken it is.
#[derive(Clone)]
pub struct Loader<'a> {
    engine: Engine,
    options: Options,
    files: Option<&'a dyn Files>,
    /// Where the text lies among the files.
    folder: &'a Path,
    format: Option<Format>,
    projects: ProjectCache,
}

/// What holds for a text outside any timer file: an expression, or a file of tests.
#[derive(Clone)]
pub(crate) struct Environment {
    pub engine: Engine,
    pub levels: Levels,
    #[cfg_attr(not(all(feature = "cli", feature = "mendix")), expect(dead_code))]
    pub exclusions: Exclusions,
    /// Why the project file cannot be used.
    pub error: Option<Diagnostic>,
}

impl Environment {
    /// Turns what was found in a text into what its author is shown.
    pub(crate) fn review(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.splice(..0, self.error.clone());
        self.levels.apply(diagnostics);
    }
}

impl<'a> Loader<'a> {
    /// Compiles with this engine's functions and settings, and with its schema unless a file gives
    /// another.
    pub fn new(engine: &Engine) -> Self {
        let (engine, folder) = (engine.clone(), Path::new(""));
        let (options, projects) = Default::default();
        Self { engine, options, files: None, folder, format: None, projects }
    }

    /// Takes the files that a timer file names from here. By default [`Loader::path`] takes them
    /// from the file's folder, and a text can name none.
    #[must_use]
    pub fn files(self, files: &'a dyn Files) -> Self {
        Self { files: Some(files), ..self }
    }

    /// Fixes the format. With `None`, the default, the file's name or else its text tells.
    #[must_use]
    pub fn format(self, format: Option<Format>) -> Self {
        Self { format, ..self }
    }

    /// Says how cron lines number their weekdays, whatever the file says.
    #[must_use]
    pub fn weekdays(mut self, weekdays: Option<Weekdays>) -> Self {
        self.options.weekdays = weekdays;
        self
    }

    /// Has a store deploy a Mendix project's scheduled events too. By default it leaves them to
    /// Mendix, which runs them itself.
    #[must_use]
    pub fn scheduled_events(mut self, are_deployed: bool) -> Self {
        self.options.scheduled_events = are_deployed;
        self
    }

    /// Loads a file from disk, which may be a Mendix project. The nearest `duetime.toml` applies.
    ///
    /// # Errors
    /// Fails if the file cannot be read or decoded. Errors in its text are in the document.
    pub fn path(&self, path: &Path) -> io::Result<Document> {
        let disk = Disk::new(self.limits());
        let loader = self.files.map_or_else(|| self.at(path).files(&disk), |_| self.clone());
        let format = self.format.or(Format::of_path(path));
        Ok(loader.format(format).text(&read_file(path, self.limits())?))
    }

    /// Loads a text.
    pub fn text(&self, source: &str) -> Document {
        let format = self.format.unwrap_or_else(|| Format::of_text(source));
        let (project, mut named) = self.project();
        let mut document = self.compile(source, format, &project, &mut named);
        self.levels(&project.file).apply(&mut document.diagnostics);
        document.sort_diagnostics();
        let has_events = document.workflows.iter().any(|workflow| workflow.is_scheduled_event);
        document.bundle = Bundle {
            source: document.source.clone(),
            format,
            files: named.copies,
            project: project.way,
            schema: Some(self.engine.schema().clone()).filter(|it| **it != Schema::default()),
            settings: self.engine.chosen_settings(),
            options: Options {
                scheduled_events: self.options.scheduled_events && has_events,
                levels: Levels::default(),
                now: None,
                ..self.options.clone()
            },
        };
        document
    }

    pub(crate) fn options(self, options: Options) -> Self {
        Self { engine: self.engine.with_overrides(options.settings.clone()), options, ..self }
    }

    /// The loader for the text of the file at `path` among the files.
    pub(crate) fn at<'p>(&self, path: &'p Path) -> Loader<'p>
    where
        'a: 'p,
    {
        let folder = path.parent().unwrap_or(Path::new(""));
        Loader { folder, format: Format::of_path(path), ..self.clone() }
    }

    /// Where a file lies that the text at hand names.
    pub(crate) fn path_of(&self, name: &str) -> PathBuf {
        self.folder.join(name.trim())
    }

    /// Loads a file that the text at hand names.
    pub(crate) fn named(&self, name: &str) -> io::Result<Document> {
        Ok(self.at(&self.path_of(name)).text(&self.named_files().read(name)?))
    }

    /// The host's engine, with the options' settings.
    pub(crate) fn engine(&self) -> &Engine {
        &self.engine
    }

    pub(crate) fn given_weekdays(&self) -> Option<Weekdays> {
        self.options.weekdays
    }

    pub(crate) fn limits(&self) -> &Limits {
        self.engine.limits()
    }

    pub(crate) fn named_files(&self) -> NamedFiles<'a> {
        NamedFiles::new(self.files.unwrap_or(&NO_FILES), self.folder, self.limits())
    }

    /// The engine with a schema that a text states for itself, unless an option gives one.
    pub(crate) fn engine_with(&self, schema: Arc<Schema>) -> Engine {
        self.engine.with_schema(self.options.schema.clone().unwrap_or(schema))
    }

    /// The same loader with a schema for files that have none.
    pub(crate) fn or_schema(&self, schema: Arc<Schema>) -> Self {
        Self { engine: self.engine.with_schema(schema), ..self.clone() }
    }

    pub(crate) fn environment(&self) -> Environment {
        let (NearestProject { file, error, .. }, _) = self.project();
        let mut blank = WorkflowDefinition::default();
        self.complete(&mut blank, &file);
        let (engine, levels) = (blank.engine(&self.engine), self.levels(&file));
        Environment { engine, levels, exclusions: file.exclusions.clone(), error }
    }

    /// The diagnostics of a text that is itself a project file.
    pub(crate) fn check_project(&self, source: &str) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        let project = ProjectFile::read(source, &mut self.named_files(), &mut diagnostics);
        self.levels(&project).apply(&mut diagnostics);
        diagnostics
    }

    fn levels(&self, project: &ProjectFile) -> Levels {
        self.options.levels.clone().or(project.levels.iter().copied())
    }

    /// Leaves the levels out, since they do not apply to a bundle that is loaded again.
    fn compile(
        &self,
        source: &str,
        format: Format,
        project: &NearestProject,
        named: &mut NamedFiles<'_>,
    ) -> Document {
        let mut diagnostics = Vec::from_iter(project.error.clone());
        let (most_bytes, is_outline) = (self.limits().file_bytes, is_outline(source));
        let mut definitions = match format {
            _ if source.len() > most_bytes => {
                let message = format!("this is larger than the limit of {most_bytes} bytes");
                let (code, help) = (&codes::UNREADABLE_FILE, "split it into several files");
                diagnostics.push(Diagnostic::new(code, Span::default(), message, help));
                Vec::new()
            }
            Format::Bpmn => bpmn::read(source, &mut diagnostics),
            Format::Timers if is_outline => outline::workflows(source, named, &mut diagnostics),
            Format::Timers => vec![timer_file::read(source, named, &mut diagnostics)],
        };
        definitions.iter_mut().for_each(|definition| self.complete(definition, &project.file));
        let mut document = Document::compile(source, definitions, diagnostics, &self.engine);
        if is_outline {
            outline::name_places(&document.definitions, &mut document.diagnostics);
        }
        document
    }

    fn complete(&self, workflow: &mut WorkflowDefinition, project: &ProjectFile) {
        workflow.schema = self.options.schema.clone().or(workflow.schema.take());
        workflow.weekdays = self.options.weekdays.or(workflow.weekdays);
        workflow.now = self.options.now;
        project.complete(workflow);
    }

    /// The project file that applies here, and the reader that has a copy of it for the bundle.
    fn project(&self) -> (NearestProject, NamedFiles<'a>) {
        match self.files.and_then(|files| files.project(self.folder)) {
            Some(way) => self.projects.read(self.folder, way, || self.named_files()),
            None => (NearestProject::default(), self.named_files()),
        }
    }
}

/// Loads files from disk, all with the same options.
#[cfg(feature = "cli")]
pub(crate) struct Sources {
    /// For a text that lies nowhere.
    pub loader: Loader<'static>,
    pub disk: Disk,
}

#[cfg(feature = "cli")]
impl Sources {
    pub(crate) fn new(engine: &Engine, options: Options) -> Self {
        let loader = Loader::new(engine).options(options);
        Self { disk: Disk::new(loader.limits()), loader }
    }

    /// The loader for the text of the file at `path`. A bare name lies in the current folder.
    pub(crate) fn at<'a>(&'a self, path: &'a Path) -> Loader<'a> {
        self.loader.at(path).files(&self.disk)
    }

    pub(crate) fn limits(&self) -> &Limits {
        self.loader.limits()
    }
}

impl Bundle {
    /// Compiles it again. `host` gives its functions, and any limit that is not at its default,
    /// since a limit guards the process that set it.
    pub fn load(&self, host: &Engine) -> Document {
        let mut options = self.options.clone();
        options.settings.limits.extend(Overrides::of(host.settings()).limits);
        let engine = host.only_functions().with_schema(self.schema.clone().unwrap_or_default());
        let engine = engine.with_chosen_settings(&self.settings);
        let loader = Loader::new(&engine).options(options).files(self);
        let (project, mut named) = loader.project();
        let mut document = loader.compile(&self.source, self.format, &project, &mut named);
        document.sort_diagnostics();
        Document { bundle: self.clone(), ..document }
    }
}
