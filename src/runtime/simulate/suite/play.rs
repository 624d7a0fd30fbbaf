//! Tests that run the clock: of one timer, and of a scenario.

use std::ops::ControlFlow;

use super::keys::Data;
use super::mismatch::{TestResult, invalid};
use super::runner::{Runner, TestCase, read, unused};
use super::{compare, select};
use crate::base::diagnostic::Span;
use crate::base::text::Lines;
use crate::base::time::Instant;
use crate::runtime::EventKind;
use crate::runtime::simulate::{Happening, Simulation, Source, Stop, play_alone};
use crate::timer::Text;

impl Runner<'_> {
    pub(super) fn check_timer(&self, case: &TestCase<'_>, name: &Text) -> TestResult {
        let help = "give the moment at which the timer is armed";
        let now = case.now.ok_or_else(|| invalid(case.heading, "this test needs a `now`", help))?;
        let through = case.through()?.unwrap_or(Instant::MAX);
        let workflows = &case.document()?.workflows;
        let (index, timer) = select::timer(workflows, case.workflow, name)?;
        let mut workflow = workflows[index].with_only(timer);
        let fixed_zone = workflow.zone.filter(|_| workflows[index].is_scheduled_event);
        workflow.zone = fixed_zone.or(case.given_zone).or(workflow.zone);
        // One firing too many is proof enough, and ends an endless series.
        let most = case.test.want.as_ref().map_or(0, |want| want.value.list().len()) + 1;
        let (context, limits) = (case.context.clone(), self.engine.limits());
        let got = play_alone(workflow, context, (now, through), most, limits);
        case.judge(got, |want, got| compare::times(want, &got, case.zone))
    }

    pub(super) fn check_scenario(&self, case: &TestCase<'_>, scenario: &Data) -> TestResult {
        unused(&case.test.error, "error", "a scenario, which can want a `failed` event")?;

        let workflows = &case.document()?.workflows;
        let workflows = case.workflow.map_or(&workflows[..], |at| &workflows[at..=at]).to_vec();
        let mut simulation = Simulation::new(workflows, case.given_zone, *self.engine.limits());
        simulation.context = Some(case.context.clone());
        let path = if scenario.items.is_some() { String::new() } else { scenario.text() };
        let place = self.loader.path_of(&path);
        let loader = if path.is_empty() { self.loader.clone() } else { self.loader.at(&place) };
        let mut compile = |source: Source<'_>| {
            let (name, document) = source.load(&loader)?;
            document.into_workflows().map_err(|report| format!("{name}:{report}"))
        };
        let most = self.engine.limits().listed_firings;
        let (through, mut got) = (case.through()?, Vec::new());
        let mut observe = |happening: Happening<'_>| {
            if let Happening::Event(event) = happening
                && through.is_none_or(|through| event.at <= through)
                && (event.kind.needs_delivery() || matches!(event.kind, EventKind::Rejected { .. }))
            {
                got.extend(serde_json::to_value(event));
            }
            if got.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let stopped = |stop, span, place: &str| match stop {
            Stop::BadLine(cause) => {
                invalid(span, format!("{place}{cause}"), "correct that command")
            }
            Stop::Observer => {
                let message = format!("this passes the limit of {most} firings");
                invalid(span, message, "shorten the scenario")
            }
        };
        // A `now` at the top of the file is there for other tests, and may lie past these commands.
        if let Some(now) = case.now.filter(|_| case.test.now.is_some()) {
            simulation
                .advance(now, &mut observe)
                .map_err(|stop| stopped(stop, case.heading, ""))?;
        }
        let mut play = |line: Result<&str, String>, span: Span, place: &str| {
            let line = line.map_err(Stop::BadLine);
            let played = line.and_then(|line| simulation.play(line, &mut compile, &mut observe));
            played.map_err(|stop| stopped(stop, span, place))
        };
        if let Some(commands) = &scenario.items {
            commands.iter().try_for_each(|command| play(Ok(&command.text()), command.span, ""))?;
        } else {
            let text = read(&self.loader, &path, scenario.span)?;
            let mut lines = Lines::new(text.as_bytes(), self.engine.limits());
            while let Ok(Some(line)) = lines.next_line() {
                play(line.text, scenario.span, &format!("{path}: line {}: ", line.number))?;
            }
        }
        if let Some(through) = through {
            let played = simulation.advance(through, &mut observe);
            played.map_err(|stop| stopped(stop, case.heading, ""))?;
        }
        case.judge(Ok(got), |want, got| compare::events(want, &got, case.zone))
    }
}
