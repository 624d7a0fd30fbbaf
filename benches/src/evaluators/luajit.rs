//! LuaJIT through mlua: floats, and dates as milliseconds.

use std::hint::black_box;

use anyhow::{Result, anyhow};
use duetime::Instant;
use mlua::serde::SerializeOptions;
use mlua::{FromLuaMulti, Lua, LuaSerdeExt, Table};

use super::data::{self, DATA};
use super::{Answer, Task, Trial};

const NAME: &str = "LuaJIT";

pub fn run(trial: &mut Trial<'_>) -> Result<()> {
    match trial.workload.answer {
        Answer::Boolean(_) => returning(trial, |value: bool| value.to_string()),
        Answer::Number(_) | Answer::Date(_) => returning(trial, |value: f64| value.to_string()),
        Answer::Text(_) => returning(trial, |value: mlua::LuaString| value.to_string_lossy()),
    }
}

fn returning<T: FromLuaMulti>(trial: &mut Trial<'_>, show: fn(T) -> String) -> Result<()> {
    let (lua, source, json) = (Lua::new(), &*trial.workload.lua, data::json()?);
    let options =
        SerializeOptions::new().serialize_none_to_null(false).serialize_unit_to_null(false);
    let bind = |variables: mlua::Value| {
        let (variables, globals) = (lua.unpack::<Table>(variables)?, lua.globals());
        variables.for_each(|name: mlua::Value, value: mlua::Value| globals.raw_set(name, value))
    };
    let compile = || lua.load(black_box(source)).set_name("=workload").into_function();
    let (now, due) = (data::NOW.parse::<Instant>()?, data::DUE.parse::<Instant>()?);
    let prepare = || {
        bind(lua.to_value_with(&DATA, options)?)?;
        lua.load(format!("assert(jit.status()); now, due = {}, {}", now.0, due.0)).exec()?;
        compile()
    };
    let function = prepare().map_err(|error| anyhow!("{error}"))?;
    match trial.task {
        Task::Eval => trial.measure(NAME, show, || function.call(())),
        Task::FromJson => trial.measure(NAME, show, || {
            let parsed: serde_json::Value =
                serde_json::from_str(black_box(&json)).map_err(mlua::Error::external)?;
            bind(lua.to_value_with(&parsed, options)?)?;
            function.call(())
        }),
        Task::FromStruct => trial.measure(NAME, show, || {
            bind(lua.to_value_with(black_box(&DATA), options)?)?;
            function.call(())
        }),
        Task::Compile => trial.time(NAME, compile),
    }
}
