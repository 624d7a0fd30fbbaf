//! `.tests.toml` files: what an expression, a timer or a scenario should give.

mod compare;
mod keys;
mod play;

use std::collections::BTreeMap;
use std::sync::Arc;

use keys::{Data, FileTable, Placed, TestTable};

use crate::base::diagnostic::{Diagnostic, Report, Span, quoted};
use crate::base::time::{Instant, Zone};
use crate::import::reader::Reader;
use crate::import::schema_file::SchemaSource;
use crate::import::table::Read;
use crate::import::{Document, Loader, read_schema};
use crate::runtime::Variables;
use crate::timer::{Entry, Text};
use crate::{Engine, Json, Schema};

/// The ways in which a test does not pass.
pub mod codes {
    crate::base::diagnostic::codes! {
        Error TEST_FAILED "test-failed"
            "A test got something other than it wants.";
        Error INVALID_TEST "invalid-test"
            "A test lacks a key, or names something that cannot be used.";
    }
}

/// The outcome of a file of tests.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// Mistakes in the file itself. If one is an error, no test was run.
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

/// Why a test did not pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The first difference, at its place in the file of tests.
    pub diagnostic: Diagnostic,
    /// What was wanted beside what was got, each with whether they agree.
    pub rows: Vec<(String, String, bool)>,
}

type Checked<T = ()> = Result<T, Box<Mismatch>>;

impl From<Diagnostic> for Box<Mismatch> {
    fn from(diagnostic: Diagnostic) -> Self {
        Box::new(Mismatch { diagnostic, rows: Vec::new() })
    }
}

fn invalid(span: Span, message: impl ToString, help: &str) -> Box<Mismatch> {
    Diagnostic::new(&codes::INVALID_TEST, span, message.to_string(), help).into()
}

impl Suite {
    /// The mistakes that keep a file's tests from being run.
    pub fn mistakes(source: &str, loader: &Loader<'_>) -> Vec<Diagnostic> {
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
        let verdicts = tests.iter().map(|Placed(heading, test)| Verdict {
            name: name_of(test),
            mismatch: runner.check(*heading, test).err(),
        });
        Self { diagnostics, verdicts: verdicts.collect() }
    }
}

/// A file's diagnostics, the keys at its top, its tests and its schema.
fn read_tests(
    source: &str,
    loader: &Loader<'_>,
) -> (Vec<Diagnostic>, FileTable, Vec<Placed>, Option<Arc<Schema>>) {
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

fn read(loader: &Loader<'_>, name: &str, span: Span) -> Checked<String> {
    let help = "a path counts from the folder of the file that names it";
    loader
        .named_files()
        .read(name)
        .map_err(|error| invalid(span, format!("cannot read {}: {error}", quoted(name)), help))
}

fn load_schema(source: &SchemaSource, loader: &Loader<'_>) -> Checked<Arc<Schema>> {
    match source {
        SchemaSource::Inline(schema) => Ok(schema.clone()),
        SchemaSource::File(name) => {
            let text = read(loader, name.as_str(), name.span())?;
            let (schema, mistakes) = read_schema(&text);
            let fault = || faulty_file(name.as_str(), name.span(), Report::new(text, mistakes));
            schema.map(Arc::new).ok_or_else(fault)
        }
    }
}

fn faulty_file(name: &str, span: Span, mut report: Report) -> Box<Mismatch> {
    report.diagnostics.retain(Diagnostic::is_error);
    report.diagnostics.truncate(1);
    invalid(span, format!("{name}:{report}"), "`duetime check` shows every mistake in that file")
}

struct Runner<'a> {
    /// For expressions that no nearer schema describes.
    engine: Engine,
    loader: Loader<'a>,
    shared: &'a FileTable,
    now: Instant,
    documents: BTreeMap<String, Arc<Document>>,
}

/// One test, with what it takes from the top of the file.
struct Case<'a> {
    heading: Span,
    test: &'a TestTable,
    document: Option<Arc<Document>>,
    /// The zone that the test or its file gives.
    given_zone: Option<Zone>,
    /// The zone in which its times are read.
    zone: Zone,
    now: Option<Instant>,
    context: Variables,
}

impl Runner<'_> {
    fn check(&mut self, heading: Span, test: &TestTable) -> Checked {
        let shared = self.shared;
        let file = test.file.as_ref().or(shared.file.as_ref());
        let document = file.map(|file| self.document(&file.value)).transpose()?;
        let given_zone =
            test.zone.as_ref().or(shared.zone.as_ref()).map(|Entry { value, .. }| {
                let zone = crate::timer::schedule::parse_zone(value.as_str(), value.span());
                zone.map_err(|mistake| Box::<Mismatch>::from(*mistake))
            });
        let given_zone = given_zone.transpose()?;
        let own_zone = document.as_ref().and_then(|it| it.workflows.iter().find_map(|it| it.zone));
        let zone = given_zone.or(own_zone).unwrap_or_default();
        let now = test.now.as_ref().or(shared.now.as_ref()).map(|now| moment(&now.value, zone));
        let context = merged([&shared.context, &test.context])?;
        let case =
            Case { heading, test, document, given_zone, zone, now: now.transpose()?, context };
        match (&test.expr, &test.timer, &test.scenario) {
            (Some(expr), None, None) => self.check_expression(&case, &expr.value),
            (None, Some(timer), None) => self.check_timer(&case, &timer.value),
            (None, None, Some(scenario)) => self.check_scenario(&case, &scenario.value),
            _ => {
                let message = "a test needs exactly one of `expr`, `timer` and `scenario`";
                Err(invalid(heading, message, "give each its own `[[test]]`"))
            }
        }
    }

    fn document(&mut self, name: &Text) -> Checked<Arc<Document>> {
        if let Some(document) = self.documents.get(name.as_str()) {
            return Ok(document.clone());
        }
        let document = Arc::new(self.load(name.as_str(), name.span())?);
        self.documents.insert(name.as_str().to_owned(), document.clone());
        Ok(document)
    }

    fn load(&self, path: &str, span: Span) -> Checked<Document> {
        let document =
            self.loader.at(&self.loader.path_of(path)).text(&read(&self.loader, path, span)?);
        if document.has_errors() {
            return Err(faulty_file(
                path,
                span,
                Report::new(document.source, document.diagnostics),
            ));
        }
        Ok(document)
    }

    fn check_expression(&self, case: &Case<'_>, source: &Text) -> Checked {
        unused(&case.test.through, "through", "an expression")?;
        let own_schema = match &case.test.schema {
            Some(schema) => Some(load_schema(&schema.value, &self.loader)?),
            None => case.document.as_ref().and_then(|it| it.definitions.first()?.schema.clone()),
        };
        let engine =
            own_schema.map_or_else(|| self.engine.clone(), |it| self.loader.engine_with(it));
        let now = case.now.unwrap_or(self.now);
        let got = match engine.eval(source.as_str(), &Json(case.context.json()), now, &case.zone) {
            Ok(value) => Ok(value),
            Err(crate::Error::Eval(error)) => Err(error.to_string()),
            Err(crate::Error::Compile(report)) => {
                let mistake = report.diagnostics.iter().find(|found| found.is_error());
                match mistake.filter(|_| case.test.error.is_none()) {
                    Some(mistake) => return Err(source.place(mistake.clone()).into()),
                    None => Err(report.to_string()),
                }
            }
        };
        case.judge(got, |want, got| compare::value(want, &got, case.zone))
    }
}

impl Case<'_> {
    /// Holds a result against `want`, or a failure against `error`.
    fn judge<T>(
        &self,
        got: Result<T, String>,
        compare: impl FnOnce(&Data, T) -> Checked,
    ) -> Checked {
        match (&self.test.want, &self.test.error, got) {
            (Some(want), None, Ok(got)) => compare(&want.value, got),
            (Some(want), None, Err(cause)) => {
                Err(compare::differs(want.value.span, "a result", &format!("the failure: {cause}")))
            }
            (None, Some(part), Err(cause)) if cause.contains(part.value.as_str()) => Ok(()),
            (None, Some(Entry { value: part, .. }), got) => {
                let got = got.err().map_or("none".to_owned(), |cause| format!("this one: {cause}"));
                let wanted = format!("a failure that says {}", quoted(part.as_str()));
                Err(compare::differs(part.span(), &wanted, &got))
            }
            _ => Err(invalid(
                self.heading,
                "a test needs either `want` or `error`",
                "say what it should give",
            )),
        }
    }

    fn through(&self) -> Checked<Option<Instant>> {
        self.test.through.as_ref().map(|end| moment(&end.value, self.zone)).transpose()
    }

    fn document(&self) -> Checked<&Document> {
        unused(&self.test.schema, "schema", "a timer file, which names its own")?;
        let help = "name the timer file or BPMN, here or at the top of the file";
        self.document
            .as_deref()
            .ok_or_else(|| invalid(self.heading, "this test needs a `file`", help))
    }
}

fn unused<T>(entry: &Option<Entry<T>>, key: &str, subject: &str) -> Checked {
    let fault = |entry: &Entry<T>| {
        invalid(entry.key, format!("`{key}` has no use for {subject}"), "remove it")
    };
    entry.as_ref().map(fault).map_or(Ok(()), Err)
}

fn moment(text: &Text, zone: Zone) -> Checked<Instant> {
    compare::moment(text.as_str(), text.span(), zone)
}

/// Each context is a table, or JSON in a string, which can hold `null`.
fn merged(contexts: [&Option<Entry<Data>>; 2]) -> Checked<Variables> {
    contexts.into_iter().flatten().try_fold(Variables::default(), |all, Entry { value, .. }| {
        let patched = Variables::parse(&value.text()).and_then(|patch| all.patched(&patch));
        patched.map_err(|error| invalid(value.span, error, "write a table, keyed by variable name"))
    })
}
