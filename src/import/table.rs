//! Reads TOML into typed tables. A wrong key or value is reported, and spoils no other.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::codes::{INVALID_TOML, INVALID_VALUE, UNKNOWN_KEY};
use super::offer;
use crate::diagnostic::{Code, Diagnostic, Span, nearest, quoted};
use crate::timer::codes::DUPLICATE_NAME;
use crate::timer::{Markup, Quoting, Text};

pub(crate) type Value<'i> = Spanned<DeValue<'i>>;

/// A key of a timer file, for suggestions, completion and hover.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    /// The key itself.
    pub name: &'static str,
    /// What it means.
    pub doc: &'static str,
    /// Its values in TOML, if there are only a few.
    pub values: &'static [&'static str],
}

/// The text that is being read, and the mistakes found in it so far.
pub(crate) struct Reader<'a> {
    pub(crate) source: &'a str,
    pub(crate) diagnostics: &'a mut Vec<Diagnostic>,
    /// The lines that are not valid TOML, in order. What was salvaged from them is not faulted again.
    broken: Vec<Span>,
}

/// What can be read from a TOML value.
pub(crate) trait Read: Sized {
    /// Its values in TOML, if there are only a few.
    const VALUES: &'static [&'static str] = &[];

    /// `None` once it has reported why. `key` is the value's name in messages.
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self>;

    #[cfg(feature = "lsp")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema;
}

impl<'a> Reader<'a> {
    /// Parses as much of `source` as can be, and reports the first fault of each line.
    pub(crate) fn parse(
        source: &'a str,
        diagnostics: &'a mut Vec<Diagnostic>,
    ) -> (Self, Value<'a>) {
        if let Some(offset) = past_most_tokens(source) {
            let message = format!("this file has more than {MOST_TOKENS} keys, values and marks");
            let (code, help) = (&super::codes::UNREADABLE_FILE, "split it into several files");
            diagnostics.push(Diagnostic::new(code, Span::at(offset), message, help));
            let reader = Self { source, diagnostics, broken: vec![Span::new(0, source.len())] };
            return (reader, Spanned::new(0..0, DeValue::Table(DeTable::new())));
        }
        let (root, mut errors) = DeTable::parse_recoverable(source);
        let mut reader = Self { source, diagnostics, broken: Vec::new() };
        errors.sort_by_key(|error| error.span().map(|span| span.start));
        for error in errors {
            let span = Span::from(error.span().unwrap_or_default());
            let start = source.floor_char_boundary(span.start);
            if reader.broken.last().is_some_and(|line| line.touches(start)) {
                continue;
            }
            let line_start = source[..start].rfind('\n').map_or(0, |end| end + 1);
            // The keys under a faulty heading land in the wrong table.
            let is_heading = source[line_start..].starts_with('[');
            let line_end = source[start..].find(if is_heading { "\n[" } else { "\n" });
            let line_end = line_end.map_or(source.len(), |end| start + end);
            reader.broken.push(Span::new(line_start, line_end));
            let span = Span::new(start, source.ceil_char_boundary(span.end));
            reader.diagnostics.push(syntax_fault(
                error.message(),
                span,
                &source[line_start..line_end],
                source,
            ));
        }
        (reader, Spanned::new(0..0, DeValue::Table(root.into_inner())))
    }

    pub(crate) fn is_broken(&self) -> bool {
        !self.broken.is_empty()
    }

    /// Whether a line from the one at `span.start` to the one at `span.end` is not valid TOML.
    pub(crate) fn is_broken_in(&self, span: Span) -> bool {
        let first = self.broken.partition_point(|line| line.end < span.start);
        self.broken.get(first).is_some_and(|line| line.start <= span.end)
    }

    pub(crate) fn push(&mut self, mistake: Diagnostic) {
        if !self.is_broken_in(Span::at(mistake.span.start)) {
            self.diagnostics.push(mistake);
        }
    }

    pub(crate) fn report(
        &mut self,
        code: &'static Code,
        span: impl Into<Span>,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.push(Diagnostic::new(code, span, message, help));
    }

    /// The result of reading `text` further, or `None` once its mistake is reported.
    pub(crate) fn accept<T>(
        &mut self,
        text: &Text,
        result: Result<T, Box<Diagnostic>>,
    ) -> Option<T> {
        result.map_err(|mistake| self.push(text.place(*mistake))).ok()
    }

    /// Reports that a value is not of the `wanted` kind.
    pub(crate) fn mismatch<T>(
        &mut self,
        value: &Value<'_>,
        key: &str,
        wanted: &str,
        help: &str,
    ) -> Option<T> {
        let found = match value.get_ref() {
            DeValue::String(_) => "a text",
            DeValue::Integer(_) | DeValue::Float(_) => "this number",
            DeValue::Boolean(_) => "a Boolean",
            DeValue::Datetime(_) => "a date",
            DeValue::Array(_) => "a list",
            DeValue::Table(_) => "a table",
        };
        let message = format!("{} takes {wanted}, not {found}", quoted(key));
        self.report(&INVALID_VALUE, value.span(), message, help);
        None
    }

    pub(crate) fn table<'v, 'i>(
        &mut self,
        value: &'v Value<'i>,
        key: &str,
    ) -> Option<&'v DeTable<'i>> {
        let help = "write it as `{ key = value }`, or under a heading in single brackets";
        value.get_ref().as_table().or_else(|| self.mismatch(value, key, "a table", help))
    }

    /// The key of that name or, once reported, the one that it is most likely a slip for.
    pub(crate) fn known_key(
        &mut self,
        name: &str,
        span: Span,
        what: &str,
        keys: &[Key],
    ) -> Option<&'static str> {
        /// Other engines' words for our keys.
        const SYNONYMS: [(&str, &str); 8] = [
            ("attachedToRef", "attached_to"),
            ("cancelActivity", "interrupting"),
            ("cron", "cycle"),
            ("delay", "after"),
            ("duration", "after"),
            ("interval", "every"),
            ("name", "workflow"),
            ("timezone", "zone"),
        ];
        let known = || keys.iter().map(|key| key.name);
        if let Some(key) = known().find(|&key| key == name) {
            return Some(key);
        }
        let synonym = SYNONYMS.iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        let meant = nearest(name, known())
            .or_else(|| known().find(|&key| Some(key) == synonym.map(|pair| pair.1)));
        let message = format!("{what} has no key {}", quoted(name));
        let help = format!("its keys are `{}`", known().collect::<Vec<_>>().join("`, `"));
        self.push(offer(Diagnostic::new(&UNKNOWN_KEY, span, message, help), meant));
        meant
    }

    /// A string or a key, lined up with its spelling at `span`.
    pub(crate) fn text(&self, value: &str, span: Span) -> Text {
        let raw = span.of(self.source);
        let quote = ["\"\"\"", "'''", "\"", "'"].into_iter().find(|quote| raw.starts_with(quote));
        let quote = quote.unwrap_or_default();
        let mut inner = &raw[quote.len()..];
        if quote.len() == 3 {
            inner = inner.strip_prefix("\r\n").or(inner.strip_prefix('\n')).unwrap_or(inner);
        }
        let start = span.start + raw.len() - inner.len();
        let inner = inner.strip_suffix(quote).unwrap_or(inner);
        // There is no telling what was salvaged from a bad escape, so such a text is taken as spelled.
        let has_escapes = quote.starts_with('"') && !self.is_broken_in(span);
        let value = if has_escapes { value } else { inner };
        // What was salvaged from a faulty string need not line up with its spelling.
        if self.is_broken_in(span) {
            return Text::aligned(inner.to_owned(), (inner, start), Quoting::Toml(quote), |_| None);
        }
        let value =
            if inner.contains("\r\n") { value.replace("\r\n", "\n") } else { value.to_owned() };
        if has_escapes {
            Text::aligned(value, (inner, start), Quoting::Toml(quote), escape)
        } else {
            Text::aligned(value, (inner, start), Quoting::Toml(quote), |_| None)
        }
    }
}

/// The parser keeps up to 200 bytes for each token, and for each mistaken escape.
const MOST_TOKENS: usize = 3_000_000;

fn past_most_tokens(source: &str) -> Option<usize> {
    if source.len() < MOST_TOKENS {
        return None;
    }
    let tokens = toml_parser::Source::new(source).lex().map(|token| token.span().start());
    memchr::memchr_iter(b'\\', source.as_bytes()).chain(tokens).nth(MOST_TOKENS)
}

fn escape(raw: &str) -> Option<Markup> {
    let after = raw.strip_prefix('\\')?;
    Some(match after.bytes().next()? {
        b'x' => Markup::Escape(4),
        b'u' => Markup::Escape(6),
        b'U' => Markup::Escape(10),
        b' ' | b'\t' | b'\r' | b'\n' => Markup::Filler(raw.len() - after.trim_ascii_start().len()),
        _ => Markup::Escape(2),
    })
}

fn syntax_fault(cause: &str, span: Span, line: &str, source: &str) -> Diagnostic {
    if cause.starts_with("duplicate key") {
        let message = format!("{} is defined twice", quoted(span.of(source)));
        return Diagnostic::new(&DUPLICATE_NAME, span, message, "rename or remove one of the two");
    }
    let (cause, expected) = cause.split_once(", expected ").unwrap_or((cause, ""));
    let help = match expected {
        _ if line.contains('\u{A0}') => {
            "put a plain space in place of each non-breaking one".to_owned()
        }
        _ if line.contains(['“', '”', '‘', '’']) => {
            "use straight quotes, not curly ones".to_owned()
        }
        _ if line.trim_end().contains('\r') && cause.contains("carriage") => {
            "save the file with LF or CRLF line ends".to_owned()
        }
        _ if line.starts_with("```") => "remove the Markdown fence".to_owned(),
        _ if cause.contains("must be quoted") => "put the value in double quotes".to_owned(),
        "" | "nothing" => "a line is `key = \"value\"` or a `[heading]`".to_owned(),
        expected => format!("expected {expected}"),
    };
    Diagnostic::new(&INVALID_TOML, span, format!("this is not valid TOML: {cause}"), help)
}

/// Declares a table once, for reading, for its list of [`Key`]s and for the JSON Schema.
/// `key | "other"` accepts another name in its place.
macro_rules! table {
    ($(#[doc = $about:literal])* $name:ident $what:literal {
        $($(#[doc = $doc:literal])* $key:ident $(| $alias:literal)*: $ty:ty,)*
    }) => {
        $(#[doc = $about])*
        #[derive(Default)]
        pub(crate) struct $name {
            $($(#[doc = $doc])* pub(crate) $key: Option<Entry<$ty>>,)*
            /// Whether every key and value could be read.
            pub(crate) is_whole: bool,
        }

        impl $name {
            pub(crate) const KEYS: &[Key] = &[$(Key {
                name: stringify!($key),
                doc: concat!($($doc),*).trim_ascii(),
                values: <$ty as Read>::VALUES,
            }),*];
        }

        impl Read for $name {
            fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
                let (mut table, known) = (Self::default(), reader.diagnostics.len());
                let entries = reader.table(value, key)?;
                for (name, value) in entries {
                    let (key, given) = (Span::from(name.span()), &**name.get_ref());
                    let given = match given {
                        $($($alias if !entries.contains_key(stringify!($key))
                            && table.$key.is_none() => stringify!($key),)*)*
                        _ => given,
                    };
                    // A misspelt key is read as the one meant, so that no other mistake follows.
                    let meant = reader.known_key(given, key, $what, Self::KEYS);
                    let meant = meant.filter(|&meant| meant == given || !entries.contains_key(meant));
                    match meant {
                        $(Some(stringify!($key)) => {
                            let value = Read::read(value, stringify!($key), reader);
                            table.$key = value.map(|value| Entry { key, value });
                        })*
                        _ => {}
                    }
                }
                table.is_whole = reader.diagnostics.len() == known;
                Some(table)
            }

            #[cfg(feature = "lsp")]
            fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let schemas = [$(<$ty as Read>::schema(generator)),*];
                $crate::import::table::object_schema(Self::KEYS, schemas)
            }
        }
    };
}
pub(crate) use table;

#[cfg(feature = "lsp")]
pub(crate) fn object_schema(
    keys: &[Key],
    schemas: impl IntoIterator<Item = schemars::Schema>,
) -> schemars::Schema {
    let described = keys.iter().zip(schemas).map(|(key, mut schema)| {
        schema.insert("description".into(), key.doc.into());
        (key.name.to_owned(), schema.to_value())
    });
    let properties: serde_json::Map<_, _> = described.collect();
    schemars::json_schema!({"type": "object", "properties": properties, "additionalProperties": false})
}

/// Gives [`Read::schema`] as that of another type.
macro_rules! schema_of {
    ($ty:ty) => {
        #[cfg(feature = "lsp")]
        fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
            generator.subschema_for::<$ty>()
        }
    };
}
pub(crate) use schema_of;

impl Read for Text {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let span = Span::from(value.span());
        match value.get_ref() {
            // The parser has reported the missing quote.
            DeValue::String(_) if !span.of(reader.source).starts_with(['"', '\'']) => None,
            DeValue::String(text) => Some(reader.text(text, span)),
            DeValue::Datetime(_) => Some(Self::verbatim(span.of(reader.source), span.start)),
            _ => reader.mismatch(value, key, "a text", "write it in double quotes"),
        }
    }

    schema_of!(String);
}

impl Read for bool {
    const VALUES: &[&str] = &["true", "false"];

    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let help = "write one of those, without quotes";
        value.get_ref().as_bool().or_else(|| reader.mismatch(value, key, "`true` or `false`", help))
    }

    schema_of!(Self);
}

impl Read for i64 {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let integer = value.get_ref().as_integer();
        let number =
            integer.and_then(|number| Self::from_str_radix(number.as_str(), number.radix()).ok());
        number.or_else(|| {
            reader.mismatch(value, key, "a whole number", "write one such as `3`, without quotes")
        })
    }

    schema_of!(std::num::NonZeroU64);
}

/// A list, whose items that cannot be read are left out.
impl<T: Read> Read for Vec<T> {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        match value.get_ref().as_array() {
            Some(items) => {
                Some(items.iter().filter_map(|item| T::read(item, key, reader)).collect())
            }
            None => reader.mismatch(value, key, "a list here", "put it in square brackets"),
        }
    }

    #[cfg(feature = "lsp")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "array", "items": T::schema(generator)})
    }
}

/// A list of texts, or one text alone.
pub(crate) struct Texts(pub(crate) Vec<Text>);

impl Read for Texts {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        if value.get_ref().is_array() {
            return Vec::read(value, key, reader).map(Self);
        }
        Some(Self(vec![Text::read(value, key, reader)?]))
    }

    #[cfg(feature = "lsp")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [Text::schema(generator), Vec::<Text>::schema(generator)]})
    }
}

/// A table whose keys are names of the author's choice. `None` for a value that cannot be read.
pub(crate) struct Named<T>(pub(crate) Vec<(Text, Option<T>)>);

impl<T: Read> Read for Named<T> {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let entries = reader.table(value, key)?.iter().map(|(name, value)| {
            (
                reader.text(name.get_ref(), name.span().into()),
                T::read(value, name.get_ref(), reader),
            )
        });
        let mut entries: Vec<_> = entries.collect();
        entries.sort_by_key(|(name, _)| name.span().start);
        Some(Self(entries))
    }

    #[cfg(feature = "lsp")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "object", "additionalProperties": T::schema(generator)})
    }
}

/// Reads one of a few words in any letter case or, once reported, the one that a slip was meant
/// to be. `T::VALUES` spells the `choices`, in their order.
pub(crate) fn choice<T: Read + Copy>(
    choices: &[T],
    value: &Value<'_>,
    key: &str,
    reader: &mut Reader<'_>,
) -> Option<T> {
    let text = Text::read(value, key, reader)?;
    let (given, words) =
        (text.as_str().trim(), T::VALUES.iter().map(|word| word.trim_matches('"')));
    let exact = words.clone().find(|word| word.eq_ignore_ascii_case(given));
    let meant = exact.or_else(|| nearest(given, words.clone()));
    if exact.is_none() {
        let message = format!("`{key}` cannot be {}", quoted(given));
        let help = format!("write one of {}", T::VALUES.join(", "));
        reader.push(offer(Diagnostic::new(&INVALID_VALUE, text.span(), message, help), meant));
    }
    words.zip(choices).find(|&(word, _)| Some(word) == meant).map(|(_, choice)| *choice)
}
