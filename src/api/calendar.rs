//! Working time outside any timer, and the days that a file's calendars close.

use std::sync::Arc;

use chrono::Datelike;
use serde::Serialize;

use super::diagnostics::Diagnostics;
use super::failure::{Failure, Stage, to_json};
use super::query::LanguageName;
use super::session::PreparedQuery;
use crate::base::diagnostic::quoted;
use crate::import::{Document, read_calendar};
use crate::timer::WorkflowDefinition;
use crate::timer::schedule::{Calendar, Clock, Schedule, SpecialDay};
use crate::{Diagnostic, Report, Zone};

/// The handle of a calendar. Any number of threads can use it at once.
pub struct CalendarHandle {
    calendar: Arc<Calendar>,
    zone: Zone,
    warnings: Diagnostics,
}

/// The days of one year on which a file's calendars depart from their weekly hours.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct ClosedDays {
    pub(crate) year: i32,
    pub(crate) calendars: Vec<CalendarYear>,
}

/// One calendar's part of that.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub(crate) struct CalendarYear {
    pub name: String,
    /// The year after which its holidays run out, if they are listed year by year.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_listed_year: Option<i32>,
    pub days: Vec<SpecialDay>,
}

impl CalendarHandle {
    /// Each call is about the query's `now`. Its text is a duration for `add` and `subtract`, and
    /// the end for `between`. A time without an offset is read in the calendar's zone.
    pub(super) fn call(&self, name: &str, call: &PreparedQuery<'_>) -> Result<String, Failure> {
        let (clock, text) = (Clock::new(self.zone, Some(&self.calendar)), &call.query.text);
        let moment =
            |key, text| self.zone.parse_moment(text).map_err(|it| Failure::request(key, it));
        let now = call.query.now.as_deref().map_or(Ok(call.now), |now| moment("now", now))?;
        let period = || match Schedule::parse_working(text, None) {
            Ok(Schedule::Duration(period)) => Ok(period),
            Ok(_) => Err(Failure::request("duration", "write one such as `PT4H` or `3 days`")),
            Err(error) => Err(call.single_failure(*error)),
        };
        let at = match name {
            "add" => clock.add(now, &period()?),
            "subtract" => clock.subtract(now, &period()?),
            "next_opening" => clock.next_opening(now),
            "is_open" => return to_json(&clock.is_open(now)),
            "between" => {
                let end = moment("end", text)?;
                return to_json(&(clock.open_time(now, end) - clock.open_time(end, now)));
            }
            "warnings" => return to_json(&self.warnings),
            _ => return Err(Failure::unknown_call(name)),
        };
        let too_far =
            || Failure::new(Stage::Runtime, "the result lies outside the years 1 to 9999");
        to_json(&at.ok_or_else(too_far)?)
    }
}

/// A calendar's name, the calendar, and the zone of its hours.
type Found<'a> = (&'a str, &'a Arc<Calendar>, Zone);

/// The calendars of a file, or just the one that is `wanted`. There is at least one.
fn calendars<'a>(
    document: &'a Document,
    wanted: Option<&str>,
    zone: Option<Zone>,
) -> Result<Vec<Found<'a>>, Failure> {
    // Where a file has several workflows, their calendars are all the project file's.
    let all = document.definitions.iter().take(1).flat_map(|workflow| {
        workflow.calendars.iter().filter_map(move |(name, calendar)| {
            let calendar = calendar.as_ref()?;
            Some((
                &**name,
                calendar,
                calendar.zone().or(zone).or(workflow.zone).unwrap_or_default(),
            ))
        })
    });
    let (found, others): (Vec<_>, Vec<_>) =
        all.partition(|it| wanted.is_none_or(|name| name == it.0));
    match (wanted, &found[..], &others[..]) {
        (_, [], []) => {
            let message = "this file has no calendar; add one under `[calendars.NAME]`";
            Err(Failure::new(Stage::Compile, message))
        }
        (Some(name), [], _) => {
            let cause = format!("there is no {}; the file has {}", quoted(name), names(&others));
            Err(Failure::request("calendar", cause))
        }
        _ => Ok(found),
    }
}

fn names(calendars: &[Found<'_>]) -> String {
    calendars.iter().map(|it| quoted(it.0)).collect::<Vec<_>>().join(", ")
}

impl PreparedQuery<'_> {
    /// The calendar whose keys are the query's text or, where that is a timer file, the one that
    /// the query names.
    pub(super) fn calendar(&self) -> Result<CalendarHandle, Failure> {
        let wanted = self.query.calendar.as_deref();
        let document = self.document_with_calendars()?;
        let found = calendars(&document, wanted, self.zone)?;
        let [(_, calendar, zone)] = found[..] else {
            return Err(Failure::request("calendar", format!("name one of {}", names(&found))));
        };
        let warnings = self.diagnostics(document.diagnostics.clone());
        Ok(CalendarHandle { calendar: calendar.clone(), zone, warnings })
    }

    /// The special days of the calendars in the query's text, which is read as by `calendar`.
    pub(super) fn closed_days(&self) -> Result<ClosedDays, Failure> {
        self.closed_days_in(&self.document_with_calendars()?)
    }

    pub(crate) fn closed_days_in(&self, document: &Document) -> Result<ClosedDays, Failure> {
        let this_year = self.zone_or_utc().wall(self.now).date().year();
        let year = self.query.year.unwrap_or(this_year);
        if !(1..=9999).contains(&year) {
            return Err(Failure::request("year", "give one from 1 to 9999"));
        }
        let list = |(name, calendar, zone): Found<'_>| {
            let too_many =
                || Failure::request("year", "the holidays up to then are too many to list");
            let days = calendar.special_days(year, zone).ok_or_else(too_many)?;
            Ok::<_, Failure>(CalendarYear {
                name: name.into(),
                last_listed_year: calendar.last_listed_year(),
                days,
            })
        };
        let found = calendars(document, self.query.calendar.as_deref(), self.zone)?;
        Ok(ClosedDays { year, calendars: found.into_iter().map(list).collect::<Result<_, _>>()? })
    }

    fn document_with_calendars(&self) -> Result<Document, Failure> {
        let text = &self.query.text;
        let is_file = self.query.calendar.is_some()
            || matches!(self.query.language, Some(LanguageName::Timers | LanguageName::Bpmn));
        let mut document = Document::default();
        if is_file {
            document = self.loader.text(text);
        } else {
            let files = &mut self.loader.named_files();
            let calendars = read_calendar(text, files, &mut document.diagnostics);
            document.definitions.push(WorkflowDefinition { calendars, ..Default::default() });
        }
        if document.has_errors() {
            document.diagnostics.retain(Diagnostic::is_error);
            return Err(self.failure(Report::new(&**text, document.diagnostics)));
        }
        Ok(document)
    }
}
