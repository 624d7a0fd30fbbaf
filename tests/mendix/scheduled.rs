//! Scheduled events.

use chrono::{Datelike, NaiveDate};
use serde_json::{Value, json};

use crate::model::*;

pub fn event(name: &str, kind: &str, keys: Value) -> Value {
    let schedule = element(&format!("ScheduledEvents${kind}Schedule"), keys);
    let keys = json!({
        "Name": name, "Microflow": "Sales.CleanUp", "Enabled": true, "OnOverlap": "SkipNext",
        "TimeZone": "UTC", "Schedule": schedule,
        // These are stale beside a schedule.
        "Interval": 7, "IntervalType": "Minute", "StartDateTime": "date 2020-01-01T00:00:00Z",
    });
    element("ScheduledEvents$ScheduledEvent", keys)
}

fn at_nine(name: &str, kind: &str, mut keys: Value) -> Value {
    (keys["HourOfDay"], keys["MinuteOfHour"]) = (9.into(), 5.into());
    event(name, kind, keys)
}

fn legacy(interval: i64, unit: &str, start: &str) -> Value {
    let mut event = event("Legacy", "", json!({}));
    (event["Schedule"], event["StartDateTime"]) = (Value::Null, format!("date {start}:00Z").into());
    (event["Interval"], event["IntervalType"]) = (interval.into(), unit.into());
    event
}

fn in_server_time(mut event: Value) -> Value {
    event["TimeZone"] = "Server".into();
    event
}

fn in_zone(zone: &str) -> Model {
    let settings = element("Settings$ModelSettings", json!({"ScheduledEventTimeZoneCode": zone}));
    let settings = element("Settings$ProjectSettings", json!({"Settings": [settings]}));
    Model::sales().unit("settings", "root", &settings)
}

/// Each firing's workflow, and its time in UTC to the minute.
fn firings(model: &Model, [from, to]: [&str; 2], options: &[&str]) -> Vec<(String, String)> {
    let saved = model.save(Format::V1);
    let advance = |at| json!({"at": at, "do": "advance"});
    saved.write("play.jsonl", format!("{}\n{}", advance(from), advance(to)));
    let run = saved.run(&[&["simulate", "App.mpr", "play.jsonl", "--json"], options].concat());
    assert_eq!(run.status, 0, "{run:?}");
    let fired = run.json().into_iter().filter(|event| event["event"] == "fired");
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    fired.map(|event| (text(&event["workflow"]), text(&event["due"])[..16].to_owned())).collect()
}

fn times(event: &Value, period: [&str; 2]) -> String {
    let firings = firings(&in_zone("Europe/Amsterdam").with(event), period, &[]);
    firings.into_iter().map(|(_, time)| time).collect::<Vec<_>>().join(" ")
}

/// An event of each kind, the end of a period from 2027-01-01T00:10, and its firings.
fn kinds() -> [(Value, &'static str, &'static str); 10] {
    let months = |offset| json!({"Multiplier": 6, "MonthOffset": offset, "DayOfMonth": 30});
    let friday =
        json!({"Multiplier": 4, "MonthOffset": 2, "DaySelector": "Last", "Weekday": "Friday"});
    [
        (
            event("A", "Minute", json!({"Multiplier": 20})),
            "2027-01-01T01:10",
            "2027-01-01T00:20 2027-01-01T00:40 2027-01-01T01:00",
        ),
        (
            event("B", "Hour", json!({"Multiplier": 3, "MinuteOffset": 90})),
            "2027-01-01T05:00",
            "2027-01-01T01:30 2027-01-01T04:30",
        ),
        (at_nine("C", "Day", json!({})), "2027-01-03", "2027-01-01T09:05 2027-01-02T09:05"),
        (
            at_nine("D", "Week", json!({"Sunday": true, "Tuesday": true})),
            "2027-01-10",
            "2027-01-03T09:05 2027-01-05T09:05",
        ),
        (at_nine("E", "MonthDate", months(0)), "2028-01-01", "2027-01-30T09:05 2027-07-30T09:05"),
        (
            at_nine("F", "MonthDate", months(1)),
            "2028-04-01",
            "2027-02-28T09:05 2027-08-30T09:05 2028-02-29T09:05",
        ),
        (
            at_nine("G", "MonthWeekday", friday),
            "2028-01-01",
            "2027-03-26T09:05 2027-07-30T09:05 2027-11-26T09:05",
        ),
        (
            at_nine("H", "YearDate", json!({"Month": 2, "DayOfMonth": 29})),
            "2029-01-01",
            "2027-02-28T09:05 2028-02-29T09:05",
        ),
        (
            at_nine(
                "I",
                "YearWeekday",
                json!({"Month": 5, "DaySelector": "Second", "Weekday": "Sunday"}),
            ),
            "2029-01-01",
            "2027-05-09T09:05 2028-05-14T09:05",
        ),
        (
            legacy(1, "Month", "2026-12-15T03:00"),
            "2027-04-01",
            "2027-01-15T03:00 2027-02-15T03:00 2027-03-18T03:00",
        ),
    ]
}

#[test]
fn each_kind_fires_when_mendix_runs_it() {
    for (event, end, wanted) in kinds() {
        assert_eq!(times(&event, ["2027-01-01T00:10", end]), wanted, "{event}");
    }
}

#[test]
fn a_day_that_a_month_lacks_becomes_its_last() {
    let (mut model, mut wanted) = (in_zone("Europe/Amsterdam"), Vec::new());
    let intervals = [1, 2, 3, 4, 6, 12].into_iter();
    for (step, offset) in intervals.flat_map(|step| (0..step).map(move |offset| (step, offset))) {
        for day in 28..=31 {
            let keys = json!({"Multiplier": step, "MonthOffset": offset, "DayOfMonth": day});
            let name = format!("E{step}_{offset}_{day}");
            model = model.with(&at_nine(&name, "MonthDate", keys));
            for month in (offset..24).step_by(step as usize) {
                let first = NaiveDate::from_ymd_opt(2027 + month / 12, month as u32 % 12 + 1, 1);
                let date = (1..=day).rev().find_map(|day| first?.with_day(day)).unwrap();
                wanted.push((format!("Sales.{name}"), format!("{date}T09:05")));
            }
        }
    }
    let mut found = firings(&model, ["2027-01-01", "2029-01-01"], &[]);
    found.sort();
    wanted.sort();
    assert_eq!(found, wanted);
}

#[test]
fn server_time_runs_once_when_the_clocks_change() {
    let nightly = in_server_time(event("N", "Day", json!({"HourOfDay": 2, "MinuteOfHour": 30})));
    assert_eq!(
        times(&nightly, ["2027-03-27T12:00", "2027-03-29T12:00"]),
        "2027-03-28T01:30 2027-03-29T00:30"
    );
    assert_eq!(
        times(&nightly, ["2027-10-30T12:00", "2027-11-01T12:00"]),
        "2027-10-31T00:30 2027-11-01T01:30"
    );
    // A legacy day is 24 hours, so it leaves the wall clock.
    let daily = in_server_time(legacy(1, "Day", "2027-01-01T09:00"));
    assert_eq!(times(&daily, ["2027-07-01", "2027-07-02"]), "2027-07-01T08:00");
}

#[test]
fn an_event_keeps_its_own_zone() {
    let model = in_zone("Asia/Tokyo").with(&at_nine("A", "Day", json!({})));
    let model = model.with(&in_server_time(at_nine("B", "Day", json!({}))));
    let found =
        firings(&model, ["2027-01-01T00:00Z", "2027-01-02T00:00Z"], &["--zone", "America/Lima"]);
    let times: Vec<&str> = found.iter().map(|(_, time)| &**time).collect();
    assert_eq!(times, ["2027-01-01T00:05", "2027-01-01T09:05"]);
}

#[test]
fn compile_says_it_in_words() {
    let mut disabled = in_server_time(at_nine("Off", "Day", json!({})));
    (disabled["Enabled"], disabled["OnOverlap"]) = (false.into(), "DelayNext".into());
    let mut excluded = at_nine("Gone", "Day", json!({}));
    excluded["Excluded"] = true.into();
    let model = in_zone("Europe/Amsterdam").with(&disabled).with(&excluded);
    let saved = kinds().iter().fold(model, |model, (event, ..)| model.with(event)).save(Format::V2);
    let run = saved.run(&["compile", "App.mpr", "--deny", "warnings"]);
    assert_eq!((run.status, &*run.stderr), (0, ""));
    insta::assert_snapshot!(run.stdout);
    let first = saved.run(&["compile", "App.mpr", "--json"]).json()[0]["workflows"][0].take();
    assert_eq!(first["scheduled_event"]["microflow"], "Sales.CleanUp");
    assert_eq!(first["timers"][0]["kind"], "start");
}

#[test]
fn a_schedule_that_cannot_run_says_why() {
    let cases = [
        (event("A", "Minute", json!({"Multiplier": 7})), "must divide 60"),
        (event("A", "Hour", json!({"Multiplier": 0})), "between 1 and 24"),
        (event("A", "Day", json!({"HourOfDay": 24})), "between 0 and 23"),
        (at_nine("A", "Week", json!({})), "no day of the week"),
        (
            at_nine("A", "YearWeekday", json!({"DaySelector": "Fifth", "Weekday": "Monday"})),
            "is no day",
        ),
        (at_nine("A", "Lunar", json!({})), "`LunarSchedule`"),
        (legacy(0, "Day", "2027-01-01T00:00"), "`Interval` is 0"),
        (in_server_time(at_nine("A", "Day", json!({}))), "`Mars/Olympus` is unknown"),
    ];
    for (event, cause) in cases {
        let saved = in_zone("Mars/Olympus").with(&event).save(Format::V1);
        for command in ["check", "compile"] {
            let run = saved.run(&[command, "App.mpr", "--deny", "unusable-schedule"]);
            let said = run.stdout + &run.stderr;
            assert!(run.status == 1 && said.contains(cause), "{command}: {said}");
        }
    }
}

#[cfg(feature = "sqlite")]
#[test]
fn a_store_deploys_them_only_while_it_is_asked_to() {
    use duetime::store::{Deployment, Store};

    let events = Model::sales().with(&at_nine("A", "Day", json!({}))).save(Format::V1);
    let both =
        Model::sales().with(&at_nine("A", "Day", json!({}))).with(&crate::workflows::approval());
    let (both, engine) = (both.save(Format::V1), duetime::Engine::default());
    let deployment = |saved: &Saved, asked| {
        let loader = duetime::import::Loader::new(&engine).scheduled_events(asked);
        Deployment::new(loader.path(&saved.path()).unwrap()).map(|it| it.as_file(saved.path()))
    };
    let waits = [false, true, true, false].map(|asked| {
        let mut store = Store::sqlite(both.folder().join("store.db"), engine.clone()).unwrap();
        store.set_time("2027-01-01T09:00Z".parse().unwrap());
        store.apply([deployment(&both, asked).unwrap()]).unwrap();
        store.fire_due().unwrap().map(|wait| wait.as_secs())
    });
    assert_eq!(waits, [None, Some(300), Some(300), None]);
    assert!(deployment(&events, false).unwrap_err().to_string().contains("--scheduled-events"));
}
