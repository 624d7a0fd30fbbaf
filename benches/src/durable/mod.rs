//! How late the server's timers are, and what a million of them cost. `benches/queues` has its rate.

mod server;

use std::path::Path;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use chrono::{DateTime, TimeDelta, Utc};

use self::server::{Client, Server};
use crate::report::{OURS, Report};

const TIMERS: &str = r#"
workflow = "Bench"
schema.variables.Due = "DateTime"
timers.ring = { kind = "event-subprocess", at = "$Due" }
"#;

const BATCH: usize = 1_000;
/// Timers a second, and for how many seconds, where the delay is measured.
const RATE: usize = 5_000;
const SECONDS: usize = 4;

pub fn run(report: &mut Report) -> Result<()> {
    let binary = crate::command::binary()?;
    let folder = tempfile::tempdir()?;
    let sqlite = |name: &str| folder.path().join(name).display().to_string();
    let fresh = |store: &str| {
        let server = Server::start(&binary, store)?;
        server.client()?.deploy(TIMERS)?;
        anyhow::Ok(server)
    };

    let workload = "p99 delay at 5,000/s";
    if report.wants(workload) {
        report.record(workload, OURS, "ms", p99_delay(&fresh(&sqlite("delay"))?, || Ok(()))?);
        match std::env::var("DUETIME_TEST_POSTGRES") {
            Ok(url) => {
                let delay = p99_delay(&fresh(&url)?, || Ok(()))?;
                report.record(workload, "duetime on PostgreSQL", "ms", delay);
            }
            Err(_) => eprintln!("skipped PostgreSQL: run this through .ci/postgres"),
        }
    }
    if report.wants("million") {
        million(report, fresh(&sqlite("million"))?, &binary, &sqlite("million"))?;
    }
    Ok(())
}

/// A request that starts an instance for each due time.
fn starts(dues: impl Iterator<Item = DateTime<Utc>>) -> String {
    let start = |due: DateTime<Utc>| {
        let (id, due) = (fastrand::u128(..), duetime::Instant::from(due));
        format!(
            r#"{{"do":"start","instance":"{id:032x}","context":{{"Due":"{due}","Note":"{id:055}"}}}}"#
        )
    };
    format!("[{}]", dues.map(start).collect::<Vec<_>>().join(","))
}

/// Claims and acknowledges this many firings, and gives how late each reached the worker.
fn work(client: &mut Client, timers: usize) -> Result<Vec<TimeDelta>> {
    let mut delays = Vec::with_capacity(timers);
    while delays.len() < timers {
        let (events, now) = (client.claim(BATCH)?, Utc::now());
        ensure!(!events.is_empty(), "{} timers never fired", timers - delays.len());
        delays.extend(events.iter().map(|event| now - DateTime::from(event.due)));
        client.ack(&events)?;
    }
    ensure!(delays.len() == timers, "too many timers fired");
    ensure!(delays.iter().all(|delay| *delay >= TimeDelta::zero()), "a timer fired early");
    Ok(delays)
}

/// Milliseconds from the due time until a worker has the event, while as many new timers keep
/// coming. `meanwhile` is called as the first one is due.
fn p99_delay(server: &Server, meanwhile: impl FnOnce() -> Result<()>) -> Result<f64> {
    const AHEAD: Duration = Duration::from_secs(1);
    const PER_REQUEST: usize = 50;
    let begin = Utc::now();
    let moment = |timer: usize| begin + Duration::from_secs(timer as u64) / RATE as u32;
    let mut delays = thread::scope(|scope| {
        let worker = scope.spawn(|| work(&mut server.client()?, RATE * SECONDS));
        let host = scope.spawn(|| {
            let mut client = server.client()?;
            (0..RATE * SECONDS).step_by(PER_REQUEST).try_for_each(|first| {
                sleep_until(moment(first));
                let dues = (first..first + PER_REQUEST).map(|timer| moment(timer) + AHEAD);
                client.call("POST /commands", &starts(dues)).map(drop)
            })
        });
        sleep_until(begin + AHEAD);
        meanwhile()?;
        host.join().expect("the host panicked")?;
        worker.join().expect("the worker panicked")
    })?;
    delays.sort_unstable();
    Ok(delays[delays.len() * 99 / 100].as_seconds_f64() * 1e3)
}

/// A server with 1,000,000 waiting timers: a start after `kill -9`, and a deploy over them all.
fn million(report: &mut Report, server: Server, binary: &Path, store: &str) -> Result<()> {
    let mut client = server.client()?;
    let later = Utc::now() + TimeDelta::days(14);
    for _ in 0..100 {
        client.call("POST /commands", &starts(std::iter::repeat_n(later, 10_000)))?;
    }
    drop(server);

    let begin = Instant::now();
    let server = Server::start(binary, store)?;
    let mut client = server.client()?;
    client.call("GET /metrics", "")?;
    report.record("million: ready", OURS, "ms", begin.elapsed().as_secs_f64() * 1e3);

    let mut deployed = begin;
    let delay = p99_delay(&server, || {
        deployed = Instant::now();
        client.deploy(&format!(
            "{TIMERS}timers.added = {{ kind = 'event-subprocess', after = 'P9D' }}"
        ))
    })?;
    report.record("million: p99 delay in a deploy", OURS, "ms", delay);
    while !client.call("GET /metrics", "")?.contains("duetime_migrating 0") {
        thread::sleep(Duration::from_millis(100));
    }
    report.record("million: all migrated", OURS, "ms", deployed.elapsed().as_secs_f64() * 1e3);
    Ok(())
}

fn sleep_until(moment: DateTime<Utc>) {
    thread::sleep((moment - Utc::now()).to_std().unwrap_or_default());
}
