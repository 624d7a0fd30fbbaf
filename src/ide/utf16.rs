//! Places as editors and other languages count them.

/// Converts between byte offsets and UTF-16 offsets, or lines and UTF-16 columns, all from 0.
///
/// A line ends in `\n`, `\r\n` or `\r`. A place inside a character means its start, and one past
/// the end of a line or of the text means that end.
#[derive(Clone, Debug)]
pub struct Utf16<'a> {
    text: &'a str,
    line_starts: Vec<usize>,
    /// The offsets in bytes and in UTF-16 after each character that is not ASCII.
    marks: Vec<(usize, usize)>,
}

impl<'a> Utf16<'a> {
    /// Indexes a text.
    pub fn new(text: &'a str) -> Self {
        Self::counting(text, char::len_utf16)
    }

    /// The same for another unit, of which a character takes `width`.
    pub(crate) fn counting(text: &'a str, width: fn(char) -> usize) -> Self {
        let ends = memchr::memchr2_iter(b'\n', b'\r', text.as_bytes());
        let later = ends.filter(|&end| !text[end..].starts_with("\r\n")).map(|end| end + 1);
        let mut marks = Vec::new();
        if !text.is_ascii() {
            let mut units = 0;
            for (offset, character) in text.char_indices() {
                units += width(character);
                if !character.is_ascii() {
                    marks.push((offset + character.len_utf8(), units));
                }
            }
        }
        Self { text, line_starts: std::iter::once(0).chain(later).collect(), marks }
    }

    /// The UTF-16 offset of a byte offset.
    pub fn units(&self, offset: usize) -> usize {
        let offset = self.text.floor_char_boundary(offset);
        let (bytes, units) = self.last_mark(|mark| mark.0 <= offset);
        units + (offset - bytes)
    }

    /// The byte offset of a UTF-16 offset.
    pub fn bytes(&self, offset: usize) -> usize {
        let (bytes, units) = self.last_mark(|mark| mark.1 <= offset);
        self.text.floor_char_boundary(bytes.saturating_add(offset - units))
    }

    /// The line and the column of a byte offset.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let offset = offset.min(self.line_end(line));
        (line, self.units(offset) - self.units(self.line_starts[line]))
    }

    /// The byte offset of a line and a column.
    pub fn offset(&self, line: usize, column: usize) -> usize {
        let Some(&start) = self.line_starts.get(line) else { return self.text.len() };
        self.bytes(self.units(start).saturating_add(column)).min(self.line_end(line))
    }

    fn line_end(&self, line: usize) -> usize {
        let next = self.line_starts.get(line + 1).map_or(self.text.len(), |next| *next);
        let start = self.line_starts[line];
        start + self.text[start..next].trim_end_matches(['\r', '\n']).len()
    }

    fn last_mark(&self, is_passed: impl Fn(&(usize, usize)) -> bool) -> (usize, usize) {
        self.marks[..self.marks.partition_point(is_passed)].last().copied().unwrap_or_default()
    }
}
