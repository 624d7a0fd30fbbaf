//! What JUEL and FEEL can do and Mendix's language cannot, as a host's functions that only lowered
//! formulas see. Dates and durations pass as their texts, so that a date keeps its zone.

use std::sync::LazyLock;

use crate::Engine;
use crate::base::decimal::Decimal;
use crate::base::diagnostic::quoted;
use crate::base::time::{Moment, Zone};
use crate::timer::schedule::{Schedule, SignedPeriod};

pub(super) static ENGINE: LazyLock<Engine> = LazyLock::new(|| {
    Engine::default()
        .function("addDuration", |start: String, length: String, has_exact_days: bool| {
            let length: SignedPeriod = length.parse()?;
            let length = if has_exact_days { length.with_exact_days() } else { length };
            in_range(date(&start)?.plus(length)).map(Moment::iso)
        })
        .function("setField", |start: String, field: i64, value: i64| {
            let start = date(&start)?;
            let set = || start.with_field(field.try_into().ok()?, value.try_into().ok()?);
            set().map(Moment::iso).ok_or_else(|| format!("{value} is out of range"))
        })
        .function("inZone", |text: String, zone: String| {
            let zone = zone.parse::<Zone>().map_err(|unknown| unknown.to_string())?;
            date(&text).map(|date| Moment::in_zone(date.instant(zone), zone).iso())
        })
        .function("dayOf", |text: String| date(&text).map(|it| it.shown().date().to_string()))
        .function("epochOf", |text: String, zone: String| {
            date(&text).map(|date| date.instant(zone.parse().unwrap_or_default()).0)
        })
        .function("lengthOf", |text: String| text.parse().map(SignedPeriod::typical_millis))
        .function("addDurations", |one: String, other: String| {
            in_range(SignedPeriod::plus(one.parse()?, other.parse()?)).map(|sum| sum.to_string())
        })
        .function("scaleDuration", |length: String, factor: Decimal| {
            in_range(SignedPeriod::times(length.parse()?, factor.to_f64())).map(|it| it.to_string())
        })
        .function("compare", |one: Option<String>, other: Option<String>| {
            let number = |text: &Option<String>| text.as_ref()?.parse::<Decimal>().ok();
            let numbers = number(&one).zip(number(&other));
            numbers.map_or_else(|| one.cmp(&other), |(one, other)| one.cmp(&other)) as i64
        })
});

pub(super) fn date(text: &str) -> Result<Moment, String> {
    match text.parse() {
        Ok(Schedule::Date(date)) => Ok(date),
        _ => Err(format!("{} is not a date", quoted(text))),
    }
}

fn in_range<T>(result: Option<T>) -> Result<T, String> {
    result.ok_or_else(|| "the result lies outside the years 1 to 9999".to_owned())
}
