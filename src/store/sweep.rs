//! The pass over all instances that moves them to the latest versions, a slice at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use compact_str::CompactString;

use super::backend::Backend;
use super::catalogue::Catalogue;
use super::error::Result;

/// Instances that a sweep looks at in one transaction: a few milliseconds' work.
const SLICE: usize = 128;

#[derive(Clone, Debug)]
pub(super) struct Sweep {
    cursor: String,
    /// The latest version of each workflow when the pass began.
    targets: Arc<BTreeMap<CompactString, u32>>,
    /// Workflows that keep their older versions, for an instance that could not be moved.
    pub spared: BTreeSet<CompactString>,
    /// The instances of the latest slice that are still behind.
    pub pending: Vec<CompactString>,
    /// It takes every instance, since the clock has come back from a wrong time.
    pub rewinds: bool,
    is_last_slice: bool,
}

impl Sweep {
    /// The sweep that is owed, if one is.
    pub fn begin(catalogue: &mut Catalogue) -> Option<Self> {
        std::mem::take(&mut catalogue.owes_sweep).then(|| {
            let loaded = catalogue.deployed().filter(|it| catalogue.suspension(it.0).is_none());
            let targets = loaded.map(|(name, latest)| (name.into(), latest.number));
            let (targets, spared) = (Arc::new(targets.collect()), BTreeSet::new());
            Self {
                cursor: String::new(),
                targets,
                spared,
                pending: Vec::new(),
                rewinds: false,
                is_last_slice: false,
            }
        })
    }

    /// Finds the instances in the next slice that are behind, unless some are still pending.
    pub fn refill(&mut self, backend: &mut dyn Backend) -> Result<()> {
        if !self.pending.is_empty() {
            return Ok(());
        }
        let mut rows = backend.scan(&mut self.cursor, SLICE)?;
        self.is_last_slice = rows.len() < SLICE;
        rows.retain(|(_, workflow, version)| {
            self.rewinds
                || self.targets.get(workflow).is_some_and(|&target| i64::from(target) > *version)
        });
        self.pending = rows.into_iter().map(|(id, ..)| id).collect();
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.is_last_slice && self.pending.is_empty()
    }

    /// Once the last slice has migrated, forgets the older versions and gives those to retire.
    pub fn end(self, catalogue: &mut Catalogue) -> Vec<(CompactString, u32)> {
        let mut targets = Arc::unwrap_or_clone(self.targets);
        targets.retain(|workflow, _| !self.spared.contains(workflow));
        for (workflow, number) in &targets {
            Arc::make_mut(&mut catalogue.machine).forget_before(workflow, *number);
        }
        targets.into_iter().collect()
    }
}
