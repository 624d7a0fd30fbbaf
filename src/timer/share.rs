//! A percentage of another timer's length, as in `after = "80%"`.

/// In millionths of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Share(i64);

impl Share {
    pub const WHOLE: Self = Self(1_000_000);

    /// Reads the number before the `%`: more than 0, with at most four decimals.
    pub fn parse(percent: &str) -> Option<Self> {
        let (whole, decimals) = percent.split_once('.').unwrap_or((percent, ""));
        let digits = format!("{whole}{decimals:0<4}");
        let is_plain = decimals.len() <= 4 && digits.bytes().all(|byte| byte.is_ascii_digit());
        digits.parse().ok().filter(|&millionths| is_plain && millionths > 0).map(Self)
    }

    /// This share of a length, rounded up so that nothing fires early.
    pub fn of(self, millis: i64) -> i64 {
        let product = u128::from(millis.unsigned_abs()) * u128::from(self.0.unsigned_abs());
        product.div_ceil(Self::WHOLE.0 as u128).try_into().unwrap_or(i64::MAX)
    }
}
