//! Checks the expressions of a project's documents.

mod actions;
mod callees;
mod checker;
mod flow;
mod properties;
mod workflow;

use super::contents::{Contents, ModelUnit, UnitKind};
use super::finding::{Checked, Place};
use crate::expr::eval::Engine;
use callees::Callees;
use checker::DocumentChecker;

/// Checks one of `units` at each step.
pub(super) fn units(
    contents: &Contents,
    units: Vec<&ModelUnit>,
    engine: Engine,
) -> impl ExactSizeIterator<Item = Checked> {
    let callees = Callees::read(contents);
    units.into_iter().map(move |unit| {
        let mut findings = Vec::new();
        let checked = contents.read(unit, &mut findings, |root| {
            let module = unit.module.as_ref().map(|module| module.name.to_string());
            let document = Some(root.text("Name").to_owned());
            let place = Place { module, document, ..Place::default() };
            let mut checker = DocumentChecker::new(&engine, &callees, place);
            match unit.kind {
                UnitKind::Flow => flow::check(root, &mut checker),
                UnitKind::Workflow => workflow::check(root, &mut checker),
                // A code action has no expressions, but it can be damaged.
                _ => return Checked::default(),
            }
            checker.checked
        });
        checked.unwrap_or(Checked { findings, ..Checked::default() })
    })
}
