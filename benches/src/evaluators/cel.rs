//! cel: floats, days of 24 hours, and its default parser.

use std::hint::black_box;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use cel::{Context, Env, Value};
use serde::Serialize;

use super::data::{self, DATA};
use super::{Task, Trial};

const NAME: &str = "cel";

pub fn run(trial: &mut Trial<'_>) -> Result<()> {
    let (env, source, json) = (Arc::new(Env::stdlib()), &*trial.workload.cel, data::json()?);
    let program = env.compile(source).map_err(|error| anyhow!("{error}"))?;
    let mut context = Context::with_env(env.clone());
    let _ = context.add_function("trim", |text: Arc<String>| text.trim().to_owned());
    for (name, date) in [("now", data::NOW), ("due", data::DUE)] {
        context.add_variable_from_value(name, Value::Timestamp(date.parse()?));
    }
    bind(&mut context, &DATA)?;
    let show = |value: Value| match value {
        Value::Bool(value) => value.to_string(),
        Value::Float(value) => value.to_string(),
        Value::String(value) => value.to_string(),
        Value::Timestamp(value) => value.to_rfc3339(),
        other => format!("{other:?}"),
    };
    let eval = |context: &Context<'_, '_>| {
        program.execute(black_box(context)).map_err(|error| anyhow!("{error}"))
    };
    match trial.task {
        Task::Eval => trial.measure(NAME, show, || eval(&context)),
        Task::FromJson => trial.measure(NAME, show, || {
            bind(&mut context, &serde_json::from_str::<serde_json::Value>(black_box(&json))?)?;
            eval(&context)
        }),
        Task::FromStruct => trial.measure(NAME, show, || {
            bind(&mut context, black_box(&DATA)).and_then(|()| eval(&context))
        }),
        Task::Compile => trial.time(NAME, || env.compile(black_box(source))),
    }
}

fn bind(context: &mut Context<'_, '_>, variables: &impl Serialize) -> Result<()> {
    if let Value::Map(variables) = cel::to_value(variables)? {
        for (name, value) in variables.map.iter() {
            context.add_variable_from_value(name.to_string(), value.clone());
        }
    }
    Ok(())
}
