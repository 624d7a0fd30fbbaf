//! What one handle has done since it started.

/// Counts for the metrics.
#[derive(Clone, Debug, Default)]
pub struct Meter {
    /// Commands that it has answered.
    pub commands: u64,
    /// Events that it has handed out.
    pub claimed: u64,
    /// Transactions that failed.
    pub failures: u64,
    /// The firings in each of [`Meter::BUCKETS`], and then those that were later still.
    pub delays: [u64; Self::BUCKETS.len() + 1],
    /// The sum of their delays.
    pub delay_millis: i64,
}

impl Meter {
    /// The upper ends of the delay's buckets, in milliseconds.
    pub const BUCKETS: [i64; 14] =
        [1, 2, 5, 10, 20, 50, 100, 250, 500, 1_000, 5_000, 30_000, 300_000, 3_600_000];

    pub(super) fn fired(&mut self, delay_millis: i64) {
        self.delays[Self::BUCKETS.partition_point(|&end| end < delay_millis)] += 1;
        self.delay_millis = self.delay_millis.saturating_add(delay_millis);
    }
}
