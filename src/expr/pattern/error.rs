//! Why a pattern is not valid.

use super::locale::LocaleError;
use crate::base::diagnostic::quoted;
use crate::base::limits::{Exhausted, Limits};

/// Why a pattern cannot be compiled or applied.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PatternError {
    /// The pattern or language tag is not valid. The text says where and why.
    #[error("{0}")]
    Invalid(String),
    /// The pattern passes [`Limits::pattern_bytes`], which is given.
    #[error("the pattern is longer than the limit of {0} bytes")]
    TooLong(usize),
    /// The result passes [`Limits::string_bytes`], which is given.
    #[error("the result is longer than the limit of {0} bytes")]
    ResultTooLong(usize),
    /// It depends on a locale that duetime has no data for.
    #[error(transparent)]
    Locale(#[from] LocaleError),
    /// The evaluation passed [`Limits::work`].
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// What is wrong with a pattern, and at which byte.
pub(super) struct BadPattern {
    pub at: usize,
    pub reason: String,
}

impl BadPattern {
    pub(super) fn new(at: usize, reason: impl Into<String>) -> Self {
        Self { at, reason: reason.into() }
    }

    pub(super) fn locate(self, language: &str, pattern: &str) -> PatternError {
        let place = pattern.char_indices().take_while(|&(at, _)| at < self.at).count() + 1;
        let (pattern, reason) = (quoted(pattern), self.reason);
        PatternError::Invalid(format!(
            "the {language} {pattern} is not valid at character {place}: {reason}"
        ))
    }
}

pub(super) fn check_length(pattern: &str, limits: &Limits) -> Result<(), PatternError> {
    if pattern.len() > limits.pattern_bytes {
        return Err(PatternError::TooLong(limits.pattern_bytes));
    }
    Ok(())
}
