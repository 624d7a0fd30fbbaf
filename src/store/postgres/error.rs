//! What an error from PostgreSQL means for the caller.

use crate::store::error::Error;

/// The client's errors keep their cause apart from their text.
pub(super) fn describe(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(reported), _) => reported.message().to_owned(),
        (None, Some(cause)) => format!("{error}: {cause}"),
        (None, None) => error.to_string(),
    }
}

#[doc(hidden)]
impl From<tokio_postgres::Error> for Error {
    fn from(cause: tokio_postgres::Error) -> Self {
        let text = describe(&cause);
        // Without a code, the connection is lost.
        let code = cause.code().map_or("08000", |code| code.code());
        match (code, code.get(..2).unwrap_or_default()) {
            ("53100", _) => Self::Full,
            // A lock or a statement took too long, or the database lacks memory or a file.
            ("55P03" | "57014", _) | (_, "53" | "58") => Self::Unavailable(text),
            // Another server was first, or the session has ended or turned read-only.
            ("23505" | "25006" | "25P03", _) | (_, "08" | "40" | "57") => Self::Interrupted(text),
            _ => Self::Database(text),
        }
    }
}
