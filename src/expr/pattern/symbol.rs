//! The characters of a pattern, with its quotes resolved.

use super::error::BadPattern;

/// A character of a pattern.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub at: usize,
    pub character: char,
    /// Whether quotes took away its meaning.
    pub quoted: bool,
}

impl Symbol {
    pub(super) fn is(&self, character: char) -> bool {
        !self.quoted && self.character == character
    }
}

/// Takes out the quotes, which date and number patterns write in the same way.
pub(super) fn unquote(pattern: &str) -> Result<Vec<Symbol>, BadPattern> {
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
    opened.map_or(Ok(symbols), |at| Err(BadPattern::new(at, "this quote is never closed")))
}
