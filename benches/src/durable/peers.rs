//! APScheduler on SQLite, and a plain PostgreSQL table driven by pgbench.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

const REQUIREMENTS: [&str; 2] = ["APScheduler==3.11.4", "SQLAlchemy==2.1.10"];

const TABLE: &str = "
    CREATE TABLE timers (id uuid PRIMARY KEY, due timestamptz NOT NULL, payload text NOT NULL);
    CREATE INDEX ON timers (due)";
const ADD: &str = "INSERT INTO timers VALUES (gen_random_uuid(), now(), repeat('x', 100));";
/// One statement, so one round trip. `\gset` fails the run if it finds no row.
const FIRE: &str = r"DELETE FROM timers WHERE id =
    (SELECT id FROM timers WHERE due <= now() ORDER BY due LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING payload \gset";

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output().with_context(|| program.clone())?;
    ensure!(output.status.success(), "{program} failed");
    Ok(String::from_utf8(output.stdout)?)
}

/// The Python of a virtual environment in `target`, which is set up at the first run.
fn python() -> Result<PathBuf> {
    let environment = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/python");
    let (python, marker) =
        (environment.join("bin/python"), environment.join(REQUIREMENTS.join(" ")));
    if !marker.exists() {
        output(Command::new("python3").args(["-m", "venv"]).arg(&environment))?;
        output(Command::new(&python).args(["-m", "pip", "install", "--quiet"]).args(REQUIREMENTS))?;
        std::fs::write(marker, "")?;
    }
    Ok(python)
}

fn apscheduler(args: &[&str]) -> Result<f64> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/durable/apscheduler_peer.py");
    Ok(output(Command::new(python()?).arg(script).args(args))?.trim().parse()?)
}

/// Nanoseconds to add a job and to fire it.
pub fn apscheduler_life() -> Result<f64> {
    apscheduler(&["life", "2000"])
}

/// The 99th percentile of the delay in milliseconds, with all jobs added beforehand.
pub fn apscheduler_delay(rate: usize, seconds: usize) -> Result<f64> {
    apscheduler(&["delay", &(rate * seconds).to_string(), &rate.to_string()])
}

fn psql(url: &str, sql: &str) -> Result<()> {
    output(Command::new("psql").args(["--quiet", "--command", sql, url])).map(drop)
}

/// Gives `work` the URL of an empty schema.
pub fn in_schema<T>(url: &str, work: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let name = format!("bench{}", fastrand::u64(..));
    psql(url, &format!("CREATE SCHEMA {name}"))?;
    let joint = if url.contains('?') { '&' } else { '?' };
    let outcome = work(&format!("{url}{joint}options=-csearch_path%3D{name}"));
    psql(url, &format!("SET client_min_messages = warning; DROP SCHEMA {name} CASCADE"))?;
    outcome
}

/// Nanoseconds to add a row and to take it, each step with as many clients as suit it best.
pub fn plain_table_life(url: &str) -> Result<f64> {
    const ROWS: usize = 4_000;
    let folder = tempfile::tempdir()?;
    let mut best = [f64::INFINITY; 2];
    for clients in [1, 4, 16] {
        in_schema(url, |url| {
            psql(url, TABLE)?;
            for (sql, best) in [ADD, FIRE].into_iter().zip(&mut best) {
                let script = folder.path().join("script.sql");
                std::fs::write(&script, sql)?;
                let mut pgbench = Command::new("pgbench");
                pgbench.args([
                    "--no-vacuum",
                    "--protocol=prepared",
                    &format!("--client={clients}"),
                ]);
                pgbench.arg(format!("--transactions={}", ROWS / clients));
                let said = output(pgbench.arg("--file").arg(script).arg(url))?;
                let rate = said.split("tps = ").nth(1).and_then(|rest| rest.split(' ').next());
                *best = best.min(1e9 / rate.context("pgbench gave no rate")?.parse::<f64>()?);
                psql(url, "ANALYZE timers")?;
            }
            Ok(())
        })?;
    }
    Ok(best.iter().sum())
}
