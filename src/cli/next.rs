//! `duetime next`: when a duration, date, cycle or cron line fires.

use std::io::Write;

use super::options::CommonOptions;
use super::output::{DIM, Exit, Out, Outcome};
use super::{batch, input};
use crate::api::{Query, Session};
use crate::base::time::DAY;
use crate::import::Options;
use crate::timer::schedule::{Period, Weekdays};
use crate::{Instant, Zone};

/// List when a duration, date, cycle or cron line fires
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime next P1D --from 2027-03-27T12:00 --zone Europe/Amsterdam
  duetime next R3/2027-01-31T09:00/P1M
  duetime next '0 9 * * MON-FRI' --count 10 --json")]
pub(super) struct Args {
    /// A duration (`PT2H`, `2 days`), a date, an ISO 8601 cycle (`R3/P1D`) or a cron line; `-`
    /// reads it from standard input
    #[arg(required_unless_present = "batch", conflicts_with = "batch", value_name = "SCHEDULE")]
    timer: Option<String>,
    /// When the timer is armed [default: now]
    #[arg(long, value_name = "TIME")]
    from: Option<String>,
    /// The IANA time zone to count in [default: UTC]
    #[arg(long)]
    zone: Option<String>,
    /// How many firings to list at most [default: 5]
    #[arg(long, value_name = "N")]
    count: Option<usize>,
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

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    let options = Options { weekdays: args.weekdays, ..args.common.options() };
    let (now, zone) = (args.from.clone(), args.zone.clone());
    let session =
        Session::of_command(options, Query { now, zone, count: args.count, ..Query::default() });
    let text = match args.timer.as_deref() {
        None => return batch::serve(&session, "timer", out, |call| call.next()),
        Some("-") => input::read_text("-".as_ref(), &session.limits())?,
        Some(timer) => timer.to_owned(),
    };
    let query = Query { text, ..Query::default() };
    let call = session.prepare(&query);
    let call =
        call.map_err(|cause| Exit::Input(format!("--{cause}").replace("--now", "--from")))?;
    let (description, firings) = match call.describe().and_then(|it| Ok((it, call.next()?))) {
        Ok(answers) => answers,
        Err(failure) => return out.fail(&failure, "<timer>", args.json),
    };
    Out::stderr().diagnostics("<timer>", &query.text, &description.diagnostics.list)?;
    if args.json {
        return out.json(&firings);
    }
    writeln!(out, "Fires {}.", description.words)?;
    show(&firings.times, call.now, call.zone_or_utc(), out)
}

fn show(times: &[Instant], armed: Instant, zone: Zone, out: &mut Out) -> Outcome {
    if times.is_empty() {
        let note = out.paint(DIM, &format!("no firing after {}", zone.show(armed)));
        return Ok(writeln!(out, "{note}")?);
    }
    let earlier = std::iter::once(&armed).chain(times);
    let firings = times.iter().zip(earlier).zip(1..).map(|((&at, earlier), number)| {
        vec![format!("{number}"), zone.show(at), at.to_string(), elapsed(at.0 - earlier.0)]
    });
    let start = vec!["armed".to_owned(), zone.show(armed), armed.to_string()];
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
