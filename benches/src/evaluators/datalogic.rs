//! datalogic-rs: floats, dates as text, and results borrowed from a reused arena.

use std::hint::black_box;

use anyhow::Result;
use datalogic_rs::{Engine, ParsedData};

use super::data::{self, DATA};
use super::{Task, Trial};

const NAME: &str = "datalogic-rs";

pub fn run(trial: &mut Trial<'_>) -> Result<()> {
    let (engine, source, json) = (Engine::new(), &*trial.workload.datalogic, data::json()?);
    let mut dated = serde_json::to_value(&DATA)?;
    (dated["now"], dated["due"]) = (data::NOW.into(), data::DUE.into());
    let (logic, context) = (engine.compile(source)?, ParsedData::from_json(&dated.to_string())?);
    let mut session = engine.session();
    trial.check(NAME, &session.eval_str(&logic, &context)?)?;
    let mut buffer = Vec::new();
    match trial.task {
        Task::Eval => trial.time(NAME, || {
            session.reset();
            black_box(session.eval_borrowed(&logic, black_box(&context))).is_ok()
        }),
        Task::FromJson => trial.time(NAME, || {
            session.reset();
            black_box(session.eval_borrowed(&logic, black_box(json.as_str()))).is_ok()
        }),
        // It takes no struct, so this goes through JSON text in a reused buffer.
        Task::FromStruct => trial.time(NAME, || {
            session.reset();
            buffer.clear();
            serde_json::to_writer(&mut buffer, black_box(&DATA)).is_ok()
                && str::from_utf8(&buffer)
                    .is_ok_and(|json| black_box(session.eval_borrowed(&logic, json)).is_ok())
        }),
        Task::Compile => trial.time(NAME, || engine.compile(black_box(source))),
    }
}
