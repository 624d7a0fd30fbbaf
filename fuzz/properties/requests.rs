//! What hosts and operators send. The first byte chooses what the rest is read as.

use duetime::api::{Dates, Failure, Kept, Query, Session, Unit, pack};
use duetime::text::Lines;
use duetime::{Instant, Limits, Value, Zone};
use serde_json::value::RawValue;

use super::choices::Choices;
use super::world::LIMITS;

pub fn check(bytes: &[u8]) {
    let Some((&kind, bytes)) = bytes.split_first() else { return };
    match kind {
        b'V' => packed_values(bytes),
        b'N' => json_lines(bytes),
        #[cfg(feature = "postgres")]
        b'P' => postgres_address(&String::from_utf8_lossy(bytes)),
        #[cfg(feature = "cli")]
        b'B' => baseline(&String::from_utf8_lossy(bytes)),
        #[cfg(all(feature = "cli", feature = "lsp"))]
        b'L' => frames(bytes),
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

/// A line with an expression, and then inputs as a binding packs them, with `|` between them.
/// What a rule keeps of one evaluation never shows in the next.
fn packed_values(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let query = limited(Query { text: choices.line().to_owned(), ..Query::default() });
    let Ok(rule) = session().prepare(&query).and_then(|query| query.rule()) else { return };
    let packed = |outcome: Result<Value, Failure>| {
        if let Err(failure) = &outcome {
            assert!(!failure.to_json().contains(r#""code":"internal""#), "{}", failure.to_json());
        }
        let mut bytes = Vec::new();
        pack(outcome.as_ref(), Dates::Texts, &mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let kept = Kept::default();
    for input in choices.0.split(|&byte| byte == b'|') {
        let fresh = packed(rule.eval_packed(input));
        // An empty zone is UTC.
        if let ([0, rest @ ..], false) = (input, query.text.contains("random")) {
            assert_eq!(packed(rule.eval_kept(&kept, Zone::UTC, rest, Value::clone)), fresh);
        }
    }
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

/// Nothing connects. The values are quoted so that they read back, and none becomes another option.
#[cfg(feature = "postgres")]
fn postgres_address(address: &str) {
    use duetime::store::client_options;

    match client_options(address) {
        // Only a URL may have a `;` in a value.
        Ok(options) if options.contains(';') => {}
        Ok(options) => assert_eq!(client_options(&options).unwrap(), options, "{address:?}"),
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error:?}"),
    }
}

#[cfg(feature = "cli")]
fn baseline(json: &str) {
    use duetime::api::BaselineFile;

    let written =
        |json: &str| BaselineFile::parse(json).map(|it| serde_json::to_string(&it).unwrap());
    if let Ok(json) = written(json) {
        assert_eq!(written(&json).as_ref(), Ok(&json));
    }
}

/// Any bytes are one message of the language server's protocol, which spoils no other.
#[cfg(all(feature = "cli", feature = "lsp"))]
fn frames(bytes: &[u8]) {
    use duetime::lsp::count_messages;

    let framed = [format!("Content-Length: {}\r\n\r\n", bytes.len()).as_bytes(), bytes].concat();
    assert_eq!(count_messages(&[&framed, bytes].concat()), 1 + count_messages(bytes));
}
