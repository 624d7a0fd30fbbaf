//! How a timer counts time: in a zone, and perhaps in working hours only.

use super::calendar::Calendar;
use super::period::Period;
use crate::base::time::{Instant, Wall, Zone};

/// A zone and, perhaps, working hours. Without a calendar it is always open.
///
/// Every method that gives an instant gives `None` for one past the year 9999.
#[derive(Clone, Copy, Debug)]
pub struct Clock<'a> {
    /// The instance's zone. A calendar with a zone of its own keeps its hours in that one.
    pub zone: Zone,
    /// The working hours.
    pub calendar: Option<&'a Calendar>,
}

impl From<Zone> for Clock<'_> {
    fn from(zone: Zone) -> Self {
        Self { zone, calendar: None }
    }
}

impl Clock<'_> {
    /// The instant a period after `start`.
    ///
    /// With a calendar, months and weeks move the wall clock, days count working days, and hours,
    /// minutes and seconds count open time. Only the last may end on the stroke of closing.
    pub fn add(&self, start: Instant, period: &Period) -> Option<Instant> {
        match self.calendar {
            None => period.add_to(start, self.zone),
            Some(calendar) => self.add_working(calendar, start, period),
        }
    }

    fn add_working(&self, calendar: &Calendar, start: Instant, period: &Period) -> Option<Instant> {
        let mut at = Period { days: 0, millis: 0, ..*period }.add_to(start, self.zone)?;
        if period.days > 0 {
            at = calendar.add_working_days(at, period.days, self.zone)?;
        }
        match period.millis {
            0 => self.next_opening(at),
            millis => calendar.add_open_time(at, millis, self.zone),
        }
    }

    /// As [`Clock::add`], from a reading that the clock may have skipped, which is kept as it is.
    pub(super) fn add_to_wall(&self, start: Wall, period: &Period) -> Option<Instant> {
        if self.calendar.is_some() {
            return self.add(self.zone.reading(start).earlier(), period);
        }
        self.zone.reading(period.move_wall(start)?).earlier().checked_add(period.millis)
    }

    /// The instant at which `millis` of open time have passed since `start`; for none, `start`.
    pub fn add_open_time(&self, start: Instant, millis: i64) -> Option<Instant> {
        match self.calendar {
            Some(calendar) if millis > 0 => calendar.add_open_time(start, millis, self.zone),
            _ => start.checked_add(millis.max(0)),
        }
    }

    /// The milliseconds of open time from `start` to `end`; none if `end` is not later.
    pub fn open_time(&self, start: Instant, end: Instant) -> i64 {
        match self.calendar {
            Some(calendar) => calendar.open_time(start, end, self.zone),
            None => end.0.saturating_sub(start.0).max(0),
        }
    }

    /// `at` itself if it is open then, or else the next opening.
    pub fn next_opening(&self, at: Instant) -> Option<Instant> {
        match self.calendar {
            Some(calendar) => calendar.add_open_time(at, 1, self.zone)?.checked_add(-1),
            None => at.in_range(),
        }
    }

    /// The closed stretches from `start` to `end`, in order, each from closing to opening.
    pub fn closed_spans(
        &self,
        start: Instant,
        end: Instant,
    ) -> impl Iterator<Item = (Instant, Instant)> {
        let (clock, mut at) = (*self, start);
        std::iter::from_fn(move || {
            let closing = clock.calendar?.next_closing(at, end, clock.zone)?;
            at = clock.next_opening(closing).map_or(end, |opening| opening.min(end));
            Some((closing, at))
        })
    }
}
