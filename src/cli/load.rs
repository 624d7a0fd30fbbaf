//! Loading a timer file or BPMN, with the options that bear on it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use crate::base::diagnostic::{Code, Severity, nearest};
use crate::ide::{Language, PROJECT_FILE, project_engine};
use crate::import::{Document, Files, Folder, Format, Loader, is_mendix};
use crate::timer::schedule::Weekdays;
use crate::{Diagnostic, Engine};

use super::options::EngineOptions;
use super::{Outcome, input};

/// Stands for every warning's code.
const ALL: &str = "warnings";

#[derive(clap::Args)]
pub(super) struct LoadOptions {
    /// A schema in TOML or JSON, or a Mendix `.mpr`, for what has none of its own [default: that of
    /// the nearest duetime.toml; without one, names are taken on trust]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// How cron lines of 6 or 7 fields number their weekdays, where the file does not say
    #[arg(long, value_name = "ENGINE")]
    weekdays: Option<Weekdays>,
    #[command(flatten)]
    pub levels: Levels,
    #[command(flatten)]
    settings: EngineOptions,
    /// The engine of each project file met so far.
    #[arg(skip)]
    projects: RefCell<HashMap<PathBuf, Result<Engine, Box<Diagnostic>>>>,
}

impl LoadOptions {
    pub(super) fn engine(&self) -> Outcome<Engine> {
        input::with_schema(&self.settings, self.schema.as_deref())
    }

    /// The engine that an editor has for the file at `path`, unless `--schema` is given, and the
    /// mistake in the project file that kept it from being used.
    pub(super) fn engine_for(&self, path: &Path, engine: &Engine) -> (Engine, Option<Diagnostic>) {
        let file = path.canonicalize().ok().filter(|_| self.schema.is_none());
        let folders = file.iter().flat_map(|file| file.ancestors().skip(1));
        let Some(project) = folders.map(|folder| folder.join(PROJECT_FILE)).find(|it| it.is_file())
        else {
            return (engine.clone(), None);
        };
        let mut projects = self.projects.borrow_mut();
        let loaded = projects.entry(project).or_insert_with_key(|project| {
            let files = Folder::around(project, engine.limits());
            let text = files.read(PROJECT_FILE).map_err(|error| error.to_string());
            project_engine(project, text.as_deref().map_err(String::as_str), &files, engine)
        });
        loaded.clone().map_or_else(|fault| (engine.clone(), Some(*fault)), |engine| (engine, None))
    }

    /// Loads a file, or standard input for `-`. Its mistakes are in the document.
    pub(super) fn document(&self, path: &Path, engine: &Engine) -> Outcome<Document> {
        let source =
            input::source(path, engine.limits()).map_err(|error| input::fault(path, error))?;
        Ok(self.document_of(&source, path, engine))
    }

    /// Loads the text of the file at `path`.
    pub(super) fn document_of(&self, source: &str, path: &Path, engine: &Engine) -> Document {
        let takes_project = !is_mendix(path) && Language::Timers.takes_project(source);
        let (engine, fault) =
            if takes_project { self.engine_for(path, engine) } else { (engine.clone(), None) };
        let folder = Folder::around(path, engine.limits());
        let loader = Loader::new(&engine).files(&folder).format(Format::of_path(path));
        let mut document = loader.weekdays(self.weekdays).text(source);
        document.diagnostics.splice(..0, fault);
        self.levels.apply(&mut document.diagnostics);
        document
    }
}

#[derive(clap::Args)]
pub(super) struct Levels {
    /// Hide the warning with this code, or all `warnings`
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = warning)]
    allow: Vec<&'static str>,
    /// Make the warning with this code an error, or all `warnings`
    #[arg(long, value_name = "CODE", value_delimiter = ',', value_parser = any_code)]
    deny: Vec<&'static str>,
}

impl Levels {
    /// Drops the warnings that are allowed and raises those denied. A code wins over `warnings`.
    pub(super) fn apply(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain_mut(|found| {
            let is_set = |name: &&str| self.deny.contains(name) || self.allow.contains(name);
            let Some(name) = [found.code.name, ALL].into_iter().find(is_set) else { return true };
            if self.deny.contains(&name) {
                found.severity = Severity::Error;
            }
            found.is_error()
        });
    }
}

fn codes() -> impl Iterator<Item = &'static Code> {
    crate::CODES.iter().flat_map(|(_, codes)| codes.iter().copied())
}

fn any_code(text: &str) -> Result<&'static str, String> {
    let names = || codes().map(|code| code.name).chain([ALL]);
    let name = text.trim().to_lowercase().replace('_', "-");
    names().find(|&known| known == name).ok_or_else(|| match nearest(&name, names()) {
        Some(meant) => format!("no warning has that code; did you mean `{meant}`?"),
        None => "no warning has that code; each shows its own in brackets".to_owned(),
    })
}

fn warning(text: &str) -> Result<&'static str, String> {
    let name = any_code(text)?;
    if codes().any(|code| code.name == name && code.severity == Severity::Error) {
        return Err("that is an error, and only a warning can be allowed".to_owned());
    }
    Ok(name)
}
