//! Reads Mendix projects, and never changes them.
//!
//! To use a project as a schema or for its timers, give its path to
//! [`read_file`](super::read_file) or [`Loader::path`](super::Loader::path). A [`Project`] also
//! checks every expression in it:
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

mod check;
mod contents;
mod domain;
mod element;
mod finding;
mod package;
mod print;
mod schedule;
mod storage;
mod system;
mod workflow;

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

pub use finding::{CheckedUnit, Finding, Place};

use crate::base::limits::Limits;
use crate::expr::eval::Engine;
use crate::expr::schema::{Coverage, Schema};
use crate::import::levels::Exclusions;
use contents::{Contents, ModelUnit};
use storage::Storage;

/// An `.mpr` of Mendix 9 or later in either format, an `.mpk`, or one loose unit of a project.
pub struct Project {
    contents: Contents,
    schema: Arc<Schema>,
    damage: Vec<Finding>,
}

/// Whether to check the modules that came from the Marketplace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Marketplace {
    /// Like any other, as Studio Pro does.
    Check,
    /// Use their entities and their flows' callees, but leave their expressions out.
    Skip,
}

impl Project {
    /// Lists a project's units and reads its schema.
    ///
    /// # Errors
    /// Fails for a file that is no project, is too old, or is too damaged to list. Units that are
    /// damaged are left out: see [`Project::damage`].
    pub fn open(path: &Path, limits: &Limits) -> io::Result<Self> {
        Self::read(Storage::open(path, limits)?)
    }

    /// A project whose units all lie in the first, which is its module. For the fuzzer.
    #[doc(hidden)]
    pub fn of_units(units: Vec<Vec<u8>>, limits: &Limits) -> io::Result<Self> {
        Self::read(Storage::of_units(units, limits))
    }

    fn read(storage: Storage) -> io::Result<Self> {
        let mut damage = Vec::new();
        let contents = Contents::list(storage, &mut damage);
        let is_document = |unit: &ModelUnit| unit.kind.is_checked();
        if contents.storage.version.is_none() && !contents.units.iter().any(is_document) {
            return Err(io::Error::other(match damage.is_empty() {
                true => "this unit is no workflow, scheduled event, flow, page or snippet",
                false => "it is not a unit of a Mendix project, or it is damaged",
            }));
        }
        if contents.storage.version.is_some() && contents.modules.is_empty() && damage.is_empty() {
            return Err(io::Error::other("the project is damaged: it has no module"));
        }
        let schema = Arc::new(domain::read(&contents, &mut damage));
        Ok(Self { contents, schema, damage })
    }

    /// The entities, enumerations, constants' types and settings. A loose unit has none.
    pub fn schema(&self) -> Option<&Arc<Schema>> {
        self.contents.storage.version.as_ref().map(|_| &self.schema)
    }

    /// The schema with what each entity inherits listed under it, unless that makes it huge. It
    /// means the same either way.
    #[cfg(feature = "cli")]
    pub(crate) fn spelled_out_schema(&self) -> Option<Schema> {
        const MOST_MEMBERS: usize = 100_000;
        let (schema, mut spelled) = self.schema().map(|schema| (schema, (**schema).clone()))?;
        let mut all = schema.entities.keys().flat_map(|entity| schema.members(entity));
        if all.nth(MOST_MEMBERS).is_none() {
            for (entity, members) in &mut spelled.entities {
                *members =
                    schema.members(entity).map(|(name, ty)| (name.clone(), ty.clone())).collect();
            }
        }
        Some(spelled)
    }

    /// The units that could not be listed or read for the schema. Their modules are taken on trust.
    pub fn damage(&self) -> &[Finding] {
        &self.damage
    }

    /// The names of the modules that came from the Marketplace.
    #[cfg(feature = "cli")]
    pub(crate) fn marketplace_modules(&self) -> impl Iterator<Item = &str> {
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
    ) -> impl ExactSizeIterator<Item = CheckedUnit> {
        self.check_without(engine, marketplace, Exclusions::default())
    }

    pub(crate) fn check_without(
        &self,
        engine: &Engine,
        marketplace: Marketplace,
        exclusions: Exclusions,
    ) -> impl ExactSizeIterator<Item = CheckedUnit> {
        let engine = match self.schema().is_none() && engine.schema().coverage != Coverage::Nothing
        {
            true => engine.clone(),
            false => engine.with_schema(self.schema.clone()),
        };
        let is_wanted = |unit: &&ModelUnit| {
            let is_foreign = unit.module.as_ref().is_some_and(|module| module.is_from_marketplace);
            unit.kind.is_checked() && !(is_foreign && marketplace == Marketplace::Skip)
        };
        let units = self.contents.units.iter().filter(is_wanted).collect();
        check::units(&self.contents, units, engine, exclusions)
    }

    /// The schema and the workflows' timers as one text that needs no other file, and holds no
    /// constant's value. It is both a schema for [`read_schema`](super::read_schema) and a source
    /// for [`Loader::text`](super::Loader::text).
    #[doc(hidden)]
    pub fn outline(&self) -> io::Result<String> {
        print::outline(&self.contents, self.schema().map(|schema| &**schema), self.damage.clone())
    }
}

impl fmt::Debug for Project {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Project")
            .field("version", &self.contents.storage.version)
            .finish_non_exhaustive()
    }
}
