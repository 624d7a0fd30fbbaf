//! From timer definitions, whatever file they came from, to a compiled [`Workflow`].
//!
//! An importer fills [`WorkflowDefinition`]s and [`compile`] checks them. Most callers want
//! [`Loader`](crate::import::Loader), which does both.

mod activity;
pub mod codes;
mod compile;
mod computed;
mod definition;
mod formula;
mod placement;
pub mod schedule;
mod share;
mod steps;
mod template;
mod text;
mod workflow;

pub(crate) use activity::{ModelActivity, ScheduledEvent, WorkflowModel};
pub use compile::{Compiled, Expects, Site, compile};
#[doc(hidden)]
pub use computed::Computed;
pub use definition::{Form, RepeatDefinition, TimerDefinition, WorkflowDefinition};
pub(crate) use share::Share;
pub use steps::Steps;
pub use template::Template;
pub use text::{Entry, Text};
pub(crate) use text::{Markup, Quoting};
pub(crate) use workflow::Part;
pub use workflow::{Kind, Overlap, Repeat, Timer, Trigger, Workflow};
