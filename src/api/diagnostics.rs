//! Diagnostics as callers get them, with places in the caller's own unit.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::text::LineIndex;
use crate::ide::Utf16;

/// What a caller's strings are indexed by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    /// As in Rust, and on the command line.
    #[default]
    Bytes,
    /// As in JavaScript and Java.
    Utf16,
    /// As in Python.
    CodePoints,
}

impl Unit {
    pub(super) fn index(self, text: &str) -> Utf16<'_> {
        Utf16::counting(
            text,
            match self {
                Self::Bytes => char::len_utf8,
                Self::Utf16 => char::len_utf16,
                Self::CodePoints => |_| 1,
            },
        )
    }
}

pub(super) fn convert(span: &mut Span, index: &Utf16<'_>) {
    *span = Span::new(index.units(span.start), index.units(span.end));
}

/// The diagnostics of one text. With serde it is a list, in which each has its line and column.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    pub(crate) source: Arc<str>,
    pub(crate) list: Vec<Diagnostic>,
    pub(super) unit: Unit,
}

impl Serialize for Diagnostics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let source = if self.list.is_empty() { "" } else { &self.source };
        let (lines, index) = (LineIndex::new(source), self.unit.index(source));
        serializer.collect_seq(self.list.iter().map(|found| {
            let mut located = found.locate(&lines);
            if self.unit != Unit::Bytes {
                let (line, column) = index.position(found.span.start);
                (located.line, located.column) = (line + 1, column + 1);
            }
            convert(&mut located.span, &index);
            located.fix.iter_mut().for_each(|fix| convert(&mut fix.span, &index));
            located
        }))
    }
}

#[cfg(feature = "json-schema")]
impl schemars::JsonSchema for Diagnostics {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Diagnostics".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        Vec::<crate::base::diagnostic::Located<'_>>::json_schema(generator)
    }
}
