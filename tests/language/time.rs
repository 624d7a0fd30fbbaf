//! Zones against a second opinion, and dates as people write them.

use chrono::{DateTime, Offset, TimeZone, Utc};
use duetime::time::{DAY, HOUR, MINUTE, Reading, Wall};
use duetime::{Instant, Zone};

fn at(text: &str) -> Instant {
    text.parse().unwrap()
}

#[test]
fn every_name_that_chrono_tz_has_is_known() {
    for zone in chrono_tz::TZ_VARIANTS {
        assert_eq!(Zone::from(zone).name(), zone.name());
    }
}

#[test]
fn offsets_agree_with_chrono_tz_around_every_change_from_1970_to_2025() {
    use chrono_tz::{Africa, America, Asia, Australia, Europe, Pacific};
    for other in [
        Europe::Amsterdam,
        Europe::Dublin,
        America::New_York,
        America::Sao_Paulo,
        Africa::Cairo,
        Africa::Casablanca,
        Asia::Kathmandu,
        Australia::Lord_Howe,
        Pacific::Apia,
    ] {
        let zone = Zone::from(other);
        for change in
            zone.changes_after(at("1970-01-01")).take_while(|&change| change < at("2025-01-01"))
        {
            for instant in [-DAY, -1, 0, HOUR].map(|shift| Instant(change.0 + shift)) {
                let theirs = other
                    .offset_from_utc_datetime(&DateTime::<Utc>::from(instant).naive_utc())
                    .fix()
                    .local_minus_utc();
                assert_eq!(zone.offset(instant), i64::from(theirs) * 1000, "{zone} {instant}");
            }
        }
    }
}

#[test]
fn each_instant_near_a_change_is_found_again_from_its_reading() {
    for zone in Zone::names().map(|name| name.parse::<Zone>().unwrap()) {
        for change in
            zone.changes_after(at("1900-01-01")).take_while(|&change| change < at("2030-01-01"))
        {
            for instant in [-1, 0, 30 * MINUTE].map(|shift| Instant(change.0 + shift)) {
                let reading = zone.reading(zone.wall(instant));
                assert!(
                    !matches!(reading, Reading::Skipped(_))
                        && [reading.earlier(), reading.later()].contains(&instant),
                    "{zone} {instant}"
                );
            }
        }
    }
}

#[test]
fn daylight_saving_goes_on_to_the_end_of_time() {
    let zone: Zone = " europe/amsterdam ".parse().unwrap();
    assert_eq!(
        ["2108-07-01", "2500-07-01", "9999-07-01", "9999-12-31T23:00"]
            .map(|day| zone.offset(at(day)) / HOUR),
        [2, 2, 2, 1]
    );
}

/// Release 2026f has Cuba stay on summer time from March 2026 to November 2027. Older ones have a
/// gap here.
#[test]
fn havana_has_no_gap_in_march_2027() {
    let zone: Zone = "America/Havana".parse().unwrap();
    assert_eq!(
        zone.reading(Wall(at("2027-03-14T00:30").0)),
        Reading::Once(at("2027-03-14T04:30Z"))
    );
}

#[test]
fn an_unknown_zone_gets_a_suggestion() {
    let help = |name: &str| name.parse::<Zone>().unwrap_err().help();
    assert_eq!(help("Europe/Amsterdm"), "did you mean `Europe/Amsterdam`?");
    assert_eq!(help("new york"), "did you mean `America/New_York`?");
}

#[test]
fn other_spellings_give_the_same_moment() {
    let zone: Zone = "Europe/Amsterdam".parse().unwrap();
    for text in [
        "2027-01-16T08:30:00Z",
        "2027-01-16t09:30",
        " 2027-01-16 09:30:00.0004 ",
        "20270116T0930",
        "2027-01-16T03:30[America/New_York]",
        "2027/01/16 9:30",
        "2027-1-16 9:30 AM",
        "16.01.2027 09:30",
        "16/01/2027 09:30",
        "1/16/2027 9:30:00 am",
        "16 Jan 2027 08:30 UTC",
        "January 16, 2027 9:30",
        "Sat, 16 Jan 2027 08:30:00 GMT",
        "2027-01-16 10:30:00 +02:00",
    ] {
        assert_eq!(zone.parse_moment(text), Ok(at("2027-01-16T08:30Z")), "{text}");
    }
}

#[test]
fn a_date_that_could_be_two_or_none_is_refused() {
    let refusal = |text: &str| text.parse::<Instant>().unwrap_err().to_string();
    assert_eq!(
        refusal("01/02/2027"),
        "`01/02/2027` could be 2027-02-01 or 2027-01-02; write it year first, as one of those"
    );
    for text in [
        "2027-02-30",
        "01/02/27",
        "2027-01-16T25:00",
        "1800000000",
        "2027-3-3[u-ca=hebrew]",
        "2027-03-03[x=y]",
        "",
    ] {
        assert!(refusal(text).contains("is not a date and time"), "{text}");
    }
}
