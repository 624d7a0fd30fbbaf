use chrono::Datelike;
use duetime::schedule::{Calendar, Clock, Holidays, Hours, Schedule};
use duetime::time::{DAY, HOUR, MINUTE, Wall, Weekday};
use duetime::{Instant, Zone};

use super::{amsterdam, as_saved, at};

fn calendar(spans: &[(&str, &str)], holidays: Holidays, zone: Option<Zone>) -> Calendar {
    let mut hours = Hours::default();
    for (days, span) in spans {
        hours.open(&Hours::parse_days(days).unwrap(), span).unwrap();
    }
    Calendar::new(&hours, holidays, zone).unwrap()
}

/// Closed for lunch, and on Tuesday 2027-04-27.
fn office() -> Calendar {
    let mut holidays = Holidays::default();
    holidays.add("2027-04-27").unwrap();
    calendar(&[("mon-fri", "09:00-12:30"), ("mon-fri", "13:00-17:00")], holidays, None)
}

fn fires(calendar: &Calendar, text: &str, armed: &str) -> Vec<String> {
    let clock = Clock { zone: amsterdam(), calendar: Some(calendar) };
    let schedule: Schedule = text.parse().unwrap();
    let times = schedule.times(clock.zone.parse_moment(armed).unwrap(), clock);
    times.take(3).map(|at| clock.zone.wall(at).to_string()[5..].to_owned()).collect()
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
    assert_eq!(fires(&office(), "P1D", "2027-04-24T10:00"), ["04-26 10:00"]);
    assert_eq!(fires(&office(), "P1D", "2027-04-21T12:45"), ["04-22 13:00"]);
    assert_eq!(fires(&office(), "P1DT4H", "2027-04-21T15:00"), ["04-23 11:00"]);
    let nights = calendar(&[("mon-fri", "22:00-06:00")], Holidays::default(), None);
    assert_eq!(fires(&nights, "P1D", "2027-04-23T23:00"), ["04-26 23:00"]);
}

#[test]
fn other_times_move_to_the_next_opening_and_fire_once_there() {
    assert_eq!(fires(&office(), "P1W", "2027-04-20T10:00"), ["04-28 09:00"]);
    assert_eq!(fires(&office(), "2027-04-23T17:00", "2027-04-20"), ["04-26 09:00"]);
    assert_eq!(
        fires(&office(), "0 * * * *", "2027-04-23T15:30"),
        ["04-23 16:00", "04-26 09:00", "04-26 10:00"]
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
    let clock = Clock { zone: Zone::UTC, calendar: Some(&office) };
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
            hours
                .open(&[Weekday::try_from(day as u8).unwrap()], &format!("{first}-{last}"))
                .unwrap();
            (from..from + length)
                .for_each(|minute| week[(day * 1440 + minute) % (7 * 1440)] = true);
        }
        let mut holidays = Holidays::default();
        let days: Vec<_> =
            (0..random.usize(..4)).map(|_| Wall(start + random.i64(0..12) * DAY).date()).collect();
        days.iter().for_each(|day| holidays.add(&day.to_string()).unwrap());
        let calendar = Calendar::new(&hours, holidays, None).unwrap();
        let clock = Clock { zone, calendar: Some(&calendar) };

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
        }
        let closed: Vec<_> = clock.closed_spans(minute(0), minute(MINUTES)).collect();
        assert!(closed.iter().all(|(closing, _)| !is_open(closing)));
        let closed_time: i64 = closed.iter().map(|(closing, opening)| opening.0 - closing.0).sum();
        assert_eq!(closed_time / MINUTE + open.len() as i64, MINUTES);
    }
}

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
        let clock = Clock { zone: Zone::UTC, calendar: Some(&always) };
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
    assert!(cause(&ICALENDAR.replace("FREQ=YEARLY\n", "FREQ=WEEKLY\n")).contains("Christmas"));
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
            let clock = Clock { zone: Zone::UTC, calendar: Some(calendar) };
            (
                clock.open_time(start, Instant(start.0 + days * DAY)),
                period.times(start, clock).next(),
            )
        });
        assert_eq!(endless, listed, "{days}");
    }
    let event = "BEGIN:VEVENT\nDTSTART:19700101\nRRULE:FREQ=YEARLY\nEND:VEVENT\n";
    let many = |count| format!("BEGIN:VCALENDAR\n{}END:VCALENDAR\n", event.repeat(count));
    assert_eq!(Holidays::default().add_icalendar(&many(2_000)), Ok(()));
    assert!(Holidays::default().add_icalendar(&many(3_000)).unwrap_err().contains("limit"));
}
