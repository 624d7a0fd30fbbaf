//! Each workload, in each subject's language, from `workloads.json`.
//!
//! After the first six come the commonest shapes of real Mendix projects: tests for `empty` and for
//! blank text, enumerations, joined text, `else if`, associations and defaults. In `vip-amsterdam`
//! the peers do the same as in UTC: they add 48 hours, and know nothing of clock changes.

#![cfg_attr(not(feature = "peers"), allow(dead_code))]

use std::sync::LazyLock;

use duetime::Schema;
use serde::Deserialize;

pub static SUITE: LazyLock<Suite> = LazyLock::new(|| {
    serde_json::from_str(include_str!("../../workloads.json")).expect("the workloads are sound")
});

#[derive(Deserialize)]
pub struct Suite {
    pub schema: Schema,
    pub workloads: Vec<Workload>,
}

#[derive(Deserialize)]
pub enum Answer {
    Boolean(bool),
    Number(f64),
    Text(String),
    Date(String),
}

#[derive(Deserialize)]
pub struct Workload {
    pub name: String,
    pub zone: String,
    pub answer: Answer,
    pub mendix: String,
    pub lua: String,
    pub datalogic: String,
    pub zen: String,
    pub cel: String,
    pub rhai: String,
}
