//! The options that set up the engine, shared by the commands.

use crate::base::time::Weekday;
use crate::{Engine, Limits, Rounding, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "Settings")]
pub(super) struct EngineOptions {
    /// How a tie is rounded: half-up (away from zero) or half-even [default: half-up]
    #[arg(long, value_name = "MODE", value_parser = rounding)]
    rounding: Option<Rounding>,
    /// The day on which a week starts [default: sunday]
    #[arg(long, value_name = "DAY", value_parser = weekday)]
    first_day_of_week: Option<Weekday>,
    /// Let parseDateTime carry a field over, so that 35 November is 5 December
    #[arg(long)]
    lenient_dates: bool,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(clap::Args)]
pub(super) struct LimitOptions {
    /// Change a limit, as in `--limit digits=50000`
    #[arg(long, value_name = "NAME=N", value_parser = limit)]
    limit: Vec<(String, usize)>,
}

impl LimitOptions {
    /// These limits, changed by the options that were given.
    pub(super) fn over(&self, limits: Limits) -> Limits {
        self.limit
            .iter()
            .fold(limits, |limits, (name, value)| limits.with(name, *value).unwrap_or(limits))
    }
}

impl EngineOptions {
    /// An engine with no schema.
    pub(super) fn engine(&self) -> Engine {
        Engine::default().with_settings(self.over(Settings::default()))
    }

    /// These settings, changed by the options that were given.
    pub(super) fn over(&self, settings: Settings) -> Settings {
        Settings {
            rounding: self.rounding.unwrap_or(settings.rounding),
            first_day_of_week: self.first_day_of_week.unwrap_or(settings.first_day_of_week),
            lenient_dates: self.lenient_dates || settings.lenient_dates,
            limits: self.limits.over(settings.limits),
        }
    }
}

fn rounding(text: &str) -> Result<Rounding, &'static str> {
    match text.to_lowercase().replace(['-', '_'], "").as_str() {
        "halfup" => Ok(Rounding::HalfUp),
        "halfeven" => Ok(Rounding::HalfEven),
        _ => Err("use `half-up` or `half-even`"),
    }
}

fn weekday(text: &str) -> Result<Weekday, &'static str> {
    text.parse().map_err(|_| "name a day, such as `monday`")
}

fn limit(text: &str) -> Result<(String, usize), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=N")?;
    let name = name.trim().replace('-', "_");
    let value =
        value.trim().replace('_', "").parse().map_err(|_| "the limit must be a whole number")?;
    if Limits::DEFAULT.with(&name, value).is_none() {
        let names: Vec<&str> = Limits::DEFAULT.list().into_iter().map(|(name, ..)| name).collect();
        return Err(format!("the limits are {}", names.join(", ")));
    }
    Ok((name, value))
}
