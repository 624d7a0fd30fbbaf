//! Java's three pattern languages, as Mendix expressions use them: dates, numbers and regular
//! expressions. Each pattern is compiled once, and can then be shared between threads.

mod date;
mod draft;
mod number;
mod regex;

pub use date::{DatePattern, DateReading, Slip};
pub use number::{NumberPattern, Symbols};
pub use regex::Regex;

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
    /// The evaluation passed [`Limits::work`].
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

/// What is wrong with a pattern, and at which byte.
struct Fault {
    at: usize,
    reason: String,
}

impl Fault {
    fn new(at: usize, reason: impl Into<String>) -> Self {
        Self { at, reason: reason.into() }
    }

    fn locate(self, language: &str, pattern: &str) -> PatternError {
        let place = pattern.char_indices().take_while(|&(at, _)| at < self.at).count() + 1;
        let (pattern, reason) = (quoted(pattern), self.reason);
        PatternError::Invalid(format!(
            "the {language} {pattern} is not valid at character {place}: {reason}"
        ))
    }
}

fn check_length(pattern: &str, limits: &Limits) -> Result<(), PatternError> {
    if pattern.len() > limits.pattern_bytes {
        return Err(PatternError::TooLong(limits.pattern_bytes));
    }
    Ok(())
}

/// A character of a pattern.
#[derive(Clone, Copy)]
struct Symbol {
    at: usize,
    character: char,
    /// Whether quotes took away its meaning.
    quoted: bool,
}

impl Symbol {
    fn is(&self, character: char) -> bool {
        !self.quoted && self.character == character
    }
}

/// Takes out the quotes, which date and number patterns write in the same way.
fn unquote(pattern: &str) -> Result<Vec<Symbol>, Fault> {
    let mut symbols = Vec::with_capacity(pattern.len());
    let mut characters = pattern.char_indices().peekable();
    let mut opened = None;
    while let Some((at, character)) = characters.next() {
        if character != '\'' {
            symbols.push(Symbol { at, character, quoted: opened.is_some() });
        } else if characters.next_if(|&(_, next)| next == '\'').is_some() {
            symbols.push(Symbol { at, character, quoted: true });
        } else {
            opened = opened.xor(Some(at));
        }
    }
    opened.map_or(Ok(symbols), |at| Err(Fault::new(at, "this quote is never closed")))
}
