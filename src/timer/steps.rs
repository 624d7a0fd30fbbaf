//! The order and the nesting of a workflow's steps.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

/// Which step follows which, and which sub-process holds which.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    following: HashMap<CompactString, Vec<CompactString>>,
    parents: HashMap<CompactString, CompactString>,
    /// The event-based gateway that each event follows.
    gateways: HashMap<CompactString, CompactString>,
    /// The steps that a token only passes through, such as an end event.
    passing: HashSet<CompactString>,
    captions: IndexMap<CompactString, Option<String>>,
    /// Whether every step is declared, as in a model. A timer file may name just some.
    pub(crate) is_complete: bool,
}

impl Steps {
    /// How deep sub-processes may nest.
    pub const DEEPEST: usize = 128;

    /// Records that there is such a step.
    pub(crate) fn declare(&mut self, step: &str, caption: Option<String>) {
        let known = self.captions.entry(step.into()).or_default();
        *known = known.take().or(caption);
    }

    /// The steps that were declared, in their order, with their captions.
    pub(crate) fn declared(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.captions.iter().map(|(step, caption)| (step.as_str(), caption.as_deref()))
    }

    /// Records that no instance ever waits at this step.
    pub(crate) fn pass(&mut self, step: &str) {
        self.passing.insert(step.into());
    }

    /// The declared steps at which an instance may wait.
    pub(crate) fn waiting(&self) -> impl Iterator<Item = &str> {
        self.captions.keys().filter(|&step| !self.passing.contains(step)).map(CompactString::as_str)
    }

    /// Records that `to` directly follows `from`.
    pub fn connect(&mut self, from: &str, to: &str) {
        self.following.entry(from.into()).or_default().push(to.into());
    }

    /// Records that `step` lies directly inside `sub_process`, unless that would close a circle.
    pub fn nest(&mut self, step: &str, sub_process: &str) {
        if step != sub_process && !self.is_inside(sub_process, step) {
            self.parents.entry(step.into()).or_insert_with(|| sub_process.into());
        }
    }

    /// Records that `event` is one of those that an event-based gateway waits for.
    pub(crate) fn race(&mut self, event: &str, gateway: &str) {
        self.gateways.entry(event.into()).or_insert_with(|| gateway.into());
    }

    /// The event-based gateway that waits for this event.
    pub(crate) fn gateway_of(&self, event: &str) -> Option<&str> {
        self.gateways.get(event).map(CompactString::as_str)
    }

    /// The sub-processes around a step, the innermost first.
    pub fn around(&self, step: &str) -> impl Iterator<Item = &str> {
        std::iter::successors(self.parents.get(step), |&inner| self.parents.get(inner))
            .map(CompactString::as_str)
            .take(Self::DEEPEST)
    }

    /// Whether a step lies inside a sub-process, at any depth.
    pub fn is_inside(&self, step: &str, sub_process: &str) -> bool {
        self.around(step).any(|outer| outer == sub_process)
    }

    /// Whether some path leads from `earlier` to `later`, also out of and into sub-processes.
    /// It takes time in proportion to the number of steps.
    pub fn comes_before(&self, earlier: &str, later: &str) -> bool {
        self.leads_from(earlier)(later)
    }

    /// Gives a function that tells whether `earlier` comes before a step. The paths are walked
    /// once, however often that is asked.
    pub(crate) fn leads_from<'a>(&'a self, earlier: &'a str) -> impl Fn(&str) -> bool {
        let mut reached = HashSet::default();
        let mut pending: Vec<&str> = self.around(earlier).chain([earlier]).collect();
        while let Some(step) = pending.pop() {
            let next = self.following.get(step).into_iter().flatten();
            pending.extend(next.map(CompactString::as_str).filter(|&next| reached.insert(next)));
        }
        move |later| {
            earlier != later && self.around(later).chain([later]).any(|it| reached.contains(it))
        }
    }

    /// Gives a function that finds the index of the first of `steps` that a step comes before.
    /// The paths are walked once, backwards, however often that is asked.
    pub(crate) fn first_after<'a>(
        &'a self,
        steps: impl IntoIterator<Item = &'a str>,
    ) -> impl Fn(&str) -> Option<usize> {
        let mut preceding = HashMap::<&str, Vec<&str>>::default();
        for (from, next) in &self.following {
            next.iter().for_each(|to| preceding.entry(to).or_default().push(from));
        }
        // Two are kept for each step, since on a loop the first may be that step itself.
        let mut leads_to = HashMap::<&str, Vec<(usize, &str)>>::default();
        for (index, later) in steps.into_iter().enumerate() {
            let mut pending: Vec<&str> = self.around(later).chain([later]).collect();
            while let Some(step) = pending.pop() {
                for &earlier in preceding.get(step).into_iter().flatten() {
                    let known = leads_to.entry(earlier).or_default();
                    if known.len() < 2 && known.iter().all(|&(_, name)| name != later) {
                        known.push((index, later));
                        pending.push(earlier);
                    }
                }
            }
        }
        move |earlier| {
            let known = self.around(earlier).chain([earlier]).filter_map(|it| leads_to.get(it));
            known.flatten().filter(|(_, later)| *later != earlier).map(|&(index, _)| index).min()
        }
    }

    /// Forgets the connections that lead back to a step already passed on the way from `starts`,
    /// so that a step on a loop's way back does not count as coming before the loop.
    pub(crate) fn open_loops<'a>(&mut self, starts: impl IntoIterator<Item = &'a str>) {
        let mut unvisited = std::mem::take(&mut self.following);
        let mut on_path = HashSet::default();
        let mut path = Vec::new();
        for start in starts {
            let mut entering = unvisited.remove_entry(start);
            loop {
                if let Some((step, next)) = entering.take() {
                    on_path.insert(step.clone());
                    path.push((step, next.into_iter()));
                }
                let Some((step, next)) = path.last_mut() else { break };
                if let Some(next) = next.find(|next| !on_path.contains(next)) {
                    self.connect(step, &next);
                    entering = unvisited.remove_entry(&next);
                } else {
                    on_path.remove(step);
                    path.pop();
                }
            }
        }
        self.following.extend(unvisited);
    }
}
