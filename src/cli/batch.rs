//! `--batch`: JSON Lines in, and exactly one line out for each.

use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::input;
use super::output::{Out, Outcome};
use crate::{Engine, Limits, Schema};

/// Where the answer to one line goes.
pub(super) struct Reply<'a> {
    out: &'a mut Out,
    id: Option<&'a RawValue>,
}

/// An answer that is an error.
#[derive(Serialize)]
pub(super) struct Refusal {
    pub error: &'static str,
    pub message: String,
}

impl Refusal {
    pub(super) fn compile(cause: impl ToString) -> Self {
        Self { error: "compile", message: cause.to_string() }
    }
}

impl Reply<'_> {
    /// Writes the members of `answer`, after the request's `id`.
    pub(super) fn send(self, answer: &impl Serialize) -> Outcome {
        #[derive(Serialize)]
        struct Identified<'a, T> {
            id: &'a RawValue,
            #[serde(flatten)]
            answer: T,
        }
        match self.id {
            Some(id) => self.out.json(&Identified { id, answer }),
            None => self.out.json(answer),
        }
    }
}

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

/// Answers each request on standard input. `answer` gets the line, to read as it likes.
pub(super) fn serve(
    limits: &Limits,
    out: &mut Out,
    mut answer: impl FnMut(&str, Reply<'_>) -> Outcome,
) -> Outcome {
    #[derive(Deserialize)]
    #[serde(expecting = "a JSON object")]
    struct Envelope<'a> {
        #[serde(borrow)]
        id: Option<&'a RawValue>,
    }
    each_line(Path::new("-"), limits, out, |number, text, out| {
        match text.and_then(|text| Ok((text, request::<Envelope<'_>>(text)?.id))) {
            Ok((text, id)) => answer(text, Reply { out, id }),
            Err(cause) => out.json(&Refusal::compile(format!("line {number}: {cause}"))),
        }
    })
}

/// Reads a request, or says what is wrong with it.
pub(super) fn request<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, String> {
    serde_json::from_str(line)
        .map_err(|error| error.to_string().replace(" at line 1 column", " at column"))
}

/// The engines for the schemas that requests carry. A run of lines with one schema reads it once.
pub(super) struct Schemas<'a> {
    default: &'a Engine,
    latest: Option<(String, Engine)>,
}

impl<'a> Schemas<'a> {
    pub(super) fn new(default: &'a Engine) -> Self {
        Self { default, latest: None }
    }

    pub(super) fn engine(&mut self, schema: Option<&RawValue>) -> Result<&Engine, Refusal> {
        let Some(json) = schema.map(RawValue::get) else { return Ok(self.default) };
        let (_, engine) = match self.latest.take().filter(|(known, _)| known == json) {
            Some(known) => self.latest.insert(known),
            None => {
                let schema: Schema =
                    request(json).map_err(|cause| Refusal::compile(format!("schema: {cause}")))?;
                self.latest.insert((json.to_owned(), self.default.with_schema(schema)))
            }
        };
        Ok(engine)
    }
}
