//! What an app can set that changes results.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::decimal::Rounding;
use crate::base::limits::Limits;
use crate::base::time::Weekday;
use crate::expr::pattern::Locale;

/// The settings of an [`Engine`](crate::Engine). The defaults are Mendix's, for en_US.
///
/// Another locale is set after these, with [`Engine::with_locale`](crate::Engine::with_locale).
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

/// The settings that someone has chosen, to lay over others.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Overrides {
    pub rounding: Option<Rounding>,
    pub first_day_of_week: Option<Weekday>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub locale: Option<Locale>,
    pub lenient_dates: bool,
    pub limits: BTreeMap<String, usize>,
}

impl Overrides {
    /// Where these settings differ from the default.
    pub(crate) fn of(settings: &Settings) -> Self {
        let usual = Settings::default();
        let limits = settings.limits.list().into_iter().zip(usual.limits.list());
        let limits = limits.filter(|(limit, usual)| limit != usual);
        Self {
            rounding: Some(settings.rounding).filter(|&it| it != usual.rounding),
            first_day_of_week: Some(settings.first_day_of_week)
                .filter(|&it| it != usual.first_day_of_week),
            locale: None,
            lenient_dates: settings.lenient_dates,
            limits: limits.map(|((name, value, _), _)| (name.to_owned(), value as usize)).collect(),
        }
    }

    pub(crate) fn over(&self, settings: Settings) -> Settings {
        let change = |limits: Limits, (name, value): (&String, &usize)| {
            limits.with(name, *value).unwrap_or(limits)
        };
        Settings {
            rounding: self.rounding.unwrap_or(settings.rounding),
            first_day_of_week: self.first_day_of_week.unwrap_or(settings.first_day_of_week),
            lenient_dates: self.lenient_dates || settings.lenient_dates,
            limits: self.limits.iter().fold(settings.limits, change),
        }
    }
}
