//! `duetime compile`: shows a file's timers.

use std::io::Write;
use std::path::PathBuf;

use super::input;
use super::options::LoadOptions;
use super::output::{BOLD, DIM, Exit, Out, Outcome, counted, printable};
use crate::api::Summary;
use crate::base::diagnostic;
use crate::timer::schedule::Closed;
use crate::timer::{Form, Keyed, Overlap, SourceText, TimerDefinition, WorkflowDefinition};

/// Show the timers of a timer file, BPMN or a Mendix project
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime compile expenses.timers.toml
  duetime compile order.bpmn --json --deny boundary-not-duration")]
pub(super) struct Args {
    /// A `.timers.toml`, BPMN or `.mpr` file, or `-` for standard input
    file: PathBuf,
    /// Print `{"workflows":[…],"diagnostics":[…]}`, with the faulty timers too
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: LoadOptions,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let document = input::document(&args.file, &args.load.sources()?)?;
    let has_errors = document.has_errors();
    if args.json {
        out.json(&Summary::from(document))?;
    } else {
        Out::stderr().diagnostics(
            &input::name(&args.file),
            &document.source,
            &document.diagnostics,
        )?;
        if document.definitions.is_empty() && !has_errors {
            writeln!(out, "no workflows")?;
        }
        for (index, workflow) in document.definitions.iter().enumerate() {
            out.write_all(if index > 0 { b"\n" } else { b"" })?;
            show(workflow, out)?;
        }
    }
    if has_errors { Err(Exit::Shown) } else { Ok(()) }
}

fn show(workflow: &WorkflowDefinition, out: &mut Out) -> Outcome {
    let zone = workflow.zone.map(|zone| format!(", {zone}")).unwrap_or_default();
    let about = match &workflow.model {
        Some(model) if model.excluded => "(excluded from the app)".to_owned(),
        _ if workflow.scheduled_event.is_some() => format!("(scheduled event{zone})"),
        _ => format!("({}{zone})", counted(workflow.timers.len(), "timer")),
    };
    let (name, about) = (out.paint(BOLD, workflow.name.as_str()), out.paint(DIM, &about));
    writeln!(out, "{name} {about}")?;
    if let Some(event) = &workflow.scheduled_event {
        writeln!(out, "{}", printable(&event.to_string()))?;
    }
    if workflow.timers.is_empty() {
        return Ok(());
    }
    out.table(
        &["timer", "kind", "fires"],
        &workflow.timers.iter().flat_map(rows).collect::<Vec<_>>(),
    )
}

/// A row for the timer, and one more for each further key.
fn rows(timer: &TimerDefinition) -> Vec<Vec<String>> {
    let mut kind = timer.kind.name().to_owned();
    match (&timer.attached_to, &timer.within) {
        (Some(host), _) => kind += &format!(" on {}", one_line(&host.value)),
        (None, Some(sub_process)) => kind += &format!(" in {sub_process}"),
        (None, None) => {}
    }
    let when = match (timer.form, one_line(&timer.text)) {
        (_, text) if text.is_empty() => "(no time given)".to_owned(),
        (Form::Duration, text) if timer.before.value => format!("{text} before"),
        (Form::Duration, text) => format!("after {text}"),
        (Form::Cycle, text) => format!("cycle {text}"),
        (_, text) => format!("at {text}"),
    };
    let keyed = |label, entry: &Option<Keyed<SourceText>>| {
        entry.as_ref().map(|entry| format!("{label} {}", one_line(&entry.value)))
    };
    let repeat = timer.repeat.as_ref().map(|Keyed { value: repeat, .. }| {
        let max = repeat.max.as_ref().map(|max| format!(", {} in all", max.value));
        let overlap = if repeat.overlap == Overlap::Allow { ", flows may overlap" } else { "" };
        format!("then every {}{}{overlap}", one_line(&repeat.every), max.unwrap_or_default())
    });
    let further = [
        keyed(if timer.before.value { "the date" } else { "from" }, &timer.from),
        keyed(if timer.before.value { "the end of" } else { "on the clock of" }, &timer.of),
        timer.track.value.then(|| "following the context".to_owned()),
        timer.calendar.as_ref().map(|name| format!("in the hours of {}", one_line(name))),
        timer.closed.as_ref().map(|closed| {
            let moves = match closed.value {
                Closed::Next => "at the next opening",
                Closed::Skip => "not at all",
                Closed::Previous => "on the last day that is open",
            };
            format!("when closed, {moves}")
        }),
        keyed("paused while", &timer.pause_while),
        repeat,
        keyed("until", &timer.until),
        timer.end_date.as_ref().map(|end| format!("ending {}", one_line(end))),
        timer.interrupting.value.then(|| "and interrupts".to_owned()),
        timer.faulty.then(|| "faulty: it never fires".to_owned()),
    ];
    let further =
        further.into_iter().flatten().map(|text| vec![String::new(), String::new(), text]);
    std::iter::once(vec![one_line(&timer.name), kind, when]).chain(further).collect()
}

/// A text on one line, and cut short: `--json` has it whole.
fn one_line(text: &SourceText) -> String {
    const MOST_CHARACTERS: usize = 120;
    let line = text.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
    diagnostic::one_line(&line, MOST_CHARACTERS)
}
