//! Every call by its name, with JSON in and out. This is what a binding passes through.

use serde::Serialize;

use super::failure::{Failure, Stage};
use super::query::Query;
use super::session::Session;
use super::timers::TestResult;
use crate::Zone;
use crate::base::diagnostic::quoted;

impl Session {
    /// Answers the [`Query`] in `json`.
    pub fn call(&self, name: &str, json: &str) -> Result<String, Failure> {
        let query = Query::parse(json)?;
        let call = self.prepare(&query)?;
        match name {
            "check" => to_json(&call.check()),
            "evaluate" => to_json(&call.evaluate()?),
            "next" => to_json(&call.next()?),
            "compile" => to_json(&call.compile()),
            "simulate" => to_json(&call.simulate()?),
            "test" => to_json(&TestResult::all(&call.test(), &query.text)),
            "complete" => to_json(&call.complete()),
            "hover" => to_json(&call.hover()),
            "signature" => to_json(&call.signature()),
            "highlights" => to_json(&call.highlights()),
            "hints" => to_json(&call.hints()),
            "zones" => to_json(&Zone::names().collect::<Vec<_>>()),
            _ => Err(Failure::new(Stage::Request, format!("there is no call {}", quoted(name)))),
        }
    }
}

/// An answer as JSON text.
pub fn to_json(answer: &impl Serialize) -> Result<String, Failure> {
    serde_json::to_string(answer).map_err(|error| Failure::new(Stage::Runtime, error))
}
