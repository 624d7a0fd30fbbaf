//! Reads TOML into typed tables. A wrong key or value is reported, and spoils no other.

use toml::de::DeValue;

use super::codes::INVALID_VALUE;
#[cfg(feature = "json-schema")]
use super::reader::Key;
use super::reader::{Reader, Value};
use crate::base::diagnostic::{Diagnostic, Span, nearest, quoted};
use crate::timer::{Keyed, SourceText};

/// What can be read from a TOML value.
pub(crate) trait FromToml: Sized {
    /// Its values in TOML, if there are only a few.
    const VALUES: &'static [&'static str] = &[];

    /// `None` once it has reported why. `key` is the value's name in messages.
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self>;

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema;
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
            $($(#[doc = $doc])* pub(crate) $key: Option<Keyed<$ty>>,)*
            /// Whether every key and value could be read.
            pub(crate) is_whole: bool,
        }

        impl $name {
            pub(crate) const KEYS: &[Key] = &[$(Key {
                name: $crate::import::table::unraw(stringify!($key)),
                doc: concat!($($doc),*).trim_ascii(),
                values: <$ty as FromToml>::VALUES,
            }),*];
        }

        impl FromToml for $name {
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
                    // A misspelt key is read as the one meant, so that no other error follows.
                    let meant = reader.known_key(given, key, $what, Self::KEYS);
                    let meant = meant.filter(|&meant| meant == given || !entries.contains_key(meant));
                    match meant {
                        $(Some(name) if name == $crate::import::table::unraw(stringify!($key)) => {
                            let value = FromToml::read(value, name, reader);
                            table.$key = value.map(|value| Keyed { key, value });
                        })*
                        _ => {}
                    }
                }
                table.is_whole = reader.diagnostics.len() == known;
                Some(table)
            }

            #[cfg(feature = "json-schema")]
            fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                let schemas = [$(<$ty as FromToml>::schema(generator)),*];
                $crate::import::table::object_schema(Self::KEYS, schemas)
            }
        }
    };
}
pub(crate) use table;

/// The key of a field, which for `override` is spelled `r#override`.
pub(crate) const fn unraw(field: &'static str) -> &'static str {
    if let [b'r', b'#', ..] = field.as_bytes() { field.split_at(2).1 } else { field }
}

pub(super) fn value<T>(entry: Option<Keyed<T>>) -> Option<T> {
    entry.map(|entry| entry.value)
}

/// The items of a key that may be absent.
pub(super) fn items<T>(entry: Option<Keyed<OneOrList<T>>>) -> Vec<T> {
    entry.map_or(Vec::new(), |entry| entry.value.0)
}

/// The entries of a table that may be absent.
pub(super) fn entries<T>(entry: Option<Keyed<Named<T>>>) -> Vec<(SourceText, Option<T>)> {
    entry.map_or(Vec::new(), |entry| entry.value.0)
}

#[cfg(feature = "json-schema")]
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

/// Gives [`FromToml::schema`] as that of another type.
macro_rules! schema_of {
    ($ty:ty) => {
        #[cfg(feature = "json-schema")]
        fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
            generator.subschema_for::<$ty>()
        }
    };
}
pub(crate) use schema_of;

impl FromToml for SourceText {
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

impl FromToml for bool {
    const VALUES: &[&str] = &["true", "false"];

    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let help = "write one of those, without quotes";
        value.get_ref().as_bool().or_else(|| reader.mismatch(value, key, "`true` or `false`", help))
    }

    schema_of!(Self);
}

impl FromToml for i64 {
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
impl<T: FromToml> FromToml for Vec<T> {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        match value.get_ref().as_array() {
            Some(items) => {
                Some(items.iter().filter_map(|item| T::read(item, key, reader)).collect())
            }
            None => reader.mismatch(value, key, "a list here", "put it in square brackets"),
        }
    }

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "array", "items": T::schema(generator)})
    }
}

/// A list, or one item alone.
pub(crate) struct OneOrList<T>(pub(crate) Vec<T>);

pub(crate) type Texts = OneOrList<SourceText>;

impl<T: FromToml> FromToml for OneOrList<T> {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        if value.get_ref().is_array() {
            return Vec::read(value, key, reader).map(Self);
        }
        Some(Self(vec![T::read(value, key, reader)?]))
    }

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [T::schema(generator), Vec::<T>::schema(generator)]})
    }
}

/// A table whose keys are names of the author's choice. `None` for a value that cannot be read.
pub(crate) struct Named<T>(pub(crate) Vec<(SourceText, Option<T>)>);

impl<T> Named<T> {
    /// The entries that could be read.
    pub(super) fn into_valid(self) -> Vec<(SourceText, T)> {
        self.0.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl<T: FromToml> FromToml for Named<T> {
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

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "object", "additionalProperties": T::schema(generator)})
    }
}

/// Reads one of a few words in any letter case or, once reported, the one that a typo was meant
/// to be. `T::VALUES` spells the `choices`, in their order.
pub(crate) fn choice<T: FromToml + Copy>(
    choices: &[T],
    value: &Value<'_>,
    key: &str,
    reader: &mut Reader<'_>,
) -> Option<T> {
    let text = SourceText::read(value, key, reader)?;
    let (given, words) =
        (text.as_str().trim(), T::VALUES.iter().map(|word| word.trim_matches('"')));
    let exact = words.clone().find(|word| word.eq_ignore_ascii_case(given));
    let meant = exact.or_else(|| nearest(given, words.clone()));
    if exact.is_none() {
        let message = format!("`{key}` cannot be {}", quoted(given));
        let help = format!("write one of {}", T::VALUES.join(", "));
        reader.push(Diagnostic::new(&INVALID_VALUE, text.span(), message, help).suggest(meant));
    }
    words.zip(choices).find(|&(word, _)| Some(word) == meant).map(|(_, choice)| *choice)
}
