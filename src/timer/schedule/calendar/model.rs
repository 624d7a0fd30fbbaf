//! A calendar, and the tallies that it keeps of itself.

use std::ops::Range;
use std::sync::OnceLock;

use chrono::Datelike;

use super::holidays::Holidays;
use super::hours::Hours;
use super::tally::Tally;
use crate::base::diagnostic::{Diagnostic, Span};
use crate::base::limits::Budget;
use crate::base::time::{DAY, Instant, Wall, Zone};
use crate::timer::schedule::codes::{INVALID_HOLIDAYS, NEVER_OPEN};
use crate::timer::schedule::error::{Parsed, error};
use crate::timer::schedule::search::merged;

/// Opening hours, holidays and perhaps a zone. A [`Clock`](crate::schedule::Clock) counts time in it.
#[derive(Clone, Debug)]
pub struct Calendar {
    zone: Option<Zone>,
    pub(super) hours: Hours,
    pub(super) holidays: Holidays,
    /// Whether some event has a zone, so that what it closes depends on the instance's.
    has_zoned_events: bool,
    tables: Tables,
    last_listed_year: Option<i32>,
    /// Set once a due time past that year has been logged.
    pub(super) logged: OnceLock<()>,
}

/// Holidays are listed up to 2100 at once. The tables up to 2400 and 10000 wait for a question
/// that reaches so far, and all count from the same beginning, so their totals agree.
pub(super) const HORIZONS: [i64; 3] = [47_482 * DAY, 157_054 * DAY, Instant::MAX.0 + 2 * DAY];

/// The tables for one zone, and those for the next. Reading them takes no lock.
#[derive(Clone, Debug, Default)]
struct Tables {
    zone: Zone,
    /// `None` where the holidays are too many to list. The calendar then stays closed.
    by_horizon: [OnceLock<Option<Table>>; 3],
    next: OnceLock<Box<Tables>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Table {
    pub open: Tally,
    /// Counts the whole of each working day.
    pub days: Tally,
}

impl Calendar {
    /// A calendar in its own zone or, without one, in that of each instance.
    ///
    /// # Errors
    /// Fails if it is never open, or has too many holidays.
    #[doc(hidden)]
    pub fn new(
        hours: &Hours,
        holidays: Holidays,
        zone: Option<Zone>,
    ) -> Result<Self, Box<Diagnostic>> {
        Self::within(hours, holidays, zone, &Holidays::budget())
    }

    /// As [`Calendar::new`], for the calendars of one file, which share a budget.
    pub(crate) fn within(
        hours: &Hours,
        holidays: Holidays,
        zone: Option<Zone>,
        budget: &Budget<'_>,
    ) -> Parsed<Self> {
        let (hours, first_zone) = (hours.joined(), zone.unwrap_or_default());
        let Ok(closed) = holidays.closed(HORIZONS[0], first_zone, budget) else {
            let message = "the holidays pass the limit of a million up to the year 2100";
            let help =
                "give events that come back often an `UNTIL`, or leave them out with `except`";
            return Err(error(&INVALID_HOLIDAYS, Span::default(), message, help));
        };
        let listed = closed.iter().filter(|(_, event)| !event.is_endless()).map(|it| it.0.start);
        let has_endless = holidays.events.iter().any(|event| event.is_endless());
        let last_listed_year = last_year(listed.collect(), has_endless);
        let table = Table::new(&hours, closed.into_iter().map(|it| it.0).collect(), HORIZONS[0]);
        let by_horizon = [Some(table).into(), OnceLock::new(), OnceLock::new()];
        let calendar = Self {
            zone,
            hours,
            has_zoned_events: holidays.events.iter().any(|event| event.zone.is_some()),
            holidays,
            tables: Tables { zone: first_zone, by_horizon, next: OnceLock::new() },
            last_listed_year,
            logged: OnceLock::new(),
        };
        let open = calendar.tables(first_zone).next().map(|table| &table.open);
        if open.is_none_or(|open| open.before(0) == open.before(HORIZONS[0])) {
            let help = "give it hours, such as `hours = { mon-fri = [\"09:00-17:00\"] }`";
            return Err(error(&NEVER_OPEN, Span::default(), "this calendar is never open", help));
        }
        Ok(calendar)
    }

    /// Its own zone.
    pub fn zone(&self) -> Option<Zone> {
        self.zone
    }

    /// The year after which its holidays run out, if they are listed year by year.
    pub fn last_listed_year(&self) -> Option<i32> {
        self.last_listed_year
    }

    /// The tables for the wall clock of `zone`, from the nearest horizon on.
    pub(super) fn tables(&self, zone: Zone) -> impl Iterator<Item = &Table> {
        let mut tables = &self.tables;
        while self.has_zoned_events && tables.zone != zone {
            tables = tables.next.get_or_init(|| Box::new(Tables { zone, ..Tables::default() }));
        }
        tables.by_horizon.iter().zip(HORIZONS).map_while(move |(table, end)| {
            let list = || {
                let closed = self.holidays.closed(end, tables.zone, &Holidays::budget()).ok()?;
                Some(Table::new(&self.hours, closed.into_iter().map(|it| it.0).collect(), end))
            };
            table.get_or_init(list).as_ref()
        })
    }
}

/// Equal calendars keep the same time, however their holidays are named and ordered.
impl PartialEq for Calendar {
    fn eq(&self, other: &Self) -> bool {
        let [own_zones, other_zones] =
            [self, other].map(|it| it.holidays.events.iter().filter_map(|event| event.zone));
        (self.zone, &self.hours, &self.tables.by_horizon[0])
            == (other.zone, &other.hours, &other.tables.by_horizon[0])
            && own_zones.eq(other_zones)
    }
}

impl Eq for Calendar {}

impl Table {
    fn new(hours: &Hours, mut closed: Vec<Range<i64>>, end: i64) -> Self {
        let mut opened = Vec::new();
        for (&day, spans) in &hours.dates {
            closed.push(hours.usual_extent(day));
            opened.extend(spans.iter().map(|span| day * DAY + span.start..day * DAY + span.end));
        }
        let closed = merged(closed);
        let open = Tally::new(hours.week(), closed.clone(), opened, end);
        // A day is a working day if one of its own spans is open before midnight.
        let is_working = |day: i64| open.before((day + 1) * DAY) > open.before(hours.start_of(day));
        let idle = closed.iter().map(|range| {
            let (first, last) = (Wall(range.start).day_number(), Wall(range.end - 1).day_number());
            (first + i64::from(is_working(first))) * DAY
                ..(last + i64::from(!is_working(last))) * DAY
        });
        let own = hours.dates.iter().filter(|(_, spans)| !spans.is_empty());
        let own = own.map(|(day, _)| day * DAY..(day + 1) * DAY).collect();
        Self { days: Tally::new(hours.working_week(), idle.collect(), own, end), open }
    }
}

/// The last year of the holidays that start at these readings. Beside endless ones, a date is a
/// one-off unless the two years before have dates too.
fn last_year(mut starts: Vec<i64>, has_endless: bool) -> Option<i32> {
    starts.sort_unstable();
    let year = |wall: i64| Wall(wall).date().year();
    let is_listed = |wanted: i32| starts.binary_search_by_key(&wanted, |&at| year(at)).is_ok();
    let last = *starts.last()?;
    // Many a year's list ends with the New Year's Day after it.
    let last = Some(year(last - 7 * DAY)).filter(|&it| is_listed(it)).unwrap_or(year(last));
    let is_a_list = !has_endless || is_listed(last - 1) && is_listed(last - 2);
    (is_a_list && last < year(HORIZONS[0]) - 1).then_some(last)
}
