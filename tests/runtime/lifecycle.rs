//! Firing, halting, failing, tokens, runs and sub-processes.

use duetime::runtime::State;
use serde_json::json;

use crate::script::{check, play};

const HOURLY: &str = "timers.r = { attached_to = 'review', after = '1 hour', repeat = { every = '1 hour', max = 2 } }";
const ESCALATE: &str = "timers.e = { attached_to = 'review', after = 'P2D', interrupting = true }";

#[test]
fn a_pause_moves_an_occurrence_and_keeps_the_count() {
    let script = "08:00 start; 08:00 enter review; 09:30 pause; 10:30 resume; 23:00";
    check(&[HOURLY], script, &["09:00 r 1", "11:00 r 2 aborts 1"]);
}

#[test]
fn a_halted_instance_has_no_deadline() {
    let mut played = play(&[HOURLY], "08:00 start; 08:00 enter review; 08:30 pause");
    assert_eq!(played.runtime.next_deadline(), None);
}

#[test]
fn of_a_completion_and_its_interrupting_timer_exactly_one_wins() {
    let open = "08:00 start; 08:00 enter review";
    let late = ["03-03 08:00 e 1 aborts review", "03-03 08:00 rejected: `review` is not active"];
    check(&[ESCALATE], &format!("{open}; 03-03T08:00 leave review"), &late);
    check(&[ESCALATE], &format!("{open}; 03-03T07:59:59.999 leave review; 04-01T00:00"), &[]);
}

#[test]
fn starting_on_every_change_never_doubles_a_reminder() {
    let file = "[timers.r]\nkind = 'event-subprocess'\ncycle = 'R/P1D'\nuntil = '$Item/Done'";
    let script = r#"08:00 start {"Item": {"Done": false}}; 09:00 start {"Item": {"Title": "b"}}
        03-02T12:00 start {"Item": {"Title": "c"}}; 03-04T07:00 start {"Item": {"Done": true}}; 04-01T00:00"#;
    check(&[file], script, &["03-02 08:00 r 1", "03-03 08:00 r 2"]);
}

#[test]
fn until_is_evaluated_before_each_firing() {
    let file = "[timers.r]\nkind = 'event-subprocess'\ncycle = 'R/PT1H'\nuntil = '[%CurrentDateTime%] > dateTimeUTC(2027, 3, 1, 10)'";
    check(&[file], "08:00 start; 23:00", &["09:00 r 1", "10:00 r 2"]);
}

#[test]
fn only_the_latest_flow_is_finished() {
    let file = "timers.r = { kind = 'event-subprocess', after = 'PT1H', repeat = { every = 'PT1H', max = 4 } }";
    let script = "08:00 start; 09:10 finish timer=r; 10:10 finish timer=r occurrence=1; 11:10 finish timer=r occurrence=3; 23:00 finish timer=r";
    check(&[file], script, &["09:00 r 1", "10:00 r 2", "11:00 r 3 aborts 2", "12:00 r 4"]);
}

#[test]
fn after_downtime_a_series_fires_once_and_keeps_its_phase() {
    let file = "timers.r = { kind = 'event-subprocess', cycle = 'R3/PT1H' }";
    check(
        &[file],
        "08:00 start; 15:20!; 23:00",
        &["15:20 r 1 due 09:00", "16:00 r 2", "17:00 r 3"],
    );
}

#[test]
fn decades_of_missed_slots_are_skipped_by_arithmetic() {
    let file = "timers.r = { kind = 'event-subprocess', at = 'dateTimeUTC(1970)', repeat = { every = '1 second', max = 2 } }";
    check(
        &[file],
        "08:00 start; 09:00",
        &["08:00 r 1 due 1970-01-01 00:00", "08:00:01 r 2 aborts 1"],
    );
}

#[test]
fn a_clock_that_steps_back_fires_nothing_twice() {
    let file = "timers.r = { kind = 'event-subprocess', cycle = '0 * * * *' }";
    let script =
        "08:30 start; 09:00; 08:50!; 08:51! pause; 08:52! resume; 08:53! update {}; 09:00; 10:00";
    check(&[file], script, &["09:00 r 1", "10:00 r 2"]);
}

#[test]
fn empty_skips_a_timer_unless_it_is_tracked() {
    let file = "timers.step = { at = '$O/Due' }
        timers.never = { attached_to = 'step', at = '$O/Due' }
        timers.skipped = { kind = 'event-subprocess', at = '$O/Due' }
        timers.tracked = { kind = 'event-subprocess', at = '$O/Due', track = true }";
    let script =
        r#"08:00 start; 08:00 enter step; 09:00 update {"O": {"Due": "2027-03-01T10:00"}}; 23:00"#;
    check(&[file], script, &["08:00 step 1", "10:00 tracked 1"]);
}

#[test]
fn a_failing_expression_halts_the_instance_until_resume_succeeds() {
    let file = "timers.ok = { kind = 'event-subprocess', after = 'PT1H' }
        timers.bad = { kind = 'event-subprocess', at = 'addHours([%CurrentDateTime%], $O/Hours + 0)' }
        schema = { variables.O = 'M.O', entities.'M.O'.Hours = 'Integer' }";
    let played =
        check(&[file], "08:00 start; 10:00 resume", &["08:00 bad failed", "10:00 bad failed"]);
    let view = played.runtime.instance("a").unwrap().view("a");
    assert_eq!(view.state, State::Failed);
    assert!(view.reason.unwrap().starts_with("`at` failed: "), "{view:?}");

    let script = r#"08:00 start; 10:30 update {"O": {"Hours": 2}}; 11:00 resume; 23:00"#;
    check(&[file], script, &["08:00 bad failed", "11:00 ok 1 due 09:00", "13:00 bad 1"]);
}

#[test]
fn a_failing_until_keeps_the_due_time() {
    let file = "timers.r = { kind = 'event-subprocess', after = 'PT4H', until = '$O/Done' }";
    let script = r#"08:00 start; 09:00 update {"O": {"Done": 7}}; 09:30 update {"O": {"Done": 8}}
        10:00 update {"O": {"Done": false}}; 11:00 resume; 23:00"#;
    check(&[file], script, &["09:00 r failed", "12:00 r 1"]);
}

#[test]
fn a_due_time_past_the_year_9999_is_a_failure() {
    check(&["timers.t = { after = 'P9000Y' }"], "08:00 start; 08:00 enter t", &["08:00 t failed"]);
}

#[test]
fn tokens_tell_visits_and_their_variables_apart() {
    let file = "timers.r = { attached_to = 'sign', at = 'addHours($ParentTask/DueDate, -1)', interrupting = true }";
    let script = r#"08:00 start
        08:00 enter sign token=ann {"ParentTask": {"DueDate": "2027-03-01T12:00"}}
        08:00 enter sign token=2 {"ParentTask": {"DueDate": "2027-03-01T10:00"}}
        08:00 enter sign token=cy {"ParentTask": {"DueDate": "2027-03-01T14:00"}}
        08:30 leave sign; 10:00 leave sign token=2; 10:00 leave sign token=ann; 23:00"#;
    let want = [
        "08:30 rejected: `sign` is not active without a token",
        "09:00 r 1 [2] aborts sign",
        "10:00 rejected: `sign` is not active with the token `2`",
        "13:00 r 1 [cy] aborts sign",
    ];
    let played = check(&[file], script, &want);
    assert_eq!(played.events[1]["token"], json!(2));
}

#[test]
fn each_start_and_restart_has_a_new_run() {
    let script = "08:00 start; 08:00 enter review run=1; 08:10 pause; 08:20 restart; 08:30 enter review run=1
        08:40 enter review run=2; 09:50 abort; 09:50 pause; 10:00 start; 10:00 enter review; 11:00";
    let want = [
        "08:30 rejected: `a` is in run 2, not in run 1",
        "09:40 r 1",
        "09:50 rejected: there is no instance `a`; it ended or never started",
        "11:00 r 1",
    ];
    let played = check(&[HOURLY], script, &want);
    assert_eq!(played.runtime.instance("a").unwrap().run(), 3);
}

#[test]
fn a_cycle_on_a_step_or_an_interrupting_timer_fires_once() {
    let file = "timers.step = { cycle = '0 9 * * *' }
        timers.over = { cycle = 'R2/2020-01-01T00:00/P1D' }
        timers.stop = { attached_to = 'x', cycle = 'R/PT2H', interrupting = true }";
    let script = "08:00 start; 08:00 enter step; 08:00 enter over; 08:00 enter x; 04-01T00:00";
    check(&[file], script, &["08:00 over 1", "09:00 step 1", "10:00 stop 1 aborts x"]);
}

#[test]
fn a_series_that_ends_during_a_pause_is_cancelled() {
    let file = "timers.r = { kind = 'event-subprocess', cycle = 'R/PT1H/2027-03-01T11:00' }";
    let played = check(&[file], "08:00 start; 09:30 pause; 12:00 resume; 23:00", &["09:00 r 1"]);
    assert_eq!(played.events.last().unwrap()["reason"], "no slot is left");
}

const NESTED: &str = r#"<process id="W">
  <subProcess id="box">
    <userTask id="inner"/>
    <boundaryEvent id="nudge" attachedToRef="inner" cancelActivity="false">
      <timerEventDefinition><timeDuration>PT3H</timeDuration></timerEventDefinition>
    </boundaryEvent>
    <subProcess id="handler" triggeredByEvent="true">
      <startEvent id="giveUp"><timerEventDefinition><timeDuration>PT2H</timeDuration></timerEventDefinition></startEvent>
    </subProcess>
  </subProcess>
  <boundaryEvent id="limit" attachedToRef="box">
    <timerEventDefinition><timeDuration>PT4H</timeDuration></timerEventDefinition>
  </boundaryEvent>
  <userTask id="outer"/>
</process>"#;

#[test]
fn an_event_sub_process_interrupts_only_its_own_scope() {
    let script = "07:00 start; 07:00 enter outer; 08:00 enter box; 08:00 enter inner; 11:00 enter inner; 23:00 leave outer";
    check(
        &[NESTED],
        script,
        &["10:00 giveUp 1 aborts inner", "12:00 limit 1 aborts box aborts inner"],
    );
}

#[test]
fn activities_end_with_their_visit_to_a_sub_process() {
    let script =
        "08:00 start; 08:00 enter box token=1; 08:00 enter inner token=1; 08:30 enter box token=2
        08:30 enter inner token=2; 09:00 leave box token=1; 09:00 leave inner token=1; 11:00";
    let want = [
        "09:00 rejected: `inner` is not active with the token `1`",
        "10:30 giveUp 1 [2] aborts inner",
    ];
    check(&[NESTED], script, &want);
}
