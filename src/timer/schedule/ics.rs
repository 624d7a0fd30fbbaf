//! Reads holidays from an iCalendar file.

use icalendar::parser::{Component, read_calendar_simple, unfold};

use super::holidays::Occurrences;
use super::yearly::Yearly;
use super::{Holidays, Schedule};
use crate::base::diagnostic::quoted;
use crate::base::time::{Date, Wall};

impl Holidays {
    /// Adds every day that an event of an iCalendar file touches, as the file writes its dates.
    /// Events may last several days, and may come back yearly.
    ///
    /// # Errors
    /// Gives the reason why the file cannot be used, naming the event.
    pub fn add_icalendar(&mut self, text: &str) -> Result<(), String> {
        let text = needed_lines(text);
        let calendars = text.as_deref().and_then(|text| read_calendar_simple(text).ok());
        let calendars = calendars
            .ok_or("it is not iCalendar, which runs from `BEGIN:VCALENDAR` to `END:VCALENDAR`")?;
        let components = calendars.iter().flat_map(|outer| outer.components.iter().chain([outer]));
        for (event, number) in components.filter(|inner| inner.name == "VEVENT").zip(1..) {
            self.add_event(event).map_err(|cause| match value(event, "SUMMARY") {
                Some(summary) => format!("the event {} {cause}", quoted(summary)),
                None => format!("event {number} {cause}"),
            })?;
        }
        Ok(())
    }

    fn add_event(&mut self, event: &Component<'_>) -> Result<(), String> {
        if value(event, "STATUS") == Some("CANCELLED") {
            return Ok(());
        }
        let start = reading(value(event, "DTSTART").ok_or("has no `DTSTART`")?)?;
        let end = match (value(event, "DTEND"), value(event, "DURATION")) {
            (Some(end), _) => reading(end)?,
            (None, Some(text)) => match Schedule::parse(text, None) {
                Ok(Schedule::Duration(period)) => Wall(start.0 + period.typical_millis()),
                _ => return Err(format!("has {} for a duration", quoted(text))),
            },
            (None, None) => start,
        };
        let length = (Wall(end.0 - 1).day_number() + 1 - start.day_number()).max(1);
        let listed = |name: &str| -> Result<Vec<Date>, String> {
            let properties = event.properties.iter().filter(|property| property.name == name);
            let texts = properties.flat_map(|property| property.val.as_str().split(','));
            texts.map(|text| Ok(reading(text)?.date())).collect()
        };
        let (mut dates, mut excepted) = (listed("RDATE")?, listed("EXDATE")?);
        dates.push(start.date());
        excepted.sort_unstable();
        let rule =
            value(event, "RRULE").map(|rule| Yearly::parse(rule, start.date())).transpose()?;
        self.add_recurring(dates, rule, Occurrences { length, excepted });
        if self.count() > Self::MOST {
            return Err(format!("brings the holidays past the limit of {}", Self::MOST));
        }
        Ok(())
    }
}

/// The lines that bear on holidays, as the parser wants them: it is strict about space and letter
/// case. `None` if components nest too deeply, since it recurses into them.
fn needed_lines(text: &str) -> Option<String> {
    const DEEPEST: usize = 16;
    const NEEDED: [&str; 10] = [
        "BEGIN", "END", "SUMMARY", "STATUS", "DTSTART", "DTEND", "DURATION", "RRULE", "RDATE",
        "EXDATE",
    ];
    let lines = text
        .trim_start_matches('\u{FEFF}')
        .split(['\r', '\n'])
        .map(str::trim_end)
        .filter(|line| !line.is_empty());
    let (mut needed, mut depth) = (String::new(), 0_usize);
    for line in unfold(&lines.collect::<Vec<_>>().join("\n")).lines().map(str::trim) {
        let upper = line.to_ascii_uppercase();
        let (name, _) = upper.split_once([':', ';']).unwrap_or_default();
        match name {
            "BEGIN" if depth == DEEPEST => return None,
            "BEGIN" => depth += 1,
            "END" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if NEEDED.contains(&name) {
            let rest = if name == "SUMMARY" { line } else { &upper };
            // It seeks a CRLF first, so with LF alone each line would cost a search of the whole
            // file.
            needed.extend([name, &rest[name.len()..], "\r\n"]);
        }
    }
    Some(needed)
}

fn value<'a>(event: &'a Component<'_>, name: &str) -> Option<&'a str> {
    Some(event.find_prop(name)?.val.as_str().trim())
}

/// The date and time that a value shows, whatever its zone.
pub(super) fn reading(text: &str) -> Result<Wall, String> {
    match Schedule::parse(text, None) {
        Ok(Schedule::Date(moment)) => Ok(Wall(moment.wall)),
        _ => Err(format!("has {} for a date", quoted(text))),
    }
}
