//! Locales, and how each writes numbers and dates. `locales.tsv` has them as Java 21 does.

use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::base::diagnostic::quoted;
use crate::base::time::Weekday;

/// A language and a country, such as `nl_NL`. The default is `en_US`.
///
/// It gives the names of months and days, the default date formats, the rules for weeks and the
/// symbols in numbers. Any well-formed name is a locale, but in one that duetime has no data for,
/// whatever depends on it fails.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Locale([u8; 12]);

/// A text that is no locale's name, or a locale that duetime has no data for.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LocaleError {
    /// The text is not a language and a country.
    #[error("{} is not a locale; name a language and a country, such as `nl_NL`", quoted(.0))]
    Malformed(String),
    /// Something depends on a locale that duetime has no data for.
    #[error("this depends on the locale, and duetime has no data for `{0}`")]
    Unsupported(Locale),
}

impl Locale {
    fn name(&self) -> &str {
        str::from_utf8(&self.0).unwrap_or_default().trim_end_matches('\0')
    }

    pub(crate) fn numbers(self) -> Result<&'static NumberSymbols, LocaleError> {
        Ok(&self.row()?.numbers)
    }

    pub(crate) fn dates(self) -> Result<&'static DateSymbols, LocaleError> {
        self.row()?.dates.as_ref().ok_or(LocaleError::Unsupported(self))
    }

    pub(crate) fn first_day(self) -> Result<Weekday, LocaleError> {
        // Most programs never need the table, so the default does not wait for it to be read.
        if self == Self::default() { Ok(Weekday::Sun) } else { Ok(self.dates()?.first_day) }
    }

    /// Whether it writes a date's numbers in the digits 0 to 9, on the Gregorian calendar.
    pub(super) fn has_plain_numbers(self) -> bool {
        lines().take(1).flat_map(|line| line.split('\t')).all(|other| other != self.name())
    }

    fn row(self) -> Result<&'static LocaleRow, LocaleError> {
        let is_this = |row: &&LocaleRow| row.tag.split('-').eq(self.name().split('_'));
        ROWS.iter().find(is_this).ok_or(LocaleError::Unsupported(self))
    }
}

impl Default for Locale {
    fn default() -> Self {
        Self(*b"en_US\0\0\0\0\0\0\0")
    }
}

/// Takes `nl_NL` or `nl-NL`, in any letter case.
impl FromStr for Locale {
    type Err = LocaleError;

    fn from_str(text: &str) -> Result<Self, LocaleError> {
        let is_word = |word: &str, lengths: [usize; 2]| {
            lengths.contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        let name = match text.trim().split(['_', '-']).collect::<Vec<_>>()[..] {
            [language, ref script @ .., country]
                if is_word(language, [2, 3])
                    && is_word(country, [2, 3])
                    && script.len() < 2
                    && script.iter().all(|script| is_word(script, [4, 4])) =>
            {
                let (language, country) = (language.to_lowercase(), country.to_uppercase());
                [&[&*language], script, &[&*country]].concat().join("_")
            }
            _ => return Err(LocaleError::Malformed(text.to_owned())),
        };
        Ok(Self(std::array::from_fn(|index| name.as_bytes().get(index).copied().unwrap_or(0))))
    }
}

impl fmt::Display for Locale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl fmt::Debug for Locale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl Serialize for Locale {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Locale {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

pub(super) struct LocaleRow {
    pub tag: &'static str,
    pub numbers: NumberSymbols,
    /// None for a language without a country, which fixes no rules for weeks.
    pub dates: Option<DateSymbols>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct NumberSymbols {
    pub plain: Separators,
    pub money: Separators,
    pub minus: &'static str,
    pub exponent: &'static str,
    pub currency_sign: &'static str,
    pub currency_code: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Separators {
    pub point: char,
    pub group: char,
}

#[derive(Debug)]
pub(crate) struct DateSymbols {
    pub first_day: Weekday,
    /// How many days of a year its first week must hold: 4 in ISO 8601, and 1 in America.
    pub least_days: u32,
    pub date: &'static str,
    pub time: &'static str,
    pub date_and_time: &'static str,
    pub months: NameForms,
    /// The months as they are written without a day, which many languages inflect otherwise.
    pub lone_months: NameForms,
    /// From Monday.
    pub weekdays: NameForms,
    pub eras: NameForms,
    pub halves: NameForms,
}

#[derive(Debug)]
pub(crate) struct NameForms {
    pub long: Vec<&'static str>,
    pub short: Vec<&'static str>,
}

/// The first is `en-US`.
pub(super) static ROWS: LazyLock<Vec<LocaleRow>> =
    LazyLock::new(|| lines().skip(1).filter_map(|line| row(&mut line.split('\t'))).collect());

fn lines() -> impl Iterator<Item = &'static str> {
    include_str!("locales.tsv").lines().filter(|line| !line.starts_with('#'))
}

type Cells = std::str::Split<'static, char>;

fn row(cells: &mut Cells) -> Option<LocaleRow> {
    let separators = |cells: &mut Cells| {
        Some(Separators { point: cells.next()?.parse().ok()?, group: cells.next()?.parse().ok()? })
    };
    Some(LocaleRow {
        tag: cells.next()?,
        numbers: NumberSymbols {
            plain: separators(cells)?,
            money: separators(cells)?,
            minus: cells.next()?,
            exponent: cells.next()?,
            currency_sign: cells.next()?,
            currency_code: cells.next()?,
        },
        dates: dates(cells),
    })
}

fn dates(cells: &mut Cells) -> Option<DateSymbols> {
    let names = |cells: &mut Cells| {
        let mut list = || Some(cells.next()?.split('|').collect());
        Some(NameForms { long: list()?, short: list()? })
    };
    Some(DateSymbols {
        first_day: cells.next()?.parse::<u8>().ok()?.try_into().ok()?,
        least_days: cells.next()?.parse().ok()?,
        date: cells.next()?,
        time: cells.next()?,
        date_and_time: cells.next()?,
        months: names(cells)?,
        lone_months: names(cells)?,
        weekdays: names(cells)?,
        eras: names(cells)?,
        halves: names(cells)?,
    })
}
