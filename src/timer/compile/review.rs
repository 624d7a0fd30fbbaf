//! Warnings for timers that compile, but will not fire as their authors think.

use crate::base::diagnostic::{Diagnostic, quoted};
use crate::timer::definition::{TimerDefinition, WorkflowDefinition};
use crate::timer::schedule::Schedule;
use crate::timer::schedule::codes::HOLIDAYS_RUN_OUT;
use crate::timer::text::SourceText;
use crate::timer::workflow::{Timer, Trigger};

/// Searching a calendar for a cycle's first slot can take milliseconds.
const MOST_SEARCHES: usize = 200;

/// `timers` are those of the workflow in its order, as far as they compiled.
pub(super) fn review(workflow: &WorkflowDefinition, timers: &[Option<Timer>]) -> Vec<Diagnostic> {
    let zone = workflow.zone.unwrap_or_default();
    let (mut warnings, mut searches) = (Vec::new(), 0);
    let mut unused = workflow.calendars.clone();
    for (stated, timer) in workflow.timers.iter().zip(timers) {
        let Some(timer) = timer else { continue };
        if let Trigger::Schedule(schedule) = &timer.trigger {
            searches +=
                usize::from(timer.calendar.is_some() && matches!(schedule, Schedule::Cycle(_)));
            let clock = if searches > MOST_SEARCHES { zone.into() } else { timer.clock(zone) };
            let found =
                schedule.review(stated.text.as_str(), workflow.weekdays, workflow.now, clock);
            warnings.extend(found.map(|found| place(found, &stated.text, stated)));
        }
        // Each calendar is reviewed at the first timer that may use it.
        let (Some(text), Some(now)) = (&stated.calendar, workflow.now) else { continue };
        let used: Vec<_> = match timer.calendar_choice {
            Some(_) => unused.drain(..).collect(),
            None => unused.swap_remove_entry(text.as_str()).into_iter().collect(),
        };
        for (name, calendar) in used {
            let Some(year) = calendar.and_then(|it| it.has_run_out(now, zone)) else { continue };
            let message = format!("the holidays of {} end in {year}", quoted(&name));
            let help = "add the later years, or write yearly ones such as `12-25` and `easter+1`";
            let found = Diagnostic::new(&HOLIDAYS_RUN_OUT, 0..text.as_str().len(), message, help);
            warnings.push(place(found, text, stated));
        }
    }
    warnings
}

/// The text of an override lies in another file.
fn place(found: Diagnostic, text: &SourceText, stated: &TimerDefinition) -> Diagnostic {
    if stated.is_overridden {
        Diagnostic { span: stated.name.span(), ..found }
    } else {
        text.place(found)
    }
}
