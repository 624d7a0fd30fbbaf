//! Working hours, stopped clocks, zones, `from`, `${name}` and `reschedule`, and how they meet.

use crate::script::{check, workflow};
use duetime::runtime::{Command, Runtime, Variables};
use duetime::time::{HOUR, MINUTE};
use duetime::{Instant, Zone};

const EXPENSES: &str = r#"
zone = "Europe/Amsterdam"
paths = [["submit", "cooling_off", "review", "pay"]]

[schema]
variables = { WorkflowContext = "Sales.Order" }
entities."Sales.Order" = { isVIPUser = "Boolean", AwaitingReply = "Boolean", Due = "DateTime", Status = "Sales.Status" }
enumerations."Sales.Status" = ["Open", "Paid"]

[timers.cooling_off]
caption = "Cooling-off period"
at = "if $WorkflowContext/isVIPUser then addDays([%CurrentDateTime%], 2) else addWeeks([%CurrentDateTime%], 2)"

[timers.remind]
attached_to = "review"
after = "1 hour"
repeat = { every = "1 hour", max = 2 }

[timers.escalate]
attached_to = "review"
after = "PT16H"
interrupting = true
calendar = "office"
pause_while = "$WorkflowContext/AwaitingReply"

[timers.chase]
kind = "event-subprocess"
cycle = "0 9 * * *"
from = "$WorkflowContext/Due"
track = true
until = "$WorkflowContext/Status = Sales.Status.Paid"

[calendars.office]
hours = { mon-fri = ["09:00-12:30", "13:00-17:00"], sat = ["09:00-12:00"] }
holidays = ["2027-04-27"]
"#;

#[test]
fn a_file_with_every_kind_of_deadline_does_as_it_says() {
    // Friday gives 7 hours, Saturday 3, Monday 1 before the wait, and Wednesday the last 5.
    let script = r#"04-21T09:30 start {"WorkflowContext": {"isVIPUser": true, "Status": "Open", "Due": "2027-04-22T12:00"}}
        04-21T09:30 enter cooling_off; 04-23T09:30 enter review
        04-24T10:00 update {"WorkflowContext": {"Due": "2027-04-27"}}
        04-26T10:00 update {"WorkflowContext": {"AwaitingReply": true}}
        04-27T10:00 update {"WorkflowContext": {"AwaitingReply": false}}
        04-29T08:00 update {"WorkflowContext": {"Status": "Paid"}}; 06-01T00:00"#;
    let want = [
        "04-23 09:00 chase 1",
        "04-23 09:30 cooling_off 1",
        "04-23 10:30 remind 1",
        "04-23 11:30 remind 2 aborts 1",
        "04-24 09:00 chase 2",
        "04-27 09:00 chase 1",
        "04-28 09:00 chase 2",
        "04-28 14:30 escalate 1 aborts review",
    ];
    check(&[EXPENSES], script, &want);
}

const STOPPABLE: &str =
    "[timers.r]\nkind = 'event-subprocess'\nafter = 'PT2H'\npause_while = '$T/Waits'
    until = '$T/Done'\nrepeat = { every = 'PT1H', max = 3, overlap = 'allow' }";

#[test]
fn a_stopped_clock_shifts_the_rest_of_a_series() {
    let script = r#"08:00 start {"T": {"Waits": true}}; 09:00 update {"T": {"Waits": false}}
        11:15 update {"T": {"Waits": true}}; 15:00 update {"T": {"Waits": null}}; 23:00"#;
    check(&[STOPPABLE], script, &["11:00 r 1", "15:45 r 2", "16:45 r 3"]);
}

#[test]
fn until_wins_over_a_stopped_clock_and_resets_it() {
    let script = r#"08:00 start; 09:00 update {"T": {"Waits": true}}; 09:30 reschedule timer=r due=2027-03-01
        10:00 update {"T": {"Done": true}}; 11:00 update {"T": {"Done": false, "Waits": false}}; 13:00"#;
    let want =
        ["09:30 rejected: `r` has no pending occurrence: `pause_while` is true", "13:00 r 1"];
    check(&[STOPPABLE], script, &want);
}

#[test]
fn reschedule_moves_one_occurrence_only() {
    let moved = |due: &str, want: &[&str]| {
        check(
            &[STOPPABLE],
            &format!("08:00 start; 09:00 reschedule timer=r due=2027-03-01T{due}; 23:00"),
            want,
        );
    };
    moved("09:30", &["09:30 r 1", "11:00 r 2", "12:00 r 3"]);
    moved("07:00", &["09:00 r 1 due 07:00", "11:00 r 2", "12:00 r 3"]);
    moved("12:30", &["12:30 r 1", "13:00 r 2", "14:00 r 3"]);
}

#[test]
fn an_occurrence_moved_into_a_pause_goes_back_to_its_slot() {
    let script = "08:00 start; 08:10 pause; 08:20 reschedule timer=r due=2027-03-01T08:30; 09:00 resume; 10:00";
    check(&[STOPPABLE], script, &["10:00 r 1"]);
}

#[test]
fn a_rescheduled_time_holds_until_the_tracked_one_changes() {
    let file = "timers.t = { at = '$O/Due', track = true }";
    let moved = r#"08:00 start zone=Asia/Tokyo {"O": {"Due": "2027-03-01T12:00Z"}}; 08:00 enter t
        09:00 reschedule timer=t due=2027-03-01T23:00"#;
    check(&[file], &format!(r#"{moved}; 10:00 update {{"Other": 1}}; 23:00"#), &["14:00 t 1"]);
    check(
        &[file],
        &format!(r#"{moved}; 10:00 update {{"O": {{"Due": "2027-03-01T11:00Z"}}}}; 23:00"#),
        &["11:00 t 1"],
    );
}

#[test]
fn a_new_zone_keeps_the_pending_occurrence_and_moves_later_slots() {
    let file = "timers.r = { kind = 'event-subprocess', cycle = '0 9 * * *', from = '$O/Due', track = true }";
    let script = r#"08:00 start {"O": {"Due": "2027-03-01"}}; 10:00 update zone=America/New_York; 03-03T23:00"#;
    check(&[file], script, &["09:00 r 1", "03-02 09:00 r 2", "03-02 14:00 r 3", "03-03 14:00 r 4"]);
}

#[test]
fn slots_before_arming_are_not_owed() {
    let file = "timers.r = { kind = 'event-subprocess', cycle = 'R4/PT2H', from = '$O/Due' }";
    check(
        &[file],
        r#"08:00 start {"O": {"Due": "2027-03-01T03:00"}}; 23:00"#,
        &["09:00 r 1", "11:00 r 2"],
    );
}

#[test]
fn a_name_in_a_schedule_is_read_when_the_timer_is_armed() {
    let file = "timers.r = { attached_to = 'x', cycle = 'R2/${every}' }";
    let script = r#"08:00 start {"every": "PT1H"}; 08:00 enter x; 08:30 update {"every": "PT3H"}
        11:00 jump from=x to=x; 14:30 update {"every": "soon"}; 15:00 jump from=x to=x"#;
    check(&[file], script, &["09:00 r 1", "10:00 r 2", "14:00 r 1", "15:00 r failed"]);
}

#[test]
fn slots_that_meet_at_an_opening_fire_once() {
    let file = "timers.r = { kind = 'event-subprocess', cycle = '0 */4 * * *', calendar = 'c' }
        calendars.c.hours = { mon-fri = ['09:00-17:00'] }";
    let want = ["03-05 16:00 r 1", "03-08 09:00 r 2", "03-08 12:00 r 3"];
    check(&[file], "03-05T13:00 start; 03-08T13:00", &want);
}

#[test]
fn a_deadline_with_waits_agrees_with_counting_open_minutes() {
    let mut random = fastrand::Rng::with_seed(5);
    for case in 0..60 {
        let name =
            random.choice(["Europe/Amsterdam", "America/Havana", "Australia/Lord_Howe"]).unwrap();
        let zone: Zone = name.parse().unwrap();
        let (opens, closes, minutes) = (random.i64(0..6), random.i64(8..24), random.i64(1..3000));
        let file = format!(
            "zone = '{zone}'\ncalendars.c.hours = {{ wed-sun = ['{opens:02}:30-{closes:02}:00'] }}
            [timers.t]\nkind = 'event-subprocess'\nafter = 'PT{minutes}M'\ncalendar = 'c'\npause_while = '$Waits'"
        );
        let is_open = |at: Instant| {
            let wall = zone.wall(at);
            let from_monday = (wall.day_number() + 3) % 7;
            from_monday >= 2
                && (opens * HOUR + 30 * MINUTE..closes * HOUR).contains(&wall.time_of_day())
        };
        let change = zone.changes_after("2027-01-01".parse().unwrap()).nth(case % 2).unwrap();
        let mut now = Instant(change.0 - random.i64(0..5000) * MINUTE);
        let mut runtime = Runtime::new();
        runtime.deploy(workflow(&file), now, |_| {});
        runtime.apply(&Command::start("a"), now, |_| {}).unwrap();

        let (mut left, mut waits) = (minutes, false);
        while left > 0 {
            if random.u32(0..400) == 0 {
                waits = !waits;
                let patch = Variables::parse(&format!(r#"{{"Waits": {waits}}}"#)).unwrap();
                runtime.apply(&Command::update("a", patch), now, |_| {}).unwrap();
            }
            left -= i64::from(!waits && is_open(now));
            now.0 += MINUTE;
        }
        assert_eq!(runtime.next_deadline(), Some(now), "{file}");
    }
}
