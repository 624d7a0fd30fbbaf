//! zen-expression: decimals of 28 digits, with its machine and its compiler reused.

use std::hint::black_box;

use anyhow::{Context, Result, anyhow};
use zen_expression::{DateValue, Isolate, Scope, Variable, vm::VM};

use super::data::{self, DATA};
use super::{Task, Trial};

const NAME: &str = "zen-expression";

pub fn run(trial: &mut Trial<'_>) -> Result<()> {
    let (mut machine, mut isolate) = (VM::new(), Isolate::new());
    let (source, json) = (&*trial.workload.zen, data::json()?);
    let program = isolate.compile_standard(source).map_err(|error| anyhow!("{error}"))?;
    let mut eval = |scope: &Scope| {
        program
            .evaluate_with_scope(black_box(scope), &mut machine)
            .map_err(|error| anyhow!("{error}"))
    };
    let show = |value: Variable| value.to_string();
    match trial.task {
        Task::Eval => {
            let variables: Variable = serde_json::from_str(&json)?;
            for (name, date) in [("now", data::NOW), ("due", data::DUE)] {
                variables.dot_insert(name, DateValue::from_text(date).context("no date")?);
            }
            let scope = Scope::new(variables);
            trial.measure(NAME, show, || eval(&scope))
        }
        Task::FromJson => trial.measure(NAME, show, || {
            eval(&Scope::new(serde_json::from_str::<Variable>(black_box(&json))?))
        }),
        Task::FromStruct => trial.measure(NAME, show, || {
            eval(&Scope::new(Variable::from(serde_json::to_value(black_box(&DATA))?)))
        }),
        Task::Compile => trial.time(NAME, || isolate.compile_standard(black_box(source))),
    }
}
