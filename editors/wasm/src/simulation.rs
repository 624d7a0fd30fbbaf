//! Plays a scenario, and gives its events, its story and its drawing.

use duetime::diagnostic::quoted;
use duetime::import::Loader;
use duetime::simulate::{Happening, Narrator, Sentence, Simulation, Source, Stop, Timeline};
use duetime::text::Lines;
use serde_json::{Value, json};

use crate::failure;
use crate::options::Options;

pub fn run(text: &str, scenario: &str, options: &Options) -> Value {
    let limits = options.engine.limits();
    let loader = Loader::new(&options.engine).files(&options.files).weekdays(options.weekdays);
    let mut simulation = match loader.text(text).into_workflows() {
        Ok(workflows) => Simulation::new(workflows, options.zone, *limits),
        Err(report) => return failure("compile", &report.diagnostics, text),
    };
    let mut compile = |source: Source<'_>| {
        let text = match source {
            Source::Text(text) => text,
            Source::File(name) => {
                options.files.get(name).ok_or_else(|| format!("`files` has no {}", quoted(name)))?
            }
        };
        loader.text(text).into_workflows().map_err(|report| report.to_string())
    };

    let zone = simulation.zone();
    let (mut narrator, mut timeline) = (Narrator::new(zone), Timeline::new(zone, limits));
    let (mut events, mut story) = (Vec::new(), Vec::new());
    let mut observe = |happening: Happening<'_>| {
        if let Happening::Event(event) = happening {
            events.push(json!(event));
        }
        if let Some(Sentence { heading, time, subject, text, tone }) = narrator.tell(happening) {
            let tone = format!("{tone:?}").to_lowercase();
            story.push(json!({"heading": heading, "time": time, "subject": subject, "text": text, "tone": tone}));
        }
        timeline.record(happening)
    };

    let mut lines = Lines::new(scenario.as_bytes(), limits);
    while let Ok(Some(line)) = lines.next_line() {
        let played = line.text.map_err(Stop::BadLine);
        let message =
            match played.and_then(|text| simulation.play(text, &mut compile, &mut observe)) {
                Ok(()) => continue,
                Err(Stop::BadLine(cause)) => cause,
                Err(Stop::Observer) => {
                    format!(
                        "this passes the limit of {} firings; shorten the scenario",
                        limits.listed_firings
                    )
                }
            };
        return json!({"error": "scenario", "line": line.number, "message": message, "diagnostics": []});
    }
    json!({"events": events, "story": story, "svg": timeline.svg()})
}
