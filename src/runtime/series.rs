//! Where a repeating timer stands in its series of slots.

use super::instance::{Armed, Position};
use crate::base::time::{DAY, Instant};
use crate::timer::schedule::{Clock, Schedule, Series, Slot};
use crate::timer::{Kind, Timer, Trigger};

/// Whether a timer fires once even if it has a cycle.
#[inline]
pub(super) fn is_one_off(timer: &Timer) -> bool {
    timer.interrupting || timer.kind == Kind::Standalone
}

pub(super) fn cycle_in(resolved: Option<Schedule>) -> Option<Box<Series>> {
    if let Schedule::Cycle(series) = resolved? { Some(Box::new(series)) } else { None }
}

/// The slots of a timer that fires more than once.
#[inline]
pub(super) fn series_of<'a>(timer: &'a Timer, armed: &'a Armed) -> Option<&'a Series> {
    match (&timer.repeat, &timer.trigger) {
        _ if is_one_off(timer) => None,
        (Some(repeat), _) => Some(&repeat.series),
        (_, Trigger::Schedule(Schedule::Cycle(series))) => Some(series),
        _ => armed.progress.as_ref()?.cycle.as_deref(),
    }
}

/// A `repeat` is anchored at its first due time, so until then it needs no state of its own.
pub(super) fn position_in_repeat(armed: &Armed) -> Position {
    let slot = Slot { number: 0, at: armed.due };
    armed.position().unwrap_or(Position::new(armed.due, slot, None))
}

/// The first slot that is later than both `now` and the slot of the pending occurrence.
pub(super) fn position_after(
    timer: &Timer,
    armed: &Armed,
    now: Instant,
    clock: Clock<'_>,
) -> Option<Position> {
    let series = series_of(timer, armed)?;
    if timer.repeat.is_none() && armed.position().is_none() {
        // A deploy has brought this cycle, which takes over after the pending occurrence. Only a
        // cron line leaves out a slot at the very moment of arming by itself.
        let armed_at = if series.period().is_some() { now.checked_add(1)? } else { now };
        let slot = series.first(armed.due, armed_at, clock)?;
        let before = if series.has_start() { armed.fired() + 1 } else { 0 };
        let last = series.firings(slot).map(|firings| firings.saturating_add(before));
        return Some(Position::new(armed.due, slot, last));
    }
    let position = position_in_repeat(armed);
    let after = Instant(now.0.saturating_sub(position.delay)).max(position.slot.at);
    let slot = series.next(position.anchor, position.slot.number, after, clock)?;
    Some(Position { slot, ..position })
}

/// Goes on at the first slot after `now`, and gives its time. That may be the pending occurrence's
/// own, if an operator has moved the occurrence ahead of it.
pub(super) fn move_to_next_slot(
    timer: &Timer,
    armed: &mut Armed,
    now: Instant,
    clock: Clock<'_>,
) -> Option<Instant> {
    let own = armed.position().filter(|position| position.due(clock) > Some(now));
    let position = own.or_else(|| position_after(timer, armed, now, clock))?;
    let progress = armed.progress_mut();
    (progress.position, progress.is_moved) = (Some(position), false);
    position.due(clock)
}

/// The series that the pending occurrence is a slot of, even if the timer fires only that once.
pub(super) fn pending_series<'a>(timer: &'a Timer, armed: &'a Armed) -> Option<&'a Series> {
    let is_spelled_out = matches!(timer.trigger, Trigger::Schedule(_));
    series_of(timer, armed).or(armed.progress.as_ref()?.cycle.as_deref().filter(|_| is_spelled_out))
}

/// A slot as other hours place it, even if that is in the past.
pub(super) fn position_anew(
    series: &Series,
    position: Position,
    clock: Clock<'_>,
) -> Option<Position> {
    let slot = match position.slot.number.checked_sub(1) {
        Some(previous) => series.next(position.anchor, previous, Instant::MIN, clock),
        None => series.first(position.anchor, Instant::MIN, clock),
    };
    Some(Position { slot: slot?, ..position })
}

/// Lets the later slots of a `repeat` follow its pending occurrence, which the clock moves to `due`.
///
/// They count from that new time, unless one could then come earlier: from 31 January, a monthly
/// slot that is put off on 28 February must still be followed by one on 31 March.
pub(super) fn delay_series(timer: &Timer, armed: &mut Armed, due: Instant) {
    let Some(period) = timer.repeat.as_ref().and_then(|repeat| repeat.series.period()) else {
        return;
    };
    if due == armed.due {
        return;
    }
    let position = position_in_repeat(armed);
    let delay = position.delay.saturating_add(due.0 - armed.due.0);
    let keeps_slots = period.typical_millis() >= 28 * DAY || armed.is_moved();
    armed.progress_mut().position = keeps_slots.then_some(Position { delay, ..position });
}
