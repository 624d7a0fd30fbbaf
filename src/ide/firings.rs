//! When a timer would fire if it were armed now. The real runtime plays each timer by itself.

use foldhash::HashMap;

use super::answers::{Hint, Hover};
use super::sample::{Sample, with_work_cap};
use crate::Engine;
use crate::base::diagnostic::Span;
use crate::base::time::{Instant, Zone};
use crate::expr::syntax::{self, Expr, ExprKind};
use crate::import::Document;
use crate::runtime::simulate::play_alone;
use crate::runtime::{OwnedEvent, OwnedEventKind, Variables};
use crate::timer::schedule::Schedule;
use crate::timer::{
    self, Form, Keyed, Site, SourceText, TimerDefinition, Trigger, WorkflowDefinition,
};

/// The firings in a hint's label, and in its tooltip or a hover.
const BRIEF: usize = 3;
const FULL: usize = 5;

pub(super) fn hints(
    document: &Document,
    engine: &Engine,
    range: Span,
    sample: &Sample<'_>,
) -> Vec<Hint> {
    let in_workflow = |workflow| {
        let settings = settings_of(workflow);
        workflow.timers.iter().filter_map(move |timer| {
            let offset = after_value(document, timer.text.span().end);
            let preview = || Preview::of(workflow, &settings, timer, engine, sample);
            let preview = range.touches(offset).then(preview)??;
            let tooltip = [vec![preview.heading()], preview.lines()].concat().join("\n");
            Some(Hint { offset, label: preview.label(), tooltip })
        })
    };
    document.definitions.iter().flat_map(in_workflow).collect()
}

/// What became of each timer among a simulation's events, in the first instance in which it fired.
pub(crate) fn played(document: &Document, events: &[OwnedEvent], zone: Zone) -> Vec<Hint> {
    let mut by_timer = HashMap::<_, Vec<&OwnedEvent>>::default();
    for event in events {
        by_timer.entry(event.workflow.as_deref().zip(event.kind.timer())).or_default().push(event);
    }
    let hint = |(workflow, timer): (&WorkflowDefinition, &TimerDefinition)| {
        let own = by_timer.get(&Some((workflow.name.as_str(), timer.name.as_str())));
        let own = own.map_or(&[][..], Vec::as_slice);
        let mut firings = own.iter().filter(|it| matches!(it.kind, OwnedEventKind::Fired { .. }));
        let (label, tooltip) = if let Some(first) = firings.next() {
            let later = firings.filter(|it| it.instance == first.instance).take(FULL);
            let times = [first].into_iter().chain(later).map(|it| it.at).collect();
            let preview = Preview { armed: first.at, zone, outcomes: vec![Some(times)] };
            let whom = first.instance.as_ref().map(|id| format!(" for {id}")).unwrap_or_default();
            (preview.label(), format!("It fires{whom}:\n{}", preview.lines().join("\n")))
        } else {
            let outcome = match own.last().map(|event| &event.kind) {
                Some(
                    OwnedEventKind::Scheduled { due, .. } | OwnedEventKind::Rescheduled { due, .. },
                ) => {
                    format!("still due {}", zone.show(*due))
                }
                Some(_) => "does not fire".to_owned(),
                None => "is never armed".to_owned(),
            };
            (format!("→ {outcome}"), "In this scenario".to_owned())
        };
        Hint { offset: after_value(document, timer.text.span().end), label, tooltip }
    };
    timers(document).filter(|(_, timer)| !timer.faulty).map(hint).collect()
}

/// The firings of the timer whose name, or whose schedule `site`, holds `offset`.
pub(super) fn hover(
    document: &Document,
    engine: &Engine,
    offset: usize,
    site: Option<&Site>,
    sample: &Sample<'_>,
) -> Option<Hover> {
    let (workflow, timer) = match site {
        Some(site) => {
            let workflow = document.definitions.get(site.workflow)?;
            (workflow, workflow.timers.get(site.timer)?)
        }
        None => timers(document).find(|(_, timer)| timer.name.span().touches(offset))?,
    };
    let preview = Preview::of(workflow, &settings_of(workflow), timer, engine, sample)?;
    Some(Hover {
        span: site.map_or(&timer.name, |site| &site.text).span(),
        title: format!("{}: {} timer", timer.name.as_str(), timer.kind.name()),
        doc: in_words(workflow, timer).unwrap_or_default() + &preview.heading(),
        facts: preview.lines(),
    })
}

/// A paragraph that says a timer's schedule in words, where that alone tells when it fires.
fn in_words(workflow: &WorkflowDefinition, timer: &TimerDefinition) -> Option<String> {
    let schedule = Schedule::parse_working(timer.text.as_str(), workflow.weekdays).ok()?;
    let is_whole = timer.from.is_none() && timer.of.is_none() && timer.repeat.is_none();
    let hours = timer.calendar.as_ref().map_or("", |_| ", in working time");
    is_whole.then(|| format!("Fires {}{hours}.\n\n", schedule.in_words()))
}

fn timers(document: &Document) -> impl Iterator<Item = (&WorkflowDefinition, &TimerDefinition)> {
    let workflows = document.definitions.iter();
    workflows.flat_map(|workflow| workflow.timers.iter().map(move |timer| (workflow, timer)))
}

/// The place after the quotes that close a TOML value, whose text ends at `end`.
fn after_value(document: &Document, end: usize) -> usize {
    let rest = document.source.get(end..).unwrap_or_default();
    end + rest.len() - rest.trim_start_matches(['"', '\'']).len()
}

/// What a timer may do.
struct Preview {
    armed: Instant,
    zone: Zone,
    /// The firings for each way that an `if` can go. `None` where they depend on the context.
    outcomes: Vec<Option<Vec<Instant>>>,
}

impl Preview {
    /// `None` if nothing can be told.
    fn of(
        workflow: &WorkflowDefinition,
        settings: &WorkflowDefinition,
        timer: &TimerDefinition,
        engine: &Engine,
        sample: &Sample<'_>,
    ) -> Option<Self> {
        if timer.faulty {
            return None;
        }
        let zone = workflow.zone.unwrap_or(sample.zone);
        let engine = with_work_cap(engine);
        let play = |text: &str| {
            let mut alone = WorkflowDefinition { zone: Some(zone), ..settings.clone() };
            let named = |of: &Keyed<SourceText>| {
                workflow.timers.iter().find(|it| it.name.as_str() == of.value.as_str())
            };
            let leader = timer.of.as_ref().and_then(named);
            if let Some(name) = &leader.unwrap_or(timer).calendar {
                alone.calendars = match workflow.calendars.get_key_value(name.as_str()) {
                    Some((name, calendar)) => [(name.clone(), calendar.clone())].into(),
                    None => workflow.calendars.clone(),
                };
            }
            // Nothing may stop it.
            let unstopped = |timer: &TimerDefinition| TimerDefinition {
                until: None,
                pause_while: None,
                ..timer.clone()
            };
            alone
                .timers
                .push(TimerDefinition { text: SourceText::verbatim(text, 0), ..unstopped(timer) });
            alone.timers.extend(leader.map(unstopped));
            play(alone, &engine, sample)
        };
        let source = timer.text.as_str();
        let mut outcomes = vec![play(source)];
        if outcomes == [None] && timer.form == Form::Expression {
            let tree = syntax::parse(source, engine.limits()).tree;
            outcomes =
                branches(&tree).iter().take(FULL).map(|span| play(span.of(source))).collect();
            outcomes.dedup();
        }
        let is_known = outcomes.iter().any(Option::is_some);
        is_known.then_some(Self { armed: sample.now, zone, outcomes })
    }

    fn heading(&self) -> String {
        format!("If it is armed at {}, it fires:", self.zone.show(self.armed))
    }

    /// `Mon 2027-03-01 09:00 CET, 10:00, 11:00, …`, or the first firing of each outcome.
    fn label(&self) -> String {
        let (shown, separator) = match &self.outcomes[..] {
            [Some(times)] if !times.is_empty() => {
                let mut shown: Vec<String> =
                    times.iter().take(1).map(|&at| self.zone.show(at)).collect();
                shown.extend(times.array_windows().map(|&[before, at]| self.beside(before, at)));
                (cut(shown, BRIEF), ", ")
            }
            _ => (cut(self.firsts(), BRIEF), " or "),
        };
        format!("→ {}", shown.join(separator))
    }

    fn lines(&self) -> Vec<String> {
        match &self.outcomes[..] {
            [Some(times)] if !times.is_empty() => {
                cut(times.iter().map(|&at| self.zone.show(at)).collect(), FULL)
            }
            _ => self.firsts().join("\nor ").lines().map(str::to_owned).collect(),
        }
    }

    fn firsts(&self) -> Vec<String> {
        let first = |outcome: &Option<Vec<Instant>>| match outcome.as_deref() {
            Some([at, ..]) => self.zone.show(*at),
            Some([]) => "never".to_owned(),
            None => "as the context says".to_owned(),
        };
        self.outcomes.iter().map(first).collect()
    }

    /// An instant without the date and the zone where those are as for the one before it.
    fn beside(&self, before: Instant, at: Instant) -> String {
        let zone = self.zone;
        let shown = zone.show(at);
        let mut words: Vec<&str> = shown.split(' ').collect();
        if zone.offset(before) == zone.offset(at) {
            words.pop();
        }
        let is_same_day = zone.wall(before).date() == zone.wall(at).date();
        words[if is_same_day { 2 } else { 0 }..].join(" ")
    }
}

fn cut(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most {
        lines.splice(most.., ["…".to_owned()]);
    }
    lines
}

/// The values that an expression's `if`s choose between.
fn branches(expr: &Expr<'_>) -> Vec<Span> {
    match &expr.ungrouped().kind {
        ExprKind::If(choices, otherwise) => {
            let values = choices.iter().map(|branch| &branch.value).chain([&**otherwise]);
            values.flat_map(branches).collect()
        }
        _ => vec![expr.span],
    }
}

/// A workflow's settings, without the parts that grow with its file.
fn settings_of(workflow: &WorkflowDefinition) -> WorkflowDefinition {
    let (timers, steps, calendars) = Default::default();
    let name = SourceText::verbatim("preview", 0);
    WorkflowDefinition { name, timers, steps, calendars, ..workflow.clone() }
}

/// The first firings of a workflow's first timer, and one more to tell whether it goes on.
fn play(alone: WorkflowDefinition, engine: &Engine, sample: &Sample<'_>) -> Option<Vec<Instant>> {
    let workflow = timer::compile(&mut [alone], engine).workflows.pop()?;
    let timer = workflow.timers().first()?;
    let reads_context = match &timer.trigger {
        Trigger::At(at) => at.reads().next().is_some(),
        Trigger::Template(_) => true,
        Trigger::Schedule(_) => {
            timer.from.as_ref().is_some_and(|from| from.reads().next().is_some())
        }
    };
    let context = match sample.context {
        Some(json) => Variables::parse(json).ok()?,
        None if reads_context => return None,
        None => Variables::default(),
    };
    let period = (sample.now, Instant::MAX);
    play_alone(workflow.with_only(timer), context, period, FULL + 1, engine.limits()).ok()
}
