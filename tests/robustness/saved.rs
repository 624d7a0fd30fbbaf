//! Each format gives the same result however an editor has saved it.

use crate::assert_refused;
use crate::common::{duetime_in, folder};

const TIMERS: &str = r#"workflow = "W"
schema = "schema.json"
[timers.wait]
after = "P2D"
calendar = "office"
[timers.due]
kind = "event-subprocess"
at = """
addDays($Order/Due,
  1)"""
[calendars.office]
hours.mon-fri = "09:00-17:00"
holidays = ["holidays.ics"]
"#;
const BPMN: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<process id="W"><intermediateCatchEvent id="wait"><timerEventDefinition><timeDuration>
PT2H
</timeDuration></timerEventDefinition></intermediateCatchEvent></process>
"#;
const SCENARIO: &str = r#"{"at": "2027-03-01T10:00", "do": "start", "instance": "a", "context": {"Order": {"Due": "2027-03-05"}}}
{"at": "2027-03-01T10:00", "do": "enter", "instance": "a", "activity": "wait"}
"#;
const FILES: [(&str, &str); 10] = [
    ("a.timers.toml", TIMERS),
    ("a.bpmn", BPMN),
    ("scenario.jsonl", SCENARIO),
    ("a.mxexpr", "if $Order/Due = empty\nthen 1\nelse 2\n"),
    ("a.tests.toml", "[[test]]\nname = 'a sum'\nexpr = '1 + 1'\nwant = 2\n"),
    (
        "schema.json",
        "{\"variables\": {\"Order\": \"O\"},\n\"entities\": {\"O\": {\"Due\": \"DateTime\"}}}\n",
    ),
    ("schema.toml", "[variables]\nOrder = 'O'\n[entities.O]\nDue = 'DateTime'\n"),
    ("context.json", "{\n\"Order\": {\"Due\": \"2027-03-05\"}\n}\n"),
    ("contexts.jsonl", "{\"n\": 1}\n{\"n\": 2}\n"),
    (
        "holidays.ics",
        "BEGIN:VCALENDAR\nBEGIN:VEVENT\nDTSTART:20270302\nEND:VEVENT\nEND:VCALENDAR\n",
    ),
];
/// Commands that read those files between them, each with a part of its output.
const COMMANDS: [(&str, &str); 7] = [
    ("simulate a.timers.toml scenario.jsonl --json", "2027-03-04T10:00:00.000Z"),
    ("simulate a.timers.toml scenario.jsonl --json", "2027-03-06T00:00:00.000Z"),
    ("simulate a.bpmn scenario.jsonl --json", "2027-03-01T12:00:00.000Z"),
    ("check a.mxexpr --schema schema.json", "no mistakes"),
    ("test a.tests.toml --json", r#""passed":true"#),
    ("eval $Order/Due --context context.json --schema schema.toml", "2027-03-05T00:00:00.000Z"),
    ("eval $n*2 --each contexts.jsonl", "2\n4\n"),
];

#[test]
fn every_format_reads_the_same_as_people_save_it() {
    let ways: [fn(&str) -> String; 5] = [
        str::to_owned,
        |text| format!("\u{FEFF}{text}"),
        |text| text.replace('\n', "\r\n"),
        |text| format!("\n{}", text.replace('\n', "\n\n")),
        |text| text.trim_end().to_owned(),
    ];
    for (way, save) in ways.iter().enumerate() {
        let saved = FILES.map(|(name, text)| (name, save(text)));
        let folder = folder(&saved.each_ref().map(|(name, text)| (*name, text.as_str())));
        for (command, part) in COMMANDS {
            let run = duetime_in(folder.path(), &command.split(' ').collect::<Vec<_>>(), "");
            assert!(run.status == 0 && run.stdout.contains(part), "{command}, way {way}: {run:?}");
        }
    }
}

#[test]
fn a_date_that_reads_two_ways_is_an_error_wherever_it_stands() {
    let folder = folder(&[
        ("context.json", r#"{"due": "01/02/2027"}"#),
        ("scenario.jsonl", r#"{"at": "01/02/2027", "do": "advance"}"#),
        ("a.timers.toml", "workflow = 'W'"),
        (
            "b.timers.toml",
            "workflow = 'W'\ncalendars.c = { hours.mon = '09:00-17:00', holidays = ['01/02/2027'] }",
        ),
    ]);
    for command in [
        "eval addDays($due,1) --context context.json",
        "eval 1 --now 01/02/2027",
        "next 01/02/2027",
        "next P1D --from 01/02/2027",
        "simulate a.timers.toml scenario.jsonl",
        "check b.timers.toml",
    ] {
        let run = duetime_in(folder.path(), &command.split(' ').collect::<Vec<_>>(), "");
        assert_refused(&run, "2027-02-01 or 2027-01-02");
    }
}
