//! The command line: a file for each command, around shared input and output.

mod batch;
mod calendar;
mod check;
#[cfg(feature = "server")]
mod client;
mod compile;
mod completions;
#[cfg(feature = "server")]
mod copy;
mod diff;
mod eval;
mod excerpt;
mod input;
#[cfg(feature = "lsp")]
mod lsp;
mod next;
mod options;
mod output;
#[cfg(feature = "mendix")]
mod project;
#[cfg(feature = "mendix")]
mod schema;
#[cfg(feature = "server")]
mod serve;
mod simulate;
mod story;
mod sweep;
mod test;
#[cfg(feature = "server")]
mod timers;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::Zone;
use output::{Exit, Out, Outcome};

/// Says exactly when a workflow timer fires, and fires it.
#[derive(Parser)]
#[command(name = "duetime", max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    verb: Verb,
}

#[derive(Subcommand)]
enum Verb {
    Eval(eval::Args),
    Check(check::Args),
    Next(next::Args),
    Calendar(calendar::Args),
    Compile(compile::Args),
    Diff(diff::Args),
    Simulate(simulate::Args),
    Test(test::Args),
    #[cfg(feature = "server")]
    Serve(serve::Args),
    #[cfg(feature = "server")]
    Timers(timers::Args),
    #[cfg(feature = "server")]
    Copy(copy::Args),
    #[cfg(feature = "mendix")]
    Schema(schema::Args),
    #[cfg(feature = "lsp")]
    Lsp(lsp::Args),
    Completions(completions::Args),
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let version = format!("{} (time zones {})", env!("CARGO_PKG_VERSION"), Zone::data_release());
    let matches = Cli::command().version(&*version.leak()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|usage| usage.exit());
    let mut out = Out::stdout();
    let outcome = run(cli.verb, &mut out);
    let flushed = out.flush().map_err(Exit::Output);
    match outcome.and(flushed) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Exit::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => {
            return ExitCode::SUCCESS;
        }
        Err(Exit::Output(error)) => output::error(&format!("cannot write the output: {error}")),
        Err(Exit::Input(message)) => output::error(&message),
        Err(Exit::Shown) => {}
    }
    ExitCode::FAILURE
}

fn run(verb: Verb, out: &mut Out) -> Outcome {
    match verb {
        Verb::Eval(args) => eval::run(&args, out),
        Verb::Check(args) => check::run(&args, out),
        Verb::Next(args) => next::run(&args, out),
        Verb::Calendar(args) => calendar::run(&args, out),
        Verb::Compile(args) => compile::run(&args, out),
        Verb::Diff(args) => diff::run(&args, out),
        Verb::Simulate(args) => simulate::run(&args, out),
        Verb::Test(args) => test::run(&args, out),
        #[cfg(feature = "server")]
        Verb::Serve(args) => serve::run(&args, out),
        #[cfg(feature = "server")]
        Verb::Timers(args) => timers::run(&args, out),
        #[cfg(feature = "server")]
        Verb::Copy(args) => copy::run(&args, out),
        #[cfg(feature = "mendix")]
        Verb::Schema(args) => schema::run(&args, out),
        #[cfg(feature = "lsp")]
        Verb::Lsp(args) => lsp::run(&args, out),
        Verb::Completions(args) => completions::run(&args, Cli::command(), out),
    }
}
