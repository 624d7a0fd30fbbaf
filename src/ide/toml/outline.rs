//! Which table and key each word of a TOML text belongs to, even where the text is half typed.

use toml_parser::Source;
use toml_parser::lexer::{Token, TokenKind};

use crate::base::diagnostic::Span;

/// What a word does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum WordRole {
    #[default]
    Key,
    /// A key in a `[heading]`.
    Heading,
    Value,
    Comment,
    /// What follows a value or a heading.
    Excess,
}

/// A word, or the empty place where one could be typed.
#[derive(Clone, Debug)]
pub(super) struct Word<'s> {
    /// The keys of the table that holds a key, or all the keys that lead to a value.
    pub path: Vec<&'s str>,
    pub role: WordRole,
    /// Its place, with its quotes.
    pub span: Span,
    /// The quote that opens it, if any.
    pub quote: &'static str,
    /// Its text as the file spells it, without its quotes.
    pub text: &'s str,
}

impl WordRole {
    /// Whether it names a key or a table.
    pub fn is_key(self) -> bool {
        matches!(self, Self::Key | Self::Heading)
    }
}

impl Word<'_> {
    /// The place of its `text`.
    pub fn inner(&self) -> Span {
        let start = self.span.start + self.quote.len();
        Span::new(start, start + self.text.len())
    }
}

/// Every word, in order.
pub(super) fn words(source: &str) -> impl Iterator<Item = Word<'_>> {
    let mut walker = Walker::default();
    Source::new(source).lex().filter_map(move |token| walker.step(token, source))
}

/// The word that touches `offset`, or else the place there.
pub(super) fn word_at(source: &str, offset: usize) -> Word<'_> {
    let mut walker = Walker::default();
    for token in Source::new(source).lex() {
        let start = token.span().start();
        if start > offset || start == offset && !is_word(token) {
            break;
        }
        if let Some(word) = walker.step(token, source).filter(|word| word.span.touches(offset)) {
            return word;
        }
    }
    walker.word(Span::at(offset), source)
}

fn is_word(token: Token) -> bool {
    token.kind() == TokenKind::Atom || token.kind().encoding().is_some()
}

#[derive(Default)]
struct Walker<'s> {
    /// The keys of the latest heading, and then those of the line.
    path: Vec<&'s str>,
    /// How many of them are the heading's.
    table: usize,
    /// For each open `{` or `[`: what its items start with, and the length of the path there.
    open: Vec<(WordRole, usize)>,
    next: WordRole,
}

impl<'s> Walker<'s> {
    /// No timer file goes deeper, and each word holds a copy of its path.
    const MOST_KEYS: usize = 8;

    fn step(&mut self, token: Token, source: &'s str) -> Option<Word<'s>> {
        let span = Span::new(token.span().start(), token.span().end());
        match (token.kind(), self.next) {
            (TokenKind::Comment, _) => {
                return Some(Word { role: WordRole::Comment, ..self.word(span, source) });
            }
            (_, role) if is_word(token) => {
                let word = self.word(span, source);
                if role.is_key() && self.path.len() < Self::MOST_KEYS {
                    self.path.push(word.text);
                }
                if role == WordRole::Heading {
                    self.table = self.path.len();
                }
                return Some(word);
            }
            (TokenKind::Newline, _) if self.open.is_empty() => {
                self.restart(WordRole::Key, self.table)
            }
            (TokenKind::Equals, _) => self.next = WordRole::Value,
            (TokenKind::LeftSquareBracket, WordRole::Value) => {
                self.open.push((WordRole::Value, self.path.len()))
            }
            (TokenKind::LeftSquareBracket, _) => {
                self.open.clear();
                self.table = 0;
                self.restart(WordRole::Heading, 0);
            }
            (TokenKind::LeftCurlyBracket, _) => {
                self.open.push((WordRole::Key, self.path.len()));
                self.next = WordRole::Key;
            }
            (TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket, _) => {
                self.open.pop();
                self.next = WordRole::Excess;
            }
            (TokenKind::Comma, _) => {
                let &(role, length) = self.open.last()?;
                self.restart(role, length);
            }
            _ => {}
        }
        None
    }

    fn restart(&mut self, next: WordRole, keys: usize) {
        self.next = next;
        self.path.truncate(keys);
    }

    fn word(&self, span: Span, source: &'s str) -> Word<'s> {
        // A string that is never closed runs up to the line feed.
        let raw = span.of(source).trim_end_matches('\r');
        let span = Span::new(span.start, span.start + raw.len());
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| raw.starts_with(quote));
        let quote = quote.unwrap_or_default();
        let inner = &raw[quote.len()..];
        let text = inner.strip_suffix(quote).unwrap_or(inner);
        Word { path: self.path.clone(), role: self.next, span, quote, text }
    }
}
