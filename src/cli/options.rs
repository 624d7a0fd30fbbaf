//! The options that bear on what a file or an expression means. Each wins over any file.

use std::path::PathBuf;
use std::sync::Arc;

use super::input;
use super::output::{Exit, Outcome};
use crate::base::time::Weekday;
use crate::expr::settings::Overrides;
use crate::import::{Level, Levels, Options, Sources, read_schema};
use crate::timer::schedule::Weekdays;
use crate::{Engine, Limits, Rounding};

#[derive(clap::Args)]
pub(super) struct LoadOptions {
    /// How cron lines of 6 or 7 fields number their weekdays: quartz (1 is Sunday) or spring (1 is
    /// Monday) [default: as the file says, or else they must use names]
    #[arg(long, value_name = "ENGINE")]
    weekdays: Option<Weekdays>,
    #[command(flatten)]
    engine: EngineOptions,
}

impl LoadOptions {
    pub(super) fn options(&self) -> Outcome<Options> {
        let now = Some(chrono::Utc::now().into());
        Ok(Options { weekdays: self.weekdays, now, ..self.engine.options()? })
    }

    pub(super) fn sources(&self) -> Outcome<Sources> {
        Ok(Sources::new(&Engine::default(), self.options()?))
    }
}

#[derive(clap::Args)]
pub(super) struct EngineOptions {
    /// A schema in TOML or JSON, or a Mendix `.mpr` [default: the file's own, or else that of the
    /// nearest duetime.toml; without one, names are taken on trust]
    #[arg(long, value_name = "FILE")]
    schema: Option<PathBuf>,
    #[command(flatten)]
    common: CommonOptions,
    /// How a tie is rounded: half-up (away from zero) or half-even [default: half-up]
    #[arg(long, value_name = "MODE", value_parser = rounding, help_heading = "Settings")]
    rounding: Option<Rounding>,
    /// The language and country of names, weeks and numbers, such as nl_NL [default: en_US]
    #[arg(long, help_heading = "Settings")]
    locale: Option<crate::Locale>,
    /// The day on which a week starts [default: the locale's]
    #[arg(long, value_name = "DAY", value_parser = weekday, help_heading = "Settings")]
    first_day_of_week: Option<Weekday>,
    /// Let parseDateTime carry a field over, so that 35 November is 5 December
    #[arg(long, help_heading = "Settings")]
    lenient_dates: bool,
}

impl EngineOptions {
    /// Reads the file that `--schema` names, and shows its diagnostics.
    pub(super) fn options(&self) -> Outcome<Options> {
        let mut options = self.common.options();
        options.settings = Overrides {
            rounding: self.rounding,
            locale: self.locale,
            first_day_of_week: self.first_day_of_week,
            lenient_dates: self.lenient_dates,
            ..options.settings
        };
        if let Some(path) = &self.schema {
            let limits = options.limits();
            let source = input::source(path, &limits).map_err(|error| input::fault(path, error))?;
            let (schema, mut diagnostics) = read_schema(&source);
            options.levels.apply(&mut diagnostics);
            input::review(path, &source, &diagnostics)?;
            options.schema = Some(Arc::new(schema.ok_or(Exit::Shown)?));
        }
        Ok(options)
    }
}

#[derive(clap::Args)]
pub(super) struct CommonOptions {
    /// Hide the warning with this code, or all `warnings`
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    #[arg(value_parser = |text: &str| Level::Allow.code(text))]
    allow: Vec<&'static str>,
    /// Make the warning with this code an error, or all `warnings`
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    #[arg(value_parser = |text: &str| Level::Deny.code(text))]
    deny: Vec<&'static str>,
    /// Change a limit, as in `--limit digits=50000`
    #[arg(long, value_name = "NAME=N", value_parser = limit, help_heading = "Settings")]
    limit: Vec<(String, usize)>,
}

impl CommonOptions {
    pub(super) fn options(&self) -> Options {
        let allowed = self.allow.iter().map(|&code| (code, Level::Allow));
        let denied = self.deny.iter().map(|&code| (code, Level::Deny));
        let limits = self.limit.iter().cloned().collect();
        Options {
            levels: Levels::default().or(allowed.chain(denied)),
            settings: Overrides { limits, ..Overrides::default() },
            ..Options::default()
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
