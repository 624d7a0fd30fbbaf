//! Any bytes as a timer file, as BPMN and as a schema. What follows a line of `---` is every other
//! file that they name.

use duetime::import::{Document, Loader, decode, read_schema};
use duetime::runtime::{Command, Variables};
use duetime::schedule::Schedule;
use duetime::timer::Trigger;

use super::choices::two_parts;
use super::runtime::Observed;
use super::sound;
use super::world::{CONTEXT, TRUSTING};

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
        let saved = load(&as_saved_on_windows(text), &as_saved_on_windows(named));
        assert!(!saved.has_errors(), "{text:?}: {:?}", saved.diagnostics);
        assert_eq!(timers(&saved), timers(&document), "{text:?}");
    }
    run(document);
}

fn load(text: &str, named: &str) -> Document {
    Loader::new(&TRUSTING).files(&|_: &str| Ok(named.to_owned())).text(text)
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
