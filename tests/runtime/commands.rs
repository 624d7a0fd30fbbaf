//! Commands as JSON, contexts, limits and the stored form of an instance.

use duetime::runtime::{Command, Instance, Machine, Request, Runtime, Variables};
use duetime::{Instant, Limits};

use crate::script::{play, workflow};

#[test]
fn each_bad_command_gets_a_plain_message() {
    let deep = format!(
        r#"{{"do":"start","instance":"a","context":{{"a":{}{}}}}}"#,
        "[".repeat(200_000),
        "]".repeat(200_000)
    );
    let large =
        format!(r#"{{"do":"start","instance":"a","context":{{"a":"{}"}}}}"#, "x".repeat(1 << 20));
    let long = format!(r#"{{"do":"start","instance":"{}"}}"#, "x".repeat(513));
    let lines = [
        "[]",
        r#"{"do": "start", "instance": "a""#,
        r#"{"instance": "a"}"#,
        r#"{"do": "strat", "instance": "a"}"#,
        r#"{"do": "start"}"#,
        r#"{"do": "start", "instance": 17}"#,
        r#"{"do": "start", "instance": ""}"#,
        r#"{"do": "start", "instance": "a\u0000"}"#,
        r#"{"do": "start", "instance": "a", "instance": "b"}"#,
        r#"{"do": "start", "instance": "a", "context": [1]}"#,
        r#"{"do": "start", "instance": "a", "zone": "Amsterdam"}"#,
        r#"{"do": "enter", "instance": "a", "activty": "x"}"#,
        r#"{"do": "enter", "instance": "a", "activity": "x", "token": 1.5}"#,
        r#"{"do": "pause", "instance": "a", "context": {}}"#,
        r#"{"do": "finish", "instance": "a", "timer": "t", "occurrence": -1}"#,
        r#"{"do": "reschedule", "instance": "a", "timer": "t", "due": "01/02/2027"}"#,
        r#"{"do": "deploy"}"#,
        &deep,
        &large,
        &long,
    ];
    let messages =
        lines.map(|line| Request::parse(line, &Limits::DEFAULT).unwrap_err().to_string());
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_merge_patch_keeps_every_digit() {
    let patched = |target: &str, patch: &str| {
        let [target, patch] = [target, patch].map(|json| Variables::parse(json).unwrap());
        target.patched(&patch).unwrap().json().to_owned()
    };
    let exact = r#"{"a":0.10000000000000000000000001,"b":1E400,"c":" \" \\"}"#;
    assert_eq!(patched(exact, "{ }"), exact);
    assert_eq!(patched("{}", exact), exact);
    assert_eq!(
        patched(r#"{"a":{"b":1,"c":2}}"#, r#"{"a":{"b":null,"d":[null]}}"#),
        r#"{"a":{"c":2,"d":[null]}}"#
    );
    assert_eq!(
        patched(r#"{"a":[1],"b":{"c":1}}"#, r#"{"a":{"x":{"y":null}},"b":2}"#),
        r#"{"a":{"x":{}},"b":2}"#
    );
    assert_eq!(patched(r#"{"\u0061":1}"#, r#"{"a":2}"#), r#"{"a":2}"#);
}

#[test]
fn an_instance_cannot_grow_past_the_limits() {
    let mut limits = Limits::DEFAULT;
    (limits.context_bytes, limits.active_activities) = (12, 1);
    let mut runtime = Runtime::with_limits(limits);
    runtime.deploy(workflow(""), Instant(0), |_| {});
    let mut apply =
        |command| runtime.apply(&command, Instant(0), |_| {}).map_err(|it| it.to_string());
    apply(Command::start_with("a", Variables::parse(r#"{"a":1}"#).unwrap())).unwrap();
    let grown = apply(Command::update("a", Variables::parse(r#"{"b":2}"#).unwrap()));
    assert_eq!(grown.unwrap_err(), "the context is larger than the limit of 12 bytes");
    apply(Command::enter("a", "x")).unwrap();
    assert!(apply(Command::enter("a", "y")).unwrap_err().contains("limit of 1 active"));
}

#[test]
fn ids_are_unique_across_workflows() {
    let mut runtime = Runtime::new();
    for name in ["Orders", "Claims"] {
        let mut named = workflow("");
        named.name = name.into();
        runtime.deploy(named, Instant(0), |_| {});
    }
    let mut start = |workflow: Option<&str>| {
        let mut command = Command::start("a");
        command.workflow = workflow.map(Into::into);
        runtime.apply(&command, Instant(0), |_| {}).map_err(|it| it.to_string()).err()
    };
    assert_eq!(
        start(None).unwrap(),
        "`start` needs the key `workflow`; use one of `Orders`, `Claims`"
    );
    assert_eq!(
        start(Some("Claim")).unwrap(),
        "there is no workflow `Claim`; did you mean `Claims`?"
    );
    assert_eq!(start(Some("Claims")), None);
    assert_eq!(start(None), None);
    assert_eq!(start(Some("Orders")).unwrap(), "`a` is an instance of `Claims`, not of `Orders`");
}

/// Stores hold this form, so the snapshot may only ever gain optional members.
#[test]
fn the_stored_form_and_the_view_are_stable() {
    let file = "timers.step = { after = 'P1D' }
        timers.held = { attached_to = 'x', after = 'PT5H', pause_while = '$Waits' }
        timers.often = { kind = 'event-subprocess', cycle = '${cycle}', from = '$Due', track = true }";
    let script = r#"08:00 start zone=Asia/Tokyo {"cycle": "R5/PT1H", "Due": "2027-03-01T08:00Z"}
        08:00 enter step; 08:00 enter x token=7 {"Waits": true}; 09:30 fail reason=boom"#;
    let played = play(&[file], script);
    let instance = played.runtime.instance("a").unwrap();
    let stored = serde_json::to_string(instance).unwrap();
    assert_eq!(&serde_json::from_str::<Instance>(&stored).unwrap(), instance);
    insta::assert_snapshot!(format!(
        "{stored}\n\n{}",
        serde_json::to_string(&instance.view("a")).unwrap()
    ));

    let unknown = Machine::default().advance("a", &mut instance.clone(), Instant::MAX, &mut |_| {});
    assert_eq!(unknown.unwrap_err().to_string(), "version 1 of `W` is not deployed");
}

#[test]
fn an_instance_with_one_timer_stays_small() {
    assert!(size_of::<Option<Instance>>() <= 112, "{}", size_of::<Option<Instance>>());
}

#[test]
fn a_key_that_means_nothing_is_ignored() {
    let order = |json: &str| Request::parse(json, &Limits::DEFAULT).unwrap().order;
    for (plain, more) in [
        (r#""do": "start", "instance": "a""#, r#""comment": "x", "note": 1, "_": [], "id": 7"#),
        (r#""do": "abort", "instance": "a""#, r#""reason": "withdrawn""#),
        (r#""do": "finish", "instance": "a", "timer": "t""#, r#""activity": "x", "time": 1"#),
        (r#""do": "advance""#, r#""instance": "a""#),
        (r#""do": "deploy", "file": "f""#, r#""workflow": "W""#),
    ] {
        assert_eq!(order(&format!("{{{plain}, {more}}}")), order(&format!("{{{plain}}}")));
    }
}

#[test]
fn a_rejection_has_a_code() {
    let script = "09:00 pause; 09:00 start workflow=X; 09:00 start; 09:00 leave review
        09:00 pause run=9; 09:00 pause workflow=X; 09:00 finish timer=x
        09:00 reschedule timer=t due=2027-04-01";
    let played = play(&["timers.t = { attached_to = 'review', after = 'P1D' }"], script);
    let codes: Vec<_> = played.events.iter().filter_map(|it| it["code"].as_str()).collect();
    assert_eq!(
        codes.join(" "),
        "no-instance no-workflow not-active wrong-run wrong-workflow no-timer not-pending"
    );
}

#[test]
fn the_limit_on_nesting_bounds_a_context() {
    let mut limits = Limits::DEFAULT;
    limits.nesting = 2;
    let mut runtime = Runtime::with_limits(limits);
    runtime.deploy(workflow("timers.t.after = 'P1D'"), Instant(0), |_| {});
    let mut start = |json| {
        let command = Command::start_with("a", Variables::parse(json).unwrap());
        runtime.apply(&command, Instant(0), |_| {}).map_err(|rejection| rejection.to_string())
    };
    let too_deep = Err("the context nests deeper than the limit of 2 levels".to_owned());
    assert_eq!(start(r#"{"a": {"b": []}}"#), too_deep);
    assert_eq!(start(r#"{"a": {"b": "[["}}"#), Ok(()));
    assert_eq!(start(r#"{"a": {"b": []}}"#), too_deep);
}
