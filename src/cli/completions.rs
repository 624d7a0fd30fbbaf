//! `duetime completions`.

use std::io::Write;

use super::output::{Out, Outcome};

const EXAMPLES: &str = "Examples:
  duetime completions bash > ~/.local/share/bash-completion/completions/duetime
  duetime completions fish > ~/.config/fish/completions/duetime.fish";

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The shell to complete for
    shell: clap_complete::Shell,
}

pub(super) fn run(args: &Args, mut command: clap::Command, out: &mut Out) -> Outcome {
    // clap_complete panics if a write fails, so it gets a buffer that cannot.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "duetime", &mut script);
    Ok(out.write_all(&script)?)
}
