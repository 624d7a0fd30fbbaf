//! Where the files that a text names come from.

use std::collections::BTreeMap;
use std::io;
use std::path::{MAIN_SEPARATOR, Path};
use std::sync::Arc;

use super::kind::PROJECT_FILE;
#[cfg(feature = "mendix")]
pub(super) use crate::base::text::{SQLITE, regular};
use crate::expr::schema::Schema;

/// Supplies a schema or an iCalendar file by the name that a timer file gives it.
///
/// A closure is one, and so is a map from names to texts. A `duetime.toml` in such a map applies as
/// it does on disk.
pub trait Files {
    /// The file's text.
    ///
    /// # Errors
    /// The error's text is shown at the place that names the file.
    fn read(&self, name: &str) -> io::Result<String>;

    /// The same for a way from a folder, whose name need not be Unicode. They are joined with `/` on
    /// every system.
    #[doc(hidden)]
    fn read_from(&self, folder: &Path, way: &str) -> io::Result<String> {
        if is_rooted(way) {
            return self.read(way);
        }
        self.read(&(folder.join("").to_string_lossy().replace(MAIN_SEPARATOR, "/") + way))
    }

    /// The schema in a file, if it is sound and need not be parsed again.
    #[doc(hidden)]
    fn kept_schema(&self, _path: &Path) -> Option<Arc<Schema>> {
        None
    }

    /// The way from a folder to the project file that applies in it, such as `../duetime.toml`.
    #[doc(hidden)]
    fn project(&self, _folder: &Path) -> Option<String> {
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

    fn project(&self, folder: &Path) -> Option<String> {
        self.read_from(folder, PROJECT_FILE).ok().map(|_| PROJECT_FILE.to_owned())
    }
}

/// Whether a name starts at a root or a drive. A bundle may be loaded on another system than the one
/// that made it, so the answer is the same on all.
pub(super) fn is_rooted(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        [b'/' | b'\\', ..] | [b'a'..=b'z' | b'A'..=b'Z', b':', b'/' | b'\\', ..]
    )
}
