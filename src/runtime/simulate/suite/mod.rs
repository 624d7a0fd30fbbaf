//! `.tests.toml` files: what an expression, a timer or a scenario should give.

mod compare;
mod keys;
mod mismatch;
mod play;
mod runner;
mod select;

use std::collections::BTreeMap;
use std::sync::Arc;

use keys::{FileTable, PlacedTest, TestTable};
pub use mismatch::Mismatch;
use mismatch::{TestOutcome, invalid};
use runner::Runner;

use crate::Schema;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::time::Instant;
use crate::import::Loader;
use crate::import::reader::Reader;
use crate::import::table::FromToml;

/// The outcome of a file of tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// Diagnostics of the file itself. If one is an error, no test was run.
    pub diagnostics: Vec<Diagnostic>,
    /// The tests, in the order of the file.
    pub verdicts: Vec<Verdict>,
}

/// The outcome of one test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// Its `name`, or else what it tests.
    pub name: String,
    /// Why it did not pass.
    pub mismatch: Option<Box<Mismatch>>,
}

impl Suite {
    /// The diagnostics of a file of tests itself. No test is run.
    pub fn check(source: &str, loader: &Loader<'_>) -> Vec<Diagnostic> {
        read_tests(source, loader).0
    }

    /// Reads a file of tests and runs them. `loader` is that file's, and `now` serves expressions
    /// whose tests give no time.
    pub fn run(source: &str, loader: &Loader<'_>, now: Instant) -> Self {
        let (diagnostics, shared, tests, schema) = read_tests(source, loader);
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Self { diagnostics, verdicts: Vec::new() };
        }
        let (engine, loader) = match schema {
            Some(schema) => (loader.engine_with(schema.clone()), loader.or_schema(schema)),
            None => (loader.environment().engine, loader.clone()),
        };
        let mut runner =
            Runner { engine, loader, shared: &shared, now, documents: BTreeMap::new() };
        let verdicts = tests.iter().map(|PlacedTest(heading, test)| Verdict {
            name: name_of(test),
            mismatch: run_test(&mut runner, *heading, test).err(),
        });
        Self { diagnostics, verdicts: verdicts.collect() }
    }
}

/// A file's diagnostics, the keys at its top, its tests and its schema.
fn read_tests(
    source: &str,
    loader: &Loader<'_>,
) -> (Vec<Diagnostic>, FileTable, Vec<PlacedTest>, Option<Arc<Schema>>) {
    let mut diagnostics = Vec::new();
    let (mut reader, root) = Reader::parse(source, &mut diagnostics);
    let mut shared = FileTable::read(&root, "", &mut reader).unwrap_or_default();
    let tests = shared.test.take().map(|tests| tests.value.0).unwrap_or_default();
    let schema = shared.schema.as_ref();
    let schema = schema.and_then(|schema| loader.named_files().schema(&schema.value, &mut reader));
    if tests.is_empty() && diagnostics.is_empty() {
        let help = "add one under the heading `[[test]]`";
        diagnostics.push(invalid(Span::default(), "this file has no tests", help).diagnostic);
    }
    loader.environment().review(&mut diagnostics);
    (diagnostics, shared, tests, schema)
}

fn run_test(runner: &mut Runner<'_>, heading: Span, test: &TestTable) -> TestOutcome {
    let case = runner.case(heading, test)?;
    match (&test.expr, &test.timer, &test.scenario) {
        (Some(expr), None, None) => runner.check_expression(&case, &expr.value),
        (None, Some(timer), None) => runner.check_timer(&case, &timer.value),
        (None, None, Some(scenario)) => runner.check_scenario(&case, &scenario.value),
        _ => {
            let message = "a test needs exactly one of `expr`, `timer` and `scenario`";
            Err(invalid(heading, message, "give each its own `[[test]]`"))
        }
    }
}

fn name_of(test: &TestTable) -> String {
    let named = [&test.name, &test.expr, &test.timer]
        .into_iter()
        .flatten()
        .find(|name| !name.value.as_str().is_empty());
    let scenario = test.scenario.as_ref().filter(|scenario| scenario.value.items.is_none());
    let name = named.map(|name| name.value.as_str().to_owned());
    name.or(scenario.map(|scenario| scenario.value.text()))
        .unwrap_or_else(|| "a scenario".to_owned())
}
