//! `duetime check`: reports the errors and warnings in files, in folders of them and in expressions.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::options::LoadOptions;
use super::output::{BAD, Exit, GOOD, NOTE, Out, Outcome, counted, printable};
use super::{batch, input};
use crate::Engine;
use crate::api::report::junit::Junit;
use crate::api::report::{BaselineFile, CheckedFile, github, sarif};
use crate::api::{Query, Session};
use crate::import::{FileKind, Sources};

/// Report the errors and warnings in expressions, timer files, BPMN, schemas and Mendix projects
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime check workflows/ --deny warnings
  duetime check order.bpmn expenses.timers.toml --json
  duetime check App.mpr --skip-marketplace
  duetime check . --baseline duetime.baseline.json --format sarif > duetime.sarif
  duetime check -e 'addDays($Order/Due, 2)' --schema sales.schema.toml")]
pub(super) struct Args {
    /// Files, `-` for standard input, and folders, in which `.mxexpr`, `.timers.toml`,
    /// `.schema.toml`, BPMN and `.mpr` files are found
    #[arg(value_name = "PATH", required_unless_present_any = ["expr", "batch"])]
    paths: Vec<PathBuf>,
    /// An expression to check
    #[arg(short, long, allow_hyphen_values = true, value_parser = super::eval::expression)]
    expr: Vec<String>,
    /// Print a diagnostic a line, each with its `file`, and in a project its `module`, `document`
    /// and `activity`
    #[arg(long)]
    json: bool,
    /// The form of the report. With any but `text`, summaries go to standard error
    #[arg(long, default_value = "text", conflicts_with_all = ["json", "batch"])]
    format: CheckFormat,
    /// Report only what this baseline does not hold
    #[arg(long, value_name = "FILE", conflicts_with = "batch")]
    baseline: Option<PathBuf>,
    /// Record all that is found in this baseline, instead of reporting it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["baseline", "batch"])]
    write_baseline: Option<PathBuf>,
    #[cfg(feature = "mendix")]
    #[command(flatten)]
    project: super::project::ProjectArgs,
    /// Answer JSON Lines on standard input: `expr`, and optionally `schema` and `type`
    #[arg(long, conflicts_with_all = ["paths", "expr"])]
    batch: bool,
    #[command(flatten)]
    load: LoadOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum CheckFormat {
    Text,
    /// The same as `--json`
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// JUnit's XML, for a CI server's page of test results
    Junit,
    /// Annotations in GitHub Actions
    Github,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let options = args.load.options()?;
    if args.batch {
        let session = Session::of_command(options, Query::default());
        return batch::serve(&session, "expr", out, |call| Ok(call.check()));
    }
    let sources = Sources::new(&Engine::default(), options);
    let paths = input::files(&args.paths, |path| {
        FileKind::of_path(path)
            .is_some_and(|kind| !matches!(kind, FileKind::MendixUnit | FileKind::Tests))
    })?;
    if let Some(folder) = args.paths.first().filter(|_| paths.is_empty()) {
        let cause = "there is no expression, timer file, BPMN file or project here";
        return Err(input::fault(folder, cause));
    }
    let baseline = args.baseline.as_ref().map(|path| {
        let text = input::read_text(path, sources.limits())?;
        BaselineFile::parse(&text)
            .map_err(|cause| input::fault(path, format!("{cause}; {REWRITE}")))
    });
    let mut baseline = baseline.transpose()?;

    let expressions = args.expr.iter().map(|source| {
        let (name, loader) = ("<expression>".to_owned(), sources.at("".as_ref()));
        (CheckedFile::of_text(name, source.clone(), FileKind::Expression, loader), None)
    });
    let checked = expressions.chain(paths.iter().map(|path| check(path, &sources, args)));
    let (mut files, summaries): (Vec<_>, Vec<_>) = checked.unzip();
    if let Some(path) = &args.write_baseline {
        write(baseline.insert(BaselineFile::of(&files)), path)?;
    }
    let known = baseline.map(|baseline| baseline.hide(&mut files));

    let format = if args.json { CheckFormat::Json } else { args.format };
    report(&files, &summaries, format, out)?;
    // The verdict comes last, also where both streams go to one log.
    out.flush()?;
    let errors = files.iter().flat_map(CheckedFile::diagnostics).filter(|it| it.is_error()).count();
    if format != CheckFormat::Json {
        let out = if format == CheckFormat::Text { out } else { &mut Out::stderr() };
        let warnings = files.iter().flat_map(CheckedFile::diagnostics).count() - errors;
        if let Some((path, known)) = args.write_baseline.as_ref().zip(known) {
            let file = printable(&input::name(path));
            writeln!(out, "recorded {} in {file}", counted(known, "finding"))?;
        }
        conclude([errors, warnings], paths.len(), known, out)?;
    }
    if errors > 0 { Err(Exit::Shown) } else { Ok(()) }
}

const REWRITE: &str = "make one with `--write-baseline`";

#[cfg_attr(not(feature = "mendix"), expect(unused_variables))]
fn check(path: &Path, sources: &Sources, args: &Args) -> (CheckedFile, Option<String>) {
    #[cfg(feature = "mendix")]
    if crate::import::is_mendix(path) {
        return super::project::check(path, &sources.at(path).environment(), &args.project);
    }
    let name = input::name(path);
    let file = match input::source(path, sources.limits()) {
        Ok(source) => {
            let kind = FileKind::of(path, &source);
            CheckedFile::of_text(name, source, kind, sources.at(path))
        }
        Err(cause) => CheckedFile::unreadable(name, &cause),
    };
    (file, None)
}

fn write(baseline: &BaselineFile, path: &Path) -> Outcome {
    // `--write-baseline *.bpmn` would replace the first of them.
    if FileKind::of_path(path).is_some() {
        let cause = "a baseline needs a name of its own, such as baseline.json";
        return Err(input::fault(path, cause));
    }
    let json = serde_json::to_string_pretty(baseline).map_err(|cause| input::fault(path, cause))?;
    std::fs::write(path, json + "\n").map_err(|cause| input::fault(path, cause))
}

fn report(
    files: &[CheckedFile],
    summaries: &[Option<String>],
    format: CheckFormat,
    out: &mut Out,
) -> Outcome {
    let mut junit = Junit::default();
    for (file, summary) in files.iter().zip(summaries) {
        match format {
            CheckFormat::Text => file.passages.iter().try_for_each(|passage| {
                let heading = [Some(&*file.name), passage.place()].into_iter().flatten();
                let heading = heading.collect::<Vec<_>>().join(" > ");
                out.diagnostics(&heading, &passage.text, &passage.diagnostics)
            })?,
            CheckFormat::Json => file.json_lines().try_for_each(|line| out.json(&line))?,
            CheckFormat::Github => {
                github::commands(file).try_for_each(|it| writeln!(out, "{it}"))?
            }
            CheckFormat::Junit => junit.add_checked(file),
            CheckFormat::Sarif => {}
        }
        if let Some(summary) = summary {
            let out = if format == CheckFormat::Text { &mut *out } else { &mut Out::stderr() };
            writeln!(out, "{}: {summary}", printable(&file.name))?;
        }
    }
    match format {
        CheckFormat::Junit => Ok(out.write_all(junit.xml().as_bytes())?),
        CheckFormat::Sarif => out.json(&sarif::log(files)),
        _ => Ok(()),
    }
}

fn conclude(
    [errors, warnings]: [usize; 2],
    files: usize,
    known: Option<usize>,
    out: &mut Out,
) -> Outcome {
    let (style, verdict) = match (errors, warnings) {
        (0, 0) => (GOOD, "no mistakes".to_owned()),
        (0, _) => (NOTE, counted(warnings, "warning")),
        (_, 0) => (BAD, counted(errors, "error")),
        _ => (BAD, format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"))),
    };
    let scope = if files == 0 { String::new() } else { format!(" in {}", counted(files, "file")) };
    let known = known.map(|known| format!(", besides {known} in the baseline")).unwrap_or_default();
    let verdict = out.paint(style, &verdict);
    Ok(writeln!(out, "{verdict}{scope}{known}")?)
}
