//! An instance as a store shows it.

use serde::{Serialize, Serializer};

use super::backend::{InstanceRow, Line};
use super::record::Record;
use crate::base::time::Instant;
use crate::runtime::{Instance, InstanceView, Machine, Readings, State};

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
    /// Its clocks at the moment of looking.
    readings: Readings,
}

impl Stored {
    /// With no history yet.
    pub(super) fn new(
        (workflow, id): Line<'_>,
        instance: Result<Instance, String>,
        machine: &Machine,
        now: Instant,
    ) -> Self {
        let readings = instance.as_ref().map(|it| machine.read_clocks(it, now)).unwrap_or_default();
        Self { id: id.into(), workflow: workflow.into(), instance, history: None, readings }
    }

    pub(super) fn read(row: &InstanceRow) -> Result<Instance, String> {
        serde_json::from_str(&row.body).map_err(|_| "its stored row is damaged".to_owned())
    }
}

/// An instance. One whose stored row is damaged is `failed`, with no `version` and no `run`.
#[derive(Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(rename = "Instance"))]
struct Shown<'a> {
    #[serde(flatten)]
    view: InstanceView<'a>,
    /// Its last 20 events, oldest first. A list leaves them out.
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<&'a [Record]>,
}

#[cfg(feature = "json-schema")]
impl schemars::JsonSchema for Stored {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        Shown::schema_name()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let mut schema = Shown::json_schema(generator);
        schema.insert(
            "required".into(),
            ["instance", "workflow", "state", "activities", "timers"].into(),
        );
        schema
    }
}

impl Serialize for Stored {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.instance {
            Ok(instance) => Shown {
                view: instance.view_with(&self.id, &self.readings),
                history: self.history.as_deref(),
            }
            .serialize(serializer),
            Err(reason) => serde_json::json!({
                "instance": self.id, "workflow": self.workflow, "state": State::Failed,
                "reason": reason, "activities": [], "timers": [],
            })
            .serialize(serializer),
        }
    }
}
