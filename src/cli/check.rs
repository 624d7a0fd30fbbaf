//! `duetime check`.

use std::path::PathBuf;

use duetime::diagnostic::Located;
use duetime::text::LineIndex;
use duetime::{Engine, Type};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::batch::{self, Refusal, Schemas};
use super::options::EngineOptions;
use super::{Failure, Out, Outcome, input};

/// Report every mistake in expressions
#[derive(clap::Args)]
pub struct Args {
    /// An expression to check
    #[arg(short, long, required_unless_present = "batch", allow_hyphen_values = true, value_parser = super::eval::expression)]
    expr: Option<String>,
    /// A schema; without one, names are taken on trust
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    /// Answer JSON Lines on standard input: `expr`, and optionally `schema` and `type`
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    engine: EngineOptions,
}

pub fn run(args: &Args, out: &mut Out) -> Outcome {
    let engine = input::with_schema(args.engine.engine(), args.schema.as_deref())?;
    let Some(source) = &args.expr else { return serve_batch(&engine, out) };
    let analysis = engine.check(source, Type::Unknown);
    out.diagnostics("<expression>", source, &analysis.diagnostics)?;
    if analysis.has_errors() { Err(Failure::Shown) } else { Ok(()) }
}

fn serve_batch(engine: &Engine, out: &mut Out) -> Outcome {
    #[derive(Deserialize)]
    struct Request<'a> {
        expr: String,
        #[serde(borrow)]
        schema: Option<&'a RawValue>,
        #[serde(rename = "type")]
        expected: Option<String>,
    }
    #[derive(Serialize)]
    struct Answer<'a> {
        #[serde(rename = "type")]
        ty: &'a Type,
        diagnostics: Vec<Located<'a>>,
    }
    let mut schemas = Schemas::new(engine);
    batch::serve(engine.limits(), out, |line, reply| {
        let request = batch::request::<Request<'_>>(line).map_err(Refusal::compile);
        let (engine, request) =
            match request.and_then(|request| Ok((schemas.engine(request.schema)?, request))) {
                Ok(read) => read,
                Err(refusal) => return reply.send(&refusal),
            };
        let expected =
            request.expected.map_or(Type::Unknown, |name| engine.schema().resolve(&name));
        let analysis = engine.check(&request.expr, expected);
        let lines = LineIndex::new(&request.expr);
        reply.send(&Answer {
            ty: &analysis.tree.ty,
            diagnostics: analysis.diagnostics.iter().map(|found| found.locate(&lines)).collect(),
        })
    })
}
