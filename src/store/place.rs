//! Opening a store from the text that names its place.

use super::driver::Store;
use super::error::Error;
use crate::Engine;

impl Store {
    /// Opens what `duetime serve --store` takes: `:memory:`, a `postgres://` URL, libpq's
    /// `host=… dbname=…` pairs, or else the path of a SQLite file.
    ///
    /// # Errors
    /// As [`Store::sqlite`] and [`Store::postgres`]. A text that looks like another driver's
    /// connection string is refused, and never repeated, since it may hold a password.
    pub fn open(place: &str, engine: Engine) -> Result<Self, Error> {
        Self::connect(place, engine)?.loaded()
    }

    /// As [`Store::open`], but it compiles nothing yet.
    pub(crate) fn connect(place: &str, engine: Engine) -> Result<Self, Error> {
        let place = place.trim();
        let is_url = place.starts_with("postgres://") || place.starts_with("postgresql://");
        let is_key = |key: &str| key.chars().all(|it| it.is_alphanumeric() || "_ ".contains(it));
        let has_pairs = place.split_once('=').is_some_and(|(key, _)| is_key(key));
        let refuse = |message: &str| Err(Error::Invalid(message.to_owned()));
        match place {
            ":memory:" => Ok(Self::memory(engine)),
            #[cfg(feature = "postgres")]
            _ if is_url || has_pairs => Self::over_postgres(place, engine),
            #[cfg(not(feature = "postgres"))]
            _ if is_url || has_pairs => refuse("this build has no PostgreSQL"),
            _ if place.is_empty() || may_hold_password(place) => {
                refuse("a store is a file's path, a `postgres://` URL or `host=… dbname=…` pairs")
            }
            #[cfg(feature = "sqlite")]
            _ => Self::over_sqlite(place.as_ref(), engine).map_err(|error| match error {
                Error::Refused(cause) => Error::Refused(format!("{place}: {cause}")),
                error => error,
            }),
            #[cfg(not(feature = "sqlite"))]
            _ => refuse("this build has no SQLite"),
        }
    }
}

/// Whether a text has a scheme, `user:password@host` or a password's key, in any driver's syntax.
fn may_hold_password(place: &str) -> bool {
    let text = place.to_lowercase().replace(' ', "");
    let has_login = text.split_once('@').is_some_and(|(login, _)| login.rfind(':') > Some(1));
    has_login
        || ["://", "postgres:", "postgresql:", "password=", "password\":", "pwd="]
            .iter()
            .any(|mark| text.contains(mark))
}
