//! Runs the built command as a user would.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use super::{folder, vectors};

pub const BINARY: &str = env!("CARGO_BIN_EXE_duetime");

#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Standard output as JSON Lines.
    pub fn json(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs in the project's root.
pub fn duetime(args: &[&str], stdin: &str) -> Run {
    duetime_in(Path::new(env!("CARGO_MANIFEST_DIR")), args, stdin)
}

pub fn duetime_in(folder: &Path, args: &[&str], stdin: &str) -> Run {
    let mut command = Command::new(BINARY);
    command.args(args).current_dir(folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let output = std::thread::scope(|scope| {
        scope.spawn(move || input.write_all(stdin.as_bytes()));
        child.wait_with_output().unwrap()
    });
    Run {
        status: output.status.code().unwrap(),
        stdout: String::from_utf8(output.stdout).unwrap(),
        stderr: String::from_utf8(output.stderr).unwrap(),
    }
}

/// Sends cases through `duetime COMMAND --batch`, and gives one answer for each.
pub fn batch(command: &str, cases: &[Value]) -> Vec<Value> {
    let lines: String = cases.iter().map(|case| format!("{case}\n")).collect();
    let run = duetime(&[command, "--batch"], &lines);
    assert_eq!(run.status, 0, "{}", run.stderr);
    let answers = run.json();
    assert_eq!(answers.len(), cases.len());
    answers
}

/// Runs the cases of a file in `tests/vectors` that give a command's `args`, `files` and `stdin`.
/// They expect an `exit` status, texts that the output `has` or `lacks`, and `firings`.
pub fn run_command_vectors(name: &str) {
    fn items(list: &Value) -> impl Iterator<Item = &Value> {
        list.as_array().into_iter().flatten()
    }
    fn texts(list: &Value) -> impl Iterator<Item = &str> {
        items(list).map(|text| text.as_str().unwrap())
    }
    for case in vectors(name) {
        let files = case["files"].as_object().into_iter().flatten();
        let files: Vec<_> = files.map(|(name, text)| (&**name, text.as_str().unwrap())).collect();
        let stdin: String = items(&case["stdin"]).map(|line| format!("{line}\n")).collect();
        let run = duetime_in(folder(&files).path(), &Vec::from_iter(texts(&case["args"])), &stdin);
        let said = format!("{}{}", run.stdout, run.stderr);
        let exits = case.get("exit").cloned().unwrap_or([0].into());
        let is_right = items(&exits).any(|exit| exit == run.status)
            && items(&case["has"]).all(|choices| texts(choices).any(|text| said.contains(text)))
            && !texts(&case["lacks"]).any(|text| said.contains(text));
        assert!(is_right, "{}: exit {}\n{said}", case["id"], run.status);
        if let Some(want) = case.get("firings") {
            let fired = run.json().into_iter().filter(|event| event["event"] == "fired");
            let mut got: Vec<_> =
                fired.map(|it| Value::from([&it["at"], &it["timer"]].map(Value::clone))).collect();
            got.sort_by_key(Value::to_string);
            assert_eq!(&Value::from(got), want, "{}", case["id"]);
        }
    }
}
