//! `duetime serve`.

use super::{Failure, Out, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: &Args, _: &mut Out) -> Outcome {
    Err(Failure::Input("`serve` is not built yet".to_owned()))
}
