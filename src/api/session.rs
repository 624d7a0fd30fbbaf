//! A caller's engine and options, and what they make of one query.

use std::sync::{Mutex, PoisonError};

use super::diagnostics::{Diagnostics, Unit};
use super::failure::{Failure, Stage};
use super::query::Query;
use super::rule::Rule;
use crate::import::{Environment, Levels, Loader, Options, read_json_schema, read_schema};
use crate::timer::Workflow;
use crate::{Diagnostic, Engine, Error, Instant, Report, Schema, Zone};

type ReadSchema = fn(&str) -> (Option<Schema>, Vec<Diagnostic>);

/// Answers the queries of one caller. Any number of threads can use it at once.
pub struct Session {
    engine: Engine,
    pub(super) unit: Unit,
    pub(super) clock: fn() -> Instant,
    read_schema: ReadSchema,
    command_line: Option<CommandLine>,
    // An editor or a batch gives the same schema, and often the same expression, again and again.
    with_schema: LastMade<Engine>,
    pub(super) rule: LastMade<Rule>,
}

/// What wins over every query.
struct CommandLine {
    options: Options,
    given: Query,
    /// That of the current folder.
    environment: Environment,
}

/// One query, with its options read.
pub struct PreparedQuery<'a> {
    pub(super) session: &'a Session,
    pub(super) query: &'a Query,
    /// What the command line says, or else the query again.
    pub(super) given: &'a Query,
    pub(super) loader: Loader<'a>,
    /// The zone, if the caller names one.
    pub(crate) zone: Option<Zone>,
    pub(crate) now: Instant,
}

impl Session {
    /// `clock` serves queries that give no `now`.
    pub fn new(unit: Unit, clock: fn() -> Instant) -> Self {
        Self::reading(read_schema, unit, clock)
    }

    /// The same, but it refuses a schema in TOML, so that a small build links no TOML parser.
    pub fn without_toml(unit: Unit, clock: fn() -> Instant) -> Self {
        Self::reading(read_json_schema, unit, clock)
    }

    fn reading(read_schema: ReadSchema, unit: Unit, clock: fn() -> Instant) -> Self {
        let (with_schema, rule) = (LastMade(Mutex::default()), LastMade(Mutex::default()));
        let engine = Engine::default();
        Self { engine, unit, clock, read_schema, command_line: None, with_schema, rule }
    }

    /// For the command: its options and the keys of `given` win over any query's, and the project
    /// file of the current folder applies.
    #[cfg(feature = "cli")]
    pub(crate) fn of_command(options: Options, given: Query) -> Self {
        let sources = crate::import::Sources::new(&Engine::default(), options.clone());
        let environment = sources.at("".as_ref()).environment();
        let command_line = Some(CommandLine { options, given, environment });
        let clock = || chrono::Utc::now().into();
        Self { command_line, ..Self::new(Unit::Bytes, clock) }
    }

    pub(super) fn is_of_command(&self) -> bool {
        self.command_line.is_some()
    }

    #[cfg(feature = "cli")]
    pub(crate) fn limits(&self) -> crate::Limits {
        self.command_line.as_ref().map(|line| line.options.limits()).unwrap_or_default()
    }

    /// Reads a query's options.
    pub fn prepare<'a>(&'a self, query: &'a Query) -> Result<PreparedQuery<'a>, Failure> {
        let (mut options, given) = match &self.command_line {
            Some(line) => (line.options.clone(), &line.given),
            None => (Options { settings: query.settings()?, ..Options::default() }, query),
        };
        options.weekdays = options.weekdays.or(query.weekdays);
        let schema = query.schema.as_ref().filter(|_| options.schema.is_none());
        let engine = schema.map_or_else(|| Ok(self.engine.clone()), |it| self.with_schema(it))?;
        let zone = given.zone.as_ref().or(query.zone.as_ref()).map(|name| name.parse::<Zone>());
        let zone = zone.transpose().map_err(|error| Failure::request("zone", error))?;
        let now = match given.now.as_ref().or(query.now.as_ref()) {
            Some(text) => zone.unwrap_or_default().parse_moment(text),
            None => Ok((self.clock)()),
        };
        let now = now.map_err(|error| Failure::request("now", error))?;
        options.now = Some(now);
        let loader =
            Loader::new(&query.functions.add_to(engine)?).options(options).files(&query.files);
        Ok(PreparedQuery { session: self, query, given, loader, zone, now })
    }

    fn with_schema(&self, text: &str) -> Result<Engine, Failure> {
        let read = || match (self.read_schema)(text) {
            (Some(schema), _) => Ok(Engine::new(schema)),
            (None, diagnostics) => Err(Failure::request("schema", Report::new(text, diagnostics))),
        };
        self.with_schema.get(text, |_| true, read)
    }
}

impl PreparedQuery<'_> {
    /// What holds for the query's expression.
    pub(super) fn environment(&self) -> Environment {
        let engine = || self.loader.engine().clone();
        match &self.session.command_line {
            None => Environment {
                engine: engine(),
                levels: Levels::default(),
                exclusions: Default::default(),
                error: None,
            },
            Some(line) if self.query.schema.is_some() && line.options.schema.is_none() => {
                Environment { engine: engine(), ..line.environment.clone() }
            }
            Some(line) => line.environment.clone(),
        }
    }

    /// The workflows of the query's file.
    pub(super) fn workflows(&self) -> Result<Vec<Workflow>, Failure> {
        let workflows = self.loader.text(&self.query.text).into_workflows();
        workflows.map_err(|report| self.failure(report))
    }

    /// The zone that the caller names, or else UTC.
    pub(crate) fn zone_or_utc(&self) -> Zone {
        self.zone.unwrap_or_default()
    }

    /// An error in the query's text.
    pub(super) fn failure(&self, error: impl Into<Error>) -> Failure {
        Failure::of(error, &self.query.text, self.session.unit)
    }

    /// The same for a text that has at most one error, such as a schedule.
    pub(super) fn single_failure(&self, error: Diagnostic) -> Failure {
        let failure = Failure::new(Stage::Compile, format_args!("{error}; {}", error.help));
        Failure { diagnostics: self.diagnostics(vec![error]), ..failure }
    }

    pub(super) fn diagnostics(&self, list: Vec<Diagnostic>) -> Diagnostics {
        Diagnostics { source: self.query.text.as_str().into(), list, unit: self.session.unit }
    }
}

/// The last thing that was made from a text.
pub(super) struct LastMade<V>(Mutex<Option<(String, V)>>);

impl<V: Clone> LastMade<V> {
    pub(super) fn get(
        &self,
        text: &str,
        fits: impl FnOnce(&V) -> bool,
        make: impl FnOnce() -> Result<V, Failure>,
    ) -> Result<V, Failure> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, kept)) = lock().as_ref().filter(|(known, kept)| known == text && fits(kept))
        {
            return Ok(kept.clone());
        }
        let made = make()?;
        *lock() = Some((text.to_owned(), made.clone()));
        Ok(made)
    }
}
