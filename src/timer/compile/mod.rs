//! The one compiler from definitions to workflows.

mod foreign;
mod trigger;

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;

use super::{
    Entry, Form, Kind, Text, Timer, TimerDefinition, Workflow, WorkflowDefinition, codes, placement,
};
use crate::base::diagnostic::{Code, Diagnostic, Span, nearest, quoted};
use crate::expr::schema::{Named, Type};
use crate::timer::schedule::{Calendar, Schedule};
use crate::{Engine, Expression};

/// What [`compile`] makes of a file's definitions.
#[derive(Clone, Debug, Default)]
pub struct Compiled {
    /// One for each definition, with those of its timers that are not faulty.
    pub workflows: Vec<Workflow>,
    /// Every expression and schedule, right or wrong.
    pub sites: Vec<Site>,
    /// The mistakes, with their places in the file.
    pub diagnostics: Vec<Diagnostic>,
}

/// An expression or a schedule in a file, as an editor needs it.
#[derive(Clone, Debug)]
pub struct Site {
    /// Its text, which maps offsets both ways.
    pub text: Text,
    /// What it must be.
    pub expects: Expects,
    /// The index of its workflow's definition.
    pub workflow: usize,
    /// The index of its timer in that definition.
    pub timer: usize,
}

/// What a [`Site`] must hold.
#[derive(Clone, Debug)]
pub enum Expects {
    /// An expression of this type. The engine's schema has the variables that apply there.
    Expression(Type, Engine),
    /// A duration, a date or a cycle.
    Schedule(Form),
}

/// Checks and compiles the workflows of one file, and marks the timers that are faulty.
pub fn compile(definitions: &mut [WorkflowDefinition], engine: &Engine) -> Compiled {
    let mut compiled = Compiled::default();
    let mut names = HashSet::default();
    for (index, definition) in definitions.iter_mut().enumerate() {
        if !names.insert(definition.name.as_str().to_owned()) {
            compiled.diagnostics.push(duplicate("workflow", &definition.name));
        }
        compiled.diagnostics.append(&mut definition.warnings);
        let mut compiler = Compiler {
            workflow: definition,
            host: engine,
            engines: Default::default(),
            names: HashSet::default(),
            indexes: (index, 0),
            out: &mut compiled,
        };
        let timers: Vec<_> =
            (0..definition.timers.len()).map(|at| compiler.placed_timer(at)).collect();
        for (stated, timer) in definition.timers.iter_mut().zip(&timers) {
            stated.faulty = timer.is_none();
        }
        let (name, steps) = (definition.name.as_str(), definition.steps.clone());
        let timers = timers.into_iter().flatten().collect();
        let mut workflow = Workflow::new(name, definition.zone, steps, timers);
        workflow.model = definition.model.clone();
        workflow.is_scheduled_event = definition.scheduled_event.is_some();
        compiled.workflows.push(workflow);
    }
    compiled
}

fn duplicate(what: &str, name: &Text) -> Diagnostic {
    let message = format!("there is already a {what} named {}", quoted(name.as_str()));
    Diagnostic::new(&codes::DUPLICATE_NAME, name.span(), message, "give each a name of its own")
}

/// Its methods give `None` for what has a mistake, once they have reported it.
struct Compiler<'a> {
    workflow: &'a WorkflowDefinition,
    host: &'a Engine,
    /// For other timers and for boundary timers, made when first needed.
    engines: [OnceCell<Engine>; 2],
    names: HashSet<&'a str>,
    /// Of the workflow and the timer at hand.
    indexes: (usize, usize),
    out: &'a mut Compiled,
}

impl<'a> Compiler<'a> {
    /// An override's texts lie in another file, so what is said of them goes to the timer's name.
    fn placed_timer(&mut self, index: usize) -> Option<Timer> {
        let (known, sites) = (self.out.diagnostics.len(), self.out.sites.len());
        let (timer, stated) = (self.timer(index), self.stated());
        if stated.is_overridden {
            self.out.sites.truncate(sites);
            for found in &mut self.out.diagnostics[known..] {
                (found.span, found.fix) = (stated.name.span(), None);
                found.message.insert_str(0, "with its override in duetime.toml, ");
            }
        }
        timer
    }

    fn timer(&mut self, index: usize) -> Option<Timer> {
        self.indexes.1 = index;
        let stated = self.stated();
        let known = self.out.diagnostics.len();
        if !self.names.insert(stated.name.as_str()) {
            self.out.diagnostics.push(duplicate("timer", &stated.name));
        }
        placement::check(stated, &mut self.out.diagnostics);
        let trigger = self.trigger();
        let timer = Timer {
            name: stated.name.as_str().into(),
            caption: stated.caption.clone(),
            kind: stated.kind,
            attached_to: stated.attached_to.as_ref().map(|host| host.value.as_str().into()),
            within: stated.within.as_deref().map(Into::into),
            interrupting: stated.interrupting.value,
            repeat: stated.repeat.as_ref().and_then(|repeat| self.repeat(&repeat.value)),
            from: self.optional(&stated.from, Type::DateTime),
            until: self.optional(&stated.until, Type::Boolean),
            track: stated.track.value,
            pause_while: self.optional(&stated.pause_while, Type::Boolean),
            calendar: stated.calendar.as_ref().and_then(|name| self.calendar(name)),
            trigger: trigger?,
        };
        let is_whole = timer.calendar.is_some() == stated.calendar.is_some() && !stated.faulty;
        (is_whole && !self.out.diagnostics[known..].iter().any(Diagnostic::is_error))
            .then_some(timer)
    }

    fn stated(&self) -> &'a TimerDefinition {
        &self.workflow.timers[self.indexes.1]
    }

    fn calendar(&mut self, name: &Text) -> Option<Arc<Calendar>> {
        const MOST_COMPARED: usize = 100;
        let calendars = &self.workflow.calendars;
        if let Some(calendar) = calendars.get(name.as_str()) {
            return calendar.clone();
        }
        let message = format!("there is no calendar named {}", quoted(name.as_str()));
        let mistake = |help| Diagnostic::new(&codes::UNKNOWN_CALENDAR, name.span(), &message, help);
        let known = calendars.keys().take(MOST_COMPARED).map(String::as_str);
        self.out.diagnostics.push(match nearest(name.as_str(), known) {
            Some(meant) => mistake(format!("did you mean {}?", quoted(meant))).replace_with(meant),
            None => {
                mistake("describe it in a `[calendars.NAME]` table with its `hours`".to_owned())
            }
        });
        None
    }

    fn optional(&mut self, entry: &Option<Entry<Text>>, expected: Type) -> Option<Expression> {
        self.expression(&entry.as_ref()?.value, expected)
    }

    fn expression(&mut self, text: &Text, expected: Type) -> Option<Expression> {
        let engine = self.engine();
        let (expression, mistakes) = engine.compile_with_warnings(text.as_str(), expected.clone());
        let may_be_schedule = expression.is_none() && expected == Type::DateTime;
        self.site(text, Expects::Expression(expected, engine));
        let help = match may_be_schedule.then(|| text.as_str().parse()) {
            Some(Ok(Schedule::Date(_))) => "write a fixed date as `dateTime(2027, 1, 16, 10, 0)`",
            Some(Ok(Schedule::Duration(_))) => "a duration goes in `after`",
            Some(Ok(Schedule::Cycle(_))) => "a cycle or a cron line goes in `cycle`",
            _ => {
                self.out.diagnostics.extend(mistakes.into_iter().map(|found| text.place(found)));
                return expression;
            }
        };
        let message = format!("{} is not a DateTime expression", quoted(text.as_str().trim()));
        self.report(&codes::WRONG_SCHEDULE, text.span(), message, help);
        None
    }

    /// The engine for the timer at hand, which takes Mendix's own variables on trust.
    fn engine(&self) -> Engine {
        const VARIABLES: [&str; 3] = ["WorkflowInstance", "ParentTask", "CalledWorkflowInstance"];
        let on_boundary = self.stated().kind == Kind::Boundary;
        let engine = self.engines[usize::from(on_boundary)].get_or_init(|| {
            let engine = self.workflow.engine(self.host);
            let mut variables: Named<Type> =
                engine.variables().map(|(name, ty)| (name.clone(), ty.clone())).collect();
            for name in if on_boundary { &VARIABLES[..] } else { &VARIABLES[..1] } {
                variables.entry((*name).into()).or_insert(Type::Unknown);
            }
            engine.with_variables(variables)
        });
        engine.clone()
    }

    fn site(&mut self, text: &Text, expects: Expects) {
        let (workflow, timer) = self.indexes;
        self.out.sites.push(Site { text: text.clone(), expects, workflow, timer });
    }

    fn report(
        &mut self,
        code: &'static Code,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.out.diagnostics.push(Diagnostic::new(code, span, message, help));
    }
}
