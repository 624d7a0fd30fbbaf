//! Keeps room for workers to drain the backlog when the disk is full.
//!
//! A commit only writes the log. If the file could not take those pages later, the log could never
//! start over, and nothing could be committed again. So the file grows before each commit, and it
//! holds spare pages that are given up when it cannot.

use std::fs::File;
use std::io::{self, Read};

use rusqlite::Connection;

use crate::store::error::{Error, Result};

const SPARE_PAGES: u64 = 64;

pub(super) struct Reserve {
    /// The store's file, for growing. Closing it would end SQLite's locks, so it must outlive the
    /// connection.
    file: File,
    page_bytes: u64,
    /// How long the file is known to be.
    length: u64,
    /// Whether the spare pages have been written since the file was opened, which also gives the log
    /// their size; and whether they will have been once this transaction commits.
    is_held: (bool, bool),
}

impl Reserve {
    pub fn new(file: File, connection: &Connection) -> Result<Self> {
        let page_bytes: u32 = connection.query_row("PRAGMA page_size", [], |row| row.get(0))?;
        Ok(Self { file, page_bytes: page_bytes.into(), length: 0, is_held: (false, false) })
    }

    pub fn hold(&mut self, connection: &Connection) -> Result<()> {
        if !std::mem::replace(&mut self.is_held.1, true) {
            connection.execute("DELETE FROM reserve", [])?;
            let bytes = (SPARE_PAGES * self.page_bytes) as i64;
            connection.execute("INSERT INTO reserve VALUES (zeroblob(?))", [bytes])?;
        }
        Ok(())
    }

    pub fn give_up(&mut self, connection: &Connection) {
        self.is_held = (false, false);
        _ = connection.execute_batch("PRAGMA wal_checkpoint(PASSIVE); DELETE FROM reserve");
    }

    pub fn commit(&mut self, connection: &Connection) -> Result<()> {
        let pages: u32 =
            connection.prepare_cached("PRAGMA page_count")?.query_row([], |row| row.get(0))?;
        let needed = u64::from(pages) * self.page_bytes;
        if needed > self.length {
            self.grow(needed).map_err(|cause| match is_full(&cause) {
                true => Error::Full,
                false => Error::Database(cause.to_string()),
            })?;
        }
        connection.prepare_cached("COMMIT")?.execute([])?;
        (self.length, self.is_held.0) = (needed, self.is_held.1);
        Ok(())
    }

    pub fn roll_back(&mut self) {
        self.is_held.1 = self.is_held.0;
    }

    fn grow(&self, length: u64) -> io::Result<()> {
        let missing = length.saturating_sub(self.file.metadata()?.len());
        // Windows reserves room for a new length, and would refuse zeros in the bytes at 1 GiB that
        // SQLite has locked.
        if cfg!(windows) && missing > 0 {
            return self.file.set_len(length);
        }
        let mut zeros = io::BufReader::with_capacity(256 << 10, io::repeat(0).take(missing));
        io::copy(&mut zeros, &mut &self.file).map(drop)
    }
}

pub(super) fn is_full(error: &io::Error) -> bool {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    matches!(error.kind(), FileTooLarge | QuotaExceeded | StorageFull)
}
