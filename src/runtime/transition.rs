//! One instance at one moment of change: what every rule of the state machine works with.

use std::cell::Cell;

use smallvec::SmallVec;

use super::event::{Event, EventKind, Reason, Sink};
use super::instance::{Activity, Armed, INSTANCE, Instance, Phase, Scope};
use super::state::State;
use super::variables::Variables;
use super::version::Version;
use crate::base::limits::Limits;
use crate::base::time::{Instant, Zone};
use crate::timer::schedule::{Clock, Schedule};
use crate::timer::{Computed, Timer, Trigger};
use crate::{Json, Value};

/// Timers are named by their index in `instance.timers`, which only arming a new one and
/// [`Transition::end`] disturb.
pub(super) struct Transition<'a, 's> {
    pub version: &'a Version,
    pub id: &'a str,
    pub instance: &'a mut Instance,
    pub now: Instant,
    pub sink: &'a mut Sink<'s>,
    pub limits: &'a Limits,
    /// The steps that its evaluations have taken so far.
    spent: Cell<u64>,
}

/// Scopes in rising order.
pub(super) type Scopes = SmallVec<[Scope; 8]>;

/// Why a timer has no due time, as the reason of a `failed` event.
pub(super) type Failure = String;

pub(super) const TOO_LATE: &str = "the due time lies past the year 9999";

impl<'a, 's> Transition<'a, 's> {
    #[inline]
    pub fn new(
        version: &'a Version,
        limits: &'a Limits,
        id: &'a str,
        instance: &'a mut Instance,
        now: Instant,
        sink: &'a mut Sink<'s>,
    ) -> Self {
        Self { version, id, instance, now, sink, limits, spent: Cell::new(0) }
    }

    /// The contexts that a timer reads. Each reading is paid for, as thousands of visits may share
    /// one large context or costly expression.
    fn read_contexts(&self, index: usize) -> Result<[&str; 2], Failure> {
        let (contexts, most) = (self.instance.contexts(index), self.limits.instance_work);
        let bytes = contexts[0].len() + contexts[1].len();
        let before = self.spent.replace(self.spent.get().saturating_add(2 * bytes as u64));
        let error =
            || format!("the instance's timers take more than the limit of {most} steps together");
        (before <= most).then_some(contexts).ok_or_else(error)
    }

    /// The schedule that a timer's `${name}` or its `schedule` command gives, unless it is empty.
    #[inline]
    pub fn resolve(
        &self,
        index: usize,
        timer: &Timer,
        armed: Instant,
    ) -> Result<Option<Schedule>, Failure> {
        let Trigger::Template(template) = &timer.trigger else { return Ok(None) };
        let schedule = match self.instance.when() {
            Some(when) => Some(Schedule::parse(when, None).map_err(|error| error.to_string())?),
            None => template.resolve(&self.read_contexts(index)?, armed, self.zone())?,
        };
        schedule.iter().try_for_each(|schedule| check_period(schedule, self.limits))?;
        Ok(schedule)
    }

    /// What the present version says about a timer.
    #[inline]
    pub fn definition(&self, index: usize) -> Option<&'a Timer> {
        let armed = &self.instance.timers[index];
        self.version.workflow.timer(&armed.name).filter(|_| armed.has_definition())
    }

    #[inline]
    pub fn zone(&self) -> Zone {
        self.instance.zone().or(self.version.workflow.zone).unwrap_or_default()
    }

    /// The hours that a timer keeps now.
    #[inline]
    pub fn clock(&self, index: usize, timer: &'a Timer) -> Clock<'a> {
        timer.clock_with(self.zone(), self.instance.timers[index].calendar())
    }

    pub fn evaluate(
        &self,
        index: usize,
        (key, expression): (&str, &Computed),
        now: Instant,
        zone: Zone,
    ) -> Result<Value, Failure> {
        let contexts = self.read_contexts(index)?;
        let value = match (contexts.map(Json), self.parent_task(index, expression, now, zone)?) {
            ([instance, activity], Some(task)) => expression.compute(
                &((instance, activity), Json(task.json())),
                now,
                zone,
                &self.spent,
            ),
            ([instance, Json("{}")], None) => expression.compute(&instance, now, zone, &self.spent),
            ([instance, activity], None) => {
                expression.compute(&(instance, activity), now, zone, &self.spent)
            }
        };
        let failed = |cause: String| format!("`{key}` failed: {cause}");
        match value.map_err(|error| failed(error.to_string()))? {
            // A timer would be skipped, or end its wait at once, without a word.
            Value::Empty => match expression.missing_constant(contexts, now, zone, &self.spent) {
                Some(cause) => Err(failed(cause)),
                None => Ok(Value::Empty),
            },
            value => Ok(value),
        }
    }

    /// `$ParentTask` with its due date, if an expression reads that and the host gives none.
    #[inline]
    fn parent_task(
        &self,
        index: usize,
        reader: &Computed,
        now: Instant,
        zone: Zone,
    ) -> Result<Option<Variables>, Failure> {
        let Some(task) = &reader.parent_task else { return Ok(None) };
        let Some(given) = task.needed_in(&self.instance.contexts(index)) else { return Ok(None) };
        let mut kept = self.instance.status.iter().flat_map(|status| &status.due_dates);
        let due = match kept.find(|(name, _)| *name == task.name) {
            Some((_, due)) => *due,
            None => {
                instant(self.evaluate(index, ("$ParentTask/DueDate", &task.due_date), now, zone)?)
            }
        };
        let patch = Variables::of(&serde_json::json!({"ParentTask": {"DueDate": due}}));
        let given = Variables::parse(&format!(r#"{{"ParentTask":{given}}}"#));
        given.and_then(|given| given.patched(&patch?)).map(Some).map_err(|error| error.to_string())
    }

    /// A timer on a boundary path is armed after its task was entered, and perhaps after it ended.
    /// So the due date is kept. If it fails here, the timer that needs it says why.
    pub fn keep_due_date(&mut self, entered: &str, context: Option<&Variables>) {
        let workflow = &self.version.workflow;
        let timers = workflow.model.iter().flat_map(|_| workflow.timers());
        let mut tasks = timers.filter_map(|timer| timer.origin()?.1.parent_task.as_ref());
        let Some(task) = tasks.find(|task| task.name == entered) else { return };
        let [instance, activity] = [self.instance.context.as_ref(), context]
            .map(|it| Json(it.map_or("{}", Variables::json)));
        let due = task.due_date.compute(&(instance, activity), self.now, self.zone(), &self.spent);
        let kept = &mut self.instance.status_mut().due_dates;
        kept.retain(|(name, _)| name != entered);
        kept.extend(due.ok().map(|due| (entered.to_owned(), instant(due))));
    }

    /// Whether a timer has this condition, and it is true now. `empty` counts as false.
    #[inline]
    pub fn holds(
        &self,
        index: usize,
        key: &str,
        condition: Option<&Computed>,
    ) -> Result<bool, Failure> {
        let Some(condition) = condition else { return Ok(false) };
        Ok(self.evaluate(index, (key, condition), self.now, self.zone())?.as_bool() == Some(true))
    }

    /// Tells the sink about something in a scope.
    #[inline]
    pub fn emit(&mut self, scope: Scope, kind: EventKind<'_>) {
        (self.sink)(&self.instance.event(self.id, self.now, scope, kind));
    }

    /// Gives a timer a due time. `moved` is the reason to give if it had one already.
    #[inline]
    pub fn set_due(&mut self, index: usize, timer: &str, due: Instant, moved: Option<Reason<'_>>) {
        if tracing::enabled!(tracing::Level::WARN)
            && let Some(calendar) =
                self.definition(index).and_then(|it| self.clock(index, it).calendar)
        {
            calendar.log_if_run_out(due, self.zone(), &self.version.workflow.name, timer);
        }
        let armed = &mut self.instance.timers[index];
        let kind = match moved.filter(|_| armed.phase == Phase::Pending) {
            Some(reason) => EventKind::Rescheduled { timer, due, was: armed.due, reason },
            None => EventKind::Scheduled { timer, due },
        };
        (armed.phase, armed.due) = (Phase::Pending, due);
        let scope = armed.scope;
        self.emit(scope, kind);
    }

    /// Leaves a timer without a due time, and says why unless that is no news.
    pub fn set_idle(&mut self, index: usize, timer: &str, phase: Phase, reason: Reason<'_>) {
        let armed = &mut self.instance.timers[index];
        let is_news = armed.is_counting() || armed.phase == Phase::Unarmed;
        armed.phase = phase;
        let scope = armed.scope;
        if is_news {
            self.emit(scope, EventKind::Cancelled { timer, reason });
        }
    }

    /// Records how an attempt to evaluate a timer's expressions went. A failure halts the instance.
    #[inline]
    pub fn settle(&mut self, index: usize, timer: &Timer, outcome: Result<(), Failure>) {
        let was_failing =
            std::mem::replace(&mut self.instance.timers[index].retry, outcome.is_err());
        if let Err(reason) = outcome {
            self.fail(index, timer, reason, was_failing);
        }
    }

    #[cold]
    fn fail(&mut self, index: usize, timer: &Timer, reason: Failure, was_failing: bool) {
        // The timers on one clock have the same expressions, and one event tells it for all.
        let scope = self.instance.timers[index].scope;
        let is_shared = self.instance.timers.iter().enumerate().any(|(other, armed)| {
            let shares = |it: &Timer| it.clock_owner() == timer.clock_owner();
            other != index
                && armed.retry
                && armed.scope == scope
                && self.definition(other).is_some_and(shares)
        });
        let status = self.instance.status_mut();
        let is_told = was_failing || is_shared && status.failure.as_ref() == Some(&reason);
        if is_told && status.state == State::Failed {
            return;
        }
        if status.holds_start_timers {
            // Nobody could resume these, so only the one timer stops.
            self.instance.timers[index].phase = Phase::Unarmed;
        } else {
            (status.state, status.failure) = (State::Failed, Some(reason.clone()));
        }
        self.emit(scope, EventKind::Failed { timer: &timer.name, reason: &reason });
    }

    /// The active activities inside a scope. Where a sub-process is visited several times at once,
    /// the token tells whose they are.
    pub fn scopes_inside(&self, scope: Scope) -> Scopes {
        let visits = self.instance.visits();
        let Some(outer) = self.instance.activity(scope) else {
            return visits.map(|(scope, _)| scope).collect();
        };
        if self.instance.activities.len() == 1 {
            return Scopes::new();
        }
        let is_only_visit =
            visits.clone().all(|(other, it)| other == scope || it.name != outer.name);
        let steps = &self.version.workflow.steps;
        visits
            .filter(|(_, inner)| is_only_visit || inner.token() == outer.token())
            .filter(|(_, inner)| steps.is_inside(&inner.name, &outer.name))
            .map(|(scope, _)| scope)
            .collect()
    }

    /// An activity and those inside it.
    pub fn scopes_from(&self, scope: Scope) -> Scopes {
        let mut scopes = self.scopes_inside(scope);
        scopes.insert(scopes.partition_point(|&inner| inner < scope), scope);
        scopes
    }

    /// Ends activities, and cancels their timers and those that `also` picks.
    pub fn end(&mut self, scopes: &[Scope], also: impl Fn(&Armed) -> bool, reason: Reason<'_>) {
        let is_over = |armed: &Armed| scopes.binary_search(&armed.scope).is_ok() || also(armed);
        for armed in self.instance.timers.iter().filter(|it| it.is_counting() && is_over(it)) {
            let kind = EventKind::Cancelled { timer: &armed.name, reason };
            (self.sink)(&self.instance.event(self.id, self.now, armed.scope, kind));
        }
        self.instance.timers.retain(|armed| {
            let stays = !is_over(armed);
            armed.scope -= scopes.partition_point(|&ended| ended < armed.scope) as Scope;
            stays
        });
        let mut scope = INSTANCE;
        self.instance.activities.retain(|_| {
            scope = scope.saturating_add(1);
            scopes.binary_search(&scope).is_err()
        });
    }
}

impl Instance {
    #[inline]
    pub(super) fn event<'a>(
        &'a self,
        id: &'a str,
        at: Instant,
        scope: Scope,
        kind: EventKind<'a>,
    ) -> Event<'a> {
        let (is_instance, activity) = (!self.holds_start_timers(), self.activity(scope));
        let is_firing = matches!(kind, EventKind::Fired { .. });
        Event {
            at,
            workflow: Some(self.workflow()),
            instance: is_instance.then_some(id),
            run: is_instance.then_some(self.run),
            kind,
            activity: activity.map(|activity| activity.name.as_str()),
            token: activity.and_then(Activity::token),
            context: self.when().filter(|_| is_firing).and(self.context.as_ref()),
        }
    }
}

/// A cycle that a caller chooses must not flood the store.
pub(super) fn check_period(schedule: &Schedule, limits: &Limits) -> Result<(), Failure> {
    let (Schedule::Cycle(series), least) = (schedule, limits.period_millis) else { return Ok(()) };
    match series.period().map(|period| period.typical_millis().unsigned_abs()) {
        Some(millis) if millis < least => Err(format!(
            "the period of {millis} ms is shorter than the limit `period_millis` of {least}"
        )),
        _ => Ok(()),
    }
}

fn instant(value: Value) -> Option<Instant> {
    if let Value::DateTime(instant) = value { Some(instant) } else { None }
}
