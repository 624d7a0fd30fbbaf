//! `duetime check` on a Mendix project.

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::check::Findings;
use super::input;
use super::output::{Outcome, counted};
use crate::import::Environment;
use crate::import::mendix::{Checked, Finding, Marketplace, Place, Project};

pub(super) fn check(
    path: &Path,
    environment: &Environment,
    skip_marketplace: bool,
    findings: &mut Findings<'_>,
) -> Outcome {
    let (file, engine) = (input::name(path), &environment.engine);
    findings.add_within(&file, (&file, &()), "", environment.error.iter().cloned().collect())?;
    let mut progress = Progress::new();
    let project = match Project::open(path, engine.limits()) {
        Ok(project) => project,
        Err(cause) => return findings.unreadable(path, &cause),
    };
    project.damage().iter().try_for_each(|damage| report(&file, damage.clone(), findings))?;
    let marketplace = if skip_marketplace { Marketplace::Skip } else { Marketplace::Check };
    let units = project.check(engine, marketplace);
    let (all, mut total) = (units.len(), Checked::default());
    for (done, checked) in units.enumerate() {
        total.documents += checked.documents;
        total.expressions += checked.expressions;
        total.untyped += checked.untyped;
        total.unreached += checked.unreached;
        for mut finding in checked.findings {
            environment.levels.apply(&mut finding.diagnostics);
            progress.clear();
            report(&file, finding, findings)?;
        }
        if progress.is_due() {
            findings.flush()?;
            progress.show(done + 1, all);
        }
    }
    progress.clear();
    let skipped = project.marketplace_modules().filter(|_| skip_marketplace).count();
    findings.remark(&format!("{file}: {}", summary(&total, skipped)))
}

fn report(file: &str, finding: Finding, findings: &mut Findings<'_>) -> Outcome {
    #[derive(Serialize)]
    struct InProject<'a> {
        #[serde(flatten)]
        place: &'a Place,
        expression: &'a str,
    }
    let Finding { place, expression, diagnostics, .. } = finding;
    let heading =
        if place.document.is_some() { format!("{file} > {place}") } else { file.to_owned() };
    let keys = InProject { place: &place, expression: &expression };
    findings.add_within(file, (&heading, &keys), &expression, diagnostics)
}

fn summary(total: &Checked, skipped_modules: usize) -> String {
    let mut summary = format!(
        "checked {} in {}; {} could not be fully typed",
        counted(total.expressions, "expression"),
        counted(total.documents, "document"),
        total.untyped
    );
    if total.unreached > 0 {
        summary +=
            &format!("; skipped {} that no path reaches", counted(total.unreached, "element"));
    }
    if skipped_modules > 0 {
        summary += &format!("; skipped {}", counted(skipped_modules, "Marketplace module"));
    }
    summary
}

/// A counter on standard error, if that is a terminal and the run is long enough to need one.
struct Progress {
    due: Option<Instant>,
    /// Characters on the screen.
    shown: usize,
}

impl Progress {
    const PAUSE: Duration = Duration::from_millis(200);

    fn new() -> Self {
        Self { due: io::stderr().is_terminal().then(|| Instant::now() + Self::PAUSE), shown: 0 }
    }

    fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    // A counter that cannot be written is no reason to stop.
    fn show(&mut self, done: usize, all: usize) {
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
