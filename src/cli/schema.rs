//! `duetime schema`: prints a Mendix project's schema.

use std::io::{self, Write};
use std::path::PathBuf;

use super::input;
use super::output::{Exit, Out, Outcome};
use crate::Limits;
use crate::import::mendix::Project;

/// Print a Mendix project's entities, enumerations and constants' types as a schema
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime schema App.mpr > app.schema.toml
  duetime schema App.mpr --json")]
pub(super) struct Args {
    /// An `.mpr` of Mendix 9 or later. It is only read, and no constant's value is printed
    project: PathBuf,
    /// Print JSON rather than TOML
    #[arg(long)]
    json: bool,
    /// Print the workflows' timers too, as a text that a server takes as a deployment's `source`
    #[arg(long, conflicts_with = "json")]
    with_workflows: bool,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let fault = |cause: io::Error| input::fault(&args.project, cause);
    let project = Project::open(&args.project, &Limits::DEFAULT).map_err(fault)?;
    if args.with_workflows {
        out.write_all(project.outline().map_err(fault)?.as_bytes())?;
    } else {
        let alone = || input::fault(&args.project, "a loose unit has no schema; name its `.mpr`");
        let schema = project.spelled_out_schema().ok_or_else(alone)?;
        if args.json {
            out.json(&schema)?;
        } else {
            out.write_all(toml::to_string(&schema).map_err(io::Error::other)?.as_bytes())?;
        }
    }
    for damage in project.damage() {
        Out::stderr().diagnostics(&input::name(&args.project), "", &damage.diagnostics)?;
    }
    if project.damage().is_empty() { Ok(()) } else { Err(Exit::Shown) }
}
