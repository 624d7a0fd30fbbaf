//! The state machine, the in-memory runtime, `simulate` and `test`.

#![cfg(feature = "cli")]

#[path = "../common/mod.rs"]
mod common;

mod clocks;
mod commands;
mod deadlines;
mod deploys;
mod invariants;
mod lifecycle;
mod queue;
mod script;
mod simulate;
mod suites;
mod upgrades;
