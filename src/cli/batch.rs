//! `--batch`: JSON Lines in, and exactly one line out for each.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::input;
use super::output::{Out, Outcome};
use crate::Limits;
use crate::api::{Failure, PreparedQuery, Query, Session, Stage};

/// Calls `answer` with each line of `path`. A line that cannot be read is refused here.
pub(super) fn each_line(
    path: &Path,
    limits: &Limits,
    out: &mut Out,
    mut answer: impl FnMut(usize, Result<&str, String>, &mut Out) -> Outcome,
) -> Outcome {
    let mut lines = input::lines(path, limits)?;
    while let Some(line) = lines.next_line().map_err(|error| input::fault(path, error))? {
        answer(line.number, line.text, out)?;
        // A program that waits for this answer before it sends more must not wait for ever.
        if lines.input().buffer().trim_ascii().is_empty() {
            out.flush()?;
        }
    }
    Ok(())
}

/// Answers each query on standard input, after its `id`. `key` is the one that holds its text.
pub(super) fn serve<T: Serialize>(
    session: &Session,
    key: &'static str,
    out: &mut Out,
    answer: impl Fn(&PreparedQuery<'_>) -> Result<T, Failure>,
) -> Outcome {
    #[derive(Deserialize, Serialize)]
    #[serde(expecting = "a JSON object")]
    struct Id<'a> {
        #[serde(borrow, skip_serializing_if = "Option::is_none")]
        id: Option<&'a RawValue>,
    }
    #[derive(Serialize)]
    struct Line<'a, T> {
        #[serde(flatten)]
        id: Id<'a>,
        #[serde(flatten)]
        answer: T,
    }

    each_line(Path::new("-"), &session.limits(), out, |number, line, out| {
        let with_id = |line| Ok((line, serde_json::from_str(line).map_err(on_one_line)?));
        let (line, id) = match line.and_then(with_id) {
            Ok(read) => read,
            Err(cause) => {
                return out.json(&Failure::request(&format!("line {number}"), cause).brief());
            }
        };
        let query = Query::parse_line(line, key);
        let query = query.map_err(|cause| Failure::new(Stage::Request, on_one_line(cause)));
        match query.and_then(|query| answer(&session.prepare(&query)?)) {
            Ok(answer) => out.json(&Line { id, answer }),
            Err(failure) => out.json(&Line { id, answer: failure.brief() }),
        }
    })
}

fn on_one_line(error: serde_json::Error) -> String {
    error.to_string().replace(" at line 1 column", " at column")
}
