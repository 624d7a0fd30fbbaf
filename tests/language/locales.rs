//! How a locale is chosen, and what happens in one without data. The vectors hold the results.

use duetime::import::Loader;
use duetime::pattern::Symbols;
use duetime::{Engine, Locale, Schema, Settings, Type, Weekday};

use crate::outcome;

const WEEK: &str = "formatDateTime(beginOfWeek(dateTime(2027, 1, 1)), 'EEE d, ww')";

fn with_schema(engine: &Engine, schema: &str) -> Engine {
    engine.with_schema(toml::from_str::<Schema>(schema).unwrap())
}

fn in_locale(name: &str) -> Engine {
    Engine::default().with_locale(name.parse().unwrap())
}

#[test]
fn a_first_day_that_is_set_wins_in_any_order() {
    let week = |engine: &Engine| outcome(engine, WEEK, "{}");
    let (plain, dutch) = (Engine::default(), in_locale("nl-nl"));
    assert_eq!(week(&dutch), "String ma 28, 53");
    assert_eq!(week(&with_schema(&dutch, "locale = 'en_US'")), "String Sun 27, 01");
    let sunday = with_schema(&plain, "first_day_of_week = 'sunday'");
    for engine in [
        with_schema(&plain, "locale = 'nl_NL'\nfirst_day_of_week = 'sunday'"),
        with_schema(&sunday, "locale = 'nl_NL'"),
        sunday.with_locale(dutch.locale()),
        dutch.clone().with_settings(Settings::default()),
    ] {
        assert_eq!(week(&engine), "String zo 27, 52");
    }
    let friday = Settings { first_day_of_week: Weekday::Fri, ..Settings::default() };
    assert_eq!(week(&plain.with_settings(friday).with_locale(dutch.locale())), "String vr 1, 01");
}

#[cfg(feature = "cli")]
#[test]
fn the_option_wins_over_the_schema() {
    use crate::common::duetime;

    let line = format!(r#"{{"expr": "{WEEK}", "schema": {{"locale": "de_DE"}}}}"#);
    let value = |args: &[&str]| {
        duetime(&[&["eval", "--batch"], args].concat(), &line).json()[0]["value"].take()
    };
    assert_eq!(value(&[]), "Mo. 28, 53");
    assert_eq!(value(&["--locale", "en_US"]), "Sun 27, 01");
    assert_eq!(value(&["--first-day-of-week", "sunday"]), "So. 27, 52");
    let run = duetime(&["eval", "1", "--locale", "nl"], "");
    assert!(run.status == 2 && run.stderr.contains("such as `nl_NL`"), "{run:?}");
}

#[test]
fn a_store_keeps_the_locale_of_the_engine_that_deployed() {
    let text = "workflow = 'W'\ntimers.t = { kind = 'event-subprocess', at = 'beginOfWeek(dateTime(2027))' }";
    let document = Loader::new(&in_locale("nl_NL")).text(text);
    let workflows = document.bundle.load(&Engine::default()).into_workflows().unwrap();
    let duetime::timer::Trigger::At(due) = &workflows[0].timers()[0].trigger else { panic!() };
    let due = due.eval(&(), crate::now(), &duetime::Zone::UTC).unwrap();
    assert_eq!(due.to_string(), "2026-12-28T00:00:00.000Z");
}

#[test]
fn without_data_only_what_depends_on_the_locale_fails() {
    let engine = in_locale("sw_KE");
    for source in [
        "formatDateTime(dateTime(2027), 'MMM')",
        "formatDateTime(dateTime(2027), 'ww')",
        "parseDateTime('1 AM', 'h a', empty)",
        "toString(dateTime(2027))",
        "formatDate(dateTime(2027))",
        "formatDecimal(1.5, '0.0')",
        "parseDecimal('1.5', '0.0', 0)",
        "endOfWeek(dateTime(2027))",
        "[%BeginOfCurrentWeek%]",
    ] {
        assert_eq!(engine.check(source, Type::Unknown).diagnostics, []);
        let want = "error: this depends on the locale, and duetime has no data for `sw_KE`";
        assert_eq!(outcome(&engine, source, "{}"), want, "{source}");
    }
    let plain = "formatDateTime(beginOfMonth(dateTime(2027)), 'yyyy-MM-dd ') + formatDecimal(1.5, '0.0', 'de') + 2.5";
    assert_eq!(outcome(&engine, plain, "{}"), "String 2027-01-01 1,52.5");
    let monday = with_schema(&engine, "first_day_of_week = 'monday'");
    assert_eq!(
        outcome(&monday, "beginOfWeek(dateTime(2027))", "{}"),
        "DateTime 2026-12-28T00:00:00.000Z"
    );
    for other_numbers in ["th_TH", "ar_EG"] {
        assert!(outcome(&in_locale(other_numbers), plain, "{}").starts_with("error"));
    }
}

#[test]
fn every_locale_reads_back_what_it_writes() {
    let locales: Vec<Locale> = Symbols::languages().filter_map(|tag| tag.parse().ok()).collect();
    assert_eq!(locales.len(), 71);
    for locale in locales.into_iter().filter(|locale| locale.to_string() != "th_TH") {
        let engine = Engine::default().with_locale(locale);
        for month in 1..=12 {
            let (date, pattern) = (
                format!("dateTime(2027, {month}, {month}, {})", 2 * month - 1),
                "'G y MMM d EEE a h'",
            );
            let source = format!(
                "parseDateTime(formatDateTime({date}, {pattern}), {pattern}) = {date} and toString({date}) != ''"
            );
            assert_eq!(outcome(&engine, &source, "{}"), "Boolean true", "{locale}: {source}");
        }
    }
}
