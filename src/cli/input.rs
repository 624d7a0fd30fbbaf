//! What commands read: files and standard input.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};

use super::output::{Exit, Out, Outcome};
use crate::api::{PreparedQuery, Query, Session};
use crate::base::text::{self, Lines};
use crate::import::{self, Document, Sources};
use crate::{Diagnostic, Limits};

/// A path as messages name it.
pub(super) fn name(path: &Path) -> String {
    if path == "-" { "<stdin>".to_owned() } else { path.display().to_string() }
}

/// A fault in the file at `path`.
pub(super) fn fault(path: &Path, cause: impl Display) -> Exit {
    Exit::Input(format!("{}: {cause}", name(path)))
}

/// Opens a file, or standard input for `-`.
pub(super) fn open(path: &Path) -> Outcome<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    Ok(Box::new(File::open(path).map_err(|error| fault(path, error))?))
}

pub(super) fn read_bytes(path: &Path, limits: &Limits) -> Outcome<Vec<u8>> {
    text::read_bytes(open(path)?, limits).map_err(|error| fault(path, error))
}

pub(super) fn read_text(path: &Path, limits: &Limits) -> Outcome<String> {
    text::decode(&read_bytes(path, limits)?).map_err(|error| fault(path, error))
}

pub(super) fn lines(path: &Path, limits: &Limits) -> Outcome<Lines<BufReader<Box<dyn Read>>>> {
    Ok(Lines::new(BufReader::with_capacity(64 << 10, open(path)?), limits))
}

/// The paths given, with each folder replaced by the `wanted` files below it, in order of name.
pub(super) fn files(paths: &[PathBuf], wanted: impl Fn(&Path) -> bool) -> Outcome<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        let entries = walkdir::WalkDir::new(path).sort_by_file_name().into_iter();
        for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_generated(entry)) {
            let entry = entry.map_err(|error| fault(path, error))?;
            if !entry.file_type().is_dir() && wanted(entry.path()) {
                files.push(entry.into_path());
            }
        }
    }
    Ok(files)
}

fn is_generated(entry: &walkdir::DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    name.starts_with('.') || name == "node_modules" || name == "target"
}

/// Reads the options that `session` was made with, for a query that adds none.
pub(super) fn prepare<'a>(session: &'a Session, query: &'a Query) -> Outcome<PreparedQuery<'a>> {
    session.prepare(query).map_err(|failure| Exit::Input(format!("--{failure}")))
}

/// The text of a file or of standard input, or the outline of a Mendix project.
pub(super) fn source(path: &Path, limits: &Limits) -> io::Result<String> {
    if path == "-" {
        return import::decode(&text::read_bytes(io::stdin(), limits)?);
    }
    import::read_file(path, limits)
}

/// Loads a file, or standard input for `-`. Its diagnostics are in the document.
pub(super) fn document(path: &Path, sources: &Sources) -> Outcome<Document> {
    let source = source(path, sources.limits()).map_err(|error| fault(path, error))?;
    Ok(sources.at(path).text(&source))
}

/// Loads a file and shows its diagnostics, none of which may be an error.
pub(super) fn sound_document(path: &Path, sources: &Sources) -> Outcome<Document> {
    let document = document(path, sources)?;
    review(path, &document.source, &document.diagnostics)?;
    Ok(document)
}

/// Shows a file's diagnostics on standard error, and fails if one is an error.
pub(super) fn review(path: &Path, source: &str, diagnostics: &[Diagnostic]) -> Outcome {
    Out::stderr().diagnostics(&name(path), source, diagnostics)?;
    if diagnostics.iter().any(Diagnostic::is_error) { Err(Exit::Shown) } else { Ok(()) }
}
