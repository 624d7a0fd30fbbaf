//! An `.mpk`: a zip archive that holds an app, a module or a widget.

use std::cell::RefCell;
use std::fs::File;
use std::io;

use zip::ZipArchive;

use crate::base::limits::Limits;
use crate::base::text;

pub(super) struct Package {
    archive: RefCell<ZipArchive<io::BufReader<File>>>,
    /// The folder of the `.mpr`, with the separator that the archive uses.
    folder: String,
    limits: Limits,
}

impl Package {
    /// The package, and the bytes of its `.mpr`.
    pub fn open(file: File, limits: &Limits) -> io::Result<(Self, Vec<u8>)> {
        let archive = ZipArchive::new(io::BufReader::new(file)).map_err(damaged)?;
        let names = archive
            .file_names()
            .flatten()
            .filter(|name| name.to_ascii_lowercase().ends_with(".mpr"));
        // An app's own project lies above any that it carries along.
        let name = names.min_by_key(|name| name.matches(['/', '\\']).count()).map(String::from);
        let name = name.ok_or_else(|| {
            io::Error::other("this package holds no app or module; a widget's has no expressions")
        })?;
        let (folder, name) = name.split_at(name.rfind(['/', '\\']).map_or(0, |at| at + 1));
        let package = Self { archive: archive.into(), folder: folder.to_owned(), limits: *limits };
        let project = package.read(name)?;
        Ok((package, project))
    }

    /// A file by its path from the `.mpr`.
    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let mut archive = self.archive.borrow_mut();
        let paths =
            [name.to_owned(), name.replace('/', "\\")].map(|it| format!("{}{it}", self.folder));
        let index = paths.iter().find_map(|path| archive.index_for_name(path));
        let file = archive.by_index(index.ok_or(io::ErrorKind::NotFound)?).map_err(damaged)?;
        text::read_bytes(file, &self.limits).map_err(|error| match error.kind() {
            io::ErrorKind::InvalidData | io::ErrorKind::InvalidInput => damaged(error),
            _ => error,
        })
    }
}

fn damaged(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!("the package is damaged: {cause}"))
}
