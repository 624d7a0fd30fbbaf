//! Files on disk, each kept until it changes.

use std::cell::{OnceCell, RefCell};
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;

use super::files::Files;
use super::kind::{PROJECT_FILE, is_mendix};
use super::schema_file::read_schema;
use super::xml;
use crate::base::limits::Limits;
use crate::base::text::{self, SQLITE, regular};
use crate::expr::schema::Schema;

/// A file's text, or the outline of a Mendix project, which is both a schema and a source of timers.
///
/// # Errors
/// Fails if the file cannot be read or decoded, or is past the limits.
pub fn read_file(path: &Path, limits: &Limits) -> io::Result<String> {
    if !is_mendix(path) {
        // Of a folder, Windows says only that access is denied.
        let explain =
            |error| if path.is_dir() { io::ErrorKind::IsADirectory.into() } else { error };
        return decode(&text::read_bytes(File::open(path).map_err(explain)?, limits)?);
    }
    cfg_select! {
        feature = "mendix" => super::mendix::Project::open(path, limits)?.outline(),
        _ => Err(io::Error::other("this duetime was built without the `mendix` feature")),
    }
}

/// Decodes a file's bytes by their byte-order mark or XML declaration, and otherwise as UTF-8.
///
/// # Errors
/// Fails for bytes that are not valid in that encoding.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    if bytes.starts_with(SQLITE) {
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

/// The disk as [`Files`]. Many timer files, or many versions of one, may name the same large schema.
pub(crate) struct Disk {
    limits: Limits,
    kept: RefCell<HashMap<PathBuf, Rc<Snapshot>>>,
    used: RefCell<HashMap<PathBuf, Rc<Snapshot>>>,
    /// The way from each folder to its project file, which all the files in it ask for.
    projects: RefCell<HashMap<PathBuf, Option<String>>>,
}

/// A file as it was when it was read, or its absence.
pub(crate) struct Snapshot {
    #[cfg_attr(not(all(feature = "cli", feature = "lsp")), expect(dead_code))]
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
    text: Result<String, String>,
    /// `None` inside if it has diagnostics, which the loader is then left to report.
    schema: OnceCell<Option<Arc<Schema>>>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

#[cfg(all(feature = "cli", feature = "lsp"))]
impl Snapshot {
    pub(crate) fn is_current(&self) -> bool {
        stamp(&self.path) == self.stamp
    }

    /// Whether this may be the file at `path`, by whatever way through folders and links, and in
    /// whatever letter case.
    pub(crate) fn may_be(&self, path: &Path) -> bool {
        let names = self.path.file_name().zip(path.file_name());
        names.is_some_and(|(own, other)| own.eq_ignore_ascii_case(other))
    }
}

impl Disk {
    pub(crate) fn new(limits: &Limits) -> Self {
        let (kept, used, projects) = Default::default();
        Self { limits: *limits, kept, used, projects }
    }

    /// The files that were read or looked for since the last call. Any that nobody holds any more
    /// are let go, and project files are looked for afresh.
    #[cfg(all(feature = "cli", feature = "lsp"))]
    pub(crate) fn take_used(&self) -> Vec<Rc<Snapshot>> {
        self.kept.borrow_mut().retain(|_, kept| Rc::strong_count(kept) > 1);
        self.projects.borrow_mut().clear();
        self.used.take().into_values().collect()
    }

    /// Reads a file afresh when next asked, even if its time and size are the same.
    #[cfg(all(feature = "cli", feature = "lsp"))]
    pub(crate) fn forget(&self, path: &Path) {
        self.kept.borrow_mut().retain(|_, kept| !kept.may_be(path));
    }

    fn snapshot(&self, path: &Path) -> Rc<Snapshot> {
        // The stamp comes first, so that a write during the reading counts as a change.
        let stamp = stamp(path);
        let key = stamp.and_then(|_| path.canonicalize().ok()).unwrap_or_else(|| path.to_owned());
        let current = self.kept.borrow().get(&key).filter(|kept| kept.stamp == stamp).cloned();
        let snapshot = current.unwrap_or_else(|| {
            let text = regular(path).and_then(|path| read_file(path, &self.limits));
            let text = text.map_err(|error| error.to_string());
            Rc::new(Snapshot { path: path.to_owned(), stamp, text, schema: OnceCell::new() })
        });
        self.kept.borrow_mut().insert(key.clone(), snapshot.clone());
        self.used.borrow_mut().insert(key, snapshot.clone());
        snapshot
    }

    fn find_project(&self, folder: &Path) -> Option<String> {
        // Unix follows a link before it goes up from there. Windows goes up by the path's text.
        let resolve = if cfg!(windows) { std::path::absolute } else { std::fs::canonicalize };
        let depth = resolve(Path::new(".").join(folder)).ok()?.ancestors().count();
        let mut ways = (0..depth).map(|up| "../".repeat(up) + PROJECT_FILE);
        ways.find(|way| self.snapshot(&folder.join(way)).stamp.is_some())
    }
}

impl Files for Disk {
    fn read(&self, name: &str) -> io::Result<String> {
        self.read_from(Path::new(""), name)
    }

    fn read_from(&self, folder: &Path, way: &str) -> io::Result<String> {
        self.snapshot(&folder.join(way)).text.clone().map_err(io::Error::other)
    }

    fn kept_schema(&self, path: &Path) -> Option<Arc<Schema>> {
        let snapshot = self.snapshot(path);
        let parse = || {
            let (schema, diagnostics) = read_schema(snapshot.text.as_ref().ok()?);
            schema.filter(|_| diagnostics.is_empty()).map(Arc::new)
        };
        snapshot.schema.get_or_init(parse).clone()
    }

    fn project(&self, folder: &Path) -> Option<String> {
        let mut projects = self.projects.borrow_mut();
        projects.entry(folder.to_owned()).or_insert_with(|| self.find_project(folder)).clone()
    }
}
