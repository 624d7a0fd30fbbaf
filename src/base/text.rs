//! Files as text, and places in a text.

use std::io::{self, BufRead, Read};
use std::path::Path;

use crate::base::limits::Limits;

/// Reads a whole input, refusing one past [`Limits::file_bytes`].
pub fn read_bytes(input: impl Read, limits: &Limits) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    input.take((limits.file_bytes as u64).saturating_add(1)).read_to_end(&mut bytes)?;
    if bytes.len() > limits.file_bytes {
        return Err(invalid(format!("it is larger than the limit of {} bytes", limits.file_bytes)));
    }
    Ok(bytes)
}

/// Decodes UTF-8, or what a byte-order mark announces. The mark is not part of the text.
pub fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (text, _, true) => {
            let (line, _) = LineIndex::new(&text).position(text.find('\u{FFFD}').unwrap_or(0));
            Err(invalid(format!("line {line} is not valid UTF-8; save the file as UTF-8")))
        }
    }
}

/// How an SQLite database begins.
pub(crate) const SQLITE: &[u8] = b"SQLite format 3\0";

/// Refuses a pipe or a device, as opening one could wait for ever.
pub(crate) fn regular(path: &Path) -> io::Result<&Path> {
    let is_file = path.metadata()?.is_file();
    if is_file { Ok(path) } else { Err(io::Error::other("it is not a regular file")) }
}

/// A user's text on one line, to stand in an XML element or between double quotes.
pub(crate) fn xml_escaped(text: &str) -> String {
    let is_forbidden = |it: char| it.is_control() || matches!(it, '\u{FFFE}' | '\u{FFFF}');
    let text = text.replace(['\n', '\r', '\t'], " ").replace(is_forbidden, "\u{FFFD}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, message)
}

/// Reads JSON Lines in constant memory, passing over blank lines.
#[derive(Debug)]
pub struct Lines<R> {
    input: R,
    buffer: Vec<u8>,
    number: usize,
    most_bytes: usize,
}

/// One line of [`Lines`].
#[derive(Debug)]
pub struct Line<'a> {
    /// Its number, from 1.
    pub number: usize,
    /// Its text without surrounding space, or why it has none. A bad line spoils no other.
    pub text: Result<&'a str, String>,
}

impl<R: BufRead> Lines<R> {
    /// Starts at the beginning of `input`.
    pub fn new(input: R, limits: &Limits) -> Self {
        Self { input, buffer: Vec::new(), number: 0, most_bytes: limits.line_bytes }
    }

    /// The input, so that a caller can see whether the next line would block.
    pub fn input(&self) -> &R {
        &self.input
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        let most = (self.most_bytes as u64).saturating_add(1);
        loop {
            self.buffer.clear();
            self.number += 1;
            if self.input.by_ref().take(most).read_until(b'\n', &mut self.buffer)? == 0 {
                return Ok(None);
            }
            if self.buffer.len() > self.most_bytes && !self.buffer.ends_with(b"\n") {
                self.input.skip_until(b'\n')?;
                let text = format!("the line is longer than the limit of {} bytes", most - 1);
                return Ok(Some(Line { number: self.number, text: Err(text) }));
            }
            if !content(&self.buffer).is_empty() {
                let text = str::from_utf8(content(&self.buffer))
                    .map_err(|_| "the line is not valid UTF-8; save the file as UTF-8".to_owned());
                return Ok(Some(Line { number: self.number, text }));
            }
        }
    }
}

fn content(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// Turns byte offsets into lines and columns.
#[derive(Clone, Debug)]
pub struct LineIndex<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

impl<'a> LineIndex<'a> {
    /// Finds the lines of `text`.
    pub fn new(text: &'a str) -> Self {
        let later = memchr::memchr_iter(b'\n', text.as_bytes()).map(|end| end + 1);
        Self { text, starts: std::iter::once(0).chain(later).collect() }
    }

    /// The line and the column in characters of an offset, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let (index, before) = self.line_up_to(offset);
        (index + 1, before.chars().count() + 1)
    }

    /// The index, from 0, of the line that holds an offset, and that line's text before it.
    pub fn line_up_to(&self, offset: usize) -> (usize, &'a str) {
        let offset = self.text.floor_char_boundary(offset);
        let index = self.starts.partition_point(|&start| start <= offset) - 1;
        (index, &self.text[self.starts[index]..offset])
    }

    /// Where the line of that index, from 0, starts, and its text without the line end.
    pub fn line(&self, index: usize) -> Option<(usize, &'a str)> {
        let start = *self.starts.get(index)?;
        Some((start, self.text[start..].lines().next().unwrap_or_default()))
    }
}
