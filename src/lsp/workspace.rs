//! The open documents, each analysed with the schema that applies to it.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use gen_lsp_types::Uri;

use super::Options;
use super::disk::{Beside, Disk, Snapshot};
use crate::base::diagnostic::Diagnostic;
use crate::ide::{Document, Language, PROJECT_FILE, project_engine};
use crate::import::Files;
use crate::{Engine, Type};

/// One version of an open document.
pub(super) struct Open {
    pub version: i32,
    pub language: Language,
    pub document: Document,
    /// The document's own, with the levels applied, and the project file's.
    pub diagnostics: Vec<Diagnostic>,
    /// The files on disk that the analysis read, or looked for.
    pub depends_on: Vec<Rc<Snapshot>>,
}

/// The language that a document's name announces, or else the editor's name for it.
pub(super) fn language(uri: &Uri, id: &str) -> Option<Language> {
    Language::of_path(Path::new(uri.path())).or(match id {
        "mxexpr" => Some(Language::Expression(Type::Unknown)),
        "bpmn" => Some(Language::Bpmn),
        _ => None,
    })
}

impl Open {
    pub fn analyse(
        uri: &Uri,
        version: i32,
        text: &str,
        language: Language,
        disk: &Disk,
        options: &Options<'_>,
    ) -> Self {
        let used = RefCell::default();
        let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
        let limits = options.engine.limits();
        let beside = path.as_deref().map(|file| Beside { file, disk, limits, used: &used });
        let project = beside
            .as_ref()
            .filter(|_| language.takes_project(text))
            .and_then(|files| project(files, &options.engine));
        let (engine, fault) = match project.transpose() {
            Ok(engine) => (engine, None),
            Err(fault) => (None, Some(*fault)),
        };
        let files = beside.as_ref().map(|files| files as &dyn Files);
        let document = Document::new(
            text,
            language.clone(),
            engine.as_ref().unwrap_or(&options.engine),
            files,
        );
        let mut diagnostics =
            fault.into_iter().chain(document.diagnostics().iter().cloned()).collect();
        (options.levels)(&mut diagnostics);
        Self { version, language, document, diagnostics, depends_on: used.take() }
    }
}

/// The engine with the schema of the nearest project file, if there is such a file.
fn project(files: &Beside<'_>, engine: &Engine) -> Option<Result<Engine, Box<Diagnostic>>> {
    files.file.ancestors().skip(1).find_map(|folder| {
        let file = &folder.join(PROJECT_FILE);
        let files = Beside { file, ..*files };
        let snapshot = files.snapshot(PROJECT_FILE);
        Some(project_engine(file, snapshot.text()?, &files, engine))
    })
}
