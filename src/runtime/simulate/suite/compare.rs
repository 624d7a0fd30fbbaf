//! Holds what a test wants against what it got.

use serde_json::Value as JsonValue;

use super::keys::Data;
use super::mismatch::{Mismatch, TestOutcome, invalid};
use crate::base::diagnostic::{Diagnostic, Span, hint, quoted};
use crate::base::time::{Instant, Zone};
use crate::runtime::simulate::codes::TEST_FAILED;
use crate::{Decimal, Value};

const HELP: &str = "correct what is tested, or else what the test wants";
/// The keys of an event, in the order in which it is described.
const EVENT_KEYS: [&str; 13] = [
    "at",
    "event",
    "timer",
    "workflow",
    "instance",
    "run",
    "activity",
    "token",
    "occurrence",
    "due",
    "aborts_activities",
    "aborts_occurrence",
    "reason",
];

type EventKeys = serde_json::Map<String, JsonValue>;

pub(super) fn differs(span: Span, wanted: &str, got: &str) -> Box<Mismatch> {
    Diagnostic::new(&TEST_FAILED, span, format!("wanted {wanted}, got {got}"), HELP).into()
}

pub(super) fn moment(text: &str, span: Span, zone: Zone) -> TestOutcome<Instant> {
    let help = "without an offset, a time is read in the test's zone";
    zone.parse_moment(text).map_err(|error| invalid(span, error, help))
}

/// `want` is read as the type that the expression gave.
pub(super) fn value(want: &Data, got: &Value, zone: Zone) -> TestOutcome {
    if as_printed(want, got) {
        return Ok(());
    }
    let text = want.text();
    let is_string = want.json.starts_with('"');
    let as_json = |text: &str| serde_json::from_str::<JsonValue>(text).ok();
    let number = text.parse::<Decimal>().ok();
    let agrees = match got {
        Value::DateTime(got) if let Ok(want_time) = zone.parse_moment(&text) => {
            let [wanted, shown] = [want_time, *got].map(|time| zone.show(time));
            return if want_time == *got {
                Ok(())
            } else {
                Err(differs(want.span, &wanted, &shown))
            };
        }
        Value::DateTime(_) => false,
        Value::Empty => text == "empty",
        Value::Boolean(got) => want.json == got.to_string(),
        Value::Integer(got) => !is_string && number == Some((*got).into()),
        Value::Decimal(got) => number.as_ref() == Some(got),
        Value::String(got) => is_string && text == got,
        Value::Enumeration(got) => text == got || got.rsplit('.').next() == Some(&text),
        Value::Object(_) | Value::List(_) => as_json(&want.json) == as_json(&got.to_string()),
    };
    let shown = match got {
        _ if agrees => return Ok(()),
        Value::Empty => "`empty`".to_owned(),
        Value::DateTime(got) => zone.show(*got),
        _ => format!("the {} {}", got.ty().category(), quoted(&got.to_string())),
    };
    Err(differs(want.span, &quoted(&want.json), &shown))
}

/// Whether `want` is the `{ type, value }` that `eval --json` prints for this value.
fn as_printed(want: &Data, got: &Value) -> bool {
    let wanted = serde_json::from_str::<EventKeys>(&want.json).map(JsonValue::Object);
    wanted.is_ok_and(|wanted| serde_json::to_value(got).is_ok_and(|got| got == wanted))
}

pub(super) fn times(want: &Data, got: &[Instant], zone: Zone) -> TestOutcome {
    let wanted = want.list().iter().map(|time| moment(&time.text(), time.span, zone));
    let wanted: Vec<Instant> = wanted.collect::<TestOutcome<_>>()?;
    let row = |index: usize| {
        let [wanted, got] = [wanted.get(index), got.get(index)];
        let [left, right] = [wanted, got].map(|time| time.map(|&time| zone.show(time)));
        (left, right, wanted == got)
    };
    side_by_side(want, got.len(), "firing", row).map_err(|mut mismatch| {
        if got.starts_with(&wanted) {
            mismatch.diagnostic.help =
                "list every firing, or end the test with `through`".to_owned();
        }
        mismatch
    })
}

/// A wanted event agrees with one that has all its keys. It is a `fired` one unless it says so.
pub(super) fn events(want: &Data, got: &[JsonValue], zone: Zone) -> TestOutcome {
    let wanted: Vec<EventKeys> =
        want.list().iter().map(|it| wanted_event(it, zone)).collect::<TestOutcome<_>>()?;
    side_by_side(want, got.len(), "event", |index| {
        let (wanted, got) = (wanted.get(index), got.get(index).and_then(JsonValue::as_object));
        let agrees = wanted.zip(got).is_some_and(|(wanted, got)| {
            wanted.iter().all(|(key, wanted)| member_agrees(key, wanted, got.get(key)))
        });
        let is_shown = |key: &str| match wanted {
            Some(wanted) => key == "timer" || key == "reason" || wanted.contains_key(key),
            None => matches!(key, "at" | "event" | "timer" | "instance" | "reason"),
        };
        let [left, right] = [wanted, got].map(|event| event.map(|it| describe(it, is_shown, zone)));
        (left, right, agrees)
    })
}

fn wanted_event(want: &Data, zone: Zone) -> TestOutcome<EventKeys> {
    if want.json.starts_with('"') {
        let at = moment(&want.text(), want.span, zone)?.to_string();
        return Ok(EventKeys::from_iter([
            ("event".into(), "fired".into()),
            ("at".into(), at.into()),
        ]));
    }
    let help = r#"write it as `{ at = "2027-03-01 10:00", timer = "remind" }`"#;
    let mut members: EventKeys = serde_json::from_str(&want.json)
        .map_err(|_| invalid(want.span, "a wanted event must be a table or a time", help))?;
    for (key, value) in &mut members {
        if !EVENT_KEYS.contains(&key.as_str()) {
            let help = hint(key, EVENT_KEYS.into_iter());
            return Err(invalid(want.span, format!("an event has no key {}", quoted(key)), &help));
        }
        if key == "at" || key == "due" {
            *value = moment(&plain(value), want.span, zone)?.to_string().into();
        }
    }
    members.entry("event").or_insert_with(|| "fired".into());
    Ok(members)
}

fn member_agrees(key: &str, wanted: &JsonValue, got: Option<&JsonValue>) -> bool {
    match (wanted, got) {
        (JsonValue::String(part), Some(JsonValue::String(got))) if key == "reason" => {
            got.contains(part)
        }
        (JsonValue::Array(wanted), Some(JsonValue::Array(got))) => {
            wanted.len() == got.len() && got.iter().all(|name| wanted.contains(name))
        }
        (JsonValue::Array(wanted), None) => wanted.is_empty(),
        (wanted, got) => Some(wanted) == got,
    }
}

fn plain(value: &JsonValue) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// `Mon 2027-03-01 10:00 CET fired remind occurrence=2`.
fn describe(event: &EventKeys, is_shown: impl Fn(&str) -> bool, zone: Zone) -> String {
    let words = EVENT_KEYS.into_iter().filter(|key| is_shown(key)).filter_map(|key| {
        let text = plain(event.get(key)?);
        let time = || text.parse().map_or_else(|_| text.clone(), |time| zone.show(time));
        Some(match key {
            "at" => time(),
            "due" => format!("due={}", time()),
            "event" | "timer" => text,
            _ => format!("{key}={text}"),
        })
    });
    words.collect::<Vec<_>>().join(" ")
}

/// Compares two lists by their rows, and keeps those around the first difference.
fn side_by_side(
    want: &Data,
    got_count: usize,
    noun: &str,
    row: impl Fn(usize) -> (Option<String>, Option<String>, bool),
) -> TestOutcome {
    const REACH: usize = 10;
    let count = want.list().len().max(got_count);
    let Some(first) = (0..count).find(|&index| !row(index).2) else { return Ok(()) };
    let (wanted, got, _) = row(first);
    let [wanted, got] = [wanted, got].map(|it| it.unwrap_or_else(|| format!("no further {noun}")));
    let closing_bracket = Span::new(want.span.end.saturating_sub(1), want.span.end);
    let span = want.list().get(first).map_or(closing_bracket, |item| item.span);
    let mut mismatch = differs(span, &wanted, &got);
    mismatch.rows = (first.saturating_sub(REACH)..count.min(first + REACH))
        .map(row)
        .map(|(wanted, got, agrees)| (wanted.unwrap_or_default(), got.unwrap_or_default(), agrees))
        .collect();
    Err(mismatch)
}
