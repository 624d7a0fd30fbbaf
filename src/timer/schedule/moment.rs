//! A date and time as written, which may still need a zone.

use serde::{Deserialize, Serialize};

use crate::base::time::{Instant, Wall, Zone};

/// `2027-01-16T10:00`, perhaps with an offset, a `[Zone]` or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Moment {
    /// The milliseconds of a [`Wall`].
    pub(super) wall: i64,
    pub(super) offset: Option<i64>,
    pub(super) zone: Option<Zone>,
    /// Exact milliseconds after that, for the end of an interval.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub(super) later: i64,
}

fn is_zero(millis: &i64) -> bool {
    *millis == 0
}

impl Moment {
    /// The instant. `zone` serves if the text had neither an offset nor a zone of its own.
    pub fn instant(&self, zone: Zone) -> Instant {
        let start = match self.offset {
            Some(offset) => Instant(self.wall.saturating_sub(offset)),
            None => self.zone.unwrap_or(zone).reading(Wall(self.wall)).earlier(),
        };
        Instant(start.0.saturating_add(self.later))
    }
}
