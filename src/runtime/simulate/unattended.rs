//! What if nobody acts? Writes the scenario in which an instance waits at each place.

use foldhash::{HashMap, HashSet};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::captions::{captions_of, title_of};
use super::codes::MISSING_VARIABLE;
use super::reads::reads;
use super::simulation::{DISABLE, Simulation};
use super::words::words;
use crate::base::diagnostic::{Diagnostic, listed, quoted};
use crate::base::time::{Instant, Zone};
use crate::import::Document;
use crate::runtime::{Action, Command, Event, EventKind, Runtime, Variables};
use crate::timer::schedule::Schedule;
use crate::timer::{Timer, Trigger, Workflow};

/// An endless timer has made its point after so many firings.
const A_FEW: u64 = 3;
/// A timer that fires often holds up one that is far off for no more firings than this.
const MOST_FIRINGS: u64 = 100;

/// A workflow, and an instance of it. `None` stands for its `start` timers.
type TimerOwner = (String, Option<String>);

impl Simulation {
    /// The scenario in which nobody acts from `now` on, as JSON Lines.
    pub(crate) fn unattended(&self, now: Instant) -> String {
        let context = self.context.clone().filter(|context| context.json() != "{}");
        let limits = self.runtime().machine().limits();
        let commands = entries(&self.undeployed, context.as_ref(), limits.name_bytes);
        let mut scenario = ScenarioText { zone: self.zone(), text: String::new() };
        scenario.text +=
            "# Nobody acts. An instance waits at each place, until its timers are done\n";
        scenario.text += "# or an endless one has fired a few times.\n";
        commands.iter().for_each(|command| scenario.add(now, command));
        if commands.is_empty() {
            scenario.add(now, &serde_json::json!({"do": "advance"}));
        }

        let mut trial = TrialRun::default();
        let mut runtime = Runtime::with_limits(*limits);
        for workflow in &self.undeployed {
            runtime.deploy(self.zoned(workflow.clone()), now, |event| trial.note(event));
        }
        for command in &commands {
            _ = runtime.apply(command, now, |event| trial.note(event));
        }
        let (mut end, mut stops) = (now, Vec::new());
        while let Some(due) = runtime.next_deadline() {
            end = due;
            runtime.advance(due, |event| trial.note(event));
            for owner in std::mem::take(&mut trial.just_fired) {
                let Some(next) = trial.cut_off(&owner, &runtime, context.as_ref()) else {
                    continue;
                };
                match &owner {
                    (_, Some(id)) => {
                        _ = runtime.apply(&Command::new(id, Action::Abort), due, |_| {})
                    }
                    (workflow, None) => runtime.disable_start_timers(workflow, due, &mut |_| {}),
                }
                stops.push((due, owner, next));
            }
        }
        // What would not fire again before the end needs no stopping.
        for (at, owner, _) in stops.into_iter().filter(|&(.., next)| next <= end) {
            match owner {
                (_, Some(id)) => scenario.add(at, &Command::new(id, Action::Abort)),
                (name, None) => {
                    scenario.add(at, &serde_json::json!({"do": DISABLE, "workflow": name}))
                }
            }
        }
        scenario.add(end, &serde_json::json!({"do": "advance"}));
        scenario.text
    }
}

/// Starts an instance for each activity that has timers, and takes it there.
fn entries(workflows: &[Workflow], context: Option<&Variables>, most_bytes: usize) -> Vec<Command> {
    let (mut commands, mut ids) = (Vec::new(), HashMap::<String, usize>::default());
    for workflow in workflows {
        let hosts = workflow.timers().iter().filter_map(Timer::activity);
        let mut places: IndexSet<_> = hosts.map(Some).collect();
        if places.is_empty() && !workflow.armed_on_start().is_empty() {
            places.insert(None);
        }
        let captions = captions_of(workflow);
        for place in places {
            let caption = place.map(|id| captions.get(id).map_or(id, String::as_str).to_owned());
            let mut id = caption.unwrap_or_else(|| title_of(workflow));
            id.truncate(id.floor_char_boundary(most_bytes.saturating_sub(12).min(60)));
            // Two workflows may have activities of the same name.
            while let uses @ 2.. = *ids.entry(id.clone()).and_modify(|it| *it += 1).or_insert(1) {
                id += &format!(" #{uses}");
            }
            let mut start = context
                .map_or_else(|| Command::start(&id), |it| Command::start_with(&id, it.clone()));
            if workflows.len() > 1 {
                start = start.of_workflow(&workflow.name);
            }
            commands.push(start);
            let way =
                place.into_iter().flat_map(|it| [it].into_iter().chain(workflow.steps.around(it)));
            let way: Vec<_> = way.collect();
            commands.extend(way.into_iter().rev().map(|activity| Command::enter(&id, activity)));
        }
    }
    commands
}

struct ScenarioText {
    zone: Zone,
    text: String,
}

impl ScenarioText {
    fn add(&mut self, at: Instant, command: &impl Serialize) {
        let local = self.zone.wall(at).to_string().replace(' ', "T");
        let at =
            if self.zone.parse_moment(&local).ok() == Some(at) { local } else { at.to_string() };
        let json = serde_json::to_string(command).unwrap_or_default();
        self.text += &format!("{{\"at\":\"{at}\",{}\n", json.trim_start_matches('{'));
    }
}

/// Follows a first playing, to see when each instance has shown enough.
#[derive(Default)]
struct TrialRun {
    /// For each timer, how often it has fired and when it is due.
    timers: HashMap<TimerOwner, IndexMap<String, (u64, Option<Instant>)>>,
    just_fired: IndexSet<TimerOwner>,
}

impl TrialRun {
    fn note(&mut self, event: &Event<'_>) {
        let Some((workflow, timer)) = event.workflow.zip(event.kind.timer()) else { return };
        let owner = (workflow.to_owned(), event.instance.map(str::to_owned));
        let timers = self.timers.entry(owner.clone()).or_default();
        let (firings, next) = timers.entry(timer.to_owned()).or_default();
        *next = match event.kind {
            EventKind::Scheduled { due, .. } | EventKind::Rescheduled { due, .. } => Some(due),
            _ => None,
        };
        if let EventKind::Fired { .. } = event.kind {
            *firings += 1;
            self.just_fired.insert(owner);
        }
    }

    /// If it has shown enough and would go on, when it would next fire.
    fn cut_off(
        &self,
        owner: &TimerOwner,
        runtime: &Runtime,
        context: Option<&Variables>,
    ) -> Option<Instant> {
        let workflow = runtime.machine().latest(&owner.0)?.workflow();
        let mut pending = self.timers.get(owner)?.iter().filter(|(_, (_, due))| due.is_some());
        let next = pending.clone().filter_map(|(_, (_, due))| *due).min();
        let is_too_long = pending.clone().any(|(_, (firings, _))| *firings >= MOST_FIRINGS);
        let is_done = pending.all(|(name, (firings, _))| {
            *firings >= A_FEW && workflow.timer(name).is_some_and(|it| is_endless(it, context))
        });
        next.filter(|_| is_too_long || is_done)
    }
}

fn is_endless(timer: &Timer, context: Option<&Variables>) -> bool {
    let schedule = match &timer.trigger {
        Trigger::Schedule(schedule) => Some(schedule.clone()),
        Trigger::Template(it) => it
            .resolve(&[context.map_or("{}", Variables::json)], Instant(0), Zone::UTC)
            .ok()
            .flatten(),
        Trigger::At(_) => None,
    };
    match schedule {
        Some(Schedule::Cycle(series)) => series.is_endless(),
        _ => timer.repeat.as_ref().is_some_and(|repeat| repeat.max.is_none()),
    }
}

/// A warning at each timer that reads what the context lacks.
pub(crate) fn missing_variables(
    document: &Document,
    context: Option<&Variables>,
) -> Vec<Diagnostic> {
    let keys = words(context.map_or("{}", Variables::json)).filter(|word| word.is_key);
    let given: HashSet<_> =
        keys.map(|key| [&key.path[..], &[key.raw]].concat().join("/")).collect();
    let mut found = Vec::new();
    for (definition, workflow) in document.definitions.iter().zip(&document.workflows) {
        for stated in &definition.timers {
            let reads = workflow.timer(stated.name.as_str()).into_iter().flat_map(reads);
            // A Mendix task's due date comes from the task's own expression.
            let has_task =
                workflow.model.iter().any(|it| it.parent_tasks.contains_key(stated.name.as_str()));
            let missing: IndexSet<_> = reads
                .filter(|ways| ways.iter().all(|path| !given.contains(&path.join("/"))))
                .filter_map(|ways| Some(ways.first()?.join("/")))
                .filter(|path| !(has_task && path == "ParentTask/DueDate"))
                .map(|path| if path.starts_with('@') { path } else { format!("${path}") })
                .collect();
            if !missing.is_empty() {
                let (name, missing) = (quoted(stated.name.as_str()), listed(missing.iter()));
                let message = format!("{name} reads {missing}, which the context lacks");
                let help = "give a context; what is missing counts as `empty`";
                found.push(Diagnostic::new(&MISSING_VARIABLE, stated.name.span(), message, help));
            }
        }
    }
    found
}
