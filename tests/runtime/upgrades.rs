//! Instances as duetime 0.1.0 stored them, with due times and no clocks. They are never made anew.
//!
//! Each was started on Monday 1 March 2027 at 09:00 in Amsterdam, and stored at 13:00. That is when
//! `paused` was paused, and `Waiting` turned true for `stopped`, `day` and `repeating-stopped`.

use std::collections::HashMap;

use duetime::import::Loader;
use duetime::runtime::{Event, EventKind, Instance, Machine};
use duetime::time::HOUR;
use duetime::{Engine, Instant, Zone};

use crate::script::to_json;

const FILE: &str = include_str!("format-1/desk.timers.toml");

fn at(time: &str) -> Instant {
    let zone: Zone = "Europe/Amsterdam".parse().unwrap();
    zone.parse_moment(&format!("2027-03-{time}")).unwrap()
}

/// The instance, and a machine with its file and perhaps a later one, deployed at 14:00.
fn open(id: &str, later: Option<&str>) -> (Instance, Machine) {
    let mut stored: HashMap<String, Instance> =
        serde_json::from_str(include_str!("format-1/instances.json")).unwrap();
    let mut machine = Machine::default();
    for file in [FILE].into_iter().chain(later) {
        let mut workflows = Loader::new(&Engine::default()).text(file).into_workflows().unwrap();
        machine.deploy(workflows.remove(0), at("01T14:00"));
    }
    (stored.remove(id).unwrap(), machine)
}

/// Asserts the due times of all that fires, given commands written `TIME COMMAND`.
#[track_caller]
fn check(id: &str, later: Option<&str>, commands: &[&str], want: &[&str]) {
    let (instance, machine) = open(id, later);
    let (mut place, mut fired) = (Some(instance), Vec::new());
    let mut sink = |event: &Event<'_>| match event.kind {
        EventKind::Fired { due, .. } => fired.push(due),
        EventKind::Failed { reason, .. } => panic!("{reason}"),
        _ => {}
    };
    for (time, command) in commands.iter().filter_map(|line| line.split_once(' ')) {
        let command = to_json(command).parse().unwrap();
        machine.apply(&mut place, &command, at(time), &mut || 0, &mut sink).unwrap();
    }
    let mut instance = place.unwrap();
    while let Some(due) = instance.next_due() {
        machine.advance("a", &mut instance, due, &mut sink).unwrap();
    }
    assert_eq!(fired, Vec::from_iter(want.iter().map(|time| at(time))));
}

#[test]
fn their_clocks_read_as_if_they_had_been_kept() {
    for (id, used, left) in [
        ("pending", 5, 11),
        ("paused", 5, 11),
        ("stopped", 4, 12),
        ("fired", 5, 0),
        ("day", 4, 4),
        ("repeating", 5, 0),
        ("repeating-stopped", 4, 1),
    ] {
        let (instance, machine) = open(id, None);
        let timer = machine.view(id, &instance, at("01T14:00")).timers[0];
        assert_eq!([timer.used_ms, timer.left_ms], [used, left].map(|it| Some(it * HOUR)), "{id}");
    }
}

#[test]
fn they_fire_when_they_should() {
    let goes_on = |time: &str| format!(r#"{time} update {{"Waiting": false}}"#);
    let waits = r#"01T15:00 update {"Waiting": true}"#;
    check("pending", None, &[], &["02T17:00"]);
    check("pending", None, &[waits, &goes_on("01T16:00")], &["03T10:00"]);
    check("paused", None, &["04T12:00 resume"], &["02T17:00"]);
    check("stopped", None, &[&goes_on("02T09:00")], &["03T13:00"]);
    check("day", None, &[&goes_on("01T13:00")], &["02T09:00"]);
    check("day", None, &[&goes_on("02T13:00")], &["03T09:00"]);
    check("fired", None, &[waits, &goes_on("01T16:00")], &[]);
    check("repeating", None, &[], &["01T14:00", "01T18:00"]);
    check("repeating-stopped", None, &[&goes_on("01T16:00")], &["01T17:00", "01T21:00"]);
    check("tracked", None, &[waits], &[]);
    check("tracked", None, &[r#"01T15:00 update {"Due": "2027-03-09T10:00"}"#], &["08T10:00"]);
}

#[test]
fn a_deploy_finds_the_time_that_they_have_used() {
    let edited = FILE
        .replace("}H\"\n", "}H\"\ntrack = true\n")
        .replace("17:00\" }", "17:00\" }\ncalendars.office.holidays = ['2027-03-02']")
        .replace("-1)", "-2)");
    let hours = |hours: u32| format!(r#"01T15:00 update {{"Hours": {hours}, "Waiting": false}}"#);
    check("pending", Some(&edited), &[&hours(16)], &["03T17:00"]);
    check("pending", Some(&edited), &[&hours(9)], &["03T10:00"]);
    check("stopped", Some(&edited), &[&hours(5)], &["01T16:00"]);
    check("fired", Some(&edited), &[&hours(4)], &[]);
    check("fired", Some(&edited), &[&hours(7)], &["01T16:00"]);
    check("tracked", Some(&edited), &[&hours(1)], &[]);
}
