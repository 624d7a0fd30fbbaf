use std::collections::BTreeMap;

use duetime::import::Loader;
use duetime::schedule::{Calendar, Clock, Holidays, Schedule};
use duetime::time::{DAY, HOUR};
use duetime::{Engine, Instant, Zone};

use super::calendars::calendar;
use super::{amsterdam, as_saved, at};

const ICALENDAR: &str = "\
BEGIN:VCALENDAR
VERSION:2.0
BEGIN:VEVENT
SUMMARY:Christmas
DTSTART;VALUE=DATE:20201225
DTEND;VALUE=DATE:20201227
RRULE:FREQ=YEARLY
EXDATE;VALUE=DATE:20281225
END:VEVENT
BEGIN:VEVENT
SUMMARY:Thanksgiving
DTSTART;VALUE=DATE:20201126
RRULE:FREQ=YEARLY;BYMONTH=11;
 BYDAY=4TH
END:VEVENT
BEGIN:VEVENT
SUMMARY:Memorial Day
DTSTART:20260525
RRULE:FREQ=YEARLY;BYMONTH=5;BYDAY=-1MO;COUNT=2
END:VEVENT
BEGIN:VEVENT
DTSTART;TZID=Europe/Amsterdam:20270701T000000
DURATION:P2D
END:VEVENT
BEGIN:VEVENT
DTSTART:20270801
STATUS:CANCELLED
END:VEVENT
END:VCALENDAR
";

#[test]
fn holidays_come_from_icalendar() {
    for text in as_saved(ICALENDAR)
        .into_iter()
        .chain([ICALENDAR.to_lowercase(), ICALENDAR.replace('\n', "  \r")])
    {
        let mut holidays = Holidays::default();
        holidays.add_icalendar(&text).unwrap();
        let always = calendar(&[("mon-sun", "00:00-24:00")], holidays, None);
        let clock = Clock::new(Zone::UTC, Some(&always));
        let closed = clock.closed_spans(at("2027-01-01"), at("2029-01-01"));
        let closed: Vec<_> = closed.map(|(from, to)| (from, (to.0 - from.0) / DAY)).collect();
        let want = [
            ("2027-05-31", 1),
            ("2027-07-01", 2),
            ("2027-11-25", 1),
            ("2027-12-25", 2),
            ("2028-11-23", 1),
        ];
        assert_eq!(closed, want.map(|(day, length)| (at(day), length)));
        assert_eq!(clock.open_time(at("9000-12-24T23:00"), at("9000-12-27")), HOUR);
    }
}

#[test]
fn an_icalendar_that_cannot_be_followed_is_refused() {
    let cause = |text: &str| Holidays::default().add_icalendar(text).unwrap_err();
    assert!(
        cause(&ICALENDAR.replace("FREQ=YEARLY\n", "FREQ=YEARLY;RSCALE=HEBREW\n"))
            .contains("Christmas")
    );
    assert!(cause(&ICALENDAR.replace("20270701T", "20271301T")).contains("event 4"));
    assert!(cause("2027-01-01").contains("not iCalendar"));
    assert!(cause(&"BEGIN:VEVENT\n".repeat(100_000)).contains("not iCalendar"));
    assert!(cause(&"BEGIN:A\nEND:X\n".repeat(100_000)).contains("not iCalendar"));
}

#[test]
fn endless_holidays_agree_with_those_listed_to_the_last_year() {
    let office = |text: &str| {
        let mut holidays = Holidays::default();
        holidays.add_icalendar(text).unwrap();
        holidays.add("2100-03-01").unwrap();
        calendar(&[("mon-fri", "09:00-17:00")], holidays, None)
    };
    let calendars = ["YEARLY", "YEARLY;COUNT=9000"].map(|rule| {
        let text =
            ICALENDAR.replace("YEARLY\n", &format!("{rule}\n")).replace("20201227", "20210103");
        office(&text.replace("YEARLY;BYMONTH=11", &format!("{rule};BYMONTH=11")))
    });
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..500 {
        let (start, days) = (at("2020-01-01"), random.i64(0..2_000_000));
        let period = format!("P{days}DT{}H", days / 9).parse::<Schedule>().unwrap();
        let [endless, listed] = calendars.each_ref().map(|calendar| {
            let clock = Clock::new(Zone::UTC, Some(calendar));
            (
                clock.open_time(start, Instant(start.0 + days * DAY)),
                period.times(start, clock).next(),
            )
        });
        assert_eq!(endless, listed, "{days}");
    }
}

/// A file of events, each given as its lines with spaces between them.
fn feed(events: &[&str]) -> String {
    let event = |lines: &&str| format!("BEGIN:VEVENT\n{}\nEND:VEVENT\n", lines.replace(' ', "\n"));
    let events: String = events.iter().map(event).collect();
    format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", events.replace('~', " "))
}

fn always_but(events: &[&str]) -> Calendar {
    let mut holidays = Holidays::default();
    holidays.add_icalendar(&feed(events)).unwrap();
    calendar(&[("mon-sun", "00:00-24:00")], holidays, None)
}

/// The first closed stretches from 2027 on, each as its start and its hours.
fn closed(calendar: &Calendar, zone: Zone) -> String {
    let spans = Clock::new(zone, Some(calendar)).closed_spans(at("2027-01-01"), at("2040-01-01"));
    let show = |(from, to): (Instant, Instant)| {
        let start = zone.wall(from).to_string().replace(" 00:00", "");
        format!("{} {}h", &start[2..], (to.0 - from.0) / HOUR)
    };
    spans.take(4).map(show).collect::<Vec<_>>().join(", ")
}

#[test]
fn any_rule_is_followed() {
    for (start, rule, want) in [
        ("0105", "WEEKLY;INTERVAL=2;COUNT=3", "27-01-05 24h, 27-01-19 24h, 27-02-02 24h"),
        ("0105", "DAILY;INTERVAL=10;UNTIL=20270115", "27-01-05 24h, 27-01-15 24h"),
        ("0131", "MONTHLY;COUNT=3", "27-01-31 24h, 27-03-31 24h, 27-05-31 24h"),
        ("0129", "MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1;COUNT=2", "27-01-29 24h, 27-02-26 24h"),
        ("0813", "MONTHLY;BYDAY=FR;BYMONTHDAY=13;COUNT=2", "27-08-13 24h, 28-10-13 24h"),
        ("0517", "YEARLY;BYDAY=20MO;COUNT=2", "27-05-17 24h, 28-05-15 24h"),
        ("0104", "YEARLY;BYWEEKNO=1;BYDAY=MO;COUNT=3", "27-01-04 24h, 28-01-03 24h, 29-01-01 24h"),
        ("0410", "YEARLY;BYYEARDAY=100,-1;COUNT=3", "27-04-10 24h, 27-12-31 24h, 28-04-09 24h"),
        ("0105", "WEEKLY;INTERVAL=2;BYDAY=TU,SU;WKST=SU;COUNT=2", "27-01-05 24h, 27-01-17 24h"),
        ("0105", "YEARLY;BYMONTH=2;BYMONTHDAY=30", "27-01-05 24h"),
    ] {
        let event = format!("DTSTART:2027{start} RRULE:FREQ={rule}");
        assert_eq!(closed(&always_but(&[&event]), Zone::UTC), want, "{rule}");
    }
    let both = "DTSTART:20270301T0900 DURATION:PT1H RRULE:FREQ=HOURLY;INTERVAL=5;COUNT=2 \
                RRULE:FREQ=DAILY;BYHOUR=9,20;COUNT=3";
    assert_eq!(
        closed(&always_but(&[both]), Zone::UTC),
        "27-03-01 09:00 1h, 27-03-01 14:00 1h, 27-03-01 20:00 1h, 27-03-02 09:00 1h"
    );
}

#[test]
fn an_occurrence_is_moved_or_cancelled() {
    let events = [
        "UID:a RECURRENCE-ID:20270402 DTSTART:20270326",
        "UID:a DTSTART:20260402 RRULE:FREQ=YEARLY",
        "UID:a RECURRENCE-ID:20280402T000000 STATUS:CANCELLED",
        "UID:a RECURRENCE-ID;RANGE=THISANDFUTURE:20300402 DTSTART:20300405 DURATION:P2D",
    ];
    assert_eq!(
        closed(&always_but(&events), Zone::UTC),
        "27-03-26 24h, 29-04-02 24h, 30-04-05 48h, 31-04-05 48h"
    );
}

#[test]
fn an_event_with_times_closes_them_in_every_zone() {
    let calendar = always_but(&[
        "DTSTART;TZID=\"Eastern~Standard~Time\":20270308T090000 DTEND:20270308T160000Z \
         RRULE:FREQ=WEEKLY;UNTIL=20270322T130000Z EXDATE:20270315T130000Z",
        "DTSTART:20270401T130000 DTEND:20270401T170000 RDATE;VALUE=PERIOD:20270402T100000/PT1H",
    ]);
    let floating = "27-04-01 13:00 4h, 27-04-02 10:00 1h";
    assert_eq!(
        closed(&calendar, amsterdam()),
        format!("27-03-08 15:00 2h, 27-03-22 14:00 2h, {floating}")
    );
    assert_eq!(
        closed(&calendar, Zone::UTC),
        format!("27-03-08 14:00 2h, 27-03-22 13:00 2h, {floating}")
    );
}

/// Loads a timer file whose calendar has this entry for `h.ics`. Gives what it closes, and the
/// diagnostics.
fn with_entry(entry: &str, events: &[&str]) -> (String, Vec<String>) {
    let files = BTreeMap::from([("h.ics".to_owned(), feed(events))]);
    let document = Loader::new(&Engine::default()).files(&files).text(&format!(
        "workflow = 'W'\ncalendars.c = {{ hours.mon-sun = '00:00-24:00', holidays = [{entry}] }}"
    ));
    let calendar = document.definitions[0].calendars["c"].as_ref();
    let messages = document.diagnostics.iter().map(|found| found.message.clone());
    (calendar.map_or(String::new(), |it| closed(it, Zone::UTC)), messages.collect())
}

#[test]
fn events_are_chosen_by_their_words_and_marks() {
    let events = [
        "DTSTART:20270301 SUMMARY:Founders DESCRIPTION:Federal~holiday~in~the~United~States",
        "DTSTART:20270303 SUMMARY:County~Day DESCRIPTION:State~holiday\\,~a~local~observance",
        "DTSTART:20270305 DESCRIPTION:Observance\\nNo~federal~holiday",
        "DTSTART:20270307 CATEGORIES:Holidays,Observance",
        "DTSTART:20270309 SUMMARY:春节（班）",
    ];
    let with = |keys: &str| with_entry(&format!("{{ file = 'h.ics', {keys} }}"), &events);
    assert_eq!(with_entry("'h.ics'", &events), ("27-03-01 24h, 27-03-03 24h".into(), vec![]));
    assert_eq!(with("only = ['FEDERAL']"), ("27-03-01 24h".into(), vec![]));
    assert_eq!(with("except = 'state'"), ("27-03-01 24h".into(), vec![]));
    assert_eq!(with("only = ['holiday'], except = ['county day']").0, "27-03-01 24h");
    assert_eq!(with("only = 'fedral'").1, ["`h.ics` has no event with `fedral`"]);
    assert_eq!(with_entry("'h.ics'", &events[2..]).1, ["`h.ics` closes no day"]);
}

#[test]
fn a_doubtful_event_still_closes_and_draws_a_warning() {
    let (closed, warnings) = with_entry(
        "'h.ics'",
        &[
            "DTSTART:20270301T1000 DTEND:20270301T0900",
            "DTSTART;TZID=Office:20270303T1000 DURATION:PT1H",
            "DTSTART;TZID=/mozilla.org/20070129_1/Asia/Tokyo:20270305T1000 DURATION:PT1H",
        ],
    );
    assert_eq!(closed, "27-03-01 24h, 27-03-03 10:00 1h, 27-03-05 01:00 1h");
    assert!(warnings.len() == 2 && warnings[1].contains("unknown zone `Office`"), "{warnings:?}");
}

#[test]
fn more_holidays_than_any_country_has_draw_a_warning() {
    let days = (1..=12).flat_map(|month| (1..=4).map(move |day| (month, day)));
    let events: Vec<_> =
        days.map(|(month, day)| format!("DTSTART:2027{month:02}{day:02}")).collect();
    let events: Vec<_> = events.iter().map(String::as_str).collect();
    assert_eq!(with_entry("'h.ics'", &events).1, ["48 holidays fall on working days in 2027"]);
    let fridays = [&["DTSTART:20270101 RRULE:FREQ=WEEKLY"; 12], &events[..30]].concat();
    assert!(with_entry("'h.ics', '07-01..08-31'", &fridays).1.is_empty());
}

#[test]
fn a_rule_cannot_take_for_ever() {
    for rule in ["SECONDLY", "SECONDLY;BYMONTH=2;BYMONTHDAY=30"] {
        let (_, messages) =
            with_entry("'h.ics'", &[&format!("DTSTART:20270101 RRULE:FREQ={rule}")]);
        assert!(messages[0].contains("limit"), "{rule}: {messages:?}");
    }
    // Too many to list up to the year 9999, so the far future has no time rather than a wrong one.
    let lunch = always_but(&["DTSTART:20270101T1200 DURATION:PT1H RRULE:FREQ=DAILY"]);
    let clock = Clock::new(Zone::UTC, Some(&lunch));
    assert_eq!(clock.next_opening(at("2300-01-01T12:30")), Some(at("2300-01-01T13:00")));
    assert_eq!(clock.next_opening(at("5000-01-01T12:30")), None);
}
