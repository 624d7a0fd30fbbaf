//! The one compiler from definitions to workflows.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashSet;

use super::template::{Accepts, Pieces};
use super::{
    Entry, Form, Kind, Repeat, RepeatDefinition, Template, Text, Timer, TimerDefinition, Trigger,
    Workflow, WorkflowDefinition, codes, placement,
};
use crate::diagnostic::{Code, Diagnostic, Span, nearest, quoted};
use crate::schedule::{self, BareNumbers, Calendar, Schedule, Series};
use crate::schema::{Coverage, Named, Type};
use crate::time::MINUTE;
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
        let mut compiler = Compiler {
            workflow: definition,
            host: engine,
            engines: Default::default(),
            names: HashSet::default(),
            indexes: (index, 0),
            out: &mut compiled,
        };
        let timers: Vec<_> = (0..definition.timers.len()).map(|at| compiler.timer(at)).collect();
        for (stated, timer) in definition.timers.iter_mut().zip(&timers) {
            stated.faulty = timer.is_none();
        }
        let (name, steps) = (definition.name.as_str(), definition.steps.clone());
        let timers = timers.into_iter().flatten().collect();
        compiled.workflows.push(Workflow::new(name, definition.zone, steps, timers));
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

    fn trigger(&mut self) -> Option<Trigger> {
        let stated = self.stated();
        let (name, foreign) = (&stated.name, self.workflow.foreign);
        if stated.form == Form::None || foreign && stated.text.as_str().trim().is_empty() {
            if stated.form != Form::None {
                self.site(&stated.text, Expects::Schedule(stated.form));
            }
            if !stated.faulty {
                let (code, help) = if foreign {
                    (&codes::EMPTY_TIMER, "it never fires; give it a `timeDuration` such as `PT1H`")
                } else {
                    (&codes::MISSING_KEY, "give it one of `after`, `at` and `cycle`")
                };
                let message = format!("the timer {} does not say when", quoted(name.as_str()));
                self.report(code, name.span(), message, help);
            }
            return None;
        }
        if stated.form == Form::Expression {
            return self.expression(&stated.text, Type::DateTime).map(Trigger::At);
        }
        self.site(&stated.text, Expects::Schedule(stated.form));
        let trigger = self.timed(stated);
        let is_duration = match &trigger {
            Some(Trigger::Schedule(schedule)) => matches!(schedule, Schedule::Duration(_)),
            _ => true,
        };
        if foreign
            && stated.kind == Kind::Boundary
            && !(is_duration && stated.form == Form::Duration)
        {
            let message = "some engines allow only a duration on a boundary timer";
            let help = "use a `timeDuration` such as `PT2H` if the model must run on all of them";
            self.report(&codes::BOUNDARY_NOT_DURATION, stated.text.span(), message, help);
        }
        trigger
    }

    /// A duration, date or cycle, read now if it has no names in it.
    fn timed(&mut self, stated: &TimerDefinition) -> Option<Trigger> {
        let accepts = match stated.form {
            _ if self.workflow.for_jbpm => Accepts::Any(BareNumbers::Milliseconds),
            _ if self.workflow.foreign => Accepts::Any(BareNumbers::Refused),
            Form::Cycle => Accepts::Cycle,
            Form::Date => Accepts::Date,
            _ => Accepts::Duration,
        };
        let text = self.pieces(&stated.text, accepts);
        let end = match &stated.end_date {
            Some(end) => Some(self.pieces(end, Accepts::Date)?),
            None => None,
        };
        let template = Template { text: text?, end, accepts, weekdays: self.workflow.weekdays };
        let Some(schedule) = template.constant() else { return Some(Trigger::Template(template)) };
        if let (Schedule::Cycle(series), Some(from)) = (&schedule, &stated.from)
            && series.has_start()
        {
            let (message, help) = ("this cycle has a start of its own", "remove that, or `from`");
            self.report(&codes::CONFLICTING_KEYS, from.key, message, help);
        }
        Some(Trigger::Schedule(schedule))
    }

    /// Splits a text at its names, and checks as much as can be known before they are read.
    fn pieces(&mut self, text: &Text, accepts: Accepts) -> Option<Pieces> {
        let pieces =
            Pieces::parse(text.as_str()).map_err(|mistake| self.reject(text, *mistake)).ok()?;
        match pieces.constant() {
            Some(constant) => drop(self.schedule(&text.part(&constant), accepts)?),
            None => self.check_names(&pieces, text.span()),
        }
        Some(pieces)
    }

    fn schedule(&mut self, text: &Text, accepts: Accepts) -> Option<Schedule> {
        let parsed = accepts.parse(text.as_str(), self.workflow.weekdays);
        let schedule = parsed.map_err(|mistake| self.reject(text, *mistake)).ok()?;
        if accepts.allows(&schedule) {
            return Some(schedule);
        }
        let (found, help) = match &schedule {
            _ if accepts == Accepts::Date => {
                ("no date", "write it as `2027-01-16T10:00:00Z`".into())
            }
            Schedule::Duration(period) => {
                ("a duration", format!("write `R/{period}` to repeat it, or use `after`"))
            }
            Schedule::Date(_) => ("a date", "use `at` with `dateTime(2027, 1, 16, 10, 0)`".into()),
            Schedule::Cycle(_) => ("a cycle", "give it as the timer's `cycle`".to_owned()),
        };
        let message = format!("{} is needed here, and this is {found}", accepts.described());
        self.report(&codes::WRONG_SCHEDULE, text.span(), message, help);
        None
    }

    /// Reports a mistake in a schedule. Another engine's expression is one only in our own files.
    fn reject(&mut self, text: &Text, mistake: Diagnostic) {
        let is_foreign = *mistake.code == codes::FOREIGN_EXPRESSION;
        let is_for_jbpm =
            || Schedule::parse_foreign(text.as_str(), None, BareNumbers::Milliseconds).is_ok();
        let mistake = text.place(mistake);
        if is_foreign && !self.workflow.foreign {
            self.report(&codes::INVALID_TEMPLATE, mistake.span, mistake.message, mistake.help);
        } else if !is_foreign && self.workflow.foreign && text.as_str().contains(['(', '"', '\'']) {
            let message =
                format!("{} is another engine's expression", quoted(text.as_str().trim()));
            let help = "the timer never fires; write the value itself, or read it as `${name}`";
            self.report(&codes::FOREIGN_EXPRESSION, text.span(), message, help);
        } else if self.workflow.foreign && is_for_jbpm() {
            let message =
                format!("only jBPM reads {} as milliseconds", quoted(text.as_str().trim()));
            let help = "the timer never fires; give it a unit, as in `PT1S` or `1000ms`";
            self.report(&codes::FOREIGN_EXPRESSION, text.span(), message, help);
        } else {
            self.out.diagnostics.push(mistake);
        }
    }

    fn check_names(&mut self, pieces: &Pieces, span: Span) {
        let engine = self.engine();
        let schema = engine.schema();
        let member = |ty: &Type, name: &str| match ty {
            Type::Object(entity) => schema.member(entity, name).map(|(_, ty)| ty.clone()),
            other => (*other == Type::Unknown).then_some(Type::Unknown),
        };
        let variable = |name: &str| {
            let declared =
                |name: &str| Some(engine.variables().find(|(known, _)| ***known == *name)?.1);
            declared(name).cloned().or_else(|| member(declared("WorkflowContext")?, name))
        };
        let is_declared = |path: &[compact_str::CompactString]| {
            let root = path.first().and_then(|name| variable(name));
            path.iter().skip(1).fold(root, |ty, name| member(&ty?, name)).is_some()
        };
        if schema.coverage == Coverage::Everything
            && let Some(path) = pieces.paths().find(|path| !is_declared(path))
        {
            let message = format!("the schema has no {}", quoted(&path.join(".")));
            let help = "declare it as a variable, or as a member of `WorkflowContext`";
            self.report(&codes::UNDECLARED_NAME, span, message, help);
        }
    }

    fn repeat(&mut self, stated: &RepeatDefinition) -> Option<Repeat> {
        self.site(&stated.every, Expects::Schedule(Form::Duration));
        if let Some(max) = stated.max.as_ref().filter(|max| max.value < 1) {
            let help = "`max` counts the first occurrence too; leave it out for no end";
            self.report(&codes::INVALID_COUNT, max.key, "`max` must be at least 1", help);
        }
        let Schedule::Duration(every) = self.schedule(&stated.every, Accepts::Duration)? else {
            return None;
        };
        let (span, series) = (stated.every.span(), Series::repeat(every));
        if series.is_none() {
            let (message, help) =
                ("a timer cannot repeat every zero seconds", "give the time between occurrences");
            self.report(&schedule::codes::ZERO_PERIOD, span, message, help);
        } else if every.typical_millis() < MINUTE {
            let (message, help) =
                ("this repeats more often than once a minute", "Mendix has no interval that short");
            self.report(&codes::SHORT_INTERVAL, span, message, help);
        }
        let max = stated.max.as_ref().map(|max| max.value.unsigned_abs());
        Some(Repeat { series: series?, max, overlap: stated.overlap })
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
