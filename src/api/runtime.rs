//! The handle of an in-memory runtime.

use std::cell::Cell;
use std::sync::{Mutex, PoisonError};

use serde_json::value::RawValue;

use super::failure::{Failure, Stage, to_json};
use super::session::PreparedQuery;
use crate::runtime::{Event, Order, OwnedEvent, Request, Runtime};

/// Workflow instances and their timers. Threads take turns with it.
pub struct RuntimeHandle(Mutex<Runtime>);

impl RuntimeHandle {
    pub(super) fn new(call: &PreparedQuery<'_>) -> Self {
        Self(Mutex::new(Runtime::with_limits(*call.loader.limits())))
    }

    /// The query's text is a file for `deploy`, a list of commands for `apply`, and an id for
    /// `instance`. The first two, and `advance`, answer with their events.
    pub(super) fn call(&self, name: &str, call: &PreparedQuery<'_>) -> Result<String, Failure> {
        let _busy = BusyThread::enter()?;
        answer(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), name, call)
    }
}

thread_local!(static IS_BUSY: Cell<bool> = const { Cell::new(false) });

/// Marks this thread as being inside a runtime, where it would wait for its own lock for ever.
struct BusyThread;

impl BusyThread {
    fn enter() -> Result<Self, Failure> {
        if IS_BUSY.replace(true) {
            let cause = "a function that a timer calls cannot use a runtime";
            return Err(Failure::new(Stage::Request, cause));
        }
        Ok(Self)
    }
}

// Also when a host's function panics.
impl Drop for BusyThread {
    fn drop(&mut self) {
        IS_BUSY.set(false);
    }
}

fn answer(runtime: &mut Runtime, name: &str, call: &PreparedQuery<'_>) -> Result<String, Failure> {
    let (text, now, mut events) = (&call.query.text, call.now, Vec::new());
    let mut note = |event: &Event<'_>| events.push(OwnedEvent::from(event));
    match name {
        "deploy" => {
            for mut workflow in call.workflows()? {
                workflow.zone = workflow.zone.or(call.zone);
                runtime.deploy(workflow, now, &mut note);
            }
        }
        "apply" => {
            let bad = |cause: &dyn std::fmt::Display| Failure::request("commands", cause);
            let read = |raw: &RawValue| match Request::parse(raw.get(), call.loader.limits()) {
                Ok(Request { order: Order::Command(command), .. }) => Ok(command),
                Ok(_) => Err(bad(&"this one is not about an instance")),
                Err(error) => Err(bad(&error)),
            };
            let commands: Vec<&RawValue> = serde_json::from_str(text).map_err(|it| bad(&it))?;
            // All are read first, so that a bad one changes nothing. A rejection is an event.
            for command in commands.into_iter().map(read).collect::<Result<Vec<_>, _>>()? {
                _ = runtime.apply(&command, now, &mut note);
            }
        }
        "advance" => runtime.advance(now, &mut note),
        "next_deadline" => return to_json(&runtime.next_deadline()),
        "instance" => return to_json(&runtime.view(text, now)),
        _ => return Err(Failure::unknown_call(name)),
    }
    to_json(&events)
}
