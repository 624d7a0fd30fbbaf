//! What has changed between two versions, and what deploying the new one would do.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::Value;

use super::upgrade::{ConflictKind, FoundConflict, Remedy, Upgrade, is_step};
use crate::timer::{Kind, Timer, Workflow};

/// Two versions of one workflow, compared.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct WorkflowDiff {
    /// The workflow, and what has become of it as a whole.
    #[serde(flatten)]
    pub(crate) workflow: Changed,
    /// Whether an instance somewhere in the old version would become incompatible.
    pub(crate) incompatible: bool,
    /// The timers that differ.
    pub(crate) timers: Vec<Changed>,
    /// The other steps that differ.
    pub(crate) steps: Vec<Changed>,
    /// What happens to every instance, wherever it waits.
    pub(crate) everywhere: Consequences,
    /// What happens to an instance at each activity, where anything does.
    pub(crate) activities: Vec<Waiting>,
}

/// A workflow, a timer or a step in both versions, or in one.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Changed {
    /// Its name in the new version, unless it was removed.
    pub name: String,
    pub change: ChangeKind,
    /// The old and the new value of each key that differs.
    pub keys: BTreeMap<String, [Value; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub(crate) enum ChangeKind {
    Added,
    Removed,
    Changed,
    Unchanged,
}

/// An instance that waits at one activity.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Waiting {
    /// Its name in the old version.
    pub activity: String,
    #[serde(flatten)]
    pub consequences: Consequences,
}

/// What a deploy does to an instance.
#[derive(Clone, Debug, Default, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Consequences {
    /// With any of these it becomes incompatible.
    pub conflicts: Vec<ConflictReport>,
    /// The timers that are armed as of the deploy.
    pub armed: Vec<String>,
    /// The timers that are cancelled, by their old names.
    pub cancelled: Vec<String>,
    /// The timers that go on under changed keys.
    pub adapted: Vec<String>,
}

/// Why an instance becomes incompatible.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct ConflictReport {
    pub conflict: ConflictKind,
    /// As in the `incompatible` event.
    pub reason: String,
    /// The commands that free the instance.
    pub remedies: &'static [Remedy],
}

impl From<FoundConflict> for ConflictReport {
    fn from(FoundConflict { kind, reason, .. }: FoundConflict) -> Self {
        Self { conflict: kind, reason, remedies: kind.remedies() }
    }
}

impl Changed {
    fn new(name: &str, change: ChangeKind) -> Self {
        Self { name: name.to_owned(), change, keys: BTreeMap::new() }
    }

    fn compare(&mut self, key: &str, old: impl Serialize, new: impl Serialize) {
        let values = [serde_json::to_value(old), serde_json::to_value(new)];
        let values = values.map(Result::unwrap_or_default);
        if values[0] != values[1] {
            self.keys.insert(key.to_owned(), values);
        }
    }
}

impl Consequences {
    fn is_empty(&self) -> bool {
        let timers = [&self.armed, &self.cancelled, &self.adapted];
        self.conflicts.is_empty() && timers.iter().all(|names| names.is_empty())
    }
}

impl WorkflowDiff {
    /// Compares all the workflows of two files. Mendix's are paired by id, and others by name.
    pub(crate) fn of_files(old: &[Workflow], new: &[Workflow]) -> Vec<Self> {
        fn id(workflow: &Workflow) -> &str {
            workflow.model.as_ref().map_or(&workflow.name, |model| &model.id)
        }
        let by_name: HashMap<&str, _> = old.iter().map(|it| (it.name.as_str(), it)).collect();
        let by_id: HashMap<&str, _> = old.iter().map(|it| (id(it), it)).collect();
        let mut paired = HashSet::default();
        let mut diffs = Vec::from_iter(new.iter().map(|new| {
            let old = by_name.get(new.name.as_str()).or_else(|| by_id.get(id(new))).copied();
            paired.extend(old.map(|old| &old.name));
            Self::new(old, new)
        }));
        diffs.extend(old.iter().filter(|it| !paired.contains(&it.name)).map(Self::of_removed));
        diffs
    }

    /// A Mendix app loses the workflow. Elsewhere its instances go on in the version they have.
    fn of_removed(old: &Workflow) -> Self {
        let mut diff = Self::new(
            Some(old),
            &old.model.as_ref().map_or_else(|| old.clone(), |_| Workflow::deleted(&old.name)),
        );
        diff.workflow = Changed::new(&old.name, ChangeKind::Removed);
        diff
    }

    /// Compares the version that is deployed, if there is one, with the next.
    pub(crate) fn new(old: Option<&Workflow>, new: &Workflow) -> Self {
        let upgrade = Upgrade::new(old, new);
        let comparison = Comparison { kept: upgrade.predecessors(|_| false), upgrade };
        let (timers, steps) = (comparison.timers(), comparison.steps());
        let everywhere = comparison.everywhere();
        let added_before = comparison.upgrade.added_steps_at();
        let places = comparison.upgrade.waiting_places().into_iter();
        let mut activities: Vec<Waiting> =
            places.map(|place| comparison.at(place, added_before(place))).collect();
        activities.retain(|it| !it.consequences.is_empty());

        let mut workflow = Changed::new(&new.name, ChangeKind::Added);
        if let Some(old) = old {
            workflow.compare("name", &old.name, &new.name);
            workflow.compare("zone", old.zone, new.zone);
            let [was, is] = [old, new].map(|it| it.model.as_ref().map(|model| &model.context));
            workflow.compare("context", was, is.filter(|_| !new.is_excluded()).or(was));
            workflow.compare("excluded", old.is_excluded(), new.is_excluded());
            let is_same = workflow.keys.is_empty() && timers.is_empty() && steps.is_empty();
            let is_same = is_same && activities.is_empty();
            workflow.change = if is_same { ChangeKind::Unchanged } else { ChangeKind::Changed };
        }
        let incompatible = !everywhere.conflicts.is_empty()
            || activities.iter().any(|it| !it.consequences.conflicts.is_empty());
        Self { workflow, incompatible, timers, steps, everywhere, activities }
    }
}

struct Comparison<'a> {
    upgrade: Upgrade<'a>,
    /// The old timers that go on, by their new names.
    kept: HashMap<&'a str, &'a Timer>,
}

impl<'a> Comparison<'a> {
    fn timers(&self) -> Vec<Changed> {
        let Upgrade { old, new, .. } = self.upgrade;
        let (mut changes, mut paired) = (Vec::new(), HashSet::default());
        for before in old.into_iter().flat_map(Workflow::timers) {
            match self.upgrade.new_name(&before.name).and_then(|name| new.timer(name)) {
                None => changes.push(Changed::new(&before.name, ChangeKind::Removed)),
                Some(after) => {
                    paired.insert(&after.name);
                    changes.extend(self.compare(before, after));
                }
            }
        }
        let added = new.timers().iter().filter(|timer| !paired.contains(&timer.name));
        changes.extend(added.map(|timer| Changed::new(&timer.name, ChangeKind::Added)));
        changes
    }

    fn compare(&self, before: &Timer, after: &Timer) -> Option<Changed> {
        let mut changed = Changed::new(&after.name, ChangeKind::Changed);
        let (old, new) = (keys(self.upgrade.old?, before), keys(self.upgrade.new, after));
        for key in old.keys().chain(new.keys()) {
            changed.compare(key, old.get(key), new.get(key));
        }
        // With the same keys, its calendar's hours or holidays may still differ.
        (!changed.keys.is_empty() || !before.same_as(after)).then_some(changed)
    }

    fn steps(&self) -> Vec<Changed> {
        let (Some(old), new) = (self.upgrade.old, self.upgrade.new) else { return Vec::new() };
        let others = |it: &'a Workflow| it.steps.waiting().filter(|name| it.timer(name).is_none());
        let mut added: indexmap::IndexSet<&str> = others(new).collect();
        let mut changes = Vec::new();
        for name in others(old).filter(|_| !new.is_excluded()) {
            match self.upgrade.new_name(name).filter(|name| added.swap_remove(name)) {
                None => changes.push(Changed::new(name, ChangeKind::Removed)),
                Some(same) if same == name => {}
                Some(other) => {
                    let mut renamed = Changed::new(other, ChangeKind::Changed);
                    renamed.compare("name", name, other);
                    changes.push(renamed);
                }
            }
        }
        let added = others(new).filter(|name| added.contains(name));
        changes.extend(added.map(|name| Changed::new(name, ChangeKind::Added)));
        changes
    }

    fn everywhere(&self) -> Consequences {
        let (Some(old), new) = (self.upgrade.old, self.upgrade.new) else {
            return Consequences::default();
        };
        let mut all = match new.is_excluded() {
            true => Consequences::default(),
            false => self.of_timers(old.armed_on_start(), new.armed_on_start()),
        };
        let conflict = self.upgrade.context().and_then(|context| self.upgrade.of_instance(context));
        all.conflicts.extend(conflict.filter(|_| !old.is_excluded()).map(Into::into));
        all
    }

    fn at(&self, activity: &str, added_before: Vec<FoundConflict>) -> Waiting {
        let (upgrade, mut consequences) = (&self.upgrade, Consequences::default());
        let armed = upgrade.old.map_or(&[][..], |old| old.armed_on_enter(activity));
        // An activity that Mendix no longer has keeps its timers, for a version that brings it back.
        if let Some(name) = upgrade.new_name(activity) {
            consequences = self.of_timers(armed, upgrade.new.armed_on_enter(name));
        }
        let conflicts = match upgrade.whereabouts(activity) {
            Some(whereabouts) => {
                upgrade.at_activity(upgrade.name_at(&whereabouts).unwrap_or(activity), &whereabouts)
            }
            None => {
                let timers =
                    upgrade.old.iter().flat_map(|old| armed.iter().map(|&at| &old.timers()[at]));
                let steps = timers.filter(|timer| timer.kind == Kind::Standalone);
                let removed = steps.filter_map(|step| upgrade.removed_step(&step.name));
                removed.chain(added_before).collect()
            }
        };
        consequences.conflicts = conflicts.into_iter().map(Into::into).collect();
        Waiting { activity: activity.to_owned(), consequences }
    }

    /// What becomes of the timers that one scope arms in each version.
    fn of_timers(&self, old_places: &[usize], new_places: &[usize]) -> Consequences {
        let (mut all, new) = (Consequences::default(), self.upgrade.new);
        let Some(old) = self.upgrade.old else { return all };
        for before in old_places.iter().map(|&place| &old.timers()[place]) {
            match self.upgrade.successor(before, false) {
                Some(after) if changes_behaviour(before, after) => {
                    all.adapted.push(after.name.to_string())
                }
                None if !is_step(old, &before.name) => all.cancelled.push(before.name.to_string()),
                _ => {}
            }
        }
        let names = new_places.iter().map(|&place| new.timers()[place].name.as_str());
        all.armed.extend(names.filter(|name| !self.kept.contains_key(name)).map(str::to_owned));
        all
    }
}

/// Whether more has changed than what things are called.
fn changes_behaviour(before: &Timer, after: &Timer) -> bool {
    let mut renamed = before.clone();
    (renamed.name, renamed.attached_to) = (after.name.clone(), after.attached_to.clone());
    !renamed.same_as(after)
}

/// A timer's keys as its file states them.
fn keys(workflow: &Workflow, timer: &Timer) -> serde_json::Map<String, Value> {
    let stated = workflow.index_of(&timer.name).and_then(|index| workflow.stated.get(index));
    let mut keys: serde_json::Map<_, _> =
        stated.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
    let [form, text, before, ..] =
        ["type", "text", "before", "outgoing", "overridden"].map(|key| keys.remove(key));
    let key = match form.as_ref().and_then(Value::as_str) {
        _ if before.is_some() => "before",
        Some("duration") => "after",
        Some("cycle") => "cycle",
        _ => "at",
    };
    keys.extend(text.map(|text| (key.to_owned(), text)));
    keys
}
