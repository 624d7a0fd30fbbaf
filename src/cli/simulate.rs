//! `duetime simulate`: plays a scenario on a virtual clock.

use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anstyle::Style;
use unicode_width::UnicodeWidthStr;

use super::options::LoadOptions;
use super::output::{BAD, BOLD, DIM, Failure, GOOD, NOTE, Out, Outcome, printable};
use super::{batch, input};
use crate::Zone;
use crate::import::Loader;
use crate::runtime::simulate::{
    Happening, Narrator, Sentence, Simulation, Source, Stop, Timeline, Tone,
};
use crate::runtime::{Event, EventKind};
use crate::timer::Workflow;

/// Play a scenario's commands on a virtual clock, and show what fires
#[derive(clap::Args)]
#[command(after_help = r#"A scenario has a command on each line, in order of time:
  {"at": "2027-03-01T09:00", "do": "start", "instance": "claim-17", "context": {}}
  {"at": "2027-03-01T09:00", "do": "enter", "instance": "claim-17", "activity": "review"}
  {"at": "2027-03-08", "do": "advance"}

Examples:
  duetime simulate expenses.timers.toml expenses.jsonl
  duetime simulate order.bpmn order.jsonl --zone Europe/Berlin --svg order.svg"#)]
pub(super) struct Args {
    /// A `.timers.toml` or BPMN file
    file: PathBuf,
    /// Commands as JSON Lines, or `-` for standard input
    scenario: PathBuf,
    /// The zone to run in and to show times in [default: the file's, or else UTC]
    #[arg(long)]
    zone: Option<String>,
    /// Print each event as a line of JSON
    #[arg(long)]
    json: bool,
    /// Draw the timeline into this file too, or for `-` in place of the other output
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    load: LoadOptions,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    if args.file == Path::new("-") && args.scenario == args.file {
        let cause = "standard input can hold the file or the scenario, but not both";
        return Err(Failure::Input(cause.to_owned()));
    }
    let sources = args.load.sources()?;
    let zone = args.zone.as_deref().map(str::parse::<Zone>).transpose();
    let zone = zone.map_err(|error| Failure::Input(format!("--zone: {error}")))?;
    let workflows = input::sound_document(&args.file, &sources)?.workflows;
    let mut simulation = Simulation::new(workflows, zone, *sources.limits());
    let mut printer = Printer {
        narrator: (!args.json).then(|| Narrator::new(simulation.zone())),
        timeline: args.svg.as_ref().map(|_| Timeline::new(simulation.zone(), sources.limits())),
        only_draws: args.svg.as_deref() == Some(Path::new("-")),
        subject_width: 0,
    };
    batch::each_line(&args.scenario, sources.limits(), out, |number, line, out| {
        let at_line = |cause| input::fault(&args.scenario, format!("line {number}: {cause}"));
        let mut written = Ok(());
        let mut observe = |happening: Happening<'_>| match printer.write(happening, out) {
            Ok(()) => printer.draw(happening),
            Err(failure) => {
                written = Err(failure);
                ControlFlow::Break(())
            }
        };
        let mut compile = |source: Source<'_>| deployed(source, &sources.at(&args.scenario));
        match simulation.play(line.map_err(at_line)?, &mut compile, &mut observe) {
            Ok(()) => Ok(()),
            Err(Stop::BadLine(cause)) => Err(at_line(cause)),
            Err(Stop::Observer) => written.and(Err(at_line(format!(
                "the drawing passes the limit of {} firings; shorten the scenario",
                sources.limits().listed_firings
            )))),
        }
    })?;
    match args.svg.as_ref().zip(printer.timeline) {
        Some((_, timeline)) if printer.only_draws => Ok(out.write_all(timeline.svg().as_bytes())?),
        Some((path, timeline)) => {
            std::fs::write(path, timeline.svg()).map_err(|error| input::fault(path, error))
        }
        None => Ok(()),
    }
}

fn deployed(source: Source<'_>, loader: &Loader<'_>) -> Result<Vec<Workflow>, String> {
    let (name, document) = source.load(loader)?;
    match input::review(name.as_ref(), &document.source, &document.diagnostics) {
        Ok(()) => Ok(document.workflows),
        Err(_) => Err("the new version has mistakes".to_owned()),
    }
}

/// Writes and draws the simulation. Without a narrator, events are written as JSON.
struct Printer {
    narrator: Option<Narrator>,
    timeline: Option<Timeline>,
    /// Whether the drawing takes standard output.
    only_draws: bool,
    /// That of the widest so far, since the output streams.
    subject_width: usize,
}

impl Printer {
    fn draw(&mut self, happening: Happening<'_>) -> ControlFlow<()> {
        self.timeline.as_mut().map_or(ControlFlow::Continue(()), |it| it.record(happening))
    }

    fn write(&mut self, happening: Happening<'_>, out: &mut Out) -> Outcome {
        match (&mut self.narrator, happening) {
            _ if self.only_draws => {}
            (Some(narrator), _) => {
                if let Some(sentence) = narrator.tell(happening) {
                    self.say(&sentence, out)?;
                }
            }
            (None, Happening::Event(event)) => out.json(event)?,
            (None, _) => {}
        }
        if let Happening::Event(event) = happening {
            warn_if_incompatible(event, out)?;
        }
        Ok(())
    }

    fn say(&mut self, sentence: &Sentence<'_>, out: &mut Out) -> Outcome {
        if let Some(heading) = &sentence.heading {
            let gap = if self.subject_width > 0 { "\n" } else { "" };
            let heading = out.paint(BOLD, heading);
            writeln!(out, "{gap}{heading}")?;
        }
        let subject = if sentence.time.is_some() { sentence.subject } else { "" };
        let subject = printable(subject);
        self.subject_width = self.subject_width.max(subject.width());
        let padding = " ".repeat(self.subject_width - subject.width());
        let (style, bullet) = match sentence.tone {
            Tone::Command => (Style::new(), ""),
            Tone::Firing => (GOOD, "● "),
            Tone::Detail => (DIM, "  "),
            Tone::Trouble => (BAD, "! "),
        };
        let time = sentence.time.as_deref().unwrap_or_default();
        let text = out.paint(style, &format!("{bullet}{}", sentence.text));
        Ok(writeln!(out, "  {time:5}  {subject}{padding}  {text}")?)
    }
}

/// Standard error is this command's log.
fn warn_if_incompatible(event: &Event<'_>, out: &mut Out) -> Outcome {
    let EventKind::Incompatible { reason, .. } = event.kind else { return Ok(()) };
    out.flush()?;
    let mut log = Out::stderr();
    let message = format!("`{}` is incompatible: {reason}", event.instance.unwrap_or_default());
    let label = log.paint(NOTE, "warning:");
    Ok(writeln!(log, "{label} {}", printable(&message))?)
}
