//! Round local times to mark a time axis with.

use chrono::Datelike;

use super::narrator::clock;
use crate::base::time::{DAY, Date, HOUR, Instant, MINUTE, SECOND, WEEK, Wall, Zone};

const MOST_TICKS: i64 = 12;
/// 1970-01-05, the first Monday, from which weeks are counted.
const MONDAY: i64 = 4 * DAY;

/// A labelled line on the axis.
pub(super) struct Tick {
    pub at: Instant,
    pub label: String,
    /// The day or the year, where it differs from that of the tick before.
    pub above: Option<String>,
}

/// The ticks from `start` to `end`, as many as there is room for.
pub(super) fn ticks(start: Instant, end: Instant, zone: Zone) -> Vec<Tick> {
    let (first, length) = (zone.wall(start), end.0 - start.0);
    let units: [(i64, &[i64]); 5] = [
        (1, &[1, 10, 100]),
        (SECOND, &[1, 5, 15, 30]),
        (MINUTE, &[1, 2, 5, 15, 30]),
        (HOUR, &[1, 2, 3, 6, 12]),
        (DAY, &[1, 2, 7, 14]),
    ];
    let mut steps = units.iter().flat_map(|&(unit, counts)| counts.iter().map(move |n| n * unit));
    let step = steps.find(|step| length / step < MOST_TICKS);
    let wall = |number: i64| match step {
        Some(step) => Some(Wall(first.0 - (first.0 - MONDAY).rem_euclid(step) + number * step)),
        None => {
            let fits = |months: &i64| length / (months * 4 * WEEK) < MOST_TICKS;
            let months =
                [1, 2, 3, 6, 12, 24, 60, 120, 600, 1200].into_iter().find(fits).unwrap_or(12_000);
            let since_zero = i64::from(first.date().year()) * 12 + i64::from(first.date().month0());
            let year_zero = Wall::new(Date::from_yo_opt(0, 1)?, 0);
            year_zero.add_months((since_zero / months + number) * months)
        }
    };
    let mut previous = None;
    let mut times: Vec<_> =
        (0..=2 * MOST_TICKS).filter_map(wall).map(|it| zone.reading(it).earlier()).collect();
    times.retain(|at| (start..=end).contains(at));
    times.sort();
    times.dedup();
    let tick = |at| {
        let date = zone.wall(at).date();
        let (label, above) = match step {
            Some(..DAY) => (clock(zone, at), date.format("%a %-d %b %Y").to_string()),
            Some(_) => (date.format("%a %-d").to_string(), date.format("%B %Y").to_string()),
            None => (date.format("%b").to_string(), date.year().to_string()),
        };
        let is_new = previous.replace(above.clone()).as_ref() != Some(&above);
        Tick { at, label, above: is_new.then_some(above) }
    };
    times.into_iter().map(tick).collect()
}
