//! Timing on a machine that has other things to do.

use std::hint::black_box;
use std::time::{Duration, Instant};

const BATCH: Duration = Duration::from_millis(1);
const BATCHES: usize = 60;

/// How long `work` takes once.
pub fn once<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (work(), start.elapsed())
}

/// Nanoseconds for a call, dropping its result included: the best of many short batches.
pub fn best_ns<T>(mut call: impl FnMut() -> T) -> f64 {
    let mut batch = |calls: u32| once(|| (0..calls).for_each(|_| _ = black_box(&call()))).1;
    let mut calls = 1;
    while batch(calls).min(batch(calls)) < BATCH {
        calls *= 2;
    }
    let best = (0..BATCHES).map(|_| batch(calls)).min().unwrap_or_default();
    best.as_nanos() as f64 / f64::from(calls)
}
