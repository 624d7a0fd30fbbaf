//! Evaluation without a schema, with types taken from the context's values.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use smallvec::SmallVec;

use super::explanation::Explanation;
use super::expression::Expression;
use super::lower::Lowering;
use crate::base::diagnostic::Report;
use crate::base::string::Text;
use crate::base::time::{Instant, Zone};
use crate::expr::check::{Untyped, check};
use crate::expr::context::{Context, Layout, Read, Want};
use crate::expr::nodes::EvalError;
use crate::expr::schema::Type;
use crate::expr::scope::Scope;
use crate::expr::syntax::Kinds;
use crate::expr::value::Value;

/// The shapes that are kept. One that finds no place is compiled at each use, so memory is bounded.
const MOST_SHAPES: usize = 256;

/// What each untyped value of a context could be read as.
type Shape = SmallVec<[Kinds; 8]>;

/// Holds a shape, and the expression as it is compiled for that.
type ShapeEntry = OnceLock<Box<(Shape, Expression)>>;

/// An expression that is compiled for each shape of context that it meets. Any number of threads
/// can evaluate it at once.
///
/// A whole number is an Integer, any other a Decimal, and a string is a DateTime or an enumeration
/// value where the expression needs one.
#[derive(Debug)]
pub struct Adaptive {
    /// Compiled for a context in which all is empty. It is the only one if nothing is untyped.
    plain: Expression,
    /// Finds out what the untyped values are.
    survey: Layout,
    /// The slot in `survey` of each untyped read, in the order in which the checker asks.
    asked: Vec<usize>,
    /// Most expressions meet only one shape.
    first: ShapeEntry,
    /// A hash table of the others, whose entries are written once, so that finding one takes no lock.
    others: OnceLock<Box<[ShapeEntry]>>,
    /// What [`Adaptive::compiled_for`] last lent out.
    lent: Option<Expression>,
}

/// A failure in compiling or in evaluating.
#[derive(Clone, Debug, thiserror::Error, miette::Diagnostic)]
#[non_exhaustive]
pub enum Error {
    /// The source has errors, or does not fit the types of the context's values.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Compile(#[from] Report),
    /// The evaluation failed.
    #[error(transparent)]
    #[diagnostic(transparent)]
    Eval(#[from] EvalError),
}

impl Adaptive {
    pub(super) fn new(scope: &Arc<Scope>, source: &str) -> Result<Self, Report> {
        let mut paths: Vec<Vec<Text>> = Vec::new();
        let mut note = |keys: &[&str]| {
            paths.push(keys.iter().map(Text::new).collect());
            Kinds::ALL
        };
        let analysis = check(source, &Type::Unknown, scope, Untyped::Sample(&mut note));
        if analysis.has_errors() {
            return Err(Report::new(source, analysis.diagnostics));
        }
        let (lowering, tree) = (Lowering::new(scope, source), &analysis.tree);
        let plain = Expression::new(lowering, source, tree, &Type::Unknown, Some(Vec::new()));
        let mut survey = plain.layout().without_slots();
        let slot = |keys: &Vec<Text>| survey.slot(keys.iter().map(Text::as_str), Want::Kinds);
        let asked: Vec<usize> = paths.iter().map(slot).collect();
        Ok(Self {
            plain,
            survey,
            asked,
            first: ShapeEntry::new(),
            others: OnceLock::new(),
            lent: None,
        })
    }

    /// What it reads from a context: each path once, in the same order for every shape.
    pub fn reads(&self) -> impl Iterator<Item = Read<'_>> {
        self.plain.reads().enumerate().map(|(index, read)| match self.survey.fills(index) {
            true => Read { is_whole: read.ty != Type::Unknown, ty: Type::Unknown, ..read },
            false => read,
        })
    }

    /// Whether `now` can change its result. If not, a caller need not read the clock.
    #[doc(hidden)]
    pub fn reads_clock(&self) -> bool {
        self.plain.reads_clock()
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
        let expression = self.expression_for(context, zone)?.into_owned();
        Ok(self.lent.insert(expression))
    }

    pub(crate) fn expression_for(
        &self,
        context: &impl Context,
        zone: &Zone,
    ) -> Result<Cow<'_, Expression>, Error> {
        const MOST_PROBES: usize = 16;
        if self.asked.is_empty() {
            return Ok(Cow::Borrowed(&self.plain));
        }
        let shape = context
            .survey(&self.survey, *zone)
            .map_err(|error| error.in_source(&self.plain.source().into()))?;
        if let Some(expression) = self.kept_in(&self.first, &shape)? {
            return Ok(Cow::Borrowed(expression));
        }
        let others = self.others.get_or_init(|| vec![ShapeEntry::new(); MOST_SHAPES].into());
        let hash =
            shape.iter().fold(0_u32, |hash, it| (hash ^ u32::from(it.0)).wrapping_mul(0x9E37_79B9));
        let start = (hash >> 24) as usize;
        for index in start..start + MOST_PROBES {
            if let Some(expression) = self.kept_in(&others[index % MOST_SHAPES], &shape)? {
                return Ok(Cow::Borrowed(expression));
            }
        }
        Ok(Cow::Owned(self.compile(&shape)?))
    }

    /// The expression for a shape, unless the place is another shape's. A free one is filled.
    #[inline]
    fn kept_in<'a>(
        &self,
        place: &'a ShapeEntry,
        shape: &Shape,
    ) -> Result<Option<&'a Expression>, Report> {
        let (known, expression) = &**match place.get() {
            Some(entry) => entry,
            None => {
                let compiled = self.compile(shape)?;
                place.get_or_init(|| Box::new((shape.clone(), compiled)))
            }
        };
        Ok(known.iter().eq(shape).then_some(expression))
    }

    fn compile(&self, shape: &Shape) -> Result<Expression, Report> {
        let sample = self.asked.iter().map(|&slot| shape[slot]).collect();
        Expression::compile(&self.survey.scope, self.plain.source(), &Type::Unknown, Some(sample))
    }

    /// Explains it, as [`Expression::explain`] does.
    ///
    /// # Errors
    /// Fails as [`Adaptive::compiled_for`] does.
    pub fn explain(
        &self,
        context: &impl Context,
        now: impl Into<Instant>,
        zone: &Zone,
    ) -> Result<Explanation, Error> {
        Ok(self.expression_for(context, zone)?.explain(context, now, zone))
    }

    /// Evaluates it, as [`Expression::eval`] does.
    ///
    /// # Errors
    /// Fails as [`Adaptive::compiled_for`] or the evaluation does.
    pub fn eval(
        &self,
        context: &impl Context,
        now: impl Into<Instant>,
        zone: &Zone,
    ) -> Result<Value, Error> {
        Ok(self.expression_for(context, zone)?.eval(context, now, zone)?)
    }
}
