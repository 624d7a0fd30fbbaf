//! `duetime check` on a Mendix project.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use super::input;
use super::output::counted;
use crate::api::report::CheckedFile;
use crate::api::report::project::{self, ProjectOptions, ProjectTotals};
use crate::import::Environment;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct ProjectArgs {
    /// In a Mendix project, leave out the modules that came from the Marketplace
    #[arg(long)]
    skip_marketplace: bool,
    /// In a Mendix project, also show each expression that could not be fully typed
    #[arg(long)]
    list_untyped: bool,
}

/// The project's diagnostics, and a line on how much of it was checked.
pub(super) fn check(
    path: &Path,
    environment: &Environment,
    args: &ProjectArgs,
) -> (CheckedFile, Option<String>) {
    let ProjectArgs { skip_marketplace, list_untyped } = *args;
    let (options, mut progress) =
        (ProjectOptions { skip_marketplace, list_untyped }, ProgressLine::new());
    let show = |done, all| progress.show(done, all);
    let (file, totals) = project::check((path, input::name(path)), environment, options, show);
    progress.clear();
    (file, totals.map(summary))
}

fn summary(ProjectTotals { total, skipped_modules }: ProjectTotals) -> String {
    let mut summary = format!(
        "checked {} in {}; {} could not be fully typed",
        counted(total.expressions, "expression"),
        counted(total.documents, "document"),
        total.untyped
    );
    let skipped = [
        (total.unreached, "element", " that no path reaches"),
        (skipped_modules, "Marketplace module", ""),
        (total.left_out, "document", " that duetime.toml excludes"),
    ];
    for (count, thing, why) in skipped.into_iter().filter(|(count, ..)| *count > 0) {
        summary += &format!("; skipped {}{why}", counted(count, thing));
    }
    summary
}

/// A counter on standard error, if that is a terminal and the run is long enough to need one.
struct ProgressLine {
    due: Option<Instant>,
    /// Characters on the screen.
    shown: usize,
}

impl ProgressLine {
    const PAUSE: Duration = Duration::from_millis(200);

    fn new() -> Self {
        Self { due: io::stderr().is_terminal().then(|| Instant::now() + Self::PAUSE), shown: 0 }
    }

    // A counter that cannot be written is no reason to stop.
    fn show(&mut self, done: usize, all: usize) {
        if self.due.is_none_or(|due| due > Instant::now()) {
            return;
        }
        let line = format!("checking {done} of {all}");
        let _ = write!(io::stderr(), "\r{line}");
        (self.due, self.shown) = (Some(Instant::now() + Self::PAUSE), line.len());
    }

    fn clear(&mut self) {
        if self.shown > 0 {
            let _ = write!(io::stderr(), "\r{}\r", " ".repeat(std::mem::take(&mut self.shown)));
        }
    }
}
