//! Checks a Mendix project, without what its team leaves out.

use std::path::Path;

use super::findings::{CheckedFile, InProject, Passage};
use crate::import::Environment;
use crate::import::mendix::{CheckedUnit, Finding, Marketplace, Place, Project};

#[derive(Clone, Copy)]
pub(crate) struct ProjectOptions {
    pub skip_marketplace: bool,
    pub list_untyped: bool,
}

/// How much was checked.
pub(crate) struct ProjectTotals {
    pub total: CheckedUnit,
    pub skipped_modules: usize,
}

/// `progress` is told how many units are done, and how many there are.
pub(crate) fn check(
    (path, name): (&Path, String),
    environment: &Environment,
    options: ProjectOptions,
    mut progress: impl FnMut(usize, usize),
) -> (CheckedFile, Option<ProjectTotals>) {
    let project = match Project::open(path, environment.engine.limits()) {
        Ok(project) => project,
        Err(cause) => return (CheckedFile::unreadable(name, &cause), None),
    };
    let mut file = CheckedFile { name, ..CheckedFile::default() };
    let diagnostics = environment.error.iter().cloned().collect();
    file.add(Passage { diagnostics, ..Passage::default() });
    project.damage().iter().for_each(|damage| file.add(passage(damage.clone())));

    let marketplace = if options.skip_marketplace { Marketplace::Skip } else { Marketplace::Check };
    let units =
        project.check_without(&environment.engine, marketplace, environment.exclusions.clone());
    let (all, mut total) = (units.len(), CheckedUnit::default());
    for (done, checked) in units.enumerate() {
        total.documents += checked.documents;
        total.expressions += checked.expressions;
        total.untyped += checked.untyped;
        total.unreached += checked.unreached;
        total.left_out += checked.left_out;
        for mut finding in checked.findings {
            environment.levels.apply(&mut finding.diagnostics);
            file.add(passage(finding));
        }
        // A list that was asked for is neither hidden nor denied.
        for finding in checked.untyped_findings.into_iter().filter(|_| options.list_untyped) {
            file.add(passage(finding));
        }
        progress(done + 1, all);
    }
    let skipped_modules =
        project.marketplace_modules().filter(|_| options.skip_marketplace).count();
    (file, Some(ProjectTotals { total, skipped_modules }))
}

fn passage(Finding { place, expression, diagnostics, element }: Finding) -> Passage {
    let shown = if place.document.is_some() { place.to_string() } else { String::new() };
    let Place { module, document, activity, property } = place;
    let names = ["module", "document", "activity", "property", "expression"];
    let keys =
        names.into_iter().zip([module, document, activity, property, Some(expression.clone())]);
    let in_project = Some(InProject { place: shown, keys: keys.collect(), element });
    Passage { text: expression, diagnostics, in_project }
}
