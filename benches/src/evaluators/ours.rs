//! duetime: exact decimals, and days on the zone's calendar.

use std::hint::black_box;

use anyhow::Result;
use duetime::syntax::{Grammar, Rule};
use duetime::{Engine, Instant, Json, Serde, Type, Value, Zone};
use pest::Parser;

use super::data::{self, DATA};
use super::{Task, Trial};
use crate::report::OURS;

pub fn run(trial: &mut Trial<'_>) -> Result<()> {
    let engine = Engine::new(super::SUITE.schema.clone());
    let (source, json) = (&*trial.workload.mendix, data::json()?);
    let (now, zone): (Instant, Zone) = (data::NOW.parse()?, trial.workload.zone.parse()?);
    let expression = engine.compile(source, Type::Unknown)?;
    let show = |value: Value| value.to_string();
    match trial.task {
        Task::Eval => {
            let context = expression.bind(&Json(&json), &zone)?;
            trial
                .measure(OURS, show, || expression.eval(black_box(&context), black_box(now), &zone))
        }
        Task::FromJson => {
            trial.measure(OURS, show, || expression.eval(&Json(black_box(&json)), now, &zone))
        }
        Task::FromStruct => {
            trial.measure(OURS, show, || expression.eval(&Serde(black_box(&DATA)), now, &zone))
        }
        Task::Compile => {
            trial.time(OURS, || engine.compile(black_box(source), Type::Unknown))?;
            trial.time("duetime's pest parse", || Grammar::parse(Rule::source, black_box(source)))
        }
    }
}
