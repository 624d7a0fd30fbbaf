//! Working time. An instant is open if the wall clock then shows an open time on a day that is no
//! holiday, so both passes of a repeated hour count and a skipped one does not.
//!
//! Running totals make every question a subtraction or a binary search, however long the span.

use std::ops::Range;

use super::codes::NEVER_OPEN;
use super::error::{Parsed, error};
use super::holidays::{Holidays, Listed, ROUND};
use super::hours::Hours;
use super::search::first_where;
use crate::base::diagnostic::Span;
use crate::base::time::{DAY, Instant, Wall, Zone};

/// Opening hours, holidays and perhaps a zone. [`Clock`](super::Clock) counts time in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Calendar {
    zone: Option<Zone>,
    /// Each weekday's open spans, from Monday.
    spans: [Vec<Range<i64>>; 7],
    holidays: Listed,
    open_millis: Tally,
    working_days: Tally,
}

/// The running total of something that each weekday has, and holidays lack.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Tally {
    /// The total before each weekday, and that of the whole week.
    week: [i64; 8],
    /// What the holidays before each one have taken, and what all have.
    lost: Vec<i64>,
    /// The total of each round, once the holidays repeat.
    round: i64,
}

/// 1970-01-01 was a Thursday.
const DAYS_SINCE_MONDAY: i64 = 3;

fn weekday(day: i64) -> usize {
    (day + DAYS_SINCE_MONDAY).rem_euclid(7) as usize
}

impl Tally {
    fn new(of_weekday: impl Fn(usize) -> i64, holidays: &Listed) -> Self {
        let week = std::array::from_fn(|weekday| (0..weekday).map(&of_weekday).sum());
        let mut tally = Self { week, lost: vec![0], round: 0 };
        let mut lost = 0;
        for days in &holidays.days {
            lost += tally.without_holidays(days.end) - tally.without_holidays(days.start);
            tally.lost.push(lost);
        }
        let [start, end] = [0, ROUND]
            .map(|days| tally.listed_before(holidays.repeats_from + days, &holidays.days).0);
        Self { round: end - start, ..tally }
    }

    fn without_holidays(&self, day: i64) -> i64 {
        (day + DAYS_SINCE_MONDAY).div_euclid(7) * self.week[7] + self.week[weekday(day)]
    }

    /// The total before a day begins, and whether that day is a holiday.
    fn before(&self, day: i64, holidays: &Listed) -> (i64, bool) {
        let rounds = (day - holidays.repeats_from).max(0) / ROUND;
        let (total, is_holiday) = self.listed_before(day - rounds * ROUND, &holidays.days);
        (total + rounds * self.round, is_holiday)
    }

    fn listed_before(&self, day: i64, holidays: &[Range<i64>]) -> (i64, bool) {
        let passed = holidays.partition_point(|days| days.end <= day);
        let current = holidays.get(passed).filter(|days| days.start <= day);
        let counted_to = current.map_or(day, |days| days.start);
        (self.without_holidays(counted_to) - self.lost[passed], current.is_some())
    }

    /// The day, from `first` on, during which the total reaches `target`.
    fn day_of(&self, target: i64, first: i64, holidays: &Listed) -> i64 {
        let weeks = (target - self.before(first, holidays).0) / self.week[7];
        let reached = |day: i64| day > LAST_DAY || self.before(day + 1, holidays).0 >= target;
        first_where(first, weeks.saturating_mul(7).saturating_add(first).min(LAST_DAY), reached)
    }
}

/// Past the year 9999 in every zone.
const LAST_DAY: i64 = Instant::MAX.0 / DAY + 2;

impl Calendar {
    /// A calendar in its own zone or, without one, in that of each instance.
    ///
    /// # Errors
    /// Fails if it is never open.
    pub fn new(hours: &Hours, holidays: Holidays, zone: Option<Zone>) -> Parsed<Self> {
        let spans: [_; 7] = std::array::from_fn(|weekday| hours.within(weekday));
        let holidays = holidays.listed();
        let open = |weekday: usize| spans[weekday].iter().map(|span| span.end - span.start).sum();
        let open_millis = Tally::new(open, &holidays);
        if open_millis.before(0, &holidays).0 == open_millis.before(LAST_DAY - 1, &holidays).0 {
            let help = "give it hours, such as `hours = { mon-fri = [\"09:00-17:00\"] }`";
            return Err(error(&NEVER_OPEN, Span::default(), "this calendar is never open", help));
        }
        let working_days = Tally::new(|weekday| hours.begin_on(weekday).into(), &holidays);
        Ok(Self { zone, spans, holidays, open_millis, working_days })
    }

    /// Its own zone.
    pub fn zone(&self) -> Option<Zone> {
        self.zone
    }

    /// The same time of day, some working days later. A working day is one on which a span begins.
    pub(super) fn add_working_days(
        &self,
        start: Instant,
        days: i64,
        zone: Zone,
    ) -> Option<Instant> {
        let zone = self.zone.unwrap_or(zone);
        let wall = zone.wall(start.in_range()?);
        let tomorrow = wall.day_number() + 1;
        let target = self.working_days.before(tomorrow, &self.holidays).0.checked_add(days)?;
        let day = self.working_days.day_of(target, tomorrow, &self.holidays);
        zone.reading(Wall(day * DAY + wall.time_of_day())).earlier().in_range()
    }

    pub(super) fn open_time(&self, start: Instant, end: Instant, zone: Zone) -> i64 {
        let [start, end] = [start, end].map(|at| at.clamp(Instant::MIN, Instant::MAX));
        self.stretches(start, zone)
            .take_while(|(stretch, _)| stretch.start < end.0)
            .map(|(stretch, offset)| {
                let until = stretch.end.min(end.0);
                self.open_before(until + offset) - self.open_before(stretch.start + offset)
            })
            .sum()
    }

    /// The first instant by which `millis`, which is more than none, of open time have passed.
    pub(super) fn add_open_time(
        &self,
        start: Instant,
        mut millis: i64,
        zone: Zone,
    ) -> Option<Instant> {
        for (stretch, offset) in self.stretches(start.in_range()?, zone) {
            let passed = self.open_before(stretch.start + offset);
            let available = self.open_before(stretch.end + offset) - passed;
            if millis <= available {
                let wall = self.wall_of(passed + millis, Wall(stretch.start + offset))?;
                return Instant(wall - offset).in_range();
            }
            millis -= available;
        }
        None
    }

    /// The first closed instant from `start` on, if that is before `end`.
    pub(super) fn next_closing(&self, start: Instant, end: Instant, zone: Zone) -> Option<Instant> {
        let has_closed =
            |at: i64| at >= end.0 || self.open_time(start, Instant(at + 1), zone) <= at - start.0;
        Some(Instant(first_where(start.0, start.0, has_closed))).filter(|&closing| closing < end)
    }

    /// The time from `start` to the end of the year 9999, cut where the offset changes.
    fn stretches(&self, start: Instant, zone: Zone) -> impl Iterator<Item = (Range<i64>, i64)> {
        let zone = self.zone.unwrap_or(zone);
        zone.changes_after(start).chain([Instant::MAX]).scan(start, move |from, until| {
            let from = std::mem::replace(from, until);
            Some((from.0..until.0, zone.offset(from)))
        })
    }

    /// The running total of open time at a reading of the wall clock.
    fn open_before(&self, wall: i64) -> i64 {
        let (day, time) = (Wall(wall).day_number(), Wall(wall).time_of_day());
        let (total, is_holiday) = self.open_millis.before(day, &self.holidays);
        let today = self.spans[weekday(day)].iter().filter(|span| !is_holiday && span.start < time);
        total + today.map(|span| span.end.min(time) - span.start).sum::<i64>()
    }

    /// The first reading, from `earliest` on, at which that total is `target`.
    fn wall_of(&self, target: i64, earliest: Wall) -> Option<i64> {
        let day = self.open_millis.day_of(target, earliest.day_number(), &self.holidays);
        let mut left = target - self.open_millis.before(day, &self.holidays).0;
        self.spans[weekday(day)].iter().find_map(|span| {
            left -= span.end - span.start;
            (left <= 0).then_some(day * DAY + span.end + left)
        })
    }
}
