//! How a timer gets its first due time, and how the context then moves it: `until`, `track` and
//! `pause_while`.

use super::instance::{Armed, Position, Scope, Tracked};
use super::turn::{Failure, Turn};
use super::{Phase, Reason};
use crate::Value;
use crate::base::time::{Instant, Zone};
use crate::timer::schedule::{Schedule, Series};
use crate::timer::{Kind, Timer, Trigger};

const TOO_LATE: &str = "the due time lies past the year 9999";

/// A first due time, or why there is none.
type First = Result<Instant, Reason<'static>>;

impl<'a> Turn<'a, '_> {
    /// Arms the timer at this place in the file.
    #[inline]
    pub fn add_timer(&mut self, place: usize, scope: Scope) {
        let (workflow, timers) = (&self.version.workflow, &mut self.instance.timers);
        let index = timers.partition_point(|other| workflow.index_of(&other.name) <= Some(place));
        let armed = Armed {
            name: self.version.names[place].0.clone(),
            scope,
            phase: Phase::Unarmed,
            due: self.now,
            retry: false,
            orphaned: false,
            progress: None,
        };
        timers.insert(index, armed);
        self.review(index, &workflow.timers()[place]);
    }

    /// Brings a timer in line with the context, arming it if it is not armed yet.
    pub fn review(&mut self, index: usize, timer: &'a Timer) {
        let outcome = self.follow_until(index, timer).and_then(|is_armed| {
            if is_armed {
                self.follow_track(index, timer)?;
                self.follow_pause_while(index, timer)?;
            }
            Ok(())
        });
        self.settle(index, &timer.name, outcome);
    }

    /// Puts a timer to sleep, or arms it afresh. Gives true if there was no need for either.
    pub fn follow_until(&mut self, index: usize, timer: &'a Timer) -> Result<bool, Failure> {
        if self.holds(index, "until", timer.until.as_ref())? {
            self.set_idle(index, &timer.name, Phase::Asleep, Reason::Until);
            self.instance.timers[index].progress = None;
            return Ok(false);
        }
        let armed = &mut self.instance.timers[index];
        if !matches!(armed.phase, Phase::Asleep | Phase::Unarmed) {
            return Ok(true);
        }
        armed.phase = Phase::Unarmed;
        self.start_series(index, timer, self.now).map(|()| false)
    }

    /// The comparison is made in the zone of the last result, so a new zone alone moves nothing.
    fn follow_track(&mut self, index: usize, timer: &'a Timer) -> Result<(), Failure> {
        let Some(last) = self.instance.timers[index].tracked() else { return Ok(()) };
        if self.origin(index, timer, last.armed, last.zone)?.result == last.result {
            return Ok(());
        }
        self.start_series(index, timer, last.armed)
    }

    pub fn follow_pause_while(&mut self, index: usize, timer: &'a Timer) -> Result<(), Failure> {
        if !self.instance.timers[index].is_counting() {
            return Ok(());
        }
        let stands_still = self.holds(index, "pause_while", timer.pause_while.as_ref())?;
        let clock = self.clock(timer);
        let armed = &mut self.instance.timers[index];
        match (armed.phase, stands_still) {
            (Phase::Pending, true) => self.stop_clock(index, timer),
            (Phase::Stopped, false) => {
                let progress = armed.progress_mut();
                let due = clock.add_open_time(self.now, progress.left).ok_or(TOO_LATE)?;
                (progress.left, progress.position) = (0, None);
                self.set_due(index, &timer.name, due, None);
            }
            _ => {}
        }
        Ok(())
    }

    fn stop_clock(&mut self, index: usize, timer: &'a Timer) {
        let left = self.clock(timer).open_time(self.now, self.instance.timers[index].due);
        self.instance.timers[index].progress_mut().left = left;
        self.set_idle(index, &timer.name, Phase::Stopped, Reason::ClockStopped);
    }

    /// Starts at occurrence 1, forgetting earlier flows. A failure changes nothing.
    #[inline]
    fn start_series(
        &mut self,
        index: usize,
        timer: &'a Timer,
        armed: Instant,
    ) -> Result<(), Failure> {
        let origin = self.origin(index, timer, armed, self.zone())?;
        let resolved = self.resolve(index, timer, armed)?;
        let (first, position) = self.first_due(timer, resolved.as_ref(), origin.result)?;
        let stands_still = self.holds(index, "pause_while", timer.pause_while.as_ref())?;

        let armed = &mut self.instance.timers[index];
        armed.progress = None;
        if timer.track {
            armed.progress_mut().tracked = Some(origin);
        }
        if position.is_some() && !is_one_off(timer) {
            let progress = armed.progress_mut();
            (progress.position, progress.cycle) = (position, cycle_in(resolved));
        }
        match first {
            Ok(due) if stands_still => {
                armed.due = due;
                self.stop_clock(index, timer);
            }
            Ok(due) => self.set_due(index, &timer.name, due, Some(Reason::Tracked)),
            Err(Reason::Empty) if timer.track => {
                self.set_idle(index, &timer.name, Phase::Empty, Reason::Empty);
            }
            Err(reason) if timer.kind == Kind::Standalone => {
                self.set_due(index, &timer.name, self.now, Some(reason));
            }
            Err(reason) => self.set_idle(index, &timer.name, Phase::Spent, reason),
        }
        Ok(())
    }

    /// The result of `at` or `from`; for a timer with neither, the moment of arming.
    #[inline]
    pub fn origin(
        &self,
        index: usize,
        timer: &Timer,
        armed: Instant,
        zone: Zone,
    ) -> Result<Tracked, Failure> {
        let source = match (&timer.trigger, &timer.from) {
            (Trigger::At(at), _) => ("at", at),
            (_, Some(from)) => ("from", from),
            _ => return Ok(Tracked { armed, zone, result: Some(armed) }),
        };
        let result = match self.evaluate(index, source, armed, zone)? {
            Value::DateTime(instant) => Some(instant),
            Value::Empty => None,
            other => return Err(format!("`{}` gives {}, not a DateTime", source.0, other.ty())),
        };
        Ok(Tracked { armed, zone, result })
    }

    /// The schedule that `${name}` gives, if the timer has one and it is not empty.
    #[inline]
    pub fn resolve(
        &self,
        index: usize,
        timer: &Timer,
        armed: Instant,
    ) -> Result<Option<Schedule>, Failure> {
        match &timer.trigger {
            Trigger::Template(template) => {
                template.resolve(&self.contexts(index), armed, self.zone())
            }
            Trigger::Schedule(_) | Trigger::At(_) => Ok(None),
        }
    }

    #[inline]
    fn first_due(
        &self,
        timer: &'a Timer,
        resolved: Option<&Schedule>,
        origin: Option<Instant>,
    ) -> Result<(First, Option<Position>), Failure> {
        let clock = self.clock(timer);
        let (origin, schedule) = match (&timer.trigger, origin, resolved) {
            (_, None, _) | (Trigger::Template(_), _, None) => {
                return Ok((Err(Reason::Empty), None));
            }
            (Trigger::Schedule(schedule), Some(origin), _) => (origin, Some(schedule)),
            (_, Some(origin), resolved) => (origin, resolved),
        };
        let due = match schedule {
            None => clock.next_opening(origin),
            Some(Schedule::Date(date)) => clock.next_opening(date.instant(clock.zone)),
            Some(Schedule::Duration(period)) => clock.add(origin, period),
            Some(Schedule::Cycle(series)) => {
                let slot = series.first(origin, self.now, clock);
                let position = |slot| Position { anchor: origin, slot, last: series.firings(slot) };
                return Ok((slot.map(|slot| slot.at).ok_or(Reason::NoSlot), slot.map(position)));
            }
        };
        Ok((Ok(due.ok_or(TOO_LATE)?), None))
    }
}

/// Whether a timer fires once even if it has a cycle.
#[inline]
pub(super) fn is_one_off(timer: &Timer) -> bool {
    timer.interrupting || timer.kind == Kind::Standalone
}

pub(super) fn cycle_in(resolved: Option<Schedule>) -> Option<Box<Series>> {
    match resolved? {
        Schedule::Cycle(series) => Some(Box::new(series)),
        Schedule::Duration(_) | Schedule::Date(_) => None,
    }
}
