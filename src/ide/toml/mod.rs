//! Answers about the keys and values of a timer file, a schema or a project file.

mod complete;
mod outline;

pub(super) use complete::complete;
use outline::{Role, word_at, words};

use super::{Class, Highlight, Hover, Language};
use crate::base::time::{Instant, Zone};
use crate::import::{self, Key};

/// The keys of the table at `path`.
fn keys_in(path: &[&str], language: &Language) -> impl Iterator<Item = &'static Key> {
    let keys = match language {
        Language::Timers => import::keys_in(path),
        Language::Project => import::project_keys_in(path),
        _ => &[],
    };
    keys.iter()
}

/// What a key means, or what time it is in a zone.
pub(super) fn hover(
    source: &str,
    offset: usize,
    language: &Language,
    now: Instant,
) -> Option<Hover> {
    let word = word_at(source, offset);
    let hover = Hover { span: word.inner(), title: word.text.to_owned(), ..Hover::default() };
    match (word.role, &word.path[..]) {
        (Role::Key | Role::Heading, path) => {
            let key = keys_in(path, language).find(|key| key.name == word.text)?;
            Some(Hover { doc: key.doc.to_owned(), ..hover })
        }
        (Role::Value, ["zone"] | ["calendars", _, "zone"]) => {
            let zone: Zone = word.text.parse().ok()?;
            let mut facts = vec![format!("now: {}", zone.show(now))];
            let change = zone.changes_after(now).next();
            facts.extend(change.map(|at| format!("next clock change: to {}", zone.show(at))));
            Some(Hover { facts, ..hover })
        }
        _ => None,
    }
}

pub(super) fn highlights(source: &str) -> impl Iterator<Item = Highlight> {
    words(source).filter_map(|word| {
        let class = match word.role {
            Role::Key => Class::Key,
            Role::Heading => Class::Type,
            Role::Comment => Class::Comment,
            Role::Value if !word.quote.is_empty() => Class::String,
            Role::Value if matches!(word.text, "true" | "false") => Class::Keyword,
            Role::Value => Class::Number,
            Role::Excess => return None,
        };
        Some(Highlight { span: word.span, class })
    })
}
