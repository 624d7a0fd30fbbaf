//! The request that applies commands and deploys.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::error::CallError;
use super::handle::{FromJson, StoreCall, StoreHandle};
use super::job::{Applied, Batch, Work};
use super::keys::check_count;
use super::room::Ticket;
use crate::Zone;
use crate::api::diff::Diff;
use crate::base::text::LineIndex;
use crate::import::Loader;
use crate::runtime::{Order, Request};
use crate::store::{Deployment, DryRun, Entry};

/// Applies one command or an array of them. It is answered once that is durable. A rejection does
/// not stop the rest, but if one command is malformed, none is applied.
#[derive(Debug, Default)]
#[cfg_attr(
    feature = "json-schema",
    derive(schemars::JsonSchema),
    schemars(with = "schema::OneOrMany")
)]
pub struct Commands {
    entries: Vec<Entry>,
    dry_runs: Vec<Arc<Deployment>>,
    warnings: Vec<Value>,
}

impl FromJson for Commands {
    fn from_json(json: &str, handle: &StoreHandle) -> Result<Self, CallError> {
        let mut commands = Self::default();
        if !json.trim_start().starts_with('[') {
            return commands.add(json, handle).map(|()| commands);
        }
        let items: Vec<&RawValue> = serde_json::from_str(json)
            .map_err(|cause| format!("the request is not valid JSON: {cause}"))?;
        check_count(items.len(), "commands", handle.engine().limits())?;
        for (index, item) in items.iter().enumerate() {
            commands.add(item.get(), handle).map_err(|error| error.in_command(index))?;
        }
        if !commands.dry_runs.is_empty() && !commands.entries.is_empty() {
            return Err("a dry run changes nothing, so send other commands apart from it"
                .to_owned()
                .into());
        }
        Ok(commands)
    }
}

impl StoreCall for Commands {
    type Answer = Applied;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Applied, CallError> {
        ticket.reserve(size_of_val(&*self.entries))?;
        let batch = Batch::new(self.entries, handle.engine().limits().answer_bytes);
        let mut answer = handle.run(ticket, |reply| Work::Apply(batch, reply)).await?;
        let mut workflows = Vec::new();
        for deployment in self.dry_runs {
            let found = dry_run(deployment, handle, ticket).await?;
            *answer.incompatible.get_or_insert(0) += found.incompatible;
            workflows.extend(found.workflows);
        }
        answer.diff = answer.incompatible.map(|_| Diff::of(workflows));
        answer.warnings = self.warnings;
        Ok(answer)
    }
}

impl Commands {
    fn add(&mut self, json: &str, handle: &StoreHandle) -> Result<(), CallError> {
        let request = Request::parse(json, handle.engine().limits());
        let Request { id, at, order } = request.map_err(|cause| cause.to_string())?;
        if !handle.has_still_clock && (at.is_some() || order == Order::Advance) {
            let what = if order == Order::Advance { "`advance`" } else { "`at`" };
            return Err(format!(
                "{what} needs a still clock, as `serve --now` gives; this store follows its own"
            )
            .into());
        }
        let at = at.map(|text| Zone::UTC.parse_moment(&text)).transpose();
        let at = at.map_err(|cause| format!("`at`: {cause}"))?;
        let mut entry = match order {
            Order::Command(command) => Entry::from(command),
            Order::Advance => Entry::advance(at.ok_or("`advance` needs the key `at`".to_owned())?),
            Order::Undeploy(workflow) => Entry::undeploy(&workflow),
            Order::DeployFile(_) => {
                return Err("a server reads no `file`; send the file's text as `source`"
                    .to_owned()
                    .into());
            }
            Order::DeploySource(source) => self.compile(&source, &BTreeMap::new(), handle)?.into(),
            Order::DeployWith { source, files, dry_run } => {
                let deployment = self.compile(&source, &files, handle)?;
                if dry_run {
                    self.dry_runs.push(Arc::new(deployment));
                    return Ok(());
                }
                deployment.into()
            }
        };
        if let Some(id) = id {
            entry = entry.with_id(id);
        }
        self.entries.push(at.into_iter().fold(entry, Entry::at));
        Ok(())
    }

    /// The loader reads no file but these.
    fn compile(
        &mut self,
        source: &str,
        files: &BTreeMap<String, String>,
        handle: &StoreHandle,
    ) -> Result<Deployment, CallError> {
        let deployment = handle.compile(|| {
            let loader = Loader::new(handle.engine()).options(handle.options.clone()).files(files);
            let mut deployment =
                Deployment::new(loader.text(source.trim_start_matches('\u{FEFF}')))?;
            deployment.reload(handle.engine()).map(|()| deployment)
        })?;
        let lines = LineIndex::new(&deployment.warnings.source);
        self.warnings
            .extend(deployment.warnings.diagnostics.iter().map(|it| json!(it.locate(&lines))));
        Ok(deployment)
    }
}

/// Counts slice by slice, so that timers go on firing meanwhile.
async fn dry_run(
    deployment: Arc<Deployment>,
    handle: &StoreHandle,
    ticket: &Arc<Ticket>,
) -> Result<DryRun, CallError> {
    let new = deployment.clone();
    let mut found = handle.look(ticket, move |store, _| store.begin_dry_run(&new)).await?;
    while found.next.is_some() {
        let new = deployment.clone();
        let slice = handle
            .look(ticket, move |store, _| store.continue_dry_run(&new, &mut found).map(|()| found));
        found = slice.await?;
    }
    Ok(found)
}

/// What [`Request::parse`] takes for a store.
#[cfg(feature = "json-schema")]
#[expect(dead_code, reason = "these only give their schema")]
mod schema {
    use std::collections::BTreeMap;

    use schemars::JsonSchema;

    use crate::runtime::{Command, Token};

    #[derive(JsonSchema)]
    #[schemars(untagged, inline)]
    pub enum OneOrMany {
        One(StoreCommand),
        Many(Vec<StoreCommand>),
    }

    /// A command, and the id by which a store knows it again.
    #[derive(JsonSchema)]
    pub struct StoreCommand {
        /// For 24 hours, this command is not applied again, and gets its first answer.
        id: Option<Token>,
        /// On a still clock, the time to advance to first.
        at: Option<String>,
        #[schemars(flatten)]
        subject: Subject,
    }

    #[derive(JsonSchema)]
    #[schemars(untagged)]
    enum Subject {
        Instance(Command),
        Store(StoreAction),
    }

    #[derive(JsonSchema)]
    #[schemars(tag = "do", rename_all = "lowercase")]
    enum StoreAction {
        /// Stores a new version of each workflow in `source`.
        Deploy {
            /// The text of a timer file or BPMN.
            source: String,
            /// The schemas and holidays that it names, from name to text.
            files: Option<BTreeMap<String, String>>,
            /// Changes nothing, and answers with `diff` and `incompatible`.
            dry_run: Option<bool>,
        },
        /// Stops a workflow's `start` timers and removes it. It is rejected while instances live.
        Undeploy {
            /// Its name.
            workflow: String,
        },
        /// Moves a still clock to `at`, and fires each timer on the way at its due time.
        Advance,
    }
}
