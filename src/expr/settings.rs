//! What an app can set that changes results.

use crate::base::decimal::Rounding;
use crate::base::limits::Limits;
use crate::base::time::Weekday;

/// The settings of an [`Engine`](crate::Engine). The defaults are Mendix's, for en_US.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Settings {
    /// How `round`, `formatDecimal` and division break a tie.
    pub rounding: Rounding,
    /// The day on which `beginOfWeek`, its tokens and week numbers start a week.
    pub first_day_of_week: Weekday,
    /// Whether `parseDateTime` carries an out-of-range field over, so that 35 November is 5
    /// December.
    pub lenient_dates: bool,
    /// The limits on size, nesting and work.
    pub limits: Limits,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rounding: Rounding::HalfUp,
            first_day_of_week: Weekday::Sun,
            lenient_dates: false,
            limits: Limits::DEFAULT,
        }
    }
}
