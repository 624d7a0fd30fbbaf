//! `duetime calendar`: lists the days that a file's calendars close.

use std::io::Write;
use std::path::PathBuf;

use chrono::Datelike;

use super::input;
use super::options::LoadOptions;
use super::output::{BOLD, DIM, Exit, Out, Outcome, counted, printable};
use crate::api::{CalendarYear, Query, Session};
use crate::import::is_icalendar;
use crate::timer::schedule::SpecialDay;

/// List the days that a timer file's calendars close, with their names
#[derive(clap::Args)]
#[command(after_help = "Examples:
  duetime calendar support.timers.toml --year 2027
  duetime calendar support.timers.toml --calendar office --json")]
pub(super) struct Args {
    /// A `.timers.toml` file, a model with calendars in its duetime.toml, or `-` for standard input
    file: PathBuf,
    /// The year to list [default: this one]
    #[arg(long)]
    year: Option<i32>,
    /// List just the calendar of this name
    #[arg(long, value_name = "NAME")]
    calendar: Option<String>,
    /// The IANA time zone for calendars that have none [default: the file's, or else UTC]
    #[arg(long)]
    zone: Option<String>,
    /// Print `{"year":…,"calendars":[{"name":…,"days":[…]}]}`
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    load: LoadOptions,
}

pub(super) fn run(args: &Args, out: &mut Out) -> Outcome {
    if is_icalendar(&args.file.to_string_lossy()) {
        let help = "give the timer file that names it among a calendar's `holidays`";
        return Err(Exit::Input(format!("{}: {help}", input::name(&args.file))));
    }
    let document = input::sound_document(&args.file, &args.load.sources()?)?;
    let (calendar, zone) = (args.calendar.clone(), args.zone.clone());
    let query = Query { year: args.year, calendar, zone, ..Query::default() };
    let session = Session::of_command(args.load.options()?, Query::default());
    let listed = input::prepare(&session, &query)?.closed_days_in(&document);
    let listed = listed.map_err(|failure| Exit::Input(failure.message))?;
    if args.json {
        return out.json(&listed);
    }
    for (index, calendar) in listed.calendars.iter().enumerate() {
        out.write_all(if index > 0 { b"\n" } else { b"" })?;
        show(calendar, listed.year, out)?;
    }
    Ok(())
}

fn show(calendar: &CalendarYear, year: i32, out: &mut Out) -> Outcome {
    let closed = calendar.days.iter().filter(|day| day.usually_open && day.hours.is_empty());
    let mut about = format!("{} closed in {year}", counted(closed.count(), "working day"));
    if let Some(last) = calendar.last_listed_year {
        about += &format!("; its holidays end in {last}");
    }
    let name = out.paint(BOLD, &printable(&calendar.name));
    writeln!(out, "{name} {}", out.paint(DIM, &format!("({about})")))?;
    out.table(&[], &calendar.days.iter().map(row).collect::<Vec<_>>())
}

fn row(SpecialDay { date, names, hours, usually_open }: &SpecialDay) -> Vec<String> {
    let hours = match (hours.is_empty(), usually_open) {
        (true, true) => "closed".to_owned(),
        (true, false) => "closed anyway".to_owned(),
        (false, _) => hours.join(", "),
    };
    let names = names.iter().map(|name| printable(name)).collect::<Vec<_>>().join("; ");
    vec![format!("{} {date}", date.weekday()), hours, names]
}
