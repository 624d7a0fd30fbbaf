//! duetime beside its peers, in one run. docs/performance.md has the method and the figures.

mod command;
mod commands;
mod durable;
mod evaluators;
mod functions;
mod report;
mod timers;
mod timing;

use clap::{Parser, ValueEnum};

use evaluators::Task;
use report::Report;

#[derive(Parser)]
struct Args {
    /// What to time
    #[arg(value_enum, default_value = "eval")]
    group: Group,
    /// Print a line of `{"workload","subject","ns"}` for each figure, instead of the table
    #[arg(long)]
    json: bool,
    /// Time only the workloads whose name holds this
    #[arg(long, default_value = "")]
    only: String,
}

#[derive(Clone, Copy, ValueEnum)]
enum Group {
    /// A compiled expression against a context that is already built
    Eval,
    /// From JSON text and from a serde struct to the result
    Context,
    /// From source text to something that can run
    Compile,
    /// The timer queue, and the in-memory runtime
    Timers,
    /// The server on SQLite and on PostgreSQL
    Durable,
    /// Each family of functions, schedules and working time
    Functions,
    /// The command, on small and on large inputs
    Commands,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let mut report = Report::new(args.json, args.only);
    match args.group {
        Group::Eval => evaluators::run(&[Task::Eval], &mut report),
        Group::Context => evaluators::run(&[Task::FromJson, Task::FromStruct], &mut report),
        Group::Compile => evaluators::run(&[Task::Compile], &mut report),
        Group::Timers => timers::run(&mut report),
        Group::Durable => durable::run(&mut report),
        Group::Functions => functions::run(&mut report),
        Group::Commands => commands::run(&mut report),
    }?;
    report.finish();
    Ok(())
}
