//! From a cron line's fields to croner's patterns. What croner lacks is respelled in what it has.

use std::ops::RangeInclusive;
use std::str::FromStr;

use chrono::{Month, Weekday};
use croner::CronPattern;
use croner::parser::CronParser;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::time::Zone;
use crate::timer::schedule::codes::{AMBIGUOUS_WEEKDAY, INVALID_CRON};
use crate::timer::schedule::error::{Parsed, error, parse_zone, span_in};

/// How a cron line of 6 or 7 fields numbers its weekdays. With 5 fields, 1 is always Monday.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Weekdays {
    /// 1 is Sunday and 7 is Saturday, as in Quartz, Flowable and Activiti.
    Quartz,
    /// 1 is Monday, and 0 and 7 are Sunday, as in Spring and Camunda 8.
    Spring,
}

/// Takes `quartz` or `spring`, in any letter case.
impl FromStr for Weekdays {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        match name.trim().to_ascii_lowercase().as_str() {
            "quartz" => Ok(Self::Quartz),
            "spring" => Ok(Self::Spring),
            _ => Err("write `quartz`, where 1 is Sunday, or `spring`, where it is Monday".into()),
        }
    }
}

/// A line as a store keeps it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Written {
    pub line: String,
    pub weekdays: Option<Weekdays>,
}

/// Each field's name and what it takes, from the seconds on.
const FIELDS: [(&str, &str); 7] = [
    ("second", "0 to 59"),
    ("minute", "0 to 59"),
    ("hour", "0 to 23"),
    ("day of the month", "1 to 31, `?`, `L`, `L-3`, `LW` or `15W`"),
    ("month", "1 to 12 or `JAN` to `DEC`"),
    ("weekday", "`MON` to `SUN`, `?`, `FRI#3` or `FRIL`"),
    ("year", "a year up to 5000"),
];
/// The values of the fields that go round.
const DIALS: [RangeInclusive<u32>; 6] = [0..=59, 0..=59, 0..=23, 1..=31, 1..=12, 0..=7];
pub(super) const SECOND: usize = 0;
pub(super) const MINUTE: usize = 1;
pub(super) const HOUR: usize = 2;
pub(super) const DAY: usize = 3;
const MONTH: usize = 4;
pub(super) const WEEKDAY: usize = 5;
const YEAR: usize = 6;

pub(super) struct Fields<'a> {
    pub text: &'a str,
    /// That of `CRON_TZ=`.
    pub zone: Option<Zone>,
    /// Each with its place in [`FIELDS`].
    fields: Vec<(usize, &'a str)>,
    weekdays: Option<Weekdays>,
    /// Whether croner is to number weekdays as Quartz does, and then wraps their ranges itself.
    as_quartz: bool,
}

/// The rest of a text that begins with `prefix` in any letter case.
pub(crate) fn after<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

impl<'a> Fields<'a> {
    pub(super) fn split(text: &'a str, weekdays: Option<Weekdays>) -> Parsed<Self> {
        let (zone, line) = match after(text, "CRON_TZ=").or(after(text, "TZ=")) {
            Some(rest) => {
                let (name, line) =
                    rest.split_at(rest.find(char::is_whitespace).unwrap_or(rest.len()));
                (Some(parse_zone(name, span_in(text, name))?), line.trim_start())
            }
            None => (None, text),
        };
        let aws = after(line, "cron(").and_then(|rest| rest.strip_suffix(')'));
        let words: Vec<_> = aws.unwrap_or(line).split_whitespace().collect();
        let refuse =
            |message: String, help: &str| error(&INVALID_CRON, span_in(text, line), message, help);
        let (first, weekdays) = match (aws, &words[..]) {
            (Some(_), [_, _, _, _, _, _]) => (MINUTE, Some(Weekdays::Quartz)),
            (Some(_), _) => {
                let message = format!("AWS's `cron(…)` has 6 fields, not {}", words.len());
                return Err(refuse(message, "write minute, hour, day, month, weekday and year"));
            }
            (None, [_, _, "?", day, _, _] | [_, _, _, day, "?", _]) if *day != "?" => {
                let message = "this line is AWS's, with the minute first and the year last".into();
                let meant = format!("cron({line})");
                let error = refuse(message, &format!("write it as {}", quoted(&meant)));
                return Err(Box::new(error.replace_with(meant)));
            }
            (None, [_, _, _, _, _]) => (MINUTE, None),
            _ if line.starts_with('@') => (SECOND, None),
            (None, _) if (6..=7).contains(&words.len()) => (SECOND, weekdays),
            (None, _) => {
                let message = format!("a cron line has 5, 6 or 7 fields, not {}", words.len());
                let help = "write minute, hour, day, month and weekday, as in `0 9 * * MON-FRI`";
                return Err(refuse(message, help));
            }
        };
        let fields = (first..).zip(words).collect();
        let split = Self { text, zone, fields, weekdays, as_quartz: true };
        let weekday = split.get(WEEKDAY).unwrap_or_default();
        if is_numbered(weekday) && first == SECOND && weekdays.is_none() {
            let message =
                format!("Quartz and Spring read the weekday {} differently", quoted(weekday));
            let help = "write names such as `MON-FRI`: 1 is Sunday in Quartz, but Monday in Spring";
            return Err(error(&AMBIGUOUS_WEEKDAY, span_in(text, weekday), message, help));
        }
        let as_quartz = match weekdays {
            Some(Weekdays::Quartz) => true,
            Some(Weekdays::Spring) => !is_numbered(weekday) && !weekday.contains('/'),
            None => !is_numbered(weekday),
        };
        Ok(Self { as_quartz, ..split })
    }

    pub(super) fn get(&self, place: usize) -> Option<&'a str> {
        self.fields.iter().find(|field| field.0 == place).map(|field| field.1)
    }

    pub(super) fn written(&self) -> Written {
        let line = self.text.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_uppercase();
        Written { line, weekdays: self.weekdays }
    }

    /// Whether a day must fit both day fields. Unix looks only at their first character for that.
    pub(super) fn needs_both_days(&self) -> bool {
        self.weekdays == Some(Weekdays::Spring)
            || [DAY, WEEKDAY].iter().filter_map(|&it| self.get(it)).any(|it| it.starts_with('*'))
    }

    /// Whether it runs through the day, rather than naming times. Unix decides that as loosely.
    pub(super) fn is_wildcard(&self) -> bool {
        let mut fields = [MINUTE, HOUR].into_iter().filter_map(|place| self.get(place));
        fields.any(|field| field.starts_with('*') || field.starts_with("0/"))
    }

    pub(super) fn has_years(&self) -> bool {
        self.fields.iter().any(|&(place, field)| place == YEAR && field != "*")
    }

    /// One pattern or, where `L-3` makes the days depend on it, one for each length of month.
    pub(super) fn patterns(&self) -> Parsed<Vec<CronPattern>> {
        let counts_back = self.get(DAY).is_some_and(|day| day.to_ascii_uppercase().contains("L-"));
        let pattern =
            |length| self.parse(&self.line(|at, field| self.respelled(at, field, length)));
        let patterns: Option<_> = (if counts_back { 28 } else { 31 }..=31).map(pattern).collect();
        patterns.ok_or_else(|| self.invalid_field())
    }

    fn line(&self, spell: impl Fn(usize, &str) -> String) -> String {
        let second = self.get(SECOND).is_none().then(|| "0".to_owned());
        let fields = self.fields.iter().map(|&(place, field)| spell(place, field));
        second.into_iter().chain(fields).collect::<Vec<_>>().join(" ")
    }

    fn parse(&self, line: &str) -> Option<CronPattern> {
        let parser = CronParser::builder()
            .sloppy_ranges(true)
            .alternative_weekdays(self.as_quartz)
            .dom_and_dow(self.needs_both_days())
            .build();
        Some(parser.parse(line).ok()?.pattern)
    }

    fn respelled(&self, place: usize, field: &str, month_length: u32) -> String {
        let item = |item: &str| match place {
            WEEKDAY if item.eq_ignore_ascii_case("L") => Some("SAT".to_owned()),
            WEEKDAY if self.as_quartz => None,
            // Spring's week runs to Sunday as 7.
            WEEKDAY if self.weekdays == Some(Weekdays::Spring) && !item.contains('-') => {
                let (first, step) = item.split_once('/')?;
                let named = first.parse::<Weekday>().map(|day| day.number_from_monday()).ok();
                let first = if first == "*" { 1 } else { number(first).or(named)? };
                Some(format!("{first}-7/{step}"))
            }
            DAY if item.starts_with(['L', 'l']) => counted_back(item, month_length),
            _ => unwrapped(item, place),
        };
        let items = field.split(',').map(|own| item(own).unwrap_or_else(|| own.to_owned()));
        items.collect::<Vec<_>>().join(",")
    }

    /// croner does not say which field it refused, so each is tried alone.
    fn invalid_field(&self) -> Box<Diagnostic> {
        let is_refused = |&&(tried, _): &&(usize, &str)| {
            let alone = |place, field: &str| {
                self.respelled(place, if place == tried { field } else { "*" }, 31)
            };
            (5..=7).contains(&self.fields.len()) && self.parse(&self.line(alone)).is_none()
        };
        let Some(&(place, field)) = self.fields.iter().find(is_refused) else {
            let help =
                "the short forms are `@hourly`, `@daily`, `@weekly`, `@monthly` and `@yearly`";
            let message = format!("{} is not a cron line", quoted(self.text));
            return error(&INVALID_CRON, 0..self.text.len(), message, help);
        };
        let (name, takes) = FIELDS[place];
        let message = format!("{} is not a valid {name}", quoted(field));
        let help = format!("write `*` or {takes}; lists take `,`, ranges `-` and steps `/`");
        error(&INVALID_CRON, span_in(self.text, field), message, help)
    }
}

/// Whether a weekday field depends on the numbering. The `3` of `FRI#3` does not.
fn is_numbered(field: &str) -> bool {
    field.split(',').any(|item| {
        let days = item.split(['#', '/']).next().unwrap_or_default();
        days.contains(|letter: char| letter.is_ascii_digit())
            || item.starts_with("*/") && item != "*/1"
    })
}

/// `L-3` or `L-3W`, as the day that it is in a month of this length.
fn counted_back(item: &str, month_length: u32) -> Option<String> {
    const NOT_IN_A_SHORT_MONTH: u32 = 31;
    let (_, rest) = item.split_once('-').filter(|(last, _)| last.len() == 1)?;
    let (back, nearest_weekday) = rest.split_at(rest.find(['W', 'w']).unwrap_or(rest.len()));
    let day = match number(back).filter(|&back| back <= 30)? {
        back if back < month_length => month_length - back,
        _ => NOT_IN_A_SHORT_MONTH,
    };
    Some(format!("{day}{nearest_weekday}"))
}

/// A range that passes the end of its dial, such as `22-2` or `NOV-FEB/2`, as a list.
fn unwrapped(item: &str, place: usize) -> Option<String> {
    let dial = DIALS.get(place)?;
    let value = |text: &str| {
        let named = || match place {
            MONTH => Some(text.parse::<Month>().ok()?.number_from_month()),
            WEEKDAY => Some(text.parse::<Weekday>().ok()?.num_days_from_sunday()),
            _ => None,
        };
        number(text).or_else(named).filter(|value| dial.contains(value))
    };
    let (range, step) = item.split_once('/').unwrap_or((item, "1"));
    let (first, last) = range.split_once('-')?;
    let (first, last) = value(first).zip(value(last)).filter(|(first, last)| first > last)?;
    // Sunday is both 7 and 0, and must not count as two steps.
    let again = dial.start() + u32::from(place == WEEKDAY);
    let values = (first..=*dial.end()).chain(again..=last);
    let values = values.step_by(number(step).filter(|&step| step > 0)? as usize);
    Some(values.map(|value| value.to_string()).collect::<Vec<_>>().join(","))
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}
