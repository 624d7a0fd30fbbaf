//! Which keys each kind of TOML file has.

use crate::ide::Language;
use crate::import::{self, Key};

/// The keys of the table at `path`.
pub(super) fn keys_in(path: &[&str], language: &Language) -> impl Iterator<Item = &'static Key> {
    let keys = match language {
        Language::Timers => import::keys_in(path),
        Language::Project => import::project_keys_in(path),
        _ => &[],
    };
    keys.iter()
}
