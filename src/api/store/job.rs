//! What the store's thread is asked to do.

use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_channel::oneshot;
use serde::Serialize;
use serde_json::Value;

use super::error::{CallError, CallErrorKind};
use super::meter::Meter;
use super::room::Ticket;
use crate::api::diff::Diff;
use crate::store::{Claim, Delivery, Entry, LeaseChange, Record, Store, Stored};

pub(super) type Reply<T> = oneshot::Sender<Result<T, CallError>>;

/// Reads from the store between two transactions, or hears why it cannot.
pub(super) type Look = Box<dyn FnOnce(Result<(&mut Store, &Meter), CallError>) + Send>;

pub(super) enum Message {
    Job(Job),
    /// Another server has made or freed events.
    News,
    StopWaiting,
    Stop,
}

pub(super) struct Job {
    pub work: Work,
    /// It is held here too, so that a job whose caller has gone still takes its places.
    pub ticket: Arc<Ticket>,
    pub since: Instant,
}

pub(super) enum Work {
    Apply(Batch, Reply<Applied>),
    Show(String, Reply<Option<Stored>>),
    Ack(Vec<i64>, Reply<usize>),
    Lease(Vec<i64>, LeaseChange, Reply<usize>),
    /// A claim, and how long it may wait for an event.
    Claim(Claim, Duration, Reply<Vec<Delivery>>),
    Look(Look),
}

/// A request's entries, which take several transactions if they are costly.
pub(super) struct Batch {
    entries: Vec<Entry>,
    done: usize,
    answer: Applied,
    /// The bytes of events that the answer can still take.
    bytes_left: usize,
}

/// What commands have caused.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Applied {
    /// The events, in order.
    events: Vec<Caused>,
    /// There were more than an answer can hold. All was applied, and no rejection is left out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    /// The warnings of a `deploy`, each at its place in its own `source`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<crate::api::Diagnostics>"))]
    pub(super) warnings: Vec<Value>,
    /// Of a dry run: what changes, as `duetime diff --json` has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) diff: Option<Diff>,
    /// Of a dry run: how many live instances would be incompatible.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) incompatible: Option<u64>,
}

/// An event that a command has caused.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
struct Caused {
    /// Of `rejected`: the command's index in the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    command: Option<usize>,
    #[serde(flatten)]
    event: Record,
}

impl Batch {
    pub fn new(entries: Vec<Entry>, answer_bytes: usize) -> Self {
        Self { entries, done: 0, answer: Applied::default(), bytes_left: answer_bytes }
    }

    pub fn rest(&self) -> &[Entry] {
        &self.entries[self.done..]
    }

    /// Takes the answers to its next entries, as far as the round got.
    pub fn record(&mut self, answers: impl Iterator<Item = Vec<Record>>, ticket: &Ticket) {
        for events in answers.take(self.rest().len()) {
            for event in events {
                let (command, bytes) = (event.is_rejection().then_some(self.done), event.size());
                self.bytes_left = self.bytes_left.saturating_sub(bytes);
                if ticket.is_crowding() {
                    self.bytes_left = 0;
                }
                if command.is_some() || self.bytes_left > 0 {
                    ticket.hold(bytes);
                    self.answer.events.push(Caused { command, event });
                } else {
                    self.answer.truncated = true;
                }
            }
            self.done += 1;
        }
    }

    pub fn into_answer(self) -> Applied {
        self.answer
    }
}

impl Job {
    /// The commands or ids in it.
    pub fn size(&self) -> usize {
        match &self.work {
            Work::Apply(batch, _) => batch.rest().len(),
            Work::Ack(ids, _) | Work::Lease(ids, ..) => ids.len(),
            Work::Show(..) | Work::Claim(..) | Work::Look(_) => 1,
        }
    }

    pub fn has_begun(&self) -> bool {
        matches!(&self.work, Work::Apply(batch, _) if batch.done > 0)
    }

    /// Whether it is of no use now that its caller has gone.
    pub fn is_abandoned(&self) -> bool {
        match &self.work {
            Work::Claim(.., reply) => reply.is_canceled(),
            Work::Show(_, reply) => reply.is_canceled(),
            _ => false,
        }
    }

    pub fn fail(self, error: CallError) {
        match self.work {
            Work::Apply(Batch { done: done @ 1.., .. }, reply) => {
                let message = format!("after {done} commands were applied: {error}");
                _ = reply.send(Err(CallErrorKind::Unavailable.error(message)));
            }
            Work::Apply(_, reply) => _ = reply.send(Err(error)),
            Work::Show(_, reply) => _ = reply.send(Err(error)),
            Work::Ack(_, reply) | Work::Lease(.., reply) => _ = reply.send(Err(error)),
            Work::Claim(.., reply) => _ = reply.send(Err(error)),
            Work::Look(look) => look(Err(error)),
        }
    }
}
