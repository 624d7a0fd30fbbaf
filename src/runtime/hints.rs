//! What a message offers in place of a name that does not exist.

use crate::base::diagnostic::{nearest, quoted};

/// The name that `wrong` is a slip for, or else all the names.
pub(crate) fn hint<'a>(wrong: &str, names: impl Iterator<Item = &'a str> + Clone) -> String {
    match nearest(wrong, names.clone()) {
        Some(name) => format!("did you mean {}?", quoted(name)),
        None if names.clone().next().is_none() => "there are none".to_owned(),
        None => format!("use one of {}", listed(names)),
    }
}

/// Names in backticks, as many as a message has room for.
pub(super) fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    const MOST: usize = 16;
    let shown: Vec<String> = names.by_ref().take(MOST).map(quoted).collect();
    shown.join(", ") + if names.next().is_some() { ", …" } else { "" }
}
