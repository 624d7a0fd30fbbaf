//! What the test programs share.

#![allow(dead_code, unused_imports, reason = "each test program uses its own part")]

// Without the feature there is no command, or only a stale one from another build.
#[cfg(feature = "cli")]
mod command;

use std::path::Path;

#[cfg(feature = "cli")]
pub use command::{BINARY, Run, batch, duetime, duetime_in, run_command_vectors};
use serde_json::Value;

/// A temporary folder that holds these files.
pub fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

/// The cases of a file in `tests/vectors`.
pub fn vectors(name: &str) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/vectors").join(name);
    let text = std::fs::read_to_string(path).unwrap();
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
