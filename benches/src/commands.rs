//! The command as a whole, on an input and on one ten times as large. Figures are for each item.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use duetime::Instant;
use serde_json::json;

use crate::report::{OURS, Report};
use crate::timing::once;

struct Workload {
    name: &'static str,
    args: &'static [&'static str],
    items: usize,
    /// Writes the files for that many items. `input` is standard input too.
    write: fn(&Path, usize) -> std::io::Result<()>,
}

const TIMERS: &str = "workflow = 'Review'
timers.remind = { attached_to = 'review', after = '1 hour', repeat = { every = '1 hour', max = 2 }, until = '$Claim/Paid' }
timers.escalate = { attached_to = 'review', at = 'addDays([%CurrentDateTime%], 2)', interrupting = true }
";

const WORKLOADS: [Workload; 7] = [
    Workload {
        name: "eval --batch, a line",
        args: &["eval", "--batch"],
        items: 10_000,
        write: |folder, count| {
            lines(
                folder,
                count,
                |n| json!({"id": n, "expr": format!("addDays($Order/Due, {n})"), "context": {"Order": {"Due": "2027-01-15"}}}),
            )
        },
    },
    Workload {
        name: "eval --each, a line",
        args: &[
            "eval",
            "round($Order/Price * $Order/Quantity * 1.21, 2)",
            "--each",
            "input",
            "--json",
        ],
        items: 100_000,
        write: |folder, count| {
            lines(
                folder,
                count,
                |n| json!({"Order": {"Number": n, "Price": 19.99, "Quantity": n % 7, "Country": "NL"}}),
            )
        },
    },
    Workload {
        name: "check --batch, a line",
        args: &["check", "--batch"],
        items: 10_000,
        write: |folder, count| {
            lines(
                folder,
                count,
                |n| json!({"expr": format!("$a/Name != empty and trim($a/Name) != '{n}'")}),
            )
        },
    },
    Workload {
        name: "next --batch, a line",
        args: &["next", "--batch"],
        items: 10_000,
        write: |folder, count| {
            lines(
                folder,
                count,
                |n| json!({"timer": format!("R3/P{}D", n % 90 + 1), "from": "2027-01-15T10:00Z", "zone": "Europe/Amsterdam"}),
            )
        },
    },
    Workload {
        name: "check on a folder, a file",
        args: &["check", "."],
        items: 500,
        write: |folder, count| {
            (0..count).try_for_each(|n| fs::write(folder.join(format!("{n}.timers.toml")), TIMERS))
        },
    },
    Workload {
        name: "simulate --json, an instance",
        args: &["simulate", "review.toml", "input", "--json"],
        items: 10_000,
        write: scenario,
    },
    Workload {
        name: "simulate, an instance",
        args: &["simulate", "review.toml", "input"],
        items: 10_000,
        write: scenario,
    },
];

fn lines(
    folder: &Path,
    count: usize,
    line: impl Fn(usize) -> serde_json::Value,
) -> std::io::Result<()> {
    fs::write(
        folder.join("input"),
        (0..count).map(|n| format!("{}\n", line(n))).collect::<String>(),
    )
}

/// Each instance starts, enters the review, is reminded twice and is escalated.
fn scenario(folder: &Path, instances: usize) -> std::io::Result<()> {
    fs::write(folder.join("review.toml"), TIMERS)?;
    lines(folder, 2 * instances + 1, |n| {
        let (at, instance) =
            (Instant(1_800_000_000_000 + n as i64 * 1_000), format!("claim-{}", n / 2));
        match n % 2 {
            _ if n == 2 * instances => json!({"at": "2028-01-01", "do": "advance"}),
            0 => {
                json!({"at": at, "do": "start", "instance": instance, "context": {"Claim": {"Paid": false}}})
            }
            _ => json!({"at": at, "do": "enter", "instance": instance, "activity": "review"}),
        }
    })
}

pub fn run(report: &mut Report) -> Result<()> {
    let binary = crate::command::binary()?;
    let best_ns = |args: &[&str], folder: &Path, rounds: usize| -> Result<f64> {
        let mut best = f64::MAX;
        for _ in 0..rounds {
            let input = File::open(folder.join("input")).map_or(Stdio::null(), Stdio::from);
            let mut command = Command::new(&binary);
            command.args(args).current_dir(folder).stdin(input).stdout(Stdio::null());
            let (status, time) = once(|| command.status());
            ensure!(status?.success(), "`duetime {}` failed", args.join(" "));
            best = best.min(time.as_nanos() as f64);
        }
        Ok(best)
    };
    if report.wants("start-up") {
        let args = ["eval", "addDays([%CurrentDateTime%], 1)", "--zone", "Europe/Amsterdam"];
        report.ns("start-up and one eval", OURS, best_ns(&args, tempfile::tempdir()?.path(), 50)?);
    }
    for workload in &WORKLOADS {
        for (subject, items) in
            [(OURS, workload.items), ("duetime, ten times the input", 10 * workload.items)]
        {
            if report.wants(workload.name) {
                let folder = tempfile::tempdir()?;
                (workload.write)(folder.path(), items)?;
                report.ns(
                    workload.name,
                    subject,
                    best_ns(workload.args, folder.path(), 3)? / items as f64,
                );
            }
        }
    }
    Ok(())
}
