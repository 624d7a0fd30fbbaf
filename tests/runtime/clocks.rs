//! The clock of a timer with `after`: `track`, `from`, `before`, `of`, and hours that change.
//! Its laws are checked on generated timers in fuzz/properties.

use duetime::time::HOUR;
use serde_json::json;

use crate::script::{check, play};

/// A file with one event sub-process timer `t` in office hours.
fn office(keys: &str, holidays: &[&str]) -> String {
    format!(
        "calendars.c = {{ hours = {{ mon-fri = '09:00-17:00' }}, holidays = {holidays:?} }}
        [timers.t]\nkind = 'event-subprocess'\ncalendar = 'c'\n{keys}"
    )
}

fn plain(keys: &str) -> String {
    format!("[timers.t]\nkind = 'event-subprocess'\n{keys}")
}

fn wait(from: &str, to: &str) -> String {
    format!(r#"{from} update {{"Waits": true}}; {to} update {{"Waits": false}}"#)
}

#[test]
#[cfg(feature = "cli")]
fn the_vectors_pass() {
    crate::common::run_command_vectors("clocks.jsonl");
}

#[test]
fn the_manuals_ticket_goes_as_its_table_says() {
    let manual = include_str!("../../docs/timers.md").split("## The clock").nth(1).unwrap();
    let file = manual.split("```").nth(1).unwrap().split_once("\"Support\"").unwrap().1;
    let script = r#"10:00 start {"Ticket": {"Hours": 16, "Desk": "office", "Created": "2027-03-01T09:00"}}
        10:00 enter resolve; 13:00 update {"Ticket": {"Waiting": true}}
        03-02T09:00 update {"Ticket": {"Waiting": false}}; 03-02T11:00 update {"Ticket": {"Hours": 8}}
        03-02T12:00 update {"Ticket": {"Desk": "evening"}}; 03-02T16:00 update {"Ticket": {"Hours": 12}}"#;
    let played = check(&[file], script, &["03-02 11:00 warn 1", "03-02 15:00 breach 1"]);
    let view = played.runtime.view("a", "2027-03-02T16:00".parse().unwrap()).unwrap();
    let want = json!([
        {"timer": "breach", "activity": "resolve", "phase": "pending", "occurrence": 1, "calendar": "evening",
            "due": "2027-03-02T19:00:00.000Z", "used_ms": 9 * HOUR, "left_ms": 3 * HOUR},
        {"timer": "warn", "activity": "resolve", "phase": "fired", "occurrence": 1, "calendar": "evening",
            "used_ms": 9 * HOUR, "left_ms": 0},
    ]);
    assert_eq!(json!(view.timers), want);
}

#[test]
fn a_plain_timer_shows_its_clock_before_and_after_it_fires() {
    for (time, used, left) in [("09:00", 1, 2), ("13:00", 5, 0)] {
        let played = play(&[&plain("after = 'PT3H'")], &format!("08:00 start; {time}"));
        let view = played.runtime.view("a", format!("2027-03-01T{time}").parse().unwrap());
        let timer = view.unwrap().timers[0];
        assert_eq!((timer.used_ms, timer.left_ms), (Some(used * HOUR), Some(left * HOUR)));
    }
}

#[test]
fn a_stop_that_costs_no_open_time_changes_nothing() {
    let [day, week] =
        ["P1D", "P1W"].map(|it| office(&format!("after = '{it}'\npause_while = '$Waits'"), &[]));
    let script = format!("20:00 start; {}; 04-01T00:00", wait("03-02T12:00", "03-02T12:00"));
    check(&[&day], &script, &["03-03 09:00 t 1"]);
    for stop in [wait("03-09T19:00", "03-09T20:00"), wait("03-13T10:00", "03-13T11:00")] {
        check(&[&week], &format!("03-06T12:00 start; {stop}; 04-01T00:00"), &["03-15 09:00 t 1"]);
    }
}

#[test]
fn a_stop_puts_off_every_monthly_slot() {
    let file = plain(
        "after = 'PT0S'\npause_while = '$Waits'\nrepeat = { every = 'P1M', max = 3, overlap = 'allow' }",
    );
    let script = format!("01-31T09:00 start; {}; 06-01T00:00", wait("02-10T09:00", "02-10T10:00"));
    check(&[&file], &script, &["01-31 09:00 t 1", "02-28 10:00 t 2", "03-31 10:00 t 3"]);
}

#[test]
fn new_holidays_count_from_their_deploy() {
    let sla = |holidays| office("after = 'PT40H'\npause_while = '$Waits'", holidays);
    let script = format!(
        "09:00 start; 03-02T12:00 deploy 1; {}; 04-01T00:00",
        wait("03-02T13:00", "03-02T13:00")
    );
    // Monday has been counted, so only Thursday is added.
    check(&[&sla(&[]), &sla(&["2027-03-01", "2027-03-04"])], &script, &["03-08 17:00 t 1"]);
}

#[test]
fn no_pending_timer_fires_on_a_holiday_that_was_added() {
    for (keys, usual, moved) in [
        ("after = 'P2D'", "03-03 10:00", "03-04 10:00"),
        ("at = 'dateTime(2027, 3, 3, 12)'", "03-03 12:00", "03-04 09:00"),
        ("at = 'dateTime(2027, 3, 3, 12)'\nclosed = 'previous'", "03-03 12:00", "03-02 12:00"),
        ("from = 'dateTime(2027, 3, 5, 12)'\nbefore = '2 days'", "03-03 12:00", "03-02 12:00"),
        ("cycle = '0 12 * * WED'", "03-03 12:00", "03-04 09:00"),
        ("cycle = '0 12 * * WED'\ninterrupting = true", "03-03 12:00", "03-04 09:00"),
        ("cycle = 'R1/2027-03-03T12:00/P1W'", "03-03 12:00", "03-04 09:00"),
    ] {
        let [open, closed] = [&[][..], &["2027-03-03"]].map(|holidays| office(keys, holidays));
        let script = "10:00 start; 11:00 deploy 1; 03-06T00:00";
        check(&[&open, &closed], script, &[&format!("{moved} t 1")]);
        check(&[&closed, &open], script, &[&format!("{usual} t 1")]);
    }
}

#[test]
fn an_operators_time_outlasts_new_hours_and_moves_the_warnings() {
    let keys = "after = 'PT8H'\n[timers.w]\nof = 't'\nbefore = 'PT1H'";
    let script = "09:00 start; 10:00 reschedule timer=t due=2027-03-03T12:00";
    let files = [office(keys, &[]), office(keys, &["2027-03-03"])];
    let files = [files[0].as_str(), &files[1]];
    check(&files, &format!("{script}; 04-01T00:00"), &["03-03 11:00 w 1", "03-03 12:00 t 1"]);
    let script = format!("{script}; 11:00 deploy 1; 04-01T00:00");
    check(&files, &script, &["03-02 16:00 w 1", "03-03 12:00 t 1"]);
}

#[test]
fn a_new_start_keeps_the_stops_that_came_after_it() {
    let file = plain("after = 'PT8H'\nfrom = '$Made'\ntrack = true\npause_while = '$Waits'");
    for (made, want) in
        [("07:00", "17:00"), ("08:30", "18:30"), ("11:30", "19:30"), ("13:00", "21:00")]
    {
        let script = format!(
            r#"08:00 start {{"Made": "2027-03-01T08:00"}}; {}; 12:00 update {{"Made": "2027-03-01T{made}"}}; 23:00"#,
            wait("09:00", "11:00")
        );
        check(&[&file], &script, &[&format!("{want} t 1")]);
    }
}

#[test]
fn a_tracked_length_may_be_empty_for_a_while() {
    let file = plain("after = '${Wait}'\ntrack = true");
    let script = r#"08:00 start; 09:00 update {"Wait": "PT3H"}; 12:00 update {"Wait": null}
        13:00 update {"Wait": "PT3H"}; 23:00"#;
    check(&[&file], script, &["11:00 t 1"]);
}

#[test]
fn a_warning_that_a_deploy_adds_joins_the_running_clock() {
    let old = "timers.t = { after = 'PT8H', pause_while = '$Waits' }";
    let new = format!("timers.w = {{ of = 't', after = '50%' }}\n{old}");
    let script =
        format!("08:00 start; 08:00 enter t; {}; 11:00 deploy 1; 23:00", wait("09:00", "10:00"));
    check(&[old, &new], &script, &["13:00 w 1", "17:00 t 1"]);
}

#[test]
fn a_calendar_that_the_context_lacks_fails_the_instance_once_and_costs_no_time() {
    let file = office("after = 'PT8H'\n[timers.w]\nof = 't'\nafter = '50%'", &[])
        .replace("= 'c'", "= '${Desk}'");
    let played = check(&[&file], "09:00 start", &["09:00 t failed"]);
    assert_eq!(played.events[0]["reason"], "the context names no calendar; use one of `c`");

    let renamed = file.replace("calendars.c", "calendars.d");
    let script = r#"09:00 start {"Desk": "c"}; 10:00 deploy 1; 03-03T09:00 update {"Desk": "d"}
        03-03T09:00 resume; 04-01T00:00"#;
    check(&[&file, &renamed], script, &["10:00 t failed", "03-03 12:00 w 1", "03-03 16:00 t 1"]);
}

#[test]
fn no_deploy_fires_a_timer_again() {
    let at = |days: i32| plain(&format!("track = true\nat = 'addDays($Due, {days})'"));
    let start = r#"08:00 start {"Due": "2027-03-10T09:00"}"#;
    let unread = r#"03-21T00:00 update {"Note": 1}; 05-01T00:00"#;
    check(
        &[&at(-1), &at(-2)],
        &format!("{start}; 03-20T00:00 deploy 1; {unread}"),
        &["03-09 09:00 t 1"],
    );
    let script = format!(r#"{start}; 09:00 deploy 1; 10:00 update {{"Note": 1}}; 05-01T00:00"#);
    check(&[&at(-1), &at(-2)], &script, &["03-09 09:00 t 1"]);

    let [hour, held] = ["", "\nuntil = '$Done'"].map(|it| plain(&format!("after = 'PT1H'{it}")));
    check(&[&hour, ""], "08:00 start; 10:00 deploy 1; 11:00 deploy 0; 23:00", &["09:00 t 1"]);
    check(
        &[&held, &hour],
        r#"08:00 start; 10:00 update {"Done": true}; 11:00 deploy 1; 23:00"#,
        &["09:00 t 1"],
    );

    let [first, second] = [9, 7].map(|hour| {
        format!("timers.t = {{ kind = 'start', at = 'dateTime(2027, 3, 1, {hour})' }}")
    });
    check(&[&first, &second], "08:00; 10:00 deploy 1; 23:00", &["09:00 t 1"]);
}

#[test]
fn a_series_that_a_deploy_brings_back_goes_on_where_it_was() {
    let file = plain("cycle = 'R3/PT1H'");
    let script = "08:00 start; 09:30 deploy 1; 11:30 deploy 0; 23:00";
    check(&[&file, ""], script, &["09:00 t 1", "12:00 t 2", "13:00 t 3"]);
}

#[test]
fn only_a_change_in_what_until_reads_arms_a_fired_timer_afresh() {
    let file = plain(
        "after = 'PT1H'\nuntil = \"$Done or formatDateTime([%CurrentDateTime%], 'HH') = '10'\"",
    );
    let script = r#"08:00 start {"Done": false}; 10:00 update {"Note": 1}; 11:00 update {"Note": 2}
        14:00 update {"Done": true}; 15:00 update {"Done": false}; 23:00"#;
    check(&[&file], script, &["09:00 t 1", "16:00 t 1"]);
}

#[test]
fn an_untyped_name_takes_the_type_of_its_value() {
    let file = plain("at = \"parseDateTime('2027-03-' + $Day, 'yyyy-MM-d')\"\nuntil = '$Done'");
    for day in ["5", "\"5\""] {
        check(
            &[&file],
            &format!(r#"08:00 start {{"Day": {day}}}; 04-01T00:00"#),
            &["03-05 00:00 t 1"],
        );
    }
    check(&[&file], r#"08:00 start {"Day": 5, "Done": "yes"}"#, &["08:00 t failed"]);
}

#[test]
fn business_days_are_days_of_the_calendar() {
    check(
        &[&office("after = '3 business days'", &[])],
        "03-04T10:00 start; 04-01T00:00",
        &["03-09 10:00 t 1"],
    );
}
