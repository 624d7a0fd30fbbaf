//! A line as a schedule. The bytes after it choose the moment of arming, the zone and a calendar.

use duetime::Instant;
use duetime::schedule::{Calendar, Clock, Closed, Holidays, Hours, Schedule, Series, Weekdays};

use super::choices::Choices;
use super::sound;

const LISTED: usize = 12;

pub fn check(bytes: &[u8]) {
    let choices = &mut Choices(bytes);
    let text = choices.line();
    let weekdays = choices.pick(&[None, Some(Weekdays::Quartz), Some(Weekdays::Spring)]);
    let schedule = match Schedule::parse(text, weekdays) {
        Ok(schedule) => schedule,
        Err(error) => return sound::diagnostic(&error, text),
    };
    let (armed, zone, calendar) = (choices.instant(), choices.zone(), calendar(choices));
    let mut clock = Clock::new(zone, calendar.as_ref());
    clock.closed = choices.pick(&[Closed::Next, Closed::Skip, Closed::Previous]);
    let times = |schedule: &Schedule| schedule.times(armed, clock).take(LISTED).collect::<Vec<_>>();
    let (listed, case) = (times(&schedule), format!("{text:?} from {armed} in {zone}"));

    assert!(listed.is_sorted_by(|earlier, later| earlier < later), "{case}: {listed:?}");
    for &at in &listed {
        assert!((armed..=Instant::MAX).contains(&at), "{case}: {at}");
        let is_open = |at: Instant| clock.next_opening(at) == Some(at);
        assert!(at == armed || is_open(at) || is_open(Instant(at.0 - 1)), "{case}: closed at {at}");
    }
    let stored = serde_json::from_str(&serde_json::to_string(&schedule).unwrap()).unwrap();
    assert_eq!(schedule, stored, "{case}");
    for spelling in [text.to_ascii_lowercase(), format!(" {}\t", text.to_ascii_uppercase())] {
        let again = Schedule::parse(&spelling, weekdays);
        assert_eq!(again.map(|it| times(&it)).as_ref(), Ok(&listed), "{case} as {spelling:?}");
    }
    if let Schedule::Cycle(series) = &schedule {
        skipping_agrees_with_stepping(series, armed, clock, &case);
    }
}

fn skipping_agrees_with_stepping(series: &Series, armed: Instant, clock: Clock<'_>, case: &str) {
    let slots: Vec<_> = series.slots(armed, clock).take(LISTED).collect();
    if let [first, .., last] = slots[..] {
        let skipped_to = series.next(armed, first.number, Instant(last.at.0 - 1), clock);
        assert_eq!(skipped_to.map(|slot| slot.at), Some(last.at), "{case}: {slots:?}");
    }
}

fn calendar(choices: &mut Choices<'_>) -> Option<Calendar> {
    let (mut hours, mut holidays) = (Hours::default(), Holidays::default());
    for _ in 0..choices.below(3) {
        let days =
            Hours::parse_days(choices.text(&["mon-fri", "sun", "fri-mon", "mon,wed"])).ok()?;
        let spans = ["09:00-17:00", "22:00-06:00", "00:00-24:00", "02:15-02:45"];
        hours.open(&days, &[Hours::parse_span(choices.text(&spans)).ok()?]);
    }
    for _ in 0..choices.below(3) {
        let days = ["2027-02-01", "2027-03-27..2027-04-05", "2027-10-31", "9999-12-31", "easter+1"];
        holidays.add(choices.text(&days)).ok()?;
    }
    Calendar::new(&hours, holidays, choices.one_in(3).then(|| choices.zone())).ok()
}
