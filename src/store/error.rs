//! Why a call to a store failed.

use crate::base::diagnostic::Report;

pub(super) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call to a store failed. No message holds a password.
///
/// The call has changed nothing, except perhaps after [`Error::Unavailable`].
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file to deploy has errors.
    #[error(transparent)]
    Compile(#[from] Report),
    /// An argument cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The store cannot be used: it is in use, of a later release, or no store at all.
    #[error("{0}")]
    Refused(String),
    /// The transaction met another, or its connection had closed. Stores try again by themselves
    /// a few times before they give this.
    #[error("the transaction was interrupted: {0}")]
    Interrupted(String),
    /// The database cannot be reached. If it was lost during a commit, the call may have taken
    /// effect: send the commands again with the same ids.
    #[error("the database is unavailable: {0}")]
    Unavailable(String),
    /// The disk is full.
    #[error("the store's disk is full")]
    Full,
    /// The database reported something else.
    #[error("the database failed: {0}")]
    Database(String),
}

impl From<serde_json::Error> for Error {
    fn from(cause: serde_json::Error) -> Self {
        Self::Database(format!("a row is not valid JSON: {cause}"))
    }
}

/// The migrations that a store of format `found` still needs.
#[cfg(any(feature = "sqlite", feature = "postgres"))]
pub(super) fn migrations_after<'a>(found: i32, all: &'a [&'a str]) -> Result<&'a [&'a str]> {
    usize::try_from(found).ok().and_then(|found| all.get(found..)).ok_or_else(|| {
        Error::Refused(format!(
            "the store has format {found}, but this release knows only up to {}; use a newer duetime",
            all.len()
        ))
    })
}
