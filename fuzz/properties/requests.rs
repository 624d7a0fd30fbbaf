//! What hosts and operators send. The first byte chooses what the rest is read as.

use duetime::api::{Dates, Query, Session, Unit, pack};
use duetime::text::Lines;
use duetime::{Instant, Limits};
use serde_json::value::RawValue;

use super::choices::Choices;
use super::world::LIMITS;

pub fn check(bytes: &[u8]) {
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    match kind {
        b'V' => packed_values(bytes),
        b'N' => json_lines(bytes),
        _ => call(bytes),
    }
}

/// A session whose clock stands still.
pub(super) fn session() -> Session {
    Session::new(Unit::Utf16, || Instant(1_806_000_000_000))
}

/// The query with the fuzzer's low limits in place of its own.
pub(super) fn limited(query: Query) -> Query {
    let limits = LIMITS.list().into_iter().map(|(name, value, _)| (name.into(), value as usize));
    Query { limits: limits.collect(), ..query }
}

/// A line with a call's name, and then its query. A name such as `runtime.deploy` is a handle's.
fn call(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let (name, session) = (choices.line(), session());
    let answer = Query::parse(&String::from_utf8_lossy(choices.0)).and_then(|query| {
        let query = limited(query);
        let query = session.prepare(&query)?;
        match name.split_once('.') {
            // A store would open the file or the database that the query names.
            Some((kind @ ("runtime" | "calendar"), name)) => query.open(kind)?.answer(name, &query),
            _ => query.answer(name),
        }
    });
    let json = answer.unwrap_or_else(|failure| failure.to_json());
    assert!(serde_json::from_str::<&RawValue>(&json).is_ok(), "{json}");
}

/// A line with an expression, and then its input as a binding packs it.
fn packed_values(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let query = limited(Query { text: choices.line().to_owned(), ..Query::default() });
    let Ok(rule) = session().prepare(&query).and_then(|query| query.rule()) else { return };
    let outcome = rule.eval_packed(choices.0);
    if let Err(failure) = &outcome {
        assert!(!failure.to_json().contains(r#""code":"internal""#), "{}", failure.to_json());
    }
    pack(outcome.as_ref(), Dates::Instants, &mut Vec::new());
}

/// A line that is too long or no text spoils no other, and each keeps its number.
fn json_lines(bytes: &[u8]) {
    const MOST_BYTES: usize = 16;
    let all: Vec<&[u8]> = bytes.split(|&byte| byte == b'\n').collect();
    let mut lines = Lines::new(bytes, &Limits::DEFAULT.with("line_bytes", MOST_BYTES).unwrap());
    while let Some(line) = lines.next_line().unwrap() {
        let written = all[line.number - 1];
        match (line.text, str::from_utf8(written).ok().filter(|it| it.len() <= MOST_BYTES)) {
            (Ok(text), Some(written)) => assert!(!text.is_empty() && written.contains(text)),
            (text, written) => assert!(text.is_err() && written.is_none(), "{text:?}"),
        }
    }
}
