//! Tests that run the clock: of one timer, and of a scenario.

use std::ops::ControlFlow;

use super::keys::Data;
use super::mismatch::{TestOutcome, invalid};
use super::runner::{Runner, TestCase, read, unused};
use super::{compare, select};
use crate::base::diagnostic::{Diagnostic, Severity, Span};
use crate::base::time::Instant;
use crate::runtime::EventKind;
use crate::runtime::simulate::{
    Happening, KnownNames, PlayError, Player, Simulation, Source, play_alone,
};
use crate::timer::SourceText;

impl Runner<'_> {
    pub(super) fn check_timer(&self, case: &TestCase<'_>, name: &SourceText) -> TestOutcome {
        let help = "give the moment at which the timer is armed";
        let now = case.now.ok_or_else(|| invalid(case.heading, "this test needs a `now`", help))?;
        let through = case.through()?.unwrap_or(Instant::MAX);
        let workflows = &case.document()?.workflows;
        let (index, timer) = select::timer(workflows, case.workflow, name)?;
        let mut workflow = workflows[index].with_only(timer);
        let fixed_zone = workflow.zone.filter(|_| workflows[index].is_scheduled_event);
        workflow.zone = fixed_zone.or(case.given_zone).or(workflow.zone);
        // Only a key that looks wrong for this timer is worth holding against all the others.
        if self.check_context(case, &KnownNames::of(std::slice::from_ref(&workflow))).is_err() {
            self.check_context(case, &KnownNames::of(workflows))?;
        }
        // One firing too many is proof enough, and ends an endless series.
        let most = case.test.want.as_ref().map_or(0, |want| want.value.list().len()) + 1;
        let (context, limits) = (case.context.clone(), self.engine.limits());
        let got = play_alone(workflow, context, (now, through), most, limits);
        case.judge(got, |want, got| compare::times(want, &got, case.zone))
    }

    pub(super) fn check_scenario(&self, case: &TestCase<'_>, scenario: &Data) -> TestOutcome {
        unused(&case.test.error, "error", "a scenario, which can want a `failed` event")?;

        let workflows = &case.document()?.workflows;
        let workflows = case.workflow.map_or(&workflows[..], |at| &workflows[at..=at]).to_vec();
        let mut simulation = Simulation::new(workflows, case.given_zone, *self.engine.limits());
        simulation.context = Some(case.context.clone());
        let path = if scenario.items.is_some() { String::new() } else { scenario.text() };
        let place = self.loader.path_of(&path);
        let loader = if path.is_empty() { self.loader.clone() } else { self.loader.at(&place) };
        let mut compile = |source: Source<'_>| source.compile(&loader);
        let mut player = Player::new(simulation, &mut compile);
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
        let stopped = |error, (span, place): (Span, String)| match error {
            PlayError::BadLine(cause) => {
                invalid(span, format!("{place}{cause}"), "correct that command")
            }
            PlayError::Observer => {
                let message = format!("this passes the limit of {most} firings");
                invalid(span, message, "shorten the scenario")
            }
        };
        // A `now` at the top of the file is there for other tests, and may lie past these commands.
        if let Some(now) = case.now.filter(|_| case.test.now.is_some()) {
            let played = player.simulation.advance(now, &mut observe);
            played.map_err(|error| stopped(error, (case.heading, String::new())))?;
        }
        let place = |number: usize| match &scenario.items {
            Some(commands) => (commands[number - 1].span, String::new()),
            None => (scenario.span, format!("{path}: line {number}: ")),
        };
        let played = match &scenario.items {
            Some(commands) => (1..).zip(commands).try_for_each(|(number, command)| {
                player.play((number, Ok(&command.text())), &mut observe).map_err(|it| (number, it))
            }),
            None => {
                player.play_text(&read(&self.loader, &path, scenario.span)?, &mut observe, false)
            }
        };
        played.map_err(|(number, error)| stopped(error, place(number)))?;
        if let Some(through) = through {
            let played = player.simulation.advance(through, &mut observe);
            played.map_err(|error| stopped(error, (case.heading, String::new())))?;
        }
        self.refuse_typos(player.typos().map(|(number, typo)| (place(number), typo)))?;
        self.check_context(case, &player.names)?;
        case.judge(Ok(got), |want, got| compare::events(want, &got, case.zone))
    }

    fn check_context(&self, case: &TestCase<'_>, names: &KnownNames) -> TestOutcome {
        let context = case.test.context.as_ref().or(self.shared.context.as_ref());
        let span = context.map_or(case.heading, |context| context.value.span);
        let typos = names.check_context(case.context.json()).into_iter();
        self.refuse_typos(typos.map(|typo| ((span, String::new()), typo)))
    }

    /// A typo would let a test that wants no firing pass for ever, so here it is an error.
    fn refuse_typos(
        &self,
        typos: impl Iterator<Item = ((Span, String), Diagnostic)>,
    ) -> TestOutcome {
        let placed = typos.map(|((span, place), typo)| Diagnostic {
            span,
            message: format!("{place}{typo}"),
            fix: None,
            ..typo
        });
        let mut typos: Vec<_> = placed.collect();
        if !typos.is_empty() {
            self.loader.environment().levels.apply(&mut typos);
        }
        let first = typos.into_iter().next();
        first.map_or(Ok(()), |typo| Err(Diagnostic { severity: Severity::Error, ..typo }.into()))
    }
}
