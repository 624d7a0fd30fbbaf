//! Parses TOML as far as it goes, and keeps each text's place and each diagnostic.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::codes::{INVALID_TOML, INVALID_VALUE, UNKNOWN_KEY, UNREADABLE_FILE};
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest, quoted};
use crate::base::time::Zone;
use crate::timer::codes::DUPLICATE_NAME;
use crate::timer::schedule::parse_zone;
use crate::timer::{Markup, Quoting, SourceText};

pub(crate) type Value<'i> = Spanned<DeValue<'i>>;

/// How many diagnostics are kept for one file.
pub(super) const MOST_DIAGNOSTICS: usize = 1_000;

/// A key of a timer file, for suggestions, completion and hover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// The key itself.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// Its values in TOML, if there are only a few.
    pub values: &'static [&'static str],
}

/// The text that is being read, and the diagnostics found in it so far.
pub(crate) struct Reader<'a> {
    pub(crate) source: &'a str,
    pub(crate) diagnostics: &'a mut Vec<Diagnostic>,
    /// The lines that are not valid TOML, in order. What was salvaged from them is not reported
    /// again.
    broken: Vec<Span>,
}

impl<'a> Reader<'a> {
    /// Parses as much of `source` as can be, and reports the first error of each line.
    pub(crate) fn parse(
        source: &'a str,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> (Self, Value<'a>) {
        if let Some(offset) = past_most_tokens(source) {
            let message = format!("this file has more than {MOST_TOKENS} keys, values and marks");
            let (code, help) = (&UNREADABLE_FILE, "split it into several files");
            diagnostics.push(Diagnostic::new(code, Span::at(offset), message, help));
            let reader = Self { source, diagnostics, broken: vec![Span::new(0, source.len())] };
            return (reader, Spanned::new(0..0, DeValue::Table(DeTable::new())));
        }
        let (root, mut errors) = DeTable::parse_recoverable(source);
        let mut reader = Self { source, diagnostics, broken: Vec::new() };
        errors.sort_by_key(|error| error.span().map(|span| span.start));
        for error in errors {
            let span = Span::from(error.span().unwrap_or_default());
            let start = source.floor_char_boundary(span.start);
            if reader.broken.last().is_some_and(|line| line.touches(start)) {
                continue;
            }
            let line_start = source[..start].rfind('\n').map_or(0, |end| end + 1);
            // The keys under a faulty heading land in the wrong table.
            let is_heading = source[line_start..].starts_with('[');
            let line_end = source[start..].find(if is_heading { "\n[" } else { "\n" });
            let line_end = line_end.map_or(source.len(), |end| start + end);
            reader.broken.push(Span::new(line_start, line_end));
            let span = Span::new(start, source.ceil_char_boundary(span.end));
            let line = &source[line_start..line_end];
            reader.diagnostics.push(syntax_error(error.message(), span, line, source));
        }
        (reader, Spanned::new(0..0, DeValue::Table(root.into_inner())))
    }

    pub(crate) fn is_broken(&self) -> bool {
        !self.broken.is_empty()
    }

    /// Whether a line from the one at `span.start` to the one at `span.end` is not valid TOML.
    pub(crate) fn is_broken_in(&self, span: Span) -> bool {
        let first = self.broken.partition_point(|line| line.end < span.start);
        self.broken.get(first).is_some_and(|line| line.start <= span.end)
    }

    pub(crate) fn push(&mut self, found: Diagnostic) {
        if !self.is_broken_in(Span::at(found.span.start)) {
            self.diagnostics.push(found);
        }
    }

    pub(crate) fn report(
        &mut self,
        code: &'static Code,
        span: impl Into<Span>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.push(Diagnostic::new(code, span, message, help));
    }

    /// The result of reading `text` further, or `None` once its error is reported.
    pub(crate) fn accept<T>(
        &mut self,
        text: &SourceText,
        result: Result<T, Box<Diagnostic>>,
    ) -> Option<T> {
        result.map_err(|error| self.push(text.place(*error))).ok()
    }

    pub(crate) fn zone(&mut self, name: &SourceText) -> Option<Zone> {
        self.accept(name, parse_zone(name.as_str(), Span::new(0, name.as_str().len())))
    }

    /// Reports that a value is not of the `wanted` kind.
    pub(crate) fn mismatch<T>(
        &mut self,
        value: &Value<'_>,
        key: &str,
        wanted: &str,
        help: &str,
    ) -> Option<T> {
        let found = match value.get_ref() {
            DeValue::String(_) => "a text",
            DeValue::Integer(_) | DeValue::Float(_) => "this number",
            DeValue::Boolean(_) => "a Boolean",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        let message = format!("{} takes {wanted}, not {found}", quoted(key));
        self.report(&INVALID_VALUE, value.span(), message, help);
        None
    }

    pub(crate) fn table<'v, 'i>(
        &mut self,
        value: &'v Value<'i>,
        key: &str,
    ) -> Option<&'v DeTable<'i>> {
        let help = "write it as `{ key = value }`, or under a heading in single brackets";
        value.get_ref().as_table().or_else(|| self.mismatch(value, key, "a table", help))
    }

    /// The key of that name or, once reported, the one that it is most likely a typo for.
    pub(crate) fn known_key(
        &mut self,
        name: &str,
        span: Span,
        what: &str,
        keys: &[Key],
    ) -> Option<&'static str> {
        /// Other engines' words for our keys.
        const SYNONYMS: [(&str, &str); 8] = [
            ("attachedToRef", "attached_to"),
            ("cancelActivity", "interrupting"),
            ("cron", "cycle"),
            ("delay", "after"),
            ("duration", "after"),
            ("interval", "every"),
            ("name", "workflow"),
            ("timezone", "zone"),
        ];
        let known = || keys.iter().map(|key| key.name);
        if let Some(key) = known().find(|&key| key == name) {
            return Some(key);
        }
        let synonym = SYNONYMS.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let meant = nearest(name, known())
            .or_else(|| known().find(|&key| Some(key) == synonym.map(|pair| pair.1)));
        let message = format!("{what} has no key {}", quoted(name));
        let help = format!("its keys are `{}`", known().collect::<Vec<_>>().join("`, `"));
        self.push(Diagnostic::new(&UNKNOWN_KEY, span, message, help).suggest(meant));
        meant
    }

    /// A string or a key, lined up with its spelling at `span`.
    pub(crate) fn text(&self, value: &str, span: Span) -> SourceText {
        let raw = span.of(self.source);
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| raw.starts_with(quote));
        let quote = quote.unwrap_or_default();
        let mut inner = &raw[quote.len()..];
        if quote.len() == 3 {
            inner = inner.strip_prefix("\r\n").or(inner.strip_prefix('\n')).unwrap_or(inner);
        }
        let start = span.start + raw.len() - inner.len();
        let inner = inner.strip_suffix(quote).unwrap_or(inner);
        // What was salvaged from a broken line need not line up with its spelling.
        let has_escapes = quote.starts_with('"') && !self.is_broken_in(span);
        let value = if has_escapes { value } else { inner };
        let value = match inner.contains("\r\n") && !self.is_broken_in(span) {
            true => value.replace("\r\n", "\n"),
            false => value.to_owned(),
        };
        let markup = |raw: &str| escape(raw).filter(|_| has_escapes);
        SourceText::aligned(value, (inner, start), Quoting::Toml(quote), markup)
    }
}

/// The parser keeps a few hundred bytes for each token, bad escape and control character.
const MOST_TOKENS: usize = 2_000_000;

fn past_most_tokens(source: &str) -> Option<usize> {
    if source.len() < MOST_TOKENS {
        return None;
    }
    let tokens = toml_parser::Source::new(source).lex().map(|token| token.span().start());
    let may_be_error =
        |byte: u8| byte == b'\\' || byte.is_ascii_control() && !b"\t\r\n".contains(&byte);
    let errors = source
        .bytes()
        .enumerate()
        .filter(|&(_, byte)| may_be_error(byte))
        .map(|(offset, _)| offset);
    errors.chain(tokens).nth(MOST_TOKENS)
}

fn escape(raw: &str) -> Option<Markup> {
    let after = raw.strip_prefix('\\')?;
    Some(match after.bytes().next()? {
        b'x' => Markup::Escape(4),
        b'u' => Markup::Escape(6),
        b'U' => Markup::Escape(10),
        b' ' | b'\t' | b'\r' | b'\n' => Markup::Filler(raw.len() - after.trim_ascii_start().len()),
        _ => Markup::Escape(2),
    })
}

fn syntax_error(cause: &str, span: Span, line: &str, source: &str) -> Diagnostic {
    if cause.starts_with("duplicate key") {
        let message = format!("{} is defined twice", quoted(span.of(source)));
        return Diagnostic::new(&DUPLICATE_NAME, span, message, "rename or remove one of the two");
    }
    let (cause, expected) = cause.split_once(", expected ").unwrap_or((cause, ""));
    let help = match expected {
        _ if line.contains('\u{A0}') => {
            "put a plain space in place of each non-breaking one".to_owned()
        }
        _ if line.contains(['“', '”', '‘', '’']) => {
            "use straight quotes, not curly ones".to_owned()
        }
        _ if line.trim_end().contains('\r') && cause.contains("carriage") => {
            "save the file with LF or CRLF line ends".to_owned()
        }
        _ if line.starts_with("```") => "remove the Markdown fence".to_owned(),
        _ if cause.contains("must be quoted") => "put the value in double quotes".to_owned(),
        "" | "nothing" => "a line is `key = \"value\"` or a `[heading]`".to_owned(),
        expected => format!("expected {expected}"),
    };
    Diagnostic::new(&INVALID_TOML, span, format!("this is not valid TOML: {cause}"), help)
}
