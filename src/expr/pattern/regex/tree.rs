//! A regular expression with its flags, escapes and names resolved.

use regex_syntax::hir::ClassUnicode;

use super::anchor::Anchor;
use super::set::{Folding, Set};

#[derive(Debug)]
pub(super) enum RegexNode {
    Char(char),
    Set(Set),
    Anchor(Anchor),
    Sequence(Vec<RegexNode>),
    /// The first branch that leads to a match wins.
    Choice(Vec<RegexNode>),
    Repeat(Box<RegexNode>, Quantifier),
    /// A capturing group, with its number.
    Capture(Box<RegexNode>, usize),
    /// The text that a group captured.
    Reference(usize, Folding),
    /// A part that is matched on its own, and never tried in another way afterwards.
    Atomic(Box<RegexNode>, AtomicKind),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Quantifier {
    pub least: usize,
    /// [`UNBOUNDED`] for no end.
    pub most: usize,
    pub greedy: bool,
}

pub(super) const UNBOUNDED: usize = usize::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) enum AtomicKind {
    Group,
    Ahead {
        wanted: bool,
    },
    /// With the least and the most characters that the part can match.
    Behind {
        wanted: bool,
        lengths: (usize, usize),
    },
}

/// What a backslash and its letters stand for.
pub(super) enum Escape {
    /// A code point, which may be half of a surrogate pair.
    Code(u32),
    Class(ClassUnicode),
    /// Anything else, which has no place in a class.
    Other(RegexNode),
}

impl RegexNode {
    /// The only text that matches, if the pattern is no more than that.
    pub fn literal(&self) -> Option<String> {
        let character =
            |node: &Self| if let Self::Char(character) = node { Some(*character) } else { None };
        match self {
            Self::Sequence(nodes) => nodes.iter().map(character).collect(),
            _ => character(self).map(String::from),
        }
    }

    pub fn children(&self) -> &[Self] {
        match self {
            Self::Sequence(nodes) | Self::Choice(nodes) => nodes,
            Self::Repeat(node, _) | Self::Capture(node, _) | Self::Atomic(node, _) => {
                std::slice::from_ref(node)
            }
            Self::Char(_) | Self::Set(_) | Self::Anchor(_) | Self::Reference(..) => &[],
        }
    }

    /// Whether this node or one inside it passes a test.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.children().iter().any(|child| child.any(test))
    }

    /// The least and the most characters in a match.
    pub fn lengths(&self) -> (usize, usize) {
        let parts = self.children().iter().map(Self::lengths);
        let sum = |(least, most): (usize, usize), part: (usize, usize)| {
            (least.saturating_add(part.0), most.saturating_add(part.1))
        };
        match self {
            Self::Char(_) | Self::Set(_) => (1, 1),
            Self::Reference(..) => (0, UNBOUNDED),
            Self::Anchor(_)
            | Self::Atomic(_, AtomicKind::Ahead { .. } | AtomicKind::Behind { .. }) => (0, 0),
            Self::Sequence(_) | Self::Capture(..) | Self::Atomic(..) => parts.fold((0, 0), sum),
            Self::Choice(_) => parts
                .fold((UNBOUNDED, 0), |(least, most), part| (least.min(part.0), most.max(part.1))),
            Self::Repeat(node, count) => {
                let (least, most) = node.lengths();
                (least.saturating_mul(count.least), most.saturating_mul(count.most))
            }
        }
    }
}
