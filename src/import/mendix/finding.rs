//! What checking a project gives.

use std::fmt;

use serde::Serialize;

use crate::base::diagnostic::{Diagnostic, Span};
use crate::import::codes::DAMAGED_PROJECT;
use crate::import::schema_file::RESTORE;

/// Where something is in a project, as far as that applies and is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// The module.
    pub module: Option<String>,
    /// The workflow, flow, page or other document.
    pub document: Option<String>,
    /// The name of a widget or of a workflow's activity, or the caption of a flow's.
    pub activity: Option<String>,
    /// The member or parameter that the expression sets, or else its setting.
    pub property: Option<String>,
}

/// The diagnostics of one expression, or a damaged unit.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Finding {
    /// Where it is.
    pub place: Place,
    /// The text that the diagnostics point into. For a damaged unit it is empty.
    pub expression: String,
    /// At least one.
    pub diagnostics: Vec<Diagnostic>,
    /// The id of the element that holds the expression, which survives moves and new names.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) element: Option<u128>,
}

/// The result of checking a part of a project.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CheckedUnit {
    /// The documents that were checked.
    pub documents: usize,
    /// The expressions in them.
    pub expressions: usize,
    /// Those of the expressions that name something which had to be taken on trust.
    pub untyped: usize,
    /// The activities and events that were left out because no path leads to them.
    pub unreached: usize,
    /// The errors and warnings.
    pub findings: Vec<Finding>,
    /// The documents that the project file excludes.
    #[cfg_attr(not(feature = "cli"), expect(dead_code))]
    pub(crate) left_out: usize,
    /// The expressions that `untyped` counts.
    pub(crate) untyped_findings: Vec<Finding>,
}

impl Finding {
    pub(super) fn of_damage(module: Option<&str>, message: String) -> Self {
        let place = Place { module: module.map(str::to_owned), ..Place::default() };
        let damage = Diagnostic::new(&DAMAGED_PROJECT, Span::default(), message, RESTORE);
        Self { place, diagnostics: vec![damage], ..Self::default() }
    }
}

/// `Sales.Pay > Change object Order > Total`.
impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let join = |parts: &[&Option<String>], separator| {
            parts.iter().filter_map(|part| part.as_deref()).collect::<Vec<_>>().join(separator)
        };
        let document = Some(join(&[&self.module, &self.document], "."));
        out.write_str(&join(&[&document, &self.activity, &self.property], " > "))
    }
}
