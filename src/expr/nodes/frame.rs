//! What one evaluation can see.

use std::cell::Cell;

use super::anomaly::Anomaly;
use super::error::{EvalError, Stop};
use crate::base::limits::{Budget, Limits};
use crate::base::time::{Instant, Zone};
use crate::expr::value::Value;

/// Fetches the value of a slot that was not filled beforehand.
pub(crate) type Fetch<'a> = &'a dyn Fn(usize) -> Result<Value, EvalError>;

/// All that one evaluation can see.
pub(crate) struct Frame<'a> {
    pub slots: &'a [Value],
    pub fetch: Option<Fetch<'a>>,
    pub now: Instant,
    pub zone: Zone,
    pub budget: Budget<'a>,
    /// The latest turn of the calendar that a date function had to settle, for a sweep to report.
    pub anomaly: Cell<Option<Anomaly>>,
}

impl<'a> Frame<'a> {
    #[inline]
    pub fn new(
        slots: &'a [Value],
        fetch: Option<Fetch<'a>>,
        now: Instant,
        zone: Zone,
        limits: &'a Limits,
    ) -> Self {
        Self { slots, fetch, now, zone, budget: Budget::new(limits), anomaly: Cell::new(None) }
    }

    /// The work that the evaluation has done so far.
    pub fn steps_spent(&self) -> u64 {
        self.budget.limits.work - self.budget.left()
    }

    /// Refuses to build a string past the limit.
    #[inline]
    pub fn allow_string(&self, bytes: usize) -> Result<(), Stop> {
        #[cold]
        fn too_long(limit: usize) -> Stop {
            Stop::bad_value(
                format!("the string would be longer than the limit of {limit} bytes"),
                "build a shorter one",
            )
        }
        let limit = self.budget.limits.string_bytes;
        if bytes <= limit { Ok(()) } else { Err(too_long(limit)) }
    }
}
