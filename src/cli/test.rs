//! `duetime test`: runs `.tests.toml` files.

use std::io::Write;
use std::path::PathBuf;

use serde::Serialize;

use super::input;
use super::options::LoadOptions;
use super::output::{BAD, BOLD, Exit, GOOD, Out, Outcome, counted, printable};
use crate::api::TestResult;
use crate::api::report::junit::Junit;
use crate::base::text::LineIndex;
use crate::import::FileKind;
use crate::runtime::simulate::{Mismatch, Suite};

/// Run tests of expressions, timers and scenarios
#[derive(clap::Args)]
#[command(after_help = r#"A file of tests:
  [[test]]
  name = "a month after 31 January is the end of February"
  expr = "addMonths([%CurrentDateTime%], 1)"
  now = "2027-01-31 09:00"
  want = "2027-02-28 09:00"

Examples:
  duetime test sla.tests.toml
  duetime test workflows/ --format junit > results.xml"#)]
pub(super) struct Args {
    /// `.tests.toml` files, folders of them, or `-` for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print `{"file","name","passed"}` for each test, with a `diagnostic` if it did not pass
    #[arg(long)]
    json: bool,
    /// The form of the report
    #[arg(long, default_value = "text", conflicts_with = "json")]
    format: TestFormat,
    #[command(flatten)]
    load: LoadOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum TestFormat {
    Text,
    /// The same as `--json`
    Json,
    /// JUnit's XML, for a CI server's page of test results
    Junit,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let (sources, now) = (args.load.sources()?, chrono::Utc::now().into());
    let files = input::files(&args.paths, |path| FileKind::of_path(path) == Some(FileKind::Tests))?;
    if files.is_empty() {
        return Err(Exit::Input("there is no `.tests.toml` file to run".to_owned()));
    }
    let (format, mut junit) =
        (if args.json { TestFormat::Json } else { args.format }, Junit::default());
    let (mut passed, mut failed, mut unusable) = (0, 0, 0);
    for path in &files {
        let (name, source) = (input::name(path), input::read_text(path, sources.limits())?);
        let suite = Suite::run(&source, &sources.at(path), now);
        let failures = suite.verdicts.iter().filter(|verdict| verdict.mismatch.is_some()).count();
        (passed, failed) = (passed + suite.verdicts.len() - failures, failed + failures);
        unusable += usize::from(suite.verdicts.is_empty());
        match format {
            TestFormat::Text => show(&name, &source, &suite, out)?,
            TestFormat::Json => print(&name, &source, &suite, out)?,
            TestFormat::Junit => junit.add_tests(&name, &source, &suite),
        }
    }
    let is_good = failed + unusable == 0;
    if format == TestFormat::Junit {
        out.write_all(junit.xml().as_bytes())?;
    }
    if format != TestFormat::Json {
        let out = if format == TestFormat::Text { out } else { &mut Out::stderr() };
        let mut summary = format!("{passed} passed, {failed} failed");
        if unusable > 0 {
            summary += &format!(", {} not run", counted(unusable, "file"));
        }
        let summary = out.paint(if is_good { GOOD } else { BAD }, &summary);
        writeln!(out, "{summary}")?;
    }
    if is_good { Ok(()) } else { Err(Exit::Shown) }
}

fn show(name: &str, source: &str, suite: &Suite, out: &mut Out) -> Outcome {
    let heading = out.paint(BOLD, name);
    writeln!(out, "{heading}")?;
    for verdict in &suite.verdicts {
        let (style, word) = if verdict.mismatch.is_none() { (GOOD, "ok  ") } else { (BAD, "FAIL") };
        let (word, name) = (out.paint(style, word), printable(&verdict.name));
        writeln!(out, "  {word}  {name}")?;
    }
    writeln!(out)?;
    let lines = LineIndex::new(source);
    out.diagnostics_in(name, &lines, &suite.diagnostics)?;
    for Mismatch { diagnostic, rows } in
        suite.verdicts.iter().filter_map(|it| it.mismatch.as_deref())
    {
        out.diagnostics_in(name, &lines, std::slice::from_ref(diagnostic))?;
        if !rows.is_empty() {
            let rows = rows.iter().map(|(wanted, got, agrees)| {
                vec![if *agrees { "" } else { "  ≠" }.to_owned(), wanted.clone(), got.clone()]
            });
            out.table(&["", "wanted", "got"], &rows.collect::<Vec<_>>())?;
            writeln!(out)?;
        }
    }
    Ok(())
}

fn print(file: &str, source: &str, suite: &Suite, out: &mut Out) -> Outcome {
    #[derive(Serialize)]
    struct Line<'a> {
        file: &'a str,
        #[serde(flatten)]
        result: TestResult<'a>,
    }
    TestResult::all(suite, source)
        .into_iter()
        .try_for_each(|result| out.json(&Line { file, result }))
}
