//! Plays a whole scenario, or else what happens if nobody acts.

use serde::Serialize;

use super::diagnostics::Diagnostics;
use super::failure::{Failure, Stage};
use super::session::PreparedQuery;
use crate::Report;
use crate::ide::{self, Hint};
use crate::runtime::simulate::{
    Happening, Narrator, PlayError, Player, Sentence, Simulation, Source, Timeline,
    missing_variables,
};
use crate::runtime::{OwnedEvent, Variables};

/// What a scenario gave.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Simulated {
    /// The events, as `simulate --json` prints them.
    events: Vec<OwnedEvent>,
    /// The same in words.
    story: Vec<Sentence>,
    /// The timeline, as a standalone SVG document.
    svg: String,
    /// What was played, if no scenario was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    scenario: Option<String>,
    /// The scenario's typos and rejected commands. If none was given, the timers of the file that
    /// read what the context lacks.
    diagnostics: Diagnostics,
    /// What became of each timer, to show beside it in the file.
    hints: Vec<Hint>,
}

impl PreparedQuery<'_> {
    /// Plays the scenario against a timer file or BPMN. Without one, nobody acts from `now` on.
    pub(super) fn simulate(&self) -> Result<Simulated, Failure> {
        let (query, limits) = (self.query, self.loader.limits());
        let document = self.loader.text(&query.text);
        if document.has_errors() {
            return Err(self.failure(Report::new(document.source, document.diagnostics)));
        }
        let context = query.context.as_deref().map(Variables::parse).transpose();
        let mut simulation = Simulation::new(document.workflows.clone(), self.zone, *limits);
        simulation.context = context.map_err(|error| Failure::request("context", error))?;
        let zone = simulation.zone();
        let now = query.now.as_ref().and_then(|text| zone.parse_moment(text).ok());
        let unattended =
            query.scenario.is_none().then(|| simulation.unattended(now.unwrap_or(self.now)));
        let scenario = query.scenario.as_ref().or(unattended.as_ref()).map_or("", String::as_str);

        let (mut narrator, mut timeline) = (Narrator::new(zone), Timeline::new(zone, limits));
        let (mut events, mut story) = (Vec::new(), Vec::new());
        let mut observe = |happening: Happening<'_>| {
            if let Happening::Event(event) = happening {
                events.push(OwnedEvent::from(event));
            }
            story.extend(narrator.tell(happening));
            timeline.record(happening)
        };
        let mut compile = |source: Source<'_>| source.compile(&self.loader);
        let mut player = Player::new(simulation, &mut compile);
        let played = player.play_text(scenario, &mut observe, false);
        let (source, mut list) = match &unattended {
            Some(_) => {
                (&*query.text, missing_variables(&document, player.simulation.context.as_ref()))
            }
            None => (scenario, player.diagnostics(scenario)),
        };
        self.loader.environment().levels.apply(&mut list);
        let diagnostics = Diagnostics { source: source.into(), list, unit: self.session.unit };
        if let Err((line, error)) = played {
            let message = match error {
                PlayError::BadLine(cause) => cause,
                PlayError::Observer => {
                    let most = limits.listed_firings;
                    format!("this passes the limit of {most} firings; shorten the scenario")
                }
            };
            let failure = Failure::new(Stage::Scenario, message);
            return Err(Failure { line: Some(line), diagnostics, ..failure });
        }

        let hints = self.converted(ide::played(&document, &events, zone));
        let svg = query.width.map_or_else(|| timeline.svg(), |width| timeline.svg_of_width(width));
        Ok(Simulated { events, story, svg, scenario: unattended, diagnostics, hints })
    }
}
