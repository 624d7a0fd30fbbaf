use chrono::Datelike;
use duetime::schedule::{Calendar, Clock, Closed, Holidays, Hours, Period, Schedule};
use duetime::time::{DAY, MINUTE, Wall, Weekday};
use duetime::{Instant, Zone};

use super::{amsterdam, at, listed, load};

pub fn calendar(spans: &[(&str, &str)], holidays: Holidays, zone: Option<Zone>) -> Calendar {
    let mut hours = Hours::default();
    for (days, span) in spans {
        hours.open(&Hours::parse_days(days).unwrap(), &[Hours::parse_span(span).unwrap()]);
    }
    Calendar::new(&hours, holidays, zone).unwrap()
}

/// Closed for lunch, and on Tuesday 2027-04-27.
fn office() -> Calendar {
    let mut holidays = Holidays::default();
    holidays.add("2027-04-27").unwrap();
    calendar(&[("mon-fri", "09:00-12:30"), ("mon-fri", "13:00-17:00")], holidays, None)
}

fn period(text: &str) -> Period {
    let Ok(Schedule::Duration(period)) = text.parse() else { panic!("{text} is no duration") };
    period
}

fn fires(calendar: &Calendar, text: &str, armed: &str) -> Vec<String> {
    fires_with(Closed::Next, calendar, text, armed)
}

fn fires_with(closed: Closed, calendar: &Calendar, text: &str, armed: &str) -> Vec<String> {
    let mut clock = Clock::new(amsterdam(), Some(calendar));
    clock.closed = closed;
    let schedule: Schedule = text.parse().unwrap();
    let times = schedule.times(clock.zone.parse_moment(armed).unwrap(), clock);
    times.take(3).map(|at| clock.zone.wall(at).to_string()[5..].to_owned()).collect()
}

#[test]
#[cfg(feature = "cli")]
fn the_vectors_pass() {
    crate::common::run_command_vectors("calendars.jsonl");
}

#[test]
#[cfg(feature = "cli")]
fn check_warns_of_what_will_not_fire_as_meant() {
    let file = r#"workflow = "W"
timers.a = { kind = "start", cycle = "0 20 * * *", calendar = "old", closed = "skip" }
timers.b = { kind = "start", cycle = "R3/2020-01-01/P1D", calendar = "old" }
timers.c = { kind = "start", cycle = "R/P1W", calendar = "yearly", closed = "skip" }
timers.d = { after = "1 business day", calendar = "${Desk}" }
calendars.old = { hours.mon = "09:00-17:00", holidays = ["2024-12-25", "2025-12-25"] }
calendars.older = { hours.mon = "09:00-17:00", holidays = "2019-12-25" }
calendars.yearly = { hours.mon = "09:00-17:00", holidays = ["12-25", "2020-05-05"] }
"#;
    let run = crate::common::duetime(&["compile", "-", "--json"], file).json().remove(0);
    let found = run["diagnostics"].as_array().unwrap().iter();
    let found: Vec<_> = found.map(|it| format!("{} {}", it["line"], it["message"])).collect();
    let want = [
        r#"2 "the calendar is closed at every slot of this cycle""#,
        r#"2 "the holidays of `old` end in 2025""#,
        r#"3 "this cycle has no slot left""#,
        r#"5 "the holidays of `older` end in 2019""#,
    ];
    assert_eq!(found, want);
}

#[test]
fn hours_count_open_time_and_may_end_at_closing() {
    assert_eq!(fires(&office(), "PT4H", "2027-04-23T15:00"), ["04-26 11:00"]);
    assert_eq!(fires(&office(), "PT2H", "2027-04-23T15:00"), ["04-23 17:00"]);
    assert_eq!(fires(&office(), "PT8H", "2027-04-24T15:00"), ["04-28 09:30"]);
}

#[test]
fn a_day_is_the_same_time_on_the_next_working_day() {
    assert_eq!(fires(&office(), "P2D", "2027-04-23T15:00"), ["04-28 15:00"]);
    assert_eq!(fires(&office(), "P1D", "2027-04-24T10:00"), ["04-28 09:00"]);
    assert_eq!(fires(&office(), "P1D", "2027-04-21T12:45"), ["04-22 13:00"]);
    assert_eq!(fires(&office(), "P1DT4H", "2027-04-21T15:00"), ["04-23 11:00"]);
    let nights = calendar(&[("mon-fri", "22:00-06:00")], Holidays::default(), None);
    assert_eq!(fires(&nights, "P1D", "2027-04-23T23:00"), ["04-26 23:00"]);
    assert_eq!(fires(&nights, "P1D", "2027-04-24T03:00"), ["04-27 03:00"]);
    assert_eq!(fires(&nights, "P1D", "2027-04-24T06:00"), ["04-27 06:00"]);
    assert_eq!(fires(&nights, "P1D", "2027-04-24T06:01"), ["04-27 22:00"]);
}

#[test]
fn other_times_move_to_the_next_opening_and_fire_once_there() {
    assert_eq!(fires(&office(), "P1W", "2027-04-20T10:00"), ["04-28 09:00"]);
    assert_eq!(fires(&office(), "2027-04-23T17:00", "2027-04-20"), ["04-23 17:00"]);
    assert_eq!(fires(&office(), "2027-04-23T17:01", "2027-04-20"), ["04-26 09:00"]);
    assert_eq!(
        fires(&office(), "0 * * * *", "2027-04-23T15:30"),
        ["04-23 16:00", "04-23 17:00", "04-26 09:00"]
    );
    assert_eq!(
        fires(&office(), "0 10 * * *", "2027-04-23T09:30"),
        ["04-23 10:00", "04-26 09:00", "04-26 10:00"]
    );
    assert_eq!(
        fires(&office(), "R/P1D", "2027-04-22T10:00"),
        ["04-23 10:00", "04-26 10:00", "04-28 10:00"]
    );
}

#[test]
fn a_slot_missed_while_closed_is_still_due_at_opening() {
    let (office, armed) = (office(), at("2027-04-01"));
    let clock = Clock::new(Zone::UTC, Some(&office));
    let Ok(Schedule::Cycle(series)) = "0 10 * * SAT".parse() else { panic!() };
    let first = series.first(armed, armed, clock).unwrap();
    let next = series.next(armed, first.number, at("2027-04-18T12:00"), clock).unwrap();
    assert_eq!(next.at, at("2027-04-19T09:00"));
}

#[test]
fn a_calendar_keeps_its_own_zone() {
    let zone = "America/New_York".parse().ok();
    let abroad = calendar(&[("mon-fri", "09:00-17:00")], Holidays::default(), zone);
    assert_eq!(fires(&abroad, "PT1H", "2027-03-12T09:00"), ["03-12 16:00"]);
    assert_eq!(fires(&abroad, "PT1H", "2027-03-15T09:00"), ["03-15 15:00"]);
}

#[test]
fn working_time_runs_out_with_the_year_9999() {
    assert!(fires(&office(), "PT80000000H", "2027-01-01").is_empty());
    assert!(fires(&office(), "P3000000D", "2027-01-01").is_empty());
}

#[test]
fn agrees_with_counting_open_minutes() {
    const MINUTES: i64 = 12 * DAY / MINUTE;
    let zones =
        ["UTC", "Europe/Amsterdam", "Australia/Lord_Howe", "America/Havana", "Asia/Kathmandu"];
    let mut random = fastrand::Rng::with_seed(5);
    for round in 0..150 {
        let zone: Zone = random.choice(zones).unwrap().parse().unwrap();
        let change =
            zone.changes_after(at("2027-01-01")).nth(round % 2).unwrap_or(at("2027-06-01"));
        let start = change.0 - random.i64(..=MINUTES / 2).rem_euclid(MINUTES / 2) * MINUTE;

        let (mut hours, mut week) = (Hours::default(), [false; 7 * 1440]);
        for _ in 0..random.usize(1..12) {
            let (day, from, length) =
                (random.usize(..7), random.usize(..96) * 15, random.usize(1..1440));
            let [first, last] =
                [from, (from + length) % 1440].map(|at| format!("{}:{:02}", at / 60, at % 60));
            let span = Hours::parse_span(&format!("{first}-{last}")).unwrap();
            hours.open(&[Weekday::try_from(day as u8).unwrap()], &[span]);
            (from..from + length)
                .for_each(|minute| week[(day * 1440 + minute) % (7 * 1440)] = true);
        }
        let mut holidays = Holidays::default();
        let days: Vec<_> =
            (0..random.usize(..4)).map(|_| Wall(start + random.i64(0..12) * DAY).date()).collect();
        days.iter().for_each(|day| holidays.add(&day.to_string()).unwrap());
        let calendar = Calendar::new(&hours, holidays, None).unwrap();
        let clock = Clock::new(zone, Some(&calendar));

        let minute = |index| Instant(start + index * MINUTE);
        let is_open = |at: &Instant| {
            let wall = zone.wall(*at);
            let day = wall.date().weekday().num_days_from_monday() as usize;
            week[day * 1440 + (wall.time_of_day() / MINUTE) as usize]
                && !days.contains(&wall.date())
        };
        let open: Vec<Instant> = (0..MINUTES).map(minute).filter(is_open).collect();
        for _ in 0..20 {
            let from = minute(random.i64(0..MINUTES));
            let later = &open[open.partition_point(|&at| at < from)..];
            assert_eq!(clock.open_time(from, minute(MINUTES)), later.len() as i64 * MINUTE);
            let Some(wait) = random.choice(0..later.len()) else { continue };
            assert_eq!(clock.next_opening(from), Some(later[0]));
            let got = clock.add_open_time(from, (wait as i64 + 1) * MINUTE);
            assert_eq!(got, later[wait].checked_add(MINUTE), "round {round}");
            let back = clock.subtract_open_time(minute(MINUTES), later.len() as i64 * MINUTE);
            assert_eq!(back, Some(later[0]), "round {round}");
            assert_eq!(clock.is_open(from), is_open(&from));
        }
        let closed: Vec<_> = clock.closed_spans(minute(0), minute(MINUTES)).collect();
        assert!(closed.iter().all(|(closing, _)| !is_open(closing)));
        let closed_time: i64 = closed.iter().map(|(closing, opening)| opening.0 - closing.0).sum();
        assert_eq!(closed_time / MINUTE + open.len() as i64, MINUTES);
    }
}

#[test]
fn a_cycle_that_starts_when_closed_keeps_its_written_time() {
    assert_eq!(
        fires(&office(), "R/2027-04-27T10:00/P1D", "2027-04-01"),
        ["04-28 09:00", "04-28 10:00", "04-29 10:00"]
    );
}

#[test]
fn a_closed_slot_is_skipped_or_moved_back() {
    let office = office();
    let skipping = |text| fires_with(Closed::Skip, &office, text, "2027-04-19");
    assert_eq!(skipping("R/2027-04-20T10:00/P1W"), ["04-20 10:00", "05-04 10:00", "05-11 10:00"]);
    assert_eq!(skipping("0 17 * * TUE,SAT"), ["04-20 17:00", "05-04 17:00", "05-11 17:00"]);
    assert!(skipping("0 20 * * *").is_empty() && skipping("R/2027-04-24T10:00/P1W").is_empty());
    let earlier = |text| fires_with(Closed::Previous, &office, text, "2027-04-19");
    assert_eq!(earlier("R/2027-05-01T10:00/P1M"), ["04-30 10:00", "06-01 10:00", "07-01 10:00"]);
    assert_eq!(earlier("0 10,15 27 * *"), ["04-26 10:00", "04-26 15:00", "05-27 10:00"]);
    assert_eq!(earlier("2027-04-25T10:00"), ["04-23 10:00"]);
    assert_eq!(earlier("2027-04-25T20:00"), ["04-23 17:00"]);
    assert!(earlier("0 20 * * *").is_empty());
}

#[test]
fn midnight_belongs_to_the_day_that_it_begins() {
    let weekdays = calendar(&[("mon-fri", "00:00-24:00")], Holidays::default(), None);
    assert_eq!(
        fires_with(Closed::Skip, &weekdays, "@daily", "2027-04-22T12:00"),
        ["04-23 00:00", "04-26 00:00", "04-27 00:00"]
    );
}

#[test]
fn counting_back_mirrors_counting_on() {
    let office = office();
    let before = |text, end| Clock::new(Zone::UTC, Some(&office)).subtract(at(end), &period(text));
    assert_eq!(before("P2D", "2027-04-28T10:00"), Some(at("2027-04-23T10:00")));
    assert_eq!(before("P1D", "2027-04-25T10:00"), Some(at("2027-04-22T17:00")));
    assert_eq!(before("P1D", "2027-04-26T09:00"), Some(at("2027-04-23T09:00")));
    assert_eq!(before("PT1H", "2027-04-26T10:00"), Some(at("2027-04-26T09:00")));
    assert_eq!(before("P1W", "2027-05-04T10:00"), Some(at("2027-04-26T17:00")));
    assert_eq!(before("P1DT2H", "2027-04-28T10:00"), Some(at("2027-04-23T16:00")));
    assert_eq!(before("P600000D", "2027-04-28"), None);
    let always = Clock::from(amsterdam());
    assert_eq!(
        always.subtract(at("2027-03-28T10:00"), &period("P1D")),
        Some(at("2027-03-27T11:00"))
    );
}

/// A calendar with night shifts, holidays and dates of its own, and a clock change among them.
fn random_calendar(random: &mut fastrand::Rng) -> (Calendar, Zone, Instant) {
    let zones = ["Europe/Amsterdam", "Australia/Lord_Howe", "America/Havana", "America/Nuuk"];
    let zone: Zone = random.choice(zones).unwrap().parse().unwrap();
    let change = zone.changes_after(at("2027-01-01")).nth(random.usize(..2)).unwrap();
    let span = |random: &mut fastrand::Rng| {
        let start = random.i64(0..48) * 30 * MINUTE;
        let span = start..start + random.i64(1..48) * 30 * MINUTE;
        [span]
    };
    let date =
        |random: &mut fastrand::Rng| Wall(change.0 + random.i64(-8..8) * DAY).date().to_string();
    let (mut hours, mut holidays) = (Hours::default(), Holidays::default());
    for _ in 0..random.usize(1..12) {
        hours.open(&[Weekday::try_from(random.u8(..7)).unwrap()], &span(random));
    }
    for _ in 0..random.usize(..3) {
        holidays.add(&date(random)).unwrap();
        hours.open_on(&date(random), &span(random)[..random.usize(..2)]).unwrap();
    }
    (Calendar::new(&hours, holidays, None).unwrap(), zone, change)
}

#[test]
fn armed_later_is_never_due_earlier() {
    let mut random = fastrand::Rng::with_seed(11);
    for round in 0..120 {
        let (calendar, zone, change) = random_calendar(&mut random);
        let clock = Clock::new(zone, Some(&calendar));
        let text = random.choice(["P1D", "P3D", "P1W", "P1W1D", "P1DT5H", "PT30H"]).unwrap();
        let starts = (-9 * 72..9 * 72).map(|step| Instant(change.0 + step * 20 * MINUTE));
        let period = period(text);
        let ends = |at| [clock.subtract(at, &period).unwrap(), at, clock.add(at, &period).unwrap()];
        for [earlier, later] in starts.map(ends).collect::<Vec<_>>().array_windows() {
            let in_order = earlier.is_sorted() && earlier[0] <= later[0] && earlier[2] <= later[2];
            assert!(in_order, "round {round}, {text}: {earlier:?} {later:?}");
        }
    }
}

#[test]
fn cron_in_a_calendar_agrees_with_placing_every_slot() {
    let mut random = fastrand::Rng::with_seed(13);
    for round in 0..150 {
        let (calendar, zone, change) = random_calendar(&mut random);
        let mut clock = Clock::new(zone, Some(&calendar));
        clock.closed = [Closed::Next, Closed::Skip, Closed::Previous][round % 3];
        let days = random.choice(["* * *", "* * SAT,SUN", "* * WED", "1-9,27-31 * *"]).unwrap();
        let line = format!("0,30 {},{} {days}", random.u8(4..22), random.u8(4..22));
        let (schedule, armed) = (line.parse::<Schedule>().unwrap(), Instant(change.0 - 8 * DAY));
        let is_open = |at: Instant| clock.is_open(at) || clock.is_open(Instant(at.0 - 1));
        let slots = schedule.times(armed, zone.into()).take_while(|at| at.0 < armed.0 + 60 * DAY);
        let placed = slots.filter_map(|slot| match clock.closed {
            _ if is_open(slot) => Some(slot),
            Closed::Next => clock.next_opening(slot),
            Closed::Previous => (1..60)
                .map(|days| zone.reading(zone.wall(slot).add_days(-days).unwrap()).earlier())
                .find(|&at| is_open(at)),
            _ => None,
        });
        let in_reach = |at: &Instant| armed < *at && at.0 < armed.0 + 16 * DAY;
        let want: std::collections::BTreeSet<_> = placed.filter(in_reach).collect();
        let got: Vec<_> = schedule.times(armed, clock).take_while(in_reach).collect();
        assert_eq!(got, Vec::from_iter(want), "round {round}: {line}");
    }
}

#[test]
fn a_slot_that_moves_far_back_hides_no_earlier_one() {
    // Once Lord Howe's clocks have changed, Havana's time of a Monday's slot is open on no Sunday.
    let hours = [("mon,wed", "09:00-17:00"), ("sun", "02:15-02:45")];
    let calendar = calendar(&hours, Holidays::default(), "Australia/Lord_Howe".parse().ok());
    let mut clock = Clock::new("America/Havana".parse().unwrap(), Some(&calendar));
    clock.closed = Closed::Previous;
    let Ok(Schedule::Cycle(series)) = "R/P1D".parse() else { panic!("it is no cycle") };
    let armed = at("2027-04-09T00:00Z");
    for week in 0..25 {
        let sunday = Instant(at("2027-04-10T15:45Z").0 + week * 7 * DAY);
        let next = series.next(armed, 0, Instant(sunday.0 - 1), clock);
        assert_eq!(next.map(|slot| slot.at), Some(sunday));
    }
}

#[test]
fn skipping_to_a_moment_finds_the_slot_that_stepping_does() {
    let mut random = fastrand::Rng::with_seed(14);
    for round in 0..300 {
        let (calendar, zone, change) = random_calendar(&mut random);
        let other = random.choice(["UTC", "America/Havana", "Australia/Lord_Howe"]).unwrap();
        let zone = if random.bool() { zone } else { other.parse().unwrap() };
        let mut clock = Clock::new(zone, Some(&calendar));
        clock.closed = [Closed::Next, Closed::Skip, Closed::Previous][round % 3];
        let text = random.choice(["R/P1D", "R/P3D", "R/P1W", "R/P1W1D", "R/PT7H"]).unwrap();
        let Ok(Schedule::Cycle(series)) = text.parse() else { panic!("{text} is no cycle") };
        let armed = Instant(change.0 - random.i64(0..60 * DAY / MINUTE) * MINUTE);
        for [before, slot] in
            series.slots(armed, clock).take(40).collect::<Vec<_>>().array_windows()
        {
            let found = series.next(armed, 0, Instant(random.i64(before.at.0..slot.at.0)), clock);
            assert_eq!(found, Some(*slot), "round {round}: {text} from {armed}");
        }
    }
}

#[test]
fn a_date_has_its_own_hours_even_on_a_holiday() {
    let (mut hours, mut holidays) = (Hours::default(), Holidays::default());
    let span = |text| [Hours::parse_span(text).unwrap()];
    hours.open(&Hours::parse_days("mon-fri").unwrap(), &span("22:00-06:00"));
    hours.open_on("2027-12-21", &span("10:00-12:00")).unwrap();
    hours.open_on("2027-12-25", &span("20:00-01:00")).unwrap();
    holidays.add("12-22..12-26").unwrap();
    let calendar = Calendar::new(&hours, holidays, None).unwrap();
    let clock = Clock::new(Zone::UTC, Some(&calendar));
    let closed: Vec<_> = clock.closed_spans(at("2027-12-21"), at("2027-12-28")).collect();
    let want = [("21T06", "21T10"), ("21T12", "25T20"), ("26T01", "27T22")];
    let day = |text| at(&format!("2027-12-{text}"));
    assert_eq!(closed, want.map(|(from, to)| (day(from), day(to))));
    assert_eq!(clock.add(day("21T11"), &period("P1D")), Some(day("25T20")));
}

#[test]
fn yearly_holidays_come_back() {
    for (text, year, want) in [
        ("12-25", 9000, &["12-25"][..]),
        ("Easter", 2038, &["04-25"]),
        ("easter - 2..easter+1", 2285, &["03-20", "03-21", "03-22", "03-23"]),
        ("easter+39", 2027, &["05-06"]),
        ("last mon of may", 2027, &["05-31"]),
        ("Last Monday of May", 2028, &["05-29"]),
        ("4th thu of nov+1", 2024, &["11-29"]),
        ("12-31..01-02", 2027, &["01-01", "01-02", "12-31"]),
        ("02-28..02-29", 2027, &["02-28"]),
        ("02-29", 2027, &[]),
    ] {
        let mut holidays = Holidays::default();
        holidays.add(text).unwrap();
        let always = calendar(&[("mon-sun", "00:00-24:00")], holidays, None);
        let first = at(&format!("{year}-01-01"));
        let days = (0..365).map(|day| Instant(first.0 + day * DAY));
        let closed = days.filter(|&day| !Clock::new(Zone::UTC, Some(&always)).is_open(day));
        assert_eq!(
            Vec::from_iter(closed.map(|day| day.to_string()[5..10].to_owned())),
            want,
            "{text}"
        );
    }
}

#[test]
fn diagnostics_say_what_to_write() {
    let source = r#"workflow = "W"
[calendars.slips]
hours = { mon = "9:00-5:00", tue = "00:00-23:59", wed = "09:00-05:00", thu = "10-6" }
[calendars.sound]
hours = { mon = "22:00-6:00", tue = "06:00-02:00", wed = "08:00-00:00", thu = "12:00-03:00" }
[calendars.wrong]
hours.mon = "09:00-17:00"
dates = { "12-24" = "09:00-13:00", "2027-12-31" = "morning" }
holidays = ["25-12", "2027-02-30", "12-26..12-24", "6th mon of may", { only = "a" }, { fiel = "a" }]
"#;
    insta::assert_snapshot!(listed(source, &load(source).diagnostics));
}

#[test]
fn holidays_run_out_only_where_they_are_listed_year_by_year() {
    for (listed, want) in [
        (&["2026-12-25", "2027-05-05"][..], Some(2027)),
        (&["2027-12-25", "2028-01-01"], Some(2027)),
        (&["2027-01-01"], Some(2027)),
        (&["12-25", "2025-05-05"], None),
        (&["12-25", "2025-04-21", "2026-04-06", "2027-03-29"], Some(2027)),
        (&[], None),
    ] {
        let mut holidays = Holidays::default();
        listed.iter().for_each(|text| holidays.add(text).unwrap());
        let calendar = calendar(&[("mon", "09:00-17:00")], holidays, None);
        assert_eq!(calendar.last_listed_year(), want, "{listed:?}");
    }
}

#[test]
fn a_binding_counts_working_time_with_a_calendar_alone() {
    use duetime::api::{Query, Session, Unit};
    use serde_json::json;

    let session = Session::new(Unit::Bytes, || at("2027-03-06"));
    let open = |query: serde_json::Value| {
        let query = Query::parse(&query.to_string()).unwrap();
        session.prepare(&query).unwrap().open("calendar").map_err(|failure| failure.message)
    };
    let keys = "hours.mon-fri = '09:00-17:00'\nzone = 'Europe/Amsterdam'\nholidays = 'easter+1'";
    let file = format!("workflow = 'W'\ncalendars.other.hours.sun = '9-10'\n[calendars.c]\n{keys}");
    for query in [json!({"text": keys}), json!({"text": file, "calendar": "c"})] {
        let handle = open(query).unwrap();
        let ask = |name: &str, now: &str, text: &str| {
            let query = Query::parse(&json!({"now": now, "text": text}).to_string()).unwrap();
            let answer = handle.answer(name, &session.prepare(&query).unwrap());
            answer.unwrap_or_else(|failure| failure.message)
        };
        assert_eq!(
            ask("add", "2027-03-26T15:00", "1 business day"),
            r#""2027-03-30T13:00:00.000Z""#
        );
        assert_eq!(ask("subtract", "2027-03-30T10:00", "PT2H"), r#""2027-03-26T15:00:00.000Z""#);
        assert_eq!(ask("between", "2027-03-30T10:00", "2027-03-26T16:00"), "-7200000");
        assert_eq!(ask("next_opening", "2027-03-27", ""), r#""2027-03-30T07:00:00.000Z""#);
        assert_eq!(ask("is_open", "2027-03-26T16:30", ""), "true");
        assert!(ask("add", "2027-03-26", "R/P1D").starts_with("duration:"));
    }
    let error = |query| open(query).err().unwrap();
    assert!(error(json!({"text": file, "language": "timers"})).contains("`other`, `c`"));
    assert!(error(json!({"text": ""})).contains("never open"));
}
