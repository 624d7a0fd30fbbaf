//! `duetime simulate`: plays a scenario on a virtual clock.

use std::collections::HashSet;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use unicode_width::UnicodeWidthStr;

use super::options::LoadOptions;
use super::output::{BAD, DIM, Exit, NOTE, Out, Outcome, printable};
use super::story::Story;
use super::{batch, input};
use crate::base::time::MINUTE;
use crate::import::{Levels, Loader};
use crate::runtime::simulate::words::words;
use crate::runtime::simulate::{
    Happening, Narrator, PlayError, Player, Simulation, Source, Timeline, missing_variables,
};
use crate::runtime::{Event, EventKind, Variables};
use crate::timer::Workflow;
use crate::{Diagnostic, Instant, Zone};

/// Show what a file's timers do on a virtual clock, in a scenario or if nobody acts
#[derive(clap::Args)]
#[command(after_help = r#"A scenario has a command on each line, in order of time:
  {"at": "2027-03-01T09:00", "do": "start", "instance": "claim-17", "context": {}}
  {"at": "2027-03-01T09:00", "do": "enter", "instance": "claim-17", "activity": "review"}
  {"at": "2027-03-08", "do": "advance"}

Examples:
  duetime simulate order.bpmn
  duetime simulate order.bpmn --print-scenario > order.jsonl
  duetime simulate order.bpmn order.jsonl --zone Europe/Berlin --svg order.svg"#)]
pub(super) struct Args {
    /// A `.timers.toml` or BPMN file, or a Mendix `.mpr`
    file: PathBuf,
    /// Commands as JSON Lines, or `-` for standard input [default: nobody acts, and an instance
    /// waits at each place that has timers]
    scenario: Option<PathBuf>,
    /// When to begin, without a scenario [default: the present]
    #[arg(long, value_name = "TIME", conflicts_with = "scenario")]
    now: Option<String>,
    /// A JSON file with the variables of each instance whose `start` gives none
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// Print the scenario in which nobody acts, to edit, in place of playing it
    #[arg(long, conflicts_with_all = ["scenario", "json", "svg"])]
    print_scenario: bool,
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
    let inputs = [&args.scenario, &args.context].into_iter().flatten().chain([&args.file]);
    if inputs.filter(|path| *path == Path::new("-")).count() > 1 {
        let cause = "standard input can hold the file, the scenario or the context, but only one";
        return Err(Exit::Input(cause.to_owned()));
    }
    let sources = args.load.sources()?;
    let (limits, levels) = (sources.limits(), sources.at(&args.file).environment().levels);
    let zone = args.zone.as_deref().map(str::parse::<Zone>).transpose();
    let zone = zone.map_err(|error| Exit::Input(format!("--zone: {error}")))?;
    let document = input::sound_document(&args.file, &sources)?;
    let scenario = args.scenario.as_ref().unwrap_or(&args.file);
    let mut compile = |source: Source<'_>| deployed(source, &sources.at(scenario));
    let simulation = Simulation::new(document.workflows.clone(), zone, *limits);
    let (zone, mut player) = (simulation.zone(), Player::new(simulation, &mut compile));
    let review = |path: &Path, text: &str, mut diagnostics| {
        levels.apply(&mut diagnostics);
        input::review(path, text, &diagnostics)
    };
    if let Some(path) = &args.context {
        let text = input::read_text(path, limits)?;
        let context = Variables::parse(&text).map_err(|error| input::fault(path, error))?;
        review(path, &text, player.names.check_context(&text))?;
        player.simulation.context = Some(context);
    }

    let mut printer = Printer {
        narrator: (!args.json).then(|| Narrator::new(zone)),
        timeline: args.svg.as_ref().map(|_| Timeline::new(zone, limits)),
        only_draws: args.svg.as_deref() == Some(Path::new("-")),
        story: Story::default(),
    };
    if args.scenario.is_some() {
        batch::each_line(scenario, limits, out, |number, line, out| {
            let at_line = |cause| input::fault(scenario, format!("line {number}: {cause}"));
            printer.play(&mut player, (number, line), out)?.map_err(at_line)
        })?;
    } else {
        let now = args.now.as_deref().map_or(Ok(this_minute()), |text| zone.parse_moment(text));
        let now = now.map_err(|error| Exit::Input(format!("--now: {error}")))?;
        let missing = missing_variables(&document, player.simulation.context.as_ref());
        review(&args.file, &document.source, missing)?;
        let text = player.simulation.unattended(now);
        if args.print_scenario {
            return Ok(out.write_all(text.as_bytes())?);
        }
        if !args.json && !printer.only_draws {
            let note = match document.workflows.iter().any(|it| !it.timers().is_empty()) {
                true => "If nobody acts (--print-scenario gives the commands, to edit):",
                false => "There is no timer that can fire.",
            };
            let note = out.paint(DIM, note);
            writeln!(out, "{note}")?;
        }
        let ids = text.lines().flat_map(words).filter(|word| word.value_of() == Some("instance"));
        printer.story.subject_width = ids.map(|id| id.text().width()).max().unwrap_or(0);
        for (number, line) in (1..).zip(text.lines()) {
            let played = printer.play(&mut player, (number, Ok(line)), out)?;
            played.map_err(|cause| input::fault(&args.file, cause))?;
        }
    }
    match args.svg.as_ref().zip(printer.timeline) {
        Some((_, timeline)) if printer.only_draws => out.write_all(timeline.svg().as_bytes())?,
        Some((path, timeline)) => {
            std::fs::write(path, timeline.svg()).map_err(|error| input::fault(path, error))?;
        }
        None => {}
    }
    out.flush()?;
    args.scenario.as_ref().map_or(Ok(()), |path| warn_of_typos(&player, path, &levels))
}

fn this_minute() -> Instant {
    let Instant(now) = chrono::Utc::now().into();
    Instant(now - now.rem_euclid(MINUTE))
}

/// A scenario streams, so its lines are gone by now. Each typo is told once.
fn warn_of_typos(player: &Player<'_>, path: &Path, levels: &Levels) -> Outcome {
    let at_line = |(number, found): (usize, Diagnostic)| Diagnostic {
        message: format!("{}: line {number}: {found}", input::name(path)),
        ..found
    };
    let mut told = HashSet::new();
    let typos = player.typos().filter(|(_, found)| told.insert(found.message.clone()));
    let (mut typos, mut log) = (typos.map(at_line).collect(), Out::stderr());
    levels.apply(&mut typos);
    for found in &typos {
        let (style, severity) = if found.is_error() { (BAD, "error") } else { (NOTE, "warning") };
        let label = log.paint(style, &format!("{severity}[{}]:", found.code.name));
        writeln!(log, "{label} {}; {}", printable(&found.message), found.help)?;
    }
    if typos.iter().any(Diagnostic::is_error) { Err(Exit::Shown) } else { Ok(()) }
}

fn deployed(source: Source<'_>, loader: &Loader<'_>) -> Result<Vec<Workflow>, String> {
    let (name, document) = source.load(loader)?;
    match input::review(name.as_ref(), &document.source, &document.diagnostics) {
        Ok(()) => Ok(document.workflows),
        Err(_) => Err("the new version has errors".to_owned()),
    }
}

/// Writes and draws the simulation. Without a narrator, events are written as JSON.
struct Printer {
    narrator: Option<Narrator>,
    timeline: Option<Timeline>,
    /// Whether the drawing takes standard output.
    only_draws: bool,
    story: Story,
}

impl Printer {
    /// Plays a line. The inner error says what is wrong with it.
    fn play(
        &mut self,
        player: &mut Player<'_>,
        line: (usize, Result<&str, String>),
        out: &mut Out,
    ) -> Outcome<Result<(), String>> {
        let mut written = Ok(());
        let played = player.play(line, &mut |happening| {
            written = self.write(happening, out);
            match &mut self.timeline {
                _ if written.is_err() => ControlFlow::Break(()),
                Some(timeline) => timeline.record(happening),
                None => ControlFlow::Continue(()),
            }
        });
        written?;
        Ok(played.map_err(|error| match error {
            PlayError::BadLine(cause) => cause,
            PlayError::Observer => {
                let most = player.simulation.runtime().machine().limits().listed_firings;
                format!("the drawing passes the limit of {most} firings; shorten the scenario")
            }
        }))
    }

    fn write(&mut self, happening: Happening<'_>, out: &mut Out) -> Outcome {
        match (&mut self.narrator, happening) {
            _ if self.only_draws => {}
            (Some(narrator), _) => {
                if let Some(sentence) = narrator.tell(happening) {
                    self.story.say(&sentence, out)?;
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
