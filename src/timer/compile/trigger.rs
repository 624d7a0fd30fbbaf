//! When a timer fires and how it repeats: its schedules, and the names in them.

use super::compiler::Compiler;
use super::foreign;
use super::site::Expects;
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::time::MINUTE;
use crate::expr::schema::{Coverage, Type};
use crate::timer::formula::Formula;
use crate::timer::schedule::{self, BareNumbers, Schedule, Series, Vendor};
use crate::timer::template::{Accepts, Pieces};
use crate::timer::{
    Form, Repeat, RepeatDefinition, SourceText, Template, TimerDefinition, Trigger, codes,
};

impl Compiler<'_> {
    pub(super) fn trigger(&mut self) -> Option<Trigger> {
        let stated = self.stated();
        let (name, foreign) = (&stated.name, self.workflow.vendor.is_some());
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
        if stated.of.is_none() && !foreign && stated.text.as_str().trim().ends_with('%') {
            let (message, help) =
                ("a percentage needs `of`", "name the timer whose length it is a part of");
            self.report(&codes::MISSING_KEY, stated.text.span(), message, help);
            return None;
        }
        let trigger = self.timed(stated)?;
        let schedule = if let Trigger::Schedule(it) = &trigger { Some(it) } else { None };
        self.out.diagnostics.extend(foreign::warnings(self.workflow, stated, schedule));
        Some(trigger)
    }

    /// The BPMN engine for which the text at hand was written. An override's is written for us.
    pub(super) fn vendor(&self) -> Option<Vendor> {
        self.workflow.vendor.filter(|_| !self.stated().has_own_time)
    }

    /// A duration, date or cycle, read now if it has no names in it.
    fn timed(&mut self, stated: &TimerDefinition) -> Option<Trigger> {
        let accepts = match (self.vendor(), stated.form) {
            (Some(Vendor::Jbpm), _) => Accepts::Any(BareNumbers::Milliseconds),
            (Some(_), _) => Accepts::Any(BareNumbers::Refused),
            (_, Form::Cycle) => Accepts::Cycle,
            (_, Form::Date) => Accepts::Date,
            _ => Accepts::Duration,
        };
        let text = self.pieces(&stated.text, accepts);
        let end = match &stated.end_date {
            Some(end) => Some(self.pieces(end, Accepts::Date)?),
            None => None,
        };
        let template = Template {
            text: text?,
            end,
            accepts,
            weekdays: self.workflow.weekdays,
            has_calendar: self.has_calendar,
        };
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
    fn pieces(&mut self, text: &SourceText, accepts: Accepts) -> Option<Pieces> {
        let text = &text.part(text.as_str().trim());
        let pieces = match self.workflow.vendor {
            Some(_) => Pieces::parse_foreign(text.as_str()),
            None => Pieces::parse(text.as_str(), &self.engine()),
        };
        let pieces = pieces.map_err(|error| self.reject(text, *error)).ok()?;
        match pieces.constant() {
            Some(Ok(constant)) => drop(self.schedule(&text.giving(&constant), accepts)?),
            Some(Err(cause)) => {
                let help = "the timer never fires; write the time itself";
                self.report(&codes::FOREIGN_EXPRESSION, text.span(), cause, help);
                return None;
            }
            None => {
                for literal in pieces.literals() {
                    self.schedule(&text.part(literal.of(text.as_str())), accepts)?;
                }
                self.check_names(&pieces, text.span());
            }
        }
        Some(pieces)
    }

    fn schedule(&mut self, text: &SourceText, accepts: Accepts) -> Option<Schedule> {
        let parsed = accepts.parse(text.as_str(), self.workflow.weekdays, self.has_calendar);
        let schedule = parsed.map_err(|error| self.reject(text, *error)).ok()?;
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

    /// Reports an error in a schedule. Another engine's expression is one only in our own files.
    pub(super) fn reject(&mut self, text: &SourceText, error: Diagnostic) {
        let is_foreign = *error.code == codes::FOREIGN_EXPRESSION;
        let is_for_jbpm =
            || Schedule::parse_foreign(text.as_str(), None, BareNumbers::Milliseconds).is_ok();
        let (mut error, is_bpmn) = (text.place(error), self.vendor().is_some());
        let (code, quoted_text) = (&codes::FOREIGN_EXPRESSION, quoted(text.as_str().trim()));
        // A cron line may have parentheses too.
        let is_script = text.as_str().contains(['(', '"', '\''])
            && !Formula::is_in(text.as_str())
            && *error.code != schedule::codes::INVALID_CRON;
        if is_bpmn && is_script {
            let message = format!("only its own engine can run {quoted_text}");
            error = Diagnostic::new(code, text.span(), message, "");
        } else if is_bpmn && is_for_jbpm() {
            let message = format!("only jBPM reads {quoted_text} as milliseconds");
            let help = "the timer never fires; give it a unit, as in `PT1S` or `1000ms`";
            error = Diagnostic::new(code, text.span(), message, help);
        } else if is_foreign && !is_bpmn {
            let help = "work the value out in the host, put it in the context and write `${name}`";
            let help = if error.help.is_empty() { help.to_owned() } else { error.help };
            error = Diagnostic::new(&codes::INVALID_TEMPLATE, error.span, error.message, help);
        }
        foreign::offer_override(self.workflow, self.stated(), &mut error);
        self.out.diagnostics.push(error);
    }

    pub(super) fn check_names(&mut self, pieces: &Pieces, span: Span) {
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

    pub(super) fn repeat(&mut self, stated: &RepeatDefinition) -> Option<Repeat> {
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
}
