//! What a caller asks about.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::failure::Failure;
use super::functions::Functions;
use crate::Limits;
use crate::base::decimal::Rounding;
use crate::base::diagnostic::quoted;
use crate::expr::settings::Overrides;
use crate::timer::schedule::Weekdays;

/// A text, and all that may bear on it. Each call reads the keys that it needs.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Query {
    /// An expression, a schedule, or the text of a file.
    pub text: String,
    /// What the text holds. Default: `"expression"`.
    pub language: Option<LanguageName>,
    /// The type that an expression must give, as a schema spells it: `"DateTime"`.
    pub r#type: Option<String>,
    /// A schema as TOML or JSON text. Without one, names are taken on trust.
    pub schema: Option<String>,
    /// The texts of the files that a timer file or a scenario names, and of its `duetime.toml`.
    pub files: BTreeMap<String, String>,
    /// The variables, as JSON text.
    pub context: Option<String>,
    /// The present moment. A text without an offset is read in the zone. Default: the clock's.
    pub now: Option<String>,
    /// An IANA time zone. Default: the file's, or else UTC.
    pub zone: Option<String>,
    /// The place in the text that an editor asks about.
    pub offset: usize,
    /// How many firings to list at most. Default: 5.
    pub count: Option<usize>,
    /// The calendar of a timer file to use. Default: its only one, or all for a listing.
    pub calendar: Option<String>,
    /// The year whose closed days to list. Default: the present one.
    pub year: Option<i32>,
    /// The commands to simulate, as JSON Lines. Without them, nobody acts.
    pub scenario: Option<String>,
    /// The timer file or BPMN that a text in the language `scenario` is for.
    pub file: Option<String>,
    /// The version that is deployed, for `diff` to compare the text with.
    pub old: Option<String>,
    /// The width in pixels to lay a simulation's drawing out for. Default: 920.
    pub width: Option<u16>,
    /// How cron lines of 6 or 7 fields number their weekdays. Without it they must use names.
    pub weekdays: Option<Weekdays>,
    /// How a tie is rounded. Default: `"half-up"`.
    #[cfg_attr(feature = "json-schema", schemars(with = "Option<String>", extend("enum" = ["half-up", "half-even"])))]
    pub rounding: Option<Rounding>,
    /// The language and country of names, weeks and numbers, such as `"nl_NL"`. Default: `"en_US"`.
    pub locale: Option<String>,
    /// The day on which a week starts. Default: the locale's.
    #[serde(alias = "first_day_of_week")]
    pub first_day_of_week: Option<String>,
    /// Whether `parseDateTime` carries a field over, so that 35 November is 5 December.
    #[serde(alias = "lenient_dates")]
    pub lenient_dates: bool,
    /// Limits to change, by the names that `--limit` takes.
    pub limits: BTreeMap<String, usize>,
    /// The host's own functions.
    #[cfg_attr(feature = "json-schema", schemars(skip))]
    pub functions: Functions,
}

/// What a text holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema), schemars(inline))]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs, reason = "the names say it")]
pub enum LanguageName {
    Expression,
    Timers,
    Bpmn,
    Schema,
    Scenario,
}

impl Query {
    /// Reads one as a binding sends it. An unknown key is refused.
    pub fn parse(json: &str) -> Result<Self, Failure> {
        serde_json::from_str(json).map_err(|error| {
            let cause = error.to_string().replace("field", "option");
            Failure::request("options", cause.split(" at line ").next().unwrap_or_default())
        })
    }

    /// Reads a line of `--batch`, in which a schema and a context are objects, and unknown keys are
    /// ignored. `key` is the one that holds the text.
    #[cfg(feature = "cli")]
    pub(crate) fn parse_line(json: &str, key: &'static str) -> serde_json::Result<Self> {
        use serde_json::value::RawValue;

        #[derive(Deserialize)]
        struct Line<'a> {
            expr: Option<String>,
            timer: Option<String>,
            r#type: Option<String>,
            #[serde(borrow)]
            schema: Option<&'a RawValue>,
            #[serde(borrow)]
            context: Option<&'a RawValue>,
            now: Option<String>,
            from: Option<String>,
            zone: Option<String>,
            count: Option<usize>,
            weekdays: Option<Weekdays>,
        }
        let Line { expr, timer, r#type, schema, context, now, from, zone, count, weekdays } =
            serde_json::from_str(json)?;
        let (text, now) = if key == "timer" { (timer, from) } else { (expr, now) };
        let text = text.ok_or_else(|| serde::de::Error::missing_field(key))?;
        let [schema, context] = [schema, context].map(|raw| Some(raw?.get().to_owned()));
        Ok(Self { text, r#type, schema, context, now, zone, count, weekdays, ..Self::default() })
    }

    pub(super) fn settings(&self) -> Result<Overrides, Failure> {
        if let Some(name) = self.limits.keys().find(|name| Limits::DEFAULT.with(name, 0).is_none())
        {
            return Err(Failure::request("limits", format!("there is no limit {}", quoted(name))));
        }
        let day = self.first_day_of_week.as_deref().map(str::parse).transpose();
        let locale = self.locale.as_deref().map(str::parse).transpose();
        Ok(Overrides {
            locale: locale.map_err(|error| Failure::request("locale", error))?,
            rounding: self.rounding,
            first_day_of_week: day
                .map_err(|_| Failure::request("firstDayOfWeek", "name a day, such as `monday`"))?,
            lenient_dates: self.lenient_dates,
            limits: self.limits.clone(),
        })
    }
}
