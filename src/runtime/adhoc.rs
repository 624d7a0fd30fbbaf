//! The workflow of the timers that `schedule` makes, which need no file.

use std::sync::LazyLock;

use super::version::Version;
use crate::Engine;
use crate::base::time::Instant;
use crate::timer::{self, Form, Kind, SourceText, TimerDefinition, WorkflowDefinition};

/// Its name, which no workflow in a store may have.
pub(crate) const AD_HOC: &str = "(schedule)";

/// Its one version. The timer's text only marks it as one that each instance gives for itself.
pub(super) static VERSIONS: LazyLock<Vec<Version>> = LazyLock::new(|| {
    let timer = TimerDefinition {
        name: SourceText::verbatim("schedule", 0),
        kind: Kind::EventSubprocess,
        form: Form::Cycle,
        text: SourceText::verbatim("${when}", 0),
        ..TimerDefinition::default()
    };
    let (name, timers) = (SourceText::verbatim(AD_HOC, 0), vec![timer]);
    let mut workflow = [WorkflowDefinition { name, timers, ..WorkflowDefinition::default() }];
    let workflows = timer::compile(&mut workflow, &Engine::default()).workflows;
    workflows.into_iter().map(|it| Version::new(it.into(), 1, Instant::MIN)).collect()
});
