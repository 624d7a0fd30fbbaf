//! Tests that run the clock: of one timer, and of a scenario.

use std::ops::ControlFlow;

use super::keys::Data;
use super::{Case, Checked, Runner, compare, invalid, read, unused};
use crate::base::diagnostic::{Span, quoted};
use crate::base::text::Lines;
use crate::base::time::Instant;
use crate::import::Document;
use crate::runtime::simulate::{Happening, Simulation, Source, Stop};
use crate::runtime::{Command, Event, EventKind, Runtime, hint};
use crate::timer::{Text, Workflow};

impl Runner<'_> {
    pub(super) fn check_timer(&self, case: &Case<'_>, name: &Text) -> Checked {
        let help = "give the moment at which the timer is armed";
        let now = case.now.ok_or_else(|| invalid(case.heading, "this test needs a `now`", help))?;
        let through = case.through()?.unwrap_or(Instant::MAX);
        let mut workflow = self.alone(case.document()?, name)?;
        workflow.zone = case.given_zone.or(workflow.zone);
        let activity = workflow.timers().first().and_then(|timer| timer.activity());
        let commands: Vec<Command> = [Command::start_with("test", case.context.clone())]
            .into_iter()
            .chain(activity.map(|activity| Command::enter("test", activity)))
            .collect();

        // One firing too many is proof enough, and ends an endless series.
        let most = case.test.want.as_ref().map_or(0, |want| want.value.list().len()) + 1;
        let mut got = Ok(Vec::new());
        let note = |got: &mut Result<Vec<Instant>, String>, event: &Event<'_>| match (
            event.kind, &mut *got,
        ) {
            (EventKind::Fired { .. }, Ok(times)) => times.push(event.at),
            (EventKind::Failed { reason, .. } | EventKind::Rejected { reason }, Ok(_)) => {
                *got = Err(reason.to_owned());
            }
            _ => {}
        };
        let mut runtime = Runtime::with_limits(*self.engine.limits());
        runtime.deploy(workflow, now, |event| note(&mut got, event));
        for command in &commands {
            _ = runtime.apply(command, now, |event| note(&mut got, event));
        }
        while got.as_ref().is_ok_and(|times| times.len() < most)
            && let Some(due) = runtime.next_deadline().filter(|&due| due <= through)
        {
            runtime.advance(due, |event| note(&mut got, event));
        }
        case.judge(got, |want, got| compare::times(want, &got, case.zone))
    }

    /// The workflow that has a timer, without the other timers, which might interrupt it or fail.
    fn alone(&self, document: &Document, name: &Text) -> Checked<Workflow> {
        let mut definitions = document.definitions.clone();
        for definition in &mut definitions {
            definition.timers.retain(|timer| timer.name.as_str() == name.as_str());
        }
        let workflows =
            Document::compile(&document.source, definitions, Vec::new(), self.loader.engine())
                .workflows;
        workflows.into_iter().find(|workflow| !workflow.timers().is_empty()).ok_or_else(|| {
            let timers = document.workflows.iter().flat_map(Workflow::timers);
            let help = hint(name.as_str(), timers.map(|timer| timer.name.as_str()));
            invalid(
                name.span(),
                format!("the file has no timer {} that can fire", quoted(name.as_str())),
                &help,
            )
        })
    }

    pub(super) fn check_scenario(&self, case: &Case<'_>, scenario: &Data) -> Checked {
        unused(&case.test.error, "error", "a scenario, which can want a `failed` event")?;

        let workflows = case.document()?.workflows.clone();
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
