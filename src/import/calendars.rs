//! A timer file's `[calendars]`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::named::NamedFiles;
use super::reader::Reader;
use super::table::{Named, Texts, value};
use super::timer_keys::CalendarTable;
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::timer::Text;
use crate::timer::schedule::codes::INVALID_HOLIDAYS;
use crate::timer::schedule::{Calendar, Holidays, Hours};

/// Gives `None` for each calendar whose mistakes it has reported.
pub(super) fn read(
    tables: Named<CalendarTable>,
    files: &mut NamedFiles<'_>,
    reader: &mut Reader<'_>,
) -> IndexMap<String, Option<Arc<Calendar>>> {
    let mut holidays_left = Holidays::MOST;
    let mut calendar = |name: &Text, table: CalendarTable| {
        let known = reader.diagnostics.len();
        let hours = value(table.hours).map(|days| hours(days, reader)).unwrap_or_default();
        let zone = value(table.zone).and_then(|name| reader.zone(&name));
        let mut holidays = Holidays::default();
        for entry in value(table.holidays).map_or(Vec::new(), |texts| texts.0) {
            if holidays_left > 0 {
                add_holidays(&mut holidays, &entry, files, reader);
            }
            if holidays.count() >= holidays_left {
                let message = format!("a file may have at most {} holidays", Holidays::MOST);
                let help = "one that comes every year counts once for each; give it an `UNTIL`";
                reader.report(&INVALID_HOLIDAYS, entry.span(), message, help);
                break;
            }
        }
        holidays_left = holidays_left.saturating_sub(holidays.count());
        if !table.is_whole || reader.diagnostics.len() > known {
            return None;
        }
        let at_name =
            |mistake: Box<Diagnostic>| reader.push(Diagnostic { span: name.span(), ..*mistake });
        Calendar::new(&hours, holidays, zone).map_err(at_name).ok().map(Arc::new)
    };
    let named = |(name, table): (Text, Option<_>)| {
        (name.as_str().to_owned(), table.and_then(|table| calendar(&name, table)))
    };
    tables.0.into_iter().map(named).collect()
}

fn hours(table: Named<Texts>, reader: &mut Reader<'_>) -> Hours {
    let mut hours = Hours::default();
    for (days, spans) in table.0 {
        let days = reader.accept(&days, Hours::parse_days(days.as_str())).unwrap_or_default();
        for span in spans.map_or(Vec::new(), |texts| texts.0) {
            reader.accept(&span, hours.open(&days, span.as_str()));
        }
    }
    hours
}

fn add_holidays(
    holidays: &mut Holidays,
    entry: &Text,
    files: &mut NamedFiles<'_>,
    reader: &mut Reader<'_>,
) {
    let lower = entry.as_str().trim().to_ascii_lowercase();
    if ![".ics", ".ical", ".icalendar"].iter().any(|ending| lower.ends_with(ending)) {
        reader.accept(entry, holidays.add(entry.as_str()));
    } else if let Some(text) = files.text(entry, reader)
        && let Err(cause) = holidays.add_icalendar(&text)
    {
        let message = format!("cannot use {}: {cause}", quoted(entry.as_str()));
        let help = "repair the file, or list its dates here";
        reader.report(&INVALID_HOLIDAYS, entry.span(), message, help);
    }
}
