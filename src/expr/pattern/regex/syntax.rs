//! Reading a regular expression: branches, groups, flags and quantifiers.

use std::collections::HashMap;

use regex_syntax::hir::ClassUnicode;

use super::anchor::{Anchor, Breaks};
use super::set::{Folding, Set, class_of, negated_if};
use super::tree::{AtomicKind, Escape, Quantifier, RegexNode, UNBOUNDED};
use crate::base::diagnostic::quoted;
use crate::base::limits::Budget;
use crate::expr::pattern::error::{BadPattern, PatternError};
use crate::expr::pattern::symbol::Symbol;

pub(super) fn parse(pattern: &str, budget: &Budget<'_>) -> Result<RegexNode, PatternError> {
    let mut parser = Parser {
        pattern,
        symbols: &unquote(pattern),
        budget,
        flags: Flags::default(),
        depth: 0,
        groups: 0,
        names: HashMap::new(),
    };
    let tree = parser.choice()?;
    match parser.peek() {
        Some(stray) => {
            parser.fail(stray.at, r"this `)` closes nothing; write `\)` for the character")
        }
        None => Ok(tree),
    }
}

/// Takes out `\Q` and `\E`.
fn unquote(pattern: &str) -> Vec<Symbol> {
    let mut symbols = Vec::with_capacity(pattern.len());
    let mut characters = pattern.char_indices().peekable();
    let (mut quoted, mut escaped) = (false, false);
    while let Some((at, character)) = characters.next() {
        let escapes = character == '\\' && !escaped;
        let switch = if quoted { 'E' } else { 'Q' };
        if escapes && characters.next_if(|&(_, next)| next == switch).is_some() {
            quoted = !quoted;
        } else {
            symbols.push(Symbol { at, character, quoted });
            escaped = escapes && !quoted;
        }
    }
    symbols
}

pub(super) struct Parser<'a> {
    pattern: &'a str,
    /// What is still to be read.
    pub symbols: &'a [Symbol],
    pub budget: &'a Budget<'a>,
    pub flags: Flags,
    depth: usize,
    /// Capturing groups opened so far.
    pub groups: usize,
    pub names: HashMap<String, usize>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    ignore_case: bool,
    unicode_case: bool,
    pub unicode_classes: bool,
    multiline: bool,
    dot_all: bool,
    unix_lines: bool,
    comments: bool,
}

impl Flags {
    pub fn case(self) -> Folding {
        match (self.ignore_case, self.unicode_case) {
            (false, _) => Folding::Exact,
            (true, false) => Folding::Ascii,
            (true, true) => Folding::Unicode,
        }
    }

    pub fn breaks(self) -> Breaks {
        if self.unix_lines { Breaks::Unix } else { Breaks::All }
    }
}

impl Parser<'_> {
    pub fn fail<T>(&self, at: usize, reason: impl Into<String>) -> Result<T, PatternError> {
        Err(BadPattern::new(at, reason).locate("regular expression", self.pattern))
    }

    /// The next symbol that is not in a comment.
    pub fn peek(&mut self) -> Option<Symbol> {
        let mut in_comment = false;
        while let Some(symbol) = self.symbols.first().filter(|_| self.flags.comments) {
            let ends_line = self.flags.breaks().characters().contains(&symbol.character);
            in_comment = in_comment && !ends_line || symbol.is('#');
            if !in_comment && (symbol.quoted || !matches!(symbol.character, ' ' | '\t'..='\r')) {
                break;
            }
            self.symbols = &self.symbols[1..];
        }
        self.symbols.first().copied()
    }

    pub fn take_if(&mut self, test: impl FnOnce(&Symbol) -> bool) -> Option<Symbol> {
        self.peek().filter(test).inspect(|_| self.symbols = &self.symbols[1..])
    }

    pub fn eat(&mut self, character: char) -> bool {
        self.take_if(|symbol| symbol.is(character)).is_some()
    }

    /// Reads up to `most` digits, if there are any. A number that is too large gives `u32::MAX`.
    pub fn number(&mut self, radix: u32, most: usize) -> Option<u32> {
        let digit = || {
            self.take_if(|symbol| !symbol.quoted && symbol.character.is_digit(radix))?
                .character
                .to_digit(radix)
        };
        std::iter::from_fn(digit)
            .take(most)
            .reduce(|value, digit| value.saturating_mul(radix).saturating_add(digit))
    }

    /// Reads the inside of a group or a class.
    pub fn nested<T>(
        &mut self,
        at: usize,
        read: impl FnOnce(&mut Self) -> Result<T, PatternError>,
    ) -> Result<T, PatternError> {
        let most = self.budget.limits.nesting_in_force();
        if self.depth >= most {
            return self.fail(at, format!("brackets are nested deeper than the limit of {most}"));
        }
        self.depth += 1;
        let inside = read(self);
        self.depth -= 1;
        inside
    }

    fn choice(&mut self) -> Result<RegexNode, PatternError> {
        let mut branches = vec![self.sequence()?];
        while self.eat('|') {
            branches.push(self.sequence()?);
        }
        Ok(only_or(branches, RegexNode::Choice))
    }

    fn sequence(&mut self) -> Result<RegexNode, PatternError> {
        let mut nodes = Vec::new();
        while let Some(next) = self.peek().filter(|next| !next.is('|') && !next.is(')')) {
            let node = if self.eat('(') {
                self.nested(next.at, |parser| parser.group(next.at))?
            } else {
                Some(self.atom(next)?)
            };
            if let Some(node) = node {
                nodes.push(self.quantified(node)?);
            }
        }
        Ok(only_or(nodes, RegexNode::Sequence))
    }

    fn atom(
        &mut self,
        Symbol { at, character, quoted }: Symbol,
    ) -> Result<RegexNode, PatternError> {
        // Java reads a count with nothing before it as repeating the empty text.
        if character == '{' && !quoted {
            return Ok(RegexNode::Sequence(Vec::new()));
        }
        self.symbols = &self.symbols[1..];
        let (flags, breaks) = (self.flags, self.flags.breaks());
        let class = match character {
            _ if quoted => return self.character(character.into()),
            '^' if flags.multiline => return Ok(RegexNode::Anchor(Anchor::LineStart(breaks))),
            '^' => return Ok(RegexNode::Anchor(Anchor::Start)),
            '$' if flags.multiline => return Ok(RegexNode::Anchor(Anchor::LineEnd(breaks))),
            '$' => return Ok(RegexNode::Anchor(Anchor::LastLineEnd(breaks))),
            '*' | '+' | '?' => {
                let reason = format!(
                    r"this `{character}` has nothing to repeat; write `\{character}` for the character"
                );
                return self.fail(at, reason);
            }
            '.' => {
                let excluded = if flags.dot_all { &[] } else { breaks.characters() };
                negated_if(
                    true,
                    class_of(&excluded.iter().map(|&end| (end, end)).collect::<Vec<_>>()),
                )
            }
            '[' => self.class(at)?,
            '\\' => match self.escape(at)? {
                Escape::Code(code) => return self.character(code),
                Escape::Class(class) => class,
                Escape::Other(node) => return Ok(node),
            },
            _ => return self.character(character.into()),
        };
        Ok(set(class))
    }

    fn character(&self, code: u32) -> Result<RegexNode, PatternError> {
        match char::from_u32(code) {
            Some(character) if !self.flags.ignore_case => Ok(RegexNode::Char(character)),
            _ => self.span_of_codes(code, code).map(set),
        }
    }

    /// Reads on after a `(`. Flags on their own give no node.
    fn group(&mut self, at: usize) -> Result<Option<RegexNode>, PatternError> {
        let outer_flags = self.flags;
        let Some(kind) = self.group_kind(at)? else { return Ok(None) };
        let inside = self.choice()?;
        if !self.eat(')') {
            return self.fail(at, r"this `(` is never closed; write `\(` for the character");
        }
        self.flags = outer_flags;
        Ok(Some(match kind {
            Group::Plain => inside,
            Group::Capture(number) => RegexNode::Capture(inside.into(), number),
            Group::Atomic(kind) => RegexNode::Atomic(inside.into(), kind),
            Group::Behind { wanted } => {
                let lengths = inside.lengths();
                RegexNode::Atomic(inside.into(), AtomicKind::Behind { wanted, lengths })
            }
        }))
    }

    fn group_kind(&mut self, at: usize) -> Result<Option<Group>, PatternError> {
        if !self.eat('?') {
            self.groups += 1;
            return Ok(Some(Group::Capture(self.groups)));
        }
        let behind = self.eat('<');
        if let Some(sign) = self.take_if(|sign| sign.is('=') || sign.is('!')) {
            let wanted = sign.is('=');
            return Ok(Some(if behind {
                Group::Behind { wanted }
            } else {
                Group::Atomic(AtomicKind::Ahead { wanted })
            }));
        }
        if behind {
            let name = self.group_name(at)?;
            self.groups += 1;
            if self.names.insert(name.clone(), self.groups).is_some() {
                return self.fail(at, format!("two groups are named {}", quoted(&name)));
            }
            return Ok(Some(Group::Capture(self.groups)));
        }
        if self.eat('>') {
            return Ok(Some(Group::Atomic(AtomicKind::Group)));
        }
        self.switch_flags(true);
        if self.eat('-') {
            self.switch_flags(false);
        }
        match self.take_if(|end| end.is(':') || end.is(')')) {
            Some(end) => Ok(end.is(':').then_some(Group::Plain)),
            None => self.fail(
                at,
                "after `(?` comes `:`, `=`, `!`, `>`, `<=`, `<!`, `<name>` or flags from `idmsuxU`",
            ),
        }
    }

    /// Reads on after the `<` of a name.
    pub fn group_name(&mut self, at: usize) -> Result<String, PatternError> {
        let letter =
            || Some(self.take_if(|symbol| symbol.character.is_ascii_alphanumeric())?.character);
        let name: String = std::iter::from_fn(letter).collect();
        if !name.starts_with(char::is_alphabetic) || !self.eat('>') {
            return self.fail(
                at,
                "a group's name is a letter, then letters or digits, between `<` and `>`",
            );
        }
        Ok(name)
    }

    fn switch_flags(&mut self, on: bool) {
        while let Some(flag) = self.take_if(|flag| "idmsuxU".contains(flag.character)) {
            let flags = &mut self.flags;
            match flag.character {
                'i' => flags.ignore_case = on,
                'd' => flags.unix_lines = on,
                'm' => flags.multiline = on,
                's' => flags.dot_all = on,
                'u' => flags.unicode_case = on,
                'x' => flags.comments = on,
                _ => (flags.unicode_classes, flags.unicode_case) = (on, on),
            }
        }
    }

    fn quantified(&mut self, node: RegexNode) -> Result<RegexNode, PatternError> {
        let Some(sign) =
            self.take_if(|sign| !sign.quoted && matches!(sign.character, '?' | '*' | '+' | '{'))
        else {
            return Ok(node);
        };
        let (least, most) = match sign.character {
            '?' => (0, 1),
            '*' => (0, UNBOUNDED),
            '+' => (1, UNBOUNDED),
            _ => self.counts(sign.at)?,
        };
        let count = Quantifier { least, most, greedy: !self.eat('?') };
        let atomic = |node: RegexNode| RegexNode::Atomic(node.into(), AtomicKind::Group);
        Ok(match node {
            _ if !count.greedy || !self.eat('+') => RegexNode::Repeat(node.into(), count),
            RegexNode::Char(_) | RegexNode::Set(_) => atomic(RegexNode::Repeat(node.into(), count)),
            _ => atomic(RegexNode::Repeat(atomic(node).into(), count)),
        })
    }

    /// Reads on after a `{`.
    fn counts(&mut self, at: usize) -> Result<(usize, usize), PatternError> {
        let least = self.number(10, usize::MAX);
        let most = if self.eat(',') { self.number(10, usize::MAX) } else { least };
        let Some(least) = least.filter(|_| self.eat('}')) else {
            return self
                .fail(at, r"a count is `{2}`, `{2,}` or `{2,5}`; write `\{` for the character");
        };
        if most.is_some_and(|most| most < least) {
            return self.fail(at, "the first count is larger than the second");
        }
        if i32::try_from(most.unwrap_or(least)).is_err() {
            return self.fail(at, format!("a count can be at most {}", i32::MAX));
        }
        Ok((least as usize, most.map_or(UNBOUNDED, |most| most as usize)))
    }
}

enum Group {
    Plain,
    Capture(usize),
    Atomic(AtomicKind),
    Behind { wanted: bool },
}

pub(super) fn set(class: ClassUnicode) -> RegexNode {
    RegexNode::Set(Set::new(class))
}

fn only_or(nodes: Vec<RegexNode>, join: fn(Vec<RegexNode>) -> RegexNode) -> RegexNode {
    <[RegexNode; 1]>::try_from(nodes).map_or_else(join, |[only]| only)
}
