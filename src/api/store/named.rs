//! A store's calls by their names, for a binding.

use super::calls::{
    AckEvents, ClaimEvents, ExtendEvents, GetInstance, ListEvents, ListInstances, ListTimers,
    ListWorkflows, ReleaseEvents,
};
use super::commands::Commands;
use super::error::{CallError, CallErrorKind};
use super::handle::StoreHandle;
use crate::api::failure::{Failure, Stage};
use crate::api::session::PreparedQuery;
use crate::store::Store;

impl StoreHandle {
    /// Opens the store whose place is the query's text. With a `now`, its clock stands still.
    pub(in crate::api) fn open(call: &PreparedQuery<'_>) -> Result<Self, Failure> {
        let store = Store::open(&call.query.text, call.loader.engine().clone());
        let mut store = store.map_err(CallError::from)?;
        store.options.settings = call.query.settings()?;
        store.options.weekdays = call.query.weekdays;
        if call.query.now.is_some() {
            store.set_time(call.now);
        }
        Self::start(store).map_err(|cause| Failure::new(Stage::Runtime, cause))
    }

    /// `json` is the request, as the call over HTTP takes it.
    pub(in crate::api) fn call_named(&self, name: &str, json: &str) -> Result<String, Failure> {
        let answer = match name {
            "commands" => self.call_blocking::<Commands>(json),
            "claim" => self.call_blocking::<ClaimEvents>(json),
            "ack" => self.call_blocking::<AckEvents>(json),
            "release" => self.call_blocking::<ReleaseEvents>(json),
            "extend" => self.call_blocking::<ExtendEvents>(json),
            "instance" => self.call_blocking::<GetInstance>(json),
            "instances" => self.call_blocking::<ListInstances>(json),
            "timers" => self.call_blocking::<ListTimers>(json),
            "events" => self.call_blocking::<ListEvents>(json),
            "workflows" => self.call_blocking::<ListWorkflows>(json),
            "close" => {
                self.close();
                Ok("null".to_owned())
            }
            _ => return Err(Failure::unknown_call(name)),
        };
        match answer {
            Err(error) if error.kind == CallErrorKind::NotFound => Ok("null".to_owned()),
            answer => Ok(answer?),
        }
    }
}
