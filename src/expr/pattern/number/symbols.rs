//! The separators and signs of each language.

use crate::base::diagnostic::{did_you_mean, quoted};
use crate::expr::pattern::error::PatternError;
use crate::expr::pattern::locale::{NumberSymbols, ROWS};

/// The separators and signs with which a language writes numbers. The default is `en-US`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Symbols(pub(crate) &'static NumberSymbols);

impl Symbols {
    /// The symbols for a language tag in any letter case, such as `nl-NL` or `de`.
    ///
    /// # Errors
    /// Fails for a tag that [`Symbols::languages`] lacks.
    pub fn for_language(tag: &str) -> Result<Self, PatternError> {
        let find = |tag: &str| ROWS.iter().find(|known| known.tag.eq_ignore_ascii_case(tag));
        find(tag).map(|row| Self(&row.numbers)).ok_or_else(|| {
            let advice = match find(&tag.trim().replace('_', "-")) {
                Some(near) => did_you_mean(near.tag),
                None => "use one such as `en-US`, `de-DE` or `fr-FR`".to_owned(),
            };
            let tag = quoted(tag);
            PatternError::Invalid(format!(
                "no number symbols are known for the language tag {tag}; {advice}"
            ))
        })
    }

    /// The language tags that have symbols.
    pub fn languages() -> impl Iterator<Item = &'static str> {
        ROWS.iter().map(|row| row.tag)
    }
}

impl Default for Symbols {
    fn default() -> Self {
        Self(&ROWS[0].numbers)
    }
}
