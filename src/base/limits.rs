//! Every limit on size, nesting and work, in one place.

use std::cell::Cell;

/// Declares each limit once: as a field, a default, a name for `--limit` and a line in the manual.
macro_rules! limits {
    ($($(#[doc = $doc:literal])+ $name:ident: $ty:ty = $default:expr;)*) => {
        /// How much duetime accepts before it refuses. The defaults lie well above real use.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Limits {
            $($(#[doc = $doc])+ pub $name: $ty,)*
        }

        impl Limits {
            /// The default limits, as a constant.
            pub const DEFAULT: Self = Self { $($name: $default,)* };

            /// Each limit's name, its value and what it counts.
            pub fn list(&self) -> Vec<(&'static str, u64, &'static str)> {
                vec![$((stringify!($name), self.$name as u64, concat!($($doc),+).trim_ascii())),*]
            }

            /// The same limits with the one of that name changed, or `None` if there is no such
            /// limit.
            #[must_use]
            pub fn with(mut self, name: &str, value: usize) -> Option<Self> {
                match name {
                    $(stringify!($name) => self.$name = value as $ty,)*
                    _ => return None,
                }
                Some(self)
            }
        }
    };
}

limits! {
    /// Bytes in one expression.
    source_bytes: usize = 1 << 20;
    /// Parentheses, calls, signs and `if`s inside one another, and steps in a path. At most 100.
    nesting: usize = Limits::MAX_NESTING;
    /// Digits in a decimal number, written out in full.
    digits: usize = 10_000;
    /// Bytes in a string that an expression builds.
    string_bytes: usize = 16 << 20;
    /// Bytes in a regular expression, a date pattern or a number pattern.
    pattern_bytes: usize = 64 << 10;
    /// Steps that one evaluation may spend on regular expressions, long strings and long numbers.
    /// A step is about a nanosecond.
    work: u64 = 500_000_000;
    /// Mistakes reported for one expression.
    diagnostics: usize = 100;
    /// Bytes in a file that is read whole: a timer file, BPMN, a schema, a context or a calendar.
    file_bytes: usize = 64 << 20;
    /// Bytes in one line of JSON Lines.
    line_bytes: usize = 16 << 20;
    /// Firings that `next` lists, or that a drawing or a test collects.
    listed_firings: usize = 100_000;
    /// Bytes in the context of one workflow instance.
    context_bytes: usize = 1 << 20;
    /// Bytes in the id of an instance or a command, the name of an activity, or a token.
    name_bytes: usize = 512;
    /// Activities that one workflow instance may have active at once. At most 65,535.
    active_activities: usize = 10_000;
    /// Bytes in those activities together: their names, tokens and contexts, and 64 for each timer.
    activity_bytes: usize = 4 << 20;
    /// Steps that one instance's expressions may spend together on one command or one moment.
    instance_work: u64 = 500_000_000;
    /// Milliseconds that a period from a context or a `schedule` command must at least have.
    period_millis: u64 = 1_000;
    /// Bytes in the body of an HTTP request.
    body_bytes: usize = 8 << 20;
    /// Bytes of events in the answer to commands, beyond which it has only their rejections.
    answer_bytes: usize = 32 << 20;
    /// Commands, events or ids in one HTTP request.
    batch_items: usize = 10_000;
    /// Seconds that a claim may wait for events.
    wait_seconds: u64 = 300;
    /// HTTP requests that may wait for the store at once.
    queued_requests: usize = 1_024;
    /// HTTP connections that may be open at once.
    connections: usize = 4_096;
}

impl Limits {
    /// The depth at which the grammar itself stops, so that a 2 MiB stack always suffices.
    pub const MAX_NESTING: usize = 100;

    /// The limit on nesting, which can be set lower than the grammar's but not higher.
    pub(crate) fn nesting_in_force(&self) -> usize {
        self.nesting.min(Self::MAX_NESTING)
    }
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

    /// A budget that allows no more than so many steps.
    pub(crate) fn at_most(limits: &'a Limits, steps: u64) -> Self {
        Self { limits, spent: Cell::new(limits.work.saturating_sub(steps)) }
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
