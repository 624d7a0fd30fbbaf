//! `duetime next`: when a duration, date, cycle or cron line fires.

use std::borrow::Cow;
use std::io::Write;

use serde::{Deserialize, Serialize};

use super::batch::{self, Refusal};
use super::input;
use super::options::CommonOptions;
use super::output::{DIM, Failure, Out, Outcome};
use crate::base::time::DAY;
use crate::timer::schedule::{Period, Schedule, Weekdays};
use crate::{Instant, Settings, Zone};

const DEFAULT_COUNT: usize = 5;

/// List when a duration, date, cycle or cron line fires
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime next P1D --from 2027-03-27T12:00 --zone Europe/Amsterdam
  duetime next R3/2027-01-31T09:00/P1M
  duetime next '0 9 * * MON-FRI' --count 10 --json")]
pub(super) struct Args {
    /// A duration (`PT2H`, `2 days`), a date, an ISO 8601 cycle (`R3/P1D`) or a cron line; `-`
    /// reads it from standard input
    #[arg(required_unless_present = "batch", conflicts_with = "batch")]
    timer: Option<String>,
    /// When the timer is armed [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The IANA time zone to count in [default: UTC]
    #[arg(long)]
    zone: Option<String>,
    /// How many firings to list at most
    #[arg(long, value_name = "N", default_value_t = DEFAULT_COUNT)]
    count: usize,
    /// How a cron line of 6 or 7 fields numbers its weekdays [default: it must use names]
    #[arg(long, value_name = "ENGINE")]
    weekdays: Option<Weekdays>,
    /// Print `{"times":[…]}`
    #[arg(long)]
    json: bool,
    /// Answer JSON Lines on standard input, each with `timer` and `from`, and perhaps `zone`,
    /// `count` and `weekdays`
    #[arg(long)]
    batch: bool,
    #[command(flatten)]
    common: CommonOptions,
}

/// What the options do not say, or what overrides them, for one timer.
#[derive(Default, Deserialize)]
struct Request<'a> {
    #[serde(borrow)]
    timer: Cow<'a, str>,
    from: Option<String>,
    zone: Option<String>,
    count: Option<usize>,
    weekdays: Option<Weekdays>,
}

#[derive(Serialize)]
struct Firings {
    times: Vec<Instant>,
    #[serde(skip)]
    armed: Instant,
    #[serde(skip)]
    zone: Zone,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let limits = args.common.options().settings.over(Settings::default()).limits;
    let timer = match args.timer.as_deref() {
        None => {
            return batch::serve(&limits, out, |line, reply| match answer(args, line) {
                Ok(firings) => reply.send(&firings),
                Err(cause) => reply.send(&Refusal::compile(cause)),
            });
        }
        Some("-") => input::read_text("-".as_ref(), &limits)?,
        Some(timer) => timer.to_owned(),
    };
    let schedule = match Schedule::parse(&timer, args.weekdays) {
        Ok(schedule) => schedule,
        Err(mistake) if args.json => {
            out.json(&Refusal::compile(format!("{mistake}; {}", mistake.help)))?;
            return Err(Failure::Shown);
        }
        Err(mistake) => {
            Out::stderr().diagnostics("<timer>", &timer, &[*mistake])?;
            return Err(Failure::Shown);
        }
    };
    let firings = firings(&schedule, args, &Request::default()).map_err(Failure::Input)?;
    if args.json { out.json(&firings) } else { show(&firings, out) }
}

fn answer(args: &Args, line: &str) -> Result<Firings, String> {
    let request: Request<'_> = batch::request(line)?;
    let schedule = Schedule::parse(&request.timer, request.weekdays.or(args.weekdays));
    firings(&schedule.map_err(|mistake| format!("{mistake}; {}", mistake.help))?, args, &request)
}

fn firings(schedule: &Schedule, args: &Args, request: &Request<'_>) -> Result<Firings, String> {
    let zone =
        request.zone.as_ref().or(args.zone.as_ref()).map_or(Ok(Zone::UTC), |name| name.parse());
    let zone = zone.map_err(|unknown| unknown.to_string())?;
    let armed = input::moment(request.from.as_deref().or(args.from.as_deref()), zone)?;
    let (count, most) = (
        request.count.unwrap_or(args.count),
        args.common.options().settings.over(Settings::default()).limits.listed_firings,
    );
    let times: Vec<Instant> =
        schedule.times(armed, zone.into()).take(count.min(most.saturating_add(1))).collect();
    if times.len() > most {
        return Err(format!("at most {most} firings can be listed; ask for a lower count"));
    }
    if times.is_empty() && count > 0 && !matches!(schedule, Schedule::Cycle(_)) {
        return Err("this timer would fire after the year 9999".to_owned());
    }
    Ok(Firings { times, armed, zone })
}

fn show(Firings { times, armed, zone }: &Firings, out: &mut Out) -> Outcome {
    if times.is_empty() {
        let note = out.paint(DIM, &format!("no firing after {}", zone.show(*armed)));
        return Ok(writeln!(out, "{note}")?);
    }
    let earlier = std::iter::once(armed).chain(times);
    let firings = times.iter().zip(earlier).zip(1..).map(|((&at, earlier), number)| {
        vec![format!("{number}"), zone.show(at), at.to_string(), elapsed(at.0 - earlier.0)]
    });
    let start = vec!["armed".to_owned(), zone.show(*armed), armed.to_string()];
    let rows: Vec<_> = std::iter::once(start).chain(firings).collect();
    out.table(&["", zone.name(), "instant", "wait"], &rows)
}

/// `23h` or `31d 1h 30m`. Up to two days it is all hours, so that a short or long day shows.
fn elapsed(millis: i64) -> String {
    if millis == 0 {
        return "none".to_owned();
    }
    let days = if millis < 2 * DAY { 0 } else { millis / DAY };
    let rest = Period::from_millis(millis - days * DAY).to_string().to_lowercase();
    let rest =
        rest.trim_start_matches("pt").split_inclusive(['h', 'm']).filter(|&part| part != "0s");
    let days = (days > 0).then(|| format!("{days}d"));
    days.as_deref().into_iter().chain(rest).collect::<Vec<_>>().join(" ")
}
