//! Answers inside a duration, a date or a cycle. Offsets here count from its start.

use super::ranking::Ranking;
use super::{Class, Completion, Completions, Highlight};
use crate::base::diagnostic::Span;
use crate::expr::schema::Name;
use crate::timer::Form;
use crate::{Engine, Type};

/// Texts to start from, in the forms that BPMN engines take too.
const EXAMPLES: [(Form, &str, &str); 12] = [
    (Form::Duration, "PT15M", "15 minutes"),
    (Form::Duration, "PT1H", "an hour"),
    (Form::Duration, "P1D", "a day on the wall clock"),
    (Form::Duration, "P1W", "a week"),
    (Form::Duration, "P1M", "a month"),
    (Form::Duration, "P1DT12H", "a day and 12 hours"),
    (Form::Date, "2030-01-31T09:00:00Z", "a moment in UTC"),
    (Form::Cycle, "R3/PT1H", "three times, an hour apart"),
    (Form::Cycle, "R/P1D", "every day, without end"),
    (Form::Cycle, "0 9 * * MON-FRI", "09:00 on weekdays"),
    (Form::Cycle, "0 9 * * MON#1", "09:00 on a month's first Monday"),
    (Form::Cycle, "0 17 L * *", "17:00 on a month's last day"),
];

/// Examples of a form, or after `${` the names that the context can fill in.
pub(super) fn complete(
    text: &str,
    cursor: usize,
    form: Form,
    engine: &Engine,
) -> Option<Completions> {
    let in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let before = text[..cursor].trim_end_matches(in_name);
    let opened = before
        .rsplit_once('{')
        .filter(|(text, path)| text.ends_with(['$', '#']) && !path.contains('}'));
    let Some((_, path)) = opened else {
        let mut ranking = Ranking::new(&text[..cursor]);
        for &(_, example, meaning) in EXAMPLES.iter().filter(|example| example.0 == form) {
            ranking.add(Completion::new(example, Class::Number, meaning));
        }
        return (cursor == text.len()).then(|| ranking.finish(Span::new(0, cursor)));
    };
    let mut names: Vec<_> = engine.variables().collect();
    names.extend(members(engine, &names, "WorkflowContext"));
    for step in path.trim().split_terminator(['.', '/']) {
        names = members(engine, &names, step);
    }
    let mut ranking = Ranking::new(&text[before.len()..cursor]);
    let rest = text[cursor..].trim_start_matches(in_name);
    for (name, ty) in names.into_iter().filter(|(name, _)| name.chars().all(in_name)) {
        let end = match ty {
            Type::String
            | Type::Integer
            | Type::Decimal
            | Type::DateTime
            | Type::Enumeration(_) => "}",
            Type::Object(_) => ".",
            _ => continue,
        };
        let text = format!("{name}{}", if rest.starts_with(end) { "" } else { end });
        ranking.add(Completion { text, ..Completion::new(&**name, Class::Variable, ty) });
    }
    Some(ranking.finish(Span::new(before.len(), text.len() - rest.len())))
}

type Names<'a> = Vec<(&'a Name, &'a Type)>;

/// The members of the object that has this name among `names`.
fn members<'a>(engine: &'a Engine, names: &Names<'a>, owner: &str) -> Names<'a> {
    match names.iter().find(|(name, _)| ***name == *owner) {
        Some((_, Type::Object(entity))) => engine.schema().members(entity).collect(),
        _ => Vec::new(),
    }
}

/// The literal parts, and each `${name}` between them.
pub(super) fn highlights(text: &str) -> Vec<Highlight> {
    let mut found = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive('}') {
        let end = start + piece.len();
        let name = piece.find("${").or(piece.find("#{")).map_or(end, |at| start + at);
        found.push(Highlight { span: Span::new(start, name), class: Class::Number });
        found.push(Highlight { span: Span::new(name, end), class: Class::Variable });
        start = end;
    }
    found
}
