//! The `duetime` command that the benchmarks start.

use std::path::{Path, PathBuf};
use std::process::Command;

/// The binary that `DUETIME` names, or else a fresh release build.
pub fn binary() -> anyhow::Result<PathBuf> {
    if let Some(path) = std::env::var_os("DUETIME") {
        return Ok(std::path::absolute(path)?);
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let built = Command::new(env!("CARGO"))
        .args(["build", "--release", "--quiet", "--target-dir", "target"])
        .current_dir(&root)
        .status()?;
    anyhow::ensure!(built.success(), "building duetime failed");
    Ok(root.join("target/release/duetime"))
}
