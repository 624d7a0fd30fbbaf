//! Hostile files, schedules and lines get an answer or a refusal.

use crate::common::{Run, duetime, duetime_in, folder};
use crate::{assert_refused, nested, numbered};

fn check(files: &[(&str, &str)]) -> Run {
    duetime_in(folder(files).path(), &["check", files[0].0], "")
}

#[test]
fn a_duration_of_1e20_years_is_refused() {
    assert_refused(&duetime(&["next", "P100000000000000000000Y"], ""), "longer than 9999 years");
}

#[test]
fn a_cycle_of_one_second_since_1970_is_not_stepped_through() {
    let cycle = "R/1970-01-01T00:00:00Z/PT1S";
    let run = duetime(&["next", cycle, "--from=9000-01-01T00:00:00.5Z", "--count=1", "--json"], "");
    assert_eq!(run.json()[0]["times"][0], "9000-01-01T00:00:01.000Z");
    assert_refused(
        &duetime(&["next", cycle, "--count=999999999999"], ""),
        "at most 100000 firings",
    );
}

#[test]
fn xml_entities_are_never_expanded() {
    let entities =
        numbered(12, "", |n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10)));
    let xml = format!("<!DOCTYPE d [<!ENTITY e0 'ha'>{entities}]><d>&e12;</d>");
    assert_refused(&check(&[("a.bpmn", &xml)]), "DOCTYPE");
}

#[test]
fn deep_files_are_refused() {
    let sub_processes = nested("<subProcess id='s'>", "", "</subProcess>", 20_000);
    let calendar =
        "workflow = 'W'\ncalendars.c = { hours.mon = '09:00-17:00', holidays = ['a.ics'] }";
    for (files, cause) in [
        (&[("a.bpmn", &*"<a>".repeat(100_000))][..], "never closed"),
        (&[("a.bpmn", &*format!("<process id='P'>{sub_processes}</process>"))], "128 deep"),
        (&[("a.timers.toml", &*format!("a = {}", "[".repeat(100_000)))], "not valid TOML"),
        (&[("a.schema.toml", &*format!("a{} = 1", ".a".repeat(100_000)))], "not valid TOML"),
        (
            &[("a.timers.toml", calendar), ("a.ics", &*"BEGIN:VCALENDAR\n".repeat(100_000))],
            "not iCalendar",
        ),
    ] {
        assert_refused(&check(files), cause);
    }
}

#[test]
fn files_too_dense_for_memory_are_refused() {
    for (name, piece) in
        [("a.bpmn", "<"), ("a.timers.toml", "\n"), ("a.schema.toml", "\\"), ("a.schema.toml", "\0")]
    {
        assert_refused(&check(&[(name, &piece.repeat(2_000_001))]), "this file has more than");
    }
    let schema = format!("{{{}}}", " ".repeat(8 << 20));
    assert_refused(&check(&[("a.json", &schema)]), "this file has more than");
}

#[test]
fn a_file_of_costly_constants_compiles_without_running_them() {
    let text = nested("replaceAll(", "'a'", ", 'a', 'aaaaaaaaaa')", 7);
    let timers =
        numbered(200, "\n", |n| format!("timers.t{n}.at = \"parseDateTime({text}, 'y')\""));
    let run = check(&[("a.timers.toml", &format!("workflow = 'W'\n{timers}"))]);
    assert_eq!(run.status, 0, "{}", run.stdout);
}

#[test]
fn a_long_calendar_is_read_to_its_end() {
    let file = "workflow = 'W'\ncalendars.c = { hours.mon = '09:00-17:00', holidays = ['a.ics'] }";
    let events = "BEGIN:VEVENT\nDTSTART:20270101\nEND:VEVENT\n".repeat(30_000);
    let calendar = format!("BEGIN:VCALENDAR\n{events}BEGIN:VEVENT\nEND:VEVENT\nEND:VCALENDAR\n");
    assert_refused(&check(&[("a.timers.toml", file), ("a.ics", &calendar)]), "event 30001 has no");
}

#[test]
fn a_line_past_the_limit_spoils_no_other() {
    let lines = format!("{}\n{{\"expr\": \"1 + 1\"}}\n", "x".repeat(5_000));
    let answers = duetime(&["eval", "--batch", "--limit=line_bytes=1000"], &lines).json();
    assert_eq!(answers[0]["message"], "line 1: the line is longer than the limit of 1000 bytes");
    assert_eq!(answers[1]["value"], 2);
}

#[test]
fn a_file_past_the_limit_is_refused() {
    let file = "examples/expenses.timers.toml";
    for command in ["check", "compile"] {
        assert_refused(
            &duetime(&[command, file, "--limit=file_bytes=100"], ""),
            "limit of 100 bytes",
        );
    }
}
