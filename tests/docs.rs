//! The manual's examples run. Its Rust blocks are doctests, through `src/lib.rs`.

#![cfg(feature = "cli")]

mod common;

use std::path::{Path, PathBuf};

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages
        .chain(["README.md".into()])
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
        .collect()
}

#[test]
fn console_blocks_print_what_they_show() {
    trycmd::TestCases::new()
        .register_bin("duetime", Path::new(common::BINARY))
        .case("README.md")
        .case("docs/*.md");
}

#[test]
fn timer_files_compile() {
    for (page, text) in pages() {
        let blocks = text.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next());
        for block in blocks.filter(|block| block.lines().any(|line| line.starts_with("workflow =")))
        {
            // The files that a block names are among the examples.
            let file = tempfile::Builder::new()
                .prefix(".")
                .suffix(".timers.toml")
                .tempfile_in("examples")
                .unwrap();
            std::fs::write(&file, block).unwrap();
            let run = common::duetime(&["check", file.path().to_str().unwrap()], "");
            assert_eq!(run.status, 0, "{}:\n{}{}", page.display(), run.stdout, run.stderr);
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (page, text) in pages() {
        let prose: String =
            text.split("```").step_by(2).flat_map(|part| part.split('`').step_by(2)).collect();
        let targets = prose.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.starts_with("http")) {
            assert!(
                page.with_file_name(target).exists() || target.is_empty(),
                "{}: {target}",
                page.display()
            );
        }
    }
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    let root = std::fs::read_to_string("src/lib.rs").unwrap();
    for (page, _) in pages().into_iter().filter(|(_, text)| text.contains("```rust")) {
        assert!(root.contains(page.file_name().unwrap().to_str().unwrap()), "{}", page.display());
    }
}

#[test]
fn the_readme_shows_the_file_that_it_simulates() {
    let [readme, example] = ["README.md", "examples/expenses.timers.toml"]
        .map(|path| std::fs::read_to_string(path).unwrap());
    assert!(readme.contains(&example));
}
