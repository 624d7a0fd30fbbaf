//! The patterns of Java's `SimpleDateFormat`, in American English.

mod calendar;
mod format;
mod names;
mod parse;
mod slips;

use compact_str::CompactString;

pub use self::slips::Slip;
use super::{Fault, PatternError, Symbol, check_length, unquote};
use crate::base::diagnostic::Span;
use crate::base::limits::Limits;
use crate::base::time::{Instant, Weekday, Zone};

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
    items: Box<[Item]>,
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
enum Item {
    Text(CompactString),
    Run(Run),
}

/// A run of one pattern letter.
#[derive(Clone, Copy, Debug)]
struct Run {
    at: usize,
    letter: char,
    width: usize,
    shape: Shape,
}

/// How a run appears in a date's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Shape {
    Number(Field),
    Name(Field),
    ZoneName,
    Offset,
    IsoOffset,
}

/// A number that the calendar gives for a moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Field {
    /// 0 is BC and 1 is AD.
    Era,
    Year,
    WeekYear,
    /// From 1.
    Month,
    WeekOfYear,
    WeekOfMonth,
    DayOfYear,
    Day,
    /// 2 for the second Tuesday of a month.
    WeekdayInMonth,
    /// Monday is 1 and Sunday is 7.
    Weekday,
    /// 0 is AM and 1 is PM.
    Half,
    HourOfDay,
    HourOfHalf,
    Minute,
    Second,
    Millisecond,
}

impl DatePattern {
    /// Compiles a pattern.
    ///
    /// # Errors
    /// Fails on a letter that means nothing, on `XXXX`, and on a quote that is not closed.
    pub fn new(pattern: &str, limits: &Limits) -> Result<Self, PatternError> {
        check_length(pattern, limits)?;
        let items = compile(pattern).map_err(|fault| fault.locate("date pattern", pattern))?;
        Ok(Self { items })
    }

    /// Whether [`DatePattern::parse`] can depend on [`DateReading::now`].
    pub fn reads_now(&self) -> bool {
        self.runs().any(Run::takes_short_year)
    }

    fn runs(&self) -> impl Iterator<Item = &Run> {
        self.items.iter().filter_map(|item| match item {
            Item::Run(run) => Some(run),
            Item::Text(_) => None,
        })
    }
}

fn compile(pattern: &str) -> Result<Box<[Item]>, Fault> {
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
    fn new(at: usize, letter: char, width: usize) -> Result<Self, Fault> {
        let shape = match letter {
            'G' => Shape::Name(Field::Era),
            'y' => Shape::Number(Field::Year),
            'Y' => Shape::Number(Field::WeekYear),
            'M' | 'L' if width > 2 => Shape::Name(Field::Month),
            'M' | 'L' => Shape::Number(Field::Month),
            'w' => Shape::Number(Field::WeekOfYear),
            'W' => Shape::Number(Field::WeekOfMonth),
            'D' => Shape::Number(Field::DayOfYear),
            'd' => Shape::Number(Field::Day),
            'F' => Shape::Number(Field::WeekdayInMonth),
            'E' => Shape::Name(Field::Weekday),
            'u' => Shape::Number(Field::Weekday),
            'a' => Shape::Name(Field::Half),
            'H' | 'k' => Shape::Number(Field::HourOfDay),
            'K' | 'h' => Shape::Number(Field::HourOfHalf),
            'm' => Shape::Number(Field::Minute),
            's' => Shape::Number(Field::Second),
            'S' => Shape::Number(Field::Millisecond),
            'z' => Shape::ZoneName,
            'Z' => Shape::Offset,
            'X' if width > 3 => return Err(Fault::new(at, "an offset is `X`, `XX` or `XXX`")),
            'X' => Shape::IsoOffset,
            _ => return Err(Fault::new(at, unknown_letter(letter, width))),
        };
        Ok(Self { at, letter, width, shape })
    }

    fn span(&self) -> Span {
        Span::new(self.at, self.at + self.width)
    }

    fn takes_short_year(&self) -> bool {
        matches!(self.letter, 'y' | 'Y') && self.width <= 2
    }

    /// What a clock that counts its hours from 1 shows in place of 0.
    fn last_hour(&self) -> Option<i64> {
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
