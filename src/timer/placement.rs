//! Which keys go with which kind of timer, and with each other.

use super::codes::{CONFLICTING_KEYS, MISSING_KEY};
use super::definition::{Form, TimerDefinition};
use super::schedule::Closed;
use super::text::{Keyed, SourceText};
use super::workflow::Kind;
use crate::base::diagnostic::{Diagnostic, Span, quoted};

/// Reports every key of a timer that cannot stand with the others.
pub(super) fn check(timer: &TimerDefinition, diagnostics: &mut Vec<Diagnostic>) {
    fn key<T>(entry: &Option<Keyed<T>>) -> Option<Span> {
        entry.as_ref().map(|entry| entry.key)
    }
    let set = |flag: &Keyed<bool>| flag.value.then_some(flag.key);
    let mut refuse = |key: Option<Span>, conflicts: bool, message: &str, help: &str| {
        if let Some(key) = key.filter(|_| conflicts) {
            let message = message.replace("{kind}", timer.kind.name());
            diagnostics.push(Diagnostic::new(&CONFLICTING_KEYS, key, message, help));
        }
    };
    let (kind, form) = (timer.kind, timer.form);
    let is_other_than = |wanted: Form| form != wanted && form != Form::None;
    let beside = "attach it to an activity, or give it `kind = \"event-subprocess\"`";

    if timer.of.is_some() {
        let shared = [
            key(&timer.from),
            key(&timer.until),
            set(&timer.track),
            key(&timer.pause_while),
            timer.calendar.as_ref().map(SourceText::span),
            key(&timer.closed),
        ];
        for key in shared {
            refuse(
                key,
                true,
                "a timer with `of` shares this with the other timer",
                "write it there",
            );
        }
        let message = "a timer with `of` never interrupts";
        refuse(set(&timer.interrupting), true, message, "remove `interrupting` or `of`");
        let message = "a timer with `of` takes `after` or `before`";
        let help = "write `after = \"80%\"` or `before = \"1 hour\"`";
        return refuse(key(&timer.of), is_other_than(Form::Duration), message, help);
    }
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
        matches!(form, Form::Expression | Form::Date),
        "`from` needs `after`, `before` or `cycle`",
        "`at` gives the date itself, as in `addDays($WorkflowContext/Due, 2)`",
    );
    let text = timer.text.as_str().trim();
    let has_names = form == Form::Duration && (text.contains('{') || text.starts_with('='));
    refuse(
        set(&timer.track),
        is_other_than(Form::Expression) && timer.from.is_none() && !has_names,
        "there is nothing to track",
        "`track` follows `at`, `from`, or a `${name}` in `after`",
    );
    refuse(
        key(&timer.pause_while),
        is_other_than(Form::Duration) || timer.before.value,
        "`pause_while` needs `after`",
        "only `after` has a clock to stop; `until` silences a date or a cycle",
    );
    let has_slots = form == Form::Cycle || timer.repeat.is_some();
    let skips = timer.closed.as_ref().is_some_and(|closed| closed.value == Closed::Skip);
    let closed = match form {
        _ if timer.calendar.is_none() => {
            Some(("`closed` needs a `calendar`", "name one, or remove `closed`"))
        }
        _ if has_slots => None,
        Form::Duration => {
            Some(("a duration counts open time, so it has no slot to move", "remove `closed`"))
        }
        _ => skips.then_some((
            "a timer that skips its only slot would never fire",
            "write `\"next\"` or `\"previous\"`",
        )),
    };
    if let Some((message, help)) = closed {
        refuse(key(&timer.closed), true, message, help);
    }

    if timer.before.value && timer.from.is_none() && !timer.faulty {
        let help = "give a date as `from`, or another timer's name as `of`";
        let message = "`before` needs something to count back from";
        diagnostics.push(Diagnostic::new(&MISSING_KEY, timer.before.key, message, help));
    }
    if kind == Kind::Boundary && timer.attached_to.is_none() && !timer.faulty {
        let message = format!("the boundary timer {} has no activity", quoted(timer.name.as_str()));
        let help = "name it in `attached_to`, or in BPMN in `attachedToRef`";
        diagnostics.push(Diagnostic::new(&MISSING_KEY, timer.name.span(), message, help));
    }
}
