//! From the tree of `grammar/iso8601.pest` to a [`Schedule`], or to the reason why it is none.

use pest::Parser;
use pest::iterators::Pair;

use super::codes::{INVALID_CYCLE, INVALID_DATE, INVALID_DURATION, INVALID_SCHEDULE};
use super::series::Rule as Slots;
use super::{Moment, Parsed, Schedule, Series, codes, duration, fault};
use crate::base::diagnostic::{Span, quoted};
use crate::base::time::{DAY, Date, HOUR, MINUTE, MomentError, SECOND, Wall, Zone};

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/iso8601.pest"]
struct Grammar;

pub(super) type Node<'a> = Pair<'a, Rule>;

pub(super) fn span(node: &Node<'_>) -> Span {
    Span::new(node.as_span().start(), node.as_span().end())
}

/// Reads a text that has no space around it.
pub(super) fn parse(text: &str) -> Parsed<Schedule> {
    match Grammar::parse(Rule::schedule, text).ok().and_then(|mut nodes| nodes.next()) {
        Some(node) if node.as_rule() == Rule::words => schedule(node)
            .or_else(|mistake| other_spelling(text).map(Schedule::Date).or(Err(mistake))),
        Some(node) => schedule(node),
        None => other_spelling(text).map(Schedule::Date),
    }
}

fn schedule(node: Node<'_>) -> Parsed<Schedule> {
    match node.as_rule() {
        Rule::cycle | Rule::delayed => cycle(node).map(Schedule::Cycle),
        Rule::moment => moment(node).map(Schedule::Date),
        Rule::words => duration::in_words(node).map(Schedule::Duration),
        _ => duration::in_iso(node).map(Schedule::Duration),
    }
}

fn cycle(node: Node<'_>) -> Parsed<Series> {
    use Schedule::{Date, Duration};

    let (whole, is_delayed) = (span(&node), node.as_rule() == Rule::delayed);
    let (mut count, mut parts) = (None, Vec::new());
    for inner in node.into_inner() {
        match inner.as_rule() {
            Rule::repetitions if matches!(inner.as_str(), "" | "-1") => {}
            Rule::repetitions => count = Some(inner.as_str().parse().unwrap_or(u64::MAX)),
            _ => parts.push(schedule(inner)?),
        }
    }
    let refuse = |message: &str, help: &str| Err(fault(&INVALID_CYCLE, whole, message, help));
    let (rule, end) = match parts[..] {
        [Duration(delay), Duration(period)] if is_delayed => (Slots::Delayed(delay, period), None),
        [Duration(period)] => (Slots::Every(period), None),
        [Duration(period), Date(end)] => (Slots::Every(period), Some(end)),
        [Date(start), Duration(period)] => (Slots::Starting(start, period), None),
        [Date(start), Duration(period), Date(end)] => (Slots::Starting(start, period), Some(end)),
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
        return Err(fault(&codes::ZERO_PERIOD, whole, message, "give the time between its slots"));
    }
    Ok(series)
}

fn moment(node: Node<'_>) -> Parsed<Moment> {
    let (whole, text) = (span(&node), node.as_str());
    let (mut year, mut month, mut day, mut time) = (0, 0, 0, 0);
    let (mut offset, mut zone) = (None, None);
    for field in node.into_inner() {
        match field.as_rule() {
            Rule::year => year = in_range(&field, "year", 1, 9999)?,
            Rule::month => month = in_range(&field, "month", 1, 12)?,
            Rule::day => day = in_range(&field, "day", 1, 31)?,
            Rule::offset => {
                let sign = if field.as_str().starts_with('-') { -1 } else { 1 };
                let parts = field.into_inner().map(|part| clock_part(&part, 18));
                offset = Some(sign * parts.sum::<Parsed<i64>>()?);
            }
            Rule::zone => zone = Some(super::parse_zone(field.as_str(), span(&field))?),
            _ => time += clock_part(&field, 24)?,
        }
    }
    let Some(date) = Date::from_ymd_opt(year as i32, month, day) else {
        let message = format!("month {month} of {year} has no day {day}");
        return Err(fault(&INVALID_DATE, whole, message, "the order is year, month, day"));
    };
    if time > DAY {
        let message = format!("{} is past the end of its day", quoted(text));
        return Err(fault(&INVALID_DATE, whole, message, "a day ends at `24:00`"));
    }
    Ok(Moment { wall: Wall::new(date, time).0, offset, zone, later: 0 })
}

/// The milliseconds in one field of a time or an offset.
fn clock_part(field: &Node<'_>, last_hour: u32) -> Parsed<i64> {
    Ok(match field.as_rule() {
        Rule::hour => i64::from(in_range(field, "hour", 0, last_hour)?) * HOUR,
        Rule::minute => i64::from(in_range(field, "minute", 0, 59)?) * MINUTE,
        Rule::second => i64::from(in_range(field, "second", 0, 59)?) * SECOND,
        _ => duration::fraction_of(SECOND, field.as_str()),
    })
}

fn in_range(field: &Node<'_>, name: &str, first: u32, last: u32) -> Parsed<u32> {
    field.as_str().parse().ok().filter(|value| (first..=last).contains(value)).ok_or_else(|| {
        let message = format!("there is no {name} {} here", quoted(field.as_str()));
        fault(&INVALID_DATE, span(field), message, format!("write {first} to {last}"))
    })
}

/// A date such as `16 Jan 2027 9:30`, or else what is wrong with a text that the grammar refused.
#[cold]
fn other_spelling(text: &str) -> Parsed<Moment> {
    let whole = Span::new(0, text.len());
    let upper = text.to_ascii_uppercase();
    let looks_iso = upper.as_bytes().get(10) == Some(&b'T') && upper.as_bytes()[4] == b'-';
    match Zone::UTC.parse_moment(text) {
        Ok(utc) if !looks_iso => {
            // Only a text with its own offset means the same in another zone.
            let elsewhere = Zone::from(chrono_tz::Etc::GMTPlus1).parse_moment(text);
            return Ok(Moment {
                wall: utc.0,
                offset: (elsewhere == Ok(utc)).then_some(0),
                zone: None,
                later: 0,
            });
        }
        Err(MomentError::Ambiguous(_, one, other)) => {
            let message = format!("{} could be {one} or {other}", quoted(text));
            return Err(fault(
                &INVALID_DATE,
                whole,
                message,
                "write it year first, as one of those",
            ));
        }
        _ => {}
    }
    let is_word = upper.bytes().take(3).all(|byte| byte.is_ascii_alphabetic());
    let (code, what, help) = match upper.as_bytes() {
        [] => {
            let help = "write a duration such as `PT2H`, a date, a cycle or a cron line";
            return Err(fault(&INVALID_SCHEDULE, whole, "the text is empty", help));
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
    Err(fault(code, whole, format!("{} is not {what}", quoted(text)), help))
}
