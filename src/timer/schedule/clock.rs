//! How a timer counts time: in a zone, and perhaps in working hours only.

use serde::{Deserialize, Serialize};

use super::calendar::{Calendar, WorkingTime};
use super::period::Period;
use crate::base::time::{Instant, Zone};

/// A zone and, perhaps, working hours. Without a calendar it is always open.
///
/// Every method that gives an instant gives `None` for one outside the years 1 to 9999.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Clock<'a> {
    /// The instance's zone. A calendar with a zone of its own keeps its hours in that one.
    pub zone: Zone,
    /// The working hours.
    pub calendar: Option<&'a Calendar>,
    /// What becomes of a slot in closed time.
    pub closed: Closed,
}

/// What becomes of a slot that falls when its calendar is closed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Closed {
    /// It moves to the next opening.
    #[default]
    Next,
    /// It is left out.
    Skip,
    /// It moves to the same time on the last day that is open then.
    Previous,
}

/// How many days [`Closed::Previous`] looks back.
pub(super) const LOOK_BACK: i64 = 366;

impl From<Zone> for Clock<'_> {
    fn from(zone: Zone) -> Self {
        Self::new(zone, None)
    }
}

impl<'a> Clock<'a> {
    /// A clock that moves a slot in closed time to the next opening.
    pub fn new(zone: Zone, calendar: Option<&'a Calendar>) -> Self {
        Self { zone, calendar, closed: Closed::Next }
    }

    pub(super) fn working(&self) -> Option<WorkingTime<'a>> {
        Some(WorkingTime::new(self.calendar?, self.zone))
    }

    /// The instant a period after `start`.
    ///
    /// With a calendar, months and weeks move the wall clock, days count working days, and hours,
    /// minutes and seconds count open time. From Monday to Friday, 09:00 to 17:00, a day after
    /// Friday 15:00 is Monday 15:00. A day after Saturday counts from Monday's opening, and so is
    /// Tuesday 09:00.
    #[inline]
    pub fn add(&self, start: Instant, period: &Period) -> Option<Instant> {
        let Some(working) = self.working() else { return period.add_to(start, self.zone) };
        let at = self.reach(start, period, false)?;
        if period.millis > 0 { Some(at) } else { working.forward(at) }
    }

    /// Where a period ends, before anything is done about closed time. A start that a cycle spells
    /// out keeps its time of day even if it is closed then.
    pub(super) fn reach(&self, start: Instant, period: &Period, written: bool) -> Option<Instant> {
        let Some(working) = self.working() else { return period.add_to(start, self.zone) };
        let mut at = self.move_wall(start, period, 1)?;
        if period.days > 0 && written {
            at = working.add_days_as_written(at, period.days)?;
        } else if period.days > 0 {
            at = working.add_days(working.forward(at)?, period.days)?;
        }
        self.add_open_time(at, period.millis)
    }

    /// The instant a period before `end`: [`Clock::add`] in a mirror. Days count from the last
    /// closing, and a result in closed time moves back to one.
    pub fn subtract(&self, end: Instant, period: &Period) -> Option<Instant> {
        let Some(working) = self.working() else { return period.times(-1)?.add_to(end, self.zone) };
        let mut at = self.move_wall(end, period, -1)?;
        if period.days > 0 {
            at = working.add_days(working.back(at)?, -period.days)?;
        }
        if period.millis > 0 { working.subtract(at, period.millis) } else { working.back(at) }
    }

    /// Moves by the months and weeks of a period, keeping the order of instants at clock changes.
    fn move_wall(&self, start: Instant, period: &Period, sign: i64) -> Option<Instant> {
        let period = Period { days: 0, millis: 0, ..*period }.times(sign)?;
        if period.is_exact() {
            return start.in_range();
        }
        self.zone.first_reaching(period.move_wall(self.zone.latest_wall(start))?).in_range()
    }

    /// The first instant by which `millis` of open time have passed since `start`; for none, `start`.
    #[inline]
    pub fn add_open_time(&self, start: Instant, millis: i64) -> Option<Instant> {
        match self.working() {
            Some(working) if millis > 0 => working.add(start, millis),
            _ => start.checked_add(millis.max(0)),
        }
    }

    /// The last instant from which `millis` of open time are left until `end`; for none, `end`.
    pub fn subtract_open_time(&self, end: Instant, millis: i64) -> Option<Instant> {
        match self.working() {
            Some(working) if millis > 0 => working.subtract(end, millis),
            _ => end.checked_add(-millis.max(0)),
        }
    }

    /// The milliseconds of open time from `start` to `end`; none if `end` is not later.
    #[inline]
    pub fn open_time(&self, start: Instant, end: Instant) -> i64 {
        match self.working() {
            Some(working) => working.between(start, end),
            None => end.0.saturating_sub(start.0).max(0),
        }
    }

    /// Whether it is open. A span of opening hours includes its start, but not its end.
    pub fn is_open(&self, at: Instant) -> bool {
        self.working().is_none_or(|working| working.is_open(at))
    }

    /// `at` itself if it is open then, or else the next opening.
    pub fn next_opening(&self, at: Instant) -> Option<Instant> {
        self.working().map_or(at.in_range(), |working| working.next_opening(at))
    }

    /// When a date fires: at its own time if it is open or just closing then, and otherwise as
    /// [`Clock::closed`] says. Only a series can skip, so here that is the next opening. With no
    /// earlier day that is open at that time, the previous one is the last closing.
    #[inline]
    pub fn place(&self, at: Instant) -> Option<Instant> {
        let Some(working) = self.working() else { return at.in_range() };
        if self.closed != Closed::Previous || working.admits(at) {
            return working.forward(at);
        }
        let (zone, wall) = (self.zone, self.zone.wall(at));
        let earlier = (1..=LOOK_BACK).filter_map(|days| wall.add_days(-days));
        let found = earlier.map(|wall| zone.reading(wall).earlier()).find(|&it| working.admits(it));
        found.map_or_else(|| working.back(at), Instant::in_range)
    }

    /// The closed stretches from `start` to `end`, in order, each from closing to opening.
    pub fn closed_spans(
        &self,
        start: Instant,
        end: Instant,
    ) -> impl Iterator<Item = (Instant, Instant)> + use<'a> {
        let (working, mut at) = (self.working(), start);
        std::iter::from_fn(move || {
            let closing = working?.next_closing(at, end)?;
            at = working?.next_opening(closing).map_or(end, |opening| opening.min(end));
            Some((closing, at))
        })
    }
}
