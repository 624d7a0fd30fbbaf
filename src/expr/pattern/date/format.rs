//! Writing a date.

use super::calendar::Breakdown;
use super::compile::{DatePattern, Item, Notation, Run};
use super::zones;
use crate::base::string::Text;
use crate::base::time::{Instant, MINUTE, Wall, Weekday, Zone};
use crate::expr::pattern::buffer::TextBuffer;

impl DatePattern {
    /// Appends an instant as the clocks of `zone` show it.
    pub fn format(&self, at: Instant, zone: Zone, first_day: Weekday, text: &mut Text) {
        let offset = zone.offset(at);
        let moment = Breakdown::new(Wall(at.0.saturating_add(offset)), self.weeks(first_day));
        let out = &mut TextBuffer::default();
        for item in &self.items {
            let run = match item {
                Item::Run(run) => run,
                Item::Text(literal) => {
                    out.push_str(literal);
                    continue;
                }
            };
            match run.notation {
                Notation::Number(field) => push_number(out, moment.get(field), run),
                Notation::Name(field) => {
                    let (names, first) = self.names(run, field);
                    let names = if run.width > 3 { &names.long } else { &names.short };
                    out.push_str(names[(moment.get(field) - first) as usize]);
                }
                Notation::ZoneName => push_zone(out, &zone.abbreviation(at), offset, run.width > 3),
                Notation::Offset => push_offset(out, offset, Some("")),
                Notation::IsoOffset if offset == 0 => out.push('Z'),
                Notation::IsoOffset => push_offset(out, offset, run.before_minutes()),
            }
        }
        out.append_to(text);
    }
}

impl Run {
    /// What an ISO offset has between its hours and its minutes, if it has minutes.
    pub(super) fn before_minutes(&self) -> Option<&'static str> {
        match self.width {
            1 => None,
            2 => Some(""),
            _ => Some(":"),
        }
    }
}

#[inline]
fn push_number(out: &mut TextBuffer, value: i64, run: &Run) {
    let value = match value {
        0 => run.last_hour().unwrap_or(0),
        _ if run.width == 2 && run.takes_short_year() => value % 100,
        _ => value,
    };
    out.push_padded(value.unsigned_abs(), run.width);
}

fn push_zone(out: &mut TextBuffer, abbreviation: &str, offset: i64, long: bool) {
    if abbreviation.starts_with(['+', '-']) {
        out.push_str("GMT");
        return push_offset(out, offset, Some(":"));
    }
    let known =
        |name: &&zones::ZoneName| long && name.offset == offset && name.short == abbreviation;
    out.push_str(zones::ZONES.iter().find(known).map_or(abbreviation, |name| name.long));
}

fn push_offset(out: &mut TextBuffer, offset: i64, before_minutes: Option<&str>) {
    let minutes = offset / MINUTE;
    out.push(if minutes < 0 { '-' } else { '+' });
    out.push_padded(minutes.unsigned_abs() / 60, 2);
    if let Some(separator) = before_minutes {
        out.push_str(separator);
        out.push_padded(minutes.unsigned_abs() % 60, 2);
    }
}
