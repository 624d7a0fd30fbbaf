//! Bytes as a series of decisions, so that a small change to them changes little of what they build.

use duetime::time::{DAY, HOUR, MINUTE};
use duetime::{Instant, Zone};

/// Among them they have half-hour changes, changes at midnight and a skipped day.
pub const ZONES: [&str; 7] = [
    "UTC",
    "Europe/Amsterdam",
    "America/New_York",
    "Australia/Lord_Howe",
    "America/Havana",
    "Pacific/Apia",
    "Asia/Kathmandu",
];

/// Once the bytes run out, every decision is the first and simplest one.
pub struct Choices<'a>(pub &'a [u8]);

impl<'a> Choices<'a> {
    pub fn is_spent(&self) -> bool {
        self.0.is_empty()
    }

    fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    /// A number below `count`, which is at most 256.
    pub fn below(&mut self, count: usize) -> usize {
        usize::from(self.byte()) % count
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())].clone()
    }

    /// Any 64-bit number, with each length as likely as another.
    pub fn integer(&mut self) -> i64 {
        let length = self.below(8);
        let first = i64::from(self.byte() as i8);
        (0..length).fold(first, |number, _| number << 8 | i64::from(self.byte()))
    }

    /// The text up to the next line end, as far as it is UTF-8.
    pub fn line(&mut self) -> &'a str {
        let valid = self.0.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        let line = valid.split('\n').next().unwrap_or_default();
        self.0 = self.0.get(line.len() + 1..).unwrap_or_default();
        line
    }

    /// One of the usual texts, or now and then a line of the bytes themselves.
    pub fn text(&mut self, usual: &[&'a str]) -> &'a str {
        if self.one_in(8) { self.line() } else { self.pick(usual) }
    }

    pub fn zone(&mut self) -> Zone {
        self.pick(&ZONES).parse().unwrap()
    }

    /// An instant near a turn of the calendar or of a clock, or anywhere.
    pub fn instant(&mut self) -> Instant {
        const TURNS: [&str; 10] = [
            "2027-01-31T09:00Z",
            "2027-03-28T01:00Z",
            "2027-10-31T01:00Z",
            "2027-03-14T05:00Z",
            "2027-04-03T15:00Z",
            "2028-02-29T00:00Z",
            "2011-12-30T10:00Z",
            "1582-10-10T00:00Z",
            "0001-01-01T00:00Z",
            "9999-12-31T23:59Z",
        ];
        let turn: Instant = self.pick(&TURNS).parse().unwrap();
        let unit = self.pick(&[0, 1, 15 * MINUTE, HOUR, DAY, 10_007 * DAY]);
        Instant(turn.0 + unit * i64::from(self.byte() as i8)).clamp(Instant::MIN, Instant::MAX)
    }
}

/// A text and what follows a line of `---` in it.
pub fn two_parts(text: &str) -> (&str, Option<&str>) {
    text.split_once("\n---\n").map_or((text, None), |(first, second)| (first, Some(second)))
}
