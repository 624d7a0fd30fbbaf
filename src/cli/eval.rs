//! `duetime eval`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::options::EngineOptions;
use super::output::{BAD, DIM, Exit, Out, Outcome, printable};
use super::{batch, input, sweep};
use crate::api::{self, PreparedQuery, Query, Rule, Session, Stage};
use crate::expr::eval::codes::BAD_CONTEXT;
use crate::{Explanation, Json, Limits, Part, Value, Zone};

const NAME: &str = "<expression>";

const EXAMPLES: &str = "Examples:
  duetime eval 'addDays([%CurrentDateTime%], 1)' --zone Europe/Amsterdam
  duetime eval '$Order/Total * 1.21' --context order.json --json
  duetime eval '$Order/Total > 1000 and $Order/Urgent' --context order.json --explain
  duetime eval 'addMonths([%CurrentDateTime%], 1)' --sweep 2027";

/// Evaluate a Mendix expression
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The expression, or `-` to read it from standard input
    #[arg(required_unless_present = "batch", allow_hyphen_values = true, value_parser = expression)]
    expr: Option<String>,
    /// A JSON object with the variables
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,
    /// The moment of [%CurrentDateTime%] [default: the present]
    #[arg(long, value_name = "TIME")]
    now: Option<String>,
    /// The IANA time zone [default: UTC]
    #[arg(long)]
    zone: Option<String>,
    /// Evaluate for each context in a JSON Lines file, laid over --context
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
    /// Move the present through a year, and list where a clock change, a short month or a
    /// failure affects the result
    #[arg(long, value_name = "YEAR", value_parser = clap::value_parser!(i32).range(1..=9999))]
    #[arg(conflicts_with_all = ["each", "now"])]
    sweep: Option<i32>,
    /// Show the value of each part that is evaluated
    #[arg(long, conflicts_with_all = ["each", "sweep", "batch"])]
    explain: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Answer JSON Lines on standard input: `expr`, and optionally `context`, `schema`, `now`,
    /// `zone`
    #[arg(long, conflicts_with_all = ["expr", "each", "sweep"])]
    batch: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

/// An expression may start with a minus, but `--jsno` is a mistyped option.
pub(super) fn expression(text: &str) -> Result<String, &'static str> {
    let is_option = text
        .strip_prefix("--")
        .is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains('('));
    if is_option { Err("there is no such option") } else { Ok(text.to_owned()) }
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let options = args.engine.options()?;
    let limits = options.limits();
    let context =
        args.context.as_deref().map(|path| input::read_text(path, &limits)).transpose()?;
    let (now, zone) = (args.now.clone(), args.zone.clone());
    let given = Query { now, zone, context: context.clone(), ..Query::default() };
    let session = Session::of_command(options, given);
    let text = match args.expr.as_deref() {
        Some("-") => input::read_text(Path::new("-"), &limits)?,
        text => text.unwrap_or_default().to_owned(),
    };
    let query = Query { text, ..Query::default() };
    let call = input::prepare(&session, &query)?;
    if args.batch {
        return batch::serve(&session, "expr", out, |call| call.eval());
    }
    let (rule, zone) = match call.rule() {
        Ok(rule) => (rule, call.zone_or_utc()),
        Err(failure) => return fail(&failure, args, out),
    };
    Out::stderr().diagnostics(NAME, &query.text, &rule.warnings().list)?;
    if let Some(path) = &args.each {
        return each(&rule, &call, context.as_deref(), (path, &limits), args.json, out);
    }
    let context = Json(context.as_deref().unwrap_or("{}"));
    if let Some(year) = args.sweep {
        let swept =
            rule.run(|it| Ok(it.expression_for(&context, &zone)?.sweep(&context, year, &zone)?));
        return match swept {
            Ok(findings) => sweep::show(&findings, year, zone, args.json, out),
            Err(failure) => fail(&failure, args, out),
        };
    }
    if args.explain {
        return match rule.run(|it| it.explain(&context, call.now, &zone)) {
            Ok(explanation) => explain(explanation, &rule, args, out),
            Err(failure) => fail(&failure, args, out),
        };
    }
    match rule.eval(&context, call.now, zone) {
        Ok(value) if args.json => out.json(&value),
        Ok(value) => Ok(writeln!(out, "{}", shown(&value, zone, out))?),
        Err(failure) => fail(&failure, args, out),
    }
}

/// After a failure, the parts that led up to it are shown all the same.
fn explain(explanation: Explanation, rule: &Rule, args: &Args, out: &mut Out) -> Outcome {
    #[derive(Serialize)]
    struct WithParts<'a, T> {
        #[serde(flatten)]
        outcome: T,
        parts: &'a [Part],
    }
    let parts = &explanation.parts[..];
    match rule.run(|_| Ok(explanation.result.clone()?)) {
        Ok(outcome) if args.json => out.json(&WithParts { outcome, parts }),
        Err(failure) if args.json => {
            out.json(&WithParts { outcome: failure.brief(), parts }).and(Err(Exit::Shown))
        }
        Ok(literal) if parts.is_empty() => Ok(writeln!(out, "{}", literal.brief(Zone::UTC))?),
        outcome => {
            write!(out, "{explanation}").and_then(|()| out.flush())?;
            outcome.map_or_else(|failure| fail(&failure, args, out), |_| Ok(()))
        }
    }
}

/// An error in the context is shown as that file's, not the expression's.
fn fail(failure: &api::Failure, args: &Args, out: &mut Out) -> Outcome {
    match (&args.context, &failure.diagnostics.list[..]) {
        (Some(path), [found]) if found.code == &BAD_CONTEXT && !args.json => {
            Err(input::fault(path, format_args!("{}; {}", found.message, found.help)))
        }
        _ => out.fail(failure, NAME, args.json),
    }
}

/// A value for people. Its tabs and line breaks stay, but nothing that would steer a terminal.
fn shown(value: &Value, zone: Zone, out: &Out) -> String {
    let steers = |character: char| character.is_control() && !matches!(character, '\t' | '\n');
    match value {
        Value::DateTime(instant) => format!("{instant}  {}", out.paint(DIM, &zone.show(*instant))),
        other => other.to_string().replace("\r\n", "\n").replace(steers, "\u{FFFD}"),
    }
}

/// One line out for each context. One that fails spoils no other, but sets the exit status.
fn each(
    rule: &Rule,
    call: &PreparedQuery<'_>,
    shared: Option<&str>,
    (path, limits): (&Path, &Limits),
    json: bool,
    out: &mut Out,
) -> Outcome {
    let (mut outcome, zone) = (Ok(()), call.zone_or_utc());
    batch::each_line(path, limits, out, |number, line, out| {
        let line = line.map_err(|cause| api::Failure::new(Stage::Runtime, cause));
        let value = line.and_then(|line| match shared {
            None => rule.eval(&Json(line), call.now, zone),
            Some(shared) => rule.eval(&(Json(shared), Json(line)), call.now, zone),
        });
        let failure = match value {
            Ok(value) if json => return out.json(&value),
            Ok(value) => {
                return Ok(writeln!(out, "{}", shown(&value, zone, out).replace('\n', "\\n"))?);
            }
            Err(failure) => api::Failure::new(failure.error, format!("line {number}: {failure}")),
        };
        outcome = Err(Exit::Shown);
        if json {
            return out.json(&failure.brief());
        }
        Ok(writeln!(out, "{} {}", out.paint(BAD, "error:"), printable(&failure.message))?)
    })?;
    outcome
}
