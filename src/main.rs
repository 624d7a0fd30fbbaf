//! The `duetime` command.

#![warn(clippy::expect_used, clippy::panic, clippy::todo, clippy::unwrap_used)]

mod cli;

fn main() -> std::process::ExitCode {
    cli::main()
}
