//! Round local times to mark a time axis with, and the days, months or years above them.

use chrono::Datelike;

use super::narrator::clock;
use crate::base::time::{DAY, Date, HOUR, Instant, MINUTE, SECOND, WEEK, Wall, Zone};

/// 1970-01-05, the first Monday, from which weeks are counted.
const MONDAY: i64 = 4 * DAY;

/// A stretch of an axis, with the ways to write it, the longest first.
pub(super) struct Interval {
    pub from: Instant,
    pub to: Instant,
    pub labels: Vec<String>,
}

pub(super) struct Axis {
    /// From each grid line to the next. The first is left out if it begins before the axis.
    pub ticks: Vec<Interval>,
    /// Whether a tick's label is the time of day at its line, and not the name of what follows.
    pub has_clock_times: bool,
    /// The days, months or years that the ticks divide.
    pub headings: Vec<Interval>,
}

#[derive(Clone, Copy)]
enum Spacing {
    Millis(i64),
    Months(i64),
}

impl Axis {
    /// The axis from `start` to `end`, with about `most_ticks` lines at most.
    pub fn new((start, end): (Instant, Instant), zone: Zone, most_ticks: i64) -> Self {
        let units: [(i64, &[i64]); 5] = [
            (1, &[1, 10, 100]),
            (SECOND, &[1, 5, 15, 30]),
            (MINUTE, &[1, 2, 5, 15, 30]),
            (HOUR, &[1, 2, 3, 6, 12]),
            (DAY, &[1, 7, 14]),
        ];
        // A day's number takes little room, and a line for each day is the easiest to read.
        let most = |millis| if millis == DAY { most_ticks * 5 / 2 } else { most_ticks };
        let fits = |millis: i64| (end.0 - start.0) / millis < most(millis);
        let mut steps = units.iter().flat_map(|&(unit, all)| all.iter().map(move |n| n * unit));
        let mut months = [1, 2, 3, 6, 12, 24, 60, 120, 600, 1200, 6000].into_iter();
        let spacing = steps.find(|&step| fits(step)).map_or_else(
            || Spacing::Months(months.find(|months| fits(months * 4 * WEEK)).unwrap_or(24_000)),
            Spacing::Millis,
        );
        let (tick_forms, heading): (&[&str], Option<(Spacing, &[&str])>) = match spacing {
            Spacing::Millis(..DAY) => {
                (&[], Some((Spacing::Millis(DAY), &["%a %-d %b %Y", "%a %-d %b", "%a %-d", "%-d"])))
            }
            Spacing::Millis(step) => {
                let forms: &[&str] = if step == DAY { &["%a %-d", "%-d"] } else { &["%-d"] };
                (forms, Some((Spacing::Months(1), &["%B %Y", "%b %Y", "%b"])))
            }
            Spacing::Months(..12) => (&["%b"], Some((Spacing::Months(12), &["%Y"]))),
            Spacing::Months(_) => (&["%Y"], None),
        };
        let divide = |(spacing, forms): (Spacing, &[&str])| -> Vec<Interval> {
            let lines = spacing.lines((start, end), zone);
            let ends = lines.iter().skip(1).copied().chain([end]);
            let interval = |(&from, to)| {
                let date = zone.wall(from).date();
                let mut labels: Vec<_> =
                    forms.iter().map(|it| date.format(it).to_string()).collect();
                labels.extend(forms.is_empty().then(|| clock(zone, from)));
                // One day's name would mislead over a firing on the next.
                if let Spacing::Millis(step @ WEEK..) = spacing {
                    let last = Wall(zone.wall(from).0 + step - DAY).date().day();
                    labels[0] += &format!("–{last}");
                }
                Interval { from, to, labels }
            };
            lines.iter().zip(ends).map(interval).collect()
        };
        let mut ticks = divide((spacing, tick_forms));
        ticks.retain(|tick| tick.from >= start);
        let headings = heading.map(divide).unwrap_or_default();
        Self { ticks, has_clock_times: tick_forms.is_empty(), headings }
    }
}

impl Spacing {
    /// The round times up to `end`, from the last one that is not after `start`.
    fn lines(self, (start, end): (Instant, Instant), zone: Zone) -> Vec<Instant> {
        // More than any axis has room for.
        const MOST: i64 = 64;
        let first = zone.wall(start);
        let wall = |number: i64| match self {
            Self::Millis(step) => {
                Some(Wall(first.0 - (first.0 - MONDAY).rem_euclid(step) + number * step))
            }
            Self::Months(step) => {
                let months = i64::from(first.date().year()) * 12 + i64::from(first.date().month0());
                Wall::new(Date::from_yo_opt(0, 1)?, 0).add_months((months / step + number) * step)
            }
        };
        let mut times: Vec<_> =
            (0..MOST).filter_map(wall).map(|wall| zone.reading(wall).earlier()).collect();
        times.retain(|&at| at <= end);
        times.sort();
        times.dedup();
        times.split_off(times.partition_point(|&at| at <= start).saturating_sub(1))
    }
}
