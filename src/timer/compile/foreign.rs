//! What the engine that a BPMN file was drawn for would make of a timer.

use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::time::Instant;
use crate::timer::codes::{
    BOUNDARY_NOT_DURATION, ENGINE_DIFFERS, FIRES_ONCE, FOREIGN_CALENDAR, FOREIGN_EXPRESSION,
};
use crate::timer::definition::{Form, TimerDefinition, WorkflowDefinition};
use crate::timer::schedule::{Arming, Difference, Schedule, Vendor};
use crate::timer::workflow::Kind;

/// The warnings for a timer, with its schedule if that is the same for every instance.
pub(super) fn warnings(
    workflow: &WorkflowDefinition,
    timer: &TimerDefinition,
    schedule: Option<&Schedule>,
) -> impl Iterator<Item = Diagnostic> {
    let vendor = workflow.vendor.filter(|_| !timer.is_overridden);
    let of_text = vendor.map(|vendor| {
        [
            on_boundary(vendor, timer, schedule),
            schedule.and_then(|schedule| lone_duration(timer, schedule)),
            schedule.and_then(|schedule| other_time(vendor, workflow, timer, schedule)),
        ]
    });
    of_text.into_iter().flatten().chain([engine_calendar(workflow, timer)]).flatten()
}

/// Says how to give a timer its time, where only its own engine can run its expression.
pub(super) fn offer_override(
    workflow: &WorkflowDefinition,
    timer: &TimerDefinition,
    found: &mut Diagnostic,
) {
    if *found.code == FOREIGN_EXPRESSION && found.help.is_empty() {
        let table = table(workflow, timer);
        found.help = format!(
            "the timer never fires; give it `after`, `at` or `cycle` under {table} in duetime.toml"
        );
    }
}

/// The heading of a timer's override.
fn table(workflow: &WorkflowDefinition, timer: &TimerDefinition) -> String {
    let [workflow, timer] = [&workflow.name, &timer.name].map(|name| {
        let is_bare = |byte: u8| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte);
        let name = name.as_str();
        if name.bytes().all(is_bare) { name.to_owned() } else { format!("{name:?}") }
    });
    format!("`[override.{workflow}.{timer}]`")
}

fn on_boundary(
    vendor: Vendor,
    timer: &TimerDefinition,
    schedule: Option<&Schedule>,
) -> Option<Diagnostic> {
    let is_duration = timer.form == Form::Duration
        && schedule.is_none_or(|it| matches!(it, Schedule::Duration(_)));
    let message = match vendor {
        _ if timer.kind != Kind::Boundary || timer.listener => return None,
        Vendor::Unknown if !is_duration => "some engines allow only a duration on a boundary timer",
        Vendor::Zeebe if timer.interrupting.value && timer.form == Form::Cycle => {
            "Camunda 8 allows no cycle on an interrupting boundary timer"
        }
        _ => return None,
    };
    let help = "use a `timeDuration` such as `PT2H` if the model must run there";
    Some(Diagnostic::new(&BOUNDARY_NOT_DURATION, timer.text.span(), message, help))
}

fn lone_duration(timer: &TimerDefinition, schedule: &Schedule) -> Option<Diagnostic> {
    let (Form::Cycle, Schedule::Duration(period)) = (timer.form, schedule) else { return None };
    let message = "this `timeCycle` holds only a duration, so it fires once";
    let help = format!("write `R/{period}` to repeat it, or make it a `timeDuration`");
    Some(Diagnostic::new(&FIRES_ONCE, timer.text.span(), message, help))
}

fn other_time(
    vendor: Vendor,
    workflow: &WorkflowDefinition,
    timer: &TimerDefinition,
    schedule: &Schedule,
) -> Option<Diagnostic> {
    let (text, zone) = (timer.text.as_str(), workflow.zone.unwrap_or_default());
    let is_one_off = timer.interrupting.value || timer.kind == Kind::Standalone;
    let arming = Arming { schedule, text, is_one_off, now: workflow.now?, zone };
    let Difference { ours, theirs, cause } = vendor.difference(arming)?;
    let [ours, theirs] = [ours, theirs].map(|at: Option<Instant>| match at {
        Some(at) if at == arming.now => "fires at once".to_owned(),
        Some(at) => format!("fires on {}", zone.show(at)),
        None => "has no firing left".to_owned(),
    });
    let engine = vendor.name();
    let message = format!("{engine} {theirs}, where duetime {ours}");
    let help = format!("{engine} {cause}; allow `engine-differs` if duetime alone runs this timer");
    Some(Diagnostic::new(&ENGINE_DIFFERS, timer.text.span(), message, help))
}

fn engine_calendar(workflow: &WorkflowDefinition, timer: &TimerDefinition) -> Option<Diagnostic> {
    let name = timer.engine_calendar.as_ref().filter(|_| timer.calendar.is_none())?;
    let message = format!(
        "only the engine knows the business calendar {}, so this timer counts all hours",
        quoted(name.as_str())
    );
    let table = table(workflow, timer);
    let help = format!("describe it in duetime.toml, and name it as `calendar` under {table}");
    Some(Diagnostic::new(&FOREIGN_CALENDAR, name.span(), message, help))
}
