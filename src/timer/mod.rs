//! From timer definitions, whatever file they came from, to a compiled [`Workflow`].
//!
//! [`Loader`](crate::import::Loader) reads a file and compiles it.

mod activity;
#[doc(hidden)]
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
pub(crate) use share::Share;
pub(crate) use text::{Markup, Quoting};
pub(crate) use workflow::Portion;
pub use workflow::{Kind, Timer, Workflow};

// The importers' and the editors' side of the compiler. These may change in any release.
#[doc(hidden)]
pub use {
    compile::{Compiled, Expects, Site, compile},
    computed::Computed,
    definition::{Form, RepeatDefinition, TimerDefinition, WorkflowDefinition},
    steps::Steps,
    template::Template,
    text::{Keyed, SourceText},
    workflow::{Overlap, Repeat, Trigger},
};
