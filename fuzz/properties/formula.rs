//! A line as the JUEL or FEEL of a BPMN timer, and a line as its context. The bytes after them
//! choose the moment of arming and the zone.

use duetime::Engine;
use duetime::import::{Document, Loader};
use duetime::timer::Trigger;

use super::choices::Choices;
use super::sound;

const CONTEXT: &str = r#"{"wait": "PT2H", "n": 3, "vip": true, "due": "2027-03-10T12:00:00Z"}"#;

pub fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let (text, context) = (choices.line().trim(), choices.line());
    let (armed, zone) = (choices.instant(), choices.zone());
    let outcome = |text: &str| {
        let document = load(text);
        document.diagnostics.iter().for_each(|found| sound::diagnostic(found, &document.source));
        let schedule = match &document.workflows.first()?.timers().first()?.trigger {
            Trigger::Template(template) => template.resolve(&[CONTEXT, context], armed, zone),
            Trigger::Schedule(schedule) => Ok(Some(schedule.clone())),
            _ => return None,
        };
        // A missing variable must fail a BPMN timer, and never skip it.
        Some(schedule.map(|schedule| schedule.expect("a schedule")))
    };
    let Some(given) = outcome(text) else { return };
    match &given {
        Ok(schedule) => assert!(schedule.times(armed, zone.into()).take(3).all(|at| at >= armed)),
        // These are the words of the code `internal`, unless the reason quotes them from the input.
        Err(_) if text.contains("foresee") || context.contains("foresee") => {}
        Err(reason) => assert!(!reason.contains("did not foresee"), "{text:?}: {reason}"),
    }
    let wrapped = text.strip_prefix('=').map(|feel| format!("= if true then ({feel}) else absent"));
    if let Some(again) = wrapped.and_then(|wrapped| outcome(&wrapped)) {
        assert_eq!(again.ok(), given.ok(), "{text:?}");
    }
}

fn load(text: &str) -> Document {
    let text = text.replace('&', "&amp;").replace('<', "&lt;");
    let bpmn = format!("<timerEventDefinition><timeDate>{text}</timeDate></timerEventDefinition>");
    Loader::new(&Engine::default()).text(&bpmn)
}
