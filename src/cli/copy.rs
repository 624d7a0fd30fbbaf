//! `duetime copy`.

use std::io::Write;

use super::output::{Exit, Out, Outcome, counted};
use crate::store::Store;

/// Copy a stopped store into an empty one, as from SQLite to PostgreSQL
#[derive(clap::Args)]
#[command(after_help = "\
Stop every server on FROM first, and start none on it afterwards, or its timers fire twice.

Examples:
  duetime copy duetime.db postgres://duetime@db/timers
  duetime copy postgres://duetime@db/timers duetime.db")]
pub(super) struct Args {
    /// A SQLite file or a postgres:// URL
    from: String,
    /// The same, for a store that is empty or does not exist yet
    to: String,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let copied = Store::copy(&args.from, &args.to);
    let (instances, events) = copied.map_err(|cause| Exit::Input(cause.to_string()))?;
    let (instances, events) =
        (counted(instances as usize, "instance"), counted(events as usize, "event"));
    Ok(writeln!(out, "copied {instances} and {events}")?)
}
