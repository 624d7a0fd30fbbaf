//! One call of a function, while it is being compiled.

use std::sync::{Arc, Mutex};

use crate::base::diagnostic::Span;
use crate::base::limits::Budget;
use crate::base::string::Text;
use crate::base::time::{Weekday, Zone};
use crate::expr::nodes::{AnyNode, AnyOperand, Frame, Node, Operand, Stop, Typed};
use crate::expr::pattern::{Locale, LocaleError, PatternError};
use crate::expr::schema::{Schema, Type};
use crate::expr::settings::Settings;

/// The compiled arguments of a call, for its function to take in order.
pub(crate) struct CallSite<'a> {
    pub arguments: smallvec::IntoIter<[AnyOperand; 3]>,
    pub span: Span,
    /// The type that the checker found for the call.
    pub returns: &'a Type,
    pub in_utc: bool,
    pub settings: &'a Settings,
    pub locale: Locale,
    /// The first day of the week, unless it is that of a locale without data.
    pub first_day: Result<Weekday, LocaleError>,
    pub schema: &'a Arc<Schema>,
    /// Pays for preparing literal patterns.
    pub budget: &'a Budget<'a>,
}

/// Tells a function or its UTC twin which zone it works in.
#[derive(Clone, Copy)]
pub(super) struct ZoneChoice {
    in_utc: bool,
}

impl ZoneChoice {
    pub fn new(in_utc: bool) -> Self {
        Self { in_utc }
    }

    #[inline]
    pub fn zone(self, frame: &Frame<'_>) -> Zone {
        if self.in_utc { Zone::UTC } else { frame.zone }
    }
}

impl CallSite<'_> {
    pub(super) fn choice(&self) -> ZoneChoice {
        ZoneChoice::new(self.in_utc)
    }

    /// The next argument, which the checker has seen to be there.
    pub(super) fn next<T: Typed>(&mut self) -> Operand<T> {
        self.arguments
            .next()
            .unwrap_or(AnyOperand { node: AnyNode::Empty, span: self.span })
            .typed()
    }

    /// The next argument, if it was given.
    pub(super) fn optional<T: Typed>(&mut self) -> Option<Operand<T>> {
        self.arguments.next().map(AnyOperand::typed)
    }

    /// The next argument, or a constant in its place.
    pub(super) fn next_or<T: Typed>(&mut self, default: T) -> Operand<T> {
        self.optional().unwrap_or(Operand { node: Node::Const(default), span: self.span })
    }

    /// The call's node. A failure without a place of its own gets the call's.
    pub(super) fn write<R: Typed>(
        self,
        body: impl Fn(&Frame<'_>, &mut R) -> Result<(), Stop> + Send + Sync + 'static,
    ) -> AnyNode {
        let span = self.span;
        Node::write(move |frame, out| body(frame, out).map_err(|stop| stop.at(span))).into()
    }

    /// The same, for a body that returns its result.
    pub(super) fn run<R: Typed>(
        self,
        body: impl Fn(&Frame<'_>) -> Result<R, Stop> + Send + Sync + 'static,
    ) -> AnyNode {
        self.write(move |frame, out| body(frame).map(|result| *out = result))
    }

    /// The node of a function of one argument.
    pub(super) fn one<A: Typed, R: Typed>(
        mut self,
        body: impl Fn(&Frame<'_>, &A) -> Result<R, Stop> + Send + Sync + 'static,
    ) -> AnyNode {
        let only = self.next::<A>();
        self.run(move |frame| body(frame, only.argument(frame, &mut A::default())?))
    }

    /// The node of a function of two arguments.
    pub(super) fn two<A: Typed, B: Typed, R: Typed>(
        mut self,
        body: impl Fn(&Frame<'_>, &A, &B) -> Result<R, Stop> + Send + Sync + 'static,
    ) -> AnyNode {
        let (first, second) = (self.next::<A>(), self.next::<B>());
        self.run(move |frame| {
            body(
                frame,
                first.argument(frame, &mut A::default())?,
                second.argument(frame, &mut B::default())?,
            )
        })
    }

    /// A text argument that is prepared before use: now, if it is a constant.
    pub(super) fn prepared<P>(&self, text: Operand<Text>, prepare: Prepare<P>) -> Prepared<P> {
        // A constant that cannot be prepared fails only if it is reached, as in Mendix.
        match text.node.constant().map(|text| prepare(text, self.locale, self.budget)) {
            Some(Ok(fixed)) => Prepared::Fixed(fixed),
            _ => Prepared::Varying { text, prepare, locale: self.locale, latest: Mutex::new(None) },
        }
    }
}

type Prepare<P> = fn(&str, Locale, &Budget<'_>) -> Result<P, PatternError>;

/// A pattern, a regular expression or a language tag.
pub(super) enum Prepared<P> {
    Fixed(P),
    /// It fails, but only if it is reached.
    Failing(PatternError),
    /// It comes from the context. It seldom changes, so the latest one is kept.
    Varying {
        text: Operand<Text>,
        prepare: Prepare<P>,
        locale: Locale,
        latest: Mutex<Option<(Text, Arc<P>)>>,
    },
}

impl<P> From<Result<P, PatternError>> for Prepared<P> {
    fn from(prepared: Result<P, PatternError>) -> Self {
        prepared.map_or_else(Self::Failing, Self::Fixed)
    }
}

impl<P> Prepared<P> {
    #[inline]
    pub fn with<R>(
        &self,
        frame: &Frame<'_>,
        body: impl FnOnce(&P) -> Result<R, Stop>,
    ) -> Result<R, Stop> {
        let varying;
        body(match self {
            Self::Fixed(fixed) => fixed,
            Self::Failing(error) => return Err(error.clone().into()),
            Self::Varying { text, prepare, locale, latest } => {
                // Each call keeps its own copy, of up to 50 bytes for each of the text's.
                const STEPS_PER_BYTE: u64 = 100;
                let fresh = |source: &str| {
                    frame.budget.spend(source.len() as u64 * STEPS_PER_BYTE)?;
                    prepare(source, *locale, &frame.budget)
                };
                varying = reuse(latest, text.required(frame, &mut Text::default())?, fresh)
                    .map_err(|stop| stop.at(text.span))?;
                &varying
            }
        })
    }
}

fn reuse<P>(
    latest: &Mutex<Option<(Text, Arc<P>)>>,
    source: &Text,
    fresh: impl FnOnce(&str) -> Result<P, PatternError>,
) -> Result<Arc<P>, Stop> {
    if let Ok(Some((_, known))) =
        latest.lock().map(|latest| latest.clone().filter(|(text, _)| text == source))
    {
        return Ok(known);
    }
    let prepared = Arc::new(fresh(source)?);
    if let Ok(mut latest) = latest.lock() {
        *latest = Some((source.clone(), prepared.clone()));
    }
    Ok(prepared)
}
