//! The functions of a host that is not Rust.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::Deserialize;

use super::failure::Failure;
use crate::base::diagnostic::quoted;
use crate::{Engine, Value};

type CallFn = dyn Fn(&str, &[Value]) -> Result<Value, String> + Send + Sync;

/// Each function's signature, and the way to call one.
#[derive(Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct Functions {
    /// `None` leaves the signature to the schema.
    signatures: BTreeMap<String, Option<Declared>>,
    #[serde(skip)]
    call: Option<Arc<CallFn>>,
}

#[derive(Clone, Debug, Deserialize)]
struct Declared {
    params: Vec<String>,
    returns: String,
}

impl Functions {
    /// `call` gets a function's name and its arguments. It is only ever called during a call of the
    /// host's own.
    pub fn call_with(
        &mut self,
        call: impl Fn(&str, &[Value]) -> Result<Value, String> + Send + Sync + 'static,
    ) {
        self.call = Some(Arc::new(call));
    }

    pub(super) fn is_empty(&self) -> bool {
        self.signatures.is_empty()
    }

    pub(super) fn add_to(&self, mut engine: Engine) -> Result<Engine, Failure> {
        let Some(call) = &self.call else { return Ok(engine) };
        let schema = engine.schema().clone();
        for (name, given) in &self.signatures {
            let (params, returns) = match (given, schema.functions.get(name.as_str())) {
                (Some(given), _) => {
                    let params = given.params.iter().map(|ty| schema.resolve(ty)).collect();
                    (params, schema.resolve(&given.returns))
                }
                (None, Some(declared)) => (declared.params.clone(), declared.returns.clone()),
                (None, None) => {
                    let help = "give its `params` and `returns`, here or in the schema";
                    let cause = format!("the types of {} are unknown; {help}", quoted(name));
                    return Err(Failure::request("functions", cause));
                }
            };
            let (call, own_name) = (call.clone(), name.clone());
            engine = engine.dynamic_function(name, params, returns, move |arguments| {
                call(&own_name, arguments)
            });
        }
        Ok(engine)
    }
}

impl fmt::Debug for Functions {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.signatures.fmt(out)
    }
}
