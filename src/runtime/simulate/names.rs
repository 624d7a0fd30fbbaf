//! The names that a scenario can use, and its typos among them.
//!
//! The runtime takes any activity and any context key, as a host has many that no timer cares
//! about. So a typo is no error there: the timer just never fires.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};

use super::captions::captions_of;
use super::codes::{UNKNOWN_ACTIVITY, UNREAD_KEY};
use super::reads::{WORKFLOW_CONTEXT, reads};
use super::simulation::{DISABLE, SERVER_ONLY};
use super::words::{JsonWord, escaped, words};
use crate::base::diagnostic::{Diagnostic, did_you_mean, hint, nearest, quoted};
use crate::runtime::request::{COMMON_KEYS, FORMS};
use crate::timer::{Timer, Workflow};

/// A name is compared with this many others at most.
const MOST_COMPARED: usize = 10_000;

/// The names in every version of every workflow so far.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownNames {
    workflows: IndexMap<String, WorkflowNames>,
    /// The context keys that timers read, by the path to their object.
    keys: HashMap<String, IndexSet<String>>,
    /// Keys that were given beside the one that they are close to, each after its path.
    unread: HashSet<(String, String)>,
}

#[derive(Clone, Debug, Default)]
struct WorkflowNames {
    activities: IndexSet<String>,
    timers: IndexSet<String>,
    captions: HashMap<String, String>,
    has_every_activity: bool,
}

/// A name that no version so far knows, and the warning that it draws unless a later one does.
pub(super) struct UnknownName {
    /// The workflow of an activity, or the path to a key's object.
    scope: String,
    name: String,
    pub diagnostic: Diagnostic,
}

impl KnownNames {
    pub fn of(workflows: &[Workflow]) -> Self {
        let mut names = Self::default();
        workflows.iter().for_each(|workflow| names.add(workflow));
        names
    }

    pub fn add(&mut self, workflow: &Workflow) {
        let names = self.workflows.entry(workflow.name.to_string()).or_default();
        let steps = workflow.steps.declared().map(|(step, _)| step);
        let hosts = workflow.timers().iter().filter_map(Timer::activity);
        names.activities.extend(hosts.chain(steps).map(str::to_owned));
        names.timers.extend(workflow.timers().iter().map(|timer| timer.name.to_string()));
        names.captions.extend(captions_of(workflow));
        names.has_every_activity = workflow.steps.is_complete;
        for path in workflow.timers().iter().flat_map(reads).flatten() {
            for (depth, key) in path.iter().enumerate() {
                self.keys.entry(path[..depth].join("/")).or_default().insert(key.clone());
            }
        }
    }

    /// What may stand in the place of a word of a command, each with its caption.
    pub fn choices(&self, line: &str, word: &JsonWord<'_>) -> Vec<(&str, Option<&str>)> {
        let plain = |name| (name, None);
        let is_playable = |word: &&str| !SERVER_ONLY.contains(word);
        let of_workflows = |pick: fn(&WorkflowNames) -> &IndexSet<String>| {
            let all = self.workflows.values().flat_map(|names| {
                let captioned = |id: &String| names.captions.get(id).map(String::as_str);
                pick(names).iter().map(move |id| (id.as_str(), captioned(id)))
            });
            all.collect()
        };
        match (word.is_key, &word.path[..]) {
            (true, []) => {
                let verb = words(line).find(|word| word.value_of() == Some("do"));
                let form =
                    FORMS.iter().find(|form| verb.as_ref().is_some_and(|it| it.raw == form.0));
                let own = form.map_or(&[][..], |form| form.1);
                let (first, rest) = COMMON_KEYS.split_at(3);
                [first, own, rest].concat().into_iter().filter(is_playable).map(plain).collect()
            }
            (true, ["context", path @ ..]) => self.keys_in(&path.join("/")).map(plain).collect(),
            (false, ["do"]) => FORMS
                .iter()
                .map(|form| form.0)
                .filter(is_playable)
                .chain([DISABLE])
                .map(plain)
                .collect(),
            (false, ["workflow"]) => self.workflows.keys().map(|name| plain(name)).collect(),
            (false, ["activity" | "from" | "to"]) => of_workflows(|names| &names.activities),
            (false, ["timer"]) => of_workflows(|names| &names.timers),
            _ => Vec::new(),
        }
    }

    /// The warnings for a context that stands by itself.
    pub fn check_context(&self, json: &str) -> Vec<Diagnostic> {
        let given: Vec<_> = words(json).filter(|word| word.is_key).collect();
        let unknown_names = given.iter().filter_map(|word| self.check_key(word, 0, &given));
        unknown_names
            .filter(|(_, is_beside)| !is_beside)
            .map(|(unknown, _)| unknown.diagnostic)
            .collect()
    }

    /// Whether a word names an activity that the instance's workflow does not seem to have.
    pub(super) fn check_activity(
        &self,
        word: &JsonWord<'_>,
        workflow: &str,
    ) -> Option<UnknownName> {
        let (names, name) = (self.workflows.get(workflow)?, word.text());
        if names.activities.contains(&*name) {
            return None;
        }
        let known = names.activities.iter().take(MOST_COMPARED).map(String::as_str);
        let has_caption = |id: &&str| names.captions.get(*id).is_some_and(|it| *it == name);
        let meant = known.clone().find(has_caption).or_else(|| typo_for(&name, known.clone()));
        let (message, help) = if names.has_every_activity {
            let help = meant.map_or_else(|| hint(&name, known), did_you_mean);
            (format!("{} has no activity {}", quoted(workflow), quoted(&name)), help)
        } else {
            let help = format!("{} If not, list it in `paths`", did_you_mean(meant?));
            (format!("no timer waits on the activity {}", quoted(&name)), help)
        };
        let diagnostic = Diagnostic::new(&UNKNOWN_ACTIVITY, word.inner, message, help);
        let diagnostic = meant.map(escaped).into_iter().fold(diagnostic, Diagnostic::replace_with);
        Some(UnknownName { scope: workflow.to_owned(), name: name.into_owned(), diagnostic })
    }

    /// Whether a key, `depth` levels above which the context begins, is close to one that is read.
    /// The flag tells whether that one is `given` beside it, which shows that they are two things.
    pub(super) fn check_key(
        &self,
        word: &JsonWord<'_>,
        depth: usize,
        given: &[JsonWord<'_>],
    ) -> Option<(UnknownName, bool)> {
        let (scope, name) = (word.path[depth..].join("/"), word.text());
        if self.reads(&scope, &name) {
            return None;
        }
        let message = format!("no timer reads the key {}", quoted(&name));
        let unread = Diagnostic::new(&UNREAD_KEY, word.inner, message, "");
        let (meant, diagnostic) = match typo_for(&name, self.keys_in(&scope).take(MOST_COMPARED)) {
            Some(meant) => (meant, unread.suggest(Some(meant))),
            None if scope.is_empty() && self.reads(WORKFLOW_CONTEXT, &name) => {
                let help = format!("put it inside `\"{WORKFLOW_CONTEXT}\": {{ }}`");
                (WORKFLOW_CONTEXT, Diagnostic { help, ..unread })
            }
            None => return None,
        };
        let unknown = UnknownName { scope, name: name.into_owned(), diagnostic };
        let is_beside = given.iter().any(|other| other.raw == meant && other.path == word.path);
        Some((unknown, is_beside))
    }

    /// Takes a key as a name in its own right from now on.
    pub(super) fn accept_key(&mut self, unknown: UnknownName) {
        self.unread.insert((unknown.scope, unknown.name));
    }

    pub(super) fn knows(&self, UnknownName { scope, name, diagnostic }: &UnknownName) -> bool {
        if *diagnostic.code == UNREAD_KEY {
            return self.reads(scope, name) || self.unread.contains(&(scope.clone(), name.clone()));
        }
        self.workflows.get(scope).is_some_and(|names| names.activities.contains(name))
    }

    fn reads(&self, path: &str, key: &str) -> bool {
        self.keys.get(path).is_some_and(|keys| keys.contains(key))
    }

    fn keys_in(&self, path: &str) -> impl Iterator<Item = &str> + Clone + use<'_> {
        self.keys.get(path).into_iter().flatten().map(String::as_str)
    }
}

/// The name that differs in case and punctuation alone, or else by one letter. This is stricter
/// than [`nearest`] since unknown names are mostly right: `task2` is no typo for `task1`.
fn typo_for<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Option<&'a str> {
    let letters = |name: &str| name.to_lowercase().replace(|it: char| !it.is_alphanumeric(), "");
    let digits = |name: &str| name.replace(|it: char| !it.is_numeric(), "");
    let own = letters(name);
    let is_close = |other: &&str| {
        own.chars().count() > 3
            && digits(other) == digits(name)
            && strsim::osa_distance(&letters(other), &own) == 1
    };
    let same =
        known.clone().find(|other| other.len().abs_diff(name.len()) < 8 && letters(other) == own);
    same.or_else(|| nearest(name, known).filter(is_close))
}
