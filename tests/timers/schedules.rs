use duetime::schedule::{Clock, Schedule, Series, Weekdays};
use duetime::time::{DAY, HOUR, MINUTE, Reading, Wall};
use duetime::{Instant, Zone};

use super::{amsterdam, at, listed, load};

fn series(text: &str) -> Series {
    match text.parse().unwrap() {
        Schedule::Cycle(series) => series,
        other => panic!("{other:?} is no cycle"),
    }
}

/// The first firings in Amsterdam, as its clocks show them.
fn shown(text: &str, armed: &str, count: usize) -> Vec<String> {
    let (schedule, zone): (Schedule, _) = (text.parse().unwrap(), amsterdam());
    let times = schedule.times(zone.parse_moment(armed).unwrap(), zone.into());
    times.take(count).map(|at| zone.show(at)[9..].to_owned()).collect()
}

#[test]
#[cfg(feature = "cli")]
fn agrees_with_java_time_and_croniter() {
    let cases = crate::common::vectors("schedules.jsonl");
    for (case, answer) in cases.iter().zip(crate::common::batch("next", &cases)) {
        match case.get("want") {
            Some(want) => assert_eq!(&answer["times"], want, "{case}"),
            None => assert_eq!(answer["error"], "compile", "{case}"),
        }
    }
}

#[test]
fn a_day_follows_the_wall_clock_and_hours_do_not() {
    assert_eq!(shown("P1D", "2027-03-27T12:00", 1), ["03-28 12:00 CEST"]);
    assert_eq!(shown("PT24H", "2027-03-27T12:00", 1), ["03-28 13:00 CEST"]);
    assert_eq!(shown("P1DT4H", "2027-10-30T00:30", 1), ["10-31 03:30 CET"]);
    assert_eq!(shown("PT15M", "2027-10-31T02:30+01:00", 1), ["10-31 02:45 CET"]);
}

#[test]
fn spellings_of_one_schedule_agree() {
    for spellings in [
        &["P1DT4H", " p1dt4h\r\n", "1 day 4 hours", "1 Day, and 4 HOURS", "1d4h"][..],
        &["PT1H30M", "PT1,5H", "1.5 hours", "90 min", "5400000ms"],
        &["2027-01-16T09:30", "2027-01-16 09:30:00", "20270116t0930", "16 Jan 2027 9:30"],
        &[
            "2027-01-16T08:30Z",
            "2027-01-16T10:30+02",
            "2027-01-16T03:30[america/new_york]",
            "16 Jan 2027 8:30 UTC",
        ],
        &["2027-01-17", "2027-01-16T24:00"],
        &["R/P1D", "r-1/p1d", "R/1 day", "1d###1d"],
        &["0 0 * * *", "@daily", "0 0 0 ? * * *", "0  0 * * sun-sat"],
    ] {
        for spelling in spellings {
            assert_eq!(
                shown(spelling, "2027-01-01", 3),
                shown(spellings[0], "2027-01-01", 3),
                "{spelling}"
            );
        }
    }
}

#[test]
fn a_date_means_the_same_in_a_context_and_in_a_timer() {
    for (text, want) in [
        ("2027-01-16T10:00[-05:00]", Some("2027-01-16T15:00Z")),
        ("2027-01-16T10:00Z[-05:00]", Some("2027-01-16T10:00Z")),
        ("2027-01-16T24:00", Some("2027-01-16T23:00Z")),
        ("2027-01-16T10:00[!Asia/Tokyo]", Some("2027-01-16T01:00Z")),
        ("2027-01-16T10:00@America/Argentina/Salta", Some("2027-01-16T13:00Z")),
        ("2027-01-16T10:00@Pacific/Palau", Some("2027-01-16T01:00Z")),
        ("2027-01-16[Asia/Tokyo]", Some("2027-01-15T15:00Z")),
        ("2027-01-16  10:00 +0530", Some("2027-01-16T04:30Z")),
        ("2027-01-16T10:00+00:19:32", Some("2027-01-16T09:40:28Z")),
        ("2027-01-16T23:59:60Z", Some("2027-01-16T23:59:59Z")),
        ("2027-01-16T10:00:00,1239999999Z", Some("2027-01-16T10:00:00.123Z")),
        ("2027-01-16T9:30 pm", Some("2027-01-16T20:30Z")),
        ("2027-01-16T10", Some("2027-01-16T09:00Z")),
        ("2027-01-16T24:00:01", None),
        ("2027-01-16T24:00:00.5", None),
        ("2027-01-16T10:00+19:00", None),
        ("2027-01-16T10:00[-05:00x]", None),
        ("2027-01-16T10:00[u-ca=hebrew]", None),
        ("2027-01-16T10:00:00.Z", None),
        ("2027-01-16Z", None),
        ("2027-01-16T", None),
    ] {
        let first = |text: &str| {
            text.parse::<Schedule>().ok()?.times(Instant::MIN, amsterdam().into()).next()
        };
        let read =
            [amsterdam().parse_moment(text).ok(), first(text), first(&format!("R/{text}/P1D"))];
        assert_eq!(read, [want.map(at); 3], "{text}");
    }
}

#[test]
fn a_cycle_stops_at_its_count_or_its_end() {
    assert_eq!(shown("R5/P1D/2027-01-03", "2027-01-01", 9), ["01-02 00:00 CET", "01-03 00:00 CET"]);
    assert_eq!(shown("R3/2027-01-01/P1D", "2027-01-02T12:00", 9), ["01-03 00:00 CET"]);
    assert_eq!(shown("R1/2027-01-01/P1D", "2027-01-01", 9), ["01-01 00:00 CET"]);
    assert!(shown("R3/2020-01-01/P1D", "2027-01-01", 9).is_empty());
    assert!(shown("R0/P1D", "2027-01-01", 9).is_empty());
}

#[test]
fn a_cycle_that_starts_in_a_gap_keeps_its_written_time() {
    assert_eq!(
        shown("R/2027-03-28T02:30/P1D", "2027-03-01", 2),
        ["03-28 03:30 CEST", "03-29 02:30 CEST"]
    );
}

#[test]
fn missed_slots_are_skipped_by_arithmetic() {
    let now = at("9000-01-01T00:00:00.5Z");
    let slot = series("R/1970-01-01T00:00:00Z/PT1S").first(now, now, Zone::UTC.into()).unwrap();
    assert_eq!((slot.at, slot.number), (at("9000-01-01T00:00:01Z"), now.0 as u64 / 1000 + 1));
    let slot = series("R/P1M").next(at("2027-01-31"), 1, now, Zone::UTC.into()).unwrap();
    assert_eq!(slot.at, at("9000-01-31"));
    assert_eq!(series("R/P1Y").next(now, 1, Instant::MAX, Zone::UTC.into()), None);
}

#[test]
fn no_slot_comes_twice_when_the_clock_steps_back() {
    let (armed, clock) = (at("2027-01-01"), Clock::from(Zone::UTC));
    for text in ["R/PT1H", "0 * * * *"] {
        let third = series(text).slots(armed, clock).nth(2).unwrap();
        let next = series(text).next(armed, third.number, armed, clock).unwrap();
        assert_eq!(next.at, at("2027-01-01T04:00"));
    }
}

#[test]
fn a_series_counts_from_a_later_or_an_earlier_anchor() {
    let first =
        |text, anchor| series(text).first(at(anchor), at("2027-01-10T12:00"), Zone::UTC.into());
    assert_eq!(first("0 9 * * *", "2027-01-20T09:00").unwrap().at, at("2027-01-20T09:00"));
    assert_eq!(first("0 9 * * *", "2027-01-01T09:00").unwrap().at, at("2027-01-11T09:00"));
    let slot = first("R3/P1W", "2027-01-01").unwrap();
    assert_eq!((slot.at, series("R3/P1W").firings(slot)), (at("2027-01-15"), Some(2)));
}

#[test]
fn cron_meets_clock_changes() {
    assert_eq!(
        shown("30 2 * * *", "2027-03-27T12:00", 2),
        ["03-28 03:30 CEST", "03-29 02:30 CEST"]
    );
    assert_eq!(shown("30 2 * * *", "2027-03-28T03:10", 1), ["03-28 03:30 CEST"]);
    assert_eq!(shown("30 2 * * *", "2027-10-30T12:00", 2), ["10-31 02:30 CEST", "11-01 02:30 CET"]);
    assert_eq!(
        shown("30 * * * *", "2027-10-31T02:00", 3),
        ["10-31 02:30 CEST", "10-31 02:30 CET", "10-31 03:30 CET"]
    );
}

#[test]
fn cron_follows_unix_in_what_a_star_means() {
    let days = |line| shown(line, "2027-02-28T12:00", 3).into_iter().map(|it| it[..5].to_owned());
    assert!(days("0 6 */2 * MON").eq(["03-01", "03-15", "03-29"]));
    assert!(days("0 6 1-31/2 * MON").eq(["03-01", "03-03", "03-05"]));
    assert!(days("0 6 1-7 * */7").eq(["03-07", "04-04", "05-02"]));
    for line in ["*/30 0-5 * * *", "0/30 2,3 * * *", "0 0/30 2,3 * * ?", "0,30 0/2 * * *"] {
        let times = shown(line, "2027-10-31T02:10", 3);
        assert_eq!(times, ["10-31 02:30 CEST", "10-31 02:00 CET", "10-31 02:30 CET"], "{line}");
    }
}

#[test]
fn other_dialects_give_the_times_of_their_plain_spelling() {
    for [dialect, plain] in [
        ["cron(15 8 ? * 2-6 *)", "15 8 * * MON-FRI"],
        ["CRON(0 9 ? * 6L 2027-2028)", "0 0 9 ? * FRIL 2027-2028"],
        ["0 0 9 ? * L", "0 9 * * SAT"],
        ["CRON_TZ=Asia/Tokyo 0 9 * * *", "R/2020-01-01T09:00[Asia/Tokyo]/P1D"],
        ["TZ=America/New_York @daily", "R/2020-01-01[America/New_York]/P1D"],
        ["@every 1h30m", "R/PT1H30M"],
        ["rate(5 minutes)", "R/PT5M"],
    ] {
        assert_eq!(shown(dialect, "2027-03-01", 40), shown(plain, "2027-03-01", 40), "{dialect}");
        let stored = serde_json::to_string(&series(dialect)).unwrap();
        assert_eq!(serde_json::from_str::<Series>(&stored).unwrap(), series(dialect));
    }
    for step in ["1/2", "MON/2", "*/2", "1-7/2"] {
        let spring = Schedule::parse(&format!("0 0 9 ? * {step}"), Some(Weekdays::Spring)).unwrap();
        let times = spring.times(at("2027-03-01"), Zone::UTC.into()).take(4);
        assert!(
            times.map(|at| Zone::UTC.show(at)[..3].to_owned()).eq(["Mon", "Wed", "Fri", "Sun"])
        );
    }
}

#[test]
fn a_schedule_is_said_in_words() {
    let texts = "PT0S|P1Y2W|90 min|2027-01-16T10:00-03:30|R/P1D|R3/PT2H/2028-01-01|30s###1h|\
        R1/2027-01-31T09:00[Asia/Tokyo]/P1M|0 9 * * MON-FRI|*/15 9-17 * * *|0 6 */2 * MON|\
        0 9 1,15 * MON|0 9 L-3 * *|0 17 LW * *|0 9 * * FRI#3|0 22-2 * NOV-FEB *|@weekly|\
        cron(15 8 ? * 2 2028)|CRON_TZ=Asia/Tokyo 30 9 * * *|*/10 * * * * *";
    let say = |text: &str| format!("{text}: {}\n", text.parse::<Schedule>().unwrap().in_words());
    insta::assert_snapshot!(texts.split('|').map(say).collect::<String>());
}

#[test]
fn a_zone_gets_a_fix_only_for_a_slip_of_the_fingers() {
    let names = "Europe/Amsterdm|new york|Asia/Sydney|Asia/Delhi|Europe/Bern|GMT+2|utc-05:00|+0530|\
        Z|UTC+20|Etc/GMT+02|PST|BST|IST|Central|ECT|India Standard Time|W. Europe Standard Time";
    let report = |name: &str| {
        let error = load(&format!("workflow = 'W'\nzone = '{name}'")).diagnostics.remove(0);
        format!("{name}: {}{}\n", error.help, if error.fix.is_some() { " [fix]" } else { "" })
    };
    insta::assert_snapshot!(names.split('|').map(report).collect::<String>());
}

#[test]
fn every_zone_that_a_help_names_exists() {
    let tables = [
        include_str!("../../src/base/time/abbreviations.txt"),
        include_str!("../../src/base/time/windows_zones.txt"),
    ];
    for (_, zones) in tables.iter().flat_map(|it| it.lines()).map(|it| it.split_once(": ").unwrap())
    {
        assert!(zones.split(", ").all(|zone| zone.parse::<Zone>().is_ok()), "{zones}");
    }
}

#[test]
fn cron_agrees_with_trying_every_minute() {
    let mut random = fastrand::Rng::with_seed(7);
    for name in ["Europe/Amsterdam", "Australia/Lord_Howe", "America/Havana", "Antarctica/Troll"] {
        let zone: Zone = name.parse().unwrap();
        for change in zone.changes_after(at("2027-01-01")).take(2).flat_map(|change| [change; 12]) {
            let minutes = [random.u32(..60), random.u32(..60)];
            let hours = (random.u8(..4) > 0).then(|| [random.u32(..4), random.u32(..5)]);
            let hour_field = hours.map_or("*".to_owned(), |[one, other]| format!("{one},{other}"));
            let line = format!("{},{} {hour_field} * * *", minutes[0], minutes[1]);
            let armed = Instant(change.0 + random.i64(-200..200) * MINUTE);
            let walls =
                (-2 * DAY..3 * DAY).step_by(MINUTE as usize).map(|offset| Wall(change.0 + offset));
            let named = walls.filter(|wall| {
                let [hour, minute, ..] = wall.clock();
                minutes.contains(&minute) && hours.is_none_or(|hours| hours.contains(&hour))
            });
            let times = named.flat_map(|wall| match zone.reading(wall) {
                Reading::Skipped(_) if hours.is_none() => vec![],
                Reading::Twice(first, second) if hours.is_none() => vec![first, second],
                reading => vec![reading.earlier()],
            });
            let in_reach = |at: &Instant| armed < *at && at.0 < armed.0 + 30 * HOUR;
            let want: std::collections::BTreeSet<_> = times.filter(in_reach).collect();
            let schedule: Schedule = line.parse().unwrap();
            let got: Vec<_> = schedule.times(armed, zone.into()).take_while(in_reach).collect();
            assert_eq!(got, Vec::from_iter(want), "{line} in {name} from {armed}");
        }
    }
}

#[test]
fn cron_finds_the_rarest_day() {
    let times =
        series("0 0 ? FEB SUN#5").first(at("2088-03-01"), at("2088-03-01"), Zone::UTC.into());
    assert_eq!(times.unwrap().at, at("2128-02-29"));
}

#[test]
fn cron_weekdays_follow_the_engine() {
    let first = |text, weekdays| {
        let schedule = Schedule::parse(text, weekdays).unwrap();
        let first = schedule.times(at("2027-01-05"), Zone::UTC.into()).next().unwrap();
        Zone::UTC.show(first)[..3].to_owned()
    };
    assert_eq!(first("0 0 9 ? * 1", Some(Weekdays::Quartz)), "Sun");
    assert_eq!(first("0 0 9 ? * 1", Some(Weekdays::Spring)), "Mon");
    assert_eq!(first("0 0 9 ? * */2", Some(Weekdays::Quartz)), "Tue");
    assert_eq!(first("0 0 9 ? * */2", Some(Weekdays::Spring)), "Wed");
    assert_eq!(first("0 9 * * 1", Some(Weekdays::Quartz)), "Mon");
    assert_eq!(first("0 0 9 ? * FRI-MON", None), "Fri");
    assert_eq!(first("0 0 9 ? * THU#3", None), "Thu");
    assert_eq!(first("0 0 9 ? * SUNL", None), "Sun");
}

#[test]
fn a_schedule_survives_being_stored() {
    for text in
        ["P1M2W3DT4.5S", "2027-01-16T10:00[Europe/Berlin]", "R3/P1D/2028-01-01", "0 0 9 ? * 2"]
    {
        let schedule = Schedule::parse(text, Some(Weekdays::Quartz)).unwrap();
        let stored = serde_json::to_string(&schedule).unwrap();
        assert_eq!(serde_json::from_str::<Schedule>(&stored).unwrap(), schedule);
    }
}

#[test]
fn errors_say_what_to_write() {
    let texts = [
        "",
        "P1H",
        " P1D30M",
        "PT15D",
        "PT5M2H",
        "P1DT",
        "P1D2D",
        "PT47",
        "PT18X",
        "P",
        "P1.5D",
        "-PT1H",
        "P100000000000000000000Y",
        "2 dais",
        "5m",
        "1000",
        "R2/PT10D",
        "R/PT0S",
        "R3",
        "R/2027-01-01/2027-02-01",
        "R3/2027-01-01",
        "R3/P1D/P2D",
        "2027-02-29",
        "2027-01-16T10:61",
        "2027-01-16T10:00[Europe/Berlim]",
        "2027-01-16T",
        "01/02/2027",
        "next tuesday",
        "\"PT1S\"",
        "1d###0s",
        "0 9 * *",
        "0 25 * * *",
        "0 9 * * FUN",
        "0 0 9 ? * 2",
        "0 0 30 2 *",
        "@reboot",
        "0 12 * * ? *",
        "0 12 ? * MON-FRI *",
        "cron(0 12 * * ?)",
        "CRON_TZ=PST 0 9 * * *",
        "@every often",
        "00:05:00",
        "3 business days",
        "3 mon",
        "P5M30S",
        "PT1Y2M",
    ];
    let report = |text: &str| {
        format!("{text:?}\n{}", listed(text, &[*text.parse::<Schedule>().unwrap_err()]))
    };
    insta::assert_snapshot!(texts.map(report).concat());
}

#[test]
fn any_text_is_refused_or_gives_rising_times() {
    let pieces = [
        "R",
        "P",
        "T",
        "/",
        "1",
        "0",
        "31",
        "99999999999",
        "D",
        "M",
        "H",
        "S",
        "W",
        "Y",
        ".",
        " ",
        "*",
        "* * ",
        "0 0 ",
        "L",
        "#",
        "-",
        ",",
        "?",
        "é",
        "@",
        "MON",
        "9999-12-31",
        "0001-01-01",
        "[",
        "Z",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..20_000 {
        let text: String =
            (0..random.usize(1..9)).map(|_| random.choice(pieces).unwrap()).collect();
        match text.parse::<Schedule>() {
            Ok(schedule) => {
                let armed = random.choice([Instant::MIN, at("2027-03-27"), Instant::MAX]).unwrap();
                let times: Vec<_> = schedule.times(armed, amsterdam().into()).take(4).collect();
                assert!(times.is_sorted_by(|one, other| one < other), "{text}");
            }
            Err(error) => {
                assert!(text.get(error.span.start..error.span.end).is_some(), "{text}")
            }
        }
    }
}

#[test]
fn a_cron_range_may_go_round() {
    for [round, listed] in [
        ["0 22-2 * * *", "0 0,1,2,22,23 * * *"],
        ["50-10/7 9 * * *", "4,50,57 9 * * *"],
        ["0 0 30-2,15 nov-FEB *", "0 0 1,2,15,30,31 1,2,11,12 *"],
        ["0 0 * * 5-1", "0 0 * * FRI,SAT,SUN,MON"],
        ["0 0 * * 6-3/2", "0 0 * * SAT,MON,WED"],
    ] {
        assert_eq!(shown(round, "2027-01-01", 40), shown(listed, "2027-01-01", 40), "{round}");
    }
    for wrong in ["0 24-2 * * *", "0 22-2/0 * * *", "0 0 0 1 1 ? 2030-2028", "0 0 L-31 * *"] {
        assert_eq!(wrong.parse::<Schedule>().unwrap_err().code.name, "invalid-cron", "{wrong}");
    }
}

#[test]
fn cron_counts_back_from_the_last_day() {
    let days = |line| shown(line, "2028-01-01", 4).into_iter().map(|it| it[..5].to_owned());
    assert!(days("0 0 9 L-3 * ?").eq(["01-28", "02-26", "03-28", "04-27"]));
    assert!(days("0 9 l-29,15 * *").eq(["01-02", "01-15", "02-15", "03-02"]));
    assert!(days("0 0 9 L-1W * ?").eq(["01-31", "02-28", "03-30", "04-28"]));
}

#[test]
#[cfg(feature = "cli")]
fn only_a_likely_slip_draws_a_warning() {
    let help = |line: &str| {
        let run = crate::common::duetime(
            &["next", "--json", "--from", "2027-01-01", "--deny", "warnings", line],
            "",
        );
        Some(run.json()[0].get("message")?.as_str().unwrap().to_owned())
    };
    for (line, meant) in [
        ("*/90 * * * *", "`R/PT90M`"),
        ("0 0/45 * * * ?", "`R/PT45M`"),
        ("0 */36 * * *", "`R/PT36H`"),
        ("0 0 */45 * *", "`R/P45D`"),
        ("* 4 * * *", "`0 4 * * *`"),
        ("* */5 * * * *", "`0 */5 * * * *`"),
        ("cron(* */2 * * ? *)", "`cron(0 */2 * * ? *)`"),
        ("0 9 8-14 * 2", "`0 9 * * 2#2`"),
        ("0 9 25-31 * FRI", "`0 9 * * FRIL`"),
        ("R3/2020-01-01/P1D", "no slot left"),
        ("0 0 9 * * ? 2026", "no slot left"),
    ] {
        assert!(help(line).is_some_and(|help| help.contains(meant)), "{line}: {:?}", help(line));
    }
    let sound = "* * * * *|* * * * * *|*/15 * * * *|*/7 * * * *|0 */5 * * *|0 0 */2 * *|* 9-17 * * *|\
        */5 4 * * *|0 9 1,15 * MON|0 9 1-7 * *|0 9 1-7 * */7|@daily|R/2020-01-01/P1D|2020-01-01";
    sound.split('|').for_each(|line| assert_eq!(help(line), None, "{line}"));
}
