//! `duetime check`: reports every mistake in files, in folders of them and in expressions.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::options::LoadOptions;
use super::output::{BAD, Failure, GOOD, NOTE, Out, Outcome, counted};
use super::{batch, input};
use crate::api::{Query, Session};
use crate::base::diagnostic::{Located, Span};
use crate::base::text::LineIndex;
use crate::ide::{self, Language};
use crate::import::{self, FileKind, Loader, Sources};
use crate::runtime::simulate::Suite;
use crate::{Diagnostic, Engine};

/// Report every mistake in expressions, timer files, BPMN, schemas and Mendix projects
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime check workflows/ --deny warnings
  duetime check order.bpmn expenses.timers.toml --json
  duetime check App.mpr --skip-marketplace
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
    /// In a Mendix project, leave out the modules that came from the Marketplace
    #[cfg(feature = "mendix")]
    #[arg(long)]
    skip_marketplace: bool,
    /// Answer JSON Lines on standard input: `expr`, and optionally `schema` and `type`
    #[arg(long, conflicts_with_all = ["paths", "expr"])]
    batch: bool,
    #[command(flatten)]
    load: LoadOptions,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let options = args.load.options()?;
    if args.batch {
        let session = Session::of_command(options, Query::default());
        return batch::serve(&session, "expr", out, |call| Ok(call.check()));
    }
    let sources = Sources::new(&Engine::default(), options);
    let files = input::files(&args.paths, |path| {
        FileKind::of_path(path)
            .is_some_and(|kind| !matches!(kind, FileKind::MendixUnit | FileKind::Tests))
    })?;
    if let Some(folder) = args.paths.first().filter(|_| files.is_empty()) {
        return Err(input::fault(
            folder,
            "there is no expression, timer file, BPMN file or project here",
        ));
    }
    let mut findings = Findings { args, out, errors: 0, warnings: 0 };
    for source in &args.expr {
        let found = check(source, FileKind::Expression, sources.at("".as_ref()));
        findings.add("<expression>", source, found)?;
    }
    for path in &files {
        #[cfg(feature = "mendix")]
        if import::is_mendix(path) {
            super::project::check(
                path,
                &sources.at(path).environment(),
                args.skip_marketplace,
                &mut findings,
            )?;
            continue;
        }
        match input::source(path, sources.limits()) {
            Ok(source) => {
                findings.add(
                    &input::name(path),
                    &source,
                    check(&source, FileKind::of(path, &source), sources.at(path)),
                )?;
            }
            Err(cause) => findings.unreadable(path, &cause)?,
        }
    }
    findings.conclude(files.len())
}

fn check(source: &str, kind: FileKind, loader: Loader<'_>) -> Vec<Diagnostic> {
    match Language::of_kind(kind) {
        Some(language) => ide::Document::load(source, language, loader).diagnostics().to_vec(),
        None => Suite::mistakes(source, &loader),
    }
}

/// Shows mistakes as they are found, and counts them.
pub(super) struct Findings<'a> {
    args: &'a Args,
    out: &'a mut Out,
    errors: usize,
    warnings: usize,
}

impl Findings<'_> {
    fn add(&mut self, file: &str, source: &str, diagnostics: Vec<Diagnostic>) -> Outcome {
        self.add_within(file, (file, &()), source, diagnostics)
    }

    /// Adds the mistakes of a part of a file, which has a heading for people and keys for JSON.
    pub(super) fn add_within(
        &mut self,
        file: &str,
        (heading, keys): (&str, &impl Serialize),
        source: &str,
        diagnostics: Vec<Diagnostic>,
    ) -> Outcome {
        #[derive(Serialize)]
        struct InFile<'a, K> {
            file: &'a str,
            #[serde(flatten)]
            keys: &'a K,
            #[serde(flatten)]
            diagnostic: Located<'a>,
        }
        let errors = diagnostics.iter().filter(|found| found.is_error()).count();
        self.errors += errors;
        self.warnings += diagnostics.len() - errors;
        if !self.args.json {
            return self.out.diagnostics(heading, source, &diagnostics);
        }
        let lines = LineIndex::new(source);
        let mut located = diagnostics.iter().map(|found| found.locate(&lines));
        located.try_for_each(|diagnostic| self.out.json(&InFile { file, keys, diagnostic }))
    }

    pub(super) fn unreadable(&mut self, path: &Path, cause: &io::Error) -> Outcome {
        let message = format!("cannot read {}: {cause}", input::name(path));
        let (code, help) = (&import::codes::UNREADABLE_FILE, "check the path and the file");
        self.add(
            &input::name(path),
            "",
            vec![Diagnostic::new(code, Span::default(), message, help)],
        )
    }

    /// Writes a line for people, where it does not mix with JSON.
    #[cfg(feature = "mendix")]
    pub(super) fn remark(&mut self, line: &str) -> Outcome {
        let out = if self.args.json { &mut Out::stderr() } else { &mut *self.out };
        Ok(writeln!(out, "{}", super::output::printable(line))?)
    }

    #[cfg(feature = "mendix")]
    pub(super) fn flush(&mut self) -> Outcome {
        Ok(self.out.flush()?)
    }

    fn conclude(self, files: usize) -> Outcome {
        let (errors, warnings) = (counted(self.errors, "error"), counted(self.warnings, "warning"));
        let (style, verdict) = match (self.errors, self.warnings) {
            (0, 0) => (GOOD, "no mistakes".to_owned()),
            (0, _) => (NOTE, warnings),
            (_, 0) => (BAD, errors),
            _ => (BAD, format!("{errors} and {warnings}")),
        };
        if !self.args.json {
            let scope =
                if files == 0 { String::new() } else { format!(" in {}", counted(files, "file")) };
            let verdict = self.out.paint(style, &verdict);
            writeln!(self.out, "{verdict}{scope}")?;
        }
        if self.errors > 0 { Err(Failure::Shown) } else { Ok(()) }
    }
}
