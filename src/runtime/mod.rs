//! The state machine that fires timers, and a runtime that keeps its instances in memory.
//!
//! duetime keeps the timers; the host keeps the work. The host says what happens to each workflow
//! instance in [`Command`]s, and gets [`Event`]s that say what fires and what must be aborted.
//! Nothing here reads a clock or does any I/O.

mod adhoc;
mod arming;
mod command;
mod conflicts;
mod counting;
mod diff;
mod event;
mod firing;
mod hours;
mod instance;
mod lifecycle;
mod machine;
mod memory;
mod migration;
mod queue;
mod rejection;
mod request;
mod review;
mod rewind;
mod series;
#[doc(hidden)]
pub mod simulate;
mod state;
mod stopwatch;
mod transition;
mod upgrade;
mod variables;
mod version;
mod view;

pub(crate) use adhoc::AD_HOC;
pub use command::{Action, Command, Due, Token};
#[cfg(feature = "cli")]
pub(crate) use diff::{ChangeKind, Changed, Consequences};
pub use event::{Event, EventKind, OwnedEvent, OwnedEventKind, Reason};
pub use instance::{Instance, Phase};
pub use memory::Runtime;
pub use rejection::{Rejection, RejectionCode};
pub use request::BadCommand;
pub use state::State;
pub use variables::{BadContext, Variables};
pub(crate) use view::Readings;
pub use view::{ActivityView, InstanceView, TimerView};
// What the stores, the fuzz targets and the benchmarks build on. These may change in any release.
#[doc(hidden)]
pub use {
    diff::WorkflowDiff,
    event::Sink,
    machine::Machine,
    queue::{Queue, QueueKey},
    request::{Order, Request},
    version::Version,
};
