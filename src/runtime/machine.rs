//! The state machine's front door, and its catalogue of deployed versions.

use std::sync::Arc;

use indexmap::IndexMap;

use super::adhoc::{self, AD_HOC};
use super::command::{Action, Command};
use super::event::{Event, EventKind, Sink};
use super::instance::Instance;
use super::rejection::Rejection;
use super::transition::{Transition, check_period};
use super::version::Version;
use super::view::{InstanceView, Readings};
use crate::base::limits::Limits;
use crate::base::string::Text;
use crate::base::time::Instant;
use crate::timer::Workflow;
use crate::timer::schedule::Schedule;

/// The deployed versions of every workflow, and the rules that turn an instance and a command or a
/// due timer into a new instance and events.
///
/// It holds no instances. Whoever keeps them, as a store does, needs five habits:
///
/// 1. For a command, load the instance if there is one, call [`Machine::apply`], and save or delete
///    it, even after a rejection: timers that were due have fired before the command.
/// 2. Index each instance by [`Instance::next_due`], and call [`Machine::advance`] when that comes.
/// 3. After [`Machine::deploy`], call `advance` on each instance whose [`Instance::version`] is
///    behind. There is no hurry but for new timers: it migrates as of the moment of the deploy.
/// 4. Keep an [`Instance::for_start_timers`] for each workflow, under habits 2 and 3.
/// 5. After either call, delete an instance that [is over](Instance::is_over).
#[derive(Clone, Debug, Default)]
pub struct Machine {
    /// The versions of each workflow, oldest first.
    workflows: IndexMap<Text, Vec<Version>, foldhash::fast::RandomState>,
    limits: Limits,
}

impl Machine {
    /// A machine with nothing deployed.
    pub fn new(limits: Limits) -> Self {
        Self { workflows: IndexMap::default(), limits }
    }

    /// The limits on commands.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Adds the next version of a workflow, and gives its number. No instance changes yet.
    pub fn deploy(&mut self, workflow: impl Into<Arc<Workflow>>, at: Instant) -> u32 {
        let workflow = workflow.into();
        let number = self.latest(&workflow.name).map_or(0, Version::number).saturating_add(1);
        self.restore(workflow, number, at);
        number
    }

    /// Adds a version that was deployed earlier under this number, unless it is known already.
    pub fn restore(&mut self, workflow: impl Into<Arc<Workflow>>, number: u32, at: Instant) {
        let workflow = workflow.into();
        let versions = self.workflows.entry(workflow.name.clone()).or_default();
        let Err(place) = versions.binary_search_by_key(&number, Version::number) else { return };
        let at = versions[..place].last().map_or(at, |before| at.max(before.deployed_at));
        versions.insert(place, Version::new(workflow, number, at));
    }

    /// Drops the versions before `number`, which no instance may have any more. The latest stays.
    pub fn forget_before(&mut self, workflow: &str, number: u32) {
        if let Some(versions) = self.workflows.get_mut(workflow) {
            let older = versions.partition_point(|version| version.number() < number);
            versions.drain(..older.min(versions.len() - 1));
        }
    }

    /// Drops every version of a workflow, which may have no instances any more.
    pub fn remove(&mut self, workflow: &str) {
        self.workflows.shift_remove(workflow);
    }

    /// The latest version of a workflow.
    pub fn latest(&self, workflow: &str) -> Option<&Version> {
        self.workflows.get(workflow)?.last()
    }

    /// The latest version of each workflow, in the order of their first deploys.
    pub fn workflows(&self) -> impl Iterator<Item = &Version> + Clone {
        self.workflows.values().filter_map(|versions| versions.last())
    }

    /// What an operator wants to know about an instance, with each clock as it reads at `now`.
    pub fn view<'a>(&self, id: &'a str, instance: &'a Instance, now: Instant) -> InstanceView<'a> {
        instance.view_with(id, &self.read_clocks(instance, now))
    }

    pub(crate) fn read_clocks(&self, instance: &Instance, now: Instant) -> Readings {
        let mut versions = self.workflows.get(instance.workflow()).into_iter().flatten();
        let version = versions.rfind(|version| version.number() == instance.version());
        version.map(|version| instance.read_clocks(&version.workflow, now)).unwrap_or_default()
    }

    /// Brings an instance up to `now`: migrates it through each later version as of that version's
    /// deploy, and fires the timers that are due.
    ///
    /// # Errors
    /// Fails, changing nothing, if the instance has a version that this machine lacks.
    #[inline]
    pub fn advance(
        &self,
        id: &str,
        instance: &mut Instance,
        now: Instant,
        sink: &mut Sink<'_>,
    ) -> Result<(), Rejection> {
        self.catch_up(id, instance, now, sink).map(drop)
    }

    /// Undoes what a clock that was far ahead has done to an instance's pending timers: see
    /// [`Transition::rewind`].
    pub(crate) fn rewind(
        &self,
        id: &str,
        instance: &mut Instance,
        (now, horizon): (Instant, Instant),
        sink: &mut Sink<'_>,
    ) -> Result<(), Rejection> {
        let version = self.catch_up(id, instance, now, sink)?;
        let mut transition = Transition::new(version, &self.limits, id, instance, now, sink);
        transition.rewind(horizon);
        transition.fire_due();
        Ok(())
    }

    /// Handles a command for the instance in `place`, which is `None` if there is no such instance.
    /// `start` fills the place, and `complete` and `abort` empty it.
    ///
    /// The instance is first advanced to `now`. `new_run` is called at `start` and `restart`, and
    /// must give a number that this instance's id has never had; JavaScript needs it below 2⁵³.
    ///
    /// # Errors
    /// Fails if the command is rejected, which the sink hears as an event too.
    #[inline]
    pub fn apply(
        &self,
        place: &mut Option<Instance>,
        command: &Command,
        now: Instant,
        new_run: &mut dyn FnMut() -> u64,
        sink: &mut Sink<'_>,
    ) -> Result<(), Rejection> {
        let outcome = match place {
            Some(instance) if !matches!(command.action, Action::Schedule { .. }) => {
                self.carry_on(instance, command, now, new_run, sink)
            }
            _ => self.begin(place, command, now, new_run, sink),
        };
        match &outcome {
            Ok(()) if matches!(command.action, Action::Abort | Action::Complete) => *place = None,
            Ok(()) => {}
            Err(rejection) => report(rejection, place.as_ref(), command, now, sink),
        }
        outcome
    }

    /// Starts an instance, or an ad-hoc timer in the place of any earlier one.
    fn begin(
        &self,
        place: &mut Option<Instance>,
        command: &Command,
        now: Instant,
        new_run: &mut dyn FnMut() -> u64,
        sink: &mut Sink<'_>,
    ) -> Result<(), Rejection> {
        let id = command.instance.as_str();
        let missing = || Rejection::NoInstance { instance: id.into() };
        let (version, context, zone, when) = match &command.action {
            Action::Start { context, zone } if command.run.is_none() => {
                let version = self.version_to_start(command.workflow.as_deref())?;
                (version, context.as_ref().filter(|it| it.json() != "{}"), *zone, None)
            }
            Action::Schedule { when, context, zone } => {
                let cause = |error| Rejection::BadTime { cause: format!("`when`: {error}") };
                let schedule = Schedule::parse(when, None).map_err(|it| cause(it.to_string()))?;
                check_period(&schedule, &self.limits).map_err(cause)?;
                (adhoc::VERSIONS.first().ok_or_else(missing)?, context.as_ref(), *zone, Some(when))
            }
            _ => return Err(missing()),
        };
        context.iter().try_for_each(|context| context.check_limits(&self.limits))?;
        match place {
            Some(earlier) => self.carry_on(earlier, command, now, new_run, sink)?,
            None if command.run.is_some() => return Err(missing()),
            None => {}
        }
        let instance = place.insert(Instance::new(version.label.clone(), new_run()));
        instance.context = context.cloned();
        if zone.is_some() || when.is_some() {
            let status = instance.status_mut();
            (status.zone, status.when) = (zone, when.cloned());
        }
        let mut transition = Transition::new(version, &self.limits, id, instance, now, sink);
        transition.begin_run();
        transition.fire_due();
        Ok(())
    }

    #[inline]
    fn version_to_start(&self, workflow: Option<&str>) -> Result<&Version, Rejection> {
        let usual = self.workflows().filter(|version| version.workflow.has_instances());
        let version = match workflow {
            Some(name) => self.latest(name).filter(|version| !version.workflow.is_excluded()),
            None => usual.clone().next().filter(|_| usual.clone().nth(1).is_none()),
        };
        version.ok_or_else(|| Rejection::NoWorkflow {
            given: workflow.map(Into::into),
            deployed: usual.map(|version| version.workflow.name.to_string()).collect(),
        })
    }

    fn carry_on(
        &self,
        instance: &mut Instance,
        command: &Command,
        now: Instant,
        new_run: &mut dyn FnMut() -> u64,
        sink: &mut Sink<'_>,
    ) -> Result<(), Rejection> {
        let id = command.instance.as_str();
        if instance.holds_start_timers() {
            return Err(Rejection::NoInstance { instance: id.into() });
        }
        let version = self.catch_up(id, instance, now, sink)?;
        if let Some(given) = command.workflow.as_ref().filter(|&name| name != instance.workflow()) {
            let (workflow, given) = (instance.workflow().into(), given.clone());
            return Err(Rejection::WrongWorkflow { instance: id.into(), workflow, given });
        }
        match (&command.action, instance.when()) {
            (Action::Schedule { .. }, None) | (Action::Start { .. }, Some(_)) => {
                let workflow = instance.workflow().into();
                return Err(Rejection::IdTaken { instance: id.into(), workflow });
            }
            _ => {}
        }
        if let Some(given) = command.run.filter(|&run| run != instance.run) {
            return Err(Rejection::WrongRun { instance: id.into(), run: instance.run, given });
        }
        let mut transition = Transition::new(version, &self.limits, id, instance, now, sink);
        transition.perform(&command.action, &self.limits, new_run)?;
        transition.fire_due();
        Ok(())
    }

    /// Gives the version that the instance then has, which is the latest.
    fn catch_up(
        &self,
        id: &str,
        instance: &mut Instance,
        now: Instant,
        sink: &mut Sink<'_>,
    ) -> Result<&Version, Rejection> {
        let (name, number) = (instance.workflow(), instance.version());
        let versions: &[Version] = match self.workflows.get(name) {
            Some(versions) => versions,
            None if name == AD_HOC => &adhoc::VERSIONS,
            None => &[],
        };
        let (passed, later) = versions.split_at(versions.partition_point(|v| v.number() <= number));
        let mut current = passed.last().filter(|version| version.number() == number);
        let unknown = |instance: &Instance| Rejection::NoVersion {
            workflow: instance.workflow().into(),
            version: number,
        };
        if current.is_none() && number != 0 {
            return Err(unknown(instance));
        }
        for next in later {
            // A clock that has stepped back must not make anything fire early.
            let now = next.deployed_at.min(now);
            if let Some(version) = current {
                Transition::new(version, &self.limits, id, instance, now, sink).fire_due();
            }
            let mut transition = Transition::new(next, &self.limits, id, instance, now, sink);
            transition.migrate(current.map(|version| &*version.workflow));
            transition.fire_due();
            current = Some(next);
        }
        let version = current.ok_or_else(|| unknown(instance))?;
        Transition::new(version, &self.limits, id, instance, now, sink).fire_due();
        Ok(version)
    }
}

#[cold]
fn report(
    rejection: &Rejection,
    instance: Option<&Instance>,
    command: &Command,
    at: Instant,
    sink: &mut Sink<'_>,
) {
    let (activity, token) = match &command.action {
        Action::Enter { activity, token, .. }
        | Action::Leave { activity, token }
        | Action::Jump { from: activity, token, .. } => (Some(activity.as_str()), token.as_ref()),
        Action::Finish { token, .. } | Action::Reschedule { token, .. } => (None, token.as_ref()),
        _ => (None, None),
    };
    sink(&Event {
        at,
        workflow: instance.map(Instance::workflow).or(command.workflow.as_deref()),
        instance: Some(&command.instance),
        run: instance.map(Instance::run),
        kind: EventKind::Rejected { code: rejection.code(), reason: &rejection.to_string() },
        activity,
        token,
        context: None,
    });
}
