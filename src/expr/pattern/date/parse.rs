//! Reading a date.

use std::cmp::Reverse;

use chrono::Datelike;

use super::calendar::{Breakdown, Field, GivenFields};
use super::compile::{DatePattern, DateReading, Item, Notation, Run};
use super::zones;
use crate::base::time::{DAY, HOUR, Instant, MINUTE, Wall, Zone};
use crate::expr::pattern::locale::NameForms;

impl DatePattern {
    /// Reads a date at the start of `text`, and ignores what follows it.
    ///
    /// The instant may lie outside the years 1 to 9999. `None` if the text does not fit the pattern
    /// or, unless reading is lenient, names no real moment.
    pub fn parse(&self, text: &str, reading: &DateReading) -> Option<Instant> {
        let mut scan = Scan {
            rest: text.as_bytes(),
            pattern: self,
            reading,
            fields: GivenFields::default(),
            zone: None,
            borderline_year: false,
        };
        for (index, item) in self.items.iter().enumerate() {
            match item {
                Item::Text(text) => scan.literal(text)?,
                Item::Run(run) => scan.run(run, self.items.get(index + 1))?,
            }
        }
        let instant = scan.instant()?;
        if scan.borderline_year && instant < century_start(reading)? {
            for year in [Field::Year, Field::WeekYear] {
                if let Some(value) = scan.fields.get(year) {
                    scan.fields.set(year, value + 100)?;
                }
            }
            return scan.instant();
        }
        Some(instant)
    }
}

struct Scan<'a> {
    rest: &'a [u8],
    pattern: &'a DatePattern,
    reading: &'a DateReading,
    fields: GivenFields,
    zone: Option<WrittenZone<'a>>,
    /// Whether a two-digit year is the one in which its hundred years begin and end.
    borderline_year: bool,
}

#[derive(Clone, Copy)]
enum WrittenZone<'a> {
    Offset(i64),
    Abbreviation(&'a [u8]),
}

impl<'a> Scan<'a> {
    #[inline]
    fn literal(&mut self, text: &str) -> Option<()> {
        // Separators are a byte or two, for which a loop beats a call to compare memory.
        text.bytes().try_for_each(|byte| (*self.rest.split_off_first()? == byte).then_some(()))
    }

    fn eat(&mut self, word: &str) -> bool {
        let found = self
            .rest
            .get(..word.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
        if found {
            self.rest = &self.rest[word.len()..];
        }
        found
    }

    /// Takes the longest of the names that the text starts with, in any letter case.
    fn name(&mut self, forms: impl Iterator<Item = &'a NameForms>) -> Option<usize> {
        const LONGEST_NAME: usize = 64;
        let text = self.rest[..self.rest.len().min(LONGEST_NAME)].utf8_chunks().next()?.valid();
        let fold = |letter: char| letter.to_uppercase().flat_map(char::to_lowercase).next();
        let length = |name: &str| {
            let mut letters = text.chars();
            let is_next = |letter: char| {
                letters.next().is_some_and(|next| match letter.is_ascii() && next.is_ascii() {
                    true => letter.eq_ignore_ascii_case(&next),
                    false => fold(letter) == fold(next),
                })
            };
            name.chars().all(is_next).then(|| text.len() - letters.as_str().len())
        };
        let names =
            forms.flat_map(|form| [&form.long, &form.short]).flat_map(|it| it.iter().enumerate());
        let matches = names.filter_map(|(index, name)| Some((index, length(name)?)));
        let (index, length) = matches.min_by_key(|&(_, length)| Reverse(length))?;
        self.rest = &self.rest[length..];
        Some(index)
    }

    #[inline]
    fn run(&mut self, run: &Run, next: Option<&Item>) -> Option<()> {
        let blanks = self.rest.iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        match run.notation {
            Notation::Number(field) => {
                let abuts =
                    matches!(next, Some(Item::Run(Run { notation: Notation::Number(_), .. })));
                let end = if abuts { run.width } else { self.rest.len() };
                let (value, length) = leading_integer(self.rest.get(blanks..end)?)?;
                let two_digits = length == 2 && self.rest[blanks] != b'-';
                self.rest = &self.rest[blanks + length..];
                let value = match run.last_hour() {
                    Some(last) if value == last => 0,
                    Some(last) if !(1..last).contains(&value) && !self.reading.lenient => {
                        return None;
                    }
                    _ if two_digits && run.takes_short_year() => self.full_year(value),
                    _ => value,
                };
                self.fields.set(field, value)
            }
            Notation::Name(field) => {
                let (names, first) = self.pattern.names(run, field);
                // `L` takes a month in either form.
                let also = (run.letter == 'L').then_some(&self.pattern.symbols.months);
                let index = self.name([names].into_iter().chain(also))?;
                self.fields.set(field, first + index as i64)
            }
            Notation::ZoneName | Notation::Offset | Notation::IsoOffset => {
                self.rest = &self.rest[blanks..];
                self.zone = Some(self.zone(run)?);
                Some(())
            }
        }
    }

    fn full_year(&mut self, short: i64) -> i64 {
        let first = i64::from(self.reading.zone.wall(self.reading.now).date().year()) - 80;
        let later = (short - first).rem_euclid(100);
        self.borderline_year = later == 0;
        first + later
    }

    fn zone(&mut self, run: &Run) -> Option<WrittenZone<'a>> {
        let signed = |rest: &[u8]| matches!(rest.first(), Some(b'+' | b'-'));
        let offset = if run.notation == Notation::IsoOffset {
            if signed(self.rest) {
                self.offset(2, run.before_minutes())?
            } else {
                self.literal("Z").map(|()| 0)?
            }
        } else if signed(self.rest) {
            self.offset(2, Some(""))?
        } else if self.eat("GMT") {
            if signed(self.rest) { self.offset(1, Some(":"))? } else { 0 }
        } else if let Some(name) = zones::ZONES.iter().find(|name| self.eat(name.long)) {
            name.offset
        } else {
            let letters = self.rest.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
            return self.rest.split_off(..letters).map(WrittenZone::Abbreviation);
        };
        Some(WrittenZone::Offset(offset))
    }

    fn offset(&mut self, least_hour_digits: usize, before_minutes: Option<&str>) -> Option<i64> {
        let negative = *self.rest.split_off_first()? == b'-';
        let hours = self.up_to_two_digits(least_hour_digits).filter(|&hours| hours < 24)?;
        let mut offset = hours * HOUR;
        if let Some(separator) = before_minutes {
            self.literal(separator)?;
            offset += self.up_to_two_digits(2).filter(|&minutes| minutes < 60)? * MINUTE;
        }
        Some(if negative { -offset } else { offset })
    }

    fn up_to_two_digits(&mut self, least: usize) -> Option<i64> {
        let length = self.rest.iter().take(2).take_while(|byte| byte.is_ascii_digit()).count();
        let (value, _) = leading_integer(self.rest.split_off(..length)?)?;
        (length >= least).then_some(value)
    }

    fn instant(&mut self) -> Option<Instant> {
        let DateReading { zone, lenient, first_day, .. } = *self.reading;
        let weeks = self.pattern.weeks(first_day);
        let wall = self.fields.resolve(weeks)?;
        let written = match self.zone {
            Some(WrittenZone::Offset(offset)) => Some(offset),
            Some(WrittenZone::Abbreviation(name)) => Some(offset_named(name, zone, wall)?),
            None => None,
        };
        let instant =
            written.map_or_else(|| zone.reading(wall).later(), |offset| Instant(wall.0 - offset));
        let real = || {
            let shown = if written.is_some() { wall } else { zone.wall(instant) };
            written.is_none_or(|offset| (-13 * HOUR..=14 * HOUR).contains(&offset))
                && self.fields.agree_with(&Breakdown::new(shown, weeks))
        };
        (lenient || real()).then_some(instant)
    }
}

/// An optional minus sign and digits, with their length.
#[inline]
fn leading_integer(text: &[u8]) -> Option<(i64, usize)> {
    let sign = usize::from(text.first() == Some(&b'-'));
    let (mut value, mut length) = (0_i32, sign);
    for digit in text[sign..].iter().take_while(|byte| byte.is_ascii_digit()) {
        value = value.checked_mul(10)?.checked_add((digit - b'0').into())?;
        length += 1;
    }
    (length > sign).then_some((if sign == 1 { -value } else { value }.into(), length))
}

fn century_start(reading: &DateReading) -> Option<Instant> {
    Some(reading.zone.reading(reading.zone.wall(reading.now).add_months(-80 * 12)?).later())
}

/// `CST` and `IST` name several zones, so the reader's own goes first, in whichever season.
fn offset_named(abbreviation: &[u8], zone: Zone, near: Wall) -> Option<i64> {
    let is = |name: &str| abbreviation.eq_ignore_ascii_case(name.as_bytes());
    let seasons = [0, -120, 120, 240].map(|days| Instant(near.0 + days * DAY));
    let own = seasons.into_iter().find(|&at| is(&zone.abbreviation(at))).map(|at| zone.offset(at));
    own.or_else(|| zones::ZONES.iter().find(|name| is(name.short)).map(|name| name.offset))
}
