//! When a timer fires and how it repeats: its schedules, and the names in them.

use super::{Compiler, Expects};
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::time::MINUTE;
use crate::expr::schema::{Coverage, Type};
use crate::timer::schedule::{self, BareNumbers, Schedule, Series};
use crate::timer::template::{Accepts, Pieces};
use crate::timer::{
    Form, Kind, Repeat, RepeatDefinition, Template, Text, TimerDefinition, Trigger, codes,
};

impl Compiler<'_> {
    pub(super) fn trigger(&mut self) -> Option<Trigger> {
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
