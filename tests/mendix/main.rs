//! Mendix projects, which these tests build themselves.

#![cfg(all(feature = "cli", feature = "mendix"))]

#[path = "../common/agreement.rs"]
mod agreement;
#[path = "../common/mod.rs"]
mod common;

mod check;
mod conflicts;
mod damage;
mod model;
mod package;
mod pages;
mod scheduled;
mod schema;
mod typing;
mod workflows;
