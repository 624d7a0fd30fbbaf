//! What happens when a timer comes due, and how its series goes on.

use smallvec::SmallVec;

use super::event::{EventKind, Reason};
use super::instance::{Activity, Armed, Phase, Scope};
use super::review::Change;
use super::series::{move_to_next_slot, position_after, position_in_repeat, series_of};
use super::state::State;
use super::transition::{Scopes, Transition};
use crate::base::time::Instant;
use crate::timer::{Kind, Overlap, Timer};

impl<'a> Transition<'a, '_> {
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
            let outcome = self.follow_until(index, timer, Change::Nothing);
            if outcome != Ok(true) {
                return self.settle(index, timer, outcome.map(drop));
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

    /// Emits `fired`, and leaves the timer without a due time.
    #[inline]
    fn announce(&mut self, index: usize, timer: &Timer, aborted: &[Scope]) {
        self.instance.timers[index].phase = Phase::Fired;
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
        if series_of(timer, &self.instance.timers[index]).is_none() {
            return;
        }
        let clock = self.clock(index, timer);
        let armed = &mut self.instance.timers[index];
        let fired = armed.fired() + 1;
        let next = position_after(timer, armed, self.now, clock).filter(|next| {
            let last = timer.repeat.as_ref().map_or(next.last, |repeat| repeat.max);
            last.is_none_or(|last| fired < last)
        });
        let progress = armed.progress_mut();
        (progress.fired, progress.flow_runs, progress.position) = (fired, true, next);
        progress.is_moved = false;
        if let Some(due) = next.and_then(|next| next.due(clock)) {
            self.schedule(index, timer, due, None);
        }
    }

    /// Moves a repeating timer that came due in a halt to its first slot after now, with its count.
    pub fn skip_missed(&mut self, index: usize, timer: &'a Timer, halt: State) {
        let (clock, now) = (self.clock(index, timer), self.now);
        let armed = &mut self.instance.timers[index];
        if armed.phase != Phase::Pending || armed.due > now || series_of(timer, armed).is_none() {
            return;
        }
        match move_to_next_slot(timer, armed, now, clock) {
            Some(due) => self.schedule(index, timer, due, Some(Reason::Missed(halt))),
            None => self.set_idle(index, &timer.name, Phase::Spent, Reason::NoSlot),
        }
    }

    /// Moves the pending occurrence, and leaves the later slots where they are.
    pub fn move_occurrence(&mut self, index: usize, timer: &'a Timer, due: Instant) {
        let watch = self.stopwatch(index, timer);
        let armed = &mut self.instance.timers[index];
        if timer.repeat.is_some() {
            armed.progress_mut().position = Some(position_in_repeat(armed));
        }
        let progress = armed.progress_mut();
        (progress.is_moved, progress.stopwatch) = (true, watch);
        self.schedule(index, timer, due, Some(Reason::Operator));
        self.move_followers(index, timer);
    }
}
