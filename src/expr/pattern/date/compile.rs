//! From the text of a date pattern to its parts.

use compact_str::CompactString;

use super::calendar::{Field, Weeks};
use crate::base::diagnostic::Span;
use crate::base::limits::Limits;
use crate::base::time::{Instant, Weekday, Zone};
use crate::expr::pattern::error::{BadPattern, PatternError, check_length};
use crate::expr::pattern::locale::{DateSymbols, Locale, NameForms};
use crate::expr::pattern::symbol::{Symbol, unquote};

/// A pattern that writes and reads dates, such as `yyyy-MM-dd HH:mm`.
///
/// ```
/// use duetime::pattern::{DatePattern, DateReading};
/// use duetime::time::Weekday;
/// use duetime::{Instant, Limits, Zone};
///
/// let pattern = DatePattern::new("d MMM yyyy, h:mm a", &Limits::DEFAULT)?;
/// let zone: Zone = "Europe/Amsterdam".parse()?;
/// let reading = DateReading { zone, now: Instant(0), lenient: false, first_day: Weekday::Sun };
/// let due = pattern.parse("16 january 2027, 3:05 pm", &reading).ok_or("not a date")?;
///
/// let mut text = Default::default();
/// pattern.format(due, Zone::UTC, Weekday::Sun, &mut text);
/// assert_eq!(text, "16 Jan 2027, 2:05 PM");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct DatePattern {
    pub(super) items: Box<[Item]>,
    pub(super) symbols: &'static DateSymbols,
}

/// What the reading of a date depends on, besides its text and its pattern.
#[derive(Clone, Copy, Debug)]
pub struct DateReading {
    /// The zone of a text that has no offset of its own.
    pub zone: Zone,
    /// A two-digit year lies from 80 years before this instant to 20 years after it.
    pub now: Instant,
    /// Whether a value out of range carries over, so that 35 November is 5 December.
    pub lenient: bool,
    /// The day on which weeks begin.
    pub first_day: Weekday,
}

#[derive(Clone, Debug)]
pub(super) enum Item {
    Text(CompactString),
    Run(Run),
}

/// A run of one pattern letter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub at: usize,
    pub letter: char,
    pub width: usize,
    pub notation: Notation,
}

/// How a run appears in a date's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Notation {
    Number(Field),
    Name(Field),
    ZoneName,
    Offset,
    IsoOffset,
}

impl DatePattern {
    /// Compiles a pattern, for `en_US`.
    ///
    /// # Errors
    /// Fails on a letter that means nothing, on `XXXX`, and on a quote that is not closed.
    pub fn new(pattern: &str, limits: &Limits) -> Result<Self, PatternError> {
        Self::in_locale(pattern, Locale::default(), limits)
    }

    pub(crate) fn in_locale(
        pattern: &str,
        locale: Locale,
        limits: &Limits,
    ) -> Result<Self, PatternError> {
        check_length(pattern, limits)?;
        let items = compile(pattern).map_err(|bad| bad.locate("date pattern", pattern))?;
        let pattern = Self { items, symbols: Locale::default().dates()? };
        match locale.dates() {
            Ok(symbols) => Ok(Self { symbols, ..pattern }),
            Err(_) if locale.has_plain_numbers() && !pattern.runs().any(Run::is_local) => {
                Ok(pattern)
            }
            Err(unsupported) => Err(unsupported.into()),
        }
    }

    pub(super) fn weeks(&self, first_day: Weekday) -> Weeks {
        Weeks { first_day, least_days: self.symbols.least_days }
    }

    /// The names of a run's values, and the value of the first.
    pub(super) fn names(&self, run: &Run, field: Field) -> (&'static NameForms, i64) {
        let symbols = self.symbols;
        match field {
            Field::Month if run.letter == 'L' || self.runs().nth(1).is_none() => {
                (&symbols.lone_months, 1)
            }
            Field::Month => (&symbols.months, 1),
            Field::Weekday => (&symbols.weekdays, 1),
            Field::Era => (&symbols.eras, 0),
            _ => (&symbols.halves, 0),
        }
    }

    pub(super) fn runs(&self) -> impl Iterator<Item = &Run> {
        self.items.iter().filter_map(|item| match item {
            Item::Run(run) => Some(run),
            Item::Text(_) => None,
        })
    }
}

fn compile(pattern: &str) -> Result<Box<[Item]>, BadPattern> {
    let letter = |symbol: &Symbol| {
        (!symbol.quoted && symbol.character.is_ascii_alphabetic()).then_some(symbol.character)
    };
    unquote(pattern)?
        .chunk_by(|left, right| letter(left) == letter(right))
        .map(|chunk| match letter(&chunk[0]) {
            Some(letter) => Run::new(chunk[0].at, letter, chunk.len()).map(Item::Run),
            None => Ok(Item::Text(chunk.iter().map(|symbol| symbol.character).collect())),
        })
        .collect()
}

impl Run {
    pub(super) fn new(at: usize, letter: char, width: usize) -> Result<Self, BadPattern> {
        let notation = match letter {
            'G' => Notation::Name(Field::Era),
            'y' => Notation::Number(Field::Year),
            'Y' => Notation::Number(Field::WeekYear),
            'M' | 'L' if width > 2 => Notation::Name(Field::Month),
            'M' | 'L' => Notation::Number(Field::Month),
            'w' => Notation::Number(Field::WeekOfYear),
            'W' => Notation::Number(Field::WeekOfMonth),
            'D' => Notation::Number(Field::DayOfYear),
            'd' => Notation::Number(Field::Day),
            'F' => Notation::Number(Field::WeekdayInMonth),
            'E' => Notation::Name(Field::Weekday),
            'u' => Notation::Number(Field::Weekday),
            'a' => Notation::Name(Field::Half),
            'H' | 'k' => Notation::Number(Field::HourOfDay),
            'K' | 'h' => Notation::Number(Field::HourOfHalf),
            'm' => Notation::Number(Field::Minute),
            's' => Notation::Number(Field::Second),
            'S' => Notation::Number(Field::Millisecond),
            'z' => Notation::ZoneName,
            'Z' => Notation::Offset,
            'X' if width > 3 => return Err(BadPattern::new(at, "an offset is `X`, `XX` or `XXX`")),
            'X' => Notation::IsoOffset,
            _ => return Err(BadPattern::new(at, unknown_letter(letter, width))),
        };
        Ok(Self { at, letter, width, notation })
    }

    /// Whether it is a word, or depends on the rules for weeks.
    fn is_local(&self) -> bool {
        matches!(self.notation, Notation::Name(_)) || "YwW".contains(self.letter)
    }

    pub(super) fn span(&self) -> Span {
        Span::new(self.at, self.at + self.width)
    }

    pub(super) fn takes_short_year(&self) -> bool {
        matches!(self.letter, 'y' | 'Y') && self.width <= 2
    }

    /// What a clock that counts its hours from 1 shows in place of 0.
    pub(super) fn last_hour(&self) -> Option<i64> {
        match self.letter {
            'k' => Some(24),
            'h' => Some(12),
            _ => None,
        }
    }
}

fn unknown_letter(letter: char, width: usize) -> String {
    let advice = match (letter, width) {
        ('t', 2) | ('A', 1) => "AM or PM is `a`",
        ('f', 3) => "milliseconds are `SSS`",
        _ => "put text in quotes, which are doubled inside a string",
    };
    format!("`{letter}` is not a pattern letter; {advice}")
}
