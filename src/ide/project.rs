//! The project file, which names a schema for everything in and below its folder.

use std::path::Path;

use super::{Document, Language};
use crate::Engine;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::import::{Files, codes};

/// The project file's name. The nearest one in a file's folder or above applies to that file.
pub const PROJECT_FILE: &str = "duetime.toml";

/// The engine with the schema and the variables of the project file at `path`, whose `text` is
/// given, or else why it cannot be read. `files` supplies what it names.
///
/// # Errors
/// Gives a mistake to show at the start of the file that the project applies to.
pub fn project_engine(
    path: &Path,
    text: Result<&str, &str>,
    files: &dyn Files,
    engine: &Engine,
) -> Result<Engine, Box<Diagnostic>> {
    let fault = |cause: &str| {
        let message = format!("`{PROJECT_FILE}` cannot be used: {cause}");
        let help = format!("names are taken on trust until {} is repaired", path.display());
        Box::new(Diagnostic::new(&codes::INVALID_SCHEMA, Span::default(), message, help))
    };
    let project = Document::new(text.map_err(fault)?, Language::Project, engine, Some(files));
    let error = project.diagnostics().iter().find(|found| found.is_error());
    error.map_or_else(|| Ok(project.engine()), |error| Err(fault(&error.message)))
}
