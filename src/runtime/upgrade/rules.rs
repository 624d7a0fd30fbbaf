//! What a new version does to an instance, as far as the two versions decide it.

use foldhash::HashMap;
use indexmap::IndexSet;

use super::conflict::ConflictKind;
use super::mendix::{Tree, Whereabouts, waits};
use crate::base::diagnostic::quoted;
use crate::timer::schedule::Schedule;
use crate::timer::{Kind, Timer, Trigger, Workflow};

/// The step from one version of a workflow to the next.
pub(crate) struct Upgrade<'a> {
    pub old: Option<&'a Workflow>,
    pub new: &'a Workflow,
    /// The old and the new model, if Mendix's rules apply.
    trees: Option<[Tree<'a>; 2]>,
}

/// A conflict, and the step or the workflow that it is about.
pub(crate) struct FoundConflict {
    pub kind: ConflictKind,
    pub subject: String,
    pub reason: String,
}

impl FoundConflict {
    fn step_added(step: &str, active: &str) -> Self {
        let cause = format!(
            "the step {} was added before {}, which is active",
            quoted(step),
            quoted(active)
        );
        Self::new(ConflictKind::StepAdded, step, cause)
    }

    fn new(kind: ConflictKind, subject: &str, cause: String) -> Self {
        Self { kind, subject: subject.to_owned(), reason: kind.reason(cause) }
    }
}

impl<'a> Upgrade<'a> {
    pub fn new(old: Option<&'a Workflow>, new: &'a Workflow) -> Self {
        let tree =
            |workflow: &'a Workflow| Some(Tree::new(workflow.model.as_ref()?, &workflow.steps));
        let trees = old.and_then(|old| Some([tree(old)?, tree(new)?]));
        Self { old, new, trees }
    }

    /// With the rules of timer files, whatever the versions were read from.
    pub fn by_name(old: Option<&'a Workflow>, new: &'a Workflow) -> Self {
        Self { old, new, trees: None }
    }

    pub fn follows_mendix(&self) -> bool {
        self.trees.is_some()
    }

    /// What the new version calls a step or a timer of the old. `None` if Mendix's id is gone.
    pub fn new_name<'n>(&self, name: &'n str) -> Option<&'n str>
    where
        'a: 'n,
    {
        let Some([old, new]) = &self.trees else { return Some(name) };
        old.named(name).map_or(Some(name), |activity| Some(&new.find(&activity.id)?.name))
    }

    /// What an old timer goes on as, if it stays in its place. A `start` timer must be unchanged
    /// or, if it has fired and has an end, at least say the same time.
    pub fn successor(&self, before: &Timer, has_fired: bool) -> Option<&'a Timer> {
        let after = self.new.timer(self.new_name(&before.name)?)?;
        let stays = match after.kind {
            _ if before.kind != after.kind => false,
            Kind::Start if has_fired && !is_endless(after) => {
                (&before.trigger, &before.from) == (&after.trigger, &after.from)
            }
            Kind::Start => before.same_as(after) && self.old?.zone == self.new.zone,
            // Mendix makes an event anew when that changes.
            _ if self.follows_mendix() && before.interrupting != after.interrupting => false,
            _ => before.activity().map(|name| self.new_name(name)) == after.activity().map(Some),
        };
        stays.then_some(after)
    }

    /// The old timers that go on, by their new names.
    pub fn predecessors(&self, has_fired: impl Fn(&str) -> bool) -> HashMap<&'a str, &'a Timer> {
        let pair = |before: &'a Timer| {
            Some((self.successor(before, has_fired(&before.name))?.name.as_str(), before))
        };
        self.old.into_iter().flat_map(Workflow::timers).filter_map(pair).collect()
    }

    /// The steps at which an instance of the old version can wait.
    pub fn waiting_places(&self) -> IndexSet<&'a str> {
        let named_in = |workflow: &'a Workflow| {
            workflow.steps.waiting().chain(workflow.timers().iter().filter_map(Timer::activity))
        };
        match (self.old, &self.trees) {
            (None, _) => IndexSet::new(),
            (_, Some([old, _])) => {
                old.model.activities.iter().filter(|it| waits(it)).map(|it| &*it.name).collect()
            }
            (Some(old), None) => {
                // A host may enter an activity that only the next timer file names.
                let unnamed = named_in(self.new).filter(|it| !self.is_step_added(it));
                named_in(old).chain(unnamed.filter(|_| !old.steps.is_complete)).collect()
            }
        }
    }

    pub fn is_step_added(&self, name: &str) -> bool {
        is_step(self.new, name) && !self.old.is_some_and(|old| is_step(old, name))
    }

    /// The conflict of an instance that waits on the standalone timer `name`, if that is gone.
    pub fn removed_step(&self, name: &str) -> Option<FoundConflict> {
        (!is_step(self.new, name)).then(|| {
            let cause =
                format!("the step {} was removed while the instance waits on it", quoted(name));
            FoundConflict::new(ConflictKind::StepRemoved, name, cause)
        })
    }

    /// The conflicts with the standalone timers that `is_added` picks, each with the index of the
    /// first of the `active` steps that has passed it.
    pub fn added_steps(
        &self,
        active: &[&str],
        is_added: impl Fn(&str) -> bool,
    ) -> Vec<(usize, FoundConflict)> {
        let first_after =
            std::cell::LazyCell::new(|| self.new.steps.first_after(active.iter().copied()));
        let steps = self.new.timers().iter().filter(|it| it.kind == Kind::Standalone);
        let conflicts = steps.filter(|step| is_added(&step.name)).filter_map(|step| {
            let index = first_after(&step.name)?;
            Some((index, FoundConflict::step_added(&step.name, active[index])))
        });
        conflicts.collect()
    }

    /// The same for many places: gives the conflicts of an instance that waits at just one.
    pub fn added_steps_at(&self) -> impl Fn(&str) -> Vec<FoundConflict> + use<'a> {
        let names = self.new.timers().iter().map(|timer| timer.name.as_str());
        let added = names.filter(|name| !self.follows_mendix() && self.is_step_added(name));
        let added: Vec<_> = added.map(|name| (name, self.new.steps.leads_from(name))).collect();
        move |place| {
            let passed = added.iter().filter(|(_, leads_to)| leads_to(place));
            passed.map(|(step, _)| FoundConflict::step_added(step, place)).collect()
        }
    }

    /// The entity of the old version's context, under Mendix's rules.
    pub fn context(&self) -> Option<&'a str> {
        self.trees.as_ref().map(|[old, _]| old.model.context.as_str())
    }

    /// Mendix's conflict for every instance whose context is of this entity.
    pub fn of_instance(&self, context: &str) -> Option<FoundConflict> {
        let ([_, new], name) = (self.trees.as_ref()?, self.new.name.as_str());
        let (kind, cause) = if new.model.excluded {
            (
                ConflictKind::WorkflowDefinitionDeleted,
                format!("the app no longer has {}", quoted(name)),
            )
        } else if new.model.context != context {
            let [old, new] = [context, &new.model.context].map(quoted);
            (ConflictKind::ContextEntityReplaced, format!("the context is {new}, and was {old}"))
        } else {
            return None;
        };
        Some(FoundConflict::new(kind, name, cause))
    }

    /// Where an activity stands in the old version, under Mendix's rules and if the model differs.
    pub fn whereabouts(&self, activity: &str) -> Option<Whereabouts> {
        let [old, new] = self.trees.as_ref()?;
        (old.model != new.model).then(|| old.whereabouts(activity))?
    }

    /// What the new version calls the activity that stood there.
    pub fn name_at(&self, whereabouts: &Whereabouts) -> Option<&'a str> {
        Some(&self.trees.as_ref()?[1].find(&whereabouts.id)?.name)
    }

    /// Mendix's conflicts for an instance at an activity that stood there.
    pub fn at_activity(&self, activity: &str, whereabouts: &Whereabouts) -> Vec<FoundConflict> {
        let new = self.trees.iter().map(|[_, new]| new).filter(|new| !new.model.excluded);
        let found = new.flat_map(|new| new.conflicts(activity, whereabouts));
        found.map(|(kind, cause)| FoundConflict::new(kind, activity, cause)).collect()
    }
}

fn is_endless(timer: &Timer) -> bool {
    matches!(&timer.trigger, Trigger::Schedule(Schedule::Cycle(series)) if series.is_endless())
}

pub(crate) fn is_step(workflow: &Workflow, name: &str) -> bool {
    workflow.timer(name).is_some_and(|timer| timer.kind == Kind::Standalone)
}
