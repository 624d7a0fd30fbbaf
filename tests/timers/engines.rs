//! BPMN that was drawn for a particular engine, and `duetime.toml` laid over it.

use serde_json::{Value, json};

use crate::common::{duetime_in, folder, run_command_vectors};

const CAMUNDA: &str = "camunda.org/schema/1.0/bpmn";
const ZEEBE: &str = "camunda.org/schema/zeebe/1.0";
const FLOWABLE: &str = "flowable.org/bpmn";
const NONE: &str = "example.org";

fn model(engine: &str, content: &str) -> String {
    format!("<process xmlns:e='http://{engine}' id='P' isExecutable='true'>{content}</process>")
}

/// An event named `t`. `tag` may have attributes after it.
fn event(tag: &str, time: &str, text: &str) -> String {
    let name = tag.split(' ').next().unwrap();
    let time = format!("<time{time}>{text}</time{time}>");
    format!("<{tag} id='t'><timerEventDefinition>{time}</timerEventDefinition></{name}>")
}

fn findings(bpmn: &str, project: &str) -> Vec<String> {
    let folder = folder(&[("w.bpmn", bpmn), ("duetime.toml", project)]);
    let found = duetime_in(folder.path(), &["check", "w.bpmn", "--json"], "").json();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    found.iter().map(|it| format!("{}: {}", text(&it["code"]), text(&it["message"]))).collect()
}

/// What fires or fails in March 2027 if these activities are entered at 09:00 on Friday the 5th.
fn firings(bpmn: &str, project: &str, entered: &[&str]) -> Vec<String> {
    let command = |verb| json!({"at": "2027-03-05T09:00Z", "do": verb, "instance": "i"});
    let mut lines = vec![command("start")];
    for activity in entered {
        let (verb, activity) =
            activity.strip_prefix('-').map_or(("enter", *activity), |it| ("leave", it));
        let mut line = command(verb);
        line["activity"] = activity.into();
        lines.push(line);
    }
    lines.push(json!({"at": "2027-04-01T00:00Z", "do": "advance"}));
    let stdin: String = lines.iter().map(|line| format!("{line}\n")).collect();
    let folder = folder(&[("w.bpmn", bpmn), ("duetime.toml", project)]);
    let run = duetime_in(folder.path(), &["simulate", "w.bpmn", "-", "--json"], &stdin);
    assert_eq!(run.status, 0, "{run:?}");
    let told =
        run.json().into_iter().filter(|it| it["event"] == "fired" || it["event"] == "failed");
    let line = |it: Value| {
        let aborts = it.get("aborts_activities").map(|names| format!(" aborts {names}"));
        let (at, timer) = (&it["at"].as_str().unwrap()[5..16], it["timer"].as_str().unwrap());
        format!("{at} {timer}{}", aborts.unwrap_or_default())
    };
    told.map(line).collect()
}

#[test]
fn the_vectors_hold() {
    run_command_vectors("dialects.jsonl");
}

#[test]
fn another_time_in_the_engine_is_given_with_ours() {
    let berlin = "zone = 'Europe/Berlin'";
    let differs = |engine, text: &str, project| {
        findings(&model(engine, &event("startEvent", "Cycle", text)), project).concat()
    };
    for (engine, text, project, theirs, ours) in [
        (CAMUNDA, "R3/2090-02-01T09:00Z/P1D", "", "2090-02-04 09:00", "has no firing left"),
        (CAMUNDA, "R3/P1D/2090-02-10T09:00Z", "", "2090-02-07 09:00", "fires on"),
        (ZEEBE, "R/2090-01-31T09:00Z/P1M", "", "2090-03-28 09:00", "2090-03-31 09:00"),
        (FLOWABLE, "R/2090-03-20T02:30/P1D", berlin, "03-26 01:30 CET", "03-26 03:30 CEST"),
        (ZEEBE, "R/2090-03-20T02:30/P1D", berlin, "03-27 03:30 CEST", "03-27 02:30 CEST"),
        (ZEEBE, "R/2020-01-01T09:00:00.123Z/P1D", "", "fires at once", "09:00:00.123"),
        (ZEEBE, "0 30 2 * * ?", berlin, "02:30 CEST", "03:30 CEST"),
        (FLOWABLE, "0 30 2 ? 10 SUN", berlin, "02:30 CET", "02:30 CEST"),
        (ZEEBE, "0 0 9 ? * */2", "", "09:00", "09:00"),
        (CAMUNDA, "R/P5W", "", "fires on", "fires on"),
    ] {
        let found = differs(engine, text, project);
        let (engines, own) = found.split_once(", where duetime").unwrap_or_default();
        assert!(engines.contains(theirs) && own.contains(ours), "{text}: {found}");
        assert_eq!(differs(NONE, &text.replace("*/2", "*"), project), "", "{text}");
    }
    for engine in [CAMUNDA, ZEEBE, FLOWABLE] {
        for text in ["R/2090-01-15T09:00/P1M", "R3/PT1H", "R/P2W", "0 0 9 ? * MON", "0 0/5 * * * ?"]
        {
            assert_eq!(differs(engine, text, berlin), "", "{engine} {text}");
        }
        assert_eq!(differs(engine, "0 30 2 * * ?", ""), "");
    }
    assert_eq!(differs(FLOWABLE, "R3/2090-02-01T09:00Z/P1D", ""), "");
}

#[test]
fn a_boundary_draws_a_warning_only_if_its_engine_may_refuse_it() {
    let warns = |engine, cancels: bool| {
        let tag = format!("boundaryEvent attachedToRef='u' cancelActivity='{cancels}'");
        let content = format!("<userTask id='u'/>{}", event(&tag, "Cycle", "R2/PT1H"));
        findings(&model(engine, &content), "").concat().starts_with("boundary-not-duration")
    };
    assert_eq!(
        [NONE, CAMUNDA, ZEEBE, FLOWABLE].map(|it| warns(it, false)),
        [true, false, false, false]
    );
    assert_eq!(
        [NONE, CAMUNDA, ZEEBE, FLOWABLE].map(|it| warns(it, true)),
        [true, false, true, false]
    );
}

#[test]
fn an_engine_prefers_a_date_and_ignores_a_process_that_is_not_executable() {
    let both = event("intermediateCatchEvent", "Duration", "PT1H")
        .replace("</timerEv", "<timeDate>2027-03-09T12:00Z</timeDate></timerEv");
    assert_eq!(firings(&model(CAMUNDA, &both), "", &["t"]), ["03-09T12:00 t"]);
    assert_eq!(firings(&model(NONE, &both), "", &["t"]), ["03-05T10:00 t"]);

    let start = event("startEvent", "Date", "2027-03-09T12:00Z");
    let sketch = |engine| model(engine, &start).replace("'true'", "'false'");
    assert_eq!(firings(&sketch(CAMUNDA), "", &[]), [""; 0]);
    assert!(findings(&sketch(CAMUNDA), "").concat().starts_with("not-executable"));
    assert_eq!(firings(&sketch(NONE), "", &[]), ["03-09T12:00 t"]);
}

#[test]
fn the_first_timer_after_a_gateway_ends_the_others_however_they_were_entered() {
    let timer = |id, text| event("intermediateCatchEvent", "Duration", text).replace("'t'", id);
    let flows = ["a", "b", "m"].map(|to| format!("<sequenceFlow sourceRef='g' targetRef='{to}'/>"));
    let events = [timer("'b'", "PT2H"), timer("'a'", "PT1H"), timer("'other'", "PT3H")];
    let content = "<eventBasedGateway id='g'/><intermediateCatchEvent id='m'/>";
    let bpmn = model(NONE, &format!("{content}{}{}", flows.concat(), events.concat()));
    assert_eq!(firings(&bpmn, "", &["g", "other"]), ["03-05T10:00 a", "03-05T12:00 other"]);
    assert_eq!(firings(&bpmn, "", &["a", "b", "m"]), [r#"03-05T10:00 a aborts ["b","m"]"#]);
    assert_eq!(firings(&bpmn, "", &["g", "b", "a"]), [r#"03-05T10:00 a aborts ["b"]"#]);
    assert_eq!(firings(&bpmn, "", &["g", "-g"]), [""; 0]);
}

#[test]
fn a_time_out_listener_is_a_timer_on_its_task() {
    let task = |id| {
        let listener = event("e:taskListener event='timeout'", "Duration", "PT1H");
        format!("<userTask id='{id}'><extensionElements>{listener}</extensionElements></userTask>")
    };
    let bpmn = model(CAMUNDA, &(task("u") + &task("v")));
    assert_eq!(firings(&bpmn, "", &["u", "v"]), ["03-05T10:00 t", "03-05T10:00 v-t"]);
    let summary = duetime_in(folder(&[]).path(), &["compile", "-", "--json"], &bpmn).json();
    let timer = &summary[0]["workflows"][0]["timers"][0];
    assert_eq!(
        json!([timer["listener"], timer["attached_to"], timer["interrupting"]]),
        json!([true, "u", false])
    );
}

const OFFICE: &str = "zone = 'Europe/Amsterdam'\ncalendars.office.hours.mon-fri = '09:00-17:00'\n";

#[test]
fn an_override_supplies_a_time_or_working_hours_and_keeps_the_rest() {
    let boundary = |text| {
        let event = event("boundaryEvent attachedToRef='u'", "Duration", text);
        let event = event.replacen("Definition>", "Definition e:businessCalendarName='desk'>", 1);
        model(FLOWABLE, &format!("<userTask id='u'/>{event}"))
    };
    let fires =
        |text, keys| firings(&boundary(text), &format!("{OFFICE}[override.P.t]\n{keys}"), &["u"]);
    assert_eq!(fires("${bean.next()}", "after = '3 hours'"), [r#"03-05T12:00 t aborts ["u"]"#]);
    assert_eq!(fires("PT8H", "calendar = 'office'"), [r#"03-08T09:00 t aborts ["u"]"#]);
    let repeats = "interrupting = false\nrepeat = { every = '1 day', max = 2 }";
    assert_eq!(fires("PT1H", repeats), ["03-05T10:00 t", "03-06T10:00 t"]);
    let at_noon = "at = 'addHours([%BeginOfTomorrow%], 12)'";
    assert_eq!(fires("", at_noon), [r#"03-06T11:00 t aborts ["u"]"#]);

    let found = |keys: &str| findings(&boundary("PT8H"), &format!("{OFFICE}{keys}")).join("\n");
    assert!(found("").starts_with("foreign-calendar") && found("").contains("`desk`"));
    assert_eq!(found("override.P.t.calendar = 'office'\noverride.Q.x.after = 'P1D'"), "");
    assert!(found("override.P.tt.after = 'P1D'").contains("unknown-override"));
    assert!(found("override.P.t.afer = 'P1D'").contains("`duetime.toml` cannot be used: line 3"));
    let wrong = found("override.P.t = { after = 'R/P1D', calendar = 'office' }");
    assert!(wrong.starts_with("wrong-schedule: with its override in duetime.toml"), "{wrong}");
}

#[test]
fn an_override_can_put_a_timer_on_the_clock_of_another() {
    let timer = |id, flag| {
        let tag = format!("boundaryEvent attachedToRef='u' cancelActivity='{flag}'");
        event(&tag, "Duration", "PT${empty hours ? 10 : hours}H").replace("'t'", id)
    };
    let bpmn =
        model(CAMUNDA, &format!("<userTask id='u'/>{}{}", timer("'t'", true), timer("'w'", false)));
    let project = "override.P.t.after = 'PT${empty hours ? 5 : hours}H'\noverride.P.w = { of = 't', after = '80%' }";
    assert_eq!(firings(&bpmn, project, &["u"]), ["03-05T13:00 w", r#"03-05T14:00 t aborts ["u"]"#]);
    let project = "override.P.t.pause_while = 'true'\noverride.P.w.calendar = 'office'";
    assert_eq!(firings(&bpmn, &format!("{OFFICE}{project}"), &["u"]), ["03-08T11:00 w"]);
}

#[test]
fn a_name_with_dots_needs_no_quotes_in_an_override() {
    let bpmn = model(NONE, &event("intermediateCatchEvent", "Duration", "P1D"));
    let bpmn = bpmn.replace("'P'", "'org.acme.Order'");
    for name in ["org.acme.Order", "'org.acme.Order'"] {
        let project = format!("[override.{name}.t]\nafter = 'PT1H'");
        assert_eq!(firings(&bpmn, &project, &["t"]), ["03-05T10:00 t"]);
    }
}
