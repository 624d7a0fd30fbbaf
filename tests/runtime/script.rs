//! Scenarios in a few words a line, played on the in-memory runtime.
//!
//! A line is `TIME VERB [ACTIVITY | key=value]… [{context}]`, for the instance `a` unless it names
//! another. `TIME` is `09:00` on Monday 1 March 2027, or `03-05T09:00`, in the workflow's zone.
//! `deploy N` deploys the Nth file from 0. A time with `!` after it is reached in one leap, as after
//! downtime, and may lie in the past.

use duetime::import::Loader;
use duetime::runtime::{Command, Event, EventKind, OwnedEvent, Runtime};
use duetime::timer::Workflow;
use duetime::{Engine, Instant, Zone};
use serde_json::{Value, json};

/// A workflow from BPMN, or from a timer file without its first line.
pub fn workflow(text: &str) -> Workflow {
    let file =
        if text.starts_with('<') { text.to_owned() } else { format!("workflow = 'W'\n{text}") };
    Loader::new(&Engine::default()).text(&file).into_workflows().unwrap().remove(0)
}

pub struct Played {
    pub runtime: Runtime,
    pub events: Vec<Value>,
    /// A line for each event but `scheduled`, `rescheduled` and `cancelled`.
    pub told: Vec<String>,
}

pub fn play(files: &[&str], script: &str) -> Played {
    let zone = workflow(files[0]).zone.unwrap_or_default();
    let (mut runtime, mut events, mut told) = (Runtime::new(), Vec::new(), Vec::new());
    let mut sink = |event: &Event<'_>| {
        let owned = OwnedEvent::from(event);
        assert_eq!(serde_json::to_string(&owned).unwrap(), serde_json::to_string(event).unwrap());
        assert_eq!(serde_json::from_value::<OwnedEvent>(json!(event)).unwrap(), owned);
        events.push(json!(event));
        told.extend(tell(event, zone));
    };
    let lines = script.split(['\n', ';']).map(str::trim).filter(|line| !line.is_empty());
    for (index, line) in lines.enumerate() {
        let (time, command) = line.split_once(' ').unwrap_or((line, ""));
        let day = if time.contains('T') { "" } else { "03-01T" };
        let now = zone.parse_moment(&format!("2027-{day}{}", time.trim_end_matches('!'))).unwrap();
        if index == 0 {
            runtime.deploy(workflow(files[0]), now, &mut sink);
        }
        while let Some(due) =
            runtime.next_deadline().filter(|&due| due <= now && !time.ends_with('!'))
        {
            runtime.advance(due, &mut sink);
        }
        match command.strip_prefix("deploy ") {
            Some(number) => {
                _ = runtime.deploy(
                    workflow(files[number.parse::<usize>().unwrap()]),
                    now,
                    &mut sink,
                )
            }
            None if command.is_empty() => runtime.advance(now, &mut sink),
            None => _ = runtime.apply(&read(command), now, &mut sink),
        }
    }
    Played { runtime, events, told }
}

/// Asserts all that the host is told.
#[track_caller]
pub fn check(files: &[&str], script: &str, want: &[&str]) -> Played {
    let played = play(files, script);
    assert_eq!(played.told, want);
    played
}

/// Every command of every script must also survive serde.
fn read(command: &str) -> Command {
    let command = to_json(command).parse().unwrap();
    assert_eq!(serde_json::from_value::<Command>(json!(command)).unwrap(), command);
    command
}

pub fn to_json(command: &str) -> String {
    let (words, context) = command.split_at(command.find('{').unwrap_or(command.len()));
    let mut words = words.split_whitespace();
    let mut command = json!({"do": words.next(), "instance": "a"});
    for word in words {
        let (key, value) = word.split_once('=').unwrap_or(("activity", word));
        command[key] = value.parse::<u64>().map_or_else(|_| json!(value), |number| json!(number));
    }
    if !context.is_empty() {
        command["context"] = serde_json::from_str(context).unwrap();
    }
    command.to_string()
}

fn tell(event: &Event<'_>, zone: Zone) -> Option<String> {
    let time = |at: Instant| zone.wall(at).to_string().replace("2027-", "").replace("03-01 ", "");
    let what = match event.kind {
        EventKind::Fired { timer, occurrence, due, aborts_activities, aborts_occurrence } => {
            let mut text = format!("{timer} {occurrence}");
            text.extend(event.token.map(|token| format!(" [{token}]")));
            text.extend((due != event.at).then(|| format!(" due {}", time(due))));
            text.extend(aborts_occurrence.map(|earlier| format!(" aborts {earlier}")));
            text.extend(aborts_activities.iter().map(|name| format!(" aborts {name}")));
            text
        }
        EventKind::Failed { timer, .. } => format!("{timer} failed"),
        EventKind::Incompatible { timer, .. } => format!("{timer} incompatible"),
        EventKind::Rejected { reason, .. } => format!("rejected: {reason}"),
        _ => return None,
    };
    Some(format!("{} {what}", time(event.at)))
}
