//! Arithmetic in working time. `None` stands for an instant outside the years 1 to 9999.

use std::ops::Range;

use super::model::{Calendar, HORIZONS, Table};
use super::tally::Tally;
use crate::base::time::{DAY, Instant, Wall, Zone};
use crate::timer::schedule::search::first_where;

/// A calendar on the wall clock of one zone.
#[derive(Clone, Copy)]
pub(crate) struct WorkingTime<'a> {
    calendar: &'a Calendar,
    zone: Zone,
}

/// Which tally of a table to read.
type Of = fn(&Table) -> &Tally;
const OPEN: Of = |table| &table.open;
const DAYS: Of = |table| &table.days;

impl<'a> WorkingTime<'a> {
    /// `zone` serves if the calendar has none.
    pub(crate) fn new(calendar: &'a Calendar, zone: Zone) -> Self {
        Self { calendar, zone: calendar.zone().unwrap_or(zone) }
    }

    pub(crate) fn is_open(self, at: Instant) -> bool {
        let wall = self.zone.wall(at.clamp(Instant::MIN, Instant::MAX)).0;
        self.before(OPEN, wall + 1) > self.before(OPEN, wall)
    }

    /// Whether a slot may fire then: when it is open, or on the stroke of closing. Midnight belongs
    /// to the day that it begins, or a daily slot at 00:00 would fire on every holiday.
    pub(crate) fn admits(self, at: Instant) -> bool {
        self.is_open(at)
            || self.zone.wall(at).time_of_day() > 0 && self.is_open(Instant(at.0.saturating_sub(1)))
    }

    pub(crate) fn between(self, start: Instant, end: Instant) -> i64 {
        let [start, end] = [start, end].map(|at| at.clamp(Instant::MIN, Instant::MAX));
        self.stretches(start)
            .take_while(|(stretch, _)| stretch.start < end.0)
            .map(|(stretch, offset)| {
                let until = stretch.end.min(end.0);
                self.before(OPEN, until + offset) - self.before(OPEN, stretch.start + offset)
            })
            .sum::<i64>()
            .max(0)
    }

    /// The first instant by which `millis`, which is more than none, of open time have passed.
    pub(crate) fn add(self, start: Instant, mut millis: i64) -> Option<Instant> {
        for (stretch, offset) in self.stretches(start.in_range()?) {
            let passed = self.before(OPEN, stretch.start + offset);
            let end = self.reaches(OPEN, passed.checked_add(millis)?)? - offset;
            if end <= stretch.end {
                return Instant(end).in_range();
            }
            millis -= self.before(OPEN, stretch.end + offset) - passed;
        }
        None
    }

    /// The last instant from which `millis`, which is more than none, of open time are left.
    pub(crate) fn subtract(self, end: Instant, millis: i64) -> Option<Instant> {
        // Exact unless the clocks change on the way.
        let total = self.before(OPEN, self.zone.wall(end.in_range()?).0).checked_sub(millis)?;
        let wall = Wall(self.reaches(OPEN, total + 1)?);
        let guess = self.zone.reading(wall).earlier().min(end);
        let too_late = |at| self.between(Instant(at), end) < millis;
        Instant(first_where(Instant::MIN.0, guess.0, too_late) - 1).in_range()
    }

    pub(crate) fn next_opening(self, at: Instant) -> Option<Instant> {
        self.add(at, 1)?.checked_add(-1)
    }

    /// The first closed instant from `start` on, if that is before `end`.
    pub(crate) fn next_closing(self, start: Instant, end: Instant) -> Option<Instant> {
        let has_closed =
            |at: i64| at >= end.0 || self.between(start, Instant(at + 1)) <= at - start.0;
        Some(Instant(first_where(start.0, start.0, has_closed))).filter(|&closing| closing < end)
    }

    /// `at` if a slot may fire then, or else the next opening.
    pub(crate) fn forward(self, at: Instant) -> Option<Instant> {
        if self.admits(at) { at.in_range() } else { self.next_opening(at) }
    }

    /// `at` if it is open then, or else the last closing.
    pub(crate) fn back(self, at: Instant) -> Option<Instant> {
        if self.is_open(at) { at.in_range() } else { self.subtract(at, 1)?.checked_add(1) }
    }

    /// The same time some working days later or earlier, from an instant that is open or on the
    /// stroke of closing. A later start never gives an earlier result.
    pub(crate) fn add_days(self, start: Instant, days: i64) -> Option<Instant> {
        let wall = self.zone.latest_wall(start).0;
        let day = self.day_of(wall - i64::from(!self.is_open(start)));
        // What a holiday leaves of its night shift counts as the start of the next working day.
        let time = if self.is_working(day) { wall - day * DAY } else { 0 };
        self.on_day(self.before(DAYS, day * DAY), days, time)
    }

    /// As [`WorkingTime::add_days`], but it keeps the time of a start that is closed.
    pub(crate) fn add_days_as_written(self, start: Instant, days: i64) -> Option<Instant> {
        let wall = self.zone.wall(start.in_range()?).0;
        let day = self.day_of(wall - i64::from(self.admits(start) && !self.is_open(start)));
        self.on_day(self.before(DAYS, (day + 1) * DAY), days - 1, wall - day * DAY)
    }

    /// A time on the working day that comes `days` after those that make up `passed`.
    fn on_day(self, passed: i64, days: i64, time: i64) -> Option<Instant> {
        let total = days.checked_add(1)?.checked_mul(DAY)?.checked_add(passed)?;
        let (day, hours) = (self.reaches(DAYS, total)? / DAY - 1, &self.calendar.hours);
        let wall = (day * DAY + time).clamp(hours.start_of(day), hours.start_of(day + 1));
        self.zone.first_reaching(Wall(wall)).in_range()
    }

    /// The day to which a reading belongs, which in a night shift is the one on which that began.
    fn day_of(self, wall: i64) -> i64 {
        let day = Wall(wall).day_number();
        day - i64::from(wall < self.calendar.hours.start_of(day))
    }

    pub(super) fn is_working(self, day: i64) -> bool {
        self.before(DAYS, (day + 1) * DAY) > self.before(DAYS, day * DAY)
    }

    /// The open spans between a day's midnights, counted from the first.
    pub(super) fn spans_on(self, day: i64) -> Vec<Range<i64>> {
        let (mut spans, mut at, end) = (Vec::new(), day * DAY, (day + 1) * DAY);
        while self.before(OPEN, at) < self.before(OPEN, end) {
            let passed = self.before(OPEN, at);
            let start = self.reaches(OPEN, passed + 1).map_or(end, |wall| wall - 1);
            let has_closed =
                |it: i64| it >= end || self.before(OPEN, it + 1) - passed <= it - start;
            at = first_where(start, start, has_closed);
            spans.push(start - day * DAY..at - day * DAY);
        }
        spans
    }

    /// The time from `start` to the end of the year 9999, cut where the offset changes.
    fn stretches(self, start: Instant) -> impl Iterator<Item = (Range<i64>, i64)> {
        let zone = self.zone;
        zone.changes_after(start).chain([Instant::MAX]).scan(start, move |from, until| {
            let from = std::mem::replace(from, until);
            Some((from.0..until.0, zone.offset(from)))
        })
    }

    fn before(self, of: Of, wall: i64) -> i64 {
        let needed = 1 + HORIZONS.iter().filter(|&&end| end < wall).count();
        self.calendar.tables(self.zone).take(needed).last().map_or(0, |it| of(it).before(wall))
    }

    fn reaches(self, of: Of, total: i64) -> Option<i64> {
        let mut tables = self.calendar.tables(self.zone).take_while(|_| total > 0);
        tables.find_map(|table| of(table).reaches(total))
    }
}
