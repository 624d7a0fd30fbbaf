//! Errors and warnings as data: a stable code, a place, a message and the way to repair it.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

use pest::RuleType;
use pest::iterators::Pair;
use serde::Serialize;

pub use crate::base::spelling::nearest;
use crate::base::text::LineIndex;

/// A range of bytes in a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Span {
    /// The first byte, from 0.
    pub start: usize,
    /// The byte after the last.
    pub end: usize,
}

impl Span {
    /// The bytes from `start` up to `end`.
    pub const fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    /// The empty span at an offset.
    pub const fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    /// From the start of this span to the end of `last`.
    pub const fn to(self, last: Self) -> Self {
        Self::new(self.start, last.end)
    }

    /// Whether a cursor at `offset` is inside the span or touches it.
    pub const fn touches(self, offset: usize) -> bool {
        self.start <= offset && offset <= self.end
    }

    /// The part of `text` that the span covers; empty if it does not lie in `text`.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start..self.end).unwrap_or_default()
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Self::new(range.start, range.end)
    }
}

/// Where a node of one of the grammars lies in its text.
pub(crate) fn span_of(pair: &Pair<'_, impl RuleType>) -> Span {
    Span::new(pair.as_span().start(), pair.as_span().end())
}

/// Whether a diagnostic stops compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub enum Severity {
    /// The text cannot be used.
    Error,
    /// The text is valid, but almost surely not what was meant.
    Warning,
}

/// A kind of diagnostic. Its name is stable across releases.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Code {
    /// The name that `--allow` and `--deny` take, such as `unknown-function`.
    pub name: &'static str,
    /// Its severity unless the user sets another.
    pub severity: Severity,
    /// One line for the manual.
    pub summary: &'static str,
}

/// Declares a module's codes as statics, and `ALL`, which lists them for the manual.
macro_rules! codes {
    ($($severity:ident $constant:ident $name:literal $summary:literal;)*) => {
        $(#[doc = $summary]
        pub static $constant: $crate::base::diagnostic::Code = $crate::base::diagnostic::Code {
            name: $name,
            severity: $crate::base::diagnostic::Severity::$severity,
            summary: $summary,
        };)*
        /// Every code of this module.
        pub static ALL: &[&$crate::base::diagnostic::Code] = &[$(&$constant),*];
    };
}
pub(crate) use codes;

/// An edit that repairs what a diagnostic reports, safe to apply without asking.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Fix {
    /// The bytes to replace.
    #[serde(flatten)]
    pub span: Span,
    /// What goes in their place.
    pub text: String,
}

/// One error or warning in a text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Diagnostic {
    /// Its kind.
    pub code: &'static Code,
    /// Whether it stops compilation.
    pub severity: Severity,
    /// Where it is.
    pub span: Span,
    /// What is wrong, in one line.
    pub message: String,
    /// How to repair it, in one line.
    pub help: String,
    /// The repair, where one is evident.
    pub fix: Option<Fix>,
}

impl Diagnostic {
    /// A diagnostic of the code's own severity.
    pub fn new(
        code: &'static Code,
        span: impl Into<Span>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Self {
        // A name in a schema, or a host's message, may hold anything.
        let [message, help] = [message.into(), help.into()].map(|text| one_line(&text, 1_000));
        Self { code, severity: code.severity, span: span.into(), message, help, fix: None }
    }

    /// Adds a fix that replaces the diagnostic's own span.
    pub fn replace_with(self, text: impl Into<String>) -> Self {
        let span = self.span;
        self.fix(span, text)
    }

    /// Makes the help and the fix offer what was most likely meant, if anything was.
    pub(crate) fn suggest(self, meant: Option<impl AsRef<str>>) -> Self {
        let Some(meant) = meant.as_ref().map(AsRef::as_ref) else { return self };
        Self { help: did_you_mean(meant), ..self }.replace_with(meant)
    }

    /// Adds a fix that replaces another span.
    pub fn fix(self, span: Span, text: impl Into<String>) -> Self {
        Self { fix: Some(Fix { span, text: text.into() }), ..self }
    }

    /// Whether it stops compilation.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The form that `--json` prints, with the line and column in the indexed text.
    #[doc(hidden)]
    pub fn locate(&self, lines: &LineIndex<'_>) -> Located<'_> {
        let (line, column) = lines.position(self.span.start);
        Located {
            severity: self.severity,
            code: self.code.name,
            message: &self.message,
            help: &self.help,
            span: self.span,
            line,
            column,
            fix: self.fix.clone(),
        }
    }
}

/// A diagnostic as JSON: see [`Diagnostic::locate`].
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(rename = "Diagnostic"))]
pub struct Located<'a> {
    severity: Severity,
    code: &'static str,
    message: &'a str,
    help: &'a str,
    #[serde(flatten)]
    pub(crate) span: Span,
    /// From 1.
    pub(crate) line: usize,
    /// From 1.
    pub(crate) column: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) fix: Option<Fix>,
}

impl miette::Diagnostic for Diagnostic {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.code.name))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(if self.is_error() { miette::Severity::Error } else { miette::Severity::Warning })
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.help))
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = miette::LabeledSpan> + '_>> {
        let label = miette::LabeledSpan::underline(self.span.start..self.span.end);
        Some(Box::new(std::iter::once(label)))
    }
}

/// The errors that made a text unusable, with that text.
///
/// It displays as one line for each. As a [`miette::Diagnostic`] it shows the source too.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The text that the spans point into.
    pub source: Arc<str>,
    /// The diagnostics, in the order of the text.
    pub diagnostics: Vec<Diagnostic>,
}

impl Report {
    /// Joins diagnostics to their text.
    pub fn new(source: impl Into<Arc<str>>, diagnostics: Vec<Diagnostic>) -> Self {
        Self { source: source.into(), diagnostics }
    }
}

impl Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = LineIndex::new(&self.source);
        let mut separator = "";
        for Diagnostic { span, message, help, .. } in &self.diagnostics {
            let (line, column) = lines.position(span.start);
            write!(out, "{separator}{line}:{column}: {message}; {help}")?;
            separator = "\n";
        }
        Ok(())
    }
}

// `main` and `unwrap` print errors with `Debug`, and the readable form serves them better.
impl fmt::Debug for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, out)
    }
}

impl std::error::Error for Report {}

impl miette::Diagnostic for Report {
    fn source_code(&self) -> Option<&dyn miette::SourceCode> {
        Some(&self.source)
    }

    fn related(&self) -> Option<Box<dyn Iterator<Item = &dyn miette::Diagnostic> + '_>> {
        Some(Box::new(self.diagnostics.iter().map(|found| found as &dyn miette::Diagnostic)))
    }
}

pub(crate) fn did_you_mean(meant: &str) -> String {
    format!("did you mean `{}`?", one_line(meant, 200))
}

/// The help for a name that does not exist: the one that it is a typo for, or else all there are.
pub(crate) fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(wrong, names.clone()) {
        Some(meant) => did_you_mean(meant),
        None if names.clone().next().is_none() => "there are none".to_owned(),
        None => format!("use one of {}", listed(names)),
    }
}

/// Names in backticks, as many as a message has room for.
pub(crate) fn listed(mut names: impl Iterator<Item = impl AsRef<str>>) -> String {
    const MOST: usize = 16;
    let shown: Vec<String> = names.by_ref().take(MOST).map(|name| quoted(name.as_ref())).collect();
    shown.join(", ") + if names.next().is_some() { ", …" } else { "" }
}

/// A user's text in backticks for a message: on one line, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    format!("`{}`", one_line(text, 60))
}

/// Cuts a text short after so many characters, and spells out the control characters.
pub(crate) fn one_line(text: &str, most_characters: usize) -> String {
    let mut shown = String::new();
    let mut characters = text.chars();
    for character in characters.by_ref().take(most_characters) {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown + if characters.next().is_some() { "…" } else { "" }
}
