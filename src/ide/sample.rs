//! What the values and firings that an editor shows are worked out with.

use crate::base::time::{Instant, Zone};
use crate::{Engine, Settings};

/// What values and firings are worked out for.
#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// The present moment, at which every timer is taken to be armed.
    pub now: Instant,
    /// The zone, where the file names none.
    pub zone: Zone,
    /// A sample context in JSON. Without one, nothing is shown that would depend on it.
    pub context: Option<&'a str>,
}

/// The engine with so little work allowed that no evaluation can hold up typing.
pub(super) fn with_work_cap(engine: &Engine) -> Engine {
    const MOST_WORK: u64 = 1_000_000;
    let mut limits = *engine.limits();
    limits.work = limits.work.min(MOST_WORK);
    engine.clone().with_settings(Settings { limits, ..*engine.settings() })
}
