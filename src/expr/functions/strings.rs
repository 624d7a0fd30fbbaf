//! Functions of strings.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, utf8_percent_encode};

use super::function::{Function, ParamRole, param, pattern};
use super::positions::{find, find_last, position, substring, units};
use super::site::CallSite;
use crate::base::diagnostic::quoted;
use crate::base::string::Text;
use crate::expr::nodes::{AnyNode, Frame, Stop};
use crate::expr::pattern::Regex;
use crate::expr::schema::Type;
use crate::expr::value::Value;

/// What a pass character by character costs, against the one step that every byte has paid.
const SLOW_STEPS_PER_BYTE: u64 = 10;
const URL_ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(super) fn all() -> Vec<Function> {
    let function = |name: &str, summary: &str| Function::new("Strings", name, summary);
    let text = || param("text", Type::String);
    let part = || param("part", Type::String);
    let regex = || pattern("regex", ParamRole::Regex);
    let replacing = || [text(), regex(), param("replacement", Type::String)];
    vec![
        function(
            "length",
            "The UTF-16 code units in a String, or the objects in a list. 0 for `empty`.",
        )
        .takes([text()], Type::Integer, |site| site.one(|_, text: &Text| Ok(units(text))))
        .takes([param("list", Type::any_list())], Type::Integer, list_length)
        .example("length('a😀')", "3"),
        function("toLowerCase", "The text in lower case, by Unicode's full rules.")
            .takes([text()], Type::String, |site| {
                recase(site, str::make_ascii_lowercase, str::to_lowercase)
            })
            .example("toLowerCase('Café')", "café"),
        function("toUpperCase", "The text in upper case, by Unicode's full rules.")
            .takes([text()], Type::String, |site| {
                recase(site, str::make_ascii_uppercase, str::to_uppercase)
            })
            .example("toUpperCase('straße')", "STRASSE"),
        function(
            "substring",
            "The part from a position on, of a given length or to the end. Fails outside the text.",
        )
        .takes(
            [text(), param("start", Type::Integer), param("length", Type::Integer)],
            Type::String,
            substring_call,
        )
        .optional(1)
        .example("substring('workflow', 4, 2)", "fl"),
        function("find", "The position of the first match at or after `from`, or -1.")
            .takes([text(), part(), param("from", Type::Integer)], Type::Integer, |site| {
                search(site, 0, find)
            })
            .optional(1)
            .example("find('banana', 'an', 2)", "3"),
        function(
            "findLast",
            "The position of the last match that starts at or before `last`, or -1.",
        )
        .takes([text(), part(), param("last", Type::Integer)], Type::Integer, |site| {
            search(site, i64::MAX, find_last)
        })
        .optional(1)
        .example("findLast('banana', 'an')", "3"),
        function("contains", "Whether the text holds the part, in the same letter case.")
            .takes([text(), part()], Type::Boolean, |site| {
                site.two(|_, text: &Text, part: &Text| Ok(position(text, part).is_some()))
            })
            .example("contains('workflow', 'flow')", "true"),
        function("startsWith", "Whether the text starts with the part.")
            .takes([text(), part()], Type::Boolean, |site| {
                site.two(|_, text: &Text, part: &Text| Ok(text.starts_with(part.as_str())))
            })
            .example("startsWith('workflow', 'flow')", "false"),
        function("endsWith", "Whether the text ends with the part.")
            .takes([text(), part()], Type::Boolean, |site| {
                site.two(|_, text: &Text, part: &Text| Ok(text.ends_with(part.as_str())))
            })
            .example("endsWith('workflow', 'flow')", "true"),
        function(
            "trim",
            "The text without spaces and control characters at its ends. `''` for `empty`.",
        )
        .takes([text()], Type::String, |site| site.one(|_, text: &Text| Ok(trim(text))))
        .example("trim('  due  ')", "due"),
        function("isMatch", "Whether the whole text matches a Java regular expression.")
            .takes([text(), regex()], Type::Boolean, is_match)
            .example(r"isMatch('1234 AB', '\d{4} ?[A-Z][A-Z]')", "true"),
        function(
            "replaceAll",
            "Replaces every match of a Java regular expression. `$1` in the replacement is plain \
             text.",
        )
        .takes(replacing(), Type::String, |site| replace(site, usize::MAX))
        .example(r"replaceAll('a1b22', '\d+', '#')", "a#b#"),
        function("replaceFirst", "Replaces the first match of a Java regular expression.")
            .takes(replacing(), Type::String, |site| replace(site, 1))
            .example(r"replaceFirst('a1b22', '\d+', '#')", "a#b22"),
        function(
            "urlEncode",
            "Escapes all but letters, digits and `-._~` as `%XX`. A space is `%20`.",
        )
        .takes([text()], Type::String, |site| site.one(url_encode))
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

fn list_length(mut site: CallSite<'_>) -> AnyNode {
    let list = site.next::<Value>();
    site.run(move |frame| match list.node.optional(frame, &mut Value::Empty)? {
        Some(Value::List(objects)) => Ok(objects.len() as i64),
        _ => Ok(0),
    })
}

fn rewritten(
    frame: &Frame<'_>,
    text: &Text,
    rewrite: impl Fn(&Text) -> Text,
) -> Result<Text, Stop> {
    frame.budget.spend(text.len() as u64 * SLOW_STEPS_PER_BYTE)?;
    let result = rewrite(text);
    frame.allow_string(result.len())?;
    Ok(result)
}

fn recase(site: CallSite<'_>, ascii: fn(&mut str), unicode: fn(&str) -> String) -> AnyNode {
    site.one(move |frame, text: &Text| {
        if !text.is_ascii() {
            return rewritten(frame, text, |text| unicode(text).into());
        }
        let mut result = text.clone();
        ascii(&mut result);
        Ok(result)
    })
}

fn url_encode(frame: &Frame<'_>, text: &Text) -> Result<Text, Stop> {
    rewritten(frame, text, |text| utf8_percent_encode(text, URL_ESCAPED).collect())
}

fn url_decode(frame: &Frame<'_>, text: &Text) -> Result<Text, Stop> {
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

fn is_match(mut site: CallSite<'_>) -> AnyNode {
    let (text, regex) = (site.next::<Text>(), site.next());
    let regex = site.prepared(regex, |text, _, budget| Regex::whole(text, budget));
    site.run(move |frame| {
        let spare = &mut Text::default();
        let text = text.argument(frame, spare)?;
        regex.with(frame, |regex| Ok(regex.is_match(text, &frame.budget)?))
    })
}

fn substring_call(mut site: CallSite<'_>) -> AnyNode {
    let (text, start, count) = (site.next::<Text>(), site.next::<i64>(), site.optional::<i64>());
    site.run(move |frame| {
        let spare = &mut Text::default();
        let (text, start) = (text.argument(frame, spare)?, start.value(frame)?);
        substring(text, start, count.as_ref().map(|count| count.value(frame)).transpose()?)
    })
}

fn replace(mut site: CallSite<'_>, most: usize) -> AnyNode {
    let (text, regex, with) = (site.next::<Text>(), site.next(), site.next::<Text>());
    let regex = site.prepared(regex, |text, _, budget| Regex::anywhere(text, budget));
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

fn search(mut site: CallSite<'_>, default: i64, locate: fn(&str, &str, i64) -> i64) -> AnyNode {
    let (text, part, limit) = (site.next::<Text>(), site.next::<Text>(), site.next_or(default));
    site.run(move |frame| {
        Ok(locate(
            text.argument(frame, &mut Text::default())?,
            part.argument(frame, &mut Text::default())?,
            limit.value(frame)?,
        ))
    })
}
