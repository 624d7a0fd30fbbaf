//! The timers of a project's workflows.

use duetime::Engine;
use duetime::import::Loader;
use serde_json::{Value, json};

use crate::model::*;

const TOMORROW: &str = "addDays([%CurrentDateTime%], 1)";

fn step(kind: &str, name: &str, mut keys: Value) -> Value {
    keys["Name"] = name.into();
    element(&format!("Workflows${kind}"), keys)
}

fn wait(name: &str, delay: &str) -> Value {
    step("WaitForTimerActivity", name, json!({"Delay": delay}))
}

fn flow(activities: &[Value]) -> Value {
    json!({"Flow": {"Activities": activities}})
}

fn workflow(activities: &[Value]) -> Value {
    let mut workflow = step("Workflow", "Approve", flow(activities));
    workflow["Parameter"] = json!({"Name": "WorkflowContext", "Entity": "Sales.Order"});
    workflow
}

fn remind() -> Value {
    let mut event = element(
        "Workflows$NonInterruptingTimerBoundaryEvent",
        flow(&[wait("grace", "$ParentTask/DueDate")]),
    );
    event["Caption"] = "Remind".into();
    event["FirstExecutionTime"] = "addDays($WorkflowContext/Due, -round(2.5))".into();
    event["Recurrence"] = json!({"IntervalType": "Hour", "Interval": 12, "MaxExecutions": 2});
    event
}

fn review(events: &[Value]) -> Value {
    let back = step("JumpToActivity", "jump", json!({"TargetActivity": "review"}));
    let outcomes = [flow(&[wait("rework", TOMORROW), back]), flow(&[])];
    step(
        "SingleUserTaskActivity",
        "review",
        json!({"BoundaryEvents": events, "Outcomes": outcomes}),
    )
}

pub fn approval() -> Value {
    let escalate = element(
        "Workflows$TimerBoundaryEvent",
        json!({"Delay": "$WorkflowContext/Due", "IsInterrupting": true}),
    );
    let mut workflow =
        workflow(&[wait("cool", TOMORROW), review(&[remind(), escalate]), wait("pay", TOMORROW)]);
    let expiry = json!({"FirstExecutionTime": "addYears([%CurrentDateTime%], 1)"});
    let start = step("InterruptingTimerEventSubProcessStartActivity", "expire", expiry);
    workflow["EventSubProcesses"] = json!([flow(&[start])]);
    workflow
}

#[test]
fn compile_shows_every_kind_of_timer() {
    let model = Model::sales().with(&approval());
    let [v1, v2] = FORMATS.map(|format| model.save(format).run(&["compile", "App.mpr"]));
    assert_eq!((v1.status, &*v1.stderr, &v1.stdout), (0, "", &v2.stdout));
    insta::assert_snapshot!(v1.stdout);
    assert_eq!(
        Model::sales().save(Format::V1).run(&["compile", "App.mpr"]).stdout,
        "no workflows\n"
    );
    let checked = model.save(Format::V1).run(&["check", "App.mpr"]).stdout;
    assert!(checked.contains("7 expressions in 1 document; 0 could not"), "{checked}");
}

#[test]
fn paths_follow_the_flow_but_not_a_jump_back() {
    let saved = Model::sales().with(&approval()).save(Format::V2);
    let document = Loader::new(&Engine::default()).path(&saved.path()).unwrap();
    let before = |(earlier, later)| document.definitions[0].steps.comes_before(earlier, later);
    assert_eq!([("cool", "pay"), ("review", "rework"), ("review", "grace")].map(before), [true; 3]);
    let apart = [("pay", "cool"), ("rework", "review"), ("grace", "pay"), ("expire", "pay")];
    assert_eq!(apart.map(before), [false; 4]);
}

#[test]
fn the_outline_has_every_activity_with_its_id_and_its_flow() {
    let mut event = remind();
    event["PersistentId"] = "#remind".into();
    let mut excluded = workflow(&[wait("gone", "$Broken +")]);
    (excluded["Name"], excluded["Excluded"]) = ("Old".into(), true.into());
    let saved =
        Model::sales().with(&workflow(&[review(&[event])])).with(&excluded).save(Format::V1);
    let outline = saved.run(&["schema", "App.mpr", "--with-workflows"]).stdout;
    let models = json!(outline.parse::<toml::Table>().unwrap()["models"]);
    let activities = models["Sales.Approve"]["activities"].as_array().unwrap().iter();
    let places: Vec<_> = activities.map(|it| [&it["id"], &it["parent"], &it["flow"]]).collect();
    let remind = format!("{:032x}", u128::from_be_bytes(id("remind")));
    let wanted = json!([
        ["review", null, ""],
        [remind, "review", remind],
        ["grace", "review", remind],
        ["rework", "review", "1"],
        ["jump", "review", "1"],
    ]);
    assert_eq!(json!(places), wanted);
    let old = &models["Sales.Old"];
    assert_eq!(json!([old["excluded"], old["context"]]), json!([true, "Sales.Order"]));
}

#[test]
fn a_decision_needs_the_enumeration_that_its_outcomes_name() {
    let status = |value: &str| {
        let outcome =
            element("Workflows$EnumerationValueConditionOutcome", json!({"Value": value}));
        let keys = json!({"Expression": "$WorkflowContext/Status", "Outcomes": [outcome]});
        let model =
            Model::sales().with(&workflow(&[step("ExclusiveSplitActivity", "split", keys)]));
        model.save(Format::V1).run(&["check", "App.mpr"]).status
    };
    assert_eq!(
        ["Sales.Status.Paid", "Sales.Status.Late", "Market.Other.Paid"].map(status),
        [0, 1, 1]
    );
}

#[test]
fn a_boundary_timer_keeps_its_name_through_edits() {
    let event = |id: &str, caption: &str| {
        let keys = json!({"PersistentId": id, "Caption": caption, "FirstExecutionTime": TOMORROW});
        element("Workflows$InterruptingTimerBoundaryEvent", keys)
    };
    let names = |events: &[Value]| {
        let saved = Model::sales().with(&workflow(&[review(events)])).save(Format::V1);
        let timers =
            saved.run(&["compile", "App.mpr", "--json"]).json()[0]["workflows"][0]["timers"].take();
        [0, 1].map(|at| timers[at]["name"].clone())
    };
    let [one, two] = names(&[event("#one", "Late"), event("#two", "Late")]);
    assert_ne!(one, two);
    assert_eq!(names(&[event("#two", "Later"), event("#one", "Late")]), [two, one]);
}

#[test]
fn simulate_runs_it_with_the_projects_rounding() {
    let saved = Model::sales().with(&approval()).save(Format::V2);
    let context = json!({"WorkflowContext": {"Due": "2027-01-10"}});
    let commands = [
        json!({"at": "2027-01-01", "do": "start", "instance": "a", "context": context}),
        json!({"at": "2027-01-01", "do": "enter", "instance": "a", "activity": "review"}),
        json!({"at": "2027-02-01", "do": "advance"}),
    ];
    saved.write("play.jsonl", commands.map(|command| command.to_string()).join("\n"));
    let events = saved.run(&["simulate", "App.mpr", "play.jsonl", "--json"]).json();
    let fired = events.iter().filter(|event| event["event"] == "fired");
    assert_eq!(
        json!(fired.map(|event| [&event["timer"], &event["due"]]).collect::<Vec<_>>()),
        json!([
            ["review-timer-1", "2027-01-08T00:00:00.000Z"],
            ["review-timer-1", "2027-01-08T12:00:00.000Z"],
            ["review-timer-2", "2027-01-10T00:00:00.000Z"],
        ])
    );
}

/// What becomes of the timers when `review` is entered on 1 March, and `grace` two days later.
fn with_due_date(due_date: &str, contexts: [Value; 2]) -> Vec<String> {
    let mut event = element(
        "Workflows$InterruptingTimerBoundaryEvent",
        flow(&[wait("grace", "$ParentTask/DueDate")]),
    );
    event["FirstExecutionTime"] = "if $ParentTask/Name = 'Rush' then addDays($ParentTask/DueDate, -4) else addDays($ParentTask/DueDate, -3)".into();
    let mut task = review(&[event]);
    task["DueDate"] = due_date.into();
    let nightly = crate::scheduled::event("Yearly", "YearDate", json!({"Month": 12}));
    let saved = Model::sales().with(&workflow(&[task])).with(&nightly).save(Format::V1);
    let command = |at, action| json!({"at": at, "do": action, "instance": "a"});
    let mut commands = [
        ("2027-03-01", "start"),
        ("2027-03-01", "enter"),
        ("2027-03-02", "pause"),
        ("2027-03-02", "resume"),
        ("2027-03-03", "enter"),
    ]
    .map(|(at, action)| command(at, action));
    [commands[0]["context"], commands[1]["context"]] = contexts;
    (commands[1]["activity"], commands[4]["activity"]) = ("review".into(), "grace".into());
    saved.write("play.jsonl", commands.map(|command| command.to_string()).join("\n"));
    let events = saved.run(&["simulate", "App.mpr", "play.jsonl", "--json"]).json();
    let told = events.iter().filter(|it| it["instance"] == "a").filter_map(|it| match it["event"]
        .as_str()?
    {
        "scheduled" => Some(&it["due"].as_str()?[..10]),
        "failed" => it["reason"].as_str(),
        _ => None,
    });
    told.map(str::to_owned).collect()
}

#[test]
fn the_parent_tasks_due_date_is_fixed_when_it_is_entered_unless_the_host_gives_one() {
    let (due, none) = ("addDays([%CurrentDateTime%], 5)", json!({}));
    let given = json!({"ParentTask": {"DueDate": "2027-03-20"}});
    assert_eq!(with_due_date(due, [none.clone(), none.clone()]), ["2027-03-03", "2027-03-06"]);
    assert_eq!(with_due_date(due, [given.clone(), none.clone()]), ["2027-03-17", "2027-03-20"]);
    assert_eq!(with_due_date(due, [none.clone(), given])[0], "2027-03-17");
    let rush = json!({"ParentTask": {"Name": "Rush"}});
    assert_eq!(with_due_date(due, [none.clone(), rush]), ["2027-03-02", "2027-03-06"]);
    let order = json!({"WorkflowContext": {"Due": "2027-04-10"}});
    assert_eq!(
        with_due_date("$WorkflowContext/Due", [order, none.clone()]),
        ["2027-04-07", "2027-04-10"]
    );
    assert_eq!(
        with_due_date("", [none.clone(), none.clone()])[0],
        "`at` failed: `$ParentTask/DueDate` is empty"
    );
    let failure =
        &with_due_date("addDays([%CurrentDateTime%], @Absent.Days)", [none.clone(), none])[0];
    assert!(failure.starts_with("`$ParentTask/DueDate` failed: the constant"), "{failure}");
}

#[test]
fn a_missing_constant_says_how_to_give_it() {
    let first_event = |at: &str, context: Value| {
        let saved = Model::sales().with(&workflow(&[wait("wait", at)])).save(Format::V1);
        let start = json!({"at": "2027-03-01", "do": "start", "instance": "a", "context": context});
        let enter = json!({"at": "2027-03-01", "do": "enter", "instance": "a", "activity": "wait"});
        saved.write("play.jsonl", format!("{start}\n{enter}"));
        saved.run(&["simulate", "App.mpr", "play.jsonl", "--json"]).json().swap_remove(0)
    };
    let reason = r#"`at` failed: the constant `@Absent.End` has no value; give it in the context, as in `{"@Absent.End": …}`"#;
    for at in ["addDays(@Absent.End, 1)", "if 1 < 2 then @Absent.End else empty"] {
        assert_eq!(first_event(at, json!({}))["reason"], reason);
    }
    assert_eq!(
        first_event("if 1 > 2 then @Absent.End else empty", json!({}))["event"],
        "scheduled"
    );
    assert_eq!(first_event("@Absent.End", json!({"@Absent.End": null}))["event"], "scheduled");
}

#[test]
fn an_excluded_workflow_cannot_be_started_and_is_never_meant() {
    let mut old = approval();
    (old["Name"], old["Excluded"]) = ("Old".into(), true.into());
    let saved = Model::sales().with(&approval()).with(&old).save(Format::V1);
    let first_event = |workflow: Value| {
        let start =
            json!({"at": "2027-03-01", "do": "start", "instance": "a", "workflow": workflow});
        saved.write("play.jsonl", start.to_string());
        saved.run(&["simulate", "App.mpr", "play.jsonl", "--json"]).json().swap_remove(0)
    };
    assert_eq!(first_event(Value::Null)["workflow"], "Sales.Approve");
    assert_eq!(first_event("Sales.Old".into())["code"], "no-workflow");
}

#[test]
fn a_tests_file_takes_it_for_its_timers_and_as_its_schema() {
    let saved = Model::sales().with(&approval()).save(Format::V2);
    let tests = r#"
        file = "App.mpr"
        schema = "App.mpr"
        now = "2027-01-01"

        [[test]]
        name = "a timer"
        timer = "review-timer-1"
        context = { WorkflowContext = { Due = "2027-01-10" } }
        want = ["2027-01-08", "2027-01-08 12:00"]

        [[test]]
        name = "an expression"
        expr = "getCaption(Sales.Status.Paid) + round(2.5)"
        want = "Betaald2"
    "#;
    saved.write("app.tests.toml", tests);
    let run = saved.run(&["test", "app.tests.toml"]);
    assert!(run.status == 0 && run.stdout.contains("2 passed"), "{run:?}");
}

#[test]
fn a_test_picks_its_timer_by_workflow_and_by_caption() {
    let captioned = |name, caption: &str, days| {
        let mut timer = wait(name, &format!("addDays([%CurrentDateTime%], {days})"));
        timer["Caption"] = caption.into();
        timer
    };
    let mut other = workflow(&[
        captioned("timer1", "Cool\ndown", 2),
        captioned("a", "Wait", 3),
        captioned("b", "Wait", 4),
    ]);
    other["Name"] = "Other".into();
    let saved = Model::sales()
        .with(&workflow(&[captioned("timer1", "a", 1)]))
        .with(&other)
        .save(Format::V1);
    let said = |keys: &str| {
        saved.write(
            "a.tests.toml",
            format!("file = 'App.mpr'\nnow = '2027-01-01'\n[[test]]\n{keys}"),
        );
        let run = saved.run(&["test", "a.tests.toml"]);
        run.stdout + &run.stderr
    };
    let start = "{at = '2027-01-01', do = 'start', instance = 'a'}";
    let cases = [
        ("workflow = 'Sales.Other'\ntimer = 'timer1'\nwant = '2027-01-03'", "1 passed"),
        ("timer = 'Cool down'\nwant = '2027-01-03'", "1 passed"),
        ("timer = 'a'\nwant = '2027-01-04'", "1 passed"),
        (&format!("workflow = 'Sales.Other'\nscenario = [{start}]\nwant = []"), "1 passed"),
        ("timer = 'timer1'\nwant = '2027-01-02'", "one of `Sales.Approve`, `Sales.Other`"),
        ("timer = 'Wait'\nwant = '2027-01-04'", "name one of `a`, `b`"),
        ("workflow = 'Sales.Othr'\ntimer = 'a'\nwant = []", "did you mean `Sales.Other`?"),
        ("workflow = 'Sales.Approve'\ntimer = 'b'\nwant = []", "`Sales.Approve` has no timer `b`"),
    ];
    for (keys, wanted) in cases {
        assert!(said(keys).contains(wanted), "{keys}: {}", said(keys));
    }
}

#[test]
fn a_slip_names_its_workflow_and_its_timer() {
    let mut never = remind();
    never["Recurrence"]["Interval"] = 0.into();
    let activities = [review(&[never]), wait("late", "$WorkflowContext/Dew"), wait("blank", "")];
    let saved = Model::sales().with(&workflow(&activities)).save(Format::V1);
    let compiled = saved.run(&["compile", "App.mpr"]);
    assert_eq!(compiled.status, 1);
    let found = saved.run(&["check", "App.mpr", "--json"]).json();
    let names = ["review-timer-1", "late", "blank"];
    assert_eq!(found.iter().map(|line| &line["activity"]).collect::<Vec<_>>(), names);
    for name in names {
        assert!(
            compiled.stderr.contains(&format!("in `{name}` of `Sales.Approve`: ")),
            "{compiled:?}"
        );
    }
}

#[test]
fn the_parent_task_is_known_only_on_a_boundary_path() {
    let activities = [review(&[remind()]), wait("after", "$ParentTask/DueDate")];
    let saved = Model::sales().with(&workflow(&activities)).save(Format::V1);
    let found = saved.run(&["check", "App.mpr", "--json"]).json();
    assert_eq!((found.len(), &found[0]["activity"]), (1, &json!("after")));
}

#[test]
fn a_loose_unit_is_on_trust_unless_a_schema_comes_with_it() {
    let saved = Model::sales().save(Format::V1);
    saved.write(
        "Approve.mxunit",
        encode(&workflow(&[review(&[remind()]), wait("late", "$WorkflowContext/Dew")])),
    );
    for command in ["check", "compile"] {
        assert_eq!(saved.run(&[command, "Approve.mxunit"]).status, 0);
        let run = saved.run(&[command, "Approve.mxunit", "--schema", "App.mpr"]);
        assert!((run.stdout + &run.stderr).contains("has no member `Dew`"));
    }
}

#[test]
fn an_outline_deploys_without_its_project() {
    let saved = Model::sales().with(&approval()).save(Format::V2);
    let outline = saved.run(&["schema", "App.mpr", "--with-workflows"]).stdout;
    drop(saved);
    let workflows = Loader::new(&Engine::default()).text(&outline).into_workflows().unwrap();
    assert_eq!(workflows[0].timers().len(), 7);
}
