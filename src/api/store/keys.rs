//! Declares a request once, for its type, its schema and a reader with plain messages.

use std::time::Duration;

use serde::de::DeserializeOwned;

use super::error::{CallError, CallErrorKind};
use crate::Limits;
use crate::base::diagnostic::quoted;
use crate::base::json::Members;
use crate::base::time::Instant;
use crate::runtime::State;
use crate::timer::schedule::Schedule;

macro_rules! request {
    ($(#[doc = $doc:literal])+ $name:ident { $($(#[$meta:meta])+ $key:ident: $type:ty,)* }) => {
        $(#[doc = $doc])+
        #[derive(Debug)]
        #[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(deny_unknown_fields))]
        pub struct $name {
            $($(#[$meta])+ $key: $type,)*
        }

        impl super::handle::FromJson for $name {
            fn from_json(json: &str, _: &StoreHandle) -> Result<Self, CallError> {
                let json = if json.trim().is_empty() { "{}" } else { json };
                let members = crate::base::json::Members::parse(json, "the request")?;
                let known: &[&str] = &[$(stringify!($key)),*];
                members.check_keys("this call", known.iter().copied(), |_| false)?;
                Ok(Self { $($key: super::keys::read(&members, stringify!($key))?,)* })
            }
        }
    };
}
pub(super) use request;

pub(super) fn check_range(key: &str, value: usize, most: usize) -> Result<(), String> {
    let error = || format!("`{key}` must be a whole number from 1 to {most}");
    (1..=most).contains(&value).then_some(()).ok_or_else(error)
}

pub(super) fn check_count(count: usize, what: &str, limits: &Limits) -> Result<(), CallError> {
    let most = limits.batch_items;
    let message = || format!("{count} {what} are more than the limit of {most}");
    (count <= most).then_some(()).ok_or_else(|| CallErrorKind::TooLarge.error(message()))
}

/// What a key can hold. A number or a Boolean may be in quotes, as all in a query string are.
pub(super) trait KeyValue: Sized {
    fn read(key: &str, json: &str) -> Result<Self, String>;

    fn absent(key: &str) -> Result<Self, String> {
        Err(format!("the request needs the key `{key}`"))
    }
}

pub(super) fn read<T: KeyValue>(members: &Members<'_>, key: &str) -> Result<T, String> {
    members.raw(key).map_or_else(|| T::absent(key), |raw| T::read(key, raw.get()))
}

fn plain<T: DeserializeOwned>(key: &str, json: &str, wanted: &str) -> Result<T, String> {
    serde_json::from_str(json)
        .map_err(|_| format!("`{key}` must be {wanted}, not {}", quoted(json)))
}

/// A duration, as ISO 8601 or in words.
#[derive(Debug)]
#[cfg_attr(
    feature = "json-schema",
    derive(schemars::JsonSchema),
    schemars(with = "String", inline)
)]
pub(super) struct TimeSpan(pub Duration);

impl<T: KeyValue> KeyValue for Option<T> {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        T::read(key, json).map(Some)
    }

    fn absent(_: &str) -> Result<Self, String> {
        Ok(None)
    }
}

impl KeyValue for usize {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        plain(key, json.trim_matches('"'), "a whole number")
    }
}

impl KeyValue for bool {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        plain(key, json.trim_matches('"'), "`true` or `false`")
    }
}

impl KeyValue for String {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        plain(key, json, "a string in double quotes")
    }
}

impl KeyValue for Vec<String> {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        plain(key, json, "an array of names")
    }
}

impl KeyValue for Vec<i64> {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        plain(key, &json.replace('"', ""), "an array of events' ids")
    }
}

impl KeyValue for State {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        String::read(key, json)?.parse()
    }
}

impl KeyValue for Instant {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        String::read(key, json)?.parse().map_err(|cause| format!("`{key}`: {cause}"))
    }
}

impl KeyValue for TimeSpan {
    fn read(key: &str, json: &str) -> Result<Self, String> {
        const WANTED: &str = r#"a duration such as `"PT30S"`"#;
        let text: String = plain(key, json, WANTED)?;
        match text.parse() {
            Ok(Schedule::Duration(period)) => {
                Ok(Self(Duration::from_millis(period.typical_millis().unsigned_abs())))
            }
            _ => Err(format!("`{key}` must be {WANTED}, not {}", quoted(&text))),
        }
    }
}
