//! New versions under live instances.

use duetime::runtime::State;

use crate::script::{Played, check};

const PLAIN: &str =
    "paths = [['submit', 'review']]\ntimers.r = { attached_to = 'review', after = 'PT4H' }";
const WITH_STEP: &str =
    "paths = [['submit', 'wait', 'review']]\ntimers.r = { attached_to = 'review', after = 'PT4H' }
    timers.wait = { after = 'PT2H' }";

fn state(played: &Played) -> State {
    played.runtime.instance("a").unwrap().state()
}

#[test]
fn pending_timers_keep_their_times_and_new_ones_count_from_the_deploy() {
    let old = "timers.kept = { attached_to = 'x', after = 'PT4H' }\ntimers.gone = { attached_to = 'x', after = 'PT2H' }
        timers.done = { attached_to = 'x', after = 'PT1M' }";
    let new = "timers.added = { attached_to = 'x', after = 'PT3H' }\ntimers.kept = { attached_to = 'x', after = 'PT9H' }
        timers.done = { attached_to = 'x', after = 'PT2M' }\ntimers.beside = { kind = 'event-subprocess', after = 'PT1H' }";
    let want = ["08:01 done 1", "10:00 beside 1", "12:00 added 1", "12:00 kept 1"];
    check(&[old, new], "08:00 start; 08:00 enter x; 09:00 deploy 1; 23:00", &want);
}

#[test]
fn a_timer_that_gets_another_kind_is_a_new_one() {
    let old = "timers.x = { attached_to = 'y', after = 'PT1M' }";
    let new = "timers.x = { kind = 'event-subprocess', after = 'PT1M' }";
    let want = ["08:01 x 1", "09:01 x 1"];
    check(&[old, new], "08:00 start; 08:00 enter y; 09:00 deploy 1; 23:00", &want);
}

#[test]
fn a_changed_series_takes_over_after_the_pending_occurrence() {
    let timer = |keys: &str| format!("timers.r = {{ kind = 'event-subprocess', {keys} }}");
    let old = timer("cycle = 'R9/PT1H'");
    let after = |keys: &str, later: &[&str]| {
        let want = [&["09:00 r 1", "10:00 r 2"], later].concat();
        check(&[&old, &timer(keys)], "08:00 start; 09:30 deploy 1; 23:00", &want);
    };
    after("cycle = 'R4/PT3H'", &["13:00 r 3", "16:00 r 4"]);
    after("cycle = '0 10,20 * * *'", &["20:00 r 3"]);
    after("cycle = 'R2/2027-03-01T15:00/PT1H'", &["15:00 r 3", "16:00 r 4"]);
    after(
        "after = 'PT9H', repeat = { every = 'PT2H', max = 3, overlap = 'allow' }",
        &["12:00 r 3"],
    );
    after("after = 'PT9H'", &[]);
}

#[test]
fn a_removed_condition_frees_its_timer() {
    let held = "timers.a = { kind = 'event-subprocess', after = 'PT2H', until = '$Stop' }
        timers.b = { kind = 'event-subprocess', after = 'PT2H', pause_while = '$Stop' }";
    let free = "timers.a = { kind = 'event-subprocess', after = 'PT2H' }\ntimers.b = { kind = 'event-subprocess', after = 'PT2H' }";
    let script = r#"08:00 start; 09:00 update {"Stop": true}; 12:00 deploy 1; 23:00"#;
    check(&[held, free], script, &["13:00 b 1", "14:00 a 1"]);
}

#[test]
fn a_step_added_behind_an_instance_halts_it_until_resume() {
    let script = "08:00 start; 08:00 enter review; 09:00 deploy 1; 13:00 resume";
    check(&[PLAIN, WITH_STEP], script, &["09:00 wait incompatible", "13:00 r 1 due 12:00"]);
}

#[test]
fn a_step_added_ahead_is_no_conflict() {
    check(
        &[PLAIN, WITH_STEP],
        "08:00 start; 08:00 enter submit; 09:00 deploy 1; 09:00 jump from=submit to=wait; 23:00",
        &["11:00 wait 1"],
    );
}

#[test]
fn an_incompatible_instance_goes_back_to_the_state_it_had() {
    let script = "08:00 start; 08:00 enter review; 08:30 pause; 09:00 deploy 1; 13:00 resume";
    assert_eq!(
        state(&check(&[PLAIN, WITH_STEP], script, &["09:00 wait incompatible"])),
        State::Paused
    );
}

#[test]
fn a_removed_step_must_be_left_before_resume() {
    let stuck = "08:00 start; 08:00 enter wait; 09:00 deploy 1; 11:00 resume";
    let want = [
        "09:00 wait incompatible",
        "11:00 rejected: the instance waits on `wait`, which was removed; send `leave`, `jump` or `restart`",
    ];
    for remedy in ["leave wait; 11:00 resume", "jump from=wait to=review; 11:00 resume", "restart"]
    {
        let played = check(&[WITH_STEP, PLAIN], &format!("{stuck}; 11:00 {remedy}"), &want);
        assert_eq!(state(&played), State::Running);
    }
}

#[test]
fn a_removed_step_shares_its_name_with_no_timer_on_it() {
    let on_it = "timers.wait = { attached_to = 'wait', after = 'PT5H' }";
    let script = "08:00 start; 08:00 enter wait; 09:00 deploy 1; 11:00 deploy 0; 23:00";
    let want = ["09:00 wait incompatible", "11:00 wait 1 due 10:00"];
    let played = check(&[WITH_STEP, on_it], script, &want);
    let events: Vec<_> = played.events.iter().map(|event| &event["event"]).collect();
    assert_eq!(events, ["scheduled", "incompatible", "fired"]);
}

#[test]
fn only_a_deploy_that_removes_the_conflict_frees_the_instance() {
    let script =
        "08:00 start; 08:00 enter wait; 09:00 deploy 1; 09:10 deploy 1; 11:00 deploy 0; 23:00";
    check(&[WITH_STEP, PLAIN], script, &["09:00 wait incompatible", "11:00 wait 1 due 10:00"]);
    let script = "08:00 start; 08:00 enter review; 09:00 deploy 1; 09:10 deploy 1; 13:00 deploy 0";
    check(&[PLAIN, WITH_STEP], script, &["09:00 wait incompatible", "13:00 r 1 due 12:00"]);
}

#[test]
fn only_an_unchanged_start_timer_keeps_its_series() {
    let old = "timers.same = { kind = 'start', cycle = 'R2/PT2H' }\ntimers.other = { kind = 'start', cycle = 'R2/PT3H' }";
    let new = "timers.same = { kind = 'start', cycle = 'R2/PT2H', caption = 'x' }\ntimers.other = { kind = 'start', cycle = 'R1/PT4H' }";
    let want = ["10:00 same 1", "11:00 other 1", "12:00 same 2", "15:30 other 1"];
    let played = check(&[old, new], "08:00; 11:30 deploy 1; 20:00 deploy 1; 03-03T00:00", &want);
    assert!(played.events.iter().all(|event| event.get("instance").or(event.get("run")).is_none()));
}

#[test]
fn a_failing_start_timer_spoils_no_other() {
    let file = "timers.bad = { kind = 'start', after = 'P9000Y' }\ntimers.good = { kind = 'start', after = 'PT1H' }";
    check(
        &[file],
        "08:00; 10:00 deploy 0",
        &["08:00 bad failed", "09:00 good 1", "10:00 bad failed"],
    );
}
