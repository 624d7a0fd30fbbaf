//! Expression evaluators side by side, each called in the fastest way that its API offers.

#[cfg(feature = "peers")]
mod cel;
mod data;
#[cfg(feature = "peers")]
mod datalogic;
#[cfg(feature = "peers")]
mod luajit;
mod ours;
#[cfg(feature = "peers")]
mod rhai;
mod workloads;
#[cfg(feature = "peers")]
mod zen;

use anyhow::{Result, ensure};

use crate::report::Report;
use crate::timing::best_ns;
use workloads::{Answer, SUITE, Workload};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Task {
    Eval,
    FromJson,
    FromStruct,
    Compile,
}

/// One workload and task, for each subject to try in turn.
struct Trial<'a> {
    workload: &'a Workload,
    task: Task,
    name: String,
    report: &'a mut Report,
}

const SUBJECTS: &[fn(&mut Trial<'_>) -> Result<()>] = &[
    ours::run,
    #[cfg(feature = "peers")]
    luajit::run,
    #[cfg(feature = "peers")]
    datalogic::run,
    #[cfg(feature = "peers")]
    zen::run,
    #[cfg(feature = "peers")]
    cel::run,
    #[cfg(feature = "peers")]
    rhai::run,
];

pub fn run(tasks: &[Task], report: &mut Report) -> Result<()> {
    for &task in tasks {
        for workload in &SUITE.workloads {
            let name = match task {
                Task::Eval | Task::Compile => workload.name.to_owned(),
                // The peers have no dates that they could take from JSON as it is.
                _ if workload.mendix.contains("[%") => continue,
                Task::FromJson => format!("json/{}", workload.name),
                Task::FromStruct => format!("struct/{}", workload.name),
            };
            if report.wants(&name) {
                let mut trial = Trial { workload, task, name, report };
                SUBJECTS.iter().try_for_each(|subject| subject(&mut trial))?;
            }
        }
    }
    Ok(())
}

impl Trial<'_> {
    /// Checks a subject's result, as text.
    fn check(&self, subject: &str, result: &str) -> Result<()> {
        let text = result.trim_matches('"');
        let is_right = match self.workload.answer {
            Answer::Boolean(value) => text == value.to_string(),
            Answer::Text(ref value) => text == value,
            Answer::Number(value) => {
                text.parse::<f64>().is_ok_and(|number| (number - value).abs() < 1e-9)
            }
            Answer::Date(ref value) => {
                let value: duetime::Instant = value.parse()?;
                text.parse() == Ok(value.0) || text.parse() == Ok(value)
            }
        };
        ensure!(is_right, "{subject} gave {result} for {}", self.name);
        Ok(())
    }

    fn time<T>(&mut self, subject: &str, call: impl FnMut() -> T) -> Result<()> {
        self.report.ns(&self.name, subject, best_ns(call));
        Ok(())
    }

    /// Checks what `call` gives, then times it.
    fn measure<T, E: std::fmt::Display>(
        &mut self,
        subject: &str,
        show: impl Fn(T) -> String,
        mut call: impl FnMut() -> Result<T, E>,
    ) -> Result<()> {
        self.check(subject, &call().map_or_else(|error| error.to_string(), show))?;
        self.time(subject, call)
    }
}
