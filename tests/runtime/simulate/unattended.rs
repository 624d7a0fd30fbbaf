//! `duetime simulate` without a scenario.

use serde_json::Value;

use crate::common::{Run, duetime, duetime_in, folder};

fn simulate(file: &str, flags: &[&str]) -> Run {
    duetime(&[&["simulate", "-", "--now", "2027-03-01T09:00"], flags].concat(), file)
}

fn count(events: &[Value], timer: &str) -> usize {
    events.iter().filter(|it| it["event"] == "fired" && it["timer"] == timer).count()
}

const BPMN: &str = r#"<process id="Process_1" name="Orders">
  <startEvent id="Start_1" name="Each night">
    <timerEventDefinition><timeCycle>0 0 2 * * ?</timeCycle></timerEventDefinition></startEvent>
  <subProcess id="Sub_1" name="Handle">
    <userTask id="Task_1" name="Check the&#10;order"/>
    <boundaryEvent id="Event_1" name="Too late" attachedToRef="Task_1" cancelActivity="false">
      <timerEventDefinition><timeCycle>R/PT5H</timeCycle></timerEventDefinition></boundaryEvent>
  </subProcess>
  <boundaryEvent id="Event_2" name="Too late" attachedToRef="Sub_1">
    <timerEventDefinition><timeDuration>PT8H</timeDuration></timerEventDefinition></boundaryEvent>
</process>"#;

#[test]
fn a_model_is_played_under_its_names() {
    let flags = ["--allow=boundary-not-duration", "--print-scenario"];
    let [story, scenario] = [1, 2].map(|count| simulate(BPMN, &flags[..count]));
    assert_eq!((story.status, &*story.stderr), (0, ""));
    insta::assert_snapshot!([story.stdout, scenario.stdout].join("\n"));
}

#[test]
fn an_endless_timer_holds_up_no_other() {
    let file = "workflow = 'W'
        timers.tick = { kind = 'start', cycle = 'R/PT1S' }
        timers.nag = { attached_to = 'a', cycle = 'R/PT1S' }
        timers.five = { attached_to = 'b', cycle = 'R5/PT1H' }
        timers.daily = { attached_to = 'c', cycle = 'R/P1D' }
        timers.week = { attached_to = 'c', after = 'PT150H', interrupting = true }
        timers.often = { attached_to = 'd', cycle = 'R/PT1S' }
        timers.never_reached = { attached_to = 'd', after = 'P1Y' }
        timers.wait = { after = 'P100Y' }";
    let events = simulate(file, &["--json"]).json();
    let timers = ["tick", "nag", "five", "daily", "week", "often", "never_reached", "wait"];
    assert_eq!(timers.map(|timer| count(&events, timer)), [3, 3, 5, 6, 1, 100, 0, 1]);
}

#[test]
fn the_printed_scenario_plays_the_same() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..25 {
        let mut file = "workflow = 'W'\nzone = 'Europe/Amsterdam'\n".to_owned();
        for number in 0..random.usize(1..6) {
            let places = [
                "kind = 'start'",
                "kind = 'event-subprocess'",
                "attached_to = 'a'",
                "attached_to = 'b'",
            ];
            let cycles = ["R/PT25M", "R4/PT1H", "R/P1D", "30 2 * * *", "R1/P1M"];
            let [place, cycle] = [&places[..], &cycles].map(|all| all[random.usize(..all.len())]);
            file += &format!("timers.t{number} = {{ {place}, cycle = '{cycle}' }}\n");
        }
        let files = folder(&[("w.timers.toml", &file)]);
        let run = |flags: &[&str], stdin: &str| {
            let run =
                duetime_in(files.path(), &[&["simulate", "w.timers.toml"], flags].concat(), stdin);
            assert_eq!((run.status, &*run.stderr), (0, ""), "{file}");
            run.stdout
        };
        // The clocks go back that night, so some local times come twice.
        let now = "--now=2027-10-31T01:15";
        let replayed = run(&["-", "--json"], &run(&[now, "--print-scenario"], ""));
        assert_eq!(run(&[now, "--json"], ""), replayed, "{file}");
        assert!(replayed.contains("fired"), "{file}");
    }
}

#[test]
fn what_the_context_lacks_is_named() {
    let file = "workflow = 'W'\ntimers.t = { attached_to = 'a', after = 'PT${hours}H', until = '$Item/Done' }";
    let lacking = simulate(file, &[]).stderr;
    assert!(
        lacking.contains("`t` reads `$Item/Done`, `$hours`, which the context lacks"),
        "{lacking}"
    );
    assert_eq!(simulate(file, &["--deny", "missing-variable"]).status, 1);

    let files =
        folder(&[("c.json", r#"{"Item": {"Done": false}, "WorkflowContext": {"hours": 2}}"#)]);
    let run =
        simulate(file, &["--json", "--context", files.path().join("c.json").to_str().unwrap()]);
    assert_eq!((count(&run.json(), "t"), &*run.stderr), (1, ""));
}

#[test]
fn only_a_deployed_workflow_can_be_disabled() {
    let line = r#"{"at": "2027-03-01", "do": "disable", "workflow": "Expences"}"#;
    let run = duetime(&["simulate", "examples/expenses.timers.toml", "-"], line);
    assert!(run.status == 1 && run.stderr.contains("did you mean `Expenses`?"), "{run:?}");
}
