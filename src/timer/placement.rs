//! Which keys go with which kind of timer, and with each other.

use super::codes::{CONFLICTING_KEYS, MISSING_KEY};
use super::{Entry, Form, Kind, TimerDefinition};
use crate::base::diagnostic::{Diagnostic, Span, quoted};

/// Reports every key of a timer that cannot stand with the others.
pub(super) fn check(timer: &TimerDefinition, diagnostics: &mut Vec<Diagnostic>) {
    fn key<T>(entry: &Option<Entry<T>>) -> Option<Span> {
        entry.as_ref().map(|entry| entry.key)
    }
    let set = |flag: &Entry<bool>| flag.value.then_some(flag.key);
    let mut refuse = |key: Option<Span>, conflicts: bool, message: &str, help: &str| {
        if let Some(key) = key.filter(|_| conflicts) {
            let message = message.replace("{kind}", timer.kind.name());
            diagnostics.push(Diagnostic::new(&CONFLICTING_KEYS, key, message, help));
        }
    };
    let (kind, form) = (timer.kind, timer.form);
    let is_other_than = |wanted: Form| form != wanted && form != Form::None;
    let beside = "attach it to an activity, or give it `kind = \"event-subprocess\"`";

    refuse(
        key(&timer.attached_to),
        kind != Kind::Boundary,
        "only a boundary timer is attached to an activity, and this one is {kind}",
        "remove `kind` or `attached_to`",
    );
    let alongside = kind.runs_alongside();
    refuse(set(&timer.interrupting), !alongside, "a {kind} timer has nothing to interrupt", beside);
    refuse(
        key(&timer.repeat),
        !alongside,
        "a {kind} timer cannot repeat",
        match kind {
            Kind::Start => "give it a `cycle` instead",
            _ => beside,
        },
    );
    refuse(
        key(&timer.repeat),
        alongside && timer.interrupting.value,
        "an interrupting timer cannot repeat",
        "it ends what it runs beside when it first fires; remove `repeat` or `interrupting`",
    );
    refuse(
        key(&timer.repeat),
        alongside && !timer.interrupting.value && form == Form::Cycle,
        "a `cycle` repeats by itself",
        "remove `repeat`; a cycle takes its count as in `R3/PT1H`",
    );
    refuse(
        key(&timer.until),
        kind == Kind::Standalone,
        "a standalone timer cannot have `until`, as its path would never go on",
        beside,
    );
    refuse(
        key(&timer.from),
        is_other_than(Form::Cycle),
        "`from` needs a `cycle`",
        "to count from a date, use `at`, as in `addDays($WorkflowContext/Due, 2)`",
    );
    refuse(
        set(&timer.track),
        is_other_than(Form::Expression) && timer.from.is_none(),
        "there is nothing to track",
        "`track` follows the expression in `at` or `from`",
    );
    refuse(
        key(&timer.pause_while),
        is_other_than(Form::Duration),
        "`pause_while` needs `after`",
        "only a duration has a clock to stop; `until` silences a date or a cycle",
    );

    if kind == Kind::Boundary && timer.attached_to.is_none() && !timer.faulty {
        let message = format!("the boundary timer {} has no activity", quoted(timer.name.as_str()));
        let help = "name it in `attached_to`, or in BPMN in `attachedToRef`";
        diagnostics.push(Diagnostic::new(&MISSING_KEY, timer.name.span(), message, help));
    }
}
