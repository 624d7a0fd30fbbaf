//! rhai: floats, dates as milliseconds, and its default evaluator.

use std::hint::black_box;

use anyhow::{Result, anyhow};
use duetime::Instant;
use rhai::{Dynamic, Engine, Map, Scope};

use super::data::{self, DATA};
use super::{Task, Trial};

const NAME: &str = "rhai";

pub fn run(trial: &mut Trial<'_>) -> Result<()> {
    let (mut engine, source, json) = (Engine::new(), &*trial.workload.rhai, data::json()?);
    engine.register_fn("add_days", |date: i64, days: i64| date + days * duetime::time::DAY);
    engine.register_fn("trimmed", |text: &str| text.trim().to_owned());
    let tree = engine.compile_expression(source)?;
    let eval = |scope: &mut Scope<'_>| {
        engine
            .eval_ast_with_scope::<Dynamic>(black_box(scope), &tree)
            .map_err(|error| anyhow!("{error}"))
    };
    let from_struct = || {
        rhai::serde::to_dynamic(black_box(&DATA))
            .map(|variables| scope(variables.cast()))
            .map_err(|error| anyhow!("{error}"))
    };
    let show = |value: Dynamic| value.to_string();
    match trial.task {
        Task::Eval => {
            let mut scope = from_struct()?;
            scope
                .push("now", data::NOW.parse::<Instant>()?.0)
                .push("due", data::DUE.parse::<Instant>()?.0);
            trial.measure(NAME, show, || eval(&mut scope))
        }
        Task::FromJson => trial.measure(NAME, show, || {
            eval(&mut scope(serde_json::from_str::<Dynamic>(black_box(&json))?.cast()))
        }),
        Task::FromStruct => trial.measure(NAME, show, || eval(&mut from_struct()?)),
        Task::Compile => trial.time(NAME, || engine.compile_expression(black_box(source))),
    }
}

fn scope(variables: Map) -> Scope<'static> {
    variables.into_iter().map(|(name, value)| (name.to_string(), value)).collect()
}
