//! Every limit on size, nesting and work, in one place.

use std::cell::Cell;

/// How much duetime accepts before it refuses. The defaults lie well above real use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes in one expression.
    pub source_bytes: usize,
    /// Parentheses, calls, signs and `if`s inside one another. At most [`Limits::MAX_NESTING`].
    pub nesting: usize,
    /// Digits in a decimal number, written out in full.
    pub digits: usize,
    /// Bytes in a string that an expression builds.
    pub string_bytes: usize,
    /// Bytes in a regular expression, a date pattern or a number pattern.
    pub pattern_bytes: usize,
    /// Steps that one evaluation may spend on regular expressions, long strings and long numbers.
    /// A step is about a nanosecond.
    pub work: u64,
    /// Mistakes reported for one expression.
    pub diagnostics: usize,
    /// Bytes in a file that is read whole: a timer file, BPMN, a schema, a context or a calendar.
    pub file_bytes: usize,
    /// Bytes in one line of JSON Lines.
    pub line_bytes: usize,
    /// Firings that `next` lists, or that a drawing or a test collects.
    pub listed_firings: usize,
    /// Bytes in the context of one workflow instance.
    pub context_bytes: usize,
    /// Bytes in the id of an instance or a command, the name of an activity, or a token.
    pub name_bytes: usize,
    /// Activities that one workflow instance may have active at once. At most 65,535.
    pub active_activities: usize,
    /// Bytes in the body of an HTTP request.
    pub body_bytes: usize,
    /// Commands, events or ids in one HTTP request.
    pub batch_items: usize,
    /// Seconds that a claim may wait for events.
    pub wait_seconds: u64,
    /// HTTP requests that may wait for the store at once.
    pub queued_requests: usize,
}

impl Limits {
    /// The depth at which the grammar itself stops, so that a 2 MiB stack always suffices.
    pub const MAX_NESTING: usize = 100;

    /// The default limits, as a constant.
    pub const DEFAULT: Self = Self {
        source_bytes: 1 << 20,
        nesting: Self::MAX_NESTING,
        digits: 10_000,
        string_bytes: 16 << 20,
        pattern_bytes: 64 << 10,
        work: 500_000_000,
        diagnostics: 100,
        file_bytes: 64 << 20,
        line_bytes: 16 << 20,
        listed_firings: 100_000,
        context_bytes: 1 << 20,
        name_bytes: 512,
        active_activities: 10_000,
        body_bytes: 8 << 20,
        batch_items: 10_000,
        wait_seconds: 300,
        queued_requests: 1_024,
    };
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

/// The limits of one evaluation, and the work it has done so far.
#[derive(Debug)]
pub struct Budget<'a> {
    /// The limits in force.
    pub limits: &'a Limits,
    spent: Cell<u64>,
}

/// An evaluation passed [`Limits::work`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("this takes more work than one evaluation may do")]
pub struct Exhausted;

impl<'a> Budget<'a> {
    /// A budget with nothing spent.
    #[inline]
    pub fn new(limits: &'a Limits) -> Self {
        Self { limits, spent: Cell::new(0) }
    }

    /// Records work, before it is done where possible.
    #[inline]
    pub fn spend(&self, steps: u64) -> Result<(), Exhausted> {
        self.spent.set(self.spent.get().saturating_add(steps));
        if self.spent.get() > self.limits.work { Err(Exhausted) } else { Ok(()) }
    }

    /// The steps that may still be spent.
    pub fn left(&self) -> u64 {
        self.limits.work.saturating_sub(self.spent.get())
    }
}

impl Default for Budget<'static> {
    fn default() -> Self {
        Self::new(&Limits::DEFAULT)
    }
}
