//! A regular expression with its flags, escapes and names resolved.

use std::cmp::Ordering;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::anchor::Anchor;

#[derive(Debug)]
pub(super) enum Node {
    Char(char),
    Set(Set),
    Anchor(Anchor),
    Sequence(Vec<Node>),
    /// The first branch that leads to a match wins.
    Choice(Vec<Node>),
    Repeat(Box<Node>, Count),
    /// A capturing group, with its number.
    Capture(Box<Node>, usize),
    /// The text that a group captured.
    Reference(usize, Case),
    /// A part that is matched on its own, and never tried in another way afterwards.
    Sealed(Box<Node>, Seal),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Count {
    pub least: usize,
    /// [`UNBOUNDED`] for no end.
    pub most: usize,
    pub greedy: bool,
}

pub(super) const UNBOUNDED: usize = usize::MAX;

#[derive(Clone, Copy, Debug)]
pub(super) enum Seal {
    Atomic,
    Ahead {
        wanted: bool,
    },
    /// With the least and the most characters that the part can match.
    Behind {
        wanted: bool,
        lengths: (usize, usize),
    },
}

/// Which letters match in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Case {
    Exact,
    Ascii,
    Unicode,
}

impl Node {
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
            Self::Repeat(node, _) | Self::Capture(node, _) | Self::Sealed(node, _) => {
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
            Self::Anchor(_) | Self::Sealed(_, Seal::Ahead { .. } | Seal::Behind { .. }) => (0, 0),
            Self::Sequence(_) | Self::Capture(..) | Self::Sealed(..) => parts.fold((0, 0), sum),
            Self::Choice(_) => parts
                .fold((UNBOUNDED, 0), |(least, most), part| (least.min(part.0), most.max(part.1))),
            Self::Repeat(node, count) => {
                let (least, most) = node.lengths();
                (least.saturating_mul(count.least), most.saturating_mul(count.most))
            }
        }
    }
}

/// A set of characters.
#[derive(Debug)]
pub(super) struct Set {
    ascii: [u64; 2],
    pub class: ClassUnicode,
}

impl Set {
    pub fn new(class: ClassUnicode) -> Self {
        let mut ascii = 0_u128;
        for range in class.iter().take_while(|range| range.start().is_ascii()) {
            let (start, end) = (u32::from(range.start()), u32::from(range.end()).min(127));
            ascii |= u128::MAX << start & u128::MAX >> (127 - end);
        }
        Self { ascii: [ascii as u64, (ascii >> 64) as u64], class }
    }

    #[inline]
    pub fn contains(&self, character: char) -> bool {
        if character.is_ascii() {
            return self.ascii[character as usize / 64] >> (character as usize % 64) & 1 == 1;
        }
        let side = |range: &ClassUnicodeRange| {
            if range.end() < character {
                Ordering::Less
            } else {
                range.start().max(character).cmp(&character)
            }
        };
        self.class.ranges().binary_search_by(side).is_ok()
    }
}

/// The characters of some ranges, each given by its first and its last.
pub(super) fn class_of(ranges: &[(char, char)]) -> ClassUnicode {
    ClassUnicode::new(ranges.iter().map(|&(first, last)| ClassUnicodeRange::new(first, last)))
}

pub(super) fn negated_if(negate: bool, mut class: ClassUnicode) -> ClassUnicode {
    if negate {
        class.negate();
    }
    class
}

impl Case {
    /// Adds the other case of each letter.
    pub fn widen(self, mut class: ClassUnicode) -> ClassUnicode {
        match self {
            Self::Exact => {}
            Self::Unicode => {
                class.case_fold_simple();
                // Java also takes Turkish's dotted and dotless `i` for the Latin one.
                let every_i = class_of(&[('I', 'I'), ('i', 'i'), ('İ', 'ı')]);
                let mut common = every_i.clone();
                common.intersect(&class);
                if !common.ranges().is_empty() {
                    class.union(&every_i);
                }
            }
            Self::Ascii => {
                let mut letters = class_of(&[('A', 'Z'), ('a', 'z')]);
                letters.intersect(&class);
                let flip = |letter: char| char::from(letter as u8 ^ b' ');
                let flipped = letters
                    .iter()
                    .map(|range| ClassUnicodeRange::new(flip(range.start()), flip(range.end())));
                class.union(&ClassUnicode::new(flipped));
            }
        }
        class
    }

    pub fn same(self, left: char, right: char) -> bool {
        let fold = |letter: char| letter.to_uppercase().flat_map(char::to_lowercase);
        match self {
            Self::Exact => left == right,
            Self::Ascii => left.eq_ignore_ascii_case(&right),
            Self::Unicode => left == right || fold(left).eq(fold(right)),
        }
    }
}
