//! A simulation in words that explain themselves.

use foldhash::HashMap;
use serde::Serialize;

use super::captions::{Captions, title_of};
use super::simulation::Happening;
use crate::base::diagnostic::one_line;
use crate::base::string::Text;
use crate::base::time::{Instant, Zone};
use crate::runtime::{Action, Command, Due, Event, EventKind, OwnedEvent, Reason, Token};

/// Turns what happens into sentences, in local time.
#[derive(Debug)]
pub(crate) struct Narrator {
    zone: Zone,
    captions: Captions,
    /// The workflow of each live instance, and its zone if it has one of its own.
    instances: HashMap<Text, (Text, Option<Zone>)>,
    outset: Option<Instant>,
    /// The day and the offset of the last heading.
    day: Option<(i64, i64)>,
    /// Whether a command or a firing has been told, which the events that follow are about.
    has_cause: bool,
}

/// One line of a narration. Its texts hold what users wrote, unescaped.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct Sentence {
    /// `Mon 2027-03-01 (CET)`, if the day or the offset is new.
    pub heading: Option<String>,
    /// The time of day, unless this only follows from the sentence before.
    pub time: Option<String>,
    /// The instance, or else the workflow.
    pub subject: String,
    /// What happened.
    pub text: String,
    /// How much it matters.
    pub tone: Tone,
}

/// What kind of thing a [`Sentence`] tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tone {
    /// The host did something.
    Command,
    /// A timer fired.
    Firing,
    /// A timer was scheduled, moved or cancelled.
    Detail,
    /// A command was rejected, or an instance was halted against its will.
    Trouble,
}

impl Narrator {
    /// A narrator that gives times in this zone.
    pub fn new(zone: Zone) -> Self {
        let (captions, instances) = Default::default();
        Self { zone, captions, instances, outset: None, day: None, has_cause: false }
    }

    /// The sentence for a happening, if it is worth one.
    pub fn tell(&mut self, happening: Happening<'_>) -> Option<Sentence> {
        let title;
        let (at, subject, tone, text) = match happening {
            Happening::Settled(..) => {
                self.has_cause = false;
                return None;
            }
            Happening::Deploy(at, workflow) => {
                // What is deployed at the outset is where the story begins, not a part of it.
                if !self.captions.deploy(workflow) && *self.outset.get_or_insert(at) == at {
                    return None;
                }
                (at, workflow.name.as_str(), Tone::Command, "deploy a new version".to_owned())
            }
            Happening::Command(at, command) => {
                (at, command.instance.as_str(), Tone::Command, self.command(command, at))
            }
            Happening::Event(event) => {
                let (tone, text) = self.event(event);
                let workflow = event.workflow.filter(|_| event.instance.is_none());
                title = workflow.and_then(|name| Some(title_of(self.captions.workflow(name)?)));
                (event.at, event.instance.or(title.as_deref()).unwrap_or_default(), tone, text)
            }
        };
        let is_cause = matches!(tone, Tone::Command | Tone::Firing);
        let time = (is_cause || !self.has_cause).then(|| clock(self.zone, at));
        // A deploy touches many instances, so each of its events names its own.
        self.has_cause |= is_cause && !matches!(happening, Happening::Deploy(..));
        Some(Sentence { heading: self.heading(at), time, subject: subject.to_owned(), text, tone })
    }

    /// The sentence for an event of a stored history, which has no commands.
    #[cfg_attr(not(all(feature = "cli", feature = "server")), expect(dead_code))]
    pub fn retell(&mut self, event: &OwnedEvent) -> Sentence {
        let (tone, text) = event.lend(|event| self.event(event));
        let subject = event.instance.clone().unwrap_or_default();
        let time = Some(clock(self.zone, event.at));
        Sentence { heading: self.heading(event.at), time, subject, text, tone }
    }

    fn heading(&mut self, at: Instant) -> Option<String> {
        let wall = self.zone.wall(at);
        let day = Some((wall.day_number(), self.zone.offset(at)));
        (std::mem::replace(&mut self.day, day) != day).then(|| {
            let weekday = chrono::Datelike::weekday(&wall.date());
            format!("{weekday} {} ({})", wall.date(), self.zone.abbreviation(at))
        })
    }

    fn command(&mut self, command: &Command, at: Instant) -> String {
        let verb = command.action.name();
        if let Action::Start { .. } | Action::Schedule { .. } = command.action {
            let only = self.captions.workflows().find(|workflow| workflow.has_instances());
            let workflow = command.workflow.as_deref().or(only.map(|it| it.name.as_str()));
            let entry = self.instances.entry(command.instance.clone());
            entry.or_insert_with(|| (workflow.unwrap_or_default().into(), None));
        }
        if let Action::Start { zone, .. }
        | Action::Update { zone, .. }
        | Action::Schedule { zone, .. } = command.action
            && let Some((_, own)) = self.instances.get_mut(&command.instance)
        {
            *own = zone.or(*own);
        }
        let workflow = self.instances.get(&command.instance).map(|(workflow, _)| workflow.clone());
        let named = |id: &str, token: &Option<Token>| {
            with_token(&self.name(workflow.as_deref(), id), token.as_ref())
        };
        match &command.action {
            Action::Start { context, zone } | Action::Update { context, zone } => {
                let zone = zone.map(|zone| format!(" in {zone}")).unwrap_or_default();
                let patch = context.as_ref().filter(|_| verb == "update");
                let patch = patch.map(|patch| format!(" {}", one_line(patch.json(), 70)));
                format!("{verb}{}{zone}", patch.unwrap_or_default())
            }
            Action::Enter { activity: name, token, .. }
            | Action::Leave { activity: name, token }
            | Action::Finish { timer: name, token, .. } => {
                format!("{verb} {}", named(name, token))
            }
            Action::Jump { from, to, token, .. } => {
                format!("jump from {} to {}", named(from, &None), named(to, token))
            }
            Action::Reschedule { timer, token, due } => {
                let due = match due {
                    Due::Exact(due) => self.when(*due, at, None),
                    Due::Written(text) => text.to_string(),
                };
                format!("reschedule {} to {due}", named(timer, token))
            }
            Action::Schedule { when, zone, .. } => {
                format!("schedule {when}{}", zone.map(|it| format!(" in {it}")).unwrap_or_default())
            }
            Action::Fail { reason: Some(reason) } => format!("fail: {reason}"),
            Action::Abort | Action::Complete => {
                self.instances.remove(&command.instance);
                verb.to_owned()
            }
            _ => verb.to_owned(),
        }
    }

    /// A caption in quotes, or else the id.
    fn name(&self, workflow: Option<&str>, id: &str) -> String {
        let caption = workflow.and_then(|workflow| self.captions.get(workflow, id));
        caption.map_or_else(|| id.to_owned(), |caption| format!("\"{caption}\""))
    }

    fn event(&self, event: &Event<'_>) -> (Tone, String) {
        let name = with_token(
            &self.name(event.workflow, event.kind.timer().unwrap_or_default()),
            event.token,
        );
        let caption = |id| event.workflow.and_then(|workflow| self.captions.get(workflow, id));
        let when = |time| self.when(time, event.at, event.instance);
        let detail = match event.kind {
            EventKind::Fired { .. } => {
                return (Tone::Firing, format!("{name} {}", self.firing(event)));
            }
            EventKind::Failed { reason, .. } => {
                return (Tone::Trouble, format!("failed at {name}: {reason}"));
            }
            EventKind::Incompatible { reason, .. } => {
                return (Tone::Trouble, format!("incompatible: {reason}"));
            }
            EventKind::Rejected { reason, .. } => {
                return (Tone::Trouble, format!("rejected: {reason}"));
            }
            EventKind::Scheduled { due, .. } => format!("is due {}", when(due)),
            EventKind::Rescheduled { due, was, reason: Reason::Missed(halt), .. } => {
                format!("{} skipped: {halt}; it is now due {}", when(was), when(due))
            }
            EventKind::Rescheduled { due, reason, .. } => {
                format!("is now due {}: {reason}", when(due))
            }
            EventKind::Cancelled { reason, .. } => match reason {
                Reason::Until => format!("sleeps: {reason}"),
                Reason::ClockStopped => format!("stops its clock: {reason}"),
                Reason::Empty | Reason::NoSlot => format!("is not due: {reason}"),
                Reason::Left(id) if let Some(left) = caption(id) => {
                    format!("is cancelled: \"{left}\" was left")
                }
                Reason::Interrupted(id) if let Some(timer) = caption(id) => {
                    format!("is cancelled: \"{timer}\" interrupted it")
                }
                _ => format!("is cancelled: {reason}"),
            },
        };
        (Tone::Detail, format!("{name} {detail}"))
    }

    /// `fires (2 of 3), aborting the flow of occurrence 1`.
    fn firing(&self, event: &Event<'_>) -> String {
        let EventKind::Fired { timer, occurrence, due, aborts_activities, aborts_occurrence } =
            event.kind
        else {
            return String::new();
        };
        let timer = event.workflow.and_then(|name| self.captions.workflow(name)?.timer(timer));
        let mut text = match timer.and_then(|timer| timer.repeat.as_ref()).map(|repeat| repeat.max)
        {
            Some(Some(max)) => format!("fires ({occurrence} of {max})"),
            None if occurrence == 1 => "fires".to_owned(),
            _ => format!("fires (occurrence {occurrence})"),
        };
        if due != event.at {
            text += &format!(", late: it was due {}", self.when(due, event.at, event.instance));
        }
        if !aborts_activities.is_empty() {
            let names: Vec<_> =
                aborts_activities.iter().map(|id| self.name(event.workflow, id)).collect();
            text += &format!(", aborting {}", names.join(", "));
        }
        if let Some(earlier) = aborts_occurrence {
            text += &format!(", aborting the flow of occurrence {earlier}");
        }
        text
    }

    /// `at 10:00` on the day of `now` and `on Tue 2027-03-02 at 10:00` on another, with the
    /// instance's own time of day where that differs.
    fn when(&self, time: Instant, now: Instant, instance: Option<&str>) -> String {
        let (zone, wall) = (self.zone, self.zone.wall(time));
        let mut text = format!("at {}", clock(zone, time));
        if wall.day_number() != zone.wall(now).day_number() {
            text = format!("on {} {} {text}", chrono::Datelike::weekday(&wall.date()), wall.date());
        }
        if zone.offset(time) != zone.offset(now) {
            text += &format!(" {}", zone.abbreviation(time));
        }
        let own = instance.and_then(|id| self.instances.get(id)?.1);
        if let Some(own) = own.filter(|own| own.offset(time) != zone.offset(time)) {
            text += &format!(" ({} {})", clock(own, time), own.abbreviation(time));
        }
        text
    }
}

/// `10:00`, with seconds only where there are some.
pub(super) fn clock(zone: Zone, at: Instant) -> String {
    match zone.wall(at).clock() {
        [hour, minute, 0, 0] => format!("{hour:02}:{minute:02}"),
        [hour, minute, second, 0] => format!("{hour:02}:{minute:02}:{second:02}"),
        [hour, minute, second, milli] => format!("{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}

pub(super) fn with_token(name: &str, token: Option<&Token>) -> String {
    token.map_or_else(|| name.to_owned(), |token| format!("{name} [{token}]"))
}
