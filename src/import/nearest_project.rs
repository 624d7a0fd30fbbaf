//! The project file that applies to a text. It is parsed again only when it has changed.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;

use super::codes::INVALID_SCHEMA;
use super::kind::PROJECT_FILE;
use super::named::NamedFiles;
use super::project_file::ProjectFile;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::text::LineIndex;

#[derive(Clone, Default)]
pub(super) struct NearestProject {
    /// The way to it from the text's folder, if there is one.
    pub way: Option<String>,
    /// Empty if there is none, or it has an error.
    pub file: Rc<ProjectFile>,
    /// Why it cannot be used.
    pub error: Option<Diagnostic>,
}

/// The last project file that had no error. Clones share it.
///
/// Its calendars take far longer to build than a timer file takes to compile, and every file of a
/// folder and every keystroke needs them.
#[derive(Clone, Default)]
pub(super) struct ProjectCache(Rc<RefCell<Option<CachedProject>>>);

struct CachedProject {
    project: NearestProject,
    /// Its own text, and those of the files that it names.
    texts: BTreeMap<String, String>,
}

impl ProjectCache {
    /// The project file at the end of `way` from `folder`, and the reader that has read it.
    pub fn read<'a>(
        &self,
        folder: &Path,
        way: String,
        new_reader: impl Fn() -> NamedFiles<'a>,
    ) -> (NearestProject, NamedFiles<'a>) {
        if let Some(CachedProject { project, texts }) = &*self.0.borrow()
            && project.way.as_ref() == Some(&way)
            && let mut named = new_reader()
            && texts.iter().all(|(name, text)| named.read(name).is_ok_and(|now| now == *text))
        {
            return (project.clone(), named);
        }
        let mut named = new_reader();
        let (file, error) = match parse(&way, &mut named) {
            Ok(file) => (Rc::new(file), None),
            Err(cause) => {
                let message = format!("`{PROJECT_FILE}` cannot be used: {cause}");
                let help = format!("repair {}", folder.join(&way).display());
                let error = Diagnostic::new(&INVALID_SCHEMA, Span::default(), message, help);
                (Rc::default(), Some(error))
            }
        };
        let project = NearestProject { way: Some(way), file, error };
        if project.error.is_none() {
            let (project, texts) = (project.clone(), named.copies.clone());
            self.0.replace(Some(CachedProject { project, texts }));
        }
        (project, named)
    }
}

fn parse(way: &str, named: &mut NamedFiles<'_>) -> Result<ProjectFile, String> {
    let source = named.read(way).map_err(|error| error.to_string())?;
    let mut diagnostics = Vec::new();
    named.way = way.trim_end_matches(PROJECT_FILE).to_owned();
    let file = ProjectFile::read(&source, named, &mut diagnostics);
    named.way.clear();
    let Some(error) = diagnostics.iter().find(|found| found.is_error()) else { return Ok(file) };
    let (line, _) = LineIndex::new(&source).position(error.span.start);
    Err(format!("line {line}: {error}; {}", error.help))
}
