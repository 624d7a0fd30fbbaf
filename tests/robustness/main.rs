//! No input crashes duetime, hangs it or exhausts its memory, and files read as people save them.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;
#[path = "../../fuzz/properties/mod.rs"]
mod properties;

mod expressions;
mod files;
mod findings;
mod limits;
mod nesting;
mod pipes;
mod replay;
mod saved;

/// `inner` inside `depth` of `open` and of `close`.
fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inner.to_owned(), close.repeat(depth)].concat()
}

/// `count` parts, each made from its number, with a separator between them.
fn numbered(count: usize, separator: &str, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect::<Vec<_>>().join(separator)
}

/// The run failed as a fault in the input does, named the cause, and did not echo that input whole.
#[track_caller]
fn assert_refused(run: &common::Run, cause: &str) {
    let output = format!("{}{}", run.stdout, run.stderr);
    assert!(output.len() < 100_000, "{} bytes of output", output.len());
    assert!(run.status == 1 && output.contains(cause), "status {}: {output}", run.status);
}
