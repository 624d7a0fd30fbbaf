//! Opening a SQLite file: whose it is, who has it, and which format it has.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE;
use rusqlite::{Connection, ErrorCode, OpenFlags};

use crate::store::error::{Error, Result, migrations_after};

/// Each brings the format one further. One that has been released never changes.
const MIGRATIONS: &[&str] = &[include_str!("1.sql"), include_str!("2.sql")];

pub(super) const SKIP_TO: &str =
    "UPDATE counters SET runs = max(runs, ?1), events = max(events, ?1)";

/// Marks the file's header as ours.
const APPLICATION_ID: i32 = i32::from_be_bytes(*b"duet");

/// `fullfsync` makes a sync real on macOS. Nothing fires during a checkpoint, so those are kept
/// to 4 MiB. The cache, of 16 MiB, is all that grows with the file. A new file's pages are as large
/// as PostgreSQL's: larger ones speed up batches, but each scattered row then costs more to write.
const SETTINGS: &str = "
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = FULL;
    PRAGMA fullfsync = ON;
    PRAGMA wal_autocheckpoint = 512;
    PRAGMA cache_size = -16384;
    PRAGMA temp_store = MEMORY;
    PRAGMA journal_size_limit = 67108864;";

/// Gives a connection to a store of the present format, the lock that keeps others out, and the
/// file itself for growing.
pub(super) fn open(path: &Path) -> Result<(Connection, File, File)> {
    let path = std::path::absolute(path).map_err(unusable)?;
    if path.is_dir() {
        return Err(Error::Refused("it is a folder; name a file".to_owned()));
    }
    path.parent().map(fs::metadata).transpose().map_err(unusable)?;
    let flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
    let connection = Connection::open_with_flags(&path, flags)?;
    let path = fs::canonicalize(path).map_err(unusable)?;

    // If the file is refused, closing it must not fold somebody's log into it.
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, beside(&path, "-wal").exists())?;
    needed_migrations(&connection)?;
    let lock = lock(&path)?;
    let needed = needed_migrations(&connection)?;
    connection.set_db_config(SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;

    connection.execute_batch(SETTINGS)?;
    if !needed.is_empty() {
        let (steps, format) = (needed.concat(), MIGRATIONS.len());
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE; {steps}
             PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {format}; COMMIT"
        ))?;
    }
    // The file may be a restored backup, whose counters are behind the ids that workers have seen.
    // No store uses a number each microsecond, so the clock is ahead of them all.
    if needed.len() < MIGRATIONS.len() {
        connection.execute(SKIP_TO, [chrono::Utc::now().timestamp_micros()])?;
    }
    connection.set_prepared_statement_cache_capacity(64);
    // Windows cannot set the length of a file that is open for appending.
    let file = File::options().write(true).append(!cfg!(windows)).open(path).map_err(unusable)?;
    Ok((connection, lock, file))
}

fn needed_migrations(connection: &Connection) -> Result<&'static [&'static str]> {
    let identity = connection.query_row(
        "SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
        [],
        |row| row.try_into(),
    );
    let foreign = || Error::Refused("it is not a duetime store; name another file".to_owned());
    match identity {
        Ok((0, 0, false)) => Ok(MIGRATIONS),
        Ok((APPLICATION_ID, format, _)) => migrations_after(format, MIGRATIONS),
        Ok(_) => Err(foreign()),
        Err(cause) if cause.sqlite_error_code() == Some(ErrorCode::NotADatabase) => Err(foreign()),
        Err(cause) => Err(cause.into()),
    }
}

/// The lock is on a file of its own, so that a backup can still read the store.
fn lock(path: &Path) -> Result<File> {
    // Windows refuses to lock a file that is open only for appending.
    let file = File::options().write(true).create(true).truncate(false).open(beside(path, "-lock"));
    let file = file.map_err(unusable)?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::Error(cause)) => Err(unusable(cause)),
        Err(TryLockError::WouldBlock) => Err(Error::Refused(
            "it is in use by another server; stop that one, or let both share PostgreSQL"
                .to_owned(),
        )),
    }
}

fn beside(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn unusable(cause: io::Error) -> Error {
    Error::Refused(format!("it cannot be opened: {cause}"))
}
