//! Checks the expressions of a project's documents.

mod actions;
mod callees;
mod checker;
mod flow;
mod page;
mod properties;
mod scope;
mod workflow;

use super::contents::{Contents, ModelUnit, UnitKind};
use super::finding::{CheckedUnit, Place};
use super::schedule;
use crate::expr::eval::Engine;
use crate::import::levels::Exclusions;
use callees::Callees;
use checker::DocumentChecker;

/// Checks one of `units` at each step.
pub(super) fn units(
    contents: &Contents,
    units: Vec<&ModelUnit>,
    engine: Engine,
    exclusions: Exclusions,
) -> impl ExactSizeIterator<Item = CheckedUnit> {
    let (callees, server_zone) = (Callees::read(contents), schedule::server_zone(contents));
    units.into_iter().map(move |unit| {
        let mut findings = Vec::new();
        let checked = contents.read(unit, &mut findings, |root| {
            let module = unit.module.as_ref().map(|module| module.name.to_string());
            let name = unit.qualify(root.text("Name"));
            if module.iter().chain([&name]).any(|name| exclusions.has(name)) {
                let has_expressions =
                    !matches!(unit.kind, UnitKind::CodeAction | UnitKind::Service);
                return CheckedUnit { left_out: has_expressions.into(), ..CheckedUnit::default() };
            }
            let document = Some(root.text("Name").to_owned());
            let place = Place { module, document, ..Place::default() };
            let mut checker = DocumentChecker::new(&engine, &callees, place);
            match unit.kind {
                UnitKind::Flow => flow::check(root, &mut checker),
                UnitKind::Workflow => workflow::check(root, &mut checker),
                UnitKind::Page => page::check(root, &mut checker),
                UnitKind::ScheduledEvent => {
                    workflow::check_event(root, server_zone.as_deref(), &mut checker)
                }
                // The rest has no expressions, but it can be damaged.
                _ => return CheckedUnit::default(),
            }
            checker.checked
        });
        checked.unwrap_or(CheckedUnit { findings, ..CheckedUnit::default() })
    })
}
