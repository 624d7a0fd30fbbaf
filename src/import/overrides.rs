//! `[override.PROCESS.TIMER]` in `duetime.toml`: a timer file's keys, laid over a model's timer.

use indexmap::IndexMap;

use super::codes::UNKNOWN_OVERRIDE;
use super::reader::{Reader, Value};
use super::table::FromToml;
use super::timer_file;
use super::timer_keys::TimerTable;
use crate::base::diagnostic::{Diagnostic, nearest, quoted};
use crate::timer::{Form, SourceText, TimerDefinition, WorkflowDefinition};

/// By `PROCESS.TIMER`, so that a name with dots of its own needs no quotes.
#[derive(Default)]
pub(crate) struct TimerOverrides(IndexMap<String, TimerOverride>);

struct TimerOverride {
    timer: TimerDefinition,
    /// These two have defaults in a timer file, which must not replace what the model says.
    has_kind: bool,
    has_interrupting: bool,
}

impl FromToml for TimerOverrides {
    fn read(value: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        let mut overrides = Self::default();
        let mut pending = vec![(Vec::<&str>::new(), value)];
        while let Some((path, value)) = pending.pop() {
            let name = path.last().copied().unwrap_or(key);
            let Some(entries) = reader.table(value, name) else { continue };
            let is_timer = (entries.iter())
                .any(|(key, value)| key.get_ref() == "repeat" || !value.get_ref().is_table());
            if path.len() < 2 || !is_timer {
                let inner = entries.iter().map(|(key, value)| (&**key.get_ref(), value));
                pending.extend(inner.map(|(key, value)| ([&path[..], &[key]].concat(), value)));
            } else if let Some(table) = TimerTable::read(value, name, reader) {
                let has_kind = table.kind.is_some() || table.attached_to.is_some();
                let has_interrupting = table.interrupting.is_some();
                let timer = timer_file::timer(SourceText::default(), table, reader);
                overrides
                    .0
                    .insert(path.join("."), TimerOverride { timer, has_kind, has_interrupting });
            }
        }
        Some(overrides)
    }

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        super::table::Named::<super::table::Named<TimerTable>>::schema(generator)
    }
}

impl TimerOverrides {
    /// Lays them over a model's timers, and reports those that name its process but no timer.
    pub(super) fn apply(&self, workflow: &mut WorkflowDefinition) {
        let is_model = workflow.vendor.is_some()
            || workflow.model.is_some()
            || workflow.scheduled_event.is_some();
        let prefix = format!("{}.", workflow.name.as_str());
        let mut unused: IndexMap<&str, &TimerOverride> = (self.0.iter())
            .filter_map(|(path, it)| Some((path.strip_prefix(&prefix)?, it)))
            .collect();
        for timer in workflow.timers.iter_mut().filter(|_| is_model) {
            if let Some(over) = unused.swap_remove(timer.name.as_str()) {
                *timer = over.laid_over(std::mem::take(timer));
            }
        }
        const MOST_COMPARED: usize = 100;
        for name in unused.into_keys().take(MOST_COMPARED) {
            let names = workflow.timers.iter().take(MOST_COMPARED).map(|it| it.name.as_str());
            let help = match nearest(name, names) {
                _ if !is_model => "a timer file takes no override; write the keys here".to_owned(),
                Some(meant) => format!("did you mean {}?", quoted(meant)),
                None => "`duetime compile` lists the names of the timers".to_owned(),
            };
            let message =
                format!("the override of {} in duetime.toml meets no timer", quoted(name));
            let span = workflow.name.span();
            workflow.warnings.push(Diagnostic::new(&UNKNOWN_OVERRIDE, span, message, help));
        }
    }
}

impl TimerOverride {
    fn laid_over(&self, model: TimerDefinition) -> TimerDefinition {
        let mut timer = self.timer.clone();
        if timer.form == Form::None {
            (timer.form, timer.text, timer.end_date) = (model.form, model.text, model.end_date);
        } else {
            timer.has_own_time = true;
        }
        if !self.has_kind {
            (timer.kind, timer.attached_to) = (model.kind, model.attached_to);
        } else if timer.kind == model.kind {
            timer.attached_to = timer.attached_to.or(model.attached_to);
        }
        if !self.has_interrupting && timer.kind.runs_alongside() {
            timer.interrupting = model.interrupting;
        }
        let may_repeat = timer.form != Form::Cycle && !timer.interrupting.value;
        TimerDefinition {
            name: model.name,
            caption: timer.caption.or(model.caption),
            repeat: timer.repeat.or(model.repeat.filter(|_| may_repeat)),
            within: model.within,
            outgoing: model.outgoing,
            listener: model.listener,
            engine_calendar: model.engine_calendar,
            faulty: model.faulty,
            is_overridden: true,
            ..timer
        }
    }
}
