//! Lengths and positions in UTF-16 code units, as in Java, over text that is UTF-8.

use crate::base::string::Text;
use crate::expr::nodes::Stop;

/// Each character is one unit, and those of four bytes are two.
#[inline]
pub(super) fn units(text: &str) -> i64 {
    if text.is_ascii() {
        return text.len() as i64;
    }
    text.bytes().map(|byte| i64::from(byte as i8 >= -0x40) + i64::from(byte >= 0xF0)).sum()
}

/// The byte offset of a position, clamped to the text. Inside a surrogate pair, it is the pair's
/// start, as an `Err`.
fn offset(text: &str, position: i64) -> Result<usize, usize> {
    let mut left = usize::try_from(position.max(0)).unwrap_or(usize::MAX).min(text.len());
    if text.as_bytes()[..left].is_ascii() {
        return Ok(left);
    }
    for (at, character) in text.char_indices() {
        if left == 0 {
            return Ok(at);
        }
        left = left.checked_sub(character.len_utf16()).ok_or(at)?;
    }
    Ok(text.len())
}

pub(super) fn substring(text: &str, start: i64, count: Option<i64>) -> Result<Text, Stop> {
    let length = units(text);
    let end = count.map_or(length, |count| start.saturating_add(count));
    if start < 0 || end < start || end > length {
        let asked = count.map_or_else(
            || format!("position {start}"),
            |count| format!("a length of {count} from position {start}"),
        );
        let help = "positions start at 0, and the third argument is a length";
        return Err(Stop::bad_value(
            format!("{asked} does not fit in a text of length {length}"),
            help,
        ));
    }
    match (offset(text, start), offset(text, end)) {
        _ if start == end => Ok(Text::default()),
        (Ok(start), Ok(end)) => Ok(Text::new(&text[start..end])),
        _ => Err(Stop::bad_value(
            "the part would split a character in two",
            "a character such as an emoji takes two positions",
        )),
    }
}

/// The byte offset of the first match. A short text is scanned before a searcher could be set up.
#[inline]
pub(super) fn position(text: &str, part: &str) -> Option<usize> {
    const SHORT: usize = 64;
    let (text, part) = (text.as_bytes(), part.as_bytes());
    match part {
        [only] if text.len() < SHORT => text.iter().position(|byte| byte == only),
        [first, .., last] if text.len() < SHORT => text.windows(part.len()).position(|window| {
            window.first() == Some(first) && window.last() == Some(last) && window == part
        }),
        _ => memchr::memmem::find(text, part),
    }
}

pub(super) fn find(text: &str, part: &str, from: i64) -> i64 {
    if part.is_empty() {
        return from.clamp(0, units(text));
    }
    let start = offset(text, from).unwrap_or_else(|pair| text.ceil_char_boundary(pair + 1));
    position(&text[start..], part).map_or(-1, |at| units(&text[..start + at]))
}

pub(super) fn find_last(text: &str, part: &str, last: i64) -> i64 {
    if last < 0 || part.is_empty() {
        return last.clamp(-1, units(text));
    }
    let end = (offset(text, last).unwrap_or_else(|pair| pair) + part.len()).min(text.len());
    memchr::memmem::rfind(&text.as_bytes()[..end], part.as_bytes())
        .map_or(-1, |at| units(&text[..at]))
}
