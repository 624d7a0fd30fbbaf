//! JUEL and FEEL in BPMN timers.

use duetime::import::Document;
use duetime::timer::Trigger;
use duetime::{Instant, Zone};

use super::{amsterdam, at, load, marks};

const CONTEXT: &str = r#"{"wait": "PT2H", "n": 3, "half": 0.5, "vip": true, "tier": "gold",
    "code": "007", "none": null, "blank": "", "items": [], "my wait": "P1D", "prefix": "PT",
    "rest": "5M", "due": "2027-03-10T12:00:00Z", "day": "2027-03-05",
    "paris": "2027-03-01T00:30:00+01:00", "order": {"sla": "PT4H", "total": 250}}"#;

fn document(text: &str) -> Document {
    let time = format!("<timeDuration><![CDATA[{text}]]></timeDuration>");
    load(&format!("<timerEventDefinition id='t'>{time}</timerEventDefinition>"))
}

/// The first three times of a timer that is armed at `armed`.
fn times(text: &str, context: &str, armed: Instant, zone: Zone) -> Result<Vec<Instant>, String> {
    let document = document(text);
    assert_eq!(marks(&document), [], "{text}");
    let schedule = match &document.workflows[0].timers()[0].trigger {
        Trigger::Schedule(schedule) => schedule.clone(),
        Trigger::Template(template) => template.resolve(&[context], armed, zone)?.unwrap(),
        _ => panic!("{text}"),
    };
    Ok(schedule.times(armed, zone.into()).take(3).collect())
}

/// Each line is a text, ` => ` and its times in 2027, when armed at 09:00 UTC on `day`.
fn check(day: &str, zone: Zone, cases: &str) {
    for case in cases.trim().lines() {
        let (text, want) = case.trim().split_once(" => ").unwrap();
        let want = want.split(' ').map(|time| at(&format!("2027-{time}"))).collect();
        assert_eq!(
            times(text, CONTEXT, at(&format!("2027-{day}T09:00")), zone),
            Ok(want),
            "{text}"
        );
    }
}

#[test]
fn juel_reads_compares_and_chooses() {
    let cases = r#"
        ${wait} => 03-01T11:00
        #{ order.sla } => 03-01T13:00
        ${order['sla']} => 03-01T13:00
        ${execution.getVariable('order').sla} => 03-01T13:00
        ${task.getVariableLocal("wait").toString()} => 03-01T11:00
        R${n - 1}/PT${n * 2 + 1}H => 03-01T16:00 03-01T23:00
        PT${n + n}H => 03-01T15:00
        PT${n / 2}H => 03-01T10:30
        PT${order.total % 60}M => 03-01T09:10
        ${'PT'.concat(n) += 'H'} => 03-01T12:00
        ${vip ? 'PT1H' : absent} => 03-01T10:00
        ${!vip ? 'PT1H' : n > 2 && tier == 'gold' ? 'PT2H' : 'PT3H'} => 03-01T11:00
        ${n ge 4 or tier ne 'gold' ? 'PT1H' : wait} => 03-01T11:00
        ${order.total > n ? 'PT1H' : 'PT2H'} => 03-01T10:00
        ${code == '7' ? 'PT1H' : 'PT2H'} => 03-01T11:00
        ${tier.equals("gold") ? 'PT1H' : 'PT2H'} => 03-01T10:00
        ${vip == false ? 'PT1H' : 'PT2H'} => 03-01T11:00
        ${none ? 'PT1H' : 'PT2H'} => 03-01T11:00
        ${empty blank and empty items and empty absent and not empty wait ? 'PT1H' : 'PT2H'} => 03-01T10:00
        ${absent != null ? absent : 'PT2H'} => 03-01T11:00
        ${execution.getVariable('absent') == 'x' ? 'PT1H' : 'PT2H'} => 03-01T11:00
        ${execution.hasVariable('wait') ? wait : 'P1D'} => 03-01T11:00
        ${"it's" == 'it\'s' ? 'PT1H' : 'PT2H'} => 03-01T10:00
        "R2/PT10M" => 03-01T09:10 03-01T09:20
        'PT1H' => 03-01T10:00
    "#;
    check("03-01", Zone::UTC, cases);
}

#[test]
fn juel_moves_dates_as_joda_does() {
    let cases = "
        ${dateTime().plusDays(2).toDate()} => 03-29T08:00
        ${dateTime().plusHours(48).toDate()} => 03-29T09:00
        ${dateTime().plusWeeks(1).minusMinutes(n).plusMillis(5)} => 04-03T07:57:00.005
        ${dateTime().plusYears(1).minusMonths(11).plusSeconds(-30)} => 04-27T07:59:30
        ${dateTime().plusDays(1).withTimeAtStartOfDay().toDate()} => 03-27T23:00
        ${dateTime().plusDays(1).withTime(2, 30, 0, 0).toDate()} => 03-28T01:30
        ${dateTime().withDayOfMonth(30).withHourOfDay(8).withMinuteOfHour(15)} => 03-30T06:15
        ${dateTime().parse(due).plusMonths(1).toDate()} => 04-10T12:00
        ${dateTime().isAfter(due) ? 'PT1H' : 'PT2H'} => 03-27T10:00
        ${now()} => 03-27T09:00
    ";
    check("03-27", amsterdam(), cases);
}

#[test]
fn feel_adds_joins_and_chooses() {
    let cases = r#"
        =wait => 03-01T11:00
        = duration(`my wait`) => 03-02T09:00
        =@"PT1H" * n + duration("PT30M") => 03-01T12:30
        =half * duration("P1D") - duration(wait) / 2 => 03-01T20:00
        =now() + duration("P2D") => 03-03T09:00
        =duration(wait) + now() => 03-01T11:00
        =today() + duration("P1D") => 03-02T00:00
        =date(day) - @"P1D" => 03-04T00:00
        =date(date and time(due)) => 03-10T00:00
        =date and time(due) - duration("P1DT2H") => 03-09T10:00
        =date and time(paris) + duration("P1M") => 03-31T23:30
        =date and time(due) - now() => 03-10T12:00
        =date and time(today() + duration("P1D"), time("08:00:00@Europe/Berlin")) => 03-02T07:00
        =date and time("2027-07-01T10:00:00@Europe/Berlin") => 07-01T08:00
        =@"2027-07-01T10:00:00@Europe/Berlin" + @"P4M" => 11-01T09:00
        =date(date and time(@"2027-03-04T23:30:00Z", "Asia/Tokyo")) => 03-05T00:00
        =cycle(2, duration("PT1H")) => 03-01T10:00 03-01T11:00
        =cycle(n - 2, duration(wait)) => 03-01T11:00
        =cycle(duration("P1D")) => 03-02T09:00 03-03T09:00 03-04T09:00
        ="PT" + string(n + n) + "H" => 03-01T15:00
        =prefix + rest => 03-01T09:05
        ="R2/" + string(now() + duration("PT1H")) + "/P1D" => 03-01T10:00 03-02T10:00
        =if vip then "PT1H" else absent => 03-01T10:00
        =if not(vip) then "PT1H" else if order.total >= 250 and tier = "gold" then wait else "P1D" => 03-01T11:00
        =if date and time(due) < now() + duration("P7D") then @"PT1H" else due => 03-10T12:00
        =if duration(wait) > duration("PT90M") then "PT1H" else wait => 03-01T10:00
        =if is defined(absent) then absent else get or else(none, "PT3H") => 03-01T12:00
    "#;
    check("03-01", Zone::UTC, cases);
}

#[test]
fn a_day_of_feel_has_24_hours_but_a_date_has_none() {
    let cases = r#"
        =now() + duration("P2D") => 03-29T09:00
        =today() + duration("P2D") => 03-28T22:00
    "#;
    check("03-27", amsterdam(), cases);
}

#[test]
fn a_negative_duration_fires_at_once() {
    let armed = at("2027-03-01T09:00");
    let first = |wait: &str| times("=wait", &format!(r#"{{"wait": "{wait}"}}"#), armed, Zone::UTC);
    for wait in ["PT-54M-16.221S", "-P1D", "P-1M", "-PT0.001S", "P1DT-25H", "PT-0.5S"] {
        assert_eq!(first(wait), Ok(vec![armed]), "{wait}");
    }
    assert_eq!(first("PT1H-15M"), Ok(vec![at("2027-03-01T09:45")]));
    assert_eq!(first("-PT-1H"), Ok(vec![at("2027-03-01T10:00")]));
    assert!(first("PT--1H").is_err() && first("-").is_err() && first("PT1-H").is_err());
    check("03-20", Zone::UTC, "=date and time(due) - now() => 03-20T09:00");
}

#[test]
fn a_variable_that_is_missing_is_named() {
    let reason = |text| times(text, CONTEXT, at("2027-03-01"), Zone::UTC).unwrap_err();
    for text in [
        "${coolOff}",
        "PT${coolOff}H",
        "${execution.getVariable('coolOff')}",
        "${coolOff ? 'PT1H' : 'PT2H'}",
        "${dateTime().plusDays(coolOff).toDate()}",
        "=coolOff",
        "=now() + duration(coolOff)",
        "=if coolOff = \"a\" then \"PT1H\" else \"PT2H\"",
    ] {
        assert_eq!(reason(text), "the context has no `coolOff`", "{text}");
    }
    assert_eq!(reason("${order.due}"), "the context has no `order.due`");
    assert_eq!(reason("=none"), "the context has `null` for `none`");
    assert_eq!(reason("${vip ? null : wait}"), "its expression gives `null`");
    assert!(reason("=date(tier) + @\"P1D\"").ends_with("`gold` is not a date"));
}

#[test]
fn the_rest_is_left_to_its_engine() {
    let deep = format!("={}1{}", "(".repeat(2_000), ")".repeat(2_000));
    for text in [
        "${bean.next(execution)}",
        "${bean.getVariable('wait')}",
        "${execution.getVariable(name)}",
        "${dateTime().plusFortnights(1)}",
        "=max(waits)",
        "=now().weekday",
        "=\"a\" + now()",
        "=now() * 2",
        "\"PT\" + n",
        &deep,
    ] {
        assert_eq!(marks(&document(text)), [("foreign-expression", text)]);
    }
    let deepest = format!("={}wait{}", "(".repeat(63), ")".repeat(63));
    check("03-01", Zone::UTC, &format!("{deepest} => 03-01T11:00"));
}

#[test]
fn a_wrong_text_in_quotes_is_found_before_it_is_needed() {
    for (text, want) in [
        ("${vip ? 'PT1H' : 'PT4X'}", ("invalid-duration", "X")),
        ("=now() + duration(\"P2H\")", ("invalid-duration", "P2H")),
        ("=date and time(\"2027-02-30\") - duration(wait)", ("invalid-date", "2027-02-30")),
        ("=\"PT\" + \"é\"", ("invalid-duration", "=\"PT\" + \"é\"")),
        ("PT${hours", ("invalid-template", "${hours")),
    ] {
        assert_eq!(marks(&document(text)), [want]);
    }
}

#[test]
fn adding_and_subtracting_undo_each_other() {
    let mut rng = fastrand::Rng::with_seed(19);
    for _ in 0..200 {
        let armed = Instant(at("2027-01-01").0 + rng.i64(0..365 * 86_400_000));
        let due = Instant(armed.0 + rng.i64(0..90 * 86_400_000));
        let wait = format!("P{}DT{}.{:03}S", rng.i8(..), rng.u32(..100_000), rng.u16(..1_000));
        let context = format!(r#"{{"due": "{due}[Europe/Amsterdam]", "wait": "{wait}"}}"#);
        for text in [
            "=date and time(due) + duration(wait) - duration(wait)",
            "=now() + (date and time(due) - now())",
            "=date and time(due) - now()",
        ] {
            assert_eq!(times(text, &context, armed, amsterdam()), Ok(vec![due]), "{context}");
        }
    }
}

#[test]
fn the_examples_of_the_manual_hold() {
    let page = include_str!("../../docs/bpmn.md");
    let section = page.split("## Expressions").nth(1).unwrap().split("| | JUEL").next().unwrap();
    let context = section.split('`').nth(1).unwrap();
    let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("` | "));
    for (text, want) in rows.clone() {
        let want = want.trim_end_matches(" |").split(", ").map(at).collect();
        assert_eq!(times(text, context, at("2027-03-01T09:00"), Zone::UTC), Ok(want), "{text}");
    }
    assert_eq!(rows.count(), 6);
}
