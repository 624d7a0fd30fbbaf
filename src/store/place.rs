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

    /// [`Store::copy_to`] between two places. It tells how many instances and events there were.
    #[cfg(all(feature = "cli", feature = "server"))]
    pub(crate) fn copy(from: &str, to: &str) -> Result<(i64, i64), Error> {
        let (from, to) = (from.trim(), to.trim());
        if [from, to].contains(&":memory:") {
            return Err(Error::Invalid(
                "`:memory:` keeps nothing; name a file or a database".into(),
            ));
        } else if !is_postgres(from)
            && !may_hold_password(from)
            && !std::path::Path::new(from).exists()
        {
            return Err(Error::Invalid(format!("{from}: there is no such file")));
        }
        // Not compiled here, versions of format 1 get their settings from their first server.
        let mut from = Self::connect(from, Engine::default())?;
        let totals = from.copy_rows(&mut Self::connect(to, Engine::default())?)?;
        let instances = totals.values().flat_map(|counts| counts.instances).sum();
        Ok((instances, totals.values().map(|counts| counts.events + counts.dead).sum()))
    }

    /// As [`Store::open`], but it compiles nothing yet.
    pub(crate) fn connect(place: &str, engine: Engine) -> Result<Self, Error> {
        let place = place.trim();
        let refuse = |message: &str| Err(Error::Invalid(message.to_owned()));
        match place {
            ":memory:" => Ok(Self::memory(engine)),
            #[cfg(feature = "postgres")]
            _ if is_postgres(place) => Self::over_postgres(place, engine),
            #[cfg(not(feature = "postgres"))]
            _ if is_postgres(place) => refuse("this build has no PostgreSQL"),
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

fn is_postgres(place: &str) -> bool {
    let is_url = place.starts_with("postgres://") || place.starts_with("postgresql://");
    let is_key = |key: &str| key.chars().all(|it| it.is_alphanumeric() || "_ ".contains(it));
    is_url || place.split_once('=').is_some_and(|(key, _)| is_key(key))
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
