//! The BPMN engines that a model may be drawn for, and where their times part from ours.

use std::iter::successors;

use chrono::Datelike;

use super::arithmetic::SignedPeriod;
use super::cron::Weekdays;
use super::kind::Schedule;
use super::period::Period;
use super::search::first_where;
use super::series::{Pattern, Series};
use crate::base::time::{DAY, Instant, Moment, Reading, SECOND, WEEK, Wall, Zone};

/// The engine that a BPMN file was drawn for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Vendor {
    Camunda7,
    /// Camunda 8.
    Zeebe,
    /// Activiti too, from which it descends.
    Flowable,
    Jbpm,
    Spiff,
    /// The file names none.
    #[default]
    Unknown,
}

/// The first firing on which an engine and duetime disagree. `None` is no firing at all.
pub(crate) struct Difference {
    pub ours: Option<Instant>,
    pub theirs: Option<Instant>,
    /// What the engine does, to follow its name.
    pub cause: &'static str,
}

/// A timer's schedule, as it would be armed now.
#[derive(Clone, Copy)]
pub(crate) struct Arming<'a> {
    pub schedule: &'a Schedule,
    pub text: &'a str,
    /// Whether it fires once, even with a cycle.
    pub is_one_off: bool,
    pub now: Instant,
    pub zone: Zone,
}

impl Vendor {
    pub fn name(self) -> &'static str {
        match self {
            Self::Camunda7 => "Camunda 7",
            Self::Zeebe => "Camunda 8",
            Self::Flowable => "Flowable",
            Self::Jbpm => "jBPM",
            Self::Spiff => "SpiffWorkflow",
            Self::Unknown => "an engine",
        }
    }

    /// How it numbers weekdays. Camunda 7 has used both ways.
    pub fn weekdays(self) -> Option<Weekdays> {
        match self {
            Self::Zeebe => Some(Weekdays::Spring),
            Self::Flowable => Some(Weekdays::Quartz),
            _ => None,
        }
    }

    /// Where it would fire at another time than duetime, as far as the text alone decides that.
    pub fn difference(self, arming: Arming<'_>) -> Option<Difference> {
        let series = match arming.schedule {
            Schedule::Duration(period) => return self.in_duration(*period, arming),
            Schedule::Date(_) => return None,
            Schedule::Cycle(series) => series,
        };
        match (&series.rule, series.end) {
            (&Pattern::Starting(start, period), _) => {
                let arming = Arming { zone: start.zone.unwrap_or(arming.zone), ..arming };
                self.in_cycle_from(start.instant(arming.zone), period, series, arming)
            }
            (&Pattern::Every(period), Some(end)) if self == Self::Camunda7 => {
                counted_back(end, period, series, arming)
            }
            (&Pattern::Every(period), _) => self.in_duration(period, arming),
            (Pattern::Cron(_), _) => {
                self.in_weekday_step(arming).or_else(|| self.at_clock_change(series, arming))
            }
            _ => None,
        }
    }

    fn in_duration(
        self,
        period: Period,
        Arming { now, zone, .. }: Arming<'_>,
    ) -> Option<Difference> {
        let (theirs, cause) = match self {
            Self::Camunda7 if period.weeks > 4 => {
                let date = Wall(period.weeks * WEEK).date();
                let months = i64::from(date.year() - 1970) * 12 + i64::from(date.month0());
                let days = date.day0().into();
                (Period { months, weeks: 0, days, ..period }, "turns weeks into months and days")
            }
            Self::Flowable if period.millis % SECOND != 0 => {
                let millis = period.millis / SECOND * SECOND;
                (Period { millis, ..period }, "drops the fraction of a second")
            }
            _ => return None,
        };
        // Months differ in length, so the two may agree if armed in this one.
        (0..12).find_map(|months| {
            let armed = now.checked_add(months * 31 * DAY)?;
            differing(period.add_to(armed, zone), theirs.add_to(armed, zone), cause)
        })
    }

    fn in_cycle_from(
        self,
        start: Instant,
        period: Period,
        series: &Series,
        arming: Arming<'_>,
    ) -> Option<Difference> {
        /// Some years of daily slots.
        const MOST_COMPARED: usize = 4_000;
        let Arming { now, zone, .. } = arming;
        if start < now && matches!(self, Self::Zeebe | Self::Jbpm) {
            return differing(first(series, now, zone), Some(now), "starts a past cycle at once");
        }
        if arming.is_one_off || !matches!(self, Self::Camunda7 | Self::Zeebe | Self::Flowable) {
            return None;
        }
        let theirs = successors(Some(start), |&last| self.step(last, period, zone));
        let may_drift = period.months > 0 || !period.is_exact() && zone != Zone::UTC;
        let pairs = series.slots(start, zone.into()).zip(theirs);
        let mut coming = (pairs.take(if may_drift { MOST_COMPARED } else { 0 }))
            .filter(|(ours, theirs)| ours.at.max(*theirs) >= now);
        let cause = "counts each slot from the one before, and so drifts";
        coming.find_map(|(ours, theirs)| differing(Some(ours.at), Some(theirs), cause)).or_else(
            || {
                let count = series.count.filter(|_| self == Self::Camunda7)?;
                let extra = series.next(start, count.checked_sub(1)?, start, zone.into())?.at;
                differing(
                    None,
                    Some(extra).filter(|&at| at >= now),
                    "does not count the start in `Rn`",
                )
            },
        )
    }

    /// Java's `Calendar`, unlike java.time, goes back out of a skipped hour when it adds days.
    fn step(self, last: Instant, period: Period, zone: Zone) -> Option<Instant> {
        let wall = period.move_wall(zone.wall(last))?;
        match zone.reading(wall) {
            Reading::Skipped(after) if self != Self::Zeebe && period.months == 0 => {
                Instant(wall.0 - zone.offset(after))
            }
            reading => reading.earlier(),
        }
        .checked_add(period.millis)
    }

    fn in_weekday_step(self, arming: Arming<'_>) -> Option<Difference> {
        let (head, weekday) = arming.text.trim().rsplit_once(' ')?;
        let is_affected = self == Self::Zeebe && head.split_whitespace().count() == 5;
        let step = weekday.strip_prefix("*/").filter(|_| is_affected)?;
        let theirs = Schedule::parse(&format!("{head} 0-6/{step}"), self.weekdays()).ok()?;
        // Some day of the next weeks begins with another firing.
        (0..400).find_map(|days| {
            let armed = arming.now.checked_add(days * DAY)?;
            let [ours, theirs] =
                [arming.schedule, &theirs].map(|it| it.times(armed, arming.zone.into()).next());
            differing(ours, theirs, "counts a weekday step from Sunday")
        })
    }

    fn at_clock_change(self, cron: &Series, arming: Arming<'_>) -> Option<Difference> {
        let Arming { now, zone, .. } = arming;
        if !matches!(self, Self::Camunda7 | Self::Zeebe | Self::Flowable) {
            return None;
        }
        // A line for one weekday meets a given change only in some years.
        zone.changes_after(now).take(14).find_map(|change| {
            let just_before = Instant(change.0 - 1);
            let (before, after) = (zone.offset(just_before), zone.offset(change));
            // These engines look for the next reading of the clock, which UTC gives unmoved.
            let reading = Wall(first(cron, Instant(just_before.0 + after), Zone::UTC)?.0);
            let ours = first(cron, just_before, zone);
            match zone.reading(reading) {
                Reading::Twice(earlier, later) if self == Self::Flowable && ours != Some(later) => {
                    differing(
                        Some(earlier),
                        Some(later),
                        "takes the second pass of a repeated hour",
                    )
                }
                _ if after < before || ours?.0 >= change.0 + after - before => None,
                reading => differing(ours, Some(reading.later()), "loses a time in a skipped hour"),
            }
        })
    }
}

/// Camunda 7 lays the slots of `Rn/PERIOD/END` backwards from the end.
fn counted_back(
    end: Moment,
    period: Period,
    series: &Series,
    Arming { now, zone, .. }: Arming<'_>,
) -> Option<Difference> {
    let end = Moment::in_zone(end.instant(zone), zone);
    let slot = |back: i64| {
        let at = end.plus(SignedPeriod::from(period).times(-back as f64)?)?.instant(zone);
        (at >= now && series.count.is_none_or(|count| back.unsigned_abs() <= count)).then_some(at)
    };
    slot(0)?;
    let theirs = slot(first_where(0, 0, |back| slot(back).is_none()) - 1);
    differing(first(series, now, zone), theirs, "counts the slots back from the end")
}

fn first(series: &Series, armed: Instant, zone: Zone) -> Option<Instant> {
    series.first(armed, armed, zone.into()).map(|slot| slot.at)
}

fn differing(
    ours: Option<Instant>,
    theirs: Option<Instant>,
    cause: &'static str,
) -> Option<Difference> {
    (ours != theirs).then_some(Difference { ours, theirs, cause })
}
