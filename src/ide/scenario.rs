//! Answers about a scenario. Each line stands by itself, so offsets here count from its start.

use std::ops::ControlFlow;

use indexmap::IndexSet;

use super::answers::{Class, Completion, Completions, Highlight, Hover};
use super::ranking::Ranking;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::time::Zone;
use crate::import::{self, Loader};
use crate::runtime::simulate::words::{JsonWord, escaped, word_at, words};
use crate::runtime::simulate::{
    Happening, KnownNames, Player, Simulation, Source, codes, is_comment,
};

/// So much happens at most before the rest of a scenario is only read, and not played.
const MOST_HAPPENINGS: usize = 20_000;

/// The name of the file that a scenario is for, among those that `exists`: for `order.late.jsonl`,
/// `order.late.timers.toml`, `order.late.bpmn`, `order.timers.toml` and so on.
#[cfg(all(feature = "cli", feature = "lsp"))]
pub(crate) fn file_beside(scenario: &str, exists: impl Fn(&str) -> bool) -> Option<String> {
    let stems = scenario.rmatch_indices('.').map(|(dot, _)| &scenario[..dot]);
    let endings = ["timers.toml", "bpmn", "bpmn2", "bpmn20.xml"];
    stems.flat_map(|stem| endings.map(|end| format!("{stem}.{end}"))).find(|name| exists(name))
}

/// Plays a scenario past its bad lines. Without a usable `file`, only its form is checked.
pub(super) fn check(
    source: &str,
    file: Option<import::Document>,
    zone: Option<Zone>,
    loader: &Loader<'_>,
) -> (Vec<Diagnostic>, KnownNames) {
    let workflows = file.and_then(|file| file.into_workflows().ok()).unwrap_or_default();
    let has_file = !workflows.is_empty();
    let mut compile = |source: Source<'_>| source.compile(loader);
    let mut player = Player::new(Simulation::new(workflows, zone, *loader.limits()), &mut compile);
    let mut count = 0;
    let mut observe = |_: Happening<'_>| {
        count += 1;
        if count > MOST_HAPPENINGS { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    _ = player.play_text(source, &mut observe, true);
    let mut diagnostics = player.diagnostics(source);
    diagnostics.retain(|found| has_file || *found.code != codes::REJECTED_COMMAND);
    loader.environment().levels.apply(&mut diagnostics);
    (diagnostics, player.names)
}

/// The command's line that holds an offset, after its start.
fn line_at(source: &str, offset: usize) -> Option<(usize, &str)> {
    lines(source)
        .find(|(start, line)| Span::new(*start, start + line.len()).touches(offset))
        .filter(|(_, line)| !is_comment(line.trim_start()))
}

fn lines(source: &str) -> impl Iterator<Item = (usize, &str)> {
    source.split('\n').scan(0, |next, whole| {
        let line = whole.trim_start_matches('\u{FEFF}');
        *next += whole.len() + 1;
        Some((*next - 1 - line.len(), line.trim_end_matches('\r')))
    })
}

fn moved(span: Span, by: usize) -> Span {
    Span::new(span.start + by, span.end + by)
}

pub(super) fn complete(source: &str, offset: usize, names: &KnownNames) -> Option<Completions> {
    let (start, line) = line_at(source, offset)?;
    let (cursor, word) = (offset - start, word_at(line, offset - start));
    let typed = line.get(word.inner.start..cursor).filter(|_| cursor <= word.inner.end)?;
    // The values that a key has on the lines above, the nearest first.
    let above = |key| -> IndexSet<String> {
        let lines = source[..start].lines().rev().filter(|it| !is_comment(it.trim_start()));
        let values = lines.take(1_000).flat_map(words).filter(|it| it.value_of() == Some(key));
        values.map(|word| word.text().into_owned()).collect()
    };
    let mut ranking = Ranking::new(typed);
    if line.trim() == word.raw {
        let latest = |key, default: &str| escaped(above(key).first().map_or(default, |it| it));
        let (at, instance) = (latest("at", "2030-01-01T09:00"), latest("instance", "order-1"));
        for (verb, _) in names.choices("", &word_at(r#"{"do":"#, 6)) {
            ranking.add(command(verb, &at, &instance));
        }
        return Some(ranking.finish(moved(word.span, start)));
    }
    let used = match word.value_of() {
        Some(key @ ("at" | "instance" | "token")) => above(key),
        Some("zone") => Zone::names().map(str::to_owned).collect(),
        _ => IndexSet::new(),
    };
    let is_sibling = |it: &JsonWord<'_>| it.is_key && it.path == word.path && it.span != word.span;
    let taken: IndexSet<&str> = words(line).filter(is_sibling).map(|it| it.raw).collect();
    let lacks_value = word.is_key && !line[word.span.end..].trim_start().starts_with(':');
    let is_closed = word.span.end > word.inner.end;
    let opening = if word.is_quoted() { "" } else { "\"" };
    let choices = names.choices(line, &word).into_iter();
    for (name, caption) in choices.chain(used.iter().map(|name| (name.as_str(), None))) {
        let around = match name {
            _ if !lacks_value => None,
            "context" if word.path.is_empty() => Some([": {", "}"]),
            _ if !word.path.is_empty() || matches!(name, "run" | "occurrence") => Some([": ", ""]),
            _ => Some([": \"", "\""]),
        };
        let class = if word.is_key { Class::Key } else { Class::String };
        let item = Completion::new(name, class, caption.unwrap_or_default());
        if !taken.contains(name) {
            let text = format!("{opening}{}\"", escaped(name));
            ranking.add(Completion { text, around, ..item });
        }
    }
    // The closing quote is replaced too, so that the cursor ends up after it.
    let is_whole = !word.is_quoted() || is_closed && !swallows_more(&word);
    let end = if is_whole { word.span.end } else { cursor };
    Some(ranking.finish(moved(Span::new(word.inner.start, end), start)))
}

/// Whether a string lacks its closing quote, and so runs on into the rest of the command.
fn swallows_more(word: &JsonWord<'_>) -> bool {
    word.raw.trim_end().ends_with([',', ':', '{'])
}

/// A whole line, with the cursor where there is still something to say.
fn command(verb: &str, at: &str, instance: &str) -> Completion {
    let around = match verb {
        "enter" | "leave" => [r#", "activity": ""#, r#""}"#],
        "jump" => [r#", "from": ""#, r#"", "to": ""}"#],
        "finish" => [r#", "timer": ""#, r#""}"#],
        "reschedule" => [r#", "timer": ""#, r#"", "due": ""}"#],
        "schedule" => [r#", "when": ""#, r#""}"#],
        "update" => [r#", "context": {"#, "}}"],
        "deploy" => [r#", "file": ""#, r#""}"#],
        "disable" => [r#", "workflow": ""#, r#""}"#],
        _ => ["", ""],
    };
    let mut text = format!(r#"{{"at": "{at}", "do": "{verb}""#);
    if !matches!(verb, "advance" | "deploy" | "disable") {
        text += &format!(r#", "instance": "{instance}""#);
    }
    let around = Some(around).filter(|[left, _]| !left.is_empty());
    text += if around.is_some() { "" } else { "}" };
    Completion { text, around, ..Completion::new(verb, Class::Keyword, "command") }
}

/// The caption of an activity or a timer.
pub(super) fn hover(source: &str, offset: usize, names: &KnownNames) -> Option<Hover> {
    let (start, line) = line_at(source, offset)?;
    let word = word_at(line, offset - start);
    let (name, caption) = names.choices(line, &word).into_iter().find(|it| it.0 == word.text())?;
    let (span, facts) = (moved(word.inner, start), vec![caption?.to_owned()]);
    Some(Hover { span, title: name.to_owned(), facts, ..Hover::default() })
}

pub(super) fn highlights(source: &str) -> Vec<Highlight> {
    let mut found = Vec::new();
    for (start, line) in lines(source) {
        if is_comment(line.trim_start()) {
            found.push(Highlight {
                span: Span::new(start, start + line.len()),
                class: Class::Comment,
            });
            continue;
        }
        found.extend(words(line).map(|word| {
            let class = match word.value_of() {
                _ if word.is_key => Class::Key,
                Some("do") => Class::Keyword,
                Some("at" | "due") => Class::Number,
                _ if word.is_quoted() => Class::String,
                _ if matches!(word.raw, "true" | "false" | "null") => Class::Keyword,
                _ => Class::Number,
            };
            Highlight { span: moved(word.span, start), class }
        }));
    }
    found
}
