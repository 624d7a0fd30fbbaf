//! Tests on a place between two characters.

use std::sync::LazyLock;

use super::property::unicode;
use super::set::Set;
use crate::base::limits::{Budget, Exhausted};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Start,
    End,
    /// The end, or just before a line break that ends the text.
    LastLineEnd(Breaks),
    LineStart(Breaks),
    LineEnd(Breaks),
    Boundary {
        wanted: bool,
        unicode: bool,
    },
    /// The end of the match before.
    PreviousMatchEnd,
}

/// What ends a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Breaks {
    All,
    Unix,
}

impl Breaks {
    pub fn characters(self) -> &'static [char] {
        match self {
            Self::All => &['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'],
            Self::Unix => &['\n'],
        }
    }

    /// What follows the line break that `text` starts with.
    fn strip(self, text: &str) -> Option<&str> {
        let pair = text.strip_prefix("\r\n").filter(|_| self == Self::All);
        pair.or_else(|| text.strip_prefix(self.characters()))
    }

    fn split_by(self, before: &str, after: &str) -> bool {
        self == Self::All && before.ends_with('\r') && after.starts_with('\n')
    }
}

impl Anchor {
    pub fn holds(
        self,
        text: &str,
        at: usize,
        last_end: usize,
        budget: &Budget<'_>,
    ) -> Result<bool, Exhausted> {
        let (before, after) = text.split_at(at);
        Ok(match self {
            Self::Start => before.is_empty(),
            Self::End => after.is_empty(),
            Self::PreviousMatchEnd => at == last_end,
            Self::LastLineEnd(breaks) => {
                after.is_empty()
                    || breaks.strip(after) == Some("") && !breaks.split_by(before, after)
            }
            Self::LineEnd(breaks) => {
                after.is_empty() || breaks.strip(after).is_some() && !breaks.split_by(before, after)
            }
            Self::LineStart(breaks) => {
                let fresh = before.is_empty() || before.ends_with(breaks.characters());
                fresh && !after.is_empty() && !breaks.split_by(before, after)
            }
            Self::Boundary { wanted, unicode } => {
                let through_next = &text[..text.ceil_char_boundary(at + 1)];
                let word_follows =
                    !after.is_empty() && ends_in_word(through_next, unicode, budget)?;
                (ends_in_word(before, unicode, budget)? != word_follows) == wanted
            }
        })
    }
}

/// Whether the last character is part of a word, as accents on a letter or a digit are.
fn ends_in_word(text: &str, unicode_words: bool, budget: &Budget<'_>) -> Result<bool, Exhausted> {
    const STEPS_FOR_A_LOOK_UP: u64 = 20;
    static ACCENTS: LazyLock<Option<Set>> = LazyLock::new(|| unicode(r"\p{Mn}").map(Set::new));

    for (accents, character) in text.chars().rev().enumerate() {
        if !character.is_ascii() {
            budget.spend(STEPS_FOR_A_LOOK_UP)?;
            if !unicode_words && ACCENTS.iter().any(|set| set.contains(character)) {
                continue;
            }
        }
        return Ok(match accents {
            0 => {
                (unicode_words || character.is_ascii())
                    && regex_syntax::is_word_character(character)
            }
            _ => character.is_alphanumeric(),
        });
    }
    Ok(false)
}
