//! Diagnostics for the texts of schedules and calendars.

use super::codes::UNKNOWN_ZONE;
use crate::base::diagnostic::{Code, Diagnostic, Span};
use crate::base::time::{UnknownZone, Zone};

pub(super) type Parsed<T> = Result<T, Box<Diagnostic>>;

pub(super) fn error(
    code: &'static Code,
    span: impl Into<Span>,
    message: impl Into<String>,
    help: impl Into<String>,
) -> Box<Diagnostic> {
    Box::new(Diagnostic::new(code, span, message, help))
}

/// Moves an error in a part of a text to its place in the whole, where the part begins at `start`.
pub(super) fn shifted(mut error: Box<Diagnostic>, start: usize) -> Box<Diagnostic> {
    let fix = error.fix.as_mut().map(|fix| &mut fix.span);
    for span in fix.into_iter().chain([&mut error.span]) {
        *span = Span::new(span.start + start, span.end + start);
    }
    error
}

/// The place of `part`, which is a slice of `text`.
pub(super) fn span_in(text: &str, part: &str) -> Span {
    let start = part.as_ptr().addr().saturating_sub(text.as_ptr().addr());
    Span::new(start, start + part.len())
}

/// Reads a zone's name, which stands at `span`.
pub(crate) fn parse_zone(name: &str, span: Span) -> Parsed<Zone> {
    name.parse().map_err(|unknown| unknown_zone(&unknown, span))
}

pub(super) fn unknown_zone(unknown: &UnknownZone, span: Span) -> Box<Diagnostic> {
    let error = error(&UNKNOWN_ZONE, span, unknown.message(), unknown.help());
    match unknown.correction() {
        Some(meant) => Box::new(error.replace_with(meant)),
        None => error,
    }
}
