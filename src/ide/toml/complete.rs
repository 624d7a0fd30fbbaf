//! The keys and values that may be typed in TOML.

use super::keys::keys_in;
use super::outline::{Word, WordRole, word_at, words};
use crate::Type;
use crate::base::time::Zone;
use crate::ide::ranking::Ranking;
use crate::ide::{Class, Completion, Completions, Language};

/// A timer has exactly one of these.
const TRIGGERS: [&str; 4] = ["after", "before", "at", "cycle"];
/// The keys that a timer with `of` cannot have.
const SHARED: [&str; 11] = [
    "kind",
    "attached_to",
    "at",
    "cycle",
    "from",
    "interrupting",
    "until",
    "track",
    "pause_while",
    "calendar",
    "closed",
];

pub(in crate::ide) fn complete(
    source: &str,
    offset: usize,
    language: &Language,
) -> Option<Completions> {
    let word = word_at(source, offset);
    let span = word.inner();
    let mut ranking = Ranking::new(source.get(span.start..offset).filter(|_| offset <= span.end)?);
    let others = || words(source).filter(|other| other.span != word.span);
    let items = match word.role {
        WordRole::Key | WordRole::Heading => {
            keys(&word, &source[word.span.end..], others(), language)
        }
        WordRole::Value => values(&word, others(), language),
        WordRole::Comment | WordRole::Excess => return None,
    };
    items.into_iter().for_each(|item| ranking.add(item));
    Some(ranking.finish(span))
}

/// The keys that the table still lacks. In a heading, those that hold tables.
fn keys<'s>(
    word: &Word<'s>,
    after: &str,
    others: impl Iterator<Item = Word<'s>>,
    language: &Language,
) -> Vec<Completion> {
    let siblings = others.filter(|other| other.role == WordRole::Key && other.path == word.path);
    let mut taken: Vec<&str> = siblings.map(|other| other.text).collect();
    if TRIGGERS.iter().any(|trigger| taken.contains(trigger)) {
        taken.extend(TRIGGERS);
    }
    if taken.contains(&"of") {
        taken.extend(SHARED);
    }
    let is_alone =
        word.quote.is_empty() && !after.trim_start_matches([' ', '\t']).starts_with(['=', '.']);
    let offered = keys_in(&word.path, language).filter_map(|key| {
        let around = match (word.role, key.name) {
            (_, "timers" | "calendars") => Some([".", ""]),
            (WordRole::Heading, "schema" | "variables" | "repeat" | "hours" | "dates") => None,
            (WordRole::Heading, _) => return None,
            (_, name) if taken.contains(&name) => return None,
            (_, "variables" | "repeat" | "hours" | "dates") => Some([" = { ", " }"]),
            (_, "paths" | "holidays" | "only" | "except" | "allow" | "deny") => Some([" = [", "]"]),
            (_, name) if name == "max" || key.values.contains(&"true") => Some([" = ", ""]),
            _ => Some([" = \"", "\""]),
        };
        let item = Completion::new(key.name, Class::Key, "");
        Some(Completion { doc: key.doc.to_owned(), around: around.filter(|_| is_alone), ..item })
    });
    offered.collect()
}

fn values<'s>(
    word: &Word<'s>,
    others: impl Iterator<Item = Word<'s>>,
    language: &Language,
) -> Vec<Completion> {
    let in_schema = match (language, &word.path[..]) {
        (Language::Schema, path) | (_, ["schema", path @ ..]) => path,
        (_, path @ ["variables", _]) => path,
        _ => &[],
    };
    let choices = |names: Vec<&str>, class| {
        names.into_iter().filter_map(|name| text(word, name, class)).collect()
    };
    // Names from elsewhere in the file, unless their spelling there has escapes.
    let named = |is_wanted: fn(WordRole, &[&str]) -> bool| {
        let wanted = others.filter(|other| is_wanted(other.role, &other.path));
        wanted
            .map(|other| other.text)
            .filter(|name| !name.is_empty() && !name.contains('\\'))
            .collect()
    };
    match (&word.path[..], in_schema) {
        (_, ["variables" | "constants", _] | ["entities" | "functions", _, _]) => {
            let declared: Vec<&str> = named(|role, path| {
                role.is_key() && matches!(path, [.., "entities" | "enumerations"])
            });
            choices([&Type::BUILT_IN.map(|(name, _)| name)[..], &declared].concat(), Class::Type)
        }
        (["zone"] | ["calendars", _, "zone"], _) => choices(Zone::names().collect(), Class::String),
        (["calendars", _, "holidays"], _) => {
            choices(vec!["01-01", "easter+1", "last mon of may", "12-25..12-26"], Class::String)
        }
        (["timers", _, "calendar"], _) => {
            choices(named(|role, path| role.is_key() && path == ["calendars"]), Class::String)
        }
        (["timers", own, "of"], _) => {
            let timers: Vec<&str> = named(|role, path| role.is_key() && path == ["timers"]);
            choices(timers.into_iter().filter(|name| name != own).collect(), Class::String)
        }
        (["timers", _, "attached_to"] | ["paths"], _) => {
            let is_step = |role, path: &[&str]| {
                role == WordRole::Value && matches!(path, ["paths"] | ["timers", _, "attached_to"])
            };
            choices(named(is_step), Class::String)
        }
        ([table @ .., name], _) => {
            let key = keys_in(table, language).find(|key| key.name == *name);
            let values = key.into_iter().flat_map(|key| key.values);
            let value = |value: &&str| match value.strip_prefix('"') {
                Some(choice) => text(word, choice.trim_end_matches('"'), Class::EnumerationValue),
                None => word.quote.is_empty().then(|| Completion::new(*value, Class::Keyword, "")),
            };
            values.filter_map(value).collect()
        }
        _ => Vec::new(),
    }
}

/// A text in the place of `word`, with the quotes that are still missing.
fn text(word: &Word<'_>, name: &str, class: Class) -> Option<Completion> {
    let quote = if word.quote.is_empty() { "\"" } else { word.quote };
    let opening = if word.quote.is_empty() { quote } else { "" };
    let closing = if word.span.end < word.inner().end + quote.len() { quote } else { "" };
    let spelled = crate::timer::Quoting::Toml(quote).spell(name)?;
    Some(Completion {
        text: [opening, &spelled, closing].concat(),
        ..Completion::new(name, class, "")
    })
}
