//! `duetime timers`.

use super::{Failure, Out, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &mut Out) -> Outcome {
    Err(Failure::Input("`timers` is not built yet".to_owned()))
}
