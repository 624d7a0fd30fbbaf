//! What each command does to a live instance. A command is checked before anything changes.

use super::command::{Action, Due, Token};
use super::event::Reason;
use super::instance::{Activity, INSTANCE, Name, Phase, Scope, Visit};
use super::rejection::Rejection;
use super::review::Change;
use super::state::State;
use super::transition::Transition;
use super::upgrade::Remedy;
use super::variables::Variables;
use crate::base::limits::Limits;
use crate::base::time::Zone;

type Outcome<T = ()> = Result<T, Rejection>;

impl Transition<'_, '_> {
    pub fn perform(
        &mut self,
        action: &Action,
        limits: &Limits,
        new_run: &mut dyn FnMut() -> u64,
    ) -> Outcome {
        match action {
            Action::Start { context, zone } | Action::Update { context, zone } => {
                self.update(context.as_ref(), *zone, limits)?;
            }
            Action::Enter { activity, token, context } => {
                self.check_size(activity, token.as_ref(), context.as_ref(), None, limits)?;
                self.enter(activity, token.as_ref(), context.as_ref(), limits)?;
            }
            Action::Leave { activity, token } => self.leave(activity, token.as_ref())?,
            Action::Jump { from, to, token, context } => {
                self.check_size(to, token.as_ref(), context.as_ref(), Some(from), limits)?;
                self.check_remedy(Remedy::Jump, Some(from))?;
                let halt = self.instance.state();
                self.leave(from, token.as_ref())?;
                self.settle_jump(from);
                self.enter(to, token.as_ref(), context.as_ref(), limits)?;
                if halt == State::Incompatible {
                    self.carry_on_after(halt);
                }
            }
            Action::Finish { timer, token, occurrence } => {
                self.finish(timer, token.as_ref(), *occurrence)?;
            }
            Action::Reschedule { timer, token, due } => {
                self.reschedule(timer, token.as_ref(), due)?;
            }
            Action::Pause => {
                let status = self.instance.status_mut();
                if status.state == State::Running {
                    status.state = State::Paused;
                }
            }
            Action::Fail { reason } => {
                let status = self.instance.status_mut();
                status.state = State::Failed;
                status.failure = reason.clone().or(status.failure.take());
            }
            Action::Resume => self.resume()?,
            Action::Restart => {
                self.check_remedy(Remedy::Restart, None)?;
                self.end_all(Reason::Restarted);
                self.instance.unhalt();
                self.instance.run = new_run();
                self.begin_run();
            }
            Action::Schedule { .. } => self.end_all(Reason::Replaced),
            Action::Abort => self.end_all(Reason::Aborted),
            Action::Complete => self.end_all(Reason::Completed),
        }
        Ok(())
    }

    #[inline]
    pub fn begin_run(&mut self) {
        for &place in self.version.workflow.armed_on_start() {
            self.add_timer(place, INSTANCE);
        }
    }

    fn end_all(&mut self, reason: Reason<'_>) {
        self.end(&[], |_| true, reason);
        self.instance.activities.clear();
    }

    fn update(
        &mut self,
        patch: Option<&Variables>,
        zone: Option<Zone>,
        limits: &Limits,
    ) -> Outcome {
        let (mut replaced, old_zone) = (None, self.zone());
        if let Some(patch) = patch {
            let context = match &self.instance.context {
                Some(context) => context.patched(patch)?,
                None => Variables::default().patched(patch)?,
            };
            context.check_limits(limits)?;
            replaced = Some(self.instance.context.replace(context).unwrap_or_default());
        }
        if zone.is_some() {
            self.instance.status_mut().zone = zone;
        }
        let change = replaced.as_ref().map_or(Change::Nothing, |old| Change::Context(old.json()));
        for index in 0..self.instance.timers.len() {
            // A timer that could not be armed waits for `resume`.
            let armed = &self.instance.timers[index];
            if let Some(timer) = self.definition(index).filter(|_| armed.phase != Phase::Unarmed) {
                self.review(index, timer, timer.clock_with(old_zone, armed.calendar()), change);
            }
        }
        Ok(())
    }

    /// Every command reads and writes the whole instance, so its visits are bounded together.
    fn check_size(
        &self,
        name: &str,
        token: Option<&Token>,
        context: Option<&Variables>,
        leaving: Option<&str>,
        limits: &Limits,
    ) -> Outcome {
        const TIMER_BYTES: usize = 64;
        context.iter().try_for_each(|context| context.check_limits(limits))?;
        let size = |name: &str, token: Option<&Token>, context: Option<&Variables>| {
            let token = if let Some(Token::Text(text)) = token { text.len() } else { 0 };
            name.len() + token + context.map_or(0, |context| context.json().len())
        };
        let is_replaced = |it: &&Activity| it.token() == token && leaving == Some(&**it.name);
        let kept = self.instance.activities.iter().filter(|it| !is_replaced(it));
        let kept: usize = kept.map(|it| size(&it.name, it.token(), it.context())).sum();
        let timers = self.instance.timers.len() + self.version.workflow.armed_on_enter(name).len();
        let bytes = kept + size(name, token, context) + timers * TIMER_BYTES;
        // Entering what is active changes nothing.
        if bytes > limits.activity_bytes
            && (leaving.is_some() || self.instance.scope_of(name, token).is_none())
        {
            return Err(Rejection::ActivitiesTooLarge { limit: limits.activity_bytes });
        }
        Ok(())
    }

    fn enter(
        &mut self,
        name: &str,
        token: Option<&Token>,
        context: Option<&Variables>,
        limits: &Limits,
    ) -> Outcome {
        if self.instance.scope_of(name, token).is_some() {
            return Ok(());
        }
        let most = limits.active_activities.min(Scope::MAX.into());
        if self.instance.activities.len() >= most {
            return Err(Rejection::TooManyActivities { limit: most });
        }
        self.keep_due_date(name, context);
        let places = self.version.workflow.armed_on_enter(name);
        let shared = places.first().and_then(|&place| self.version.names[place].1.clone());
        // An event-based gateway arms timers whose own activity is another.
        let shared = shared.filter(|shared| **shared == name);
        let visit = (token.is_some() || context.is_some())
            .then(|| Box::new(Visit { token: token.cloned(), context: context.cloned() }));
        let name = shared.unwrap_or_else(|| Name::new(name.into()));
        self.instance.activities.push(Activity { name, visit });
        let scope = self.instance.activities.len() as Scope;
        for &place in places {
            self.add_timer(place, scope);
        }
        Ok(())
    }

    fn leave(&mut self, name: &str, token: Option<&Token>) -> Outcome {
        let Some(scope) = self.instance.scope_of(name, token) else {
            return Err(Rejection::NotActive {
                activity: name.into(),
                token: token.cloned(),
                has_other_visits: self.instance.activities.iter().any(|it| *it.name == name),
            });
        };
        self.end(&self.scopes_from(scope), |_| false, Reason::Left(name));
        Ok(())
    }

    /// A flow may outlive its timer, so it is no error to finish one that is not followed any
    /// more.
    fn finish(&mut self, name: &str, token: Option<&Token>, occurrence: Option<u64>) -> Outcome {
        let index = self.find_timer(name, token)?;
        let progress = index.and_then(|index| self.instance.timers[index].progress.as_mut());
        if let Some(progress) = progress.filter(|it| occurrence.is_none_or(|n| n == it.fired)) {
            progress.flow_runs = false;
        }
        Ok(())
    }

    fn reschedule(&mut self, name: &str, token: Option<&Token>, due: &Due) -> Outcome {
        let due = match due {
            Due::Exact(at) => at.in_range().ok_or("`due` lies outside the years 1 to 9999".into()),
            Due::Written(text) => self.zone().parse_moment(text).map_err(|error| error.to_string()),
        };
        let due = due.map_err(|cause| Rejection::BadTime { cause })?;
        let index = self.find_timer(name, token)?;
        let cause = match index.and_then(|index| Some((index, self.definition(index)?))) {
            None => "it is not armed",
            Some((index, timer)) => match self.instance.timers[index].phase {
                Phase::Pending => {
                    self.move_occurrence(index, timer, due);
                    return Ok(());
                }
                Phase::Stopped => "`pause_while` is true",
                Phase::Asleep => "`until` is true",
                Phase::Empty => "its time is empty",
                Phase::Unarmed => "its expression failed",
                Phase::Fired | Phase::Spent => "none is left",
            },
        };
        Err(Rejection::NotPending { timer: name.into(), cause })
    }

    /// The index of a timer if it is armed. A name that the workflow lacks is rejected.
    fn find_timer(&self, name: &str, token: Option<&Token>) -> Outcome<Option<usize>> {
        let workflow = &self.version.workflow;
        if workflow.index_of(name).is_none() {
            return Err(Rejection::NoTimer {
                workflow: workflow.name.to_string(),
                timer: name.into(),
                timers: workflow.timers().iter().map(|timer| timer.name.to_string()).collect(),
            });
        }
        Ok(self.instance.timers.iter().position(|armed| {
            let own_token = self.instance.activity(armed.scope).and_then(Activity::token);
            *armed.name == name && own_token == token && armed.has_definition()
        }))
    }

    fn resume(&mut self) -> Outcome {
        self.check_remedy(Remedy::Resume, None)?;
        self.end_removed_paths();
        if let Some(orphan) = self.instance.timers.iter().find(|armed| armed.orphaned) {
            return Err(Rejection::StepRemoved { timer: orphan.name.to_string() });
        }
        let halt = self.instance.state();
        match halt {
            State::Running => return Ok(()),
            State::Paused | State::Failed => self.instance.unhalt(),
            State::Incompatible => {
                let status = self.instance.status_mut();
                (status.conflicts, status.baseline) = (Vec::new(), None);
            }
        }
        self.carry_on_after(halt);
        Ok(())
    }

    /// Deals with what a halt has left behind, if the instance now runs.
    pub fn carry_on_after(&mut self, halt: State) {
        if self.instance.state() != State::Running {
            return;
        }
        for index in 0..self.instance.timers.len() {
            let Some(timer) = self.definition(index) else { continue };
            self.skip_missed(index, timer, halt);
            if std::mem::take(&mut self.instance.timers[index].retry) {
                self.review(index, timer, self.clock(index, timer), Change::Anything);
            }
        }
    }
}
