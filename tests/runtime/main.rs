//! The state machine, the in-memory runtime, `simulate` and `test`.

#![cfg(feature = "cli")]

#[path = "../common/agreement.rs"]
mod agreement;
#[path = "../common/mod.rs"]
mod common;

mod clocks;
mod commands;
mod deadlines;
mod deploys;
mod diff;
mod invariants;
mod lifecycle;
mod queue;
mod script;
mod simulate;
mod suites;
mod upgrades;
