//! Sets each test up with what it takes from the top of its file, and tests expressions.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use super::keys::{Data, FileTable, TestTable};
use super::mismatch::{Mismatch, TestOutcome, invalid};
use super::{compare, select};
use crate::base::diagnostic::{Diagnostic, Report, Span, quoted};
use crate::base::time::{Instant, Zone};
use crate::import::schema_file::SchemaSource;
use crate::import::{Document, Loader, read_schema};
use crate::runtime::Variables;
use crate::timer::{Keyed, SourceText};
use crate::{Engine, Json, Schema};

pub(super) fn read(loader: &Loader<'_>, name: &str, span: Span) -> TestOutcome<String> {
    loader.named_files().read(name).map_err(|error| unreadable(name, span, &error))
}

fn unreadable(name: &str, span: Span, error: &io::Error) -> Box<Mismatch> {
    let help = "a path counts from the folder of the file that names it";
    invalid(span, format!("cannot read {}: {error}", quoted(name)), help)
}

fn load_schema(source: &SchemaSource, loader: &Loader<'_>) -> TestOutcome<Arc<Schema>> {
    match source {
        SchemaSource::Inline(schema) => Ok(schema.clone()),
        SchemaSource::File(name) => {
            let text = read(loader, name.as_str(), name.span())?;
            let (schema, diagnostics) = read_schema(&text);
            let to_error =
                || invalid_file(name.as_str(), name.span(), Report::new(text, diagnostics));
            schema.map(Arc::new).ok_or_else(to_error)
        }
    }
}

fn invalid_file(name: &str, span: Span, mut report: Report) -> Box<Mismatch> {
    report.diagnostics.retain(Diagnostic::is_error);
    report.diagnostics.truncate(1);
    invalid(span, format!("{name}:{report}"), "`duetime check` shows every error in that file")
}

pub(super) struct Runner<'a> {
    /// For expressions that no nearer schema describes.
    pub engine: Engine,
    pub loader: Loader<'a>,
    pub shared: &'a FileTable,
    pub now: Instant,
    pub documents: BTreeMap<String, Arc<Document>>,
}

/// One test, with what it takes from the top of the file.
pub(super) struct TestCase<'a> {
    pub heading: Span,
    pub test: &'a TestTable,
    document: Option<Arc<Document>>,
    /// The index of the workflow that the test names, or that holds its timer.
    pub workflow: Option<usize>,
    /// The zone that the test or its file gives.
    pub given_zone: Option<Zone>,
    /// The zone in which its times are read.
    pub zone: Zone,
    pub now: Option<Instant>,
    pub context: Variables,
}

impl Runner<'_> {
    pub fn case<'t>(&mut self, heading: Span, test: &'t TestTable) -> TestOutcome<TestCase<'t>> {
        let shared = self.shared;
        let file = test.file.as_ref().or(shared.file.as_ref());
        let document = file.map(|file| self.document(&file.value)).transpose()?;
        let given_zone =
            test.zone.as_ref().or(shared.zone.as_ref()).map(|Keyed { value, .. }| {
                let zone = crate::timer::schedule::parse_zone(value.as_str(), value.span());
                zone.map_err(|error| Box::<Mismatch>::from(*error))
            });
        let given_zone = given_zone.transpose()?;
        let workflows = document.as_ref().map_or(&[][..], |document| &document.workflows);
        let named = test.workflow.as_ref().or(shared.workflow.as_ref()).filter(|_| file.is_some());
        let mut workflow =
            named.map(|name| select::workflow(workflows, &name.value)).transpose()?;
        if let Some(timer) = test.timer.as_ref().filter(|_| file.is_some()) {
            workflow = Some(select::timer(workflows, workflow, &timer.value)?.0);
        }
        let own_zone = match workflow {
            Some(index) => workflows[index].zone,
            None => workflows.iter().filter(|it| it.has_instances()).find_map(|it| it.zone),
        };
        let zone = given_zone.or(own_zone).unwrap_or_default();
        let now = test.now.as_ref().or(shared.now.as_ref()).map(|now| moment(&now.value, zone));
        let context = merged([&shared.context, &test.context])?;
        let now = now.transpose()?;
        Ok(TestCase { heading, test, document, workflow, given_zone, zone, now, context })
    }

    fn document(&mut self, name: &SourceText) -> TestOutcome<Arc<Document>> {
        let (path, span) = (name.as_str(), name.span());
        if let Some(document) = self.documents.get(path) {
            return Ok(document.clone());
        }
        let document = self.loader.named(path).map_err(|error| unreadable(path, span, &error))?;
        if document.has_errors() {
            let report = Report::new(document.source, document.diagnostics);
            return Err(invalid_file(path, span, report));
        }
        Ok(self.documents.entry(path.to_owned()).or_insert(Arc::new(document)).clone())
    }

    pub fn check_expression(&self, case: &TestCase<'_>, source: &SourceText) -> TestOutcome {
        unused(&case.test.through, "through", "an expression")?;
        let own_schema = match &case.test.schema {
            Some(schema) => Some(load_schema(&schema.value, &self.loader)?),
            None => case
                .document
                .as_ref()
                .and_then(|it| it.definitions.get(case.workflow.unwrap_or(0))?.schema.clone()),
        };
        let engine =
            own_schema.map_or_else(|| self.engine.clone(), |it| self.loader.engine_with(it));
        let now = case.now.unwrap_or(self.now);
        let got = match engine.eval(source.as_str(), &Json(case.context.json()), now, &case.zone) {
            Ok(value) => Ok(value),
            Err(crate::Error::Eval(error)) => Err(error.to_string()),
            Err(crate::Error::Compile(report)) => {
                let error = report.diagnostics.iter().find(|found| found.is_error());
                match error.filter(|_| case.test.error.is_none()) {
                    Some(error) => return Err(source.place(error.clone()).into()),
                    None => Err(report.to_string()),
                }
            }
        };
        case.judge(got, |want, got| compare::value(want, &got, case.zone))
    }
}

impl TestCase<'_> {
    /// Holds a result against `want`, or a failure against `error`.
    pub fn judge<T>(
        &self,
        got: Result<T, String>,
        compare: impl FnOnce(&Data, T) -> TestOutcome,
    ) -> TestOutcome {
        match (&self.test.want, &self.test.error, got) {
            (Some(want), None, Ok(got)) => compare(&want.value, got),
            (Some(want), None, Err(cause)) => {
                Err(compare::differs(want.value.span, "a result", &format!("the failure: {cause}")))
            }
            (None, Some(part), Err(cause)) if cause.contains(part.value.as_str()) => Ok(()),
            (None, Some(Keyed { value: part, .. }), got) => {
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

    pub fn through(&self) -> TestOutcome<Option<Instant>> {
        self.test.through.as_ref().map(|end| moment(&end.value, self.zone)).transpose()
    }

    pub fn document(&self) -> TestOutcome<&Document> {
        unused(&self.test.schema, "schema", "a timer file, which names its own")?;
        let help = "name the timer file or BPMN, here or at the top of the file";
        self.document
            .as_deref()
            .ok_or_else(|| invalid(self.heading, "this test needs a `file`", help))
    }
}

pub(super) fn unused<T>(entry: &Option<Keyed<T>>, key: &str, subject: &str) -> TestOutcome {
    let to_error = |entry: &Keyed<T>| {
        invalid(entry.key, format!("`{key}` has no use for {subject}"), "remove it")
    };
    entry.as_ref().map(to_error).map_or(Ok(()), Err)
}

fn moment(text: &SourceText, zone: Zone) -> TestOutcome<Instant> {
    compare::moment(text.as_str(), text.span(), zone)
}

/// Each context is a table, or JSON in a string, which can hold `null`.
fn merged(contexts: [&Option<Keyed<Data>>; 2]) -> TestOutcome<Variables> {
    contexts.into_iter().flatten().try_fold(Variables::default(), |all, Keyed { value, .. }| {
        let patched = Variables::parse(&value.text()).and_then(|patch| all.patched(&patch));
        patched.map_err(|error| invalid(value.span, error, "write a table, keyed by variable name"))
    })
}
