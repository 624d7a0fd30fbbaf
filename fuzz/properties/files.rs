//! Any bytes as a timer file, as BPMN, as a schema and as a file of tests. What follows a line of
//! `---` is each of the [`NAMED`] files, and a scenario. After a second such line comes
//! `duetime.toml`.

use std::collections::BTreeMap;

use duetime::api::Query;
use duetime::import::{Document, Loader, decode, read_schema};
use duetime::runtime::{Command, Variables};
use duetime::schedule::Schedule;
use duetime::simulate::Suite;
use duetime::timer::Trigger;
use serde_json::value::RawValue;

use super::choices::two_parts;
use super::requests::{limited, session};
use super::runtime::Observed;
use super::sound;
use super::world::{CONTEXT, TRUSTING};

const NAMED: [&str; 4] = ["h.ics", "s.toml", "s.jsonl", "w.timers.toml"];

pub fn check(bytes: &[u8]) {
    let Ok(text) = decode(bytes) else { return };
    let (text, named) = two_parts(&text);
    let named = named.unwrap_or_default();
    let (document, schema) = (load(text, named), read_schema(text));
    for found in document.diagnostics.iter().chain(&schema.1) {
        sound::diagnostic(found, text);
    }
    serde_json::to_string(&duetime::api::Summary::from(document.clone())).unwrap();
    if let Some(schema) = &schema.0 {
        let json = serde_json::to_string(schema).unwrap();
        assert_eq!(read_schema(&json).0.as_ref(), Some(schema), "{text:?} as {json}");
    }
    if !document.has_errors() && !text.contains(['\r', '\u{FEFF}']) && !named.contains('\r') {
        let named = as_saved_on_windows(named).replacen("\r\n---\r\n", "\n---\n", 1);
        let saved = load(&as_saved_on_windows(text), &named);
        assert!(!saved.has_errors(), "{text:?}: {:?}", saved.diagnostics);
        assert_eq!(timers(&saved), timers(&document), "{text:?}");
    }
    if text.contains("test") {
        run_tests(text, named);
    } else if named.starts_with('{') && !document.has_errors() {
        simulate(text, named);
    }
    run(document);
}

fn files(named: &str) -> BTreeMap<String, String> {
    let (named, project) = two_parts(named);
    let files =
        NAMED.map(|name| (name, named)).into_iter().chain(project.map(|it| ("duetime.toml", it)));
    files.map(|(name, text)| (name.to_owned(), text.to_owned())).collect()
}

fn load(text: &str, named: &str) -> Document {
    Loader::new(&TRUSTING).files(&files(named)).text(text)
}

fn as_saved_on_windows(text: &str) -> String {
    decode(format!("\u{FEFF}{}\r\n\r\n", text.replace('\n', "\r\n")).as_bytes()).unwrap()
}

fn timers(document: &Document) -> Vec<impl PartialEq + std::fmt::Debug> {
    fn schedule(trigger: &Trigger) -> Option<&Schedule> {
        if let Trigger::Schedule(schedule) = trigger { Some(schedule) } else { None }
    }
    let timers = document.workflows.iter().flat_map(|workflow| workflow.timers());
    timers
        .map(|it| (it.kind, it.interrupting, schedule(&it.trigger), &it.repeat, &it.calendar))
        .collect()
}

fn run_tests(text: &str, named: &str) {
    let now = "2027-03-26T12:00Z".parse().unwrap();
    let suite = Suite::run(text, &Loader::new(&TRUSTING).files(&files(named)), now);
    let mismatches = suite.verdicts.iter().filter_map(|it| Some(&it.mismatch.as_ref()?.diagnostic));
    suite.diagnostics.iter().chain(mismatches).for_each(|found| sound::diagnostic(found, text));
}

/// Whatever the names hold, the drawing of a scenario is well-formed XML.
fn simulate(text: &str, named: &str) {
    let (text, scenario) = (text.to_owned(), Some(two_parts(named).0.to_owned()));
    let query = limited(Query { text, scenario, files: files(named), ..Query::default() });
    if let Ok(answer) = session().prepare(&query).and_then(|query| query.answer("simulate")) {
        let answer: BTreeMap<&str, &RawValue> = serde_json::from_str(&answer).unwrap();
        let svg: String = serde_json::from_str(answer["svg"].get()).unwrap();
        roxmltree::Document::parse(&svg).unwrap();
    }
}

/// Whatever compiles also runs, within the runtime's invariants.
fn run(document: Document) {
    const FIRINGS: usize = 6;
    for workflow in document.workflows {
        let activities = workflow.timers().iter().filter_map(|timer| timer.activity());
        let entries: Vec<_> = activities.map(|activity| Command::enter("a", activity)).collect();
        let mut runtime = Observed::new("2027-03-26T12:00Z".parse().unwrap());
        runtime.deploy(workflow);
        runtime.apply(&Command::start_with("a", Variables::parse(CONTEXT).unwrap()));
        entries.iter().for_each(|enter| runtime.apply(enter));
        (0..FIRINGS).for_each(|_| runtime.advance_to_deadline());
    }
}
