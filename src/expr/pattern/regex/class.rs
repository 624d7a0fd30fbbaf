//! Reading a character class in square brackets.

use regex_syntax::hir::{ClassUnicode, ClassUnicodeRange};

use super::set::{Folding, class_of, negated_if};
use super::syntax::Parser;
use super::tree::Escape;
use crate::expr::pattern::error::PatternError;
use crate::expr::pattern::symbol::Symbol;

impl Parser<'_> {
    /// Reads on after the `[` at `at`.
    pub fn class(&mut self, at: usize) -> Result<ClassUnicode, PatternError> {
        let negate = self.symbols.first().is_some_and(|first| first.is('^')) && self.eat('^');
        let class = self.nested(at, |parser| parser.intersection(at))?;
        self.pay_for(&class)?;
        Ok(negated_if(negate, class))
    }

    /// Reads the sides of `&&`, up to the `]`. A side with nothing in it does not count.
    fn intersection(&mut self, at: usize) -> Result<ClassUnicode, PatternError> {
        let mut common: Option<ClassUnicode> = None;
        let mut side: Option<Vec<ClassUnicodeRange>> = None;
        let mut first = true;
        loop {
            let Some(symbol) = self.take_if(|_| true) else {
                return self.fail(at, r"this `[` is never closed; write `\[` for the character");
            };
            let closes = symbol.is(']') && !first;
            first = false;
            if !(closes || symbol.is('&') && self.eat('&')) {
                side.get_or_insert_default().extend(self.member(symbol)?.iter());
                continue;
            }
            if let Some(mut side) = side.take().map(ClassUnicode::new) {
                if let Some(common) = &common {
                    side.intersect(common);
                }
                self.pay_for(&side)?;
                common = Some(side);
            }
            if closes {
                return common.map_or_else(|| self.fail(at, "`&&` needs characters beside it"), Ok);
            }
        }
    }

    /// A class inside a class, a character, or a range.
    fn member(&mut self, symbol: Symbol) -> Result<ClassUnicode, PatternError> {
        if symbol.is('[') {
            return self.class(symbol.at);
        }
        let first = match self.character_or_escape(symbol)? {
            Escape::Code(code) => code,
            Escape::Class(class) => return Ok(class),
            Escape::Other(_) => {
                return self.fail(symbol.at, "this escape has no meaning inside `[…]`");
            }
        };
        let ranges = self.peek().is_some_and(|dash| dash.is('-'))
            && self.symbols.get(1).is_some_and(|next| !next.is('[') && !next.is(']'))
            && self.eat('-');
        let Some(end) = self.take_if(|_| ranges) else { return self.span_of_codes(first, first) };
        match self.character_or_escape(end)? {
            Escape::Code(last) if first <= last => self.span_of_codes(first, last),
            _ => self.fail(
                symbol.at,
                r"a range runs from a character to a later one; write `\-` for a hyphen",
            ),
        }
    }

    fn character_or_escape(&mut self, symbol: Symbol) -> Result<Escape, PatternError> {
        if symbol.is('\\') {
            self.escape(symbol.at)
        } else {
            Ok(Escape::Code(symbol.character.into()))
        }
    }

    /// The characters from one code point to another, in either case if the flags say so.
    pub fn span_of_codes(&self, first: u32, last: u32) -> Result<ClassUnicode, PatternError> {
        const STEPS_FOR_A_FOLD: u64 = 15;
        // No text holds a surrogate.
        let first = char::from_u32(first).unwrap_or('\u{E000}');
        let last = char::from_u32(last).unwrap_or('\u{D7FF}');
        if first > last {
            return Ok(ClassUnicode::empty());
        }
        if self.flags.case() == Folding::Unicode {
            self.budget.spend((u64::from(last) - u64::from(first)) * STEPS_FOR_A_FOLD)?;
        }
        Ok(self.flags.case().widen(class_of(&[(first, last)])))
    }

    /// Six bytes such as `\p{L}` stand for hundreds of ranges, which cost time and memory.
    pub fn pay_for(&self, class: &ClassUnicode) -> Result<(), PatternError> {
        const STEPS_FOR_A_RANGE: u64 = 200;
        Ok(self.budget.spend(class.ranges().len() as u64 * STEPS_FOR_A_RANGE)?)
    }
}
