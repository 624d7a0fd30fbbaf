//! Deploying and undeploying, inside an exclusive transaction.

use foldhash::{HashMap, HashSet};

use super::backend::{Backend, BundleRow, Changes, Select, VersionRow};
use super::catalogue::Catalogue;
use super::deployment::Deployment;
use super::error::{Error, Result};
use super::id::holder_key;
use super::record::Record;
use super::workspace::Workspace;
use crate::base::time::Instant;
use crate::runtime::Rejection;

pub(super) struct Deployer<'a> {
    pub backend: &'a mut dyn Backend,
    pub catalogue: &'a mut Catalogue,
    pub space: &'a mut Workspace,
    pub changes: &'a mut Changes,
    pub now: Instant,
}

/// What has become of a file that is offered.
enum Standing {
    /// The store lacks it.
    New,
    /// It is the latest version of its workflows, in this bundle.
    Current(BundleRow),
    /// It was deployed, and a later deploy or undeploy has taken its place.
    Superseded,
}

impl Deployer<'_> {
    /// `arriving` are all the workflows that the transaction deploys.
    pub fn deploy(&mut self, new: &Deployment, arriving: &HashSet<&str>) -> Result<Vec<Record>> {
        let Some(file) = &new.file else { return self.store(new) };
        let (bundles, versions) = (self.backend.bundles()?, self.backend.versions()?);
        let latest: HashMap<&str, Option<i64>> =
            versions.iter().map(|row| (row.workflow.as_str(), row.bundle)).collect();
        let mut answer = match self.standing(new, &bundles, &versions, &latest)? {
            Standing::New
                if let Some(report) = &new.lost_timers
                    && !self.has_lost_them_already(new, &bundles, &latest) =>
            {
                return Err(Error::Invalid(format!("{file} is not deployed: {report}")));
            }
            Standing::New => self.store(new)?,
            Standing::Current(row) => {
                if row.file != new.file {
                    let row = BundleRow { file: new.file.clone(), ..row };
                    self.backend.save_bundle(&row, &new.bundle)?;
                }
                // They were stopped if the workflow has been in no file for a while.
                self.arm_start_timers(new)
            }
            Standing::Superseded => {
                let workflows = new.workflows().collect::<Vec<_>>().join(", ");
                tracing::warn!(
                    file,
                    workflows,
                    "this file is superseded, and is not deployed; a `deploy` would roll back to it"
                );
                return Ok(Vec::new());
            }
        };
        let own = bundles.iter().filter(|row| !file.is_empty() && row.file == new.file);
        let own: HashSet<_> = own.map(|row| Some(row.id)).collect();
        let mut gone: Vec<_> = latest.into_iter().filter(|(_, id)| own.contains(id)).collect();
        gone.sort_unstable();
        for (workflow, _) in gone.into_iter().filter(|(name, _)| !arriving.contains(name)) {
            tracing::warn!(
                file,
                workflow,
                "the file no longer has this workflow, so its start timers stop; `undeploy` removes it"
            );
            answer.extend(self.stop_start_timers(workflow)?);
        }
        Ok(answer)
    }

    /// Whether just its settings are new, and they cost no further timer.
    fn has_lost_them_already(
        &self,
        new: &Deployment,
        bundles: &[BundleRow],
        latest: &HashMap<&str, Option<i64>>,
    ) -> bool {
        let alike = bundles.iter().filter(|row| row.digest == Some(new.digest));
        let alike: HashSet<_> = alike.map(|row| Some(row.id)).collect();
        new.workflows.iter().all(|workflow| {
            let old =
                self.catalogue.machine.latest(&workflow.name).map(|it| it.workflow().timers());
            latest.get(workflow.name.as_str()).is_some_and(|id| alike.contains(id))
                && old.is_some_and(|old| old.iter().all(|it| workflow.timer(&it.name).is_some()))
        })
    }

    fn standing(
        &mut self,
        new: &Deployment,
        bundles: &[BundleRow],
        versions: &[VersionRow],
        latest: &HashMap<&str, Option<i64>>,
    ) -> Result<Standing> {
        let names: HashSet<&str> = new.workflows().collect();
        let ids = versions.iter().filter(|row| names.contains(row.workflow.as_str()));
        let ids: HashSet<i64> = ids.filter_map(|row| row.bundle).collect();
        let is_its_path = |row: &BundleRow| row.file == new.file && row.file.as_deref() != Some("");
        let mut earlier = bundles.iter().filter(|row| ids.contains(&row.id) || is_its_path(row));
        let is_same = |row: &&BundleRow| row.digest == Some(new.digest);
        let is_latest =
            |row: &&BundleRow| names.iter().all(|name| latest.get(name) == Some(&Some(row.id)));
        if let Some(row) = earlier.clone().next_back().filter(is_same).filter(is_latest) {
            // The same texts under other settings are a new version.
            let is_unchanged = self.backend.bundle(row.id)? == new.bundle;
            return Ok(if is_unchanged { Standing::Current(row.clone()) } else { Standing::New });
        }
        // A lone server that is given an older file is being rolled back. Among several, it has
        // only not been upgraded yet.
        let is_known = match self.backend.is_shared() {
            true => earlier.any(|row| is_same(&row)),
            false => earlier.rfind(|row| row.file.is_some()).filter(is_same).is_some(),
        };
        Ok(if is_known { Standing::Superseded } else { Standing::New })
    }

    fn store(&mut self, new: &Deployment) -> Result<Vec<Record>> {
        let id = self.catalogue.last_serial + 1;
        let row = BundleRow { id, file: new.file.clone(), digest: Some(new.digest) };
        self.backend.save_bundle(&row, &new.bundle)?;
        for workflow in &self.catalogue.arriving(&new.workflows) {
            self.changes.versions.push(self.catalogue.deploy(workflow, id, self.now));
        }
        Ok(self.arm_start_timers(new))
    }

    pub fn undeploy(&mut self, workflow: &str) -> Result<Vec<Record>> {
        let stored = self.backend.totals()?.remove(workflow).unwrap_or_default().instances;
        let instances = (stored.iter().sum::<i64>() + self.space.growth(workflow)).unsigned_abs();
        let why = if self.catalogue.deployed().all(|(name, _)| name != workflow) {
            self.catalogue.no_workflow(Some(workflow))
        } else if instances > 0 {
            Rejection::HasInstances { workflow: workflow.into(), instances }
        } else {
            let answer = self.stop_start_timers(workflow)?;
            self.changes.retired.push((workflow.into(), u32::MAX));
            self.changes.versions.push(self.catalogue.undeploy(workflow, self.now));
            return Ok(answer);
        };
        Ok(vec![Record::rejected(self.now, Some(workflow), None, &why)])
    }

    fn arm_start_timers(&mut self, new: &Deployment) -> Vec<Record> {
        let machine = &self.catalogue.machine;
        new.workflows().flat_map(|name| self.space.arm_start_timers(name, machine)).collect()
    }

    fn stop_start_timers(&mut self, workflow: &str) -> Result<Vec<Record>> {
        for holder in self.backend.instances(Select::Ids(&[&holder_key(workflow)]))? {
            self.space.admit(holder, self.catalogue);
        }
        Ok(self.space.drop_start_timers(workflow))
    }
}
