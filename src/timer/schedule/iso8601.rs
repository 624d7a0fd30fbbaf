//! From the tree of `grammar/iso8601.pest` to a [`Schedule`], or to the reason why it is none.

use pest::Parser;

use super::codes::{INVALID_CYCLE, INVALID_DATE, INVALID_DURATION, INVALID_SCHEDULE, ZERO_PERIOD};
use super::duration;
use super::error::{Parsed, error, shifted, unknown_zone};
use super::grammar::{Node, Rule, ScheduleGrammar};
use super::kind::Schedule;
use super::period::Period;
use super::series::{Pattern, Series};
use crate::base::diagnostic::{Diagnostic, quoted, span_of};
use crate::base::time::{MINUTE, Moment, MomentCause, SECOND};

/// Reads a text that has no space around it.
pub(super) fn parse(text: &str) -> Parsed<Schedule> {
    // Without a `/` this can only be a date, and a server reads one for each `schedule`.
    if let [b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'0'..=b'9', b'-', rest @ ..] = text.as_bytes()
        && !rest.contains(&b'/')
    {
        return moment(text);
    }
    match ScheduleGrammar::parse(Rule::schedule, text).ok().and_then(|mut nodes| nodes.next()) {
        Some(node) if node.as_rule() == Rule::words => {
            schedule(node).or_else(|error| moment(text).or(Err(error)))
        }
        Some(node) => schedule(node),
        None => moment(text),
    }
}

fn schedule(node: Node<'_>) -> Parsed<Schedule> {
    match node.as_rule() {
        Rule::cycle | Rule::delayed => cycle(node).map(Schedule::Cycle),
        Rule::moment => {
            moment(node.as_str().trim_end()).map_err(|it| shifted(it, span_of(&node).start))
        }
        Rule::words => duration::in_words(node).map(Schedule::Duration),
        _ => duration::in_iso(node).map(Schedule::Duration),
    }
}

fn cycle(node: Node<'_>) -> Parsed<Series> {
    use Schedule::{Date, Duration};

    let (whole, is_delayed) = (span_of(&node), node.as_rule() == Rule::delayed);
    let (mut count, mut parts) = (None, Vec::new());
    for inner in node.into_inner() {
        match inner.as_rule() {
            Rule::repetitions if matches!(inner.as_str(), "" | "-1") => {}
            Rule::repetitions => count = Some(inner.as_str().parse().unwrap_or(u64::MAX)),
            _ => parts.push(schedule(inner)?),
        }
    }
    let refuse = |message: &str, help: &str| Err(error(&INVALID_CYCLE, whole, message, help));
    let (rule, end) = match parts[..] {
        [Duration(delay), Duration(period)] if is_delayed => {
            (Pattern::Delayed(delay, period), None)
        }
        [Duration(period)] => (Pattern::Every(period), None),
        [Duration(period), Date(end)] => (Pattern::Every(period), Some(end)),
        [Date(start), Duration(period)] => (Pattern::Starting(start, period), None),
        [Date(start), Duration(period), Date(end)] => (Pattern::Starting(start, period), Some(end)),
        [Date(_), Date(_)] => {
            return refuse(
                "engines disagree on what a cycle with a start and an end, but no period, means",
                "give the period: `R/START/P1D` or `R/P1D/END`",
            );
        }
        [Date(_)] => return refuse("this cycle has no period", "add one, as in `R3/START/P1D`"),
        _ => {
            return refuse(
                "a cycle has only one period",
                "write `R3/PERIOD`, `R3/START/PERIOD` or `R3/PERIOD/END`",
            );
        }
    };
    let series = Series { rule, count, end };
    if series.period().is_some_and(|period| period.typical_millis() == 0) {
        let message = "a cycle cannot have a period of zero";
        return Err(error(&ZERO_PERIOD, whole, message, "give the time between its slots"));
    }
    Ok(series)
}

/// A date in any spelling, or else what is wrong with a text that is nothing else either.
fn moment(text: &str) -> Parsed<Schedule> {
    Moment::parse(text).map(Schedule::Date).map_err(|wrong| match &*wrong.cause {
        MomentCause::Unreadable => unreadable(text),
        MomentCause::Zone(place, unknown) => unknown_zone(unknown, place.clone().into()),
        MomentCause::OutOfRange(place, ..) => {
            error(&INVALID_DATE, place.clone(), wrong.message(), wrong.help())
        }
        MomentCause::Ambiguous(..) => {
            error(&INVALID_DATE, 0..text.len(), wrong.message(), wrong.help())
        }
    })
}

fn unreadable(text: &str) -> Box<Diagnostic> {
    let (whole, upper) = (0..text.len(), text.to_ascii_uppercase());
    if let Some(help) = clock_time(text) {
        let message = format!("{} could be a duration or a time of day", quoted(text));
        return error(&INVALID_SCHEDULE, whole, message, help);
    }
    let is_word = upper.bytes().take(3).all(|byte| byte.is_ascii_alphabetic());
    let (code, what, help) = match upper.as_bytes() {
        [] => {
            let help = "write a duration such as `PT2H`, a date, a cycle or a cron line";
            return error(&INVALID_SCHEDULE, whole, "the text is empty", help);
        }
        [b'-', b'P' | b'0'..=b'9', ..] | [b'P', b'-', ..] | [b'P', b'T', b'-', ..] => {
            (&INVALID_DURATION, "a duration", "a timer cannot wait for less than no time")
        }
        [b'"' | b'\'', ..] => (&INVALID_SCHEDULE, "a schedule", "leave out the quotes"),
        [b'P' | b'T', ..] if !is_word => {
            (&INVALID_DURATION, "a duration", "write it as `PT15M`, `P1DT4H` or `2 days`")
        }
        [b'R', ..] if !is_word || upper.len() == 1 => {
            (&INVALID_CYCLE, "a cycle", "write it as `R3/PT1H` or `R/2027-01-16T09:00:00Z/P1D`")
        }
        [_, _, _, _, b'-', ..] => {
            (&INVALID_DATE, "a date and time", "write it as `2027-01-16T10:00:00Z`")
        }
        _ => (
            &INVALID_SCHEDULE,
            "a duration, a date, a cycle or a cron line",
            "write, say, `PT2H`, `2 days`, `2027-01-16T10:00:00Z`, `R3/P1D` or `0 9 * * MON-FRI`",
        ),
    };
    error(code, whole, format!("{} is not {what}", quoted(text)), help)
}

/// What to write for `00:05:00`, which is five minutes in .NET, or for `09:30`.
fn clock_time(text: &str) -> Option<String> {
    let fields: Vec<i64> =
        text.split(':').map(|it| Some(it.parse::<u16>().ok()?.into())).collect::<Option<_>>()?;
    let (hour, minute, second) = match fields[..] {
        [hour, minute @ ..60] => (hour, minute, 0),
        [hour, minute @ ..60, second @ ..60] => (hour, minute, second),
        _ => return None,
    };
    let period = Period::from_millis((hour * 60 + minute) * MINUTE + second * SECOND);
    let seconds = if second > 0 { format!("{second} ") } else { String::new() };
    let daily = format!(", and for that time every day `{seconds}{minute} {hour} * * *`");
    Some(format!("for the duration write `{period}`{}", if hour < 24 { &daily } else { "" }))
}
