//! `duetime eval`.

use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::value::RawValue;

use super::batch::{self, Refusal, Schemas};
use super::options::EngineOptions;
use super::output::{BAD, DIM, Failure, Out, Outcome};
use super::{input, sweep};
use crate::{Adaptive, Diagnostic, Engine, Error, Instant, Json, Report, Type, Value, Zone};

const EXAMPLES: &str = "Examples:
  duetime eval 'addDays([%CurrentDateTime%], 1)' --zone Europe/Amsterdam
  duetime eval '$Order/Total * 1.21' --context order.json --json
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
    /// The IANA time zone
    #[arg(long, default_value = "UTC")]
    zone: String,
    /// Evaluate for each context in a JSON Lines file, laid over --context
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,
    /// Move the present through a year, and list where the result surprises
    #[arg(long, value_name = "YEAR", value_parser = clap::value_parser!(i32).range(1..=9999))]
    #[arg(conflicts_with_all = ["each", "now"])]
    sweep: Option<i32>,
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

/// What the options give to every evaluation.
struct Setting {
    engine: Engine,
    context: String,
    zone: Zone,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let environment = crate::import::Sources::new(&Engine::default(), args.engine.options()?)
        .at("-".as_ref())
        .environment();
    let engine = environment.engine.clone();
    let context =
        args.context.as_deref().map(|path| input::read_text(path, engine.limits())).transpose()?;
    let zone: Zone =
        args.zone.parse().map_err(|error| Failure::Input(format!("--zone: {error}")))?;
    let now = input::moment(args.now.as_deref(), zone)
        .map_err(|error| Failure::Input(format!("--now: {error}")))?;
    let setting = Setting { engine, context: context.unwrap_or_else(|| "{}".to_owned()), zone };
    let source = match args.expr.as_deref() {
        None => return serve_batch(&setting, args.now.as_deref(), out),
        Some("-") => input::read_text(Path::new("-"), setting.engine.limits())?,
        Some(source) => source.to_owned(),
    };
    let fail = |error: Error, out: &mut Out| show_error(&error, &source, args, out);
    let mut expression = match setting.engine.compile_adaptive(&source) {
        Ok(expression) => expression,
        Err(report) => return fail(report.into(), out),
    };
    let mut warnings = setting.engine.check(&source, Type::Unknown).diagnostics;
    environment.review(&mut warnings);
    if warnings.iter().any(Diagnostic::is_error) {
        return fail(Report::new(source.as_str(), warnings).into(), out);
    }
    Out::stderr().diagnostics("<expression>", &source, &warnings)?;
    let context = Json(&setting.context);
    if let Some(path) = &args.each {
        return each(&mut expression, path, &setting, now, args.json, out);
    }
    if let Some(year) = args.sweep {
        let findings = expression
            .compiled_for(&context, &zone)
            .and_then(|compiled| Ok(compiled.sweep(&context, year, &zone)?));
        return match findings {
            Ok(findings) => sweep::show(&findings, year, zone, args.json, out),
            Err(error) => fail(error, out),
        };
    }
    match expression.eval(&context, now, &zone) {
        Ok(value) if args.json => out.json(&value),
        Ok(value) => Ok(writeln!(out, "{}", shown(&value, zone, out))?),
        Err(error) => fail(error, out),
    }
}

fn refusal(error: &Error) -> Refusal {
    match error {
        Error::Compile(report) => Refusal::compile(report),
        Error::Eval(error) => Refusal { error: "runtime", message: error.to_string() },
    }
}

fn show_error(error: &Error, source: &str, args: &Args, out: &mut Out) -> Outcome {
    let diagnostics = match error {
        _ if args.json => return out.json(&refusal(error)).and(Err(Failure::Shown)),
        Error::Compile(report) => &report.diagnostics[..],
        Error::Eval(error) => std::slice::from_ref(error.diagnostic()),
    };
    if let (Some(path), [found]) = (&args.context, diagnostics)
        && found.code == &crate::expr::eval::codes::BAD_CONTEXT
    {
        return Err(input::fault(path, format_args!("{}; {}", found.message, found.help)));
    }
    Out::stderr().diagnostics("<expression>", source, diagnostics).and(Err(Failure::Shown))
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
    expression: &mut Adaptive,
    path: &Path,
    setting: &Setting,
    now: Instant,
    json: bool,
    out: &mut Out,
) -> Outcome {
    let mut outcome = Ok(());
    batch::each_line(path, setting.engine.limits(), out, |number, line, out| {
        let value =
            line.map_err(|message| Refusal { error: "runtime", message }).and_then(|line| {
                match setting.context.as_str() {
                    "{}" => expression.eval(&Json(line), now, &setting.zone),
                    shared => expression.eval(&(Json(shared), Json(line)), now, &setting.zone),
                }
                .map_err(|error| refusal(&error))
            });
        let Refusal { error, message } = match value {
            Ok(value) if json => return out.json(&value),
            Ok(value) => {
                let line = shown(&value, setting.zone, out).replace('\n', "\\n");
                return Ok(writeln!(out, "{line}")?);
            }
            Err(refusal) => refusal,
        };
        outcome = Err(Failure::Shown);
        let message = format!("line {number}: {message}");
        if json {
            return out.json(&Refusal { error, message });
        }
        let line = format!("{} {}", out.paint(BAD, "error:"), super::output::printable(&message));
        Ok(writeln!(out, "{line}")?)
    })?;
    outcome
}

fn serve_batch(setting: &Setting, now: Option<&str>, out: &mut Out) -> Outcome {
    #[derive(Deserialize)]
    struct Request<'a> {
        expr: String,
        #[serde(borrow)]
        context: Option<&'a RawValue>,
        #[serde(borrow)]
        schema: Option<&'a RawValue>,
        now: Option<crate::Text>,
        zone: Option<Zone>,
    }
    let mut schemas = Schemas::new(&setting.engine);
    // A run of lines with one expression compiles it once.
    let mut latest: Option<(String, Engine, Adaptive)> = None;
    let mut answer = |line: &str| -> Result<Value, Refusal> {
        let request: Request<'_> = batch::request(line).map_err(Refusal::compile)?;
        let zone = request.zone.unwrap_or(setting.zone);
        let now = input::moment(request.now.as_deref().or(now), zone).map_err(Refusal::compile)?;
        let engine = schemas.engine(request.schema)?;
        let known = latest.take().filter(|(source, used, _)| {
            *source == request.expr && std::sync::Arc::ptr_eq(used.schema(), engine.schema())
        });
        let (.., expression) = latest.insert(match known {
            Some(known) => known,
            None => {
                let expression =
                    engine.compile_adaptive(&request.expr).map_err(Refusal::compile)?;
                (request.expr, engine.clone(), expression)
            }
        });
        expression
            .eval(&Json(request.context.map_or(&setting.context, RawValue::get)), now, &zone)
            .map_err(|error| refusal(&error))
    };
    batch::serve(setting.engine.limits(), out, |line, reply| match answer(line) {
        Ok(value) => reply.send(&value),
        Err(refusal) => reply.send(&refusal),
    })
}
