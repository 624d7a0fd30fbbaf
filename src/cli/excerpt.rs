//! A diagnostic with only as much of its source as a screen can show.

use std::fmt::Display;

use miette::{LabeledSpan, MietteError, MietteSpanContents, SourceCode, SourceSpan, SpanContents};

use crate::Diagnostic;
use crate::base::text::LineIndex;
use crate::import::codes::{DAMAGED_PROJECT, UNUSABLE_SCHEDULE};

/// Characters shown on each side of a diagnostic's start.
const REACH: usize = 120;

/// Cutting the line here keeps the time and the output small, however large the file is.
#[derive(Debug, thiserror::Error)]
#[error("{}{diagnostic}", if self.has_text() { String::new() } else { super::output::printable(name) + ": " })]
pub(super) struct Excerpt<'a> {
    diagnostic: &'a Diagnostic,
    name: &'a str,
    line: usize,
    column: usize,
    text: String,
    marked: SourceSpan,
}

impl<'a> Excerpt<'a> {
    pub(super) fn new(name: &'a str, lines: &LineIndex<'_>, diagnostic: &'a Diagnostic) -> Self {
        let span = diagnostic.span;
        let (line, before) = lines.line_up_to(span.start);
        let whole = lines.line(line).map_or("", |(_, text)| text);
        let rest = whole.get(before.len()..).unwrap_or_default();
        let shown = &rest[..rest.char_indices().nth(REACH).map_or(rest.len(), |(end, _)| end)];
        let (marked, after) =
            shown.split_at(shown.floor_char_boundary(span.end.saturating_sub(span.start)));
        let mut text = match before.char_indices().nth_back(REACH) {
            Some((start, _)) => format!("…{}", &before[start..]),
            None => before.to_owned(),
        };
        let [start, marked, after] = [&text, marked, after].map(super::output::printable);
        let end = match (shown.len() < rest.len(), rest.is_empty()) {
            (true, _) => "…",
            // Something that is missing at the end of the line needs a place to be marked.
            (_, true) => " ",
            _ => "",
        };
        text = format!("{start}{marked}{after}{end}\n");
        let marked = (start.len(), marked.len().max(usize::from(after.is_empty()))).into();
        Self { diagnostic, name, line, column: before.chars().count(), text, marked }
    }

    /// A unit of a Mendix project has no text that its author has ever seen.
    fn has_text(&self) -> bool {
        ![&DAMAGED_PROJECT, &UNUSABLE_SCHEDULE].contains(&self.diagnostic.code)
    }
}

impl SourceCode for Excerpt<'_> {
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        context_lines: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        // miette asks without context for the place that it names in the heading.
        let column = if context_lines == 0 { self.column } else { 0 };
        let (name, text) = (super::output::printable(self.name), self.text.as_bytes());
        Ok(Box::new(MietteSpanContents::new_named(
            name,
            text,
            (0, text.len()).into(),
            self.line,
            column,
            1,
        )))
    }
}

impl miette::Diagnostic for Excerpt<'_> {
    fn code(&self) -> Option<Box<dyn Display + '_>> {
        let severity = if self.diagnostic.is_error() { "error" } else { "warning" };
        Some(Box::new(format!("{severity}[{}]", self.diagnostic.code.name)))
    }

    fn severity(&self) -> Option<miette::Severity> {
        self.diagnostic.severity()
    }

    fn help(&self) -> Option<Box<dyn Display + '_>> {
        self.diagnostic.help()
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        self.has_text().then_some(self)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        Some(Box::new(std::iter::once(LabeledSpan::new_primary_with_span(None, self.marked))))
    }
}
