//! Prints a narration's sentences under their days.

use std::io::Write;

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::output::{BAD, BOLD, DIM, GOOD, Out, Outcome, printable};
use crate::runtime::simulate::{Sentence, Tone};

#[derive(Default)]
pub(super) struct Story {
    /// That of the widest so far, since the output streams.
    pub subject_width: usize,
    has_begun: bool,
}

impl Story {
    pub(super) fn say(&mut self, sentence: &Sentence, out: &mut Out) -> Outcome {
        if let Some(heading) = &sentence.heading {
            let gap = if std::mem::replace(&mut self.has_begun, true) { "\n" } else { "" };
            let heading = out.paint(BOLD, heading);
            writeln!(out, "{gap}{heading}")?;
        }
        let subject = if sentence.time.is_some() { &sentence.subject } else { "" };
        let subject = printable(subject);
        self.subject_width = self.subject_width.max(subject.width());
        let padding = " ".repeat(self.subject_width - subject.width());
        let (style, bullet) = match sentence.tone {
            Tone::Command => (Style::new(), ""),
            Tone::Firing => (GOOD, "● "),
            Tone::Detail => (DIM, "  "),
            Tone::Trouble => (BAD, "! "),
        };
        let time = sentence.time.as_deref().unwrap_or_default();
        let text = out.paint(style, &format!("{bullet}{}", sentence.text));
        Ok(writeln!(out, "  {time:5}  {subject}{padding}  {text}")?)
    }
}
