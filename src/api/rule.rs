//! The handle of a compiled expression.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};

use serde::Serialize;

use super::diagnostics::{Diagnostics, Unit};
use super::failure::Failure;
use crate::expr::context::Input;
use crate::import::Environment;
use crate::{Adaptive, Context, Diagnostic, Engine, Error, Instant, Report, Type, Value, Zone};

/// A compiled expression. It is cheap to clone, and any number of threads can evaluate it at once.
#[derive(Clone)]
pub struct Rule(Arc<CompiledRule>);

struct CompiledRule {
    expression: Adaptive,
    source: Arc<str>,
    environment: Environment,
    unit: Unit,
    /// They take a second pass, which a batch has no use for.
    warnings: OnceLock<Diagnostics>,
    /// `None` where the present cannot matter, since reading a clock takes longer than most rules.
    clock: Option<fn() -> Instant>,
}

/// What a host must know of a compiled expression.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct RuleInfo<'a> {
    /// What is valid, but almost surely not meant.
    pub warnings: &'a Diagnostics,
    /// The members to fetch from a context, each after the one that holds it.
    pub members: Vec<ReadMember<'a>>,
    /// The values to pass: the index of a member, and whether an object or a list is needed whole.
    pub inputs: Vec<(usize, bool)>,
}

/// One step into a context.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct ReadMember<'a> {
    /// The index of the member that holds it. The context itself is 0, so this list counts from 1.
    pub owner: usize,
    /// Its key or name.
    pub key: &'a str,
}

impl Rule {
    pub(super) fn new(
        source: &str,
        environment: Environment,
        unit: Unit,
        clock: fn() -> Instant,
    ) -> Result<Self, Failure> {
        let fail = |report: Report| Failure::of(report, source, unit);
        let expression = environment.engine.compile_adaptive(source).map_err(fail)?;
        let clock = expression.reads_clock().then_some(clock);
        let may_refuse = environment.error.is_some() || environment.levels.denies_any();
        let (source, warnings) = (source.into(), OnceLock::new());
        let rule =
            Self(Arc::new(CompiledRule { expression, source, environment, unit, warnings, clock }));
        if may_refuse && rule.warnings().list.iter().any(Diagnostic::is_error) {
            return Err(fail(Report::new(rule.0.source.clone(), rule.warnings().list.clone())));
        }
        Ok(rule)
    }

    /// Whether `engine` would compile its text to the same.
    pub(super) fn is_of(&self, engine: &Engine) -> bool {
        let own = &self.0.environment.engine;
        Arc::ptr_eq(own.schema(), engine.schema())
            && (own.settings(), own.locale()) == (engine.settings(), engine.locale())
    }

    /// What is valid, but almost surely not meant.
    pub fn warnings(&self) -> &Diagnostics {
        let CompiledRule { source, environment, unit, warnings, .. } = &*self.0;
        warnings.get_or_init(|| {
            let mut list = environment.engine.check(source, Type::Unknown).diagnostics;
            environment.review(&mut list);
            Diagnostics { source: source.clone(), list, unit: *unit }
        })
    }

    /// Its warnings, and how to fetch what it reads with no step taken twice.
    pub fn info(&self) -> RuleInfo<'_> {
        let (mut members, mut known) = (Vec::new(), foldhash::HashMap::default());
        let mut step = |owner: usize, key| {
            *known.entry((owner, key)).or_insert_with(|| {
                members.push(ReadMember { owner, key });
                members.len()
            })
        };
        let reads = self.0.expression.reads();
        let inputs = reads.map(|read| (read.path.into_iter().fold(0, &mut step), read.is_whole));
        RuleInfo { warnings: self.warnings(), inputs: inputs.collect(), members }
    }

    /// Evaluates it.
    #[inline]
    pub fn eval(&self, context: &impl Context, now: Instant, zone: Zone) -> Result<Value, Failure> {
        self.run(|expression| expression.eval(context, now, &zone))
    }

    /// Reads the present and the zone as a host gives them. Either may be empty.
    #[inline]
    pub fn moment(&self, now: &Input<'_>, zone: &Input<'_>) -> Result<(Instant, Zone), Failure> {
        thread_local!(static LATEST: Cell<Zone> = const { Cell::new(Zone::UTC) });
        let zone = match *zone {
            Input::Empty => Zone::UTC,
            Input::Text(name) if name == LATEST.get().name() => LATEST.get(),
            Input::Text(name) => {
                LATEST.set(name.parse().map_err(|error| Failure::request("zone", error))?);
                LATEST.get()
            }
            _ => return Err(Failure::request("zone", "give its name, such as `Europe/Amsterdam`")),
        };
        let now = match *now {
            Input::Empty => self.present(),
            Input::Instant(now) => now,
            Input::Text(text) => {
                zone.parse_moment(text).map_err(|it| Failure::request("now", it))?
            }
            _ => return Err(Failure::request("now", "give a date and time")),
        };
        Ok((now, zone))
    }

    #[inline]
    pub(super) fn present(&self) -> Instant {
        self.0.clock.map_or(Instant(0), |clock| clock())
    }

    #[inline]
    pub(crate) fn run<T>(
        &self,
        run: impl FnOnce(&Adaptive) -> Result<T, Error>,
    ) -> Result<T, Failure> {
        let CompiledRule { source, unit, .. } = &*self.0;
        run(&self.0.expression).map_err(|error| Failure::of(error, source, *unit))
    }
}
