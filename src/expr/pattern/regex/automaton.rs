//! Searching in linear time, for the patterns that a finite automaton can express.

use std::ops::Range;

use std::panic::{RefUnwindSafe, UnwindSafe};

use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::pool::{Pool, PoolGuard};
use regex_automata::{Anchored, Input, MatchKind};
use regex_syntax::hir::{Class, Hir, Look, Repetition};

use super::anchor::{Anchor, Breaks};
use super::tree::{RegexNode, UNBOUNDED};
use crate::base::limits::{Budget, Exhausted};

/// regex-automata recurses on the pattern, with large frames.
const MOST_DEPTH: usize = 32;
const MOST_NFA_BYTES: usize = 512 << 10;
/// Bounds [`ScanDirection::most_learning`], and so the work of one search between two payments.
const MOST_LEARNING: usize = 32 << 20;
const STEPS_FOR_A_BYTE: u64 = 2;

#[derive(Debug)]
pub(super) struct Automaton {
    /// Finds where a match ends.
    forward: ScanDirection,
    /// Finds where it starts, unless that is always the start of the text.
    backward: Option<ScanDirection>,
    /// A `$` runs as the very end, which is right only for a text with no final line break.
    has_dollar: bool,
}

impl Automaton {
    /// `None` if the pattern needs backtracking, or is too large.
    pub fn new(
        tree: &RegexNode,
        whole: bool,
        budget: &Budget<'_>,
    ) -> Result<Option<Self>, Exhausted> {
        let Some(hir) = translate(tree, whole, MOST_DEPTH) else { return Ok(None) };
        let Some(forward) = ScanDirection::new(&hir, false, budget)? else { return Ok(None) };
        let backward = if whole { None } else { ScanDirection::new(&hir, true, budget)? };
        let has_dollar =
            tree.any(&|node| matches!(node, RegexNode::Anchor(Anchor::LastLineEnd(_))));
        Ok((whole || backward.is_some()).then_some(Self { forward, backward, has_dollar }))
    }

    /// `None` if the automaton could be wrong about this text.
    #[inline]
    pub fn scan<'a>(&'a self, text: &'a str) -> Option<AutomatonScan<'a>> {
        if self.has_dollar && text.ends_with(Breaks::All.characters()) {
            return None;
        }
        Some(AutomatonScan {
            text,
            forward: Pass::new(&self.forward),
            backward: self.backward.as_ref().map(Pass::new),
        })
    }
}

fn translate(node: &RegexNode, whole: bool, depth: usize) -> Option<Hir> {
    let inner = |node| translate(node, whole, depth.checked_sub(1)?);
    Some(match node {
        RegexNode::Char(character) => Hir::literal(character.encode_utf8(&mut [0; 4]).as_bytes()),
        RegexNode::Set(set) => Hir::class(Class::Unicode(set.class.clone())),
        RegexNode::Anchor(Anchor::Start) => Hir::look(Look::Start),
        RegexNode::Anchor(Anchor::End | Anchor::LastLineEnd(_)) => Hir::look(Look::End),
        RegexNode::Sequence(nodes) => Hir::concat(nodes.iter().map(inner).collect::<Option<_>>()?),
        // The wrapper keeps regex-syntax from factoring out a common prefix, which reorders
        // matches.
        RegexNode::Choice(nodes) => {
            let branch = |node| inner(node).map(opaque);
            Hir::alternation(nodes.iter().map(branch).collect::<Option<_>>()?)
        }
        RegexNode::Capture(node, _) => inner(node)?,
        RegexNode::Repeat(node, count) => {
            let sub = inner(node)?;
            // Java leaves a loop after an empty round, where an automaton may try another.
            let anchors = !sub.properties().look_set().is_empty();
            if count.most > 1 && (anchors || !whole) && node.lengths().0 == 0 {
                return None;
            }
            let max = (count.most != UNBOUNDED).then_some(count.most as u32);
            Hir::repetition(Repetition {
                min: count.least as u32,
                max,
                greedy: count.greedy,
                sub: sub.into(),
            })
        }
        RegexNode::Anchor(_) | RegexNode::Reference(..) | RegexNode::Atomic(..) => return None,
    })
}

fn opaque(hir: Hir) -> Hir {
    match hir.kind() {
        regex_syntax::hir::HirKind::Concat(_) => {
            Hir::capture(regex_syntax::hir::Capture { index: 1, name: None, sub: hir.into() })
        }
        _ => hir,
    }
}

type NewCache = Box<dyn Fn() -> Cache + Send + Sync + UnwindSafe + RefUnwindSafe>;

/// A DFA that learns its states as texts need them, and keeps them in a cache for each thread.
#[derive(Debug)]
struct ScanDirection {
    dfa: DFA,
    caches: Pool<Cache, NewCache>,
}

impl ScanDirection {
    fn new(hir: &Hir, backward: bool, budget: &Budget<'_>) -> Result<Option<Self>, Exhausted> {
        const STEPS_FOR_AN_NFA_BYTE: u64 = 10;
        const SET_UP_STEPS: u64 = 20_000;
        let config = thompson::Config::new()
            .reverse(backward)
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(MOST_NFA_BYTES));
        let nfa = thompson::Compiler::new().configure(config).build_from_hir(hir).ok();
        let bytes = nfa.as_ref().map_or(MOST_NFA_BYTES, thompson::NFA::memory_usage);
        budget.spend(SET_UP_STEPS + bytes as u64 * STEPS_FOR_AN_NFA_BYTE)?;

        Ok(nfa.and_then(|nfa| {
            let config = DFA::config()
                .match_kind(if backward { MatchKind::All } else { MatchKind::LeftmostFirst })
                .cache_capacity((MOST_LEARNING / nfa.byte_classes().alphabet_len()).min(2 << 20))
                // A search gives up once its cache is full, as it would otherwise learn without
                // end.
                .minimum_cache_clear_count(Some(0));
            let dfa = DFA::builder().configure(config).build_from_nfa(nfa).ok()?;
            let template = dfa.clone();
            Some(Self { dfa, caches: Pool::new(Box::new(move || template.create_cache())) })
        }))
    }

    /// The most NFA states visited to learn what `scanned` bytes needed: no more than all of them
    /// for each byte, nor than those in the cache for each kind of byte.
    #[inline]
    fn most_learning(&self, cache: &Cache, scanned: u64) -> u64 {
        let by_text = scanned.saturating_mul(self.dfa.get_nfa().states().len() as u64);
        by_text.min((cache.memory_usage() * self.dfa.byte_classes().alphabet_len()) as u64)
    }
}

/// The searches of one text.
pub(super) struct AutomatonScan<'a> {
    text: &'a str,
    forward: Pass<'a>,
    backward: Option<Pass<'a>>,
}

impl AutomatonScan<'_> {
    /// The first match at or after `from`. `None` if the automaton gave up.
    #[inline]
    pub fn find(
        &mut self,
        from: usize,
        budget: &Budget<'_>,
    ) -> Option<Result<Option<Range<usize>>, Exhausted>> {
        let input = Input::new(self.text).range(from..);
        let end =
            self.forward.search(budget, |dfa, cache| dfa.try_search_fwd(cache, &input).ok())?;
        let (Ok(Some(end)), Some(backward)) = (end, &mut self.backward) else {
            return Some(end.map(|end| Some(0..end?)));
        };
        let input = input.range(from..end).anchored(Anchored::Yes);
        let start = backward.search(budget, |dfa, cache| dfa.try_search_rev(cache, &input).ok())?;
        Some(start.map(|start| Some(start?..end)))
    }
}

/// The searches of one text in one direction, and what has been paid for them.
struct Pass<'a> {
    direction: &'a ScanDirection,
    cache: PoolGuard<'a, Cache, NewCache>,
    scanned: u64,
    paid: u64,
}

impl<'a> Pass<'a> {
    #[inline]
    fn new(direction: &'a ScanDirection) -> Self {
        Self { direction, cache: direction.caches.get(), scanned: 0, paid: 0 }
    }

    #[inline]
    fn search(
        &mut self,
        budget: &Budget<'_>,
        search: impl FnOnce(&DFA, &mut Cache) -> Option<Option<regex_automata::HalfMatch>>,
    ) -> Option<Result<Option<usize>, Exhausted>> {
        const SET_UP_BYTES: u64 = 8;
        let before = self.cache.search_total_len();
        let found = search(&self.direction.dfa, &mut self.cache);
        self.scanned += SET_UP_BYTES + self.cache.search_total_len().wrapping_sub(before) as u64;
        let owed = (self.scanned + self.direction.most_learning(&self.cache, self.scanned))
            * STEPS_FOR_A_BYTE;
        let payment = budget.spend(owed.saturating_sub(std::mem::replace(&mut self.paid, owed)));
        if found.is_none() {
            self.cache.reset(&self.direction.dfa);
        }
        match payment {
            Ok(()) => found.map(|found| Ok(found.map(|found| found.offset()))),
            Err(exhausted) => Some(Err(exhausted)),
        }
    }
}
