//! What editors are told: by the `ide` module, and by the real `duetime lsp` over the protocol.

#![cfg(all(feature = "cli", feature = "lsp"))]

#[path = "../common/mod.rs"]
mod common;
#[cfg(feature = "mendix")]
#[path = "../mendix/model.rs"]
#[allow(dead_code, reason = "only its sample project is needed")]
mod model;

mod client;
mod completion;
mod firings;
mod fixture;
mod half_typed;
mod json_schema;
mod project;
mod protocol;
mod reading;
mod scenarios;
mod schemas;
mod session;
