//! Where a project's units lie: in its SQLite file (format v1), or in files beside it (v2).

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use super::element::{Element, MALFORMED};
use super::package::Package;
use crate::base::diagnostic::quoted;
use crate::base::limits::Limits;
use crate::base::text;
use crate::import::files::{SQLITE, regular};

const OLDEST_VERSION: u32 = 9;
const MOST_UNITS: usize = 1_000_000;

pub(super) type UnitId = [u8; 16];

/// A row of the table of units.
#[derive(Clone, Copy, Default)]
pub(super) struct UnitRow {
    pub id: UnitId,
    pub container: UnitId,
    row: i64,
}

impl UnitRow {
    /// Its id as Mendix writes it, with the first three groups in little-endian order.
    pub fn uuid(&self) -> String {
        const ORDER: [usize; 16] = [3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15];
        bson::Uuid::from_bytes(ORDER.map(|at| self.id[at])).to_string()
    }
}

enum UnitSource {
    Database(Connection),
    /// The folder that holds `mprcontents`.
    Folder(PathBuf),
    Package(Package),
    /// Each unit's bytes, by its row.
    Memory(Vec<Vec<u8>>),
}

pub(super) struct Storage {
    source: UnitSource,
    limits: Limits,
    /// The version of Mendix that saved it. A loose unit does not tell.
    pub version: Option<String>,
    pub units: Vec<UnitRow>,
}

impl Storage {
    /// Opens an `.mpr`, a package or a loose unit, whichever the file turns out to be.
    pub fn open(path: &Path, limits: &Limits) -> io::Result<Self> {
        let mut start = Vec::new();
        open_regular(path)?.take(64).read_to_end(&mut start)?;
        let is_unit =
            |ending: &OsStr| !["mpr", "mpk"].iter().any(|it| ending.eq_ignore_ascii_case(it));
        let cause = if start.starts_with(SQLITE) {
            let folder = path.parent().filter(|folder| folder.join("mprcontents").is_dir());
            let beside = folder.map(|folder| UnitSource::Folder(folder.to_owned()));
            return Self::database(connect(path).map_err(damaged)?, beside, limits);
        } else if start.starts_with(b"version https://git-lfs") {
            "it is a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"
        } else if start.starts_with(b"PK\x03\x04") {
            let (package, project) = Package::open(open_regular(path)?, limits)?;
            let database = in_memory(project).map_err(damaged)?;
            return Self::database(database, Some(UnitSource::Package(package)), limits);
        } else if start.is_empty() {
            "it is empty"
        } else if !path.extension().is_none_or(is_unit) {
            "it is not a Mendix project, or its start is damaged"
        } else {
            let source = UnitSource::Memory(vec![text::read_bytes(open_regular(path)?, limits)?]);
            let units = vec![UnitRow::default()];
            return Ok(Self { source, limits: *limits, version: None, units });
        };
        Err(io::Error::other(cause))
    }

    /// A project whose units all lie in the first.
    pub fn of_units(contents: Vec<Vec<u8>>, limits: &Limits) -> Self {
        let id = |row: usize| (row as u128 + 1).to_le_bytes();
        let unit = |row| UnitRow { id: id(row), container: id(0), row: row as i64 };
        let (units, version) =
            ((0..contents.len()).map(unit).collect(), Some("unknown".to_owned()));
        Self { source: UnitSource::Memory(contents), limits: *limits, version, units }
    }

    /// `beside` has the units if the database does not.
    fn database(
        database: Connection,
        beside: Option<UnitSource>,
        limits: &Limits,
    ) -> io::Result<Self> {
        for setting in
            [DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA]
        {
            database.set_db_config(setting, false).map_err(damaged)?;
        }
        let has = |table, column| has_column(&database, table, column).map_err(damaged);
        if !has("_MetaData", "_ProductVersion")? {
            return Err(io::Error::other(match has("Unit", "UnitID")? {
                true => "the project is too old or damaged: it does not say which Mendix saved it",
                false => "it is an SQLite database, but not a Mendix project",
            }));
        }
        let query = "SELECT substr(_ProductVersion, 1, 40) FROM _MetaData";
        let version: String = database.query_row(query, [], |row| row.get(0)).map_err(damaged)?;
        let major = version.split(['.', '-']).next().and_then(|major| major.parse::<u32>().ok());
        if major.is_some_and(|major| major < OLDEST_VERSION) {
            return Err(io::Error::other(format!(
                "this project is too old: it is from Mendix {}, and duetime reads \
                 {OLDEST_VERSION} and later; upgrade it in Studio Pro",
                quoted(&version)
            )));
        }
        if !has("Unit", "UnitID")? {
            return Err(io::Error::other("the project is damaged: it has no table of units"));
        }
        let units = units(&database).map_err(damaged)?;
        if units.len() > MOST_UNITS {
            return Err(io::Error::other(format!("it has more than {MOST_UNITS} units")));
        }
        let source =
            if has("Unit", "Contents")? { Some(UnitSource::Database(database)) } else { beside };
        let source = source.ok_or_else(|| {
            io::Error::other(
                "the folder `mprcontents`, which holds its model, is missing beside it",
            )
        })?;
        Ok(Self { source, limits: *limits, version: Some(version), units })
    }

    /// A unit's contents, and their size.
    fn contents(&self, unit: &UnitRow) -> io::Result<(Box<dyn Read + '_>, u64)> {
        let name = || {
            let uuid = unit.uuid();
            format!("mprcontents/{}/{}/{uuid}.mxunit", &uuid[..2], &uuid[2..4])
        };
        let missing = |error: io::Error| match error.kind() {
            io::ErrorKind::NotFound => io::Error::other(format!("`{}` is missing", name())),
            _ => error,
        };
        let bytes = match &self.source {
            UnitSource::Database(database) => {
                let blob = database.blob_open(MAIN_DB, "Unit", "Contents", unit.row, true);
                let blob = blob.map_err(|_| io::Error::other("it has no contents"))?;
                let size = blob.len() as u64;
                return Ok((Box::new(blob), size));
            }
            UnitSource::Folder(folder) => {
                let file = open_regular(&folder.join(name())).map_err(missing)?;
                let size = file.metadata()?.len();
                return Ok((Box::new(file), size));
            }
            UnitSource::Package(package) => package.read(&name()).map_err(missing)?,
            UnitSource::Memory(units) => units[unit.row as usize].clone(),
        };
        let size = bytes.len() as u64;
        Ok((Box::new(io::Cursor::new(bytes)), size))
    }

    pub fn read<T>(&self, unit: &UnitRow, reader: impl FnOnce(Element<'_>) -> T) -> io::Result<T> {
        let bytes = text::read_bytes(self.contents(unit)?.0, &self.limits)?;
        Element::verified(&bytes).map(reader).map_err(io::Error::other)
    }

    /// Looks at a few keys of a unit, without the cost of verifying all of it.
    pub fn skim<T>(&self, unit: &UnitRow, reader: impl FnOnce(Element<'_>) -> T) -> Option<T> {
        let bytes = text::read_bytes(self.contents(unit).ok()?.0, &self.limits).ok()?;
        Element::unverified(&bytes).map(reader)
    }

    /// A unit's type. That nearly always comes first, so images are never read whole.
    pub fn kind(&self, unit: &UnitRow) -> io::Result<String> {
        const PEEKED: usize = 128;
        let kind = |root: Element<'_>| Some(root.kind().to_owned()).filter(|kind| !kind.is_empty());
        let (contents, size) = self.contents(unit)?;
        let mut start = Vec::with_capacity(PEEKED + 1);
        contents.take(PEEKED as u64).read_to_end(&mut start)?;
        // With its length and its last byte mended, the start is a document of its own.
        start.push(0);
        let mended = (start.len() as u32).to_le_bytes();
        match start.first_chunk_mut() {
            Some(length) if u64::from(u32::from_le_bytes(*length)) == size => *length = mended,
            _ => return Err(io::Error::other(MALFORMED)),
        }
        match Element::unverified(&start).and_then(kind) {
            Some(kind) => Ok(kind),
            None => self.read(unit, kind)?.ok_or_else(|| io::Error::other(MALFORMED)),
        }
    }
}

fn open_regular(path: &Path) -> io::Result<File> {
    File::open(regular(path)?)
}

/// As immutable, SQLite takes no lock and leaves no journal, whatever mode the file is in.
fn connect(path: &Path) -> rusqlite::Result<Connection> {
    let path = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{path}?immutable=1"), flags)
}

fn in_memory(mut bytes: Vec<u8>) -> rusqlite::Result<Connection> {
    // These two bytes may ask for a write-ahead log, which memory cannot have.
    bytes.iter_mut().skip(18).take(2).for_each(|version| *version = 1);
    let mut database = Connection::open_in_memory()?;
    database.deserialize_read_exact(MAIN_DB, &bytes[..], bytes.len(), true)?;
    Ok(database)
}

/// Only a plain table counts: a view or a computed column would run the file's own SQL.
fn has_column(database: &Connection, table: &str, column: &str) -> rusqlite::Result<bool> {
    let query = "SELECT 1 FROM sqlite_schema \
                 WHERE type = 'table' AND rootpage > 0 AND name = ?1 COLLATE NOCASE";
    let (mut is_plain, mut is_there) = (database.prepare(query)?.exists([table])?, false);
    if is_plain {
        database.pragma(None, "table_xinfo", table, |row| {
            is_plain &= row.get::<_, i64>("hidden")? == 0;
            is_there |= row.get::<_, String>("name")?.eq_ignore_ascii_case(column);
            Ok(())
        })?;
    }
    Ok(is_plain && is_there)
}

fn units(database: &Connection) -> rusqlite::Result<Vec<UnitRow>> {
    let mut query = database.prepare("SELECT rowid, UnitID, ContainerID FROM Unit")?;
    let rows = query.query_map([], |row| {
        let id = |column: usize| row.get(column).unwrap_or_default();
        Ok(UnitRow { row: row.get(0)?, id: id(1), container: id(2) })
    })?;
    rows.take(MOST_UNITS + 1).collect()
}

fn damaged(_: rusqlite::Error) -> io::Error {
    io::Error::other("the project is damaged: its database cannot be read")
}
