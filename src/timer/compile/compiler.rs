//! Compiles the timers of one workflow.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;

use super::site::{Compiled, Expects, Site};
use crate::Engine;
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest, quoted};
use crate::expr::schema::Type;
use crate::timer::computed::{Computed, ParentTask};
use crate::timer::definition::{Form, TimerDefinition, WorkflowDefinition};
use crate::timer::schedule::{Calendar, Schedule};
use crate::timer::template::{CalendarChoice, CalendarsByName, Pieces};
use crate::timer::text::{Keyed, SourceText};
use crate::timer::workflow::{Kind, Timer, Trigger};
use crate::timer::{codes, placement};

pub(super) fn duplicate(what: &str, name: &SourceText) -> Diagnostic {
    let message = format!("there is already a {what} named {}", quoted(name.as_str()));
    Diagnostic::new(&codes::DUPLICATE_NAME, name.span(), message, "give each a name of its own")
}

/// Its methods give `None` for what has an error, once they have reported it.
pub(super) struct Compiler<'a> {
    pub workflow: &'a WorkflowDefinition,
    host: &'a Engine,
    /// For other timers and for boundary timers, made when first needed.
    engines: [OnceCell<Engine>; 2],
    /// The index of the first timer with each name.
    pub places: HashMap<&'a str, usize>,
    /// Those that `calendar = "${…}"` chooses from. `None` if one has an error.
    calendars: OnceCell<Option<Arc<CalendarsByName>>>,
    /// Of the workflow and the timer at hand.
    pub indexes: (usize, usize),
    /// Whether the timer at hand keeps working hours, so that it can count business days.
    pub has_calendar: bool,
    pub out: &'a mut Compiled,
}

impl<'a> Compiler<'a> {
    pub fn new(
        workflow: &'a WorkflowDefinition,
        index: usize,
        host: &'a Engine,
        out: &'a mut Compiled,
    ) -> Self {
        let names = workflow.timers.iter().map(|timer| timer.name.as_str());
        let places = names.enumerate().rev().map(|(index, name)| (name, index)).collect();
        let (engines, calendars) = Default::default();
        Self {
            workflow,
            host,
            engines,
            places,
            calendars,
            indexes: (index, 0),
            has_calendar: false,
            out,
        }
    }

    /// Each timer in the order of the file. Those with `of` are compiled last, from the others.
    pub fn timers(mut self) -> Vec<Option<Timer>> {
        let stated = &self.workflow.timers;
        let mut order: Vec<usize> = (0..stated.len()).collect();
        order.sort_by_key(|&index| stated[index].of.is_some());
        let mut timers = vec![None; stated.len()];
        for index in order {
            self.indexes.1 = index;
            timers[index] = self.timer(&timers);
        }
        timers
    }

    fn timer(&mut self, compiled: &[Option<Timer>]) -> Option<Timer> {
        let (stated, known, sites) =
            (self.stated(), self.out.diagnostics.len(), self.out.sites.len());
        if self.places.get(stated.name.as_str()) != Some(&self.indexes.1) {
            self.out.diagnostics.push(duplicate("timer", &stated.name));
        }
        placement::check(stated, &mut self.out.diagnostics);
        let timer = match &stated.of {
            Some(of) => self.follower(&of.value, compiled),
            None => self.independent_timer(stated),
        };
        if stated.is_overridden {
            // An override's texts lie in another file, so what is said of them goes to the name.
            self.out.sites.truncate(sites);
            for found in &mut self.out.diagnostics[known..] {
                (found.span, found.fix) = (stated.name.span(), None);
                found.message.insert_str(0, "with its override in duetime.toml, ");
            }
        }
        let has_errors = self.out.diagnostics[known..].iter().any(Diagnostic::is_error);
        timer.filter(|_| !has_errors && !stated.faulty)
    }

    fn independent_timer(&mut self, stated: &TimerDefinition) -> Option<Timer> {
        self.has_calendar = stated.calendar.is_some();
        let trigger = self.trigger();
        let repeat = stated.repeat.as_ref().and_then(|repeat| self.repeat(&repeat.value));
        let from = self.optional(&stated.from, Type::DateTime);
        let until = self.optional(&stated.until, Type::Boolean);
        let pause_while = self.optional(&stated.pause_while, Type::Boolean);
        let (calendar, calendar_choice) = match &stated.calendar {
            Some(text) if self.is_choice(text) => (None, Some(self.calendar_choice(text)?)),
            Some(name) => (Some(self.calendar(name)?), None),
            None => (None, None),
        };
        let trigger = trigger?;
        let is_duration = match &trigger {
            Trigger::Schedule(schedule) => matches!(schedule, Schedule::Duration(_)),
            _ => stated.form == Form::Duration && self.vendor().is_none(),
        };
        Some(Timer {
            name: stated.name.as_str().into(),
            caption: stated.caption.clone(),
            kind: stated.kind,
            attached_to: stated.attached_to.as_ref().map(|host| host.value.as_str().into()),
            within: stated.within.as_deref().map(Into::into),
            interrupting: stated.interrupting.value,
            trigger,
            has_length: is_duration && !stated.before.value,
            counts_back: stated.before.value,
            of: None,
            repeat,
            from,
            until,
            track: stated.track.value,
            pause_while,
            calendar,
            calendar_choice,
            closed: stated.closed.as_ref().map(|closed| closed.value).unwrap_or_default(),
        })
    }

    fn is_choice(&self, calendar: &SourceText) -> bool {
        calendar.as_str().contains("${") && !self.workflow.calendars.contains_key(calendar.as_str())
    }

    fn calendar_choice(&mut self, text: &SourceText) -> Option<CalendarChoice> {
        self.site(text, Expects::Schedule(Form::None));
        let name = Pieces::parse(text.as_str(), &self.engine());
        let name = name.map_err(|error| self.reject(text, *error)).ok()?;
        self.check_names(&name, text.span());
        if self.workflow.calendars.is_empty() {
            let help = "describe each in a `[calendars.NAME]` table with its `hours`";
            self.report(
                &codes::UNKNOWN_CALENDAR,
                text.span(),
                "there are no calendars to choose from",
                help,
            );
        }
        let calendars = self.calendars.get_or_init(|| {
            let stated = self.workflow.calendars.iter();
            let all = stated.map(|(name, calendar)| Some((name.clone(), calendar.clone()?)));
            all.collect::<Option<_>>().map(Arc::new)
        });
        Some(CalendarChoice { name, calendars: calendars.clone()? })
    }

    pub fn stated(&self) -> &'a TimerDefinition {
        &self.workflow.timers[self.indexes.1]
    }

    fn calendar(&mut self, name: &SourceText) -> Option<Arc<Calendar>> {
        const MOST_COMPARED: usize = 100;
        let calendars = &self.workflow.calendars;
        if let Some(calendar) = calendars.get(name.as_str()) {
            return calendar.clone();
        }
        let message = format!("there is no calendar named {}", quoted(name.as_str()));
        let help = "describe it in a `[calendars.NAME]` table with its `hours`";
        let known = calendars.keys().take(MOST_COMPARED).map(String::as_str);
        let found = Diagnostic::new(&codes::UNKNOWN_CALENDAR, name.span(), message, help);
        self.out.diagnostics.push(found.suggest(nearest(name.as_str(), known)));
        None
    }

    fn optional(&mut self, entry: &Option<Keyed<SourceText>>, expected: Type) -> Option<Computed> {
        self.expression(&entry.as_ref()?.value, expected)
    }

    pub fn expression(&mut self, text: &SourceText, expected: Type) -> Option<Computed> {
        let engine = self.engine();
        let (expression, diagnostics) =
            engine.compile_with_warnings(text.as_str(), expected.clone());
        let may_be_schedule = expression.is_none() && expected == Type::DateTime;
        self.site(text, Expects::Expression(expected.clone(), engine.clone()));
        let help = match may_be_schedule.then(|| text.as_str().parse()) {
            Some(Ok(Schedule::Date(_))) => "write a fixed date as `dateTime(2027, 1, 16, 10, 0)`",
            Some(Ok(Schedule::Duration(_))) => "a duration goes in `after`",
            Some(Ok(Schedule::Cycle(_))) => "a cycle or a cron line goes in `cycle`",
            _ => {
                self.out.diagnostics.extend(diagnostics.into_iter().map(|found| text.place(found)));
                let mut computed = Computed::new(expression?, expected, engine);
                computed.parent_task = self.parent_task(&computed, text.span());
                return Some(computed);
            }
        };
        let message = format!("{} is not a DateTime expression", quoted(text.as_str().trim()));
        self.report(&codes::WRONG_SCHEDULE, text.span(), message, help);
        None
    }

    /// The due date's text lies elsewhere in the outline, so its errors go to `span`.
    fn parent_task(&mut self, reader: &Computed, span: Span) -> Option<Arc<ParentTask>> {
        let model = self.workflow.model.as_ref()?;
        let name = model.parent_tasks.get(self.stated().name.as_str())?;
        reader.reads().find(|read| read.path == ParentTask::DUE_DATE)?;
        let (engine, text) = (self.engine(), model.due_dates.get(name)?);
        let (due_date, diagnostics) = engine.compile_with_warnings(text, Type::DateTime);
        for error in diagnostics.into_iter().filter(Diagnostic::is_error) {
            let message = format!("in the due date of {}: {error}", quoted(name));
            self.report(error.code, span, message, error.help);
        }
        let due_date = Computed::new(due_date?, Type::DateTime, engine);
        Some(Arc::new(ParentTask { name: name.clone(), due_date }))
    }

    /// The engine for the timer at hand, which takes Mendix's own variables on trust.
    pub fn engine(&self) -> Engine {
        const VARIABLES: [&str; 3] = ["WorkflowInstance", "ParentTask", "CalledWorkflowInstance"];
        let on_boundary = self.stated().kind == Kind::Boundary;
        let engine = self.engines[usize::from(on_boundary)].get_or_init(|| {
            let names = if on_boundary { &VARIABLES[..] } else { &VARIABLES[..1] };
            let trusted = names.iter().map(|&name| (name.into(), Type::Unknown));
            self.workflow.engine(self.host).or_variables(trusted)
        });
        engine.clone()
    }

    pub fn site(&mut self, text: &SourceText, expects: Expects) {
        let (workflow, timer) = self.indexes;
        self.out.sites.push(Site { text: text.clone(), expects, workflow, timer });
    }

    pub fn report(
        &mut self,
        code: &'static Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.out.diagnostics.push(Diagnostic::new(code, span, message, help));
    }
}
