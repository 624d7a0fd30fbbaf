//! `duetime timers`.

use std::io::Write;
use std::time::Duration;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::output::{Failure, Out, Outcome};
use super::serve::{DEFAULT_ADDRESS, TOKEN_VARIABLE};
use crate::runtime::{State, Token};
use crate::{Instant, Zone};

/// The longest page that a server gives.
const PAGE: usize = 1_000;

/// List a running server's pending and overdue timers
#[derive(clap::Args)]
#[command(after_help = "\
DUETIME_TOKEN is sent if it is set.

Examples:
  duetime timers --overdue
  duetime timers --workflow Expenses --due-before 2027-04-01 --zone Europe/Amsterdam")]
pub(super) struct Args {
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
    /// Only those whose time has passed
    #[arg(long, conflicts_with = "due_before")]
    overdue: bool,
    /// How many to list at most, from the instances that are due first
    #[arg(long, value_name = "N", default_value_t = 100)]
    count: usize,
    /// The time zone in which times are shown and read
    #[arg(long, default_value = "UTC")]
    zone: Zone,
    /// Print a JSON object for each timer
    #[arg(long)]
    json: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    timers: Option<Vec<Box<RawValue>>>,
    next: Option<String>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct Timer {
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

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let (mut timers, has_more) = fetch(args)?;
    timers.sort_by_key(|(timer, _)| timer.due);
    if args.json {
        return timers.iter().try_for_each(|(_, json)| out.json(json));
    }
    if timers.is_empty() && !has_more {
        return Ok(writeln!(out, "no timers")?);
    }
    let rows: Vec<_> = timers.into_iter().map(|(timer, _)| row(timer, args.zone)).collect();
    out.table(
        &["due", "workflow", "instance", "timer", "occurrence", "activity", "status"],
        &rows,
    )?;
    if has_more {
        writeln!(out, "… and more; raise `--count` to see them")?;
    }
    Ok(())
}

fn row(timer: Timer, zone: Zone) -> Vec<String> {
    let Timer { due, overdue, workflow, instance, state, timer, occurrence, activity, token } =
        timer;
    let token = token.map(|token| format!(" ({token})")).unwrap_or_default();
    let activity = activity.unwrap_or_default() + &token;
    let status = match (if overdue { "overdue" } else { "pending" }, state) {
        (status, State::Running) => status.to_owned(),
        (status, halt) => format!("{status}, {halt}"),
    };
    let instance = instance.unwrap_or_default();
    vec![zone.show(due), workflow, instance, timer, occurrence.to_string(), activity, status]
}

/// Each timer, also as the server wrote it.
type Timers = Vec<(Timer, Box<RawValue>)>;

/// The timers, and whether there are more.
fn fetch(args: &Args) -> Outcome<(Timers, bool)> {
    let before = args.due_before.as_deref().map(|text| args.zone.parse_moment(text));
    let before = before.or(args.overdue.then(|| Ok(chrono::Utc::now().into())));
    let before =
        before.transpose().map_err(|cause| Failure::Input(format!("--due-before: {cause}")))?;
    let server = args.server.trim().trim_end_matches('/');
    let server = server.strip_prefix("http://").unwrap_or(server);
    if server.contains("://") || server.contains('@') {
        let message = format!("`--server` takes an address such as http://{DEFAULT_ADDRESS}");
        return Err(Failure::Input(message));
    }
    let fault = |cause: String| Failure::Input(format!("http://{server}: {cause}"));
    let foreign = || fault("the answer is not that of a duetime server".to_owned());
    let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
    let agent = config.timeout_global(Some(Duration::from_secs(60))).build().new_agent();

    let (mut timers, mut after) = (Vec::new(), Some(String::new()));
    while let Some(cursor) = after.take_if(|_| timers.len() < args.count) {
        let mut request = agent.get(format!("http://{server}/timers")).query_pairs([
            ("workflow", args.workflow.clone().unwrap_or_default()),
            ("due_before", before.map(|time| time.to_string()).unwrap_or_default()),
            ("limit", PAGE.min(args.count - timers.len()).to_string()),
            ("after", cursor),
        ]);
        if let Ok(token) = std::env::var(TOKEN_VARIABLE) {
            request = request.header("authorization", format!("Bearer {}", token.trim()));
        }
        let mut response = request.call().map_err(|cause| {
            fault(format!("no server answers ({cause}); start `duetime serve`, or give `--server`"))
        })?;
        if response.status() == 401 {
            return Err(fault(format!("the token is missing or wrong; set {TOKEN_VARIABLE}")));
        }
        let body =
            response.body_mut().read_to_string().map_err(|cause| fault(cause.to_string()))?;
        let answer: Answer = serde_json::from_str(&body).unwrap_or_default();
        for json in answer.timers.ok_or_else(|| answer.error.map_or_else(foreign, fault))? {
            timers.push((serde_json::from_str(json.get()).map_err(|_| foreign())?, json));
        }
        after = answer.next;
    }
    Ok((timers, after.is_some()))
}
