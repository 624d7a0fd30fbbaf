//! Reading what follows a backslash.

use regex_syntax::hir::ClassUnicode;

use super::anchor::Anchor;
use super::property;
use super::set::{Folding, class_of, negated_if};
use super::syntax::{Parser, set};
use super::tree::{Escape, RegexNode};
use crate::base::diagnostic::quoted;
use crate::expr::pattern::error::PatternError;

const VERTICAL: &[(char, char)] = &[('\n', '\r'), ('\u{85}', '\u{85}'), ('\u{2028}', '\u{2029}')];
#[rustfmt::skip]
const HORIZONTAL: &[(char, char)] = &[
    ('\t', '\t'), (' ', ' '), ('\u{A0}', '\u{A0}'), ('\u{1680}', '\u{1680}'),
    ('\u{180E}', '\u{180E}'), ('\u{2000}', '\u{200A}'), ('\u{202F}', '\u{202F}'),
    ('\u{205F}', '\u{205F}'), ('\u{3000}', '\u{3000}'),
];

impl Parser<'_> {
    /// Reads on after the backslash at `at`.
    pub fn escape(&mut self, at: usize) -> Result<Escape, PatternError> {
        let Some(letter) = self.symbols.split_off_first().map(|symbol| symbol.character) else {
            return self.fail(at, r"nothing follows this `\`; write `\\` for the character");
        };
        let node = |node| Ok(Escape::Other(node));
        match letter {
            'A' => node(RegexNode::Anchor(Anchor::Start)),
            'z' => node(RegexNode::Anchor(Anchor::End)),
            'Z' => node(RegexNode::Anchor(Anchor::LastLineEnd(self.flags.breaks()))),
            'G' => node(RegexNode::Anchor(Anchor::PreviousMatchEnd)),
            'b' | 'B' => {
                let unicode = self.flags.unicode_classes;
                node(RegexNode::Anchor(Anchor::Boundary { wanted: letter == 'b', unicode }))
            }
            'R' => {
                let pair = RegexNode::Sequence(vec![RegexNode::Char('\r'), RegexNode::Char('\n')]);
                node(RegexNode::Choice(vec![pair, set(class_of(VERTICAL))]))
            }
            '1'..='9' | 'k' => {
                node(RegexNode::Reference(self.group_number(at, letter)?, self.flags.case()))
            }
            'd' | 'D' | 'h' | 'H' | 's' | 'S' | 'v' | 'V' | 'w' | 'W' | 'p' | 'P' => {
                let class = self.named_class(at, letter.to_ascii_lowercase())?;
                Ok(Escape::Class(negated_if(letter.is_ascii_uppercase(), class)))
            }
            _ => self.code(at, letter).map(Escape::Code),
        }
    }

    fn code(&mut self, at: usize, letter: char) -> Result<u32, PatternError> {
        let (code, needs) = match letter {
            'a' => return Ok(0x07),
            'e' => return Ok(0x1B),
            'f' => return Ok(0x0C),
            'n' => return Ok('\n'.into()),
            'r' => return Ok('\r'.into()),
            't' => return Ok('\t'.into()),
            'c' => (self.take_if(|_| true).map(|key| u32::from(key.character) ^ 0x40), "a letter"),
            '0' => (self.octal(), "octal digits"),
            'u' => (self.utf16(), "four hexadecimal digits"),
            'x' if self.eat('{') => {
                let code = self.number(16, usize::MAX).filter(|&code| code <= char::MAX.into());
                (code.filter(|_| self.eat('}')), "a code point up to `{10FFFF}`")
            }
            'x' => (self.hexadecimal(2), "two hexadecimal digits"),
            'N' | 'X' => return self.fail(at, format!(r"Java's `\{letter}` is not supported")),
            'A'..='Z' | 'a'..='z' => {
                return self
                    .fail(at, format!(r"`\{letter}` means nothing; write `\\` for a backslash"));
            }
            _ => return Ok(letter.into()),
        };
        code.map_or_else(|| self.fail(at, format!(r"`\{letter}` needs {needs} after it")), Ok)
    }

    fn octal(&mut self) -> Option<u32> {
        let fits_three = self.peek()?.character <= '3';
        self.number(8, if fits_three { 3 } else { 2 })
    }

    fn hexadecimal(&mut self, digits: usize) -> Option<u32> {
        (0..digits).try_fold(0, |code, _| Some(code * 16 + self.number(16, 1)?))
    }

    /// One code unit, or two escapes that make a surrogate pair.
    fn utf16(&mut self) -> Option<u32> {
        let first = self.hexadecimal(4)?;
        let after_first = self.symbols;
        if (0xD800..0xDC00).contains(&first)
            && self.eat('\\')
            && self.eat('u')
            && let Some(Ok(pair)) =
                char::decode_utf16([first as u16, self.hexadecimal(4)? as u16]).next()
        {
            return Some(pair.into());
        }
        self.symbols = after_first;
        Some(first)
    }

    fn group_number(&mut self, at: usize, letter: char) -> Result<usize, PatternError> {
        let Some(first) = letter.to_digit(10) else {
            if !self.eat('<') {
                return self.fail(at, r"`\k` needs a group's name after it, as in `\k<year>`");
            }
            let name = self.group_name(at)?;
            let unknown =
                || self.fail(at, format!("no group before this is named {}", quoted(&name)));
            return self.names.get(&name).copied().map_or_else(unknown, Ok);
        };
        // A further digit is part of the number only if there has been such a group.
        let mut number = first as usize;
        loop {
            let before = self.symbols;
            match self.number(10, 1).map(|digit| number * 10 + digit as usize) {
                Some(longer) if longer <= self.groups => number = longer,
                _ => {
                    self.symbols = before;
                    return Ok(number);
                }
            }
        }
    }

    fn named_class(&mut self, at: usize, letter: char) -> Result<ClassUnicode, PatternError> {
        let name = match letter {
            'v' => return Ok(class_of(VERTICAL)),
            'h' => return Ok(class_of(HORIZONTAL)),
            'd' => "Digit".into(),
            's' => "Space".into(),
            'w' if self.flags.unicode_classes => "IsWord".into(),
            'w' => return Ok(class_of(&[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')])),
            _ => self.property_name(at)?,
        };
        let either_case = self.flags.case() != Folding::Exact;
        let Some(class) = property::class(&name, self.flags.unicode_classes, either_case) else {
            let name = quoted(&name);
            return self.fail(
                at,
                format!("{name} is not a known property, such as `L`, `Alpha` or `IsGreek`"),
            );
        };
        self.pay_for(&class)?;
        Ok(class)
    }

    fn property_name(&mut self, at: usize) -> Result<String, PatternError> {
        let braces = self.eat('{');
        let length = if braces { self.symbols.iter().position(|end| end.is('}')) } else { Some(1) };
        let Some(name) = length.and_then(|length| self.symbols.split_off(..length)) else {
            return self.fail(at, r"`\p` needs a property after it, as in `\p{L}`");
        };
        self.symbols = &self.symbols[usize::from(braces)..];
        Ok(name.iter().map(|symbol| symbol.character).collect())
    }
}
