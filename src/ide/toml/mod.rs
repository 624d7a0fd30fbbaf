//! Answers about the keys and values of a timer file, a schema or a project file.

mod complete;
mod keys;
mod outline;

pub(super) use complete::complete;
use keys::keys_in;
use outline::{WordRole, word_at, words};

use super::{Class, Highlight, Hover, Language};
use crate::base::time::{Instant, Zone};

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
        (WordRole::Key | WordRole::Heading, path) => {
            let key = keys_in(path, language).find(|key| key.name == word.text)?;
            Some(Hover { doc: key.doc.to_owned(), ..hover })
        }
        (WordRole::Value, ["zone"] | ["calendars", _, "zone"]) => {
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
            WordRole::Key => Class::Key,
            WordRole::Heading => Class::Type,
            WordRole::Comment => Class::Comment,
            WordRole::Value if !word.quote.is_empty() => Class::String,
            WordRole::Value if matches!(word.text, "true" | "false") => Class::Keyword,
            WordRole::Value => Class::Number,
            WordRole::Excess => return None,
        };
        Some(Highlight { span: word.span, class })
    })
}
