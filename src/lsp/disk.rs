//! The files that open documents depend on, kept until they change.

use std::cell::{OnceCell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashMap;

use crate::import::{Files, Folder, read_schema};
use crate::{Limits, Schema};

/// A file as it was when it was read, or its absence.
pub(super) struct Snapshot {
    path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
    text: Result<String, String>,
    /// `None` inside if it has mistakes, which the loader is then left to report.
    schema: OnceCell<Option<Arc<Schema>>>,
}

fn stamp(path: &Path) -> Option<(SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Snapshot {
    pub fn is_current(&self) -> bool {
        stamp(&self.path) == self.stamp
    }

    /// Whether this may be the file at `path`, by whatever way through folders and links.
    pub fn may_be(&self, path: &Path) -> bool {
        self.path.file_name() == path.file_name()
    }

    /// `None` if there is no such file.
    pub fn text(&self) -> Option<Result<&str, &str>> {
        self.stamp.map(|_| self.text.as_deref().map_err(String::as_str))
    }
}

/// Shares snapshots between documents. One lives for as long as a document holds it.
#[derive(Default)]
pub(super) struct Disk(RefCell<HashMap<PathBuf, Weak<Snapshot>>>);

impl Disk {
    /// Reads a file afresh when next asked, even if its time and size are the same.
    pub fn forget(&self, path: &Path) {
        self.0.borrow_mut().retain(|_, kept| kept.upgrade().is_some_and(|kept| !kept.may_be(path)));
    }

    fn snapshot(&self, path: PathBuf, read: impl FnOnce() -> io::Result<String>) -> Rc<Snapshot> {
        let mut kept = self.0.borrow_mut();
        if let Some(current) =
            kept.get(&path).and_then(Weak::upgrade).filter(|kept| kept.is_current())
        {
            return current;
        }
        // The stamp comes first, so that a write during the reading counts as a change.
        let stamp = stamp(&path);
        let text = read().map_err(|error| error.to_string());
        let fresh = Rc::new(Snapshot { path: path.clone(), stamp, text, schema: OnceCell::new() });
        kept.retain(|_, kept| kept.strong_count() > 0);
        kept.insert(path, Rc::downgrade(&fresh));
        fresh
    }
}

/// The files beside one file. It notes each that is asked for.
pub(super) struct Beside<'a> {
    pub file: &'a Path,
    pub disk: &'a Disk,
    pub limits: &'a Limits,
    pub used: &'a RefCell<Vec<Rc<Snapshot>>>,
}

impl Beside<'_> {
    pub fn snapshot(&self, name: &str) -> Rc<Snapshot> {
        let path = self.file.parent().unwrap_or(self.file).join(name);
        let snapshot =
            self.disk.snapshot(path, || Folder::around(self.file, self.limits).read(name));
        self.used.borrow_mut().push(snapshot.clone());
        snapshot
    }
}

impl Files for Beside<'_> {
    fn read(&self, name: &str) -> io::Result<String> {
        self.snapshot(name).text.clone().map_err(io::Error::other)
    }

    fn kept_schema(&self, name: &str) -> Option<Arc<Schema>> {
        let snapshot = self.snapshot(name);
        let parse = || {
            let (schema, mistakes) = read_schema(snapshot.text.as_ref().ok()?);
            schema.filter(|_| mistakes.is_empty()).map(Arc::new)
        };
        snapshot.schema.get_or_init(parse).clone()
    }
}
