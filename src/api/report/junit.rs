//! JUnit's XML, which most CI servers show as test results. Each file is a suite.

use super::findings::CheckedFile;
use crate::base::diagnostic::Diagnostic;
use crate::base::text::LineIndex;
use crate::base::text::xml_escaped;
use crate::runtime::simulate::Suite;

#[derive(Default)]
pub(crate) struct Junit {
    suites: String,
    /// Tests, failures and errors.
    totals: [usize; 3],
}

struct JunitCase<'a> {
    name: String,
    /// The element that tells of a diagnostic, that diagnostic, and the details.
    outcome: Option<(&'static str, &'a Diagnostic, String)>,
}

impl Junit {
    /// Each diagnostic is a case, which fails if it is an error. A file with none has one that passes.
    pub(crate) fn add_checked(&mut self, file: &CheckedFile) {
        let cases = file.reported().map(|found| {
            let place = match found.range {
                Some([(line, column), _]) => format!("{line}:{column}"),
                None => found.passage.place().unwrap_or("a unit").to_owned(),
            };
            let element = if found.diagnostic.is_error() { "failure" } else { "system-out" };
            let details = format!("{}: {}", found.level(), found.description());
            let name = format!("{} at {place}", found.diagnostic.code.name);
            JunitCase { name, outcome: Some((element, found.diagnostic, details)) }
        });
        let mut cases: Vec<_> = cases.collect();
        if cases.is_empty() {
            cases.push(JunitCase { name: "check".to_owned(), outcome: None });
        }
        self.add(&file.path(), &cases);
    }

    /// An error in the file itself, which keeps its tests from running, is a case too.
    pub(crate) fn add_tests(&mut self, file: &str, source: &str, suite: &Suite) {
        let lines = LineIndex::new(source);
        let details = |found: &Diagnostic| {
            let (line, column) = lines.position(found.span.start);
            format!("{file}:{line}:{column}: {}\nhelp: {}", found.message, found.help)
        };
        let errors =
            suite.diagnostics.iter().filter(|found| found.is_error()).map(|found| JunitCase {
                name: found.code.name.to_owned(),
                outcome: Some(("error", found, details(found))),
            });
        let tests = suite.verdicts.iter().map(|verdict| {
            let outcome = verdict.mismatch.as_ref().map(|mismatch| {
                let differing = mismatch.rows.iter().filter(|(.., agrees)| !agrees);
                let rows: String =
                    differing.map(|(want, got, _)| format!("\nwanted {want}, got {got}")).collect();
                ("failure", &mismatch.diagnostic, details(&mismatch.diagnostic) + &rows)
            });
            JunitCase { name: verdict.name.clone(), outcome }
        });
        self.add(file, &errors.chain(tests).collect::<Vec<_>>());
    }

    fn add(&mut self, file: &str, cases: &[JunitCase<'_>]) {
        let count =
            |element| cases.iter().flat_map(|it| &it.outcome).filter(|it| it.0 == element).count();
        let (file, counts) = (xml_escaped(file), [cases.len(), count("failure"), count("error")]);
        self.totals = std::array::from_fn(|at| self.totals[at] + counts[at]);
        self.suites += &format!("  <testsuite name=\"{file}\" {}>\n", attributes(counts));
        for JunitCase { name, outcome } in cases {
            let inside = outcome.as_ref().map_or(String::new(), |(element, found, details)| {
                let details = details.lines().map(xml_escaped).collect::<Vec<_>>().join("\n");
                let (code, message) = (found.code.name, xml_escaped(&found.message));
                let keys = format!(" type=\"{code}\" message=\"{message}\"");
                let keys = if *element == "system-out" { "" } else { &keys };
                format!("<{element}{keys}>{details}</{element}>")
            });
            let name = xml_escaped(name);
            self.suites += &format!(
                "    <testcase classname=\"{file}\" name=\"{name}\">{inside}</testcase>\n"
            );
        }
        self.suites += "  </testsuite>\n";
    }

    pub(crate) fn xml(&self) -> String {
        const DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;
        let (totals, suites) = (attributes(self.totals), &self.suites);
        format!("{DECLARATION}\n<testsuites name=\"duetime\" {totals}>\n{suites}</testsuites>\n")
    }
}

fn attributes([tests, failures, errors]: [usize; 3]) -> String {
    format!("tests=\"{tests}\" failures=\"{failures}\" errors=\"{errors}\"")
}
