//! Bringing timers back from a time that the clock has shown by mistake.

use super::event::Reason;
use super::instance::{Phase, Position};
use super::series::series_of;
use super::transition::Transition;
use crate::base::time::Instant;

impl Transition<'_, '_> {
    /// Arms again what was armed after `horizon`, and takes each series that has run ahead back to
    /// its next slot. What has fired meanwhile still counts.
    pub fn rewind(&mut self, horizon: Instant) {
        for index in 0..self.instance.timers.len() {
            let Some(timer) = self.definition(index) else { continue };
            let (clock, armed) = (self.clock(index, timer), &self.instance.timers[index]);
            if armed.is_counting() && armed.armed > horizon {
                let outcome = self.start_series(index, timer, self.now);
                self.settle(index, timer, outcome);
            } else if let (Phase::Pending, Some(series), Some(position)) =
                (armed.phase, series_of(timer, armed), armed.position())
                && let Some(slot) = match timer.repeat {
                    Some(_) => {
                        series.next(position.anchor, 0, self.now.max(position.anchor), clock)
                    }
                    None => series.first(position.anchor, self.now, clock),
                }
                && slot.at < position.slot.at
                && let position = (Position { slot, ..position })
                && let Some(due) = position.due(clock)
            {
                self.instance.timers[index].progress_mut().position = Some(position);
                self.schedule(index, timer, due, Some(Reason::ClockWentBack));
            }
        }
    }
}
