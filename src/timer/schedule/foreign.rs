//! Spellings that single BPMN engines have, and that our own files do not take.

use super::cron::Weekdays;
use super::duration::with_minutes;
use super::error::Parsed;
use super::kind::Schedule;
use crate::base::time::{Moment, Wall};

/// What a number without a unit means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BareNumbers {
    Refused,
    /// As in jBPM.
    Milliseconds,
}

impl Schedule {
    /// As [`Schedule::parse`], but it also takes jBPM's `5m` and Activiti's `START/PERIOD`.
    pub(crate) fn parse_foreign(
        text: &str,
        weekdays: Option<Weekdays>,
        bare: BareNumbers,
    ) -> Parsed<Self> {
        Self::parse(text, weekdays).or_else(|error| {
            if text.trim().len() > Self::MOST_BYTES {
                return Err(error);
            }
            interval_end(text).or_else(|| shorthand(text, bare)).ok_or(error)
        })
    }
}

/// `START/PERIOD` fires once, at its end.
fn interval_end(text: &str) -> Option<Schedule> {
    let (start, period) = text.rsplit_once('/')?;
    let (Schedule::Date(start), Schedule::Duration(period)) =
        (start.parse().ok()?, period.parse().ok()?)
    else {
        return None;
    };
    let wall = period.move_wall(Wall(start.wall))?.0;
    // With a zone, an offset holds for the start alone.
    let offset = start.offset.filter(|_| start.zone.is_none() || period.is_exact());
    Some(Schedule::Date(Moment { wall, offset, later: period.millis, ..start }))
}

/// `1h 30m` or `1000###5m`, read with its units spelled out.
fn shorthand(text: &str, bare: BareNumbers) -> Option<Schedule> {
    let spell = |duration: &str| {
        let mut spelled = with_minutes(duration.trim());
        if bare == BareNumbers::Milliseconds
            && spelled.ends_with(|last: char| last.is_ascii_digit())
        {
            spelled.push_str("ms");
        }
        spelled
    };
    text.split("###").map(spell).collect::<Vec<_>>().join("###").parse().ok()
}
