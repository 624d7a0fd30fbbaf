//! Evaluation without a schema, with types taken from the context's values.

use smallvec::SmallVec;

use super::{Engine, EvalError, Expression};
use crate::base::diagnostic::Report;
use crate::base::time::{Instant, Zone};
use crate::expr::check::Untyped;
use crate::expr::context::{Bound, Context, Layout, Want, kinds_in};
use crate::expr::schema::Type;
use crate::expr::syntax::Kinds;
use crate::expr::value::Value;

/// Contexts of more shapes than this start the collection afresh, so memory stays constant.
const MOST_SHAPES: usize = 256;

/// An expression that is compiled for each shape of context that it meets.
///
/// A whole number is an Integer, any other a Decimal, and a string is a DateTime or an enumeration
/// value where the expression needs one.
#[derive(Debug)]
pub struct Adaptive {
    engine: Engine,
    /// Compiled for a context in which all is empty. It is the only one if nothing is untyped.
    plain: Expression,
    /// Finds out what the untyped values are.
    survey: Layout,
    /// The slot in `survey` of each untyped read, in the order in which the checker asks.
    asked: Vec<usize>,
    shapes: foldhash::HashMap<SmallVec<[Kinds; 8]>, Expression>,
}

/// A failure in compiling or in evaluating.
#[derive(Clone, Debug, thiserror::Error, miette::Diagnostic)]
pub enum Error {
    /// The source has mistakes, or does not fit the types of the context's values.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Compile(#[from] Report),
    /// The evaluation failed.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Eval(#[from] EvalError),
}

impl Adaptive {
    pub(super) fn new(engine: &Engine, source: &str) -> Result<Self, Report> {
        let (mut survey, mut asked) =
            (Layout::new(engine.schema().clone(), engine.settings.clone()), Vec::new());
        let mut note = |keys: &[&str]| {
            asked.push(survey.slot(keys.iter().copied(), Want::Kinds));
            Kinds::ALL
        };
        let plain = engine.compile_as(source, &Type::Unknown, Untyped::Sample(&mut note))?;
        Ok(Self {
            engine: engine.clone(),
            plain,
            survey,
            asked,
            shapes: foldhash::HashMap::default(),
        })
    }

    /// The expression as it is compiled for the types in this context.
    ///
    /// # Errors
    /// Fails if the context cannot be read, or has a value of a type that its place does not take.
    pub fn compiled_for(
        &mut self,
        context: &impl Context,
        zone: &Zone,
    ) -> Result<&Expression, Error> {
        if self.asked.is_empty() {
            return Ok(&self.plain);
        }
        let source = self.plain.source();
        let shape: SmallVec<[Kinds; 8]> = Bound::new(context, &self.survey, *zone)
            .and_then(|found| Ok(found.slots(&self.survey)?.iter().map(kinds_in).collect()))
            .map_err(|error| error.in_source(&source.into()))?;
        if !self.shapes.contains_key(&shape) {
            let mut answers = self.asked.iter().map(|&slot| shape[slot]);
            let compiled = self.engine.compile_as(
                source,
                &Type::Unknown,
                Untyped::Sample(&mut |_| answers.next().unwrap_or(Kinds::ALL)),
            )?;
            if self.shapes.len() >= MOST_SHAPES {
                self.shapes.clear();
            }
            self.shapes.insert(shape.clone(), compiled);
        }
        Ok(&self.shapes[&shape])
    }

    /// Evaluates it, as [`Expression::eval`] does.
    ///
    /// # Errors
    /// Fails as [`Adaptive::compiled_for`] or the evaluation does.
    pub fn eval(
        &mut self,
        context: &impl Context,
        now: impl Into<Instant>,
        zone: &Zone,
    ) -> Result<Value, Error> {
        Ok(self.compiled_for(context, zone)?.eval(context, now, zone)?)
    }
}
