//! A timer file's `[calendars]`.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;

use super::named::NamedFiles;
use super::reader::{Key, Reader, Value};
use super::table::{FromToml, Named, OneOrList, Texts, entries, items, table, value};
use crate::base::diagnostic::{Diagnostic, Span, quoted};
use crate::base::limits::Budget;
use crate::timer::codes::MISSING_KEY;
use crate::timer::schedule::codes::{INVALID_HOLIDAYS, SUSPICIOUS_HOLIDAYS};
use crate::timer::schedule::{Calendar, Holidays, Hours, Selection};
use crate::timer::{Keyed, SourceText};

table! {
    /// `[calendars.NAME]`.
    CalendarTable "a calendar" {
        /// The opening hours by weekday: `{ mon-fri = ["09:00-12:30", "13:00-17:00"] }`. A span
        /// such as `22:00-06:00` runs over midnight.
        hours: Named<Texts>,
        /// Days that are closed: dates, ranges such as `2027-12-24..2027-12-31`, yearly holidays
        /// such as `12-25`, `easter+1` and `last mon of may`, and iCalendar files, as `"us.ics"` or
        /// `{ file = "us.ics", only = ["federal"] }`.
        holidays: OneOrList<Holiday>,
        /// Dates with hours of their own, even on a holiday: `{ "2027-12-24" = "09:00-13:00" }`.
        dates: Named<Texts>,
        /// The IANA time zone of these hours. Default: that of each instance.
        zone: SourceText,
    }
}

table! {
    /// An iCalendar file among a calendar's `holidays`.
    FeedTable "an iCalendar file's entry" {
        /// The name of an iCalendar file, from this file's folder.
        file: SourceText,
        /// Take just the events with one of these words in their summary or description.
        only: Texts,
        /// Leave out the events with one of these words in their summary or description.
        except: Texts,
    }
}

/// Whether a name is that of an iCalendar file.
pub(crate) fn is_icalendar(name: &str) -> bool {
    let lower = name.trim().to_ascii_lowercase();
    [".ics", ".ical", ".icalendar"].iter().any(|ending| lower.ends_with(ending))
}

pub(crate) enum Holiday {
    Days(SourceText),
    Feed(SourceText, Selection),
}

impl FromToml for Holiday {
    fn read(given: &Value<'_>, key: &str, reader: &mut Reader<'_>) -> Option<Self> {
        if !given.get_ref().is_table() {
            let text = SourceText::read(given, key, reader)?;
            return Some(if is_icalendar(text.as_str()) {
                Self::Feed(text, Selection::default())
            } else {
                Self::Days(text)
            });
        }
        let table = FeedTable::read(given, key, reader)?;
        if table.file.is_none() && table.is_whole {
            let help = "write it as `{ file = \"us.ics\", only = [\"federal\"] }`";
            reader.report(&MISSING_KEY, given.span(), "this needs a `file`", help);
        }
        let [only, except] = [table.only, table.except].map(|words| {
            items(words).iter().map(|word| word.as_str().trim().to_lowercase()).collect()
        });
        Some(Self::Feed(value(table.file)?, Selection { only, except }))
    }

    #[cfg(feature = "json-schema")]
    fn schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"anyOf": [SourceText::schema(generator), FeedTable::schema(generator)]})
    }
}

/// Gives `None` for each calendar whose errors it has reported.
pub(super) fn read(
    tables: Vec<(SourceText, Option<CalendarTable>)>,
    files: &mut NamedFiles<'_>,
    reader: &mut Reader<'_>,
) -> IndexMap<String, Option<Arc<Calendar>>> {
    let budget = Holidays::budget();
    let named = |(name, table): (SourceText, Option<_>)| {
        let calendar = table.and_then(|table| calendar(&name, table, &budget, files, reader));
        (name.as_str().to_owned(), calendar.map(Arc::new))
    };
    tables.into_iter().map(named).collect()
}

/// Reads a text that holds the keys of one calendar, and nothing else.
pub(crate) fn read_alone(
    source: &str,
    files: &mut NamedFiles<'_>,
    diagnostics: &mut Vec<Diagnostic>,
) -> IndexMap<String, Option<Arc<Calendar>>> {
    let (mut reader, root) = Reader::parse(source, diagnostics);
    let table = CalendarTable::read(&root, "", &mut reader);
    read(vec![(SourceText::default(), table)], files, &mut reader)
}

fn calendar(
    name: &SourceText,
    table: CalendarTable,
    budget: &Budget<'_>,
    files: &mut NamedFiles<'_>,
    reader: &mut Reader<'_>,
) -> Option<Calendar> {
    let known = reader.diagnostics.len();
    let (mut hours, mut holidays) = (Hours::default(), Holidays::default());
    for (days, texts) in entries(table.hours) {
        let days = reader.accept(&days, Hours::parse_days(days.as_str())).unwrap_or_default();
        hours.open(&days, &spans(texts, reader));
    }
    for (date, texts) in entries(table.dates) {
        let opened = hours.open_on(date.as_str(), &spans(texts, reader));
        reader.accept(&date, opened);
    }
    let zone = value(table.zone).and_then(|name| reader.zone(&name));
    let key = table.holidays.as_ref().map_or(name.span(), |holidays| holidays.key);
    for holiday in items(table.holidays) {
        match holiday {
            Holiday::Days(text) => drop(reader.accept(&text, holidays.add(text.as_str()))),
            Holiday::Feed(name, selection) => {
                let Some(text) = files.text(&name, reader) else { continue };
                report_feed(&name, holidays.add_selected(&text, &selection, budget), reader);
            }
        }
    }
    if !table.is_whole || reader.diagnostics[known..].iter().any(Diagnostic::is_error) {
        return None;
    }
    let calendar = Calendar::within(&hours, holidays, zone, budget);
    let calendar =
        calendar.map_err(|error| reader.push(Diagnostic { span: name.span(), ..*error })).ok()?;
    calendar.review_count(key).into_iter().for_each(|warning| reader.push(warning));
    Some(calendar)
}

fn spans(texts: Option<Texts>, reader: &mut Reader<'_>) -> Vec<Range<i64>> {
    let span = |text: SourceText| {
        Hours::review_span(text.as_str()).into_iter().for_each(|it| reader.push(text.place(it)));
        reader.accept(&text, Hours::parse_span(text.as_str()))
    };
    texts.into_iter().flat_map(|texts| texts.0).filter_map(span).collect()
}

fn report_feed(name: &SourceText, outcome: Result<Vec<String>, String>, reader: &mut Reader<'_>) {
    let file = quoted(name.as_str());
    match outcome {
        Ok(warnings) => warnings.into_iter().for_each(|warning| {
            let help = "`duetime calendar` lists what it closes";
            reader.report(&SUSPICIOUS_HOLIDAYS, name.span(), format!("{file} {warning}"), help);
        }),
        Err(cause) => {
            let help = "repair the file, leave the event out with `except`, or list the dates here";
            let message = format!("cannot use {file}: {cause}");
            reader.report(&INVALID_HOLIDAYS, name.span(), message, help);
        }
    }
}
