//! What people call the workflows, activities and timers of a simulation.

use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;

use crate::base::string::Text;
use crate::timer::Workflow;

/// The latest version of each workflow, with its captions by id.
#[derive(Debug, Default)]
pub(super) struct Captions(IndexMap<Text, (Arc<Workflow>, HashMap<String, String>)>);

impl Captions {
    /// Takes a version in, and tells whether it follows another. What it removes keeps its caption.
    pub fn deploy(&mut self, workflow: &Arc<Workflow>) -> bool {
        let is_known = self.0.contains_key(&workflow.name);
        let entry = self.0.entry(workflow.name.clone());
        let (latest, captions) = entry.or_insert_with(|| (workflow.clone(), HashMap::default()));
        *latest = workflow.clone();
        captions.extend(captions_of(workflow));
        is_known
    }

    pub fn workflows(&self) -> impl ExactSizeIterator<Item = &Arc<Workflow>> {
        self.0.values().map(|(workflow, _)| workflow)
    }

    pub fn workflow(&self, name: &str) -> Option<&Arc<Workflow>> {
        Some(&self.0.get(name)?.0)
    }

    /// The caption of an activity or a timer, if it has one.
    pub fn get(&self, workflow: &str, id: &str) -> Option<&str> {
        self.0.get(workflow)?.1.get(id).map(String::as_str)
    }
}

/// Each caption by its id. One that two things share is followed by the id.
pub(super) fn captions_of(workflow: &Workflow) -> HashMap<String, String> {
    let timers = workflow.timers().iter().map(|it| (it.name.as_str(), it.caption.as_deref()));
    let mut shown = HashMap::<&str, String>::default();
    for (id, caption) in workflow.steps.declared().chain(timers) {
        shown.insert(id, caption.and_then(on_one_line).unwrap_or_else(|| id.to_owned()));
    }
    let mut uses = HashMap::<&str, usize>::default();
    shown.values().for_each(|caption| *uses.entry(caption).or_default() += 1);
    let told_apart = |(&id, caption): (&&str, &String)| match uses[caption.as_str()] {
        1 => (id.to_owned(), caption.clone()),
        _ => (id.to_owned(), format!("{caption} ({id})")),
    };
    shown.iter().filter(|(id, caption)| **id != *caption).map(told_apart).collect()
}

/// A workflow's caption, or else its name.
pub(super) fn title_of(workflow: &Workflow) -> String {
    workflow.caption.as_deref().and_then(on_one_line).unwrap_or_else(|| workflow.name.to_string())
}

/// Modellers break a name into lines so that it fits its shape.
fn on_one_line(caption: &str) -> Option<String> {
    Some(caption.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|it| !it.is_empty())
}
