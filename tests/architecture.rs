//! Holds the direction of imports to the table in docs/architecture.md.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|end| *end == "rs").map(|_| path.into())),
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that starts with `crate::`.
fn imports(code: &str) -> Vec<&str> {
    let paths = code.split("crate::").skip(1).flat_map(|rest| match rest.strip_prefix('{') {
        Some(group) => group.split('}').next().unwrap().split(',').collect(),
        None => vec![rest],
    });
    paths.filter_map(|path| words(path).next()).collect()
}

#[test]
fn a_folder_imports_only_those_above_it() {
    let page = fs::read_to_string("docs/architecture.md").unwrap();
    let modules = page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next());
    let mut rank: HashMap<&str, usize> = modules.zip(0..).collect();
    let root = fs::read_to_string("src/lib.rs").unwrap();
    for export in root.split("pub use ").skip(1).filter(|export| !export.starts_with('{')) {
        let mut names = words(export.split(';').next().unwrap());
        let of_module = rank[names.next().unwrap()];
        rank.extend(names.map(|name| (name, of_module)));
    }
    for file in sources(Path::new("src")) {
        let module = Path::new(file.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let text = fs::read_to_string(&file).unwrap();
        let code: String =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for name in imports(&code) {
            let of_name = rank.get(name).copied().unwrap_or_default();
            assert!(of_name <= rank[module], "{} imports `{name}`", file.display());
        }
    }
}
