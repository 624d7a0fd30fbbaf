//! How an armed timer follows its context: `until` and `track`.
//!
//! What has fired starts again only for a change in something that it reads. A deploy, a setting or
//! the passing of time can change an expression's result too, and must not fire it twice.

use super::event::Reason;
use super::instance::{Phase, Tracked};
use super::series::move_to_next_slot;
use super::transition::{Failure, Transition};
use crate::timer::schedule::Clock;
use crate::timer::{Computed, Timer};

/// What may be different since a timer was last reviewed.
#[derive(Clone, Copy)]
pub(super) enum Change<'c> {
    /// The instance's variables, which were these.
    Context(&'c str),
    /// Any variable, since an expression failed.
    Anything,
    /// No variable.
    Nothing,
}

impl<'a> Transition<'a, '_> {
    /// Brings a timer in line with the context, arming it if it is not armed yet. Until now it has
    /// kept the hours `old`.
    pub fn review(&mut self, index: usize, timer: &'a Timer, old: Clock<'_>, change: Change<'_>) {
        self.review_with(index, timer, old, change, |this| this.follow_track(index, timer, change));
    }

    /// As [`Transition::review`], with `follow` in the place of `track`.
    pub fn review_with(
        &mut self,
        index: usize,
        timer: &'a Timer,
        old: Clock<'_>,
        change: Change<'_>,
        follow: impl FnOnce(&mut Self) -> Result<(), Failure>,
    ) {
        // The clock of a timer that nothing can arm again is only for show, and halts nobody.
        let is_idle = |this: &Self| {
            !timer.track && matches!(this.instance.timers[index].phase, Phase::Fired | Phase::Spent)
        };
        let hours = self.follow_hours(index, timer, old);
        let outcome = if is_idle(self) { Ok(()) } else { hours }.and_then(|()| {
            if !self.follow_until(index, timer, change)? {
                return Ok(());
            }
            follow(self)?;
            let stop = self.follow_pause_while(index, timer);
            if is_idle(self) { Ok(()) } else { stop }
        });
        self.settle(index, timer, outcome);
    }

    /// Puts a timer to sleep, or arms it afresh. Gives true if it goes on as it was.
    pub fn follow_until(
        &mut self,
        index: usize,
        timer: &'a Timer,
        change: Change<'_>,
    ) -> Result<bool, Failure> {
        if self.holds(index, "until", timer.until.as_ref())? {
            self.put_to_sleep(index, &timer.name, Reason::Until);
            return Ok(false);
        }
        match self.instance.timers[index].phase {
            Phase::Asleep if !self.may_start_again(index, timer.until.as_ref(), change) => {
                self.wake(index, timer);
                Ok(true)
            }
            Phase::Asleep | Phase::Unarmed => {
                let armed = &mut self.instance.timers[index];
                (armed.phase, armed.progress) = (Phase::Unarmed, None);
                self.start_series(index, timer, self.now).map(|()| false)
            }
            _ => Ok(true),
        }
    }

    /// A sleeping timer remembers only how far it had fired.
    pub fn put_to_sleep(&mut self, index: usize, name: &str, reason: Reason<'_>) {
        let armed = &mut self.instance.timers[index];
        if armed.is_finished() {
            armed.progress_mut().is_finished = true;
        } else if !armed.has_fired() {
            armed.progress = None;
        }
        self.set_idle(index, name, Phase::Asleep, reason);
    }

    /// Goes on where a timer that had fired fell asleep.
    fn wake(&mut self, index: usize, timer: &'a Timer) {
        let (clock, now) = (self.clock(index, timer), self.now);
        let armed = &mut self.instance.timers[index];
        armed.phase = Phase::Fired;
        if std::mem::take(&mut armed.progress_mut().is_finished) {
            return;
        }
        if let Some(due) = move_to_next_slot(timer, armed, now, clock) {
            self.schedule(index, timer, due, None);
        }
    }

    /// Results are compared in the zone of the last one, so a new zone alone moves nothing.
    pub fn follow_track(
        &mut self,
        index: usize,
        timer: &'a Timer,
        change: Change<'_>,
    ) -> Result<(), Failure> {
        let Some(last) = self.instance.timers[index].tracked() else { return Ok(()) };
        let new = self.track(index, timer, last)?;
        let expression = timer.origin().map(|(_, expression)| expression);
        let has_moved =
            new.result != last.result && self.may_start_again(index, expression, change);
        if has_moved || new.length != last.length && !self.is_still_past(index, timer, new) {
            let watch = self.stopwatch(index, timer).filter(|_| timer.has_length);
            let (Some(mut watch), Some(start)) = (watch, new.result) else {
                return self.start_series(index, timer, last.armed);
            };
            if has_moved {
                watch.move_start(start, self.clock(index, timer));
            }
            self.set_length(index, timer, watch, new.length)?;
        }
        self.instance.timers[index].progress_mut().tracked = Some(new);
        Ok(())
    }

    /// Whether a timer with `before` has fired, and its new length leaves it no time either.
    fn is_still_past(&self, index: usize, timer: &'a Timer, new: Tracked) -> bool {
        let due = || self.clock(index, timer).subtract(new.result?, &new.length?);
        timer.counts_back && self.instance.timers[index].has_fired() && due() <= Some(self.now)
    }

    /// What a tracked timer's expressions give now, for the time and the zone of `last`.
    pub fn track(&self, index: usize, timer: &Timer, last: Tracked) -> Result<Tracked, Failure> {
        let result = self.origin(index, timer, last.armed, last.zone)?;
        let length = match timer.has_length || timer.counts_back {
            true => timer.trigger.length(&self.instance.contexts(index), last.armed, last.zone)?,
            false => None,
        };
        Ok(Tracked { result, length, ..last })
    }

    /// Whether a new result of `expression` may start the timer from occurrence 1.
    fn may_start_again(
        &self,
        index: usize,
        expression: Option<&Computed>,
        change: Change<'_>,
    ) -> bool {
        let armed = &self.instance.timers[index];
        let [variables, activity] = self.instance.contexts(index);
        match change {
            _ if !armed.has_fired() => true,
            Change::Anything => true,
            Change::Context(old) => {
                let reads_news =
                    |it: &Computed| it.reads_differ(&[old, activity], &[variables, activity]);
                armed.retry || expression.is_some_and(reads_news)
            }
            Change::Nothing => false,
        }
    }
}
