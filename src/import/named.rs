//! Reads the files that a text names, and keeps a copy of each for the bundle.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use super::codes::UNREADABLE_FILE;
use super::files::{Files, is_rooted};
use super::kind::is_outline;
use super::reader::{MOST_DIAGNOSTICS, Reader};
use super::schema_file::{SchemaSource, read_schema};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::limits::Limits;
use crate::base::text::LineIndex;
use crate::expr::schema::Schema;
use crate::timer::SourceText;

pub(crate) struct NamedFiles<'a> {
    files: &'a dyn Files,
    folder: &'a Path,
    /// The way from `folder` to the file that does the naming, such as `../`.
    pub(super) way: String,
    /// By their way from `folder`, so that the copy does not depend on where the files lay.
    pub(super) copies: BTreeMap<String, String>,
    bytes_read: usize,
    most_bytes: usize,
}

impl<'a> NamedFiles<'a> {
    pub(super) fn new(files: &'a dyn Files, folder: &'a Path, limits: &Limits) -> Self {
        let (way, copies) = Default::default();
        Self { files, folder, way, copies, bytes_read: 0, most_bytes: limits.file_bytes }
    }

    fn way_to(&self, name: &str) -> String {
        let name = name.trim();
        if is_rooted(name) { name.to_owned() } else { self.way.clone() + name }
    }

    pub(crate) fn read(&mut self, name: &str) -> io::Result<String> {
        if self.bytes_read > self.most_bytes {
            let most = self.most_bytes;
            let cause = format!("the files named so far pass the limit of {most} bytes");
            return Err(io::Error::other(cause));
        }
        let way = self.way_to(name);
        let text = self.files.read_from(self.folder, &way)?;
        self.bytes_read += text.len();
        self.copies.insert(way, text.clone());
        Ok(text)
    }

    /// The text of the file that `name` names, or `None` once the cause is reported.
    pub(crate) fn text(&mut self, name: &SourceText, reader: &mut Reader<'_>) -> Option<String> {
        let report = |cause| {
            let message = format!("cannot read {}: {cause}", quoted(name.as_str()));
            let help = "name it from this file's folder, or write its content into this file";
            reader.report(&UNREADABLE_FILE, name.span(), message, help);
        };
        self.read(name.as_str()).map_err(report).ok()
    }

    /// A named schema's diagnostics are reported at its name.
    pub(crate) fn schema(
        &mut self,
        source: &SchemaSource,
        reader: &mut Reader<'_>,
    ) -> Option<Arc<Schema>> {
        let name = match source {
            SchemaSource::Inline(schema) => return Some(schema.clone()),
            SchemaSource::File(name) => name,
        };
        let text = self.text(name, reader)?;
        if let Some(kept) = self.files.kept_schema(&self.folder.join(self.way_to(name.as_str()))) {
            return Some(kept);
        }
        let (schema, diagnostics) = read_schema(&text);
        let lines = LineIndex::new(&text);
        for found in diagnostics.into_iter().take(MOST_DIAGNOSTICS) {
            let (line, column) = lines.position(found.span.start);
            let at = if is_outline(&text) { String::new() } else { format!(":{line}:{column}") };
            let place = quoted(&format!("{}{at}", name.as_str()));
            let message = format!("at {place}: {}", found.message);
            reader.push(Diagnostic { span: name.span(), message, fix: None, ..found });
        }
        schema.map(Arc::new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_leads_to_the_same_file_on_every_system() {
        let files = |name: &str| Ok(name.to_owned());
        let mut named = NamedFiles::new(&files, Path::new("flows"), &Limits::default());
        named.way = "../".to_owned();
        for name in ["a.ics", r"data\a.ics"] {
            assert_eq!(named.read(name).unwrap(), format!("flows/../{name}"));
        }
        for name in ["/data/a.ics", r"C:\data\a.ics", "c:/data/a.ics", r"\\host\data\a.ics"] {
            assert_eq!(named.read(name).unwrap(), name);
        }
    }
}
