//! The JUEL or FEEL in a BPMN timer, which gives the text of its schedule.
//!
//! A formula is lowered to Mendix's language, so the one evaluator runs it.

mod functions;
mod lower;
mod term;

use std::cell::Cell;
use std::error::Error;

use compact_str::{CompactString, format_compact};

use super::codes::{FOREIGN_EXPRESSION, INVALID_TEMPLATE};
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::time::{Instant, Moment, Zone};
use crate::expr::schema::{Named, Type};
use crate::{Expression, Lazy, Resolver, Value};
use term::{Lack, Unlowered};

/// Gives the JSON of a name with its members, if the context has it.
type LookUp<'a> = &'a dyn Fn(&[CompactString]) -> Option<&'a str>;

#[derive(Clone, Debug)]
pub(super) struct Formula {
    expression: Expression,
    reads: Vec<(Vec<CompactString>, Lack)>,
    /// The places of the quoted texts that it may give as they are.
    pub literals: Vec<Span>,
}

impl PartialEq for Formula {
    fn eq(&self, other: &Self) -> bool {
        (self.expression.source(), &self.reads) == (other.expression.source(), &other.reads)
    }
}

impl Formula {
    /// Whether a text is JUEL, FEEL or in quotes, rather than a schedule as it stands.
    pub fn is_in(text: &str) -> bool {
        text.starts_with(['=', '"', '\'']) || text.contains("${") || text.contains("#{")
    }

    /// Reads a text that has no space around it. A diagnostic's span lies in `text`.
    pub fn parse(text: &str) -> Result<Self, Box<Diagnostic>> {
        let source = lower::lower(text).map_err(|cause| match cause {
            Unlowered::Foreign => foreign(text),
            Unlowered::Invalid(diagnostic) => diagnostic,
        })?;
        let names = (0..source.reads.0.len()).map(|index| format_compact!("v{index}"));
        let names = names.chain(["now", "zone"].map(Into::into));
        let variables: Named<Type> =
            names.map(|name| (name.as_str().into(), Type::String)).collect();
        let engine = functions::ENGINE.with_variables(variables);
        let expression = engine.compile(&source.code, Type::String).map_err(|_| foreign(text))?;
        Ok(Self { expression, reads: source.reads.0, literals: source.literals })
    }

    /// Whether it reads neither the context nor the time.
    pub fn is_constant(&self) -> bool {
        self.expression.reads().next().is_none()
    }

    /// The names that it reads, each with the members after it.
    pub fn paths(&self) -> impl Iterator<Item = &[CompactString]> {
        self.reads.iter().map(|(path, _)| path.as_slice())
    }

    /// The text that it gives, or why it gives none.
    pub fn evaluate<'a>(
        &'a self,
        look_up: LookUp<'a>,
        now: Instant,
        zone: Zone,
    ) -> Result<String, String> {
        let inputs = FormulaInputs { formula: self, look_up, now, zone, lacking: Cell::new(None) };
        match self.expression.eval(&Lazy(&inputs), now, &zone) {
            Ok(Value::String(text)) => Ok(text.into()),
            Ok(_) => Err("its expression gives `null`".to_owned()),
            Err(error) => Err(inputs.lacking.take().unwrap_or_else(|| error.to_string())),
        }
    }
}

fn foreign(text: &str) -> Box<Diagnostic> {
    let opening = text.rfind("${").max(text.rfind("#{")).filter(|_| !text.starts_with('='));
    Box::new(match opening.filter(|&start| !text[start..].contains('}')) {
        Some(start) => {
            let (message, help) = ("this `{` is never closed", "close it, as in `${name}`");
            Diagnostic::new(&INVALID_TEMPLATE, start..text.len(), message, help)
        }
        None => {
            let message = format!("only its own engine can run {}", quoted(text));
            Diagnostic::new(&FOREIGN_EXPRESSION, 0..text.len(), message, "")
        }
    })
}

/// Reads a variable when the evaluation reaches it, so a branch that is not taken needs none.
struct FormulaInputs<'a> {
    formula: &'a Formula,
    look_up: LookUp<'a>,
    now: Instant,
    zone: Zone,
    /// Why a variable failed the evaluation, by its own name rather than as `$v0`.
    lacking: Cell<Option<String>>,
}

impl Resolver for FormulaInputs<'_> {
    fn resolve(&self, names: &[&str]) -> Result<Value, Box<dyn Error + Send + Sync>> {
        let (path, may_lack) = match names {
            ["now"] => return Ok(Moment::in_zone(self.now, self.zone).iso().into()),
            ["zone"] => return Ok(self.zone.name().into()),
            [slot] => self.formula.reads.get(slot[1..].parse::<usize>()?).ok_or("no such slot")?,
            _ => return Ok(Value::Empty),
        };
        let (lack, cause) = match (self.look_up)(path) {
            None => (Lack::Key, "has no"),
            Some("null") => (Lack::Value, "has `null` for"),
            Some(json) => {
                return Ok(serde_json::from_str::<String>(json).unwrap_or(json.into()).into());
            }
        };
        if lack <= *may_lack {
            return Ok(Value::Empty);
        }
        self.lacking.set(Some(format!("the context {cause} {}", quoted(&path.join(".")))));
        Err(cause.into())
    }
}
