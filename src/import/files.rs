//! Where the files that a timer file names come from.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::limits::Limits;
use crate::schema::Schema;
use crate::text;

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
        // Opening a pipe or a device could wait for ever.
        if !path.metadata()?.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        text::read_file(&path, &self.limits)
    }
}
