//! Which completions match what has been typed, and in what order.

use super::{Completion, Completions};
use crate::base::diagnostic::Span;

/// How well a candidate's type suits its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    Exact,
    /// It may lead to the right type, as an object does through a member.
    Possible,
    Wrong,
}

/// How the typed letters occur in a label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MatchKind {
    Prefix,
    Inside,
    /// In order and from the first letter, with others between.
    Scattered,
}

/// Collects the candidates that match what has been typed.
pub(super) struct Ranking {
    typed: String,
    found: Vec<((bool, Fit, MatchKind), Completion)>,
}

/// A name in lower case, without its sigil.
fn bare(name: &str) -> String {
    name.trim_start_matches(['$', '@', '[', '%', '{', ' ']).to_lowercase()
}

impl Ranking {
    pub fn new(typed: &str) -> Self {
        Self { typed: bare(typed), found: Vec::new() }
    }

    /// Adds what `make` gives, calling it only if the label matches.
    pub fn offer(&mut self, label: &str, make: impl FnOnce() -> Option<(Completion, Fit)>) {
        if let Some(match_kind) = self.match_kind(&bare(label))
            && let Some((item, fit)) = make()
        {
            self.found.push(((match_kind != MatchKind::Prefix, fit, match_kind), item));
        }
    }

    /// Adds an item whose type does not matter.
    pub fn add(&mut self, item: Completion) {
        self.offer(&item.label.clone(), || Some((item, Fit::Exact)));
    }

    /// The items, each once. Equals stay in the order in which they were offered.
    pub fn finish(mut self, span: Span) -> Completions {
        self.found.sort_by_key(|&(rank, _)| rank);
        let mut seen = foldhash::HashSet::default();
        let items = self.found.into_iter().map(|(_, item)| item);
        Completions { span, items: items.filter(|item| seen.insert(item.label.clone())).collect() }
    }

    fn match_kind(&self, label: &str) -> Option<MatchKind> {
        let mut letters = label.chars();
        if label.starts_with(&self.typed) {
            Some(MatchKind::Prefix)
        } else if label.contains(&self.typed) {
            Some(MatchKind::Inside)
        } else {
            let is_scattered = label.chars().next() == self.typed.chars().next()
                && self.typed.chars().all(|typed| letters.any(|letter| letter == typed));
            is_scattered.then_some(MatchKind::Scattered)
        }
    }
}
