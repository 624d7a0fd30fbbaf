//! A value from a file, with the way back to its place there.

use serde::{Serialize, Serializer};

use crate::base::diagnostic::{Diagnostic, Fix, Span};

/// A text without its quotes, escapes and entities, which knows where each byte came from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct SourceText {
    value: String,
    /// Where its first byte is in the file.
    start: usize,
    /// Offsets in the text and in the file, wherever the two stop running in step.
    jumps: Vec<(usize, usize)>,
    quoting: Quoting,
    /// The length of its place, if the file does not spell it out there.
    length: Option<usize>,
}

/// How a file spells a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Quoting {
    #[default]
    Verbatim,
    /// In TOML, between these quotes.
    Toml(&'static str),
    Xml,
    Cdata,
}

impl Quoting {
    /// New text as it must be written here, if it can be.
    pub(crate) fn spell(self, text: &str) -> Option<String> {
        let unless = |barred: &[&str]| {
            (!barred.iter().any(|part| text.contains(part))).then(|| text.to_owned())
        };
        let replacing = |pairs: &[(char, &str)]| {
            Some(pairs.iter().fold(text.to_owned(), |text, &(from, to)| text.replace(from, to)))
        };
        match self {
            Self::Verbatim => unless(&[]),
            Self::Toml("\"" | "\"\"\"") => {
                replacing(&[('\\', "\\\\"), ('"', "\\\""), ('\n', "\\n"), ('\r', "\\r")])
            }
            Self::Toml("'''") => unless(&["'''"]),
            Self::Toml(_) => unless(&["'", "\n", "\r"]),
            Self::Xml => {
                replacing(&[('&', "&amp;"), ('<', "&lt;"), ('"', "&quot;"), ('\'', "&apos;")])
            }
            Self::Cdata => unless(&["]]>"]),
        }
    }
}

/// Markup in a file's spelling of a text, with its length in bytes.
pub(crate) enum Markup {
    /// Stands for one character.
    Escape(usize),
    /// Stands for nothing.
    Filler(usize),
}

impl SourceText {
    /// A text that the file holds byte for byte, from `start` on.
    pub fn verbatim(value: impl Into<String>, start: usize) -> Self {
        Self { value: value.into(), start, ..Self::default() }
    }

    /// A text that the file does not spell out, which stands for what it has at `place`.
    pub(crate) fn standing_for(value: String, place: Span) -> Self {
        Self { length: Some(place.end - place.start), ..Self::verbatim(value, place.start) }
    }

    /// Lines `value` up with `raw`, its spelling from `start` on. `markup` says what the rest of
    /// `raw` begins with, if that is no plain character.
    pub(crate) fn aligned(
        value: String,
        (raw, start): (&str, usize),
        quoting: Quoting,
        mut markup: impl FnMut(&str) -> Option<Markup>,
    ) -> Self {
        let mut jumps = Vec::new();
        let (mut inner, mut outer) = (0, 0);
        while value.len() != raw.len()
            && let Some(next) = value[inner..].chars().next()
            && let Some(rest) = raw.get(outer..).filter(|rest| !rest.is_empty())
        {
            let width = next.len_utf8();
            let (taken, given) = match markup(rest) {
                Some(Markup::Escape(length)) => (length, width),
                Some(Markup::Filler(length)) => (length, 0),
                None if rest.starts_with("\r\n") && next != '\r' => (2, width),
                None => (width, width),
            };
            if given == 0 {
                // A span that ends here ends before the filler.
                jumps.push((inner, start + outer));
            }
            (inner, outer) = (inner + given, raw.ceil_char_boundary(outer + taken));
            if taken != given {
                jumps.push((inner, start + outer));
            }
        }
        Self { value, start, jumps, quoting, length: None }
    }

    /// The first place in this text that holds `part`, as a text of its own.
    pub(crate) fn part(&self, part: &str) -> Self {
        let skipped = self.value.find(part).unwrap_or(0);
        let later = self.jumps.iter().filter(|jump| jump.0 > skipped);
        Self {
            value: part.to_owned(),
            start: self.to_file(Span::at(skipped)).start,
            jumps: later.map(|&(inner, outer)| (inner - skipped, outer)).collect(),
            ..*self
        }
    }

    /// What this text works out to: a part of it, or else a text that stands for all of it.
    pub(crate) fn giving(&self, result: &str) -> Self {
        if self.value.contains(result) {
            return self.part(result);
        }
        Self::standing_for(result.to_owned(), self.span())
    }

    /// The text itself.
    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// Its place in the file.
    pub fn span(&self) -> Span {
        self.to_file(Span::new(0, self.value.len()))
    }

    /// Where a span of the text is in the file.
    pub fn to_file(&self, span: Span) -> Span {
        if let Some(length) = self.length {
            return Span::new(self.start, self.start + length);
        }
        // Filler at either edge stays outside the span.
        let place = |offset: usize, jumps_passed: usize| {
            let (inner, outer) = self.jump(jumps_passed);
            outer + offset.min(self.value.len()).saturating_sub(inner)
        };
        let start = place(span.start, self.jumps.partition_point(|jump| jump.0 <= span.start));
        let before_end = self.jumps.partition_point(|jump| jump.0 < span.end);
        let ends_at_jump = self.jumps.get(before_end).is_some_and(|jump| jump.0 == span.end);
        Span::new(start, place(span.end, before_end + usize::from(ends_at_jump)).max(start))
    }

    /// Where an offset of the file is in the text, if it lies in the text or touches it.
    pub fn offset_of(&self, file_offset: usize) -> Option<usize> {
        let passed = self.jumps.partition_point(|jump| jump.1 <= file_offset);
        let (inner, outer) = self.jump(passed);
        let limit = self.jumps.get(passed).map_or(self.value.len(), |next| next.0);
        let offset = (inner + file_offset.checked_sub(outer)?).min(limit);
        (file_offset <= self.span().end).then(|| self.value.floor_char_boundary(offset))
    }

    /// Moves a diagnostic of the text to its place in the file. Its fix is escaped, or dropped if the
    /// quotes there cannot hold it.
    pub fn place(&self, mut found: Diagnostic) -> Diagnostic {
        found.span = self.to_file(found.span);
        found.fix = found.fix.filter(|_| self.length.is_none()).and_then(|fix| {
            Some(Fix { span: self.to_file(fix.span), text: self.spell(&fix.text)? })
        });
        found
    }

    /// New text as the file must spell it here, if its quotes can hold it.
    pub fn spell(&self, text: &str) -> Option<String> {
        self.quoting.spell(text)
    }

    /// The offsets in the text and the file after so many jumps.
    fn jump(&self, passed: usize) -> (usize, usize) {
        passed.checked_sub(1).map_or((0, self.start), |last| self.jumps[last])
    }
}

impl Serialize for SourceText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.value.trim())
    }
}

/// A value with the place of the key that gave it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Keyed<T> {
    /// The key, the attribute or the tag.
    #[serde(skip)]
    pub key: Span,
    /// The value.
    pub value: T,
}
