//! Answers about the keys and values of a timer file, a schema or a project file.

mod complete;
mod outline;

pub(super) use complete::complete;
use outline::{Role, word_at, words};

use super::{Class, Highlight, Hover, Language};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::time::{Instant, Zone};
use crate::import::{self, Key, codes};

const PROJECT_KEYS: [&str; 2] = ["schema", "variables"];

/// The keys of the table at `path`.
fn keys_in(path: &[&str], language: &Language) -> impl Iterator<Item = &'static Key> {
    import::keys_in(path).iter().filter(move |key| match language {
        Language::Project => PROJECT_KEYS.contains(&key.name),
        _ => *language == Language::Timers,
    })
}

/// The keys at the top level.
fn top_keys(source: &str) -> impl Iterator<Item = outline::Word<'_>> {
    words(source)
        .filter(|word| matches!(word.role, Role::Key | Role::Heading) && word.path.is_empty())
}

pub(super) fn has_schema(source: &str) -> bool {
    source.contains("schema") && top_keys(source).any(|key| key.text == "schema")
}

/// A project file is read as a timer file that needs no name and may have no other key.
pub(super) fn project(mut file: import::Document) -> import::Document {
    let foreign = top_keys(&file.source).filter(|key| !PROJECT_KEYS.contains(&key.text));
    let unknown = foreign.map(|key| {
        let message = format!("`{}` has no key {}", super::PROJECT_FILE, quoted(key.text));
        Diagnostic::new(
            &codes::UNKNOWN_KEY,
            key.span,
            message,
            "its keys are `schema` and `variables`",
        )
    });
    let unknown: Vec<_> = unknown.take(import::Document::MOST_DIAGNOSTICS).collect();
    file.diagnostics.retain(|found| {
        *found.code != crate::timer::codes::MISSING_KEY
            && !unknown.iter().any(|key| key.span == found.span)
    });
    file.diagnostics.extend(unknown);
    file.diagnostics.sort_by_key(|found| found.span.start);
    file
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
