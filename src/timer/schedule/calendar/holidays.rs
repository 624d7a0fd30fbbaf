//! The days and hours on which a calendar is closed.

use std::ops::Range;

use super::event::Event;
use super::yearly::{Yearly, parse_date};
use crate::base::diagnostic::{Diagnostic, quoted};
use crate::base::limits::{Budget, Exhausted, Limits};
use crate::base::time::{DAY, Moment, MomentCause, Wall, Zone};
use crate::timer::schedule::codes::INVALID_HOLIDAYS;
use crate::timer::schedule::error::error;

/// Dates, yearly holidays and the events of iCalendar files.
#[derive(Clone, Debug, Default)]
pub struct Holidays {
    pub(super) events: Vec<Event>,
}

impl Holidays {
    /// What listing them may cost: enough for a million occurrences.
    pub(crate) fn budget() -> Budget<'static> {
        Budget::at_most(&Limits::DEFAULT, 1_000_000 * super::recurrence::OCCURRENCE)
    }

    /// Adds a date, a yearly holiday such as `12-25` or `easter+1`, or the days from one to another
    /// as in `2027-12-24..2027-12-31`.
    ///
    /// # Errors
    /// Fails for a text that is none of those, or a range that runs backwards.
    pub fn add(&mut self, text: &str) -> Result<(), Box<Diagnostic>> {
        let refuse = |message: String, help: &str| {
            Err(error(&INVALID_HOLIDAYS, 0..text.len(), message, help))
        };
        let backwards =
            || refuse(format!("{} runs backwards", quoted(text)), "put the first day first");
        let (first, last) = text.split_once("..").unwrap_or((text, text));
        let mut event = Event { name: text.trim().to_owned(), ..Event::default() };
        if let Some((first, last)) = parse_date(first).zip(parse_date(last)) {
            if last < first {
                return backwards();
            }
            event.listed.push(Wall::new(first, 0).0..Wall::new(last, DAY).0);
        } else if let Some((first, last)) = Yearly::parse(first).zip(Yearly::parse(last)) {
            if first.is_just_after(last) {
                return backwards();
            }
            event.yearly = Some((first, last));
        } else {
            let mut wrong =
                [first, last].into_iter().filter_map(|day| Moment::parse(day.trim()).err());
            return match wrong.find(|wrong| *wrong.cause != MomentCause::Unreadable) {
                Some(wrong) => refuse(wrong.message(), &wrong.help()),
                None => refuse(
                    format!("{} is not a holiday", quoted(text)),
                    "write `2027-04-27`, `2027-12-24..2027-12-31`, `12-25` (month first), \
                     `easter+1`, `last mon of may` or the name of an `.ics` file",
                ),
            };
        }
        self.events.push(event);
        Ok(())
    }

    /// All that is closed on the wall clock of `zone` up to `end`, each with its event.
    pub(super) fn closed(
        &self,
        end: i64,
        zone: Zone,
        budget: &Budget<'_>,
    ) -> Result<Vec<(Range<i64>, &Event)>, Exhausted> {
        let mut closed = Vec::new();
        for event in &self.events {
            let ranges = event.closes(end, zone, budget)?.into_iter();
            closed.extend(ranges.filter(|range| !range.is_empty()).map(|range| (range, event)));
        }
        Ok(closed)
    }
}
