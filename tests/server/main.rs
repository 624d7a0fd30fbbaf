//! The stores, `duetime serve` and `duetime timers`.
//!
//! The tests that need PostgreSQL are ignored unless asked for. `.ci/postgres` sets up what they need:
//!
//! - `DUETIME_TEST_POSTGRES`: the URL of a database in which the tests may make schemas.
//! - `DUETIME_TEST_POSTGRES_RESTART`: a shell command that crashes and restarts that server.
//! - `DUETIME_TEST_FAKETIME`: the path of `libfaketimeMT.so.1`.
//! - `DUETIME_TEST_POSTGRES_TLS`: a folder with `ca.crt`, which signed the server's certificate
//!   for `localhost`, and `other.crt`, which did not.
//!   `client.crt` and `client.key` let in the user `client`.
//! - `DUETIME_TEST_POSTGRES_POOLER`: the address of a PgBouncer in transaction mode.
//!
//! `DUETIME_TEST_KILLS` says how often each kill test kills, and `DUETIME_TEST_BINARY` names
//! another build to serve with.

#![cfg(all(feature = "cli", feature = "server", feature = "postgres", unix))]

#[path = "../common/mod.rs"]
mod common;

mod access;
mod api;
mod calendars;
mod command_line;
mod connections;
#[macro_use]
mod contract;
mod costs;
mod disk;
mod files;
mod kills;
mod openapi;
mod operating;
mod outages;
mod places;
mod process;
mod same_times;
mod shared;

/// A workflow with a reminder and a deadline on one task.
const REVIEW: &str = r#"
workflow = "Review"
timers.remind = { attached_to = "review", after = "1 hour", repeat = { every = "1 hour" } }
timers.escalate = { attached_to = "review", after = "1 day", interrupting = true }
"#;

/// A workflow whose one timer is due when its context says.
const ALARM: &str = r#"
workflow = "Alarm"
timers.ring = { kind = "event-subprocess", after = "${wait}" }
"#;

fn start_alarm(instance: &str, wait: &str) -> serde_json::Value {
    serde_json::json!({
        "do": "start", "workflow": "Alarm", "instance": instance, "context": { "wait": wait },
    })
}

/// One key of each object in an array.
fn each(items: &serde_json::Value, key: &str) -> serde_json::Value {
    items.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
