//! How an instance moves to the next version of its workflow.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::arming::cycle_in;
use super::firing::series_of;
use super::instance::{Armed, Conflict, INSTANCE, Scope};
use super::turn::{Failure, Turn};
use super::{EventKind, Phase, Reason, State};
use crate::base::diagnostic::quoted;
use crate::timer::{Kind, Timer, Workflow};

impl<'a> Turn<'a, '_> {
    /// Moves from the version `old` to this turn's. A holder of start timers begins with none.
    pub fn migrate(&mut self, old: Option<&Workflow>) {
        let new = &*self.version.workflow;
        self.instance.workflow = self.version.label.clone();
        let is_kept = |name: &str| survives(name, old, new);

        // A step outlasts its removal, and an orphan may get its step back.
        for armed in &mut self.instance.timers {
            armed.orphaned |= old.is_some_and(|old| is_standalone(old, &armed.name));
        }
        self.end(&[], |armed| !armed.orphaned && !is_kept(&armed.name), Reason::Redeployed);
        for armed in &mut self.instance.timers {
            armed.orphaned &= !is_standalone(new, &armed.name);
        }
        self.instance.timers.sort_by_cached_key(|armed| new.index_of(&armed.name));

        for index in 0..self.instance.timers.len() {
            let Some(timer) = self.definition(index) else { continue };
            let before = old.and_then(|old| old.timer(&timer.name));
            if self.instance.holds_start_timers() && self.instance.timers[index].retry {
                self.review(index, timer);
            } else if before.is_none_or(|before| !before.same_as(timer)) {
                self.adapt(index, before, timer);
            }
        }
        self.arm_added(is_kept);
        self.find_conflicts(old);
    }

    /// Lets a changed timer keep its due time and its count, and follow the new rules from there.
    fn adapt(&mut self, index: usize, before: Option<&Timer>, timer: &'a Timer) {
        let armed = &mut self.instance.timers[index];
        match armed.phase {
            Phase::Unarmed => return,
            Phase::Empty if !timer.track => armed.phase = Phase::Unarmed,
            _ => {}
        }
        let must_retry = armed.retry;
        let outcome = self.follow_until(index, timer).and_then(|is_armed| {
            if is_armed {
                self.adopt_schedule(index, before, timer)?;
                self.follow_pause_while(index, timer)?;
            }
            Ok(())
        });
        self.settle(index, &timer.name, outcome);
        self.instance.timers[index].retry |= must_retry;
    }

    fn adopt_schedule(
        &mut self,
        index: usize,
        before: Option<&Timer>,
        timer: &'a Timer,
    ) -> Result<(), Failure> {
        let armed = &mut self.instance.timers[index];
        let old_series = before.and_then(|before| series_of(before, armed)).cloned();
        let tracked = armed.tracked().filter(|_| timer.track);
        if let Some(progress) = &mut armed.progress {
            progress.tracked = tracked;
        }
        if before.is_none_or(|before| before.trigger != timer.trigger) {
            let cycle = cycle_in(self.resolve(index, timer, self.now)?);
            self.instance.timers[index].progress_mut().cycle = cycle;
        }
        let armed = &mut self.instance.timers[index];
        if series_of(timer, armed) != old_series.as_ref() {
            armed.progress_mut().position = None;
        }
        if timer.track && tracked.is_none() {
            let origin = self.origin(index, timer, self.now, self.zone())?;
            self.instance.timers[index].progress_mut().tracked = Some(origin);
        }
        Ok(())
    }

    fn arm_added(&mut self, is_kept: impl Fn(&str) -> bool) {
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
        for (place, scope) in added {
            let name = &new.timers()[place].name;
            let is_back =
                |armed: &Armed| armed.scope == scope && *armed.name == *name && !armed.orphaned;
            if !is_kept(name) && !self.instance.timers.iter().any(is_back) {
                self.add_timer(place, scope);
            }
        }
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

/// Whether both versions have this timer in the same place. A `start` timer must be unchanged.
fn survives(name: &str, old: Option<&Workflow>, new: &Workflow) -> bool {
    let Some((old, before)) = old.and_then(|old| Some((old, old.timer(name)?))) else {
        return false;
    };
    new.timer(name).is_some_and(|after| match after.kind {
        Kind::Start => before.same_as(after) && old.zone == new.zone,
        kind => before.kind == kind && before.activity() == after.activity(),
    })
}
