//! From text to a compiled workflow: schedules, calendars, timer files, BPMN and schemas.

#[path = "../common/mod.rs"]
mod common;

mod bpmn;
mod calendars;
#[cfg(feature = "cli")]
mod commands;
#[cfg(feature = "cli")]
mod engines;
mod formulas;
mod icalendar;
mod project;
mod schedules;
mod schemas;
mod templates;
mod timer_files;

use std::fmt::Write;

use duetime::import::{Document, Loader};
use duetime::{Diagnostic, Engine, Instant, Zone};

fn at(text: &str) -> Instant {
    text.parse().unwrap()
}

fn amsterdam() -> Zone {
    "Europe/Amsterdam".parse().unwrap()
}

fn load(source: &str) -> Document {
    Loader::new(&Engine::default()).text(source)
}

/// Each mistake's code and the text that it marks.
fn marks(document: &Document) -> Vec<(&'static str, &str)> {
    let found = document.diagnostics.iter();
    found.map(|found| (found.code.name, found.span.of(&document.source))).collect()
}

/// Mistakes for a snapshot, a line each.
fn listed(source: &str, diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().fold(String::new(), |mut lines, found| {
        let (code, marked) = (found.code.name, found.span.of(source));
        writeln!(lines, "  {code} «{marked}» {}; {}", found.message, found.help).unwrap();
        lines
    })
}

/// A text as editors on other systems save it.
fn as_saved(text: &str) -> [String; 4] {
    [
        format!("\u{FEFF}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\n\n"),
        text.trim_end().to_owned(),
    ]
}
