//! A cron line's slots in a calendar's hours.

use super::line::Cron;
use crate::base::time::{DAY, Instant, Wall, Zone};
use crate::timer::schedule::calendar::WorkingTime;
use crate::timer::schedule::clock::{Clock, Closed, LOOK_BACK};
use crate::timer::schedule::search::{LONGEST_WAIT, first_where};

impl Cron {
    /// The first slot from `earliest` on that fires later than `after`: its own time, and when it
    /// fires.
    pub(crate) fn slot(
        &self,
        earliest: Instant,
        after: Instant,
        clock: Clock<'_>,
    ) -> Option<(Instant, Instant)> {
        let from = after.checked_add(1)?.max(earliest);
        // The line's zone is not that of the opening hours.
        let (working, zone) = (clock.working(), self.zone.unwrap_or(clock.zone));
        let found = match (working, clock.closed) {
            (None, _) => self.first_from(from, zone),
            (Some(working), Closed::Skip) => self.first_open(from, zone, working),
            (Some(working), Closed::Previous) => self.first_moved_back(from, zone, working),
            (Some(working), Closed::Next) => {
                // A slot since the last closing is still to come, at the next opening.
                let waits = |at| working.forward(Instant(at)).is_none_or(|opening| opening > after);
                let at = self.first_from(Instant(first_where(earliest.0, from.0, waits)), zone)?;
                return Some((at, working.forward(at)?));
            }
        };
        found.zip(found)
    }

    fn first_open(&self, from: Instant, zone: Zone, working: WorkingTime<'_>) -> Option<Instant> {
        let first = self.first_from(from, zone)?;
        let mut at = first;
        while !working.admits(at) {
            at = self.first_from(working.next_opening(at)?, zone)?;
            if at.0 - first.0 > LONGEST_WAIT {
                return None;
            }
        }
        Some(at)
    }

    /// Slots that move back may pass each other, so this looks at it from the other side: it finds
    /// the first open time of the line that has a slot, on its own day or on the closed ones after.
    fn first_moved_back(
        &self,
        from: Instant,
        zone: Zone,
        working: WorkingTime<'_>,
    ) -> Option<Instant> {
        let limit = self.first_from(from, zone)?.0 + LONGEST_WAIT;
        let mut at = from;
        while at.0 < limit {
            let within_reach = Instant(self.first_from(at, zone)?.0 - (LOOK_BACK + 1) * DAY);
            at = self.first_time_from(at.max(within_reach), zone)?;
            if !working.admits(at) {
                at = working.next_opening(at)?;
                continue;
            }
            let wall = zone.wall(at);
            let mut next = Wall((wall.day_number() + 1) * DAY);
            for days in 0..=LOOK_BACK {
                let later = wall.add_days(days)?;
                let open = zone.reading(later).earlier();
                if days > 0 && working.admits(open) {
                    // As long as that day stays open, it keeps any slot from moving back to today.
                    if let Some(closing) = working.next_closing(open, Instant(open.0 + DAY)) {
                        next = next.min(zone.wall(closing).add_days(-days)?);
                    }
                    break;
                }
                if self.fires_on(later.date()) {
                    return Some(at);
                }
            }
            at = zone.first_reaching(next).max(at.checked_add(1)?);
        }
        None
    }
}
