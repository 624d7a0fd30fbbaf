//! What happens when a timer comes due, and how its series goes on.

use smallvec::SmallVec;

use super::arming::is_one_off;
use super::instance::{Activity, Armed, Position, Scope};
use super::turn::{Scopes, Turn};
use super::{EventKind, Phase, Reason, State};
use crate::base::time::Instant;
use crate::timer::schedule::{Clock, Schedule, Series, Slot};
use crate::timer::{Kind, Overlap, Timer, Trigger};

impl<'a> Turn<'a, '_> {
    /// Fires all that is due, in order of due time and then of the file.
    #[inline]
    pub fn fire_due(&mut self) {
        while let Some((index, _)) = self.instance.next_timer().filter(|&(_, due)| due <= self.now)
        {
            match self.definition(index) {
                Some(timer) => self.come_due(index, timer),
                // A stored version has lost this timer in being compiled anew.
                None => self.instance.timers[index].phase = Phase::Spent,
            }
        }
    }

    fn come_due(&mut self, index: usize, timer: &'a Timer) {
        if timer.until.is_some() {
            let outcome = self.follow_until(index, timer);
            if outcome != Ok(true) {
                return self.settle(index, &timer.name, outcome.map(drop));
            }
        }
        if timer.interrupting {
            self.interrupt(index, timer);
        } else if timer.kind == Kind::Standalone {
            self.end_step(index, timer);
        } else {
            self.announce(index, timer, &[]);
            self.go_on(index, timer);
        }
    }

    /// Emits `fired`, and leaves the timer spent.
    #[inline]
    fn announce(&mut self, index: usize, timer: &Timer, aborted: &[Scope]) {
        self.instance.timers[index].phase = Phase::Spent;
        let armed = &self.instance.timers[index];
        let mut names = SmallVec::<[&str; 4]>::new();
        for activity in aborted.iter().filter_map(|&scope| self.instance.activity(scope)) {
            if !names.contains(&activity.name.as_str()) {
                names.push(&activity.name);
            }
        }
        let aborts_flow = timer.repeat.as_ref().is_some_and(|it| it.overlap == Overlap::Abort)
            && armed.progress.as_ref().is_some_and(|progress| progress.flow_runs);
        let kind = EventKind::Fired {
            timer: &timer.name,
            occurrence: armed.fired() + 1,
            due: armed.due,
            aborts_activities: &names,
            aborts_occurrence: aborts_flow.then_some(armed.fired()),
        };
        (self.sink)(&self.instance.event(self.id, self.now, armed.scope, kind));
    }

    /// A standalone timer ends its step. After an event-based gateway it wins the race, and ends
    /// the gateway and its other events too.
    fn end_step(&mut self, index: usize, timer: &Timer) {
        let (scope, steps) = (self.instance.timers[index].scope, &self.version.workflow.steps);
        let Some(gateway) = steps.gateway_of(&timer.name) else {
            self.announce(index, timer, &[]);
            return self.end(&[scope], |_| false, Reason::Left(&timer.name));
        };
        let token = self.instance.activity(scope).and_then(Activity::token);
        let racing = self.instance.visits().filter(|(other, step)| {
            let races = *step.name == gateway || steps.gateway_of(&step.name) == Some(gateway);
            *other == scope || races && step.token() == token
        });
        let ended: Scopes = racing.clone().map(|(scope, _)| scope).collect();
        let losers = racing.filter(|(_, step)| *step.name != timer.name && *step.name != gateway);
        self.announce(index, timer, &losers.map(|(scope, _)| scope).collect::<Scopes>());
        self.end(&ended, |_| false, Reason::Interrupted(&timer.name));
    }

    /// A boundary timer ends its activity; an event sub-process ends all that runs beside it.
    fn interrupt(&mut self, index: usize, timer: &Timer) {
        let scope = self.instance.timers[index].scope;
        let aborted: Scopes = match timer.kind {
            Kind::EventSubprocess => self.scopes_inside(scope),
            _ => self.scopes_from(scope),
        };
        self.announce(index, timer, &aborted);
        let workflow = &self.version.workflow;
        let runs_beside = |other: &Armed| {
            other.scope == scope
                && workflow.timer(&other.name).is_some_and(|it| it.kind == Kind::EventSubprocess)
        };
        self.end(&aborted, runs_beside, Reason::Interrupted(&timer.name));
    }

    /// Schedules the occurrence after the one that has just fired, if there is one.
    #[inline]
    fn go_on(&mut self, index: usize, timer: &'a Timer) {
        let clock = self.clock(timer);
        let armed = &mut self.instance.timers[index];
        if series_of(timer, armed).is_none() {
            return;
        }
        let fired = armed.fired() + 1;
        let next = position_after(timer, armed, self.now, clock).filter(|next| {
            let last = timer.repeat.as_ref().map_or(next.last, |repeat| repeat.max);
            last.is_none_or(|last| fired < last)
        });
        let progress = armed.progress_mut();
        (progress.fired, progress.flow_runs, progress.position) = (fired, true, next);
        if let Some(next) = next {
            self.set_due(index, &timer.name, next.slot.at, None);
        }
    }

    /// Moves a repeating timer that came due in a halt to its first slot after now, with its count.
    pub fn skip_missed(&mut self, index: usize, timer: &'a Timer, halt: State) {
        let (clock, now) = (self.clock(timer), self.now);
        let armed = &mut self.instance.timers[index];
        if armed.phase != Phase::Pending || armed.due > now || series_of(timer, armed).is_none() {
            return;
        }
        // An operator may have moved the occurrence ahead of its own slot.
        let own = armed.position().filter(|position| position.slot.at > now);
        match own.or_else(|| position_after(timer, armed, now, clock)) {
            Some(next) => {
                armed.progress_mut().position = Some(next);
                self.set_due(index, &timer.name, next.slot.at, Some(Reason::Missed(halt)));
            }
            None => self.set_idle(index, &timer.name, Phase::Spent, Reason::NoSlot),
        }
    }

    /// Moves the pending occurrence, and leaves the later slots where they are.
    pub fn move_occurrence(&mut self, index: usize, timer: &Timer, due: Instant) {
        let armed = &mut self.instance.timers[index];
        if timer.repeat.is_some() {
            armed.progress_mut().position = Some(position_in_repeat(armed));
        }
        self.set_due(index, &timer.name, due, Some(Reason::Operator));
    }
}

/// The slots of a timer that fires more than once.
#[inline]
pub(super) fn series_of<'a>(timer: &'a Timer, armed: &'a Armed) -> Option<&'a Series> {
    match (&timer.repeat, &timer.trigger) {
        _ if is_one_off(timer) => None,
        (Some(repeat), _) => Some(&repeat.series),
        (_, Trigger::Schedule(Schedule::Cycle(series))) => Some(series),
        _ => armed.progress.as_ref()?.cycle.as_deref(),
    }
}

/// A `repeat` is anchored at its first due time, so until then it needs no state of its own.
fn position_in_repeat(armed: &Armed) -> Position {
    let slot = Slot { number: 0, at: armed.due };
    armed.position().unwrap_or(Position { anchor: armed.due, slot, last: None })
}

/// The first slot that is later than both `now` and the slot of the pending occurrence.
fn position_after(
    timer: &Timer,
    armed: &Armed,
    now: Instant,
    clock: Clock<'_>,
) -> Option<Position> {
    let series = series_of(timer, armed)?;
    if timer.repeat.is_none() && armed.position().is_none() {
        // A deploy has brought this cycle, which takes over after the pending occurrence. Only a
        // cron line leaves out a slot at the very moment of arming by itself.
        let armed_at = if series.period().is_some() { now.checked_add(1)? } else { now };
        let slot = series.first(armed.due, armed_at, clock)?;
        let before = if series.has_start() { armed.fired() + 1 } else { 0 };
        let last = series.firings(slot).map(|firings| firings.saturating_add(before));
        return Some(Position { anchor: armed.due, slot, last });
    }
    let position = position_in_repeat(armed);
    let slot =
        series.next(position.anchor, position.slot.number, now.max(position.slot.at), clock)?;
    Some(Position { slot, ..position })
}
