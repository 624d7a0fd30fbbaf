//! The timer queue and the in-memory runtime. Deadlines are uniform over an hour.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};
use duetime::import::Loader;
use duetime::runtime::{Command, EventKind, Queue, Runtime};
use duetime::time::HOUR;
use duetime::{Engine, Instant};
use tokio_util::time::DelayQueue;

use crate::report::{OURS, Report};
use crate::timing::once;

const START: Instant = Instant(1_800_000_000_000);
const INSTANCES: usize = 1_000_000;
const WORKFLOW: &str =
    "workflow = 'Wait'\ntimers.wait = { kind = 'event-subprocess', after = 'PT1H' }";

/// Milliseconds until each timer is due, and the half that is cancelled, in random order.
struct Plan {
    delays: Vec<u32>,
    cancelled: Vec<u32>,
}

type Cycle = fn(&Plan) -> Result<u64>;

pub fn run(report: &mut Report) -> Result<()> {
    // First, while the allocator has no freed memory to hand out again.
    if report.wants("runtime") {
        runtime(report)?;
    }
    for (name, count, rounds) in
        [("queue/1,000,000", 1_000_000, 5), ("queue/10,000,000", 10_000_000, 2)]
    {
        if report.wants(name) {
            queue(report, name, count, rounds)?;
        }
    }
    Ok(())
}

/// The time for each timer of the best round. Each round must fire `expected`.
fn best(
    rounds: usize,
    timers: usize,
    expected: u64,
    mut round: impl FnMut() -> Result<u64>,
) -> Result<f64> {
    let mut best = Duration::MAX;
    for _ in 0..rounds {
        let (fired, time) = once(&mut round);
        ensure!(fired? == expected, "the wrong timers fired");
        best = best.min(time);
    }
    Ok(best.as_nanos() as f64 / timers as f64)
}

/// Schedule all, cancel half, fire the rest. Each subject gives the sum of what it fired.
fn queue(report: &mut Report, name: &str, count: u32, rounds: usize) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(1);
    let mut order: Vec<u32> = (0..count).collect();
    random.shuffle(&mut order);
    let expected = order.drain(order.len() / 2..).map(u64::from).sum();
    let plan = Plan {
        delays: (0..count).map(|_| random.u32(1..=HOUR as u32)).collect(),
        cancelled: order,
    };
    let subjects: [(&str, Cycle); 3] =
        [(OURS, our_queue), ("DelayQueue", delay_queue), ("BinaryHeap", binary_heap)];
    for (subject, cycle) in subjects {
        report.ns(name, subject, best(rounds, count as usize, expected, || cycle(&plan))?);
    }
    Ok(())
}

fn our_queue(plan: &Plan) -> Result<u64> {
    let mut queue = Queue::new();
    let keys: Vec<_> = (0_u64..)
        .zip(&plan.delays)
        .map(|(id, &delay)| queue.schedule(Instant(START.0 + i64::from(delay)), id))
        .collect();
    for &id in &plan.cancelled {
        queue.cancel(keys[id as usize]);
    }
    Ok(std::iter::from_fn(|| queue.pop(Instant(START.0 + HOUR))).map(|(_, id)| id).sum())
}

/// With a flag for each cancelled timer, as a heap cannot remove one.
fn binary_heap(plan: &Plan) -> Result<u64> {
    let (mut heap, mut is_cancelled) = (BinaryHeap::new(), Vec::new());
    for (id, &delay) in (0_u64..).zip(&plan.delays) {
        heap.push(Reverse((START.0 + i64::from(delay), id)));
        is_cancelled.push(false);
    }
    for &id in &plan.cancelled {
        is_cancelled[id as usize] = true;
    }
    Ok(std::iter::from_fn(|| heap.pop())
        .map(|Reverse((_, id))| id)
        .filter(|&id| !is_cancelled[id as usize])
        .sum())
}

/// Fills a `DelayQueue`, moves tokio's paused clock past every deadline, and drains it.
fn with_delay_queue<T, S>(
    fill: impl FnOnce(&mut DelayQueue<T>, tokio::time::Instant) -> S,
    mut fire: impl FnMut(&mut S, T) -> u64,
) -> Result<u64> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build()?;
    Ok(runtime.block_on(tokio::task::unconstrained(async {
        let mut queue = DelayQueue::new();
        let mut state = fill(&mut queue, tokio::time::Instant::now());
        tokio::time::advance(Duration::from_secs(3 * 3600)).await;
        let mut sum = 0;
        while !queue.is_empty() {
            match queue.poll_expired(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(Some(expired)) => sum += fire(&mut state, expired.into_inner()),
                _ => tokio::task::yield_now().await,
            }
        }
        sum
    })))
}

fn delay_queue(plan: &Plan) -> Result<u64> {
    let fill = |queue: &mut DelayQueue<u64>, start| {
        let keys: Vec<_> = (0..)
            .zip(&plan.delays)
            .map(|(id, &delay)| queue.insert_at(id, start + Duration::from_millis(delay.into())))
            .collect();
        for &id in &plan.cancelled {
            queue.remove(&keys[id as usize]);
        }
    };
    with_delay_queue(fill, |(), id| id)
}

/// Instances start through an hour, each with a timer of an hour, and then all fire by their ids.
fn runtime(report: &mut Report) -> Result<()> {
    let ids: Vec<String> = (0..INSTANCES).map(|number| format!("order-{number}")).collect();
    let started = |number: usize| number as i64 * HOUR / INSTANCES as i64;
    let expected = ids.iter().map(|id| id.len() as u64).sum();
    let start_all = || -> Result<Runtime> {
        let mut runtime = Runtime::new();
        for workflow in Loader::new(&Engine::default()).text(WORKFLOW).into_workflows()? {
            runtime.deploy(workflow, START, |_| {});
        }
        for (number, id) in ids.iter().enumerate() {
            runtime.apply(
                &Command::start(id.as_str()),
                Instant(START.0 + started(number)),
                |_| {},
            )?;
        }
        Ok(runtime)
    };
    let resident = || {
        memory_stats::memory_stats()
            .map(|memory| memory.physical_mem)
            .context("memory cannot be measured here")
    };
    let (before, waiting) = (resident()?, start_all()?);
    report.record(
        "runtime/waiting instance",
        OURS,
        "bytes",
        (resident()? - before) as f64 / INSTANCES as f64,
    );
    drop(waiting);

    let ours = || {
        let mut fired = 0;
        start_all()?.advance(Instant(START.0 + 2 * HOUR), |event| {
            if let (EventKind::Fired { .. }, Some(id)) = (&event.kind, event.instance) {
                fired += id.len() as u64;
            }
        });
        Ok(fired)
    };
    let theirs = || {
        let fill = |queue: &mut DelayQueue<String>, start| {
            let mut keys = HashMap::new();
            for (number, id) in ids.iter().enumerate() {
                keys.insert(
                    id.clone(),
                    queue.insert_at(
                        id.clone(),
                        start + Duration::from_millis((started(number) + HOUR) as u64),
                    ),
                );
            }
            keys
        };
        with_delay_queue(fill, |keys, id| keys.remove(&id).map_or(0, |_| id.len() as u64))
    };
    report.ns("runtime/start to fired", OURS, best(5, INSTANCES, expected, ours)?);
    report.ns("runtime/start to fired", "DelayQueue", best(5, INSTANCES, expected, theirs)?);
    Ok(())
}
