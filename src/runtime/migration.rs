//! How an instance moves to the next version of its workflow.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::event::{EventKind, Reason};
use super::instance::{Armed, Conflict, INSTANCE, Phase, Scope, Tracked};
use super::review::Change;
use super::series::{cycle_in, move_to_next_slot, series_of};
use super::state::State;
use super::transition::{Failure, Transition};
use crate::base::diagnostic::quoted;
use crate::base::time::Zone;
use crate::timer::schedule::Schedule;
use crate::timer::{Kind, Timer, Trigger, Workflow};

impl<'a> Transition<'a, '_> {
    /// Moves from the version `old` to this one. A holder of start timers begins with none.
    pub fn migrate(&mut self, old: Option<&Workflow>) {
        let new = &*self.version.workflow;
        self.instance.workflow = self.version.label.clone();
        let fired_starts: HashSet<_> = (self.instance.timers.iter())
            .filter(|armed| self.instance.holds_start_timers() && armed.has_fired())
            .map(|armed| armed.name.as_str().to_owned())
            .collect();
        let is_kept = |name: &str| survives(name, old, new, fired_starts.contains(name));

        // A step outlasts its removal, and an orphan may get its step back.
        for index in 0..self.instance.timers.len() {
            let is_holder = self.instance.holds_start_timers();
            let armed = &mut self.instance.timers[index];
            armed.orphaned |=
                !armed.retired && old.is_some_and(|old| is_standalone(old, &armed.name));
            if armed.has_definition() && armed.has_fired() && !is_holder && !is_kept(&armed.name) {
                armed.retired = true;
                let name = armed.name.clone();
                self.put_to_sleep(index, &name, Reason::Redeployed);
            }
        }
        self.end(&[], |armed| armed.has_definition() && !is_kept(&armed.name), Reason::Redeployed);
        for armed in &mut self.instance.timers {
            armed.orphaned &= !is_standalone(new, &armed.name);
        }
        self.instance.timers.sort_by_cached_key(|armed| new.index_of(&armed.name));

        let old_zone = self.instance.zone().or(old.and_then(|old| old.zone)).unwrap_or_default();
        for index in 0..self.instance.timers.len() {
            let Some(timer) = self.definition(index) else { continue };
            let before = old.and_then(|old| old.timer(&timer.name));
            // Other settings may give a tracked expression another result, in the same words.
            if before.is_none_or(|before| !before.same_as(timer))
                || timer.track
                || timer.has_calendar() && old_zone != self.zone()
                || self.instance.holds_start_timers() && self.instance.timers[index].retry
            {
                self.adapt(index, before, old_zone, timer);
            }
        }
        self.arm_added(is_kept, |name| fired_starts.contains(name));
        self.find_conflicts(old);
    }

    /// Lets a changed timer keep its time and its count, and follow the new rules from there.
    fn adapt(&mut self, index: usize, before: Option<&Timer>, old_zone: Zone, timer: &'a Timer) {
        let is_holder = self.instance.holds_start_timers();
        let old =
            before.unwrap_or(timer).clock_with(old_zone, self.instance.timers[index].calendar());
        let watch = before.and_then(|before| self.instance.stopwatch(index, before, old, self.now));
        let armed = &mut self.instance.timers[index];
        match armed.phase {
            // Nobody can resume start timers, so a deploy tries them again.
            Phase::Unarmed if !is_holder => return,
            Phase::Empty if !timer.track && armed.has_fired() => armed.phase = Phase::Fired,
            Phase::Empty if !timer.track => armed.phase = Phase::Unarmed,
            _ if watch.is_some() => armed.progress_mut().stopwatch = watch,
            _ => {}
        }
        let must_retry = armed.retry && !is_holder;
        let adopt = |this: &mut Self| this.adopt_schedule(index, before, timer);
        self.review_with(index, timer, old, Change::Nothing, adopt);
        self.instance.timers[index].retry |= must_retry;
    }

    fn adopt_schedule(
        &mut self,
        index: usize,
        before: Option<&Timer>,
        timer: &'a Timer,
    ) -> Result<(), Failure> {
        let armed = &self.instance.timers[index];
        let old_series = series_of(before.unwrap_or(timer), armed).cloned();
        if before.is_none_or(|before| before.trigger != timer.trigger) {
            let cycle = cycle_in(self.resolve(index, timer, self.now)?);
            self.instance.timers[index].progress_mut().cycle = cycle;
        }
        let (now, zone) = (self.now, self.zone());
        let armed = &mut self.instance.timers[index];
        if series_of(timer, armed) != old_series.as_ref() {
            armed.progress_mut().position = None;
        }
        // One that waits for a time takes it. For any other the new result is no news.
        let is_waiting = (armed.phase == Phase::Empty || armed.retry) && !armed.has_fired();
        let tracked = match armed.tracked() {
            None if !timer.track => return Ok(()),
            Some(_) if !timer.track => None,
            Some(_) if is_waiting => return self.follow_track(index, timer, Change::Anything),
            last => {
                let first = Tracked { armed: now, zone, result: None, length: None };
                Some(self.track(index, timer, last.unwrap_or(first))?)
            }
        };
        self.instance.timers[index].progress_mut().tracked = tracked;
        Ok(())
    }

    fn arm_added(&mut self, is_kept: impl Fn(&str) -> bool, has_fired: impl Fn(&str) -> bool) {
        let new = &*self.version.workflow;
        let mut added: Vec<(usize, Scope)> = Vec::new();
        if self.instance.holds_start_timers() {
            let starts = new.timers().iter().enumerate().filter(|(_, it)| it.kind == Kind::Start);
            added.extend(starts.map(|(place, _)| (place, INSTANCE)));
        } else {
            added.extend(new.armed_on_start().iter().map(|&place| (place, INSTANCE)));
            for (scope, activity) in self.instance.visits() {
                added
                    .extend(new.armed_on_enter(&activity.name).iter().map(|&place| (place, scope)));
            }
        }
        added.retain(|&(place, _)| !is_kept(&new.timers()[place].name));
        // A timer with `of` joins the other's clock, which must be there first.
        added.sort_by_key(|&(place, _)| new.timers()[place].of.is_some());
        for (place, scope) in added {
            let timer = &new.timers()[place];
            match self.find_armed(&timer.name, scope) {
                Some(index) if !self.instance.timers[index].retired => {}
                Some(index) if timer.kind != Kind::Standalone => {
                    self.instance.timers[index].retired = false;
                    self.adapt(index, None, self.zone(), timer);
                }
                _ if timer.of.is_some() => self.add_follower(place, scope),
                _ => self.add_timer(place, scope),
            }
            // An edit to a start timer that has fired must not make its past date fire again.
            if has_fired(&timer.name)
                && let Some(index) = self.find_armed(&timer.name, scope)
                && let (clock, now) = (self.clock(index, timer), self.now)
                && let armed = &mut self.instance.timers[index]
                && armed.phase == Phase::Pending
                && armed.due <= now
            {
                match move_to_next_slot(timer, armed, now, clock) {
                    Some(due) => self.schedule(index, timer, due, Some(Reason::AlreadyFired)),
                    None => self.set_idle(index, &timer.name, Phase::Fired, Reason::AlreadyFired),
                }
            }
        }
    }

    fn find_armed(&self, name: &str, scope: Scope) -> Option<usize> {
        let is_it = |armed: &Armed| armed.scope == scope && *armed.name == name && !armed.orphaned;
        self.instance.timers.iter().rposition(is_it)
    }

    /// Arms a timer with `of` on the clock that the other timer has by now.
    fn add_follower(&mut self, place: usize, scope: Scope) {
        let owner = self.find_armed(self.version.workflow.timers()[place].clock_owner(), scope);
        let running = owner.filter(|&owner| {
            let armed = &self.instance.timers[owner];
            armed.is_counting() || armed.is_finished()
        });
        let shared = running.and_then(|owner| {
            let watch = self.stopwatch(owner, self.definition(owner)?)?;
            let armed = &self.instance.timers[owner];
            Some((watch, armed.tracked(), armed.calendar().map(Into::into)))
        });
        let Some((watch, tracked, calendar)) = shared else { return self.add_timer(place, scope) };
        let (index, timer) = self.insert_timer(place, scope);
        let progress = self.instance.timers[index].progress_mut();
        (progress.tracked, progress.calendar) = (tracked, calendar);
        let outcome = self.aim(index, timer, watch, Reason::Tracked);
        self.settle(index, timer, outcome);
    }

    fn find_conflicts(&mut self, old: Option<&Workflow>) {
        let new = &*self.version.workflow;
        let status = self.instance.status.as_mut();
        let earlier =
            status.map(|status| std::mem::take(&mut status.conflicts)).unwrap_or_default();
        let known: HashSet<_> = earlier.iter().map(|it| (it.timer.as_str(), it.added)).collect();
        let was_known = |name: &str, added| known.contains(&(name, added));

        let mut found: Vec<(Scope, Conflict)> = Vec::new();
        let mut removed = HashSet::default();
        for armed in self.instance.timers.iter().filter(|armed| armed.orphaned) {
            if removed.insert(armed.name.as_str()) {
                let reason = format!(
                    "the step {} was removed while the instance waits on it",
                    quoted(&armed.name)
                );
                found.push((
                    armed.scope,
                    Conflict { timer: armed.name.clone(), added: false, reason },
                ));
            }
        }
        let visits: Vec<_> = self.instance.visits().map(|(at, it)| (at, it.name.clone())).collect();
        let first_after =
            LazyCell::new(|| new.steps.first_after(visits.iter().map(|(_, name)| name.as_str())));
        for (timer, (name, _)) in new.timers().iter().zip(self.version.names.iter()) {
            let is_new =
                || old.is_none_or(|old| !is_standalone(old, name)) || was_known(name, true);
            if timer.kind != Kind::Standalone || !is_new() {
                continue;
            }
            if let Some(&(scope, ref passed)) = first_after(name).map(|index| &visits[index]) {
                let (step, passed) = (quoted(name), quoted(passed));
                let reason = format!("the step {step} was added before {passed}, which is active");
                found.push((scope, Conflict { timer: name.clone(), added: true, reason }));
            }
        }

        for (scope, conflict) in found {
            if !was_known(&conflict.timer, conflict.added) {
                let (timer, reason) = (conflict.timer.as_str(), conflict.reason.as_str());
                tracing::warn!(
                    workflow = new.name.as_str(),
                    instance = self.id,
                    timer,
                    "incompatible: {reason}"
                );
                self.emit(scope, EventKind::Incompatible { timer, reason });
            }
            self.instance.status_mut().conflicts.push(conflict);
        }
        if !earlier.is_empty() {
            self.carry_on_after(State::Incompatible);
        }
    }
}

fn is_standalone(workflow: &Workflow, name: &str) -> bool {
    workflow.timer(name).is_some_and(|timer| timer.kind == Kind::Standalone)
}

fn is_endless(timer: &Timer) -> bool {
    matches!(&timer.trigger, Trigger::Schedule(Schedule::Cycle(series)) if series.is_endless())
}

/// Whether both versions have this timer in the same place. A `start` timer must be unchanged or,
/// if it has fired and has an end, at least say the same time.
fn survives(name: &str, old: Option<&Workflow>, new: &Workflow, has_fired: bool) -> bool {
    let Some((old, before)) = old.and_then(|old| Some((old, old.timer(name)?))) else {
        return false;
    };
    new.timer(name).is_some_and(|after| match after.kind {
        _ if before.kind != after.kind => false,
        Kind::Start if has_fired && !is_endless(after) => {
            (&before.trigger, &before.from) == (&after.trigger, &after.from)
        }
        Kind::Start => before.same_as(after) && old.zone == new.zone,
        _ => before.activity() == after.activity(),
    })
}
