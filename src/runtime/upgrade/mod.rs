//! The one set of rules for a new version. A deploy applies them to each instance, and a diff to
//! each place where an instance may wait.

mod conflict;
mod mendix;
mod rules;

pub(crate) use conflict::{ConflictKind, Remedy};
pub(crate) use mendix::Whereabouts;
pub(crate) use rules::{FoundConflict, Upgrade, is_step};
