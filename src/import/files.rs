//! Where the files that a timer file names come from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::base::limits::Limits;
use crate::base::text;
use crate::expr::schema::Schema;

/// Supplies a schema or an iCalendar file by the name that a timer file gives it.
///
/// A closure is one, and so is the map in [`Document::files`](super::Document::files).
pub trait Files {
    /// The file's text.
    ///
    /// # Errors
    /// The error's text is shown at the place that names the file.
    fn read(&self, name: &str) -> io::Result<String>;

    /// The schema in that file, for a caller that loads often and keeps it. It is then not read,
    /// and so not among [`Document::files`](super::Document::files).
    fn kept_schema(&self, _name: &str) -> Option<Arc<Schema>> {
        None
    }
}

impl<F: Fn(&str) -> io::Result<String>> Files for F {
    fn read(&self, name: &str) -> io::Result<String> {
        self(name)
    }
}

impl Files for BTreeMap<String, String> {
    fn read(&self, name: &str) -> io::Result<String> {
        self.get(name).cloned().ok_or_else(|| io::Error::other("no such file came with this text"))
    }
}

/// The files on disk, named from one folder.
#[derive(Clone, Debug)]
pub struct Folder {
    path: PathBuf,
    limits: Limits,
}

impl Folder {
    /// The folder that holds `file`.
    pub fn around(file: &Path, limits: &Limits) -> Self {
        Self { path: file.parent().map(Path::to_owned).unwrap_or_default(), limits: *limits }
    }
}

impl Files for Folder {
    fn read(&self, name: &str) -> io::Result<String> {
        let path = self.path.join(name);
        read_file(regular(&path)?, &self.limits)
    }
}

/// How an SQLite database begins.
pub(super) const SQLITE: &[u8] = b"SQLite format 3\0";

/// Refuses a pipe or a device, as opening one could wait for ever.
pub(super) fn regular(path: &Path) -> io::Result<&Path> {
    let is_file = path.metadata()?.is_file();
    if is_file { Ok(path) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Whether a file is named like a Mendix project (`.mpr`) or a loose unit (`.mxunit`, `.bson`).
pub fn is_mendix(path: &Path) -> bool {
    let ending = path.extension().unwrap_or_default();
    ["mpr", "mxunit", "bson"].iter().any(|known| ending.eq_ignore_ascii_case(known))
}

/// A file's text, for [`Loader::text`](super::Loader::text) or [`read_schema`](super::read_schema).
/// For a Mendix project that is its outline, which serves both.
///
/// # Errors
/// Fails if the file cannot be read or decoded, or is past the limits.
pub fn read_file(path: &Path, limits: &Limits) -> io::Result<String> {
    if !is_mendix(path) {
        return super::decode(&text::read_bytes(File::open(path)?, limits)?);
    }
    cfg_select! {
        feature = "mendix" => super::mendix::Project::open(path, limits)?.outline(),
        _ => Err(io::Error::other("this duetime was built without the `mendix` feature")),
    }
}
