//! Functions of strings. As in Java, lengths and positions count UTF-16 code units.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};

use super::{Function, Role, Site, param, pattern};
use crate::code::{Code, Frame, Out, Stop};
use crate::diagnostic::quoted;
use crate::pattern::Regex;
use crate::schema::Type;
use crate::text::same;
use crate::value::{Text, Value};

/// What a pass character by character costs, against the one step that every byte has paid.
const SLOW_STEPS_PER_BYTE: u64 = 10;
const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn all() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Strings", name, summary);
    let text = || param("text", Type::String);
    let part = || param("part", Type::String);
    let regex = || pattern("regex", Role::Regex);
    let replacing = || [text(), regex(), param("replacement", Type::String)];
    vec![
        function("length", "The UTF-16 code units in a String, or the objects in a list. 0 for `empty`.")
            .takes([text()], Type::Integer, |site| site.one(|_, text: &Text| Ok(units(text))))
            .takes([param("list", Type::any_list())], Type::Integer, list_length)
            .example("length('a😀')", "3"),
        function("toLowerCase", "The text in lower case, by Unicode's full rules.")
            .takes([text()], Type::String, |site| site.one(|frame, text: &Text| rewritten(frame, text, Text::to_lowercase)))
            .example("toLowerCase('Café')", "café"),
        function("toUpperCase", "The text in upper case, by Unicode's full rules.")
            .takes([text()], Type::String, |site| site.one(|frame, text: &Text| rewritten(frame, text, Text::to_uppercase)))
            .example("toUpperCase('straße')", "STRASSE"),
        function("substring", "The part from a position on, of a given length or to the end. Fails outside the text.")
            .takes([text(), param("start", Type::Integer), param("length", Type::Integer)], Type::String, |mut site| {
                let (text, start, count) = (site.next::<Text>(), site.next::<i64>(), site.optional::<i64>());
                site.run(move |frame| {
                    let spare = &mut Text::default();
                    let (text, start) = (text.argument(frame, spare)?, start.value(frame)?);
                    substring(text, start, count.as_ref().map(|count| count.value(frame)).transpose()?)
                })
            })
            .optional(1)
            .example("substring('workflow', 4, 2)", "fl"),
        function("find", "The position of the first match at or after `from`, or -1.")
            .takes([text(), part(), param("from", Type::Integer)], Type::Integer, |site| search(site, 0, find))
            .optional(1)
            .example("find('banana', 'an', 2)", "3"),
        function("findLast", "The position of the last match that starts at or before `last`, or -1.")
            .takes([text(), part(), param("last", Type::Integer)], Type::Integer, |site| search(site, i64::MAX, find_last))
            .optional(1)
            .example("findLast('banana', 'an')", "3"),
        function("contains", "Whether the text holds the part, in the same letter case.")
            .takes([text(), part()], Type::Boolean, |site| site.two(|_, text: &Text, part: &Text| Ok(position(text, part).is_some())))
            .example("contains('workflow', 'flow')", "true"),
        function("startsWith", "Whether the text starts with the part.")
            .takes([text(), part()], Type::Boolean, |site| site.two(|_, text: &Text, part: &Text| Ok(text.starts_with(part.as_str()))))
            .example("startsWith('workflow', 'flow')", "false"),
        function("endsWith", "Whether the text ends with the part.")
            .takes([text(), part()], Type::Boolean, |site| site.two(|_, text: &Text, part: &Text| Ok(text.ends_with(part.as_str()))))
            .example("endsWith('workflow', 'flow')", "true"),
        function("trim", "The text without spaces and control characters at its ends. `''` for `empty`.")
            .takes([text()], Type::String, |site| site.one(|_, text: &Text| Ok(trim(text))))
            .example("trim('  due  ')", "due"),
        function("isMatch", "Whether the whole text matches a Java regular expression.")
            .takes([text(), regex()], Type::Boolean, |mut site| {
                let (text, regex) = (site.next::<Text>(), site.next());
                let regex = site.prepared(regex, Regex::whole);
                site.run(move |frame| {
                    let spare = &mut Text::default();
let text = text.argument(frame, spare)?;
                    regex.with(frame, |regex| Ok(regex.is_match(text, &frame.budget)?))
                })
            })
            .example(r"isMatch('1234 AB', '\d{4} ?[A-Z][A-Z]')", "true"),
        function("replaceAll", "Replaces every match of a Java regular expression. `$1` in the replacement is plain text.")
            .takes(replacing(), Type::String, |site| replace(site, usize::MAX))
            .example(r"replaceAll('a1b22', '\d+', '#')", "a#b#"),
        function("replaceFirst", "Replaces the first match of a Java regular expression.")
            .takes(replacing(), Type::String, |site| replace(site, 1))
            .example(r"replaceFirst('a1b22', '\d+', '#')", "a#b22"),
        function("urlEncode", "Escapes all but letters, digits and `-._~` as `%XX`. A space is `%20`.")
            .takes([text()], Type::String, |site| site.one(|frame, text: &Text| rewritten(frame, text, |text| utf8_percent_encode(text, URL_ESCAPED).collect())))
            .example("urlEncode('a b&c')", "a%20b%26c"),
        function("urlDecode", "Reads `%XX` as UTF-8, and `+` as a space.")
            .takes([text()], Type::String, |site| site.one(url_decode))
            .example("urlDecode('a+b%26c')", "a b&c"),
    ]
}

#[inline]
fn trim(text: &Text) -> Text {
    let is_blank = |edge: Option<&u8>| edge.is_some_and(|&byte| byte <= b' ');
    if is_blank(text.as_bytes().first()) || is_blank(text.as_bytes().last()) {
        Text::new(text.trim_matches(|edge| edge <= ' '))
    } else {
        text.clone()
    }
}

fn list_length(mut site: Site<'_>) -> Code {
    let list = site.next::<Value>();
    site.run(move |frame| match list.node.optional(frame, &mut Value::Empty)? {
        Some(Value::List(objects)) => Ok(objects.len() as i64),
        _ => Ok(0),
    })
}

fn rewritten(frame: &Frame<'_>, text: &Text, rewrite: impl Fn(&Text) -> Text) -> Out<Text> {
    frame.budget.spend(text.len() as u64 * SLOW_STEPS_PER_BYTE)?;
    let result = rewrite(text);
    frame.allow_string(result.len())?;
    Ok(result)
}

fn url_decode(frame: &Frame<'_>, text: &Text) -> Out<Text> {
    let is_escape = |rest: &&str| {
        rest.as_bytes().get(..2).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit))
    };
    if let Some(rest) = text.split('%').skip(1).find(|rest| !is_escape(rest)) {
        let message =
            format!("{} has no two hexadecimal digits after its `%`", quoted(&format!("%{rest}")));
        return Err(Stop::bad_value(message, "a percent sign itself is written `%25`"));
    }
    rewritten(frame, text, |text| {
        percent_decode(text.replace('+', " ").as_bytes()).decode_utf8_lossy().into()
    })
}

fn replace(mut site: Site<'_>, most: usize) -> Code {
    let (text, regex, with) = (site.next::<Text>(), site.next(), site.next::<Text>());
    let regex = site.prepared(regex, Regex::anywhere);
    site.run(move |frame| {
        let spare = &mut Text::default();
        let text = text.argument(frame, spare)?;
        regex.with(frame, |regex| {
            Ok(regex.replace(
                text,
                with.argument(frame, &mut Text::default())?,
                most,
                &frame.budget,
            )?)
        })
    })
}

fn search(mut site: Site<'_>, default: i64, locate: fn(&str, &str, i64) -> i64) -> Code {
    let (text, part, limit) = (site.next::<Text>(), site.next::<Text>(), site.next_or(default));
    site.run(move |frame| {
        Ok(locate(
            text.argument(frame, &mut Text::default())?,
            part.argument(frame, &mut Text::default())?,
            limit.value(frame)?,
        ))
    })
}

/// Each character is one unit, and those of four bytes are two.
#[inline]
fn units(text: &str) -> i64 {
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

fn substring(text: &str, start: i64, count: Option<i64>) -> Out<Text> {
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
fn position(text: &str, part: &str) -> Option<usize> {
    const SHORT: usize = 64;
    let (text, part) = (text.as_bytes(), part.as_bytes());
    match part.first() {
        Some(first) if text.len() < SHORT => text
            .windows(part.len())
            .position(|window| window.first() == Some(first) && same(window, part)),
        _ => memchr::memmem::find(text, part),
    }
}

fn find(text: &str, part: &str, from: i64) -> i64 {
    if part.is_empty() {
        return from.clamp(0, units(text));
    }
    let start = offset(text, from).unwrap_or_else(|pair| text.ceil_char_boundary(pair + 1));
    position(&text[start..], part).map_or(-1, |at| units(&text[..start + at]))
}

fn find_last(text: &str, part: &str, last: i64) -> i64 {
    if last < 0 || part.is_empty() {
        return last.clamp(-1, units(text));
    }
    let end = (offset(text, last).unwrap_or_else(|pair| pair) + part.len()).min(text.len());
    memchr::memmem::rfind(&text.as_bytes()[..end], part.as_bytes())
        .map_or(-1, |at| units(&text[..at]))
}
