//! Plays one timer by itself, for its tests and its preview in an editor.

use crate::base::limits::Limits;
use crate::base::time::Instant;
use crate::runtime::{Command, Event, EventKind, Runtime, Variables};
use crate::timer::Workflow;

/// The first `most` firings of a workflow's only timer, from its arming at `now` up to `through`.
///
/// # Errors
/// Gives the reason why the timer failed or its instance could not start.
pub(crate) fn play_alone(
    workflow: Workflow,
    context: Variables,
    (now, through): (Instant, Instant),
    most: usize,
    limits: &Limits,
) -> Result<Vec<Instant>, String> {
    const INSTANCE: &str = "alone";
    let activity = workflow.timers().first().and_then(|timer| timer.activity());
    let enter = activity.map(|activity| Command::enter(INSTANCE, activity));
    let mut got = Ok(Vec::new());
    let mut runtime = Runtime::with_limits(*limits);
    runtime.deploy(workflow, now, |event| note(&mut got, event));
    for command in [Command::start_with(INSTANCE, context)].iter().chain(&enter) {
        _ = runtime.apply(command, now, |event| note(&mut got, event));
    }
    while got.as_ref().is_ok_and(|times| times.len() < most)
        && let Some(due) = runtime.next_deadline().filter(|&due| due <= through)
    {
        runtime.advance(due, |event| note(&mut got, event));
    }
    got
}

fn note(got: &mut Result<Vec<Instant>, String>, event: &Event<'_>) {
    match (&event.kind, &mut *got) {
        (EventKind::Fired { .. }, Ok(times)) => times.push(event.at),
        (EventKind::Failed { reason, .. } | EventKind::Rejected { reason, .. }, Ok(_)) => {
            *got = Err(reason.to_string());
        }
        _ => {}
    }
}
