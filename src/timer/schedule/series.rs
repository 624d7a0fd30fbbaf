//! Slots counted from an anchor: a `repeat`, an ISO 8601 cycle or a cron line.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::clock::{Clock, Closed};
use super::cron::Cron;
use super::period::Period;
use super::search::{LONGEST_WAIT, first_where};
use crate::base::time::{Instant, Moment, Wall};

/// A rule for slots. Each slot is counted from the anchor, so the series never drifts.
///
/// The anchor is the moment of arming, or the result of `from`; for a `repeat`, the first due time.
/// A cycle with a start of its own ignores it. To run a series, take [`Series::first`] and ask for
/// its [`Series::firings`]; after each firing, or after a pause, go on with [`Series::next`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Series {
    pub(super) rule: Pattern,
    pub(super) count: Option<u64>,
    pub(super) end: Option<Moment>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Pattern {
    /// Slot 0 is the anchor.
    Repeat(Period),
    /// Slot 1 is the first, one period after the anchor.
    Every(Period),
    /// Slot 0 is a delay after the anchor.
    Delayed(Period, Period),
    /// Slot 0 is the start.
    Starting(Moment, Period),
    /// A slot's number is its time before a calendar moves it, from [`Instant::MIN`].
    Cron(Arc<Cron>),
}

/// One time in a [`Series`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    /// Rises with every slot, though not always by one. It is not the count of occurrences.
    pub number: u64,
    /// When it is due.
    pub at: Instant,
}

impl Series {
    /// The slots of a `repeat`: slot 0 is the anchor. `None` for a period of zero.
    pub fn repeat(every: Period) -> Option<Self> {
        (every.typical_millis() > 0).then_some(Self {
            rule: Pattern::Repeat(every),
            count: None,
            end: None,
        })
    }

    pub(super) fn cron(cron: Cron) -> Self {
        Self { rule: Pattern::Cron(Arc::new(cron)), count: None, end: None }
    }

    /// The same series with no slot after `end`, which replaces an end that it had.
    pub fn ending(self, end: Moment) -> Self {
        Self { end: Some(end), ..self }
    }

    /// The time between slots; a cron line has none.
    pub fn period(&self) -> Option<Period> {
        match self.rule {
            Pattern::Repeat(period)
            | Pattern::Every(period)
            | Pattern::Delayed(_, period)
            | Pattern::Starting(_, period) => Some(period),
            Pattern::Cron(_) => None,
        }
    }

    /// Whether neither a count nor an end date stops it.
    pub fn is_endless(&self) -> bool {
        self.count.is_none() && self.end.is_none()
    }

    /// Whether it names its own start, and so ignores the anchor.
    pub(crate) fn has_start(&self) -> bool {
        matches!(self.rule, Pattern::Starting(..))
    }

    /// The first slot that is owed to a timer armed at `armed`. Slots before then are not.
    ///
    /// A cron line's slot at the very moment of arming is not owed; one at a later anchor is.
    pub fn first(&self, anchor: Instant, armed: Instant, clock: Clock<'_>) -> Option<Slot> {
        let just_before = Instant(armed.0.saturating_sub(1));
        let slot = match self.rule {
            Pattern::Cron(_) => {
                let lowest = anchor.0.max(armed.0.saturating_add(1)).saturating_sub(Instant::MIN.0);
                self.find(anchor, lowest, armed, clock)
            }
            // A slot that is moved back may not land on the anchor itself.
            Pattern::Every(_) => self.find(anchor, 1, just_before.max(anchor), clock),
            _ => self.find(anchor, 0, just_before, clock),
        };
        slot.filter(|&slot| self.firings(slot) != Some(0))
    }

    /// How often a series that begins with the slot `first` fires: the `n` of `Rn`, less the slots
    /// that had passed. `None` if only an end date, or nothing, stops it.
    ///
    /// [`Series::next`] does not apply this count, because a halted timer keeps it.
    pub fn firings(&self, first: Slot) -> Option<u64> {
        let lowest = u64::from(matches!(self.rule, Pattern::Every(_)));
        Some(self.count?.saturating_sub(first.number.saturating_sub(lowest)))
    }

    /// The first slot that is later than `after` and has a higher number than `previous`.
    ///
    /// Slots that were missed are skipped by arithmetic. `None` past the series' end date.
    pub fn next(
        &self,
        anchor: Instant,
        previous: u64,
        after: Instant,
        clock: Clock<'_>,
    ) -> Option<Slot> {
        self.find(anchor, i64::try_from(previous).ok()?.checked_add(1)?, after, clock)
    }

    /// Every slot of a timer that is armed at `armed` and never halted.
    pub fn slots<'a>(&'a self, armed: Instant, clock: Clock<'a>) -> impl Iterator<Item = Slot> {
        let first = self.first(armed, armed, clock);
        let firings = first.and_then(|first| usize::try_from(self.firings(first)?).ok());
        std::iter::successors(first, move |slot| self.next(armed, slot.number, slot.at, clock))
            .take(firings.unwrap_or(usize::MAX))
    }

    fn find(&self, anchor: Instant, lowest: i64, after: Instant, clock: Clock<'_>) -> Option<Slot> {
        let (number, at) = match &self.rule {
            Pattern::Cron(cron) => {
                let (own, at) =
                    cron.slot(Instant::MIN.checked_add(lowest.max(0))?, after, clock)?;
                Some((own.0 - Instant::MIN.0, at))
            }
            Pattern::Repeat(period) | Pattern::Every(period) => {
                find_in_periods(anchor, None, period, lowest, after, clock)
            }
            Pattern::Delayed(delay, period) => {
                find_in_periods(clock.add(anchor, delay)?, None, period, lowest, after, clock)
            }
            Pattern::Starting(start, period) => {
                let clock = Clock { zone: start.zone.unwrap_or(clock.zone), ..clock };
                find_in_periods(
                    start.instant(clock.zone),
                    Some(start),
                    period,
                    lowest,
                    after,
                    clock,
                )
            }
        }?;
        let in_time = self.end.is_none_or(|end| at <= end.instant(clock.zone));
        in_time.then_some(Slot { number: u64::try_from(number).ok()?, at })
    }
}

/// `written` is a start that the cycle spells out. Later slots keep its time of day, even if the
/// clock skipped it or the calendar was closed then.
fn find_in_periods(
    anchor: Instant,
    written: Option<&Moment>,
    period: &Period,
    lowest: i64,
    after: Instant,
    clock: Clock<'_>,
) -> Option<(i64, Instant)> {
    let wall = written.filter(|start| start.offset.is_none()).map(|start| Wall(start.wall));
    let own_time = |number| {
        let period = period.times(number)?;
        match (clock.calendar, wall.filter(|_| !period.is_exact())) {
            (None, Some(wall)) => period.add_to_wall(wall, clock.zone),
            _ => clock.reach(anchor, &period, written.is_some()),
        }
    };
    // Open time that is counted never ends in closed time.
    let working = |number| clock.working().filter(|_| number == 0 || period.millis <= 0);
    // Slots that move back may pass each other, so the search goes by their own times.
    let passed_up_to = match clock.closed {
        Closed::Previous => after.max(Instant(clock.next_opening(after.max(Instant::MIN))?.0 - 1)),
        Closed::Next | Closed::Skip => after,
    };
    let rising = |number| match (working(number), clock.closed) {
        (Some(_), Closed::Next) => clock.place(own_time(number)?),
        _ => own_time(number),
    };
    let (mut number, mut at) = (lowest, rising(lowest)?);
    if at <= passed_up_to {
        let passed = if period.is_exact() {
            clock.open_time(anchor, after)
        } else {
            after.0.saturating_sub(anchor.0)
        };
        let guess = passed.checked_div(period.typical_millis())?.saturating_add(1);
        number = first_where(lowest, guess, |it| rising(it).is_none_or(|at| at > passed_up_to));
        at = rising(number)?;
    }
    let limit = at.0 + LONGEST_WAIT;
    loop {
        let fires = match (working(number), clock.closed) {
            (Some(working), Closed::Skip) => working.admits(at).then_some(at),
            (Some(_), Closed::Previous) => clock.place(at).filter(|&moved| moved > after),
            _ => Some(at),
        };
        if let Some(at) = fires {
            return Some((number, at));
        }
        number += 1;
        at = rising(number).filter(|at| at.0 < limit)?;
    }
}
