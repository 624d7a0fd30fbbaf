//! `duetime diff`: compares two versions of a file.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::input;
use super::options::LoadOptions;
use super::output::{BAD, BOLD, DIM, Exit, GOOD, Out, Outcome};
use crate::api::Diff;
use crate::import::{Level, Sources};
use crate::runtime::{ChangeKind, Changed, Consequences, WorkflowDiff};
use crate::timer::codes::INCOMPATIBLE;

/// Compare two versions of a file, and say what deploying the new one does to live instances
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime diff old/order.bpmn order.bpmn
  git show HEAD:./expenses.timers.toml | duetime diff - expenses.timers.toml
  duetime diff ../released/App.mpr App.mpr --deny incompatible")]
pub(super) struct Args {
    /// The version that is deployed: a `.timers.toml`, BPMN or `.mpr` file, or `-` for standard
    /// input
    old: PathBuf,
    /// The next version
    new: PathBuf,
    /// Print `{"incompatible":…,"workflows":[…]}`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: LoadOptions,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    if args.old == Path::new("-") && args.new == Path::new("-") {
        return Err(Exit::Input("only one version can come from standard input".to_owned()));
    }
    let sources = args.load.sources()?;
    let old = Diff::without_warnings(load(&args.old, &args.new, &sources)?);
    input::review(&args.old, &old.source, &old.diagnostics)?;
    let new = load(&args.new, &args.old, &sources)?;
    input::review(&args.new, &new.source, &new.diagnostics)?;
    let diff = Diff::new(&old, &new);
    if args.json {
        out.json(&diff)?;
    } else {
        let changed =
            diff.workflows.iter().filter(|it| it.workflow.change != ChangeKind::Unchanged);
        changed.clone().try_for_each(|workflow| show(workflow, out))?;
        let verdict = match changed.count() {
            0 => out.paint(GOOD, "no changes"),
            _ if diff.incompatible => out.paint(BAD, "some instances would become incompatible"),
            _ => out.paint(GOOD, "every instance would go on"),
        };
        writeln!(out, "{verdict}")?;
    }
    let is_denied =
        || sources.at(&args.new).environment().levels.of(&INCOMPATIBLE) == Some(Level::Deny);
    if diff.incompatible && is_denied() { Err(Exit::Shown) } else { Ok(()) }
}

/// A text from standard input finds its calendars and its `duetime.toml` beside the other version.
fn load(path: &Path, other: &Path, sources: &Sources) -> Outcome<crate::import::Document> {
    let source =
        input::source(path, sources.limits()).map_err(|error| input::fault(path, error))?;
    let loader = if path == "-" { sources.at(other).format(None) } else { sources.at(path) };
    Ok(loader.text(&source))
}

fn show(diff: &WorkflowDiff, out: &mut Out) -> Outcome {
    let (name, change) = (&diff.workflow.name, format!("({})", word(diff.workflow.change)));
    writeln!(out, "{} {}", out.paint(BOLD, name), out.paint(DIM, &change))?;
    let itself = Some(&diff.workflow).filter(|it| !it.keys.is_empty());
    let changes = (itself.map(|it| ("workflow", it)).into_iter())
        .chain(diff.steps.iter().map(|it| ("step", it)))
        .chain(diff.timers.iter().map(|it| ("timer", it)));
    let changes =
        changes.flat_map(|(sort, it)| rows(format!("{sort} {}", it.name), changes_of(it)));
    let places = diff.activities.iter().map(|it| (it.activity.as_str(), &it.consequences));
    let places = [("(anywhere)", &diff.everywhere)].into_iter().chain(places);
    let places = places.flat_map(|(name, it)| rows(name.to_owned(), lines_of(it)));
    for (header, rows) in [
        (["what", "change"], changes.collect::<Vec<_>>()),
        (["waiting at", "on deploy"], places.collect()),
    ] {
        if !rows.is_empty() {
            out.table(&header, &rows)?;
            writeln!(out)?;
        }
    }
    Ok(())
}

/// A row for each line, with the name in the first.
fn rows(mut name: String, lines: Vec<String>) -> impl Iterator<Item = Vec<String>> {
    lines.into_iter().map(move |line| vec![std::mem::take(&mut name), line])
}

fn word(change: ChangeKind) -> &'static str {
    match change {
        ChangeKind::Added => "added",
        ChangeKind::Removed => "removed",
        ChangeKind::Changed => "changed",
        ChangeKind::Unchanged => "unchanged",
    }
}

fn changes_of(changed: &Changed) -> Vec<String> {
    let text = |value: &Value| match value {
        Value::Null => "(none)".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let keys = changed
        .keys
        .iter()
        .map(|(key, [old, new])| format!("{key}: {} → {}", text(old), text(new)));
    match changed.change {
        ChangeKind::Changed if changed.keys.is_empty() => {
            vec!["its calendar, or what else it depends on".to_owned()]
        }
        ChangeKind::Changed => keys.collect(),
        change => keys.chain([word(change).to_owned()]).collect(),
    }
}

fn lines_of(consequences: &Consequences) -> Vec<String> {
    let Consequences { conflicts, armed, cancelled, adapted } = consequences;
    let conflicts = conflicts.iter().flat_map(|it| {
        let advice = it.conflict.advice();
        let reason = it.reason.trim_end_matches(&advice).trim_end_matches("; ");
        [format!("incompatible: {reason}"), format!("  {advice}")]
    });
    let timers = [
        (cancelled, "is cancelled"),
        (armed, "is armed as of the deploy"),
        (adapted, "keeps its pending occurrence, and follows the new keys after it"),
    ];
    let timers =
        timers.map(|(names, fate)| names.iter().map(move |name| format!("`{name}` {fate}")));
    conflicts.chain(timers.into_iter().flatten()).collect()
}
