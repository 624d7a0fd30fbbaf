//! How an instance moves to the next version of its workflow.

use foldhash::{HashMap, HashSet};

use super::event::Reason;
use super::instance::{Armed, Baseline, INSTANCE, Name, Phase, Scope, Tracked};
use super::review::Change;
use super::series::{cycle_in, move_to_next_slot, series_of};
use super::transition::{Failure, Transition};
use super::upgrade::{Upgrade, is_step};
use crate::base::time::Zone;
use crate::timer::{Kind, Timer, Workflow};

impl<'a> Transition<'a, '_> {
    /// Moves from the version `old` to this one. A holder of start timers begins with none.
    pub fn migrate(&mut self, old: Option<&Workflow>) {
        let new = &*self.version.workflow;
        self.instance.workflow = self.version.label.clone();
        let fired_starts: HashSet<_> = (self.instance.timers.iter())
            .filter(|armed| self.instance.holds_start_timers() && armed.has_fired())
            .map(|armed| armed.name.as_str().to_owned())
            .collect();
        let (earlier, upgrade, mut baseline) = self.reopen_conflicts(old);
        let kept = upgrade.predecessors(|name| fired_starts.contains(name));
        let new_names: HashMap<&str, &str> =
            kept.iter().map(|(&name, before)| (before.name.as_str(), name)).collect();
        let lost = self.lost_scopes(&upgrade, &baseline);
        self.drop_timers(&upgrade, &lost, |name| new_names.contains_key(name));
        if upgrade.follows_mendix() {
            self.rename(&upgrade, &new_names, &mut baseline);
        }
        self.restore_orphans(&upgrade, &lost);
        self.instance.timers.sort_by_cached_key(|armed| new.index_of(&armed.name));

        let old_zone = self.instance.zone().or(old.and_then(|old| old.zone)).unwrap_or_default();
        for index in 0..self.instance.timers.len() {
            let Some(timer) = self.definition(index) else { continue };
            let before = kept.get(timer.name.as_str()).copied();
            // Other settings may give a tracked expression another result, in the same words.
            if before.is_none_or(|before| !before.same_as(timer))
                || timer.track
                || timer.has_calendar() && old_zone != self.zone()
                || self.instance.holds_start_timers() && self.instance.timers[index].retry
            {
                self.adapt(index, before, old_zone, timer);
            }
        }
        self.arm_added(&lost, |name| kept.contains_key(name), |name| fired_starts.contains(name));
        self.find_conflicts(&upgrade, &earlier, baseline);
    }

    /// The scopes that a Mendix workflow no longer has, whatever now bears their names.
    fn lost_scopes(&self, upgrade: &Upgrade<'_>, baseline: &Baseline) -> HashSet<Scope> {
        let is_excluded = upgrade.follows_mendix() && upgrade.new.is_excluded();
        let lost = self.instance.visits().filter(|(_, activity)| {
            let whereabouts = baseline.whereabouts.get(activity.name.as_str());
            is_excluded || whereabouts.is_some_and(|it| upgrade.name_at(it).is_none())
        });
        lost.map(|(scope, _)| scope).chain(is_excluded.then_some(INSTANCE)).collect()
    }

    /// Ends the timers that do not go on. Those of a step that is gone outlast it as orphans.
    fn drop_timers(
        &mut self,
        upgrade: &Upgrade<'_>,
        lost: &HashSet<Scope>,
        goes_on: impl Fn(&str) -> bool,
    ) {
        let is_holder = self.instance.holds_start_timers();
        for index in 0..self.instance.timers.len() {
            let armed = &mut self.instance.timers[index];
            let was_step = upgrade.old.is_some_and(|old| is_step(old, &armed.name));
            let is_lost = lost.contains(&armed.scope) || was_step && !goes_on(&armed.name);
            armed.orphaned |= is_lost && !armed.retired && !is_holder;
            if armed.has_definition() && armed.has_fired() && !is_holder && !goes_on(&armed.name) {
                armed.retired = true;
                let name = armed.name.clone();
                self.put_to_sleep(index, &name, Reason::Redeployed);
            }
        }
        self.end(&[], |armed| armed.has_definition() && !goes_on(&armed.name), Reason::Redeployed);
    }

    /// Gives Mendix's activities and timers the names that they now have.
    fn rename(
        &mut self,
        upgrade: &Upgrade<'_>,
        timers: &HashMap<&str, &str>,
        baseline: &mut Baseline,
    ) {
        let activity = |name: &str| upgrade.name_at(baseline.whereabouts.get(name)?);
        let rename = |name: &mut Name, new: Option<&str>| {
            if let Some(new) = new.filter(|new| *new != name.as_str()) {
                *name = Name::new(new.into());
            }
        };
        for armed in &mut self.instance.timers {
            let own = timers.get(armed.name.as_str()).filter(|_| armed.has_definition());
            let new = own.copied().or_else(|| activity(&armed.name));
            rename(&mut armed.name, new);
        }
        for visit in &mut self.instance.activities {
            let new = activity(&visit.name);
            rename(&mut visit.name, new);
        }
        let whereabouts = std::mem::take(&mut baseline.whereabouts).into_iter();
        let renamed =
            whereabouts.map(|(name, it)| (upgrade.name_at(&it).map_or(name, Into::into), it));
        baseline.whereabouts = renamed.collect();
    }

    /// Wakes the orphans whose step is back. In Mendix it may be back without them.
    fn restore_orphans(&mut self, upgrade: &Upgrade<'_>, lost: &HashSet<Scope>) {
        let (new, follows_mendix) = (upgrade.new, upgrade.follows_mendix());
        let is_back = |armed: &Armed| match follows_mendix {
            true => !lost.contains(&armed.scope),
            false => is_step(new, &armed.name),
        };
        let is_gone =
            |armed: &Armed| armed.orphaned && is_back(armed) && new.timer(&armed.name).is_none();
        self.end(&[], is_gone, Reason::Redeployed);
        for armed in &mut self.instance.timers {
            armed.orphaned &= !is_back(armed);
        }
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

    fn arm_added(
        &mut self,
        lost: &HashSet<Scope>,
        is_kept: impl Fn(&str) -> bool,
        has_fired: impl Fn(&str) -> bool,
    ) {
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
        added
            .retain(|(place, scope)| !is_kept(&new.timers()[*place].name) && !lost.contains(scope));
        // A timer with `of` joins the other's clock, which must be there first.
        added.sort_by_key(|&(place, _)| new.timers()[place].of.is_some());
        for (place, scope) in added {
            let timer = &new.timers()[place];
            // No event could tell it from the removed step, whose visit must end or come back.
            let is_namesake =
                |it: &Armed| it.orphaned && it.scope == scope && *it.name == *timer.name;
            if self.instance.timers.iter().any(is_namesake) {
                continue;
            }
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
}
