//! When a cron line fires.

use chrono::Datelike;
use croner::CronComponent;
use serde::{Deserialize, Serialize};

use super::days::Days;
use super::fields::{Fields, Weekdays, Written, after};
use crate::base::diagnostic::Diagnostic;
use crate::base::time::{DAY, Date, HOUR, Instant, MINUTE, SECOND, Wall, Zone};
use crate::timer::schedule::codes::INVALID_CRON;
use crate::timer::schedule::error::{Parsed, error};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "Written", into = "Written")]
pub(crate) struct Cron {
    written: Written,
    days: Days,
    /// A bit for each hour, minute and second that fires.
    clock: [u64; 3],
    months: u64,
    /// `None` for every year.
    years: Option<Vec<u16>>,
    /// Whether it names hours of the day, rather than running through them all.
    fixed: bool,
    /// That of `CRON_TZ=`.
    pub(super) zone: Option<Zone>,
}

/// Gives the first reading that fires, from a whole second on.
type FirstWall<'a> = &'a dyn Fn(Wall) -> Option<Wall>;

impl PartialEq for Cron {
    fn eq(&self, other: &Self) -> bool {
        self.written == other.written
    }
}

impl From<Cron> for Written {
    fn from(cron: Cron) -> Self {
        cron.written
    }
}

impl TryFrom<Written> for Cron {
    type Error = Box<Diagnostic>;

    fn try_from(written: Written) -> Parsed<Self> {
        Self::parse(&written.line, written.weekdays)
    }
}

/// Whether a text is meant as cron, though it may be wrong: its first two fields have no letters.
pub(crate) fn looks_like(text: &str) -> bool {
    let is_field = |field: &str| field.bytes().all(|byte| b"0123456789*?,-/".contains(&byte));
    let fields = || text.split_whitespace();
    ["@", "*", "cron(", "CRON_TZ=", "TZ="].iter().any(|start| after(text, start).is_some())
        || fields().count() >= 3 && fields().take(2).all(is_field)
}

impl Cron {
    pub(crate) fn parse(text: &str, weekdays: Option<Weekdays>) -> Parsed<Self> {
        let fields = Fields::split(text, weekdays)?;
        let days = Days::new(fields.patterns()?);
        let pattern = days.pattern();
        let clock = [&pattern.hours, &pattern.minutes, &pattern.seconds].map(bits);
        let cron = Self {
            written: fields.written(),
            clock,
            months: bits(&pattern.months),
            years: fields.has_years().then(|| pattern.years.values()),
            fixed: !fields.is_wildcard() && clock[0].count_ones() < 24,
            zone: fields.zone,
            days,
        };
        if cron.first_wall(Wall(0)).is_none() {
            let (message, help) = ("this cron line never fires", "no such month has that day");
            return Err(error(&INVALID_CRON, 0..text.len(), message, help));
        }
        Ok(cron)
    }

    /// A warning for a valid line that hardly means what its author thinks.
    pub(crate) fn review(text: &str, weekdays: Option<Weekdays>) -> Option<Diagnostic> {
        Fields::split(text, weekdays).ok()?.review()
    }

    pub(crate) fn in_words(&self) -> String {
        let mut words = (self.days.pattern().describe().trim_end_matches('.'))
            .replace("At every", "every")
            .replace(", of hour", " of hour")
            .replace("Monday, Tuesday, Wednesday, Thursday, and Friday", "Monday to Friday");
        if let Some(first) = words.get_mut(..1) {
            first.make_ascii_lowercase();
        }
        // `at 09:00` alone would read as once.
        if words.contains(':') && !words.contains(", ") {
            words += " every day";
        }
        if self.days.counts_back() {
            words += " (in a month of 31 days, and counted from the end in others)";
        }
        words + &self.zone.map_or(String::new(), |zone| format!(", in {zone}"))
    }

    /// The first firing at or after `from`.
    pub(super) fn first_from(&self, from: Instant, zone: Zone) -> Option<Instant> {
        self.search(from, zone, &|wall| self.first_wall(wall))
    }

    /// The first firing at or after `from` if the line fired every day.
    pub(super) fn first_time_from(&self, from: Instant, zone: Zone) -> Option<Instant> {
        self.search(from, zone, &|wall| {
            let [hour, minute, second, _] = wall.clock();
            let today = self.first_time([hour, minute, second]);
            let time = today.or_else(|| Some(DAY + self.first_time([0; 3])?))?;
            Some(Wall(wall.day_number() * DAY + time))
        })
    }

    pub(super) fn fires_on(&self, date: Date) -> bool {
        self.first_wall(Wall::new(date, 0)).is_some_and(|first| first.date() == date)
    }

    fn search(&self, mut from: Instant, zone: Zone, first_wall: FirstWall<'_>) -> Option<Instant> {
        loop {
            let offset = zone.offset(from);
            let found = self.first_at_offset(from, offset, zone, first_wall)?;
            // No two changes lie within two days, so the same offset means none in between.
            if found.0 - from.0 < DAY && zone.offset(found) == offset {
                return found.in_range();
            }
            match zone.changes_after(from).next() {
                Some(change) if change <= found => from = change,
                _ => return found.in_range(),
            }
        }
    }

    /// The first firing at or after `from`, if the clock kept the offset that it has then.
    fn first_at_offset(
        &self,
        from: Instant,
        offset: i64,
        zone: Zone,
        first_wall: FirstWall<'_>,
    ) -> Option<Instant> {
        let first = |wall: i64, offset: i64| {
            let whole_second = Wall((wall + SECOND - 1).div_euclid(SECOND) * SECOND);
            Some(Instant(first_wall(whole_second)?.0 - offset))
        };
        let yesterday = Instant(from.0 - DAY);
        let before = zone.offset(yesterday);
        if before == offset || !self.fixed {
            return first(from.0 + offset, offset);
        }
        // A fixed time has had its turn in a repeated hour, and is still owed from a skipped one.
        let change = zone.changes_after(yesterday).next()?.0;
        let regular = first((from.0 + offset).max(change + before), offset);
        let moved = first(from.0 + before, before).filter(|at| at.0 < change + offset - before);
        regular.into_iter().chain(moved).min()
    }

    fn first_wall(&self, from: Wall) -> Option<Wall> {
        // The rarest day, 29 February on a given weekday, comes back within this many years.
        const LONGEST_WAIT: i32 = 40;
        let (mut date, [hour, minute, second, _]) = (from.date(), from.clock());
        let mut earliest = [hour, minute, second];
        let last_year = date.year() + LONGEST_WAIT;
        loop {
            let (year, month) = (date.year(), date.month());
            let next_year = match &self.years {
                Some(years) => {
                    i32::from(*years.get(years.partition_point(|&y| i32::from(y) < year))?)
                }
                None if year > last_year => return None,
                None => year,
            };
            let months_left = self.months >> month;
            date = if next_year > year || months_left == 0 {
                Date::from_ymd_opt(next_year.max(year + 1), self.months.trailing_zeros(), 1)?
            } else if months_left & 1 == 0 {
                Date::from_ymd_opt(year, month + months_left.trailing_zeros(), 1)?
            } else {
                match self.days.until_next(date) {
                    None => Date::from_ymd_opt(year + month as i32 / 12, month % 12 + 1, 1)?,
                    Some(0) => match self.first_time(earliest) {
                        Some(time) => return Some(Wall::new(date, time)),
                        None => date.succ_opt()?,
                    },
                    Some(days) => date.with_day(date.day() + days)?,
                }
            };
            earliest = [0; 3];
        }
    }

    /// The milliseconds since midnight of the first time from this hour, minute and second on.
    fn first_time(&self, earliest: [u32; 3]) -> Option<i64> {
        let next = |field: usize, from: u32| {
            let left = self.clock[field] >> from;
            (left != 0).then(|| from + left.trailing_zeros())
        };
        // Keep as many leading fields as fire, raise the next one, and start the rest afresh.
        let fitting = (0..2).take_while(|&field| self.clock[field] >> earliest[field] & 1 == 1);
        let (raised, value) = (0..=fitting.count()).rev().find_map(|field| {
            Some((field, next(field, earliest[field] + u32::from(field < 2))?))
        })?;
        let mut time = self.clock.map(u64::trailing_zeros);
        time[..raised].copy_from_slice(&earliest[..raised]);
        time[raised] = value;
        Some(time.iter().zip([HOUR, MINUTE, SECOND]).map(|(&n, unit)| i64::from(n) * unit).sum())
    }
}

fn bits(field: &CronComponent) -> u64 {
    field.values().iter().fold(0, |bits, value| bits | 1 << value)
}
