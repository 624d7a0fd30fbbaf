//! Plays a whole scenario.

use serde::Serialize;
use serde_json::{Value, json};

use super::failure::{Failure, Stage};
use super::session::Call;
use crate::base::text::Lines;
use crate::runtime::simulate::{
    Happening, Narrator, PlayError, Sentence, Simulation, Source, Timeline,
};

/// What a scenario gave.
#[derive(Debug, Serialize)]
pub struct Simulated {
    events: Vec<Value>,
    story: Vec<Value>,
    /// The timeline, as a standalone SVG document.
    svg: String,
}

impl Call<'_> {
    /// Plays the scenario against a timer file or BPMN.
    pub fn simulate(&self) -> Result<Simulated, Failure> {
        let (text, limits) = (&self.query.text, self.loader.limits());
        let workflows = self.loader.text(text).into_workflows();
        let workflows = workflows.map_err(|report| Failure::of(report, text, self.unit))?;
        let mut simulation = Simulation::new(workflows, self.zone, *limits);
        let mut compile = |source: Source<'_>| {
            source.load(&self.loader)?.1.into_workflows().map_err(|report| report.to_string())
        };

        let zone = simulation.zone();
        let (mut narrator, mut timeline) = (Narrator::new(zone), Timeline::new(zone, limits));
        let (mut events, mut story) = (Vec::new(), Vec::new());
        let mut observe = |happening: Happening<'_>| {
            if let Happening::Event(event) = happening {
                events.push(json!(event));
            }
            if let Some(Sentence { heading, time, subject, text, tone }) = narrator.tell(happening)
            {
                let tone = format!("{tone:?}").to_lowercase();
                story.push(json!({"heading": heading, "time": time, "subject": subject, "text": text, "tone": tone}));
            }
            timeline.record(happening)
        };

        let scenario = self.query.scenario.as_deref().unwrap_or_default();
        let mut lines = Lines::new(scenario.as_bytes(), limits);
        while let Ok(Some(line)) = lines.next_line() {
            let played = line.text.map_err(PlayError::BadLine);
            let message =
                match played.and_then(|it| simulation.play(it, &mut compile, &mut observe)) {
                    Ok(()) => continue,
                    Err(PlayError::BadLine(cause)) => cause,
                    Err(PlayError::Observer) => {
                        let most = limits.listed_firings;
                        format!("this passes the limit of {most} firings; shorten the scenario")
                    }
                };
            return Err(Failure {
                line: Some(line.number),
                ..Failure::new(Stage::Scenario, message)
            });
        }
        Ok(Simulated {
            events,
            story,
            svg: self
                .query
                .width
                .map_or_else(|| timeline.svg(), |width| timeline.svg_of_width(width)),
        })
    }
}
