//! What commands write: JSON, tables and diagnostics, with colour only on a terminal.

use std::io::{self, BufWriter, Write};

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use miette::{GraphicalReportHandler, GraphicalTheme, ThemeCharacters, ThemeStyles};
use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use crate::base::text::LineIndex;
use crate::{Diagnostic, api};

/// Why a command ends with status 1.
pub(super) enum Exit {
    /// The mistakes have been shown already.
    Shown,
    /// A fault in the user's input, with its place and cause.
    Input(String),
    /// Writing the output failed.
    Output(io::Error),
}

impl From<io::Error> for Exit {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}

pub(super) type Outcome<T = ()> = Result<T, Exit>;

pub(super) const BOLD: Style = Style::new().bold();
pub(super) const DIM: Style = Style::new().dimmed();
pub(super) const GOOD: Style = AnsiColor::Green.on_default().bold();
pub(super) const NOTE: Style = AnsiColor::Yellow.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default().bold();

/// A buffered standard stream that knows whether it may use colour.
pub(super) struct Out {
    stream: BufWriter<Box<dyn Write>>,
    colour: bool,
}

impl Out {
    pub(super) fn stdout() -> Self {
        Self::new(io::stdout())
    }

    pub(super) fn stderr() -> Self {
        Self::new(io::stderr())
    }

    fn new(raw: impl RawStream + AsLockedWrite + 'static) -> Self {
        let choice = AutoStream::choice(&raw);
        let colour = choice != ColorChoice::Never;
        // A Windows console prints escape codes as text until `AutoStream` has switched them on.
        let stream: Box<dyn Write> =
            if colour { Box::new(AutoStream::new(raw, choice)) } else { Box::new(raw) };
        Self { stream: BufWriter::with_capacity(64 << 10, stream), colour }
    }

    /// Writes a value as one line of JSON.
    pub(super) fn json(&mut self, value: &impl Serialize) -> Outcome {
        serde_json::to_writer(&mut self.stream, value).map_err(io::Error::from)?;
        Ok(self.stream.write_all(b"\n")?)
    }

    /// A text in a style, safe to print even if a user wrote it.
    pub(super) fn paint(&self, style: Style, text: &str) -> String {
        let style = if self.colour { style } else { Style::new() };
        format!("{style}{}{style:#}", printable(text))
    }

    /// Writes rows under a bold header, in aligned columns. An empty header is left out.
    pub(super) fn table(&mut self, header: &[&str], rows: &[Vec<String>]) -> Outcome {
        let header: Vec<String> = header.iter().map(|&title| title.to_owned()).collect();
        let header = Some((BOLD, &header)).filter(|(_, titles)| !titles.is_empty());
        let all = || header.into_iter().chain(rows.iter().map(|row| (Style::new(), row)));
        let mut widths: Vec<usize> = Vec::new();
        for (_, row) in all() {
            widths.resize(widths.len().max(row.len()), 0);
            for (width, cell) in widths.iter_mut().zip(row) {
                *width = cell.width().max(*width);
            }
        }
        for (style, row) in all() {
            let pad = |(cell, width): (&String, &usize)| {
                cell.clone() + &" ".repeat(width + 2 - cell.width())
            };
            let line: String = row.iter().zip(&widths).map(pad).collect();
            let line = self.paint(style, line.trim_end());
            writeln!(self, "{line}")?;
        }
        Ok(())
    }

    /// Shows each mistake at its place in `source`, which is the text of the file `name`.
    pub(super) fn diagnostics(
        &mut self,
        name: &str,
        source: &str,
        diagnostics: &[Diagnostic],
    ) -> Outcome {
        self.diagnostics_in(name, &LineIndex::new(source), diagnostics)
    }

    /// Shows why the text `name` has no result, on standard error or as JSON.
    pub(super) fn fail(&mut self, failure: &api::Failure, name: &str, json: bool) -> Outcome {
        let api::Diagnostics { source, list, .. } = &failure.diagnostics;
        match list.is_empty() {
            true => return Err(Exit::Input(failure.message.clone())),
            false if json => self.json(&failure.brief())?,
            false => Self::stderr().diagnostics(name, source, list)?,
        }
        Err(Exit::Shown)
    }

    /// [`Out::diagnostics`], for a caller that comes back many times with one file.
    pub(super) fn diagnostics_in(
        &mut self,
        name: &str,
        lines: &LineIndex<'_>,
        diagnostics: &[Diagnostic],
    ) -> Outcome {
        let styles = if self.colour { ThemeStyles::ansi() } else { ThemeStyles::none() };
        let theme = GraphicalTheme { characters: ThemeCharacters::unicode(), styles };
        let handler =
            GraphicalReportHandler::new_themed(theme).with_links(false).with_wrap_lines(false);
        for diagnostic in diagnostics {
            let mut text = String::new();
            let excerpt = super::excerpt::Excerpt::new(name, lines, diagnostic);
            handler.render_report(&mut text, &excerpt).map_err(io::Error::other)?;
            writeln!(self, "{}", text.trim_start_matches('\n'))?;
        }
        Ok(())
    }
}

impl Write for Out {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.stream.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

/// Replaces the characters that would steer a terminal or break a line.
pub(super) fn printable(text: &str) -> String {
    text.replace(['\n', '\r', '\t'], " ").replace(char::is_control, "\u{FFFD}")
}

/// Writes `error: …` to standard error.
pub(super) fn error(message: &str) {
    let mut out = Out::stderr();
    let message: Vec<String> = message.lines().map(printable).collect();
    let line = format!("{} {}", out.paint(BAD, "error:"), message.join("\n"));
    // There is nowhere left to report a failure to write this.
    let _ = writeln!(out, "{line}");
}

/// `1 timer`, `2 timers`.
pub(super) fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}
