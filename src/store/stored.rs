//! An instance as a store shows it.

use serde::{Serialize, Serializer};

use super::backend::InstanceRow;
use super::record::Record;
use crate::runtime::{Instance, InstanceView, State};

/// An instance in a store. It serialises as its [view](Instance::view), with its history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stored {
    /// Its id.
    pub id: String,
    /// Its workflow.
    pub workflow: String,
    /// The instance, or why its row cannot be read.
    pub instance: Result<Instance, String>,
    /// Its last 20 events, oldest first. A list leaves them out.
    pub history: Option<Vec<Record>>,
}

impl Stored {
    pub(super) fn read(row: &InstanceRow) -> Result<Instance, String> {
        serde_json::from_str(&row.body).map_err(|_| "its stored row is damaged".to_owned())
    }
}

impl Serialize for Stored {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Shown<'a> {
            #[serde(flatten)]
            view: InstanceView<'a>,
            #[serde(skip_serializing_if = "Option::is_none")]
            history: &'a Option<Vec<Record>>,
        }
        match &self.instance {
            Ok(instance) => Shown { view: instance.view(&self.id), history: &self.history }
                .serialize(serializer),
            Err(reason) => serde_json::json!({
                "instance": self.id, "workflow": self.workflow, "state": State::Failed,
                "reason": reason, "activities": [], "timers": [],
            })
            .serialize(serializer),
        }
    }
}
