//! A runtime on a virtual clock.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::base::diagnostic::{hint, quoted};
use crate::base::json::Members;
use crate::base::limits::Limits;
use crate::base::time::{Instant, Zone};
use crate::import::{Document, Loader};
use crate::runtime::{
    Action, BadCommand, Command, Event, Order, Request, Runtime, Sink, Variables,
};
use crate::timer::Workflow;

/// The command that cancels a workflow's `start` timers.
pub(super) const DISABLE: &str = "disable";

/// The command and the keys that a scenario refuses.
pub(super) const SERVER_ONLY: [&str; 3] = ["undeploy", "files", "dry_run"];

/// A [`Runtime`] whose clock jumps from each due time or command to the next.
#[derive(Debug)]
pub struct Simulation {
    runtime: Runtime,
    /// Deployed at the time of the first command.
    pub(super) undeployed: Vec<Workflow>,
    zone: Zone,
    overrides_zone: bool,
    now: Option<Instant>,
    /// For new instances whose `start` gives none.
    pub(crate) context: Option<Variables>,
}

/// One thing that an observer of a [`Simulation`] sees.
#[derive(Clone, Copy, Debug)]
pub enum Happening<'a> {
    /// A version of a workflow is about to be deployed.
    Deploy(Instant, &'a Arc<Workflow>),
    /// A command is about to be handled.
    Command(Instant, &'a Command),
    /// The runtime gave an event.
    Event(&'a Event<'a>),
    /// A command, or all that was due at one moment, has been handled.
    Settled(Instant, &'a Runtime),
}

/// Sees all that happens, and may stop the simulation, as when nobody reads its output any more.
pub type Observer<'o> = dyn FnMut(Happening<'_>) -> ControlFlow<()> + 'o;

/// What a scenario's `deploy` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source<'a> {
    /// A file, by its path from the scenario.
    File(&'a str),
    /// The text of a timer file or BPMN.
    Text(&'a str),
}

impl<'a> Source<'a> {
    /// Its name in messages, and its document. `loader` is that of the scenario.
    pub(crate) fn load(self, loader: &Loader<'_>) -> Result<(&'a str, Document), String> {
        let unreadable = |name, cause| format!("cannot read {}: {cause}", quoted(name));
        Ok(match self {
            Self::Text(text) => ("source", loader.clone().format(None).text(text)),
            Self::File(name) => (name, loader.named(name).map_err(|it| unreadable(name, it))?),
        })
    }

    pub(crate) fn compile(self, loader: &Loader<'_>) -> Result<Vec<Workflow>, String> {
        let (name, document) = self.load(loader)?;
        document.into_workflows().map_err(|report| format!("{name}:{report}"))
    }
}

/// Compiles what a `deploy` names, or says why it cannot.
pub type CompileFn<'c> = dyn FnMut(Source<'_>) -> Result<Vec<Workflow>, String> + 'c;

/// Why a line of a scenario was not played to its end.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PlayError {
    /// The line has an error, and changed nothing.
    #[error("{0}")]
    BadLine(String),
    /// The observer asked for it.
    #[error("the simulation was stopped")]
    Observer,
}

pub(crate) fn is_comment(line: &str) -> bool {
    line.starts_with('#') || line.starts_with("//")
}

fn bad_line(cause: impl ToString) -> PlayError {
    PlayError::BadLine(cause.to_string())
}

/// Where a whole file has the wrong shape, that is the cause to name.
fn unreadable(line: &str, error: &BadCommand) -> PlayError {
    if line.starts_with('[') || line == "{" {
        bad_line("a scenario has one whole command on each line, with no brackets around them")
    } else if line.contains("\r{") {
        bad_line("the lines end in a carriage return alone; save the file with LF or CRLF")
    } else {
        bad_line(error)
    }
}

impl Simulation {
    /// A simulation of these workflows. `zone` replaces the zone that they name themselves.
    pub fn new(workflows: Vec<Workflow>, zone: Option<Zone>, limits: Limits) -> Self {
        Self {
            runtime: Runtime::with_limits(limits),
            zone: zone.or(workflows.iter().find_map(|workflow| workflow.zone)).unwrap_or_default(),
            overrides_zone: zone.is_some(),
            undeployed: workflows,
            now: None,
            context: None,
        }
    }

    /// The zone in which a time without an offset is read, and in which times are best shown.
    pub fn zone(&self) -> Zone {
        self.zone
    }

    /// The runtime as the commands so far have left it.
    pub fn runtime(&self) -> &Runtime {
        &self.runtime
    }

    /// Plays one line of a scenario: moves the clock to its `at`, and handles its command. A line
    /// that begins with `#` or `//` is a comment.
    ///
    /// # Errors
    /// Fails for a line that is no command or goes back in time. A rejected command is an event.
    pub fn play(
        &mut self,
        line: &str,
        compile: &mut CompileFn<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<(), PlayError> {
        if is_comment(line) {
            return Ok(());
        }
        let (mut request, disabled) = match Request::parse(line, self.runtime.machine().limits()) {
            Ok(request) => (request, None),
            Err(error) => self.read_disable(line).ok_or_else(|| unreadable(line, &error))??,
        };
        let at = self.time_of(&request)?;
        if let (Order::Command(command), Some(default)) = (&mut request.order, &self.context)
            && let Action::Start { context: context @ None, .. } = &mut command.action
            && self.runtime.instance(&command.instance).is_none()
        {
            *context = Some(default.clone());
        }
        let deployed = match &request.order {
            Order::DeployFile(path) => compile(Source::File(path)).map_err(PlayError::BadLine)?,
            Order::DeploySource(text) => compile(Source::Text(text)).map_err(PlayError::BadLine)?,
            Order::DeployWith { .. } | Order::Undeploy(_) => {
                return Err(bad_line("`undeploy`, `files` and `dry_run` are for a server"));
            }
            _ => Vec::new(),
        };
        self.advance(at, observer)?;
        self.deploy(deployed, at, observer)?;
        match &request.order {
            Order::Command(command) => self.apply(command, at, observer),
            _ => self.step(at, None, observer, |runtime, sink| {
                if let Some(workflow) = &disabled {
                    runtime.disable_start_timers(workflow, at, sink);
                }
            }),
        }
    }

    /// `disable`, which only scenarios know, as an `advance` and the workflow's name.
    fn read_disable(&self, line: &str) -> Option<Result<(Request, Option<String>), PlayError>> {
        let members = Members::parse(line, "a command").ok()?;
        let text = |key| members.text::<String>(key).ok().flatten();
        text("do").filter(|verb| verb.trim().eq_ignore_ascii_case(DISABLE))?;
        let deployed = self.runtime.machine().workflows().map(|version| &**version.workflow());
        let names = deployed.chain(&self.undeployed).map(|workflow| workflow.name.as_str());
        let request = Request { id: None, at: text("at").map(Into::into), order: Order::Advance };
        Some(match text("workflow") {
            Some(name) if names.clone().any(|known| known == name) => Ok((request, Some(name))),
            Some(name) => Err(bad_line(format!(
                "there is no workflow {}; {}",
                quoted(&name),
                hint(&name, names)
            ))),
            None => Err(bad_line("`disable` needs the key `workflow`")),
        })
    }

    fn time_of(&self, request: &Request) -> Result<Instant, PlayError> {
        let missing = r#"a command in a scenario needs a time, as in `"at": "2027-03-01T09:00"`"#;
        let text = request.at.as_ref().ok_or_else(|| bad_line(missing))?;
        let at =
            self.zone.parse_moment(text).map_err(|error| bad_line(format!("`at`: {error}")))?;
        match self.now.filter(|&now| at < now) {
            None => Ok(at),
            Some(now) => {
                let [now, at] = [now, at].map(|time| self.zone.show(time));
                Err(bad_line(format!("`at` goes back from {now} to {at}; put the lines in order")))
            }
        }
    }

    /// Moves the clock to `end`, stopping at each due time on the way.
    pub(super) fn advance(
        &mut self,
        end: Instant,
        observer: &mut Observer<'_>,
    ) -> Result<(), PlayError> {
        let first = std::mem::take(&mut self.undeployed);
        self.deploy(first, end, observer)?;
        while let Some(due) = self.runtime.next_deadline().filter(|&due| due <= end) {
            self.step(due, None, observer, |runtime, sink| runtime.advance(due, sink))?;
        }
        Ok(())
    }

    fn deploy(
        &mut self,
        workflows: Vec<Workflow>,
        at: Instant,
        observer: &mut Observer<'_>,
    ) -> Result<(), PlayError> {
        for workflow in workflows {
            let workflow = Arc::new(self.zoned(workflow));
            self.step(at, Some(Happening::Deploy(at, &workflow)), observer, |runtime, sink| {
                runtime.deploy(workflow.clone(), at, sink);
            })?;
        }
        Ok(())
    }

    pub(super) fn zoned(&self, mut workflow: Workflow) -> Workflow {
        // Mendix runs a scheduled event in its own zone, whoever looks on.
        if self.overrides_zone && !(workflow.is_scheduled_event && workflow.zone.is_some()) {
            workflow.zone = Some(self.zone);
        }
        workflow
    }

    fn apply(
        &mut self,
        command: &Command,
        at: Instant,
        observer: &mut Observer<'_>,
    ) -> Result<(), PlayError> {
        // The observer hears of a rejection as an event.
        self.step(at, Some(Happening::Command(at, command)), observer, |runtime, sink| {
            _ = runtime.apply(command, at, sink);
        })
    }

    fn step(
        &mut self,
        at: Instant,
        cause: Option<Happening<'_>>,
        observer: &mut Observer<'_>,
        act: impl FnOnce(&mut Runtime, &mut Sink<'_>),
    ) -> Result<(), PlayError> {
        self.now = Some(at);
        let mut goes_on = cause.is_none_or(|cause| observer(cause).is_continue());
        act(&mut self.runtime, &mut |event| {
            goes_on = goes_on && observer(Happening::Event(event)).is_continue();
        });
        if goes_on && observer(Happening::Settled(at, &self.runtime)).is_continue() {
            return Ok(());
        }
        Err(PlayError::Observer)
    }
}
