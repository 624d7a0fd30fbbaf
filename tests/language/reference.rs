//! The pages that are generated from the tables in the code. `UPDATE_DOCS=1` writes them afresh.

use std::fmt::Write;

use duetime::diagnostic::Severity;
use duetime::functions::{built_in, tokens};
use duetime::{Engine, Json, Zone};

use crate::now;

/// Holds the part of a page below its marker to `generated`.
fn is_current(path: &str, generated: &str) {
    const MARKER: &str =
        "<!-- What follows is generated: UPDATE_DOCS=1 cargo test --test language -->\n";
    let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let current = format!("{}{MARKER}{generated}", page.split(MARKER).next().unwrap());
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    assert!(page == current, "{path} is stale; run `UPDATE_DOCS=1 cargo test --test language`");
}

#[test]
fn every_function_has_an_example_that_holds() {
    for function in built_in().values() {
        let example = function.example.as_ref().unwrap();
        assert!(example.source.contains(&format!("{}(", function.name)), "{}", function.name);
        let value =
            Engine::default().eval(&example.source, &Json(r#"{"Order": {}}"#), now(), &Zone::UTC);
        assert_eq!(value.unwrap().to_string(), example.result, "{}", example.source);
    }
}

#[test]
fn the_function_reference_is_current() {
    let (mut page, mut family) = (String::new(), "");
    for function in built_in().values() {
        if std::mem::replace(&mut family, function.family) != family {
            writeln!(
                page,
                "\n## {family}\n\n| Function | What it does | Example | Result \
                 |\n|---|---|---|---|"
            )
            .unwrap();
        }
        let labels: Vec<String> = function
            .signatures
            .iter()
            .map(|signature| format!("`{}`", function.label(signature)))
            .collect();
        let example = function.example.as_ref().unwrap();
        writeln!(
            page,
            "| {} | {} | `{}` | `{}` |",
            labels.join("<br>"),
            function.summary,
            example.source,
            example.result
        )
        .unwrap();
    }
    page += "\n## Tokens\n\n| Token | Type | Value |\n|---|---|---|\n";
    for token in tokens() {
        writeln!(page, "| `[%{}%]` | {} | {} |", token.name, token.ty, token.summary).unwrap();
    }
    is_current("docs/functions.md", &page);
}

#[test]
fn the_list_of_codes_is_current_and_no_name_is_used_twice() {
    let mut page = String::new();
    let mut names = std::collections::HashSet::new();
    for (stage, codes) in duetime::CODES {
        writeln!(page, "\n## {stage}\n\n| Code | Level | Meaning |\n|---|---|---|").unwrap();
        for code in *codes {
            assert!(names.insert(code.name), "{}", code.name);
            let level = if code.severity == Severity::Error { "error" } else { "warning" };
            writeln!(page, "| `{}` | {level} | {} |", code.name, code.summary).unwrap();
        }
    }
    is_current("docs/diagnostics.md", &page);
}
