//! Every call by its name, with JSON out. This is what a binding passes through.

use super::calendar::CalendarHandle;
use super::failure::{Failure, to_json};
use super::runtime::RuntimeHandle;
use super::session::PreparedQuery;
#[cfg(feature = "sqlite")]
use super::store::StoreHandle;
use super::timers::TestResult;
use crate::Zone;

/// Something that a host keeps between calls.
pub enum Handle {
    /// An in-memory runtime.
    Runtime(Box<RuntimeHandle>),
    /// Working hours.
    Calendar(CalendarHandle),
    /// A durable store.
    #[cfg(feature = "sqlite")]
    Store(Box<StoreHandle>),
}

impl PreparedQuery<'_> {
    /// Answers one of the calls about an expression alone. A small build links only these.
    pub fn answer_expression(&self, name: &str) -> Result<String, Failure> {
        match name {
            "check" => to_json(&self.check_expression()),
            "evaluate" => to_json(&self.evaluate()?),
            "explain" => to_json(&self.explain()?),
            "zones" => to_json(&Zone::names().collect::<Vec<_>>()),
            _ => Err(Failure::unknown_call(name)),
        }
    }

    /// Answers one of those, or a call that an editor makes. The npm package links only these.
    pub fn answer_editor(&self, name: &str) -> Result<String, Failure> {
        match name {
            "check" => to_json(&self.check()),
            "next" => to_json(&self.next()?),
            "simulate" => to_json(&self.simulate()?),
            "complete" => to_json(&self.complete()),
            "hover" => to_json(&self.hover()),
            "signature" => to_json(&self.signature()),
            "highlights" => to_json(&self.highlights()),
            "hints" => to_json(&self.hints()),
            _ => self.answer_expression(name),
        }
    }

    /// Answers any call.
    pub fn answer(&self, name: &str) -> Result<String, Failure> {
        match name {
            "describe" => to_json(&self.describe()?),
            "closed_days" => to_json(&self.closed_days()?),
            "compile" => to_json(&self.compile()),
            "diff" => to_json(&self.diff()?),
            "test" => to_json(&TestResult::all(&self.test(), &self.query.text)),
            _ => self.answer_editor(name),
        }
    }

    /// Makes a `runtime`, a `calendar` or a `store`.
    pub fn open(&self, kind: &str) -> Result<Handle, Failure> {
        match kind {
            "runtime" => Ok(Handle::Runtime(Box::new(RuntimeHandle::new(self)))),
            "calendar" => Ok(Handle::Calendar(self.calendar()?)),
            #[cfg(feature = "sqlite")]
            "store" => Ok(Handle::Store(Box::new(StoreHandle::open(self)?))),
            _ => Err(Failure::unknown_call(kind)),
        }
    }
}

impl Handle {
    /// Answers one of its own calls.
    pub fn answer(&self, name: &str, call: &PreparedQuery<'_>) -> Result<String, Failure> {
        match self {
            Self::Runtime(runtime) => runtime.call(name, call),
            Self::Calendar(calendar) => calendar.call(name, call),
            #[cfg(feature = "sqlite")]
            Self::Store(store) => store.call_named(name, &call.query.text),
        }
    }
}

/// The JSON Schema of the query and the answers, from which the TypeScript types are generated.
#[cfg(feature = "json-schema")]
pub fn json_schema() -> serde_json::Value {
    use schemars::generate::SchemaSettings;

    use super::{calendar, expressions, rule, timers};
    use crate::ide;

    type Answers<'a> = (
        (
            Failure,
            super::simulation::Simulated,
            expressions::Checked,
            expressions::Explained,
            rule::RuleInfo<'a>,
        ),
        (timers::Firings, timers::Description, calendar::ClosedDays, crate::runtime::OwnedEvent),
        (crate::runtime::Command,),
        (ide::Completions, ide::Hover, ide::SignatureHelp, ide::Highlight, ide::Hint),
    );
    let mut asked = SchemaSettings::draft07().into_generator();
    let mut answered = SchemaSettings::draft07().for_serialize().into_generator();
    asked.subschema_for::<super::query::Query>();
    answered.subschema_for::<Answers<'_>>();
    let mut definitions = answered.take_definitions(true);
    definitions.extend(asked.take_definitions(true));
    serde_json::json!({"definitions": definitions})
}
