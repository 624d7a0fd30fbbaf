//! The manual's examples run, and its links resolve. Its Rust blocks are doctests, through
//! `src/lib.rs`.

#![cfg(feature = "cli")]

mod common;

use std::path::{Path, PathBuf};

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

fn pages() -> Vec<(PathBuf, String)> {
    let docs = std::fs::read_dir("docs").unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|path| path.extension().is_some_and(|end| end == "md"));
    pages
        .chain(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(PathBuf::from))
        .map(|path| (path.clone(), read(path)))
        .collect()
}

/// A page's fenced blocks, each with its language.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

fn blocks_in<'a>(language: &'a str, page: &'a str) -> impl Iterator<Item = &'a str> {
    blocks(page).filter(move |(its, _)| *its == language).map(|(_, text)| text)
}

/// A page without its fenced blocks.
fn prose(page: &str) -> String {
    page.split("```").step_by(2).collect()
}

fn links(page: &str) -> Vec<String> {
    let text: String = prose(page).split('`').step_by(2).collect();
    let targets = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    targets.filter(|target| !target.starts_with("http")).map(String::from).collect()
}

/// The anchors that GitHub gives to a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let title = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        title.replace(|it: char| !it.is_alphanumeric() && !"-_".contains(it), "")
    };
    prose(page).lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

/// Those of the tutorial run in `docs/tutorial.in`, and the others in the project's root.
#[test]
fn console_blocks_print_what_they_show() {
    trycmd::TestCases::new()
        .register_bin("duetime", Path::new(common::BINARY))
        .case("README.md")
        .case("docs/*.md");
}

#[test]
fn timer_files_compile() {
    let is_timer_file = |block: &&str| block.lines().any(|line| line.starts_with("workflow ="));
    for (page, text) in pages() {
        for block in blocks_in("toml", &text).filter(is_timer_file) {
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
fn the_worked_examples_hold() {
    let run = common::duetime(&["test", "tests/docs/rules.tests.toml"], "");
    assert_eq!(run.status, 0, "{}{}", run.stdout, run.stderr);
}

#[test]
fn the_table_of_clock_changes_holds() {
    let page = read("docs/language.md");
    let section = page.split("\n## ").find(|it| it.starts_with("Clock changes")).unwrap();
    let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` | "));
    assert_ne!(rows.clone().count(), 0);
    for (expression, rest) in rows {
        let run = common::duetime(&["eval", expression, "--zone", "Europe/Amsterdam"], "");
        let want = rest.split(" | ").next().unwrap();
        assert!(run.stdout.trim_end().ends_with(want), "{expression}: {run:?}");
    }
}

#[test]
fn the_batch_is_answered_as_shown() {
    let page = read("docs/batch.md");
    let [requests, answers] = Vec::from_iter(blocks_in("jsonl", &page)).try_into().unwrap();
    assert_eq!(common::duetime(&["eval", "--batch"], requests).stdout, answers);
}

#[test]
fn links_lead_to_files_and_headings() {
    let mut broken = Vec::new();
    for (page, text) in pages() {
        for link in links(&text) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_anchor = || anchors(&read(&target)).iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_lists_every_page() {
    let listed = links(read("README.md").split("\n## Manual").nth(1).unwrap());
    for (page, _) in pages().iter().filter(|(page, _)| page != Path::new("README.md")) {
        assert!(listed.iter().any(|link| page == Path::new(link)), "{}", page.display());
    }
}

#[test]
fn every_page_with_rust_is_a_doctest() {
    let root = read("src/lib.rs");
    for (page, _) in pages().into_iter().filter(|(_, text)| text.contains("```rust")) {
        assert!(root.contains(page.file_name().unwrap().to_str().unwrap()), "{}", page.display());
    }
}

#[test]
fn pages_show_the_files_that_they_use() {
    for (page, file) in [
        ("README.md", "examples/expenses.timers.toml"),
        ("docs/server.md", "examples/duetime.service"),
        ("docs/tutorial.md", "docs/tutorial.in/orders.timers.toml"),
        ("docs/tutorial.md", "docs/tutorial.in/orders.jsonl"),
    ] {
        assert!(read(page).contains(&read(file)), "{page} must show {file}");
    }
}

#[cfg(all(feature = "lsp", feature = "mendix", feature = "postgres", feature = "server"))]
#[test]
fn the_command_reference_is_current() {
    const PATH: &str = "docs/commands.md";
    const REMEDY: &str = "UPDATE_DOCS=1 cargo test --test docs";

    let help = |subcommand: Option<&str>| {
        let mut command = std::process::Command::new(common::BINARY);
        // The help adapts to the terminal's width and colours, and shows variables' values.
        let output = command.args(subcommand).arg("-h").env_clear().output().unwrap();
        String::from_utf8(output.stdout).unwrap().replace("duetime.exe", "duetime")
    };
    let overview = help(None);
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = listed.map_while(|line| line.strip_prefix("  ")?.split(' ').next());
    let sections: String = (names.filter(|name| !["", "help"].contains(name)))
        .map(|name| format!("\n## `duetime {name}`\n\n```text\n{}```\n", help(Some(name))))
        .collect();
    assert!(sections.contains("duetime serve"), "{overview}");

    let (page, marker) = (read(PATH), format!("<!-- What follows is generated: {REMEDY} -->\n"));
    let introduction = page.split(&marker).next().unwrap();
    let current = format!("{introduction}{marker}\n```text\n{overview}```\n{sections}");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(PATH, current).unwrap();
    }
    assert!(page == current, "{PATH} is stale; run `{REMEDY}`");
}

#[cfg(feature = "server")]
#[test]
fn the_tutorials_server_answers_as_shown() {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Command, Stdio};

    use serde_json::Value;

    struct Server(Child);
    impl Drop for Server {
        fn drop(&mut self) {
            let _ = (self.0.kill(), self.0.wait());
        }
    }

    fn without_times(json: &str) -> Value {
        let mut answer: Value = serde_json::from_str(json).unwrap();
        for event in answer.get_mut("events").and_then(Value::as_array_mut).into_iter().flatten() {
            for key in ["at", "due", "leased_until"] {
                event.get_mut(key).map(Value::take);
            }
        }
        answer
    }

    let folder = common::folder(&[]);
    let mut command = Command::new(common::BINARY);
    command.args(["serve", "docs/tutorial.in/orders.timers.toml", "--listen", "127.0.0.1:0"]);
    command.arg("--store").arg(folder.path().join("duetime.db")).env_remove("DUETIME_TOKEN");
    let mut server = Server(command.stderr(Stdio::piped()).spawn().unwrap());
    let mut log = BufReader::new(server.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let listening = log.find(|line| line.contains("listening")).unwrap();
    let address = listening.split('"').find(|part| part.starts_with("http://")).unwrap();
    let client = ureq::Agent::config_builder().proxy(None).build().new_agent();

    let page = read("docs/tutorial.md");
    let calls = blocks_in("sh", &page).filter_map(|it| it.strip_prefix("curl localhost:7420"));
    let (calls, answers) = (Vec::from_iter(calls), Vec::from_iter(blocks_in("json", &page)));
    assert!(!calls.is_empty() && calls.len() == answers.len());
    for (call, want) in calls.into_iter().zip(answers) {
        let (path, body) = call.split_once(" --json ").unwrap();
        let request = client.post(format!("{address}{path}")).content_type("application/json");
        let mut answer = request.send(body.trim().trim_matches('\'')).unwrap();
        let got = answer.body_mut().read_to_string().unwrap();
        assert_eq!(without_times(&got), without_times(want), "{call}");
    }
}
