//! Whether an instance runs, or what has halted it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{hint, quoted};

/// Whether an instance's timers fire.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// They do.
    #[default]
    Running,
    /// Halted by `pause`.
    Paused,
    /// Halted by `fail`, or by an expression that failed.
    Failed,
    /// Halted by a deploy that conflicts with where it is.
    Incompatible,
}

impl State {
    /// Every state.
    pub const ALL: [Self; 4] = [Self::Running, Self::Paused, Self::Failed, Self::Incompatible];

    /// Its name in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Paused => "paused",
            Self::Failed => "failed",
            Self::Incompatible => "incompatible",
        }
    }
}

impl fmt::Display for State {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.name())
    }
}

impl FromStr for State {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|state| state.name().eq_ignore_ascii_case(name));
        let names = Self::ALL.into_iter().map(Self::name);
        found.ok_or_else(|| format!("{} is not a state; {}", quoted(name), hint(name, names)))
    }
}
