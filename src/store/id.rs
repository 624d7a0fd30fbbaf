//! The keys under which instances are stored.

use compact_str::{CompactString, format_compact};

/// Begins the key under which a workflow's `start` timers are kept as if they were an instance.
const HOLDER_MARK: char = '\u{1}';

pub(super) fn holder_key(workflow: &str) -> CompactString {
    format_compact!("{HOLDER_MARK}{workflow}")
}

/// The least key that sorts after this one, as no id holds a null character.
pub(super) fn key_after(key: &str) -> String {
    format!("{key}\u{1}")
}

/// Whether an instance can have this id.
pub(super) fn is_id(key: &str) -> bool {
    !key.is_empty() && !key.starts_with(HOLDER_MARK) && !key.contains('\0')
}
