//! The arguments and the output of `serve` and `timers`.

use serde_json::json;

use crate::places::Place;
use crate::process::{Server, duetime, refusal, serve};
use crate::{ALARM, REVIEW, common};

#[test]
fn a_file_given_again_does_not_undo_a_later_deploy() {
    let folder = common::folder(&[("a.timers.toml", REVIEW)]);
    let start = || {
        let mut command = duetime(&["serve", "a.timers.toml", "--listen", "127.0.0.1:0"]);
        Server::start(command.current_dir(&folder))
    };
    let version = |server: Server| server.metric(r#"duetime_workflow_version{workflow="Review"}"#);
    start().deploy(&REVIEW.replace("1 day", "2 days"));
    assert!(folder.path().join("duetime.db").exists());
    assert_eq!(version(start()), 2.0);
    std::fs::write(folder.path().join("a.timers.toml"), REVIEW.replace("1 day", "3 days")).unwrap();
    assert_eq!(version(start()), 3.0);
}

#[test]
fn serve_says_why_it_cannot_start() {
    let folder = common::folder(&[
        ("a.timers.toml", REVIEW),
        ("b.timers.toml", REVIEW),
        ("bad.timers.toml", "workflow = 'W'\ntimers.t.after = 'soon'"),
    ]);
    let cases: [&[&str]; 9] = [
        &["missing.timers.toml"],
        &["bad.timers.toml"],
        &["a.timers.toml", "b.timers.toml"],
        &["--listen", "7420"],
        &["--listen", "0.0.0.0:0"],
        &["--store", "."],
        &["--store", "missing/duetime.db"],
        &["--store", "mysql://me:hunter2@localhost/timers"],
        &["--store", "Host=db;Password=hunter2"],
    ];
    let messages = cases.map(|args| {
        let mut command = duetime(&["serve"]);
        command.env("DUETIME_LISTEN", "127.0.0.1:0").args(args).current_dir(&folder);
        format!("$ duetime serve {}\n{}", args.join(" "), refusal(&mut command))
    });
    insta::assert_snapshot!(messages.join("\n"));
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn timers_lists_what_is_pending_and_overdue() {
    let place = Place::file();
    let server = Server::start(serve(&place.argument()).env("DUETIME_TOKEN", "s3cret"));
    let timers = |token: &str, args: &[&str]| {
        let mut command = duetime(&["timers", "--server", &server.url]);
        let output = command.args(args).env("DUETIME_TOKEN", token).output().unwrap();
        assert_eq!(output.status.success(), output.stderr.is_empty());
        String::from_utf8([output.stdout, output.stderr].concat())
            .unwrap()
            .replace(&server.url, "URL")
    };
    let none = timers("s3cret", &[]);
    server.deploy(REVIEW);
    server.deploy(ALARM);
    let reschedule = |timer, due| json!({ "do": "reschedule", "instance": "order-17", "timer": timer, "token": "ann", "due": due });
    server.send(json!([
        { "do": "start", "workflow": "Review", "instance": "order-17" },
        { "do": "enter", "instance": "order-17", "activity": "review", "token": "ann" },
        { "do": "pause", "instance": "order-17" },
        reschedule("remind", "2020-06-01T09:00Z"),
        reschedule("escalate", "2999-01-01"),
        crate::start_alarm("\u{1b}[31m", "P1D"),
        { "do": "reschedule", "instance": "\u{1b}[31m", "timer": "ring", "due": "2998-01-01" },
    ]));
    let cases: [&[&str]; 5] = [
        &[],
        &["--overdue", "--zone", "Europe/Amsterdam"],
        &["--count", "1"],
        &["--workflow", "Review", "--json"],
        &["--workflow", "Alarm", "--due-before", "2999-01-01"],
    ];
    let shown = cases.map(|args| format!("{args:?}\n{}", timers("s3cret", args))).join("\n");
    insta::assert_snapshot!(format!("{none}\n{shown}\n{}", timers("wrong", &[])));
}
