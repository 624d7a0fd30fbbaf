//! Listing a schedule's firings, compiling a file, and running its tests.

use serde::Serialize;

use super::diagnostics::{Diagnostics, Unit};
use super::failure::{Failure, Stage};
use super::session::PreparedQuery;
use crate::Instant;
use crate::base::diagnostic::Located;
use crate::base::text::LineIndex;
use crate::import::Document;
use crate::runtime::simulate::Suite;
use crate::timer::WorkflowDefinition;
use crate::timer::schedule::Schedule;

const DEFAULT_COUNT: usize = 5;

/// When a schedule fires.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Firings {
    /// In RFC 3339 and UTC.
    #[cfg_attr(feature = "json-schema", schemars(with = "Vec<String>"))]
    pub times: Vec<Instant>,
    /// The same on the zone's clock: `Sat 2027-01-16 11:00 CET`. The command leaves this out.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "json-schema", schemars(required, !skip_serializing_if))]
    pub local: Option<Vec<String>>,
}

/// What a schedule says.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Description {
    /// In English: `at 09:00, on Monday to Friday`.
    pub words: String,
    /// What is valid, but almost surely not meant.
    pub diagnostics: Diagnostics,
}

/// A file's workflows as it states them, with the faulty timers too.
#[derive(Debug, Serialize)]
pub struct Summary {
    pub(crate) workflows: Vec<WorkflowDefinition>,
    pub(crate) diagnostics: Diagnostics,
}

impl From<Document> for Summary {
    fn from(Document { source, definitions, diagnostics: list, .. }: Document) -> Self {
        Self {
            workflows: definitions,
            diagnostics: Diagnostics { source, list, unit: Unit::Bytes },
        }
    }
}

/// The outcome of one test, or an error that kept a file's tests from running.
#[derive(Debug, Serialize)]
pub(crate) struct TestResult<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    passed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    diagnostic: Option<Located<'a>>,
}

impl<'a> TestResult<'a> {
    pub(crate) fn all(suite: &'a Suite, source: &str) -> Vec<Self> {
        let lines = LineIndex::new(source);
        let errors = suite.diagnostics.iter().filter(|it| it.is_error()).map(|it| (None, Some(it)));
        let tests = suite.verdicts.iter().map(|verdict| {
            (Some(verdict.name.as_str()), verdict.mismatch.as_ref().map(|it| &it.diagnostic))
        });
        let results = errors.chain(tests).map(|(name, error)| Self {
            name,
            passed: error.is_none(),
            diagnostic: error.map(|error| error.locate(&lines)),
        });
        results.collect()
    }
}

impl PreparedQuery<'_> {
    /// When a duration, date, cycle or cron line fires if it is armed now.
    pub(crate) fn next(&self) -> Result<Firings, Failure> {
        let (schedule, zone) = (self.schedule()?, self.zone_or_utc());
        let count = self.given.count.or(self.query.count).unwrap_or(DEFAULT_COUNT);
        let most = self.loader.limits().listed_firings;
        let times = schedule.times(self.now, zone.into()).take(count.min(most.saturating_add(1)));
        let times: Vec<Instant> = times.collect();
        if times.len() > most {
            return Err(Failure::request("count", format!("at most {most} firings can be listed")));
        }
        if times.is_empty() && count > 0 && !matches!(schedule, Schedule::Cycle(_)) {
            return Err(Failure::new(Stage::Compile, "this timer would fire after the year 9999"));
        }
        let local = || times.iter().map(|&at| zone.show(at)).collect();
        Ok(Firings { local: (!self.session.is_of_command()).then(local), times })
    }

    /// Says a duration, date, cycle or cron line in words.
    pub(crate) fn describe(&self) -> Result<Description, Failure> {
        let (schedule, text) = (self.schedule()?, &self.query.text);
        let (weekdays, zone) = (self.loader.given_weekdays(), self.zone_or_utc());
        let mut found =
            Vec::from_iter(schedule.review(text, weekdays, Some(self.now), zone.into()));
        self.environment().levels.apply(&mut found);
        match found.pop_if(|found| found.is_error()) {
            Some(denied) => Err(self.single_failure(denied)),
            None => {
                Ok(Description { words: schedule.in_words(), diagnostics: self.diagnostics(found) })
            }
        }
    }

    fn schedule(&self) -> Result<Schedule, Failure> {
        Schedule::parse(&self.query.text, self.loader.given_weekdays())
            .map_err(|error| self.single_failure(*error))
    }

    /// Compiles a timer file or BPMN.
    pub(super) fn compile(&self) -> Summary {
        let mut summary = Summary::from(self.loader.text(&self.query.text));
        summary.diagnostics.unit = self.session.unit;
        summary
    }

    /// Runs a file of tests.
    pub(super) fn test(&self) -> Suite {
        Suite::run(&self.query.text, &self.loader, self.now)
    }
}
