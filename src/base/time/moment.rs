//! Dates and times as people and programs write them, in a context or in a timer.

use std::ops::{Range, RangeInclusive};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

use super::civil::{DAY, Date, HOUR, MINUTE, SECOND, Wall, fraction_of};
use super::instant::Instant;
use super::zone::Zone;
use super::zone_names::UnknownZone;
use crate::base::diagnostic::quoted;

/// `2027-01-16T10:00`, perhaps with an offset, a `[Zone]` or both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// The milliseconds of a [`Wall`].
    pub(crate) wall: i64,
    pub(crate) offset: Option<i64>,
    pub(crate) zone: Option<Zone>,
    /// Exact milliseconds after that, for the end of an interval.
    #[serde(default)]
    pub(crate) later: i64,
}

/// A text that is not one certain moment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}; {}", self.message(), self.help())]
pub struct MomentError {
    text: String,
    pub(crate) cause: Box<Cause>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    Unreadable,
    /// Day and month could be either way round.
    Ambiguous(Date, Date),
    /// A field's place, its name and the values that it can have.
    OutOfRange(Range<usize>, &'static str, RangeInclusive<i64>),
    Zone(Range<usize>, UnknownZone),
}

impl MomentError {
    pub(crate) fn message(&self) -> String {
        let text = quoted(&self.text);
        match &*self.cause {
            Cause::Unreadable => format!("{text} is not a date and time"),
            Cause::Ambiguous(one, other) => format!("{text} could be {one} or {other}"),
            Cause::OutOfRange(place, name, _) => {
                let field = self.text.get(place.clone()).unwrap_or_default();
                format!("{text} is not a date and time, as it cannot have {name} {field}")
            }
            Cause::Zone(_, unknown) => unknown.message(),
        }
    }

    pub(crate) fn help(&self) -> String {
        match &*self.cause {
            Cause::Unreadable => "write it as `2027-01-16` or `2027-01-16T10:00:00Z`".into(),
            Cause::Ambiguous(..) => "write it year first, as one of those".into(),
            Cause::OutOfRange(.., range) => format!("write {} to {}", range.start(), range.end()),
            Cause::Zone(_, unknown) => unknown.help(),
        }
    }
}

impl Moment {
    /// Reads ISO 8601 or another spelling, from a text that has no space around it.
    pub(crate) fn parse(text: &str) -> Result<Self, MomentError> {
        let moment = match (Scanner { text, at: 0 }).moment() {
            Err(Cause::Unreadable) => spelled(text),
            moment => moment,
        };
        moment.map_err(|cause| MomentError { text: text.to_owned(), cause: Box::new(cause) })
    }

    /// The instant. `zone` serves if the text had neither an offset nor a zone of its own.
    pub fn instant(&self, zone: Zone) -> Instant {
        let start = match self.offset {
            Some(offset) => Instant(self.wall.saturating_sub(offset)),
            None => self.zone.unwrap_or(zone).reading(Wall(self.wall)).earlier(),
        };
        Instant(start.0.saturating_add(self.later))
    }
}

impl Zone {
    /// Reads RFC 3339, or another spelling that can mean only one thing, such as `16 Jan 2027
    /// 9:30`.
    ///
    /// Without an offset the text is read in this zone, moving forward out of a gap and taking the
    /// first pass of an overlap. Digits past the millisecond are dropped.
    ///
    /// # Errors
    /// Fails for a date that could be read two ways, such as `01/02/2027`, for one that does not
    /// exist, and outside the years 1 to 9999.
    pub fn parse_moment(self, text: &str) -> Result<Instant, MomentError> {
        let text = text.trim();
        let instant = Moment::parse(text)?.instant(self).in_range();
        instant.ok_or_else(|| MomentError { text: text.into(), cause: Box::new(Cause::Unreadable) })
    }
}

/// Reads as [`Zone::parse_moment`] does in UTC.
impl FromStr for Instant {
    type Err = MomentError;

    fn from_str(text: &str) -> Result<Self, MomentError> {
        Zone::UTC.parse_moment(text)
    }
}

impl<'de> Deserialize<'de> for Instant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = compact_str::CompactString::deserialize(deserializer)?;
        text.parse().map_err(serde::de::Error::custom)
    }
}

/// Reads ISO 8601. It is no pest rule because every evaluation reads its context's dates.
struct Scanner<'a> {
    text: &'a str,
    at: usize,
}

impl Scanner<'_> {
    fn moment(&mut self) -> Result<Moment, Cause> {
        let year = self.field(4, "year", 1..=9999)?;
        let has_dashes = self.eat(b"-");
        let month = self.field(2, "month", 1..=12)?;
        let first = Date::from_ymd_opt(year as i32, month as u32, 1);
        let first = first.filter(|_| self.eat(b"-") == has_dashes).ok_or(Cause::Unreadable)?;
        let day = self.field(2, "day", 1..=chrono::Datelike::num_days_in_month(&first).into())?;
        let mut moment = Moment { wall: Wall::new(first, (day - 1) * DAY).0, ..Moment::default() };
        if self.eat(b"Tt ") {
            self.skip(|byte| byte == b' ');
            moment.wall += self.time(24)?;
            self.eat(b" ");
            moment.offset = self.offset()?;
        }
        let zone_end = match &self.text.as_bytes()[self.at..] {
            [] => return Ok(moment),
            [b'@', _, ..] => self.text.len(),
            [b'[', _, .., b']'] if !self.text.contains('=') => self.text.len() - 1,
            _ => return Err(Cause::Unreadable),
        };
        self.at += 1;
        self.eat(b"!");
        let (place, name) = (self.at..zone_end, &self.text[self.at..zone_end]);
        if name.starts_with(['+', '-']) {
            moment.offset = moment.offset.or(self.offset()?);
            return if self.at == zone_end { Ok(moment) } else { Err(Cause::Unreadable) };
        }
        moment.zone = Some(name.parse().map_err(|unknown| Cause::Zone(place, unknown))?);
        Ok(moment)
    }

    /// Hours and as many smaller fields as follow, in milliseconds.
    fn time(&mut self, last_hour: i64) -> Result<i64, Cause> {
        let hour = self.field(2, "hour", 0..=last_hour)?;
        // A day ends at 24:00, and not a second later.
        let up_to = |last| 0..=if hour == 24 { 0 } else { last };
        let mut millis = hour * HOUR;
        for (name, last, unit) in [("minute", 59, MINUTE), ("second", 60, SECOND)] {
            if !self.eat(b":") && !self.peek().is_ascii_digit() {
                return Ok(millis);
            }
            // A leap second counts as the one before it.
            millis += self.field(2, name, up_to(last))?.min(59) * unit;
        }
        if self.eat(b".,") {
            let digits = self.skip(|byte| byte.is_ascii_digit());
            millis += fraction_of(SECOND, digits);
            if digits.is_empty() || millis > DAY {
                return Err(Cause::Unreadable);
            }
        }
        Ok(millis)
    }

    fn offset(&mut self) -> Result<Option<i64>, Cause> {
        let sign = if self.peek() == b'-' { -1 } else { 1 };
        Ok(if self.eat(b"+-") { Some(sign * self.time(18)?) } else { self.eat(b"Zz").then_some(0) })
    }

    fn field(
        &mut self,
        digits: usize,
        name: &'static str,
        range: RangeInclusive<i64>,
    ) -> Result<i64, Cause> {
        let (place, mut value) = (self.at..self.at + digits, 0);
        for _ in 0..digits {
            let Some(digit) = char::from(self.peek()).to_digit(10) else {
                return Err(Cause::Unreadable);
            };
            (value, self.at) = (value * 10 + i64::from(digit), self.at + 1);
        }
        if range.contains(&value) { Ok(value) } else { Err(Cause::OutOfRange(place, name, range)) }
    }

    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.at).copied().unwrap_or_default()
    }

    fn eat(&mut self, choices: &[u8]) -> bool {
        let found = choices.iter().any(|&choice| choice == self.peek());
        self.at += usize::from(found);
        found
    }

    fn skip(&mut self, wanted: impl Fn(u8) -> bool) -> &str {
        let start = self.at;
        while wanted(self.peek()) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }
}

/// Spellings besides ISO 8601's. A text that fits two of them with different results is refused.
const DATE_SPELLINGS: &str = "%Y-%m-%d|%Y/%m/%d|%Y.%m.%d|%d/%m/%Y|%m/%d/%Y|%d-%m-%Y|%m-%d-%Y|\
    %d.%m.%Y|%d %B %Y|%d-%B-%Y|%B %d, %Y|%B %d %Y|%a, %d %B %Y|%a %Y-%m-%d";
const TIME_SPELLINGS: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

fn spelled(text: &str) -> Result<Moment, Cause> {
    // A year of two digits could be the day as well.
    let has_year = text.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4);
    let mut readings = DATE_SPELLINGS
        .split('|')
        .filter_map(|spelling| Date::parse_and_remainder(text, spelling).ok())
        .filter(|(date, _)| has_year && chrono::Datelike::year(date) >= 1000);
    let (date, rest) = readings.next().ok_or(Cause::Unreadable)?;
    if let Some((other, _)) = readings.find(|&(other, _)| other != date) {
        return Err(Cause::Ambiguous(date, other));
    }
    let time = rest.trim_start_matches([' ', ',', 'T', 't']);
    let time = TIME_SPELLINGS
        .iter()
        .find_map(|spelling| chrono::NaiveTime::parse_and_remainder(time, spelling).ok());
    let iso = match time.map(|(time, offset)| (time, offset.trim())) {
        Some((time, name)) if ["UTC", "GMT"].iter().any(|utc| utc.eq_ignore_ascii_case(name)) => {
            format!("{date}T{time}Z")
        }
        Some((time, offset)) => format!("{date}T{time}{offset}"),
        None => format!("{date}{rest}"),
    };
    // The places in any other cause are those of the respelled text.
    Scanner { text: &iso, at: 0 }.moment().or(Err(Cause::Unreadable))
}
