//! What becomes of a timer when its working hours change: by a deploy, a zone or another calendar.

use compact_str::CompactString;

use super::event::Reason;
use super::instance::{Armed, Phase};
use super::series::{delay_series, pending_series, position_anew, series_of};
use super::transition::{Failure, TOO_LATE, Transition};
use crate::base::time::Instant;
use crate::timer::Timer;
use crate::timer::schedule::Clock;

impl<'a> Transition<'a, '_> {
    /// The name that `calendar = "${…}"` gives now.
    #[inline]
    pub fn choose_calendar(
        &self,
        index: usize,
        timer: &Timer,
    ) -> Result<Option<CompactString>, Failure> {
        let choice = timer.calendar_choice.as_ref();
        choice.map(|choice| choice.choose(&self.instance.contexts(index))).transpose()
    }

    /// Reads the calendar again, and goes over from the hours `old` if they differ.
    pub fn follow_hours(
        &mut self,
        index: usize,
        timer: &'a Timer,
        old: Clock<'_>,
    ) -> Result<(), Failure> {
        if self.instance.timers[index].phase == Phase::Unarmed {
            return Ok(());
        }
        let chosen = self.choose_calendar(index, timer);
        let armed = &mut self.instance.timers[index];
        if let Ok(name) = &chosen
            && name.as_deref() != armed.calendar()
        {
            armed.progress_mut().calendar.clone_from(name);
        }
        let new = self.clock(index, timer);
        if !have_same_hours(old, new) {
            let is_lost = timer.calendar_choice.is_some() && new.calendar.is_none();
            self.change_hours(index, timer, old, is_lost)?;
        }
        // A sleeping timer reads it again when it wakes.
        if self.instance.timers[index].phase == Phase::Asleep { Ok(()) } else { chosen.map(drop) }
    }

    /// `is_lost` says that there are no hours to count in until the instance is repaired.
    fn change_hours(
        &mut self,
        index: usize,
        timer: &'a Timer,
        old: Clock<'_>,
        is_lost: bool,
    ) -> Result<(), Failure> {
        let (new, now) = (self.clock(index, timer), self.now);
        let mut watch = self.instance.stopwatch(index, timer, old, now);
        let fixed_end = self.fixed_end(index, timer).filter(|_| !is_lost);
        let armed = &mut self.instance.timers[index];
        let is_ahead = armed.phase == Phase::Pending && armed.due > now;
        if let Some(watch) = &mut watch {
            watch.bank(now, old);
            if is_lost {
                watch.stop(now);
            } else if armed.is_moved() && is_ahead {
                watch.next = watch.mark_at(armed.due, new);
            }
            if let Some(end) = fixed_end {
                watch.length = watch.mark_at(end, new);
            }
            armed.progress_mut().stopwatch = Some(*watch);
        }
        let may_move = is_ahead && (is_lost || !armed.is_moved());
        match watch {
            Some(watch) if may_move && fixed_end.is_some() && !armed.has_fired() => {
                self.aim(index, timer, watch, Reason::HoursChanged)?;
            }
            Some(watch)
                if armed.phase == Phase::Stopped
                    || may_move && (is_lost || counts_down(timer, armed)) =>
            {
                let due = watch.due(new).ok_or(TOO_LATE)?;
                if armed.phase == Phase::Stopped || armed.has_fired() {
                    delay_series(timer, armed, due);
                }
                self.set_clock(index, timer, watch, due, Reason::HoursChanged);
            }
            _ if may_move && !is_lost => self.place_again(index, timer, old),
            _ => {}
        }
        Ok(())
    }

    /// The time at which an operator has made a timer's clock run out, whatever the hours.
    fn fixed_end(&self, index: usize, timer: &Timer) -> Option<Instant> {
        let scope = self.instance.timers[index].scope;
        let mut timers = self.instance.timers.iter();
        let owner = match &timer.of {
            Some(of) => timers.find(|it| it.scope == scope && of.timer == it.name.as_str())?,
            None => &self.instance.timers[index],
        };
        (owner.phase == Phase::Pending && owner.is_moved() && !owner.has_fired())
            .then_some(owner.due)
    }

    /// Finds the pending date or slot again in the new hours.
    fn place_again(&mut self, index: usize, timer: &'a Timer, old: Clock<'_>) {
        let (new, now) = (self.clock(index, timer), self.now);
        let armed = &mut self.instance.timers[index];
        let date = armed.progress.as_ref().and_then(|it| it.date).filter(|_| !armed.has_fired());
        let due = match (date, armed.position().zip(pending_series(timer, armed))) {
            (Some(date), _) => date.due(new),
            // A new zone leaves the pending slot its time, if that is open.
            (_, Some((position, series))) if old.zone == new.zone => {
                let position = position_anew(series, position, new);
                armed.progress_mut().position = position;
                position.and_then(|position| position.due(new))
            }
            _ => new.place(armed.due),
        };
        let at_once = |due: Instant| match date.and_then(|date| date.lead) {
            _ if due > now => Some(due),
            Some(_) => Some(now),
            None => new.place(now).filter(|&at| at >= now).or_else(|| new.next_opening(now)),
        };
        match due.and_then(at_once) {
            Some(due) if due != armed.due => {
                self.schedule(index, timer, due, Some(Reason::HoursChanged))
            }
            Some(due) => {
                if let Some(watch) = armed.progress.as_mut().and_then(|it| it.stopwatch.as_mut()) {
                    watch.next = watch.mark_at(due, new);
                }
            }
            None => self.set_idle(index, &timer.name, Phase::Spent, Reason::NoSlot),
        }
    }
}

/// Whether the pending occurrence is a length of open time away, rather than on a day of its own
/// as that of a weekly repeat is.
fn counts_down(timer: &Timer, armed: &Armed) -> bool {
    let period = series_of(timer, armed).and_then(|series| series.period());
    !armed.has_fired() || period.is_none_or(|period| period.exact_millis().is_some())
}

fn have_same_hours(old: Clock<'_>, new: Clock<'_>) -> bool {
    let (Some(this), Some(other)) = (old.calendar, new.calendar) else {
        return old.calendar.is_none() && new.calendar.is_none();
    };
    (std::ptr::eq(this, other) || this == other)
        && (this.zone().is_some() || old.zone == new.zone)
        && old.closed == new.closed
}
