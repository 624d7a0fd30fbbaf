//! A reader that goes away ends a command quietly.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::common::BINARY;

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let line = r#"{"expr": "1", "timer": "P1D"}"#;
    for arguments in [
        "eval 1",
        "eval 1 --each -",
        "eval [%CurrentDateTime%] --sweep 2027",
        "eval --batch",
        "check examples",
        "check --batch",
        "next R/PT1S --count 10000",
        "next --batch",
        "compile examples/expenses.timers.toml",
        "simulate examples/expenses.timers.toml examples/expenses.jsonl",
        "simulate examples/expenses.timers.toml examples/expenses.jsonl --json",
        "test examples",
        "completions bash",
        "--help",
    ] {
        let (reader, closed) = std::io::pipe().unwrap();
        drop(reader);
        let (input, mut feeder) = std::io::pipe().unwrap();
        writeln!(feeder, "{line}").unwrap();
        drop(feeder);
        let mut command = Command::new(BINARY);
        command.args(arguments.split(' ')).stdin(input).stdout(closed).stderr(Stdio::piped());
        let output = command.output().unwrap();
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && complaint.is_empty(), "{arguments}: {complaint}");
    }
}
