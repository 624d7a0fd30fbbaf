use duetime::Text;
use duetime::pattern::{DatePattern, DateReading};
use duetime::time::Weekday;
use duetime::{Instant, Limits};

use crate::jumble;

fn compile(pattern: &str) -> DatePattern {
    DatePattern::new(pattern, &Limits::DEFAULT).unwrap()
}

fn reading(zone: &str) -> DateReading {
    let now = "2027-06-15T12:00:00Z".parse().unwrap();
    DateReading { zone: zone.parse().unwrap(), now, lenient: false, first_day: Weekday::Sun }
}

fn read(text: &str, pattern: &str, zone: &str) -> String {
    compile(pattern).parse(text, &reading(zone)).map_or("none".into(), |at| at.to_string())
}

#[test]
fn wrong_letters_come_with_their_repair() {
    for (pattern, repaired) in [
        ("YYYY-MM-DD", "yyyy-MM-dd"),
        ("dd LLLL Y", "dd LLLL y"),
        ("DD-mm-YYYY", "dd-MM-yyyy"),
        ("dd/mm HH:mm", "dd/MM HH:mm"),
        ("dd-mmm-yy", "dd-MMM-yy"),
        ("yyyy-mm-dd HH:MM:SS", "yyyy-MM-dd HH:mm:ss"),
        ("HH:MM dd/MM/yyyy", "HH:mm dd/MM/yyyy"),
        ("yyyyMMddHHMM", "yyyyMMddHHmm"),
        ("yyyy'年'mm'月' hh:mm", "yyyy'年'MM'月' HH:mm"),
    ] {
        let mut text = pattern.to_owned();
        for wrong in compile(pattern).wrong_letters() {
            text.replace_range(wrong.span.start..wrong.span.end, &wrong.replacement);
        }
        assert_eq!(text, repaired);
    }
}

#[test]
fn sound_patterns_have_no_wrong_letters() {
    let sound = "yyyy-MM-dd HH:mm:ss.SSS|YYYY-'W'ww-u|YYYY-ww (d MMM)|YYYY|yyyy-DDD|yyDDDHHmm|D|mm|MM|mm:ss|\
        h:mm a|h 'o''clock'|dd HH:mm|HH:mm dd|d'd' H'h' m'm'|HH MM/dd|HH:mm MM/dd|dd/MM HH|d MMM (D)|ss.SS|'YYYY-DD' MM";
    for pattern in sound.split('|') {
        assert_eq!(compile(pattern).wrong_letters(), [], "{pattern}");
    }
}

#[test]
fn messages() {
    let faults = ["yyyy-MM-ddTHH:mm", "é 'open", "HH XXXX", "hh:mm tt", "ss.fff"]
        .map(|pattern| DatePattern::new(pattern, &Limits::DEFAULT).unwrap_err().to_string());
    let wrong_letters = compile("YYYY-mm-DD hh:MM:SS").wrong_letters().into_iter();
    let wrong_letters = wrong_letters.map(|wrong| format!("{}; {}", wrong.message, wrong.help));
    insta::assert_snapshot!(faults.into_iter().chain(wrong_letters).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_two_digit_year_turns_at_an_instant() {
    assert_eq!(read("47-06-15 11", "yy-MM-dd HH", "UTC"), "2047-06-15T11:00:00.000Z");
    assert_eq!(read("47-06-15 12", "yy-MM-dd HH", "UTC"), "1947-06-15T12:00:00.000Z");
}

#[test]
fn a_gap_fails_only_a_time_that_is_written() {
    assert_eq!(read("2024-03-10 02:30", "yyyy-MM-dd HH:mm", "America/New_York"), "none");
    assert_eq!(read("2018-11-04", "yyyy-MM-dd", "America/Sao_Paulo"), "2018-11-04T03:00:00.000Z");
}

#[test]
fn the_readers_zone_settles_an_abbreviation() {
    let noon = |name, zone| read(&format!("12 {name} 2027"), "HH z yyyy", zone);
    assert_eq!(noon("CST", "UTC"), "2027-01-01T18:00:00.000Z");
    assert_eq!(noon("CST", "Asia/Shanghai"), "2027-01-01T04:00:00.000Z");
    assert_eq!(noon("IST", "Asia/Kolkata"), "2027-01-01T06:30:00.000Z");
    assert_eq!(noon("GMT+5:30", "UTC"), "2027-01-01T06:30:00.000Z");
    for name in ["IST", "Z", "+05:30", "GMT+5", "+1500"] {
        assert_eq!(noon(name, "UTC"), "none", "{name}");
    }
}

#[test]
fn extreme_values_do_not_overflow() {
    let random = &mut fastrand::Rng::with_seed(1);
    let mut dates = 0;
    for _ in 0..5_000 {
        let pattern =
            compile(&jumble(random, "y/ yy/ Y/ M/ w/ W/ D/ d/ F/ u/ H/ h/ S/ G/ z/ E/", 5));
        let text = jumble(
            random,
            "2147483647/ -2147483647/ 262142/ -262143/ 0/ 47/ 99999999999/ BC/ CET/ é",
            9,
        );
        let now = Instant(random.i64(..) >> random.u32(..30));
        let reading = DateReading { now, lenient: random.bool(), ..reading("Europe/Amsterdam") };
        dates += usize::from(pattern.parse(&text, &reading).is_some());
        pattern.format(now, reading.zone, Weekday::Mon, &mut Text::default());
    }
    assert!(dates > 1_000);
}
