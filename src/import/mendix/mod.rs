//! Reads Mendix projects, and never changes them.
//!
//! To use a project as a schema or for its timers, give its path to
//! [`read_file`](super::read_file) or [`Loader::path`](super::Loader::path). A [`Project`] also
//! checks every expression in its flows:
//!
//! ```no_run
//! use duetime::Engine;
//! use duetime::import::mendix::{Marketplace, Project};
//!
//! let engine = Engine::default();
//! let project = Project::open("App.mpr".as_ref(), engine.limits())?;
//! for finding in project.check(&engine, Marketplace::Check).flat_map(|checked| checked.findings) {
//!     println!("{}: {}", finding.place, finding.diagnostics[0]);
//! }
//! # Ok::<(), std::io::Error>(())
//! ```

mod actions;
mod checker;
mod contents;
mod domain;
mod element;
mod flow;
mod print;
mod signatures;
mod sites;
mod storage;
mod system;
mod workflow;

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use serde::Serialize;

use crate::base::diagnostic::Diagnostic;
use crate::base::limits::Limits;
use crate::expr::eval::Engine;
use crate::expr::schema::{Coverage, Schema};
use checker::Checker;
use contents::{Contents, Entry, Role};
use print::{Outline, TimerFile};
use signatures::Signatures;
use storage::Storage;

/// An `.mpr` of Mendix 9 or later in either format, or one loose unit of a project.
pub struct Project {
    storage: Storage,
    contents: Contents,
    schema: Arc<Schema>,
    damage: Vec<Finding>,
}

/// Whether to check the modules that came from the Marketplace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marketplace {
    /// Like any other, as Studio Pro does.
    Check,
    /// Use their entities and their flows' signatures, but leave their expressions out.
    Skip,
}

/// Where something is in a project, as far as that applies and is known.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Place {
    /// The module.
    pub module: Option<String>,
    /// The workflow, microflow, nanoflow or rule.
    pub document: Option<String>,
    /// The activity's name in a workflow, and otherwise its caption.
    pub activity: Option<String>,
    /// The member or parameter that the expression sets, or else its setting.
    pub property: Option<String>,
}

/// The mistakes in one expression, or a damaged unit.
#[derive(Clone, Debug, Default)]
pub struct Finding {
    /// Where it is.
    pub place: Place,
    /// The text that the diagnostics point into. For a damaged unit it is empty.
    pub expression: String,
    /// At least one.
    pub diagnostics: Vec<Diagnostic>,
}

/// The result of checking a part of a project.
#[derive(Clone, Debug, Default)]
pub struct Checked {
    /// The workflows, microflows, nanoflows and rules that were checked.
    pub documents: usize,
    /// The expressions in them.
    pub expressions: usize,
    /// Those of the expressions that name something which had to be taken on trust.
    pub untyped: usize,
    /// The activities and events that were left out because no path leads to them.
    pub unreached: usize,
    /// The mistakes.
    pub findings: Vec<Finding>,
}

impl Project {
    /// Lists a project's units and reads its schema.
    ///
    /// # Errors
    /// Fails for a file that is no project, is too old, or is too damaged to list. Units that are
    /// damaged are left out: see [`Project::damage`].
    pub fn open(path: &Path, limits: &Limits) -> io::Result<Self> {
        let storage = Storage::open(path, limits)?;
        let mut contents = Contents::list(&storage);
        let mut damage = std::mem::take(&mut contents.damage);
        let is_runnable = |entry: &Entry| matches!(entry.role, Role::Flow | Role::Workflow);
        if storage.version.is_none() && !contents.entries.iter().any(is_runnable) {
            return Err(io::Error::other(match damage.is_empty() {
                true => "this unit is no workflow, microflow, nanoflow or rule",
                false => "it is not a unit of a Mendix project, or it is damaged",
            }));
        }
        if storage.version.is_some() && contents.modules.is_empty() && damage.is_empty() {
            return Err(io::Error::other("the project is damaged: it has no module"));
        }
        let schema = Arc::new(domain::read(&storage, &contents, &mut damage));
        Ok(Self { storage, contents, schema, damage })
    }

    /// The entities, enumerations, constants' types and settings. A loose unit has none.
    pub fn schema(&self) -> Option<&Arc<Schema>> {
        self.storage.version.as_ref().map(|_| &self.schema)
    }

    /// The units that could not be listed or read for the schema. Their modules are taken on trust.
    pub fn damage(&self) -> &[Finding] {
        &self.damage
    }

    /// The names of the modules that came from the Marketplace.
    pub fn marketplace_modules(&self) -> impl Iterator<Item = &str> {
        let modules = self.contents.modules.iter();
        modules.filter(|module| module.is_from_marketplace).map(|module| &*module.name)
    }

    /// Checks one unit at each step, so that a caller can show progress.
    ///
    /// The engine gives the host's functions and the limits. Its schema serves only a loose unit.
    pub fn check(
        &self,
        engine: &Engine,
        marketplace: Marketplace,
    ) -> impl ExactSizeIterator<Item = Checked> {
        let engine = match self.schema().is_none() && engine.schema().coverage != Coverage::Nothing
        {
            true => engine.clone(),
            false => engine.with_schema(self.schema.clone()),
        };
        let signatures = Signatures::read(&self.storage, &self.contents);
        let is_wanted = |entry: &&Entry| {
            let is_foreign = entry.module.as_ref().is_some_and(|module| module.is_from_marketplace);
            matches!(entry.role, Role::Flow | Role::Workflow | Role::CodeAction)
                && !(is_foreign && marketplace == Marketplace::Skip)
        };
        let entries: Vec<&Entry> = self.contents.entries.iter().filter(is_wanted).collect();
        entries.into_iter().map(move |entry| {
            let checked = entry.read(&self.storage, |root| {
                let place = Place {
                    module: entry.module.as_ref().map(|module| module.name.to_string()),
                    document: Some(root.text("Name").to_owned()),
                    ..Place::default()
                };
                let mut checker = Checker::new(&engine, &signatures, place);
                match entry.role {
                    Role::Flow => flow::check(root, &mut checker),
                    Role::Workflow => workflow::check(root, &mut checker),
                    // A code action has no expressions, but it can be damaged.
                    _ => return Checked::default(),
                }
                checker.checked
            });
            match checked {
                Ok(checked) => checked.unwrap_or_default(),
                Err(damage) => Checked { findings: vec![*damage], ..Checked::default() },
            }
        })
    }

    /// The schema and the workflows' timers as one text that needs no other file, and holds no
    /// constant's value. It is both a schema for [`read_schema`](super::read_schema) and a source
    /// for [`Loader::text`](super::Loader::text).
    ///
    /// # Errors
    /// Fails if the project has a name that TOML cannot hold.
    pub fn outline(&self) -> io::Result<String> {
        let (mut workflows, mut damage) = (Vec::new(), self.damage.clone());
        for entry in self.contents.with_role(Role::Workflow) {
            let read = entry.read(&self.storage, |root| {
                TimerFile::of(entry.qualify(root.text("Name")), root, self.schema().is_some())
            });
            match read {
                Ok(workflow) => workflows.extend(workflow),
                Err(finding) => damage.push(*finding),
            }
        }
        workflows.sort_by(|one, other| one.workflow.cmp(&other.workflow));
        let damage = damage.into_iter().flat_map(|finding| finding.diagnostics);
        let outline = Outline {
            mendix: self.storage.version.as_deref().unwrap_or("unknown"),
            damage: damage.map(|found| found.message).collect(),
            schema: self.schema().map(|schema| &**schema),
            workflows,
        };
        toml::to_string(&outline).map_err(io::Error::other)
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Project").field("version", &self.storage.version).finish_non_exhaustive()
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
