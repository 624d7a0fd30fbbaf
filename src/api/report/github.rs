//! The workflow commands that make GitHub Actions annotate a pull request.

use super::findings::CheckedFile;

/// A line for each diagnostic.
pub(crate) fn commands(file: &CheckedFile) -> impl Iterator<Item = String> {
    let path = escaped(&file.path()).replace(':', "%3A").replace(',', "%2C");
    file.reported().map(move |found| {
        let range = match found.range {
            // GitHub takes columns only within one line, and counts the last one in.
            Some([(line, column), (end_line, end)]) if line == end_line => {
                format!(",line={line},col={column},endColumn={}", column.max(end - 1))
            }
            Some([(line, _), (end_line, _)]) => format!(",line={line},endLine={end_line}"),
            None => String::new(),
        };
        let (level, code) = (found.level(), found.diagnostic.code.name);
        format!("::{level} file={path}{range},title={code}::{}", escaped(&found.description()))
    })
}

fn escaped(text: &str) -> String {
    let text = text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    text.replace(char::is_control, " ")
}
