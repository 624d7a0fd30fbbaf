//! Names that no schema gives: those in a sample context, and those used elsewhere in the text.

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::base::time::Zone;
use crate::expr::syntax::{self, ExprKind, Step};
use crate::timer::{Expects, Site};
use crate::{Engine, Type};

/// Where such names are found.
pub(in crate::ide) struct Uses<'a> {
    /// The file's expressions.
    pub sites: &'a [Site],
    /// The cursor in the file. The name that is being typed there is no use of it.
    pub offset: usize,
    /// A context in JSON.
    pub context: Option<&'a str>,
}

type RawMembers<'a> = IndexMap<String, &'a RawValue>;

impl Uses<'_> {
    /// The names that follow these steps, with their likely types. After no step, the variables.
    pub(super) fn after(&self, before: &[Step<'_>], engine: &Engine) -> Vec<(String, Type)> {
        let members = |json| serde_json::from_str::<RawMembers<'_>>(json).ok();
        let mut keys = before.iter().filter_map(|step| step.key);
        let sampled = self.context.and_then(members).and_then(|root| {
            keys.try_fold(root, |object, key| members(object.get(key).copied()?.get()))
        });
        let sampled = sampled.into_iter().flatten();
        let mut found: Vec<_> =
            sampled.map(|(name, json)| (name, likely_type(json.get()))).collect();
        for Site { text, expects, .. } in self.sites {
            let Expects::Expression(..) = expects else { continue };
            for node in syntax::parse(text.as_str(), engine.limits()).tree.descendants() {
                if let ExprKind::Path(steps) = &node.kind
                    && let Some(next) = steps.get(before.len())
                    && steps.iter().zip(before).all(|(one, other)| one.name == other.name)
                    && !text.to_file(next.span).touches(self.offset)
                {
                    found.push((next.name.to_owned(), Type::Unknown));
                }
            }
        }
        found
    }
}

fn likely_type(json: &str) -> Type {
    match json.as_bytes().first() {
        Some(b'{') => Type::any_object(),
        Some(b'[') => Type::any_list(),
        Some(b't' | b'f') => Type::Boolean,
        Some(b'"') if Zone::UTC.parse_moment(json.trim_matches('"')).is_ok() => Type::DateTime,
        Some(b'"') => Type::String,
        Some(b'n') | None => Type::Unknown,
        _ if json.parse::<i64>().is_ok() => Type::Integer,
        _ => Type::Decimal,
    }
}
