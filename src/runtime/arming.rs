//! How a timer gets its first due time.

use super::event::Reason;
use super::instance::{Armed, Date, Phase, Position, Scope, Tracked};
use super::series::{cycle_in, is_one_off};
use super::stopwatch::Stopwatch;
use super::transition::{Failure, TOO_LATE, Transition};
use crate::Value;
use crate::base::time::{Instant, Zone};
use crate::timer::schedule::Schedule;
use crate::timer::{Kind, Timer, Trigger};

impl<'a> Transition<'a, '_> {
    /// Arms the timer at this place in the file.
    #[inline]
    pub fn add_timer(&mut self, place: usize, scope: Scope) {
        let (index, timer) = self.insert_timer(place, scope);
        if let Some(due) = plain_due(timer, self.now, self.zone()) {
            return self.set_due(index, &timer.name, due, None);
        }
        let outcome = self.holds(index, "until", timer.until.as_ref()).and_then(|sleeps| {
            if sleeps {
                self.put_to_sleep(index, &timer.name, Reason::Until);
                return Ok(());
            }
            self.start_series(index, timer, self.now)
        });
        self.settle(index, timer, outcome);
    }

    /// Makes room for the timer at this place in the file, and gives its index.
    #[inline]
    pub fn insert_timer(&mut self, place: usize, scope: Scope) -> (usize, &'a Timer) {
        let (workflow, timers) = (&self.version.workflow, &mut self.instance.timers);
        let index = timers.partition_point(|other| workflow.index_of(&other.name) <= Some(place));
        timers.insert(index, Armed::new(self.version.names[place].0.clone(), scope, self.now));
        (index, &workflow.timers()[place])
    }

    /// Starts at occurrence 1, forgetting earlier flows. An expression that fails changes nothing.
    #[inline]
    pub fn start_series(
        &mut self,
        index: usize,
        timer: &'a Timer,
        armed_at: Instant,
    ) -> Result<(), Failure> {
        let (now, zone) = (self.now, self.zone());
        let origin = self.origin(index, timer, armed_at, zone)?;
        let resolved = self.resolve(index, timer, armed_at)?;
        let calendar = self.choose_calendar(index, timer)?;
        let stands_still = self.holds(index, "pause_while", timer.pause_while.as_ref())?;
        let schedule = match &timer.trigger {
            Trigger::Schedule(schedule) => Some(schedule),
            _ => resolved.as_ref(),
        };
        let length =
            if let Some(Schedule::Duration(period)) = schedule { Some(*period) } else { None };
        let clock = timer.clock_with(zone, calendar.as_deref());

        // `None` for a time that is empty.
        let mut first = None;
        let (mut date, mut position, mut watch) = (None, None, None);
        match (origin, schedule) {
            (None, _) => {}
            (Some(start), None) if timer.has_length && timer.track => {
                watch = Some(Stopwatch::new(start))
            }
            (_, None) if !matches!(timer.trigger, Trigger::At(_)) => {}
            (Some(at), None) => date = Some(Date { at, lead: None }),
            (_, Some(Schedule::Date(at))) => date = Some(Date { at: at.instant(zone), lead: None }),
            (Some(at), _) if timer.counts_back => date = Some(Date { at, lead: length }),
            (Some(start), Some(Schedule::Duration(_))) => watch = Some(Stopwatch::new(start)),
            (Some(anchor), Some(Schedule::Cycle(series))) => {
                let slot = series.first(anchor, now, clock);
                position = slot.map(|slot| Position::new(anchor, slot, series.firings(slot)));
                first = Some(slot.map(|slot| slot.at).ok_or(Reason::NoSlot));
            }
        }
        if let Some(date) = date {
            first = Some(Ok(date.due(clock).ok_or(TOO_LATE)?));
        }

        let armed = &mut self.instance.timers[index];
        let had_fired = armed.has_fired();
        (armed.progress, armed.armed) = (None, armed_at);
        if timer.track {
            armed.progress_mut().tracked =
                Some(Tracked { armed: armed_at, zone, result: origin, length });
        }
        if position.is_some() && !is_one_off(timer) {
            let progress = armed.progress_mut();
            (progress.position, progress.cycle) = (position, cycle_in(resolved));
        } else if position.is_some() && clock.calendar.is_some() && resolved.is_none() {
            // It fires once, but other hours must still find its slot.
            let progress = armed.progress_mut();
            (progress.position, progress.cycle) = (position, cycle_in(schedule.cloned()));
        }
        if clock.calendar.is_some() && (calendar.is_some() || date.is_some()) || timer.counts_back {
            let progress = armed.progress_mut();
            (progress.calendar, progress.date) = (calendar, date);
        }
        if let Some(mut watch) = watch {
            if armed.phase != Phase::Pending && armed.phase != Phase::Stopped {
                armed.phase = Phase::Unarmed;
            }
            if stands_still {
                watch.stop(now);
            }
            return self.set_length(index, timer, watch, length);
        }
        match first.unwrap_or(Err(Reason::Empty)) {
            Ok(due) => self.set_due(index, &timer.name, due, Some(Reason::Tracked)),
            Err(Reason::Empty) if timer.track => {
                armed.progress_mut().is_finished = had_fired;
                self.set_idle(index, &timer.name, Phase::Empty, Reason::Empty);
            }
            Err(reason) if timer.kind == Kind::Standalone => {
                self.set_due(index, &timer.name, now, Some(reason));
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
    ) -> Result<Option<Instant>, Failure> {
        let Some(source) = timer.origin() else { return Ok(Some(armed)) };
        match self.evaluate(index, source, armed, zone)? {
            Value::DateTime(instant) => Ok(Some(instant)),
            Value::Empty => Ok(None),
            other => Err(format!("`{}` gives {}, not a DateTime", source.0, other.ty())),
        }
    }
}

/// The due time of a fixed `after` that reads nothing. Such a timer stores no stopwatch: its arming
/// and its due time tell all, which keeps the usual instance small and quick.
#[inline]
fn plain_due(timer: &Timer, now: Instant, zone: Zone) -> Option<Instant> {
    let Timer {
        trigger: Trigger::Schedule(Schedule::Duration(period)),
        from: None,
        of: None,
        until: None,
        pause_while: None,
        repeat: None,
        calendar_choice: None,
        ..
    } = timer
    else {
        return None;
    };
    match period.exact_millis() {
        Some(millis) => timer.clock(zone).add_open_time(now, millis),
        None => timer.clock(zone).add(now, period),
    }
}
