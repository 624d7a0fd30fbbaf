//! How a new version makes an instance incompatible, and what frees it again.

use foldhash::HashSet;

use super::event::{EventKind, Reason};
use super::instance::{Baseline, Conflict, INSTANCE, Name, Scope};
use super::rejection::Rejection;
use super::state::State;
use super::transition::{Scopes, Transition};
use super::upgrade::{ConflictKind, FoundConflict, Remedy, Upgrade};
use crate::timer::Workflow;

impl Conflict {
    fn kind(&self) -> ConflictKind {
        let by_name = if self.added { ConflictKind::StepAdded } else { ConflictKind::StepRemoved };
        self.mendix.unwrap_or(by_name)
    }
}

impl<'a> Transition<'a, '_> {
    /// Takes the conflicts so far, which each deploy judges again. Gives the rules that apply, and
    /// how the instance stood when it last had none.
    pub fn reopen_conflicts<'u>(
        &mut self,
        old: Option<&'u Workflow>,
    ) -> (Vec<Conflict>, Upgrade<'u>, Baseline)
    where
        'a: 'u,
    {
        let status = self.instance.status.as_mut();
        let taken = status.map(|it| (std::mem::take(&mut it.conflicts), it.baseline.take()));
        let (earlier, kept) = taken.unwrap_or_default();
        let upgrade = match earlier.iter().all(|conflict| conflict.mendix.is_some()) {
            true => Upgrade::new(old, &self.version.workflow),
            false => Upgrade::by_name(old, &self.version.workflow),
        };
        let Some(context) = upgrade.context() else {
            return (earlier, upgrade, Baseline::default());
        };
        let mut kept =
            kept.map_or(Baseline { context: context.into(), ..Baseline::default() }, |it| *it);
        let names: HashSet<&str> = self.instance.visits().map(|(_, it)| it.name.as_str()).collect();
        let whereabouts = names.into_iter().filter_map(|name| {
            kept.whereabouts
                .remove_entry(name)
                .or_else(|| Some((name.into(), upgrade.whereabouts(name)?)))
        });
        let whereabouts = whereabouts.collect();
        (earlier, upgrade, Baseline { whereabouts, ..kept })
    }

    pub fn find_conflicts(
        &mut self,
        upgrade: &Upgrade<'_>,
        earlier: &[Conflict],
        baseline: Baseline,
    ) {
        let known: HashSet<_> = earlier.iter().map(|it| (it.kind(), it.timer.as_str())).collect();
        let found = match upgrade.follows_mendix() {
            _ if self.instance.holds_start_timers() => Vec::new(),
            true => self.conflicts_in_mendix(upgrade, &baseline),
            false => self.conflicts_by_name(upgrade, |name| {
                known.contains(&(ConflictKind::StepAdded, name))
            }),
        };
        if upgrade.follows_mendix() && !found.is_empty() {
            self.instance.status_mut().baseline = Some(Box::new(baseline));
        }
        for (scope, FoundConflict { kind, subject, reason }) in found {
            if !known.contains(&(kind, subject.as_str())) {
                let (workflow, timer) = (upgrade.new.name.as_str(), subject.as_str());
                tracing::warn!(workflow, instance = self.id, timer, "incompatible: {reason}");
                self.emit(scope, EventKind::Incompatible { timer, reason: &reason });
            }
            self.instance.status_mut().conflicts.push(Conflict {
                timer: Name::new(subject.into()),
                added: kind == ConflictKind::StepAdded,
                mendix: upgrade.follows_mendix().then_some(kind),
                reason,
            });
        }
        if !earlier.is_empty() {
            self.carry_on_after(State::Incompatible);
        }
    }

    fn conflicts_by_name(
        &self,
        upgrade: &Upgrade<'_>,
        was_added: impl Fn(&str) -> bool,
    ) -> Vec<(Scope, FoundConflict)> {
        let mut seen = HashSet::default();
        let orphans = self.instance.timers.iter().filter(|it| it.orphaned && seen.insert(&it.name));
        let removed = orphans.filter_map(|it| Some((it.scope, upgrade.removed_step(&it.name)?)));
        let (scopes, names): (Vec<Scope>, Vec<&str>) =
            self.instance.visits().map(|(scope, it)| (scope, it.name.as_str())).unzip();
        let added =
            upgrade.added_steps(&names, |name| upgrade.is_step_added(name) || was_added(name));
        removed
            .chain(added.into_iter().map(|(index, conflict)| (scopes[index], conflict)))
            .collect()
    }

    fn conflicts_in_mendix(
        &self,
        upgrade: &Upgrade<'_>,
        baseline: &Baseline,
    ) -> Vec<(Scope, FoundConflict)> {
        let mut found =
            Vec::from_iter(upgrade.of_instance(&baseline.context).map(|it| (INSTANCE, it)));
        let mut seen = HashSet::default();
        for (scope, activity) in self.instance.visits().filter(|(_, it)| seen.insert(&it.name)) {
            let whereabouts = baseline.whereabouts.get(activity.name.as_str());
            let conflicts =
                whereabouts.into_iter().flat_map(|it| upgrade.at_activity(&activity.name, it));
            found.extend(conflicts.map(|conflict| (scope, conflict)));
        }
        found
    }

    /// Mendix's conflicts for the whole instance, and for the active activities that `picks` takes.
    fn mendix_conflicts(&self, picks: impl Fn(&str) -> bool) -> Vec<&Conflict> {
        let is_active = |name: &Name| self.instance.activities.iter().any(|it| it.name == *name);
        let all = self.instance.status.iter().flat_map(|status| &status.conflicts);
        let applies = |it: &&Conflict| {
            *it.timer == self.instance.workflow() || picks(&it.timer) && is_active(&it.timer)
        };
        all.filter(|it| it.mendix.is_some()).filter(applies).collect()
    }

    /// Rejects what Mendix does not offer for a conflict. A jump concerns just the activity `from`.
    pub fn check_remedy(&self, remedy: Remedy, from: Option<&str>) -> Result<(), Rejection> {
        let conflicts = self.mendix_conflicts(|name| from.is_none_or(|from| from == name));
        match conflicts.into_iter().find(|it| !it.kind().remedies().contains(&remedy)) {
            Some(conflict) => Err(Rejection::NoRemedy { conflict: conflict.reason.clone() }),
            None => Ok(()),
        }
    }

    /// Going on in Mendix aborts the activities whose path is gone.
    pub fn end_removed_paths(&mut self) {
        let conflicts = self.mendix_conflicts(|_| true);
        let is_on_removed_path = |name: &Name| {
            let mut removed = conflicts.iter().filter(|it| it.timer == *name);
            removed.any(|it| it.mendix == Some(ConflictKind::ConcurrentPathRemoved))
        };
        let visits = self.instance.visits().filter(|(_, it)| is_on_removed_path(&it.name));
        let scopes: Scopes = visits.map(|(scope, _)| scope).collect();
        self.end(&scopes, |_| false, Reason::Redeployed);
    }

    /// In Mendix a jump settles the conflicts of the activity that it leaves, once nothing is there.
    pub fn settle_jump(&mut self, from: &str) {
        let is_left = self.instance.activities.iter().all(|it| *it.name != from);
        let Some(status) = self.instance.status.as_mut().filter(|_| is_left) else { return };
        let Some(baseline) = &mut status.baseline else { return };
        baseline.whereabouts.remove(from);
        status.conflicts.retain(|conflict| *conflict.timer != from);
        if status.conflicts.is_empty() {
            status.baseline = None;
        }
    }
}
