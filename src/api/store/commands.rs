//! The request that applies commands and deploys.

use std::sync::Arc;

use serde_json::value::RawValue;

use super::error::CallError;
use super::handle::{FromJson, StoreCall, StoreHandle};
use super::job::{Applied, Batch, Work};
use super::keys::check_count;
use super::room::Ticket;
use crate::import::Loader;
use crate::runtime::{Order, Request};
use crate::store::{Deployment, Entry};

/// Applies one command or an array of them. It is answered once that is durable. A rejection does
/// not stop the rest, but if one command is malformed, none is applied.
#[derive(Debug)]
#[cfg_attr(feature = "lsp", derive(schemars::JsonSchema))]
pub struct Commands(#[cfg_attr(feature = "lsp", schemars(with = "schema::OneOrMany"))] Vec<Entry>);

impl FromJson for Commands {
    fn from_json(json: &str, handle: &StoreHandle) -> Result<Self, CallError> {
        if !json.trim_start().starts_with('[') {
            return Ok(Self(vec![entry(json, handle)?]));
        }
        let items: Vec<&RawValue> = serde_json::from_str(json)
            .map_err(|cause| format!("the request is not valid JSON: {cause}"))?;
        check_count(items.len(), "commands", handle.engine().limits())?;
        let read = |(index, item): (usize, &&RawValue)| {
            entry(item.get(), handle).map_err(|error| error.in_command(index))
        };
        items.iter().enumerate().map(read).collect::<Result<_, _>>().map(Self)
    }
}

impl StoreCall for Commands {
    type Answer = Applied;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Applied, CallError> {
        ticket.reserve(size_of_val(&*self.0))?;
        let batch = Batch::new(self.0, handle.engine().limits().answer_bytes);
        handle.run(ticket, |reply| Work::Apply(batch, reply)).await
    }
}

fn entry(json: &str, handle: &StoreHandle) -> Result<Entry, CallError> {
    let request = Request::parse(json, handle.engine().limits());
    let Request { id, at, order } = request.map_err(|cause| cause.to_string())?;
    let for_scenarios =
        |what: &str| Err(format!("{what} is for scenarios; a server follows its own clock").into());
    let entry = match order {
        Order::Advance => return for_scenarios("`advance`"),
        _ if at.is_some() => return for_scenarios("`at`"),
        Order::Command(command) => Entry::from(command),
        Order::DeployFile(_) => {
            return Err("a server reads no `file`; send the file's text as `source`"
                .to_owned()
                .into());
        }
        Order::DeploySource(source) => handle.compile(|| deployment(&source, handle))?.into(),
    };
    Ok(match id {
        Some(id) => entry.with_id(id),
        None => entry,
    })
}

fn deployment(source: &str, handle: &StoreHandle) -> Result<Deployment, CallError> {
    // Given no files, the loader reads none.
    let loader = Loader::new(handle.engine()).options(handle.options.clone());
    let mut deployment = Deployment::new(loader.text(source.trim_start_matches('\u{FEFF}')))?;
    deployment.reload(handle.engine())?;
    Ok(deployment)
}

/// What [`Request::parse`] takes for a store.
#[cfg(feature = "lsp")]
#[expect(dead_code, reason = "these only give their schema")]
mod schema {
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
        },
    }
}
