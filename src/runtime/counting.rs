//! How a timer's clock gives its due time: `after`, `pause_while`, a tracked length, and `of`.

use super::event::Reason;
use super::instance::{Instance, Phase};
use super::series::delay_series;
use super::stopwatch::{Mark, Stopwatch};
use super::transition::{Failure, TOO_LATE, Transition};
use crate::base::time::Instant;
use crate::timer::schedule::{Clock, Period};
use crate::timer::{Portion, Share, Timer};

impl Instance {
    /// A timer's clock. One that has only ever run from its arming to its due time stores none.
    pub(super) fn stopwatch(
        &self,
        index: usize,
        timer: &Timer,
        clock: Clock<'_>,
        now: Instant,
    ) -> Option<Stopwatch> {
        let armed = &self.timers[index];
        if let Some(watch) = armed.stopwatch() {
            return Some(watch);
        }
        if !timer.has_length || !(armed.is_counting() || armed.is_finished()) {
            return None;
        }
        // Format 1 kept only due times, and the time left while stopped.
        let left = armed.progress.as_ref().map(|it| it.left);
        let left = left.filter(|_| armed.phase == Phase::Stopped);
        let stopped = left.and_then(|left| clock.subtract_open_time(armed.due, left));
        let latest = stopped.map_or(now, |stopped| stopped.min(now));
        let first_due = armed.position().map_or(armed.due, |position| position.anchor);
        let start = armed.armed_at().unwrap_or_else(|| {
            let length = timer.trigger.length(&self.contexts(index), now, clock.zone);
            let start = length.ok().flatten().and_then(|it| clock.subtract(first_due, &it));
            start.unwrap_or(first_due).min(latest)
        });

        let mut watch = Stopwatch::new(start);
        watch.length = watch.mark_at(first_due, clock);
        watch.next = watch.mark_at(armed.due, clock);
        if let Some(left) = left {
            watch.stop(latest);
            watch.next.millis = watch.used(now, clock) + left;
        }
        Some(watch)
    }
}

impl<'a> Transition<'a, '_> {
    pub fn stopwatch(&self, index: usize, timer: &'a Timer) -> Option<Stopwatch> {
        self.instance.stopwatch(index, timer, self.clock(index, timer), self.now)
    }

    /// Stops the clock or lets it run, as `pause_while` says. It matters after the firing too,
    /// because a new length may arm the timer again.
    pub fn follow_pause_while(&mut self, index: usize, timer: &'a Timer) -> Result<(), Failure> {
        let armed = &self.instance.timers[index];
        let is_stopped =
            armed.stopwatch().map_or(armed.phase == Phase::Stopped, |it| it.is_stopped());
        if self.holds(index, "pause_while", timer.pause_while.as_ref())? == is_stopped {
            return Ok(());
        }
        let Some(mut watch) = self.stopwatch(index, timer) else { return Ok(()) };
        let clock = self.clock(index, timer);
        let armed = &mut self.instance.timers[index];
        let mut due = armed.due;
        if !is_stopped {
            watch.stop(self.now);
        } else if watch.resume(self.now, clock) && armed.phase == Phase::Stopped {
            due = watch.due(clock).ok_or(TOO_LATE)?;
            delay_series(timer, armed, due);
        }
        match armed.phase {
            Phase::Stopped => {
                self.set_clock(index, timer, watch, due.max(self.now), Reason::Tracked)
            }
            Phase::Pending if due > self.now => self.hold(index, timer, watch, due),
            _ => armed.progress_mut().stopwatch = Some(watch),
        }
        Ok(())
    }

    /// Gives a clock a length, and its timer the due time that follows. The time used stays.
    pub fn set_length(
        &mut self,
        index: usize,
        timer: &'a Timer,
        mut watch: Stopwatch,
        length: Option<Period>,
    ) -> Result<(), Failure> {
        let Some(length) = length else {
            self.leave_without_time(index, timer, watch);
            return Ok(());
        };
        watch.length = watch.mark_after(&length, self.clock(index, timer)).ok_or(TOO_LATE)?;
        self.aim(index, timer, watch, Reason::Tracked)
    }

    /// Sets the first occurrence by the clock's length. One that has fired is armed again only if
    /// that leaves it time.
    pub fn aim(
        &mut self,
        index: usize,
        timer: &'a Timer,
        mut watch: Stopwatch,
        reason: Reason<'_>,
    ) -> Result<(), Failure> {
        let Some(first) = self.first_mark(index, timer, &watch)? else {
            self.leave_without_time(index, timer, watch);
            return Ok(());
        };
        let (clock, now) = (self.clock(index, timer), self.now);
        let armed = &mut self.instance.timers[index];
        watch.next = first;
        if armed.has_fired() && watch.is_used_up(now, clock) {
            self.keep_series(index, timer, watch);
            return Ok(());
        }
        let due = watch.due(clock).ok_or(TOO_LATE)?;
        armed.progress_mut().start_again();
        // Only at its arming can a timer have been due before anybody knew.
        let is_as_counted = armed.phase == Phase::Unarmed || !watch.is_used_up(now, clock);
        self.set_clock(index, timer, watch, if is_as_counted { due } else { due.max(now) }, reason);
        Ok(())
    }

    /// `None` if a follower's own duration is empty.
    fn first_mark(
        &self,
        index: usize,
        timer: &'a Timer,
        watch: &Stopwatch,
    ) -> Result<Option<Mark>, Failure> {
        let clock = self.clock(index, timer);
        let mark = match timer.of.as_ref().map(|of| &of.part) {
            None => Some(watch.length),
            Some(Portion::Share(share)) if *share == Share::WHOLE => Some(watch.length),
            Some(Portion::Share(share)) => Some(Mark::exactly(share.of(watch.length.millis))),
            Some(part @ (Portion::After(own) | Portion::Before(own))) => {
                let contexts = self.instance.contexts(index);
                let Some(period) = own.length(&contexts, self.now, clock.zone)? else {
                    return Ok(None);
                };
                match part {
                    Portion::After(_) => watch.mark_after(&period, clock),
                    _ => watch.mark_before_end(&period, clock),
                }
            }
        };
        Ok(Some(mark.ok_or(TOO_LATE)?))
    }

    /// The clock runs on while the length is empty.
    fn leave_without_time(&mut self, index: usize, timer: &'a Timer, watch: Stopwatch) {
        if self.instance.timers[index].has_fired() {
            return self.keep_series(index, timer, watch);
        }
        self.instance.timers[index].progress_mut().stopwatch = Some(watch);
        let phase = if timer.track { Phase::Empty } else { Phase::Spent };
        self.set_idle(index, &timer.name, phase, Reason::Empty);
    }

    /// Takes a changed clock, and leaves a pending repeat the time that it had left.
    fn keep_series(&mut self, index: usize, timer: &'a Timer, mut watch: Stopwatch) {
        let (clock, now) = (self.clock(index, timer), self.now);
        if let Some(old) = self.stopwatch(index, timer) {
            watch.next = old.next.plus(watch.used(now, clock) - old.used(now, clock));
        }
        self.instance.timers[index].progress_mut().stopwatch = Some(watch);
    }

    /// Makes `due` the pending occurrence, or the one that a stopped clock holds back.
    pub fn set_clock(
        &mut self,
        index: usize,
        timer: &'a Timer,
        watch: Stopwatch,
        due: Instant,
        reason: Reason<'_>,
    ) {
        if watch.is_stopped() && !watch.is_used_up(self.now, self.clock(index, timer)) {
            return self.hold(index, timer, watch, due);
        }
        let armed = &mut self.instance.timers[index];
        let progress = armed.progress_mut();
        (progress.stopwatch, progress.left) = (Some(watch), 0);
        if (armed.phase, armed.due) != (Phase::Pending, due) {
            self.set_due(index, &timer.name, due, Some(reason));
        }
    }

    fn hold(&mut self, index: usize, timer: &'a Timer, watch: Stopwatch, due: Instant) {
        let left = watch.left(self.now, self.clock(index, timer));
        if self.instance.timers[index].phase != Phase::Stopped {
            self.set_idle(index, &timer.name, Phase::Stopped, Reason::ClockStopped);
        }
        let armed = &mut self.instance.timers[index];
        armed.due = due;
        let progress = armed.progress_mut();
        (progress.stopwatch, progress.left) = (Some(watch), left);
    }

    /// Gives a timer a due time that is not its clock's doing, and sets the clock by it.
    #[inline]
    pub fn schedule(
        &mut self,
        index: usize,
        timer: &'a Timer,
        due: Instant,
        moved: Option<Reason<'_>>,
    ) {
        if let Some(mut watch) = self.instance.timers[index].stopwatch() {
            let clock = self.clock(index, timer);
            if watch.is_stopped() {
                watch.bank(self.now, clock);
            }
            watch.next = watch.mark_at(due, clock);
            if watch.is_stopped() && due > self.now {
                return self.hold(index, timer, watch, due);
            }
            self.instance.timers[index].progress_mut().stopwatch = Some(watch);
        }
        self.set_due(index, &timer.name, due, moved);
    }

    /// An operator has moved a timer's first occurrence, and with it the end of its length.
    pub fn move_followers(&mut self, index: usize, timer: &'a Timer) {
        let armed = &mut self.instance.timers[index];
        let (scope, is_first) = (armed.scope, !armed.has_fired());
        let watch = armed.progress.as_mut().and_then(|progress| progress.stopwatch.as_mut());
        let Some(watch) = watch.filter(|_| is_first && timer.of.is_none()) else { return };
        watch.length = watch.next;
        let watch = *watch;
        for other in 0..self.instance.timers.len() {
            let armed = &self.instance.timers[other];
            if let Some(follower) = self.definition(other)
                && follower.of.as_ref().is_some_and(|of| of.timer == timer.name)
                && armed.scope == scope
                && (armed.is_counting() || armed.is_finished())
            {
                let outcome = self.aim(other, follower, watch, Reason::Operator);
                self.settle(other, follower, outcome);
            }
        }
    }
}
