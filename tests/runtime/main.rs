//! The state machine, the in-memory runtime, `simulate` and `test`.

#[cfg(feature = "cli")]
#[path = "../common/agreement.rs"]
mod agreement;
#[path = "../common/mod.rs"]
mod common;

mod calls;
mod clocks;
mod commands;
mod deadlines;
mod deploys;
#[cfg(feature = "cli")]
mod diff;
mod drawing;
mod invariants;
mod lifecycle;
mod queue;
mod script;
#[cfg(feature = "cli")]
mod simulate;
#[cfg(feature = "cli")]
mod suites;
mod upgrades;
