//! Sets of characters.

use std::cmp::Ordering;

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

/// Which letters match in either case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Folding {
    Exact,
    Ascii,
    Unicode,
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

impl Folding {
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
