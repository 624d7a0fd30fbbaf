//! Mendix's conflicts, told from where an activity stood in one version and where it stands in
//! another. Elements are matched by their `PersistentId`, so no name matters.

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::conflict::ConflictKind;
use crate::base::diagnostic::{listed, quoted};
use crate::timer::{ModelActivity, Steps, WorkflowModel};

/// Where an activity stands. An incompatible instance keeps this from the last version that it
/// fitted, since that version may be forgotten before a later one removes the conflict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Whereabouts {
    pub id: String,
    /// The flows around it, the outermost first.
    flows: Vec<EnclosingFlow>,
    /// The ids of the activities that may have run before it.
    passed: Vec<String>,
    /// The ids of those activities' outcomes and boundary events.
    passed_flows: Vec<String>,
}

/// An outcome, a parallel path, or the path of a boundary event or an event sub-process.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct EnclosingFlow {
    /// The id of the activity that it hangs off. An event sub-process has none.
    owner: Option<String>,
    /// An outcome's id, or that of the event which begins it.
    id: String,
    kind: FlowKind,
    /// The ids of all the owner's outcomes.
    outcomes: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum FlowKind {
    Outcome,
    Parallel,
    Event { interrupting: bool, is_timer: bool },
}

impl FlowKind {
    fn is_concurrent(self) -> bool {
        matches!(self, Self::Parallel | Self::Event { interrupting: false, .. })
    }
}

/// One version of a workflow, indexed.
pub(super) struct Tree<'a> {
    pub model: &'a WorkflowModel,
    steps: &'a Steps,
    by_id: HashMap<&'a str, usize>,
    by_name: HashMap<&'a str, usize>,
    /// The event that begins a flow, by the flow's owner and id.
    events: HashMap<(Option<&'a str>, &'a str), &'a ModelActivity>,
}

fn is_event(activity: &ModelActivity) -> bool {
    activity.kind.ends_with("BoundaryEvent") || activity.kind.contains("EventSubProcessStart")
}

/// Whether it does work, rather than only mark where a flow begins, ends or goes on.
fn does_work(activity: &ModelActivity) -> bool {
    const MARKS: [&str; 4] = ["Start", "End", "Merge", "JumpTo"];
    !is_event(activity) && !MARKS.iter().any(|mark| activity.kind.starts_with(mark))
}

/// Whether an instance can be found there when a version is deployed.
pub(super) fn waits(activity: &ModelActivity) -> bool {
    does_work(activity) && !activity.kind.contains("Split")
}

impl<'a> Tree<'a> {
    pub fn new(model: &'a WorkflowModel, steps: &'a Steps) -> Self {
        let all = || model.activities.iter();
        let events = all().filter(|it| is_event(it));
        Self {
            model,
            steps,
            by_id: all().map(|it| it.id.as_str()).zip(0..).collect(),
            by_name: all().map(|it| it.name.as_str()).zip(0..).collect(),
            events: events.map(|it| ((it.parent.as_deref(), it.flow.as_str()), it)).collect(),
        }
    }

    /// In a model from before `PersistentId`, an id is a name.
    fn index_of(&self, id: &str) -> Option<usize> {
        self.by_id.get(id).or_else(|| self.by_name.get(id)).copied()
    }

    pub fn find(&self, id: &str) -> Option<&'a ModelActivity> {
        Some(&self.model.activities[self.index_of(id)?])
    }

    pub fn named(&self, name: &str) -> Option<&'a ModelActivity> {
        Some(&self.model.activities[*self.by_name.get(name)?])
    }

    /// An activity and those that it hangs off, the outermost first.
    fn lineage(&self, activity: &'a ModelActivity) -> Vec<&'a ModelActivity> {
        let parent = |it: &&ModelActivity| self.find(it.parent.as_deref()?);
        let lineage = std::iter::successors(Some(activity), parent).take(Steps::DEEPEST);
        let mut lineage: Vec<_> = lineage.collect();
        lineage.reverse();
        lineage
    }

    /// The flow that an activity lies in directly, unless that is the main one.
    fn flow_of(&self, activity: &'a ModelActivity) -> Option<EnclosingFlow> {
        let owner = activity.parent.clone();
        if let Some(event) = self.events.get(&(activity.parent.as_deref(), activity.flow.as_str()))
        {
            let (interrupting, is_timer) = (event.interrupting, event.kind.contains("Timer"));
            let kind = FlowKind::Event { interrupting, is_timer };
            return Some(EnclosingFlow { owner, id: event.id.clone(), kind, outcomes: Vec::new() });
        }
        let parent = self.find(owner.as_deref()?)?;
        let is_split = parent.kind == "ParallelSplitActivity";
        let kind = if is_split { FlowKind::Parallel } else { FlowKind::Outcome };
        Some(EnclosingFlow {
            owner,
            id: activity.flow.clone(),
            kind,
            outcomes: parent.outcomes.clone(),
        })
    }

    fn flows_around(&self, activity: &'a ModelActivity) -> Vec<EnclosingFlow> {
        self.lineage(activity).into_iter().filter_map(|it| self.flow_of(it)).collect()
    }

    /// Whether one run can pass both in turn: they do not lie in two flows of one activity.
    fn are_in_line(&self, one: &'a ModelActivity, other: &'a ModelActivity) -> bool {
        let mut pairs = self.lineage(one).into_iter().zip(self.lineage(other));
        pairs.find(|(one, other)| one.id != other.id).is_none_or(|(a, b)| a.flow == b.flow)
    }

    /// The activities that may have run before one.
    fn before(&self, activity: &'a ModelActivity) -> Vec<&'a ModelActivity> {
        let leads_here = self.steps.first_after([activity.name.as_str()]);
        let earlier = self.model.activities.iter().take_while(|it| it.id != activity.id);
        let may_run = |it: &&'a ModelActivity| {
            does_work(it) && leads_here(&it.name).is_some() && self.are_in_line(it, activity)
        };
        earlier.filter(may_run).collect()
    }

    pub fn whereabouts(&self, name: &str) -> Option<Whereabouts> {
        let activity = self.named(name)?;
        let before = self.before(activity);
        let passed: HashSet<&str> = before.iter().map(|it| it.id.as_str()).collect();
        let is_passed =
            |it: &&ModelActivity| it.parent.as_deref().is_some_and(|it| passed.contains(it));
        let events = self.model.activities.iter().filter(|it| is_event(it)).filter(is_passed);
        let outcomes = before.iter().flat_map(|it| it.outcomes.iter().map(|id| key(&it.id, id)));
        Some(Whereabouts {
            id: activity.id.clone(),
            flows: self.flows_around(activity),
            passed: before.iter().map(|it| it.id.clone()).collect(),
            passed_flows: outcomes.chain(events.map(|it| it.id.clone())).collect(),
        })
    }

    /// What an earlier version's flow is in this one. An outcome that has no id of its own goes by
    /// its value, and once that has changed, by its place.
    fn successor(&self, flow: &EnclosingFlow, id: &str) -> Option<EnclosingFlow> {
        if let FlowKind::Event { .. } = flow.kind {
            return self.flow_of(self.find(id).filter(|it| is_event(it))?);
        }
        let owner = self.find(flow.owner.as_deref()?)?;
        let in_its_place = || {
            let other = owner.outcomes.get(flow.outcomes.iter().position(|it| it == id)?)?;
            let has_id = id.len() == 32 && id.bytes().all(|byte| byte.is_ascii_hexdigit());
            (!has_id && !flow.outcomes.contains(other)).then_some(other)
        };
        let id = owner.outcomes.iter().find(|it| *it == id).or_else(in_its_place)?.clone();
        let outcomes = owner.outcomes.clone();
        Some(EnclosingFlow { owner: Some(owner.id.clone()), id, kind: flow.kind, outcomes })
    }

    /// The conflicts of an instance at the activity `name`, which stood elsewhere, with their causes.
    pub fn conflicts(&self, name: &str, was: &Whereabouts) -> Vec<(ConflictKind, String)> {
        let name = quoted(name);
        let current = self.find(&was.id);
        let flows = current.map(|it| self.flows_around(it)).unwrap_or_default();
        if let Some((kind, cause)) = self.lost_flow(was, current.is_some(), &flows) {
            return vec![(kind, format!("{name} {cause}"))];
        }
        let Some(current) = current else {
            return vec![(ConflictKind::CurrentActivityRemoved, format!("{name} was removed"))];
        };
        let mut found = Vec::new();
        for flow in &was.flows {
            let Some(owner) = flow.owner.as_deref().and_then(|id| self.find(id)) else { continue };
            let is_other = |now: &EnclosingFlow| {
                now.owner.as_ref() == Some(&owner.id)
                    && self.successor(flow, &flow.id).is_none_or(|same| same.id != now.id)
            };
            let kept = flow.outcomes.iter().filter(|id| self.successor(flow, id).is_some());
            let owner_name = quoted(&owner.name);
            match flow.kind {
                FlowKind::Parallel if kept.count() < owner.outcomes.len() => found.push((
                    ConflictKind::ParallelPathIntroduced,
                    format!("{owner_name} has a new path beside that of {name}"),
                )),
                FlowKind::Outcome if flows.iter().any(is_other) => found.push((
                    ConflictKind::SelectedOutcomeReplaced,
                    format!("{name} now follows another outcome of {owner_name}"),
                )),
                _ => {}
            }
        }
        found.extend(self.reordered(&name, current, was));
        found
    }

    /// How the activity has lost a flow that ran beside others, or has come into one.
    fn lost_flow(
        &self,
        was: &Whereabouts,
        exists: bool,
        flows: &[EnclosingFlow],
    ) -> Option<(ConflictKind, &'static str)> {
        use ConflictKind::*;
        use FlowKind::{Event, Outcome, Parallel};

        const MOVED: (ConflictKind, &str) =
            (CurrentActivityMovedOutOfPath, "is no longer on its path");
        let mut kept = Vec::new();
        for flow in &was.flows {
            let has_owner = flow.owner.as_deref().is_some_and(|id| self.find(id).is_some());
            let now = self.successor(flow, &flow.id);
            let conflict = match (flow.kind, now.as_ref().map(|now| now.kind)) {
                (Parallel, _) if !has_owner => {
                    (CurrentParallelSplitRemoved, "was in a parallel split that was removed")
                }
                (Event { interrupting: true, .. }, Some(Event { interrupting: false, .. })) => {
                    (CurrentActivityRemoved, "follows an event that no longer interrupts")
                }
                (Outcome | Event { interrupting: true, .. }, _) => continue,
                (_, Some(Event { interrupting: true, .. })) => {
                    (ConcurrentPathRemoved, "follows an event that now interrupts")
                }
                (_, None) if !exists => (ConcurrentPathRemoved, "was on a path that was removed"),
                _ if !exists => continue,
                (kind, now_kind) if now_kind != Some(kind) => MOVED,
                _ if now.as_ref().is_some_and(|now| flows.contains(now)) => {
                    kept.extend(now);
                    continue;
                }
                _ => MOVED,
            };
            return Some(conflict);
        }
        let entered = flows.iter().find(|it| it.kind.is_concurrent() && !kept.contains(it))?;
        let is_split = entered.kind == Parallel;
        Some(if is_split {
            (ParallelSplitIntroduced, "now lies in a parallel split")
        } else {
            MOVED
        })
    }

    /// What an instance has passed without running it, and what it has run and would run again.
    fn reordered(
        &self,
        name: &str,
        current: &'a ModelActivity,
        was: &Whereabouts,
    ) -> impl Iterator<Item = (ConflictKind, String)> {
        let passed: HashSet<usize> = was.passed.iter().filter_map(|id| self.index_of(id)).collect();
        let passed_flows: HashSet<&str> = was.passed_flows.iter().map(String::as_str).collect();
        let own = self.flows_around(current);
        // No instance can have taken an outcome or a boundary event that is new.
        let may_be_taken = |flow: &EnclosingFlow| match (flow.kind, &flow.owner) {
            (FlowKind::Parallel, _) => true,
            _ if own.contains(flow) => true,
            (FlowKind::Outcome, Some(owner)) => passed_flows.contains(&*key(owner, &flow.id)),
            _ => passed_flows.contains(flow.id.as_str()),
        };
        let mut skipped = self.before(current);
        skipped.retain(|it| {
            self.index_of(&it.id).is_some_and(|index| !passed.contains(&index))
                && self.flows_around(it).iter().all(may_be_taken)
        });
        let all = self.model.activities.iter().enumerate();
        let again = (all.skip_while(|(_, it)| it.id != current.id))
            .filter(|(index, it)| passed.contains(index) && self.are_in_line(it, current));
        let again: Vec<_> = again.map(|(_, it)| it).collect();
        [
            (ConflictKind::ActivitiesIntroduced, skipped, "will have skipped"),
            (ConflictKind::ExecutedActivitiesMoved, again, "will repeat"),
        ]
        .map(|(kind, activities, verb)| {
            let names = listed(activities.iter().map(|it| it.name.as_str()));
            (!activities.is_empty())
                .then(|| (kind, format!("an instance at {name} {verb} {names}")))
        })
        .into_iter()
        .flatten()
    }
}

/// Outcomes that go by their values are alike in many activities.
fn key(owner: &str, outcome: &str) -> String {
    format!("{owner}/{outcome}")
}
