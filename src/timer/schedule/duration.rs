//! Reads durations: `P1DT4H`, or `1 day 4 hours`.

use std::ops::Range;

use pest::Parser;

use super::codes::INVALID_DURATION;
use super::error::{Parsed, error, span_in};
use super::grammar::{Node, Rule, ScheduleGrammar};
use super::period::Period;
use crate::base::diagnostic::{Diagnostic, Span, did_you_mean, quoted, span_of};
use crate::base::time::{HOUR, Instant, MINUTE, SECOND, fraction_of};

/// From the largest to the smallest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum DurationUnit {
    Year,
    Month,
    Week,
    Day,
    Hour,
    Minute,
    Second,
    Millisecond,
}

impl DurationUnit {
    /// Each with its full name first. `m` is left out, since it could be two of them.
    const WORDS: [(Self, &[&str]); 8] = [
        (Self::Year, &["years", "year", "yrs", "yr", "y"]),
        (Self::Month, &["months", "month", "mos", "mo"]),
        (Self::Week, &["weeks", "week", "wks", "wk", "w"]),
        (Self::Day, &["days", "day", "d"]),
        (Self::Hour, &["hours", "hour", "hrs", "hr", "h"]),
        (Self::Minute, &["minutes", "minute", "mins", "min"]),
        (Self::Second, &["seconds", "second", "secs", "sec", "s"]),
        (Self::Millisecond, &["milliseconds", "millisecond", "ms"]),
    ];

    /// `M` is minutes among the time units, and months before them.
    fn of_letter(letter: &str, among_time_units: bool) -> Option<Self> {
        Some(match letter.bytes().next()?.to_ascii_uppercase() {
            b'Y' => Self::Year,
            b'M' if among_time_units => Self::Minute,
            b'M' => Self::Month,
            b'W' => Self::Week,
            b'D' => Self::Day,
            b'H' => Self::Hour,
            b'S' => Self::Second,
            _ => return None,
        })
    }

    fn is_time(self) -> bool {
        self >= Self::Hour
    }
}

/// A number, its unit and the unit's text.
type Amount<'a> = (Node<'a>, DurationUnit, &'a str);

/// Reads a text that can only be an ISO 8601 duration.
pub(super) fn parse(text: &str) -> Option<Period> {
    let node =
        ScheduleGrammar::parse(Rule::duration, text.get(..text.len().min(64))?).ok()?.next()?;
    in_iso(Some(node).filter(|node| node.as_str() == text)?).ok()
}

pub(super) fn in_iso(node: Node<'_>) -> Parsed<Period> {
    let (whole, text) = (span_of(&node), node.as_str());
    let mut amounts = Vec::<Amount<'_>>::new();
    let (mut past_mark, mut misplaced) = (false, None);
    let mut inner = node.into_inner();
    while let Some(number) = inner.next() {
        if number.as_rule() == Rule::time_mark {
            past_mark = true;
            continue;
        }
        let letter = inner.next().map_or("", |letter| letter.as_str());
        let among_time_units =
            past_mark || amounts.last().is_some_and(|last| last.1 >= DurationUnit::Day);
        let Some(unit) = DurationUnit::of_letter(letter, among_time_units) else {
            let help =
                "the units are `Y`, `M`, `W` and `D`, and after a `T` they are `H`, `M` and `S`";
            return Err(no_unit(&number, letter, span_of(&number).end, help));
        };
        if unit.is_time() != past_mark {
            misplaced = misplaced.or(Some((letter, unit)));
        }
        amounts.push((number, unit, letter));
    }
    let dangling_mark = past_mark && text.ends_with(['T', 't']);
    if amounts.is_empty() {
        let message = format!("{} has no number in it", quoted(text));
        return Err(error(&INVALID_DURATION, whole, message, "write it as `PT15M` or `P1DT4H`"));
    }
    if let Some([(_, one, _), (_, _, letter)]) =
        amounts.array_windows().find(|[one, other]| one.1 == other.1)
    {
        let help = format!("add up the {}", DurationUnit::WORDS[*one as usize].1[0]);
        return Err(error(&INVALID_DURATION, whole, format!("`{letter}` is there twice"), help));
    }
    let message = match misplaced {
        Some((letter, unit)) if unit.is_time() => format!("`{letter}` needs a `T` before it"),
        Some((letter, _)) => format!("`{letter}` belongs before the `T`"),
        None if dangling_mark => "nothing follows the `T`".to_owned(),
        None if !amounts.is_sorted_by_key(|amount| amount.1) => {
            "the units must go from the largest to the smallest".to_owned()
        }
        None => return sum(&amounts, whole),
    };
    Err(respelled(&mut amounts, whole, message))
}

fn respelled(amounts: &mut [Amount<'_>], whole: Span, message: String) -> Box<Diagnostic> {
    // An `M` is certain among time units alone, or between the units that surround it. Elsewhere,
    // as in `P5M30S`, a guess could turn minutes into months.
    let unit_at = |index: usize| amounts.get(index).map(|amount| amount.1);
    let is_certain = |index: usize| match amounts[index].1 {
        DurationUnit::Month => unit_at(index + 1).is_none_or(|next| !next.is_time()),
        DurationUnit::Minute => {
            amounts.iter().all(|amount| amount.1.is_time())
                || unit_at(index.wrapping_sub(1)).is_some_and(|last| last >= DurationUnit::Day)
        }
        _ => true,
    };
    if !(0..amounts.len()).all(is_certain) {
        let help = "`M` is months before the `T` and minutes after it, as in `P1MT5M30S`";
        return error(&INVALID_DURATION, whole, message, help);
    }
    amounts.sort_by_key(|amount| amount.1);
    let mut meant = String::from("P");
    for (number, unit, letter) in amounts.iter() {
        if unit.is_time() && !meant.contains('T') {
            meant.push('T');
        }
        meant.extend([number.as_str(), &letter.to_ascii_uppercase()]);
    }
    let help = did_you_mean(&meant);
    Box::new(error(&INVALID_DURATION, whole, message, help).replace_with(meant))
}

pub(super) fn in_words(node: Node<'_>) -> Parsed<Period> {
    let whole = span_of(&node);
    let mut amounts = Vec::new();
    let mut inner = node.into_inner();
    while let (Some(number), Some(word)) = (inner.next(), inner.next()) {
        let text = word.as_str();
        let is_named = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(text));
        let Some(&(unit, _)) = DurationUnit::WORDS.iter().find(|(_, names)| is_named(names)) else {
            // Short forms lie too close together: `mon` is one letter from `min`.
            let is_close =
                |name: &&str| strsim::osa_distance(name, &text.to_ascii_lowercase()) == 1;
            let full_names = DurationUnit::WORDS.iter().flat_map(|unit| &unit.1[..2]);
            let help = match full_names.copied().find(is_close) {
                Some(meant) => did_you_mean(meant),
                None if text.eq_ignore_ascii_case("m") => "write `min` or `months`".to_owned(),
                None => "write seconds, minutes, hours, days, weeks or months".to_owned(),
            };
            return Err(no_unit(&number, text, span_of(&word).start, &help));
        };
        amounts.push((number, unit, text));
    }
    sum(&amounts, whole)
}

fn no_unit(number: &Node<'_>, found: &str, at: usize, help: &str) -> Box<Diagnostic> {
    let (place, message) = match found {
        "" => (span_of(number), format!("{} has no unit", quoted(number.as_str()))),
        _ => (Span::new(at, at + found.len()), format!("{} is not a unit of time", quoted(found))),
    };
    error(&INVALID_DURATION, place, message, help)
}

fn sum(amounts: &[Amount<'_>], whole: Span) -> Parsed<Period> {
    let mut period = Period::default();
    for (index, (number, unit, _)) in amounts.iter().enumerate() {
        let (digits, fraction) =
            number.as_str().split_once(['.', ',']).unwrap_or((number.as_str(), ""));
        let may_have_fraction = unit.is_time() && index + 1 == amounts.len();
        if !(fraction.is_empty() || may_have_fraction) {
            let message =
                "only the last unit may have a fraction, and only hours, minutes or seconds";
            let help = "use a smaller unit: `P1DT12H` for a day and a half";
            return Err(error(&INVALID_DURATION, span_of(number), message, help));
        }
        let (total, size) = match unit {
            DurationUnit::Year => (&mut period.months, 12),
            DurationUnit::Month => (&mut period.months, 1),
            DurationUnit::Week => (&mut period.weeks, 1),
            DurationUnit::Day => (&mut period.days, 1),
            DurationUnit::Hour => (&mut period.millis, HOUR),
            DurationUnit::Minute => (&mut period.millis, MINUTE),
            DurationUnit::Second => (&mut period.millis, SECOND),
            DurationUnit::Millisecond => (&mut period.millis, 1),
        };
        let amount = digits.parse().unwrap_or(i64::MAX).saturating_mul(size);
        *total = total.saturating_add(amount).saturating_add(fraction_of(size, fraction));
    }
    if period.typical_millis() > Instant::MAX.0 - Instant::MIN.0 {
        let message = "this duration is longer than 9999 years";
        return Err(error(&INVALID_DURATION, whole, message, "no time lies past the year 9999"));
    }
    Ok(period)
}
/// The places of `business` and `working`, as in `3 business days`.
pub(super) fn working_words(text: &str) -> Vec<Range<usize>> {
    let is_one =
        |word: &&str| ["business", "working"].iter().any(|it| it.eq_ignore_ascii_case(word));
    let words = text.split(|letter: char| !letter.is_alphabetic()).filter(is_one);
    words.map(|word| span_in(text, word)).map(|span| span.start..span.end).collect()
}

/// Spells out the `m` of `1h30m`, for the notations in which it can only be minutes.
pub(super) fn with_minutes(text: &str) -> String {
    let words = text.split_inclusive(|letter: char| !letter.is_alphabetic());
    let spell = |word: &str| match word.strip_prefix(['m', 'M']) {
        Some(rest) if !rest.starts_with(char::is_alphabetic) => format!("min{rest}"),
        _ => word.to_owned(),
    };
    words.map(spell).collect()
}
