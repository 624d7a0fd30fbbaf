//! `duetime timers`.

use std::io::Write;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::client::Client;
use super::output::{Exit, Out, Outcome, counted, printable};
use super::serve::DEFAULT_ADDRESS;
use super::story::Story;
use crate::runtime::simulate::Narrator;
use crate::runtime::{OwnedEvent, Phase, State, Token};
use crate::{Instant, Zone};

/// The longest page that a server gives.
const PAGE: usize = 1_000;

/// List a running server's pending and overdue timers, or tell one instance's story
#[derive(clap::Args)]
#[command(after_help = "\
DUETIME_TOKEN is sent if it is set.

Examples:
  duetime timers --overdue
  duetime timers claim-17
  duetime timers --workflow Expenses --due-before 2027-04-01 --zone Europe/Amsterdam")]
pub(super) struct Args {
    /// An instance's id, to show its latest events and its timers
    #[arg(conflicts_with_all = ["workflow", "due_before", "overdue", "count"])]
    instance: Option<String>,
    /// The server's address
    #[arg(long, value_name = "URL", default_value = DEFAULT_ADDRESS, env = "DUETIME_SERVER")]
    #[arg(aliases = ["url", "listen"], hide_env_values = true)]
    server: String,
    /// Only the timers of this workflow
    #[arg(long, value_name = "NAME")]
    workflow: Option<String>,
    /// Only those that are due before this time
    #[arg(long, value_name = "TIME")]
    due_before: Option<String>,
    /// Only those whose time has passed, and how many events wait for a worker
    #[arg(long, conflicts_with = "due_before")]
    overdue: bool,
    /// How many to list at most, from the instances that are due first
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: usize,
    /// The time zone in which times are shown and read [default: the instance's own, or else UTC]
    #[arg(long)]
    zone: Option<Zone>,
    /// Print a JSON object for each timer, or for the instance
    #[arg(long)]
    json: bool,
}

#[derive(Deserialize)]
struct ListedTimers {
    timers: Vec<Box<RawValue>>,
    next: Option<String>,
}

#[derive(Deserialize)]
struct ListedTimer {
    due: Instant,
    overdue: bool,
    workflow: String,
    instance: Option<String>,
    state: State,
    timer: String,
    occurrence: u64,
    activity: Option<String>,
    token: Option<Token>,
}

#[derive(Deserialize)]
struct ShownInstance {
    workflow: String,
    state: State,
    reason: Option<String>,
    zone: Option<Zone>,
    timers: Vec<ShownTimer>,
    #[serde(default)]
    history: Vec<OwnedEvent>,
}

#[derive(Deserialize)]
struct ShownTimer {
    timer: String,
    phase: Phase,
    due: Option<Instant>,
    occurrence: u64,
    activity: Option<String>,
    token: Option<Token>,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let client = Client::new(&args.server)?;
    if let Some(id) = &args.instance {
        return tell(id, &client, args, out);
    }
    let (mut timers, has_more) = fetch(&client, args)?;
    timers.sort_by_key(|(timer, _)| timer.due);
    if args.json {
        return timers.iter().try_for_each(|(_, json)| out.json(json));
    }
    let rows: Vec<_> = timers.into_iter().map(|(timer, _)| row(timer, args.zone())).collect();
    if rows.is_empty() && !has_more {
        writeln!(out, "no timers")?;
    } else {
        let header = ["due", "workflow", "instance", "timer", "occurrence", "activity", "status"];
        out.table(&header, &rows)?;
    }
    if has_more {
        writeln!(out, "… and more; raise `--count` to see them")?;
    }
    if args.overdue { mention_events(&client, out) } else { Ok(()) }
}

impl Args {
    fn zone(&self) -> Zone {
        self.zone.unwrap_or_default()
    }
}

fn row(timer: ListedTimer, zone: Zone) -> Vec<String> {
    let ListedTimer { due, workflow, instance, timer: name, occurrence, .. } = timer;
    let status = match (if timer.overdue { "overdue" } else { "pending" }, timer.state) {
        (status, State::Running) => status.to_owned(),
        (status, halt) => format!("{status}, {halt}"),
    };
    let (instance, activity) = (instance.unwrap_or_default(), visit(timer.activity, timer.token));
    vec![zone.show(due), workflow, instance, name, occurrence.to_string(), activity, status]
}

fn visit(activity: Option<String>, token: Option<Token>) -> String {
    activity.unwrap_or_default() + &token.map(|token| format!(" ({token})")).unwrap_or_default()
}

/// Each timer, also as the server wrote it.
type Timers = Vec<(ListedTimer, Box<RawValue>)>;

/// The timers, and whether there are more.
fn fetch(client: &Client, args: &Args) -> Outcome<(Timers, bool)> {
    let before = args.due_before.as_deref().map(|text| args.zone().parse_moment(text)).transpose();
    let before = before.map_err(|cause| Exit::Input(format!("--due-before: {cause}")))?;
    let (mut timers, mut after) = (Timers::new(), Some(String::new()));
    while let Some(cursor) = after.take_if(|_| timers.len() < args.count) {
        // What is overdue goes by the server's clock, which may stand still.
        let limit = if args.overdue { PAGE } else { PAGE.min(args.count - timers.len()) };
        let query = [
            ("workflow", args.workflow.clone().unwrap_or_default()),
            ("due_before", before.map(|time| time.to_string()).unwrap_or_default()),
            ("limit", limit.to_string()),
            ("after", cursor),
        ];
        let page: ListedTimers = client.read(&client.get("timers", &query)?)?;
        let (known, is_empty) = (timers.len(), page.timers.is_empty());
        for json in page.timers {
            let timer: ListedTimer = client.read(json.get())?;
            timers.extend((timer.overdue || !args.overdue).then_some((timer, json)));
        }
        after = page.next.filter(|_| is_empty || timers.len() > known);
    }
    let has_more = after.is_some() || timers.len() > args.count;
    timers.truncate(args.count);
    Ok((timers, has_more))
}

/// A timer that has fired is no longer overdue, though nobody may have acted on it.
fn mention_events(client: &Client, out: &mut Out) -> Outcome {
    let metrics = client.get("metrics", &[])?;
    let metric = |name: &str| {
        let value = metrics.lines().find_map(|line| line.strip_prefix(name)?.trim().parse().ok());
        value.unwrap_or(0.0_f64) as usize
    };
    if let waiting @ 1.. = metric("duetime_unacknowledged_events") {
        let age = match metric("duetime_oldest_event_age_seconds") {
            seconds @ ..120 => counted(seconds, "second"),
            seconds @ ..7_200 => counted(seconds / 60, "minute"),
            seconds => counted(seconds / 3_600, "hour"),
        };
        writeln!(out, "{} waiting for a worker, the oldest for {age}", counted(waiting, "event"))?;
    }
    if let dead @ 1.. = metric("duetime_dead_events") {
        writeln!(out, "{}; `GET /events?dead=true` has the errors", counted(dead, "dead event"))?;
    }
    Ok(())
}

fn tell(id: &str, client: &Client, args: &Args, out: &mut Out) -> Outcome {
    let escaped = percent_encoding::utf8_percent_encode(id, percent_encoding::NON_ALPHANUMERIC);
    let json = client.get(&format!("instances/{escaped}"), &[])?;
    let ShownInstance { workflow, state, reason, zone, timers, history } = client.read(&json)?;
    if args.json {
        return Ok(writeln!(out, "{}", json.trim_end())?);
    }
    let zone = args.zone.or(zone).unwrap_or_default();
    let (mut narrator, mut story) = (Narrator::new(zone), Story::default());
    for event in &history {
        story.say(&narrator.retell(event), out)?;
    }
    let gap = if history.is_empty() { "" } else { "\n" };
    let reason = reason.map(|reason| format!(": {reason}")).unwrap_or_default();
    writeln!(out, "{gap}{}", printable(&format!("{id} of {workflow} is {state}{reason}")))?;
    let rows = timers.into_iter().map(|timer| {
        let due = match (timer.due, timer.phase) {
            (Some(due), _) => zone.show(due),
            (None, phase) => format!("{phase:?}").to_lowercase(),
        };
        vec![due, timer.timer, timer.occurrence.to_string(), visit(timer.activity, timer.token)]
    });
    match &rows.collect::<Vec<_>>()[..] {
        [] => Ok(writeln!(out, "no timers")?),
        rows => out.table(&["due", "timer", "occurrence", "activity"], rows),
    }
}
