//! Bundles, files that are offered at each start, undeploying, and versions that no longer load.

use duetime::{Engine, Settings};

use super::*;

contract! {
    all:
    a_file_deploys_only_when_it_changes
    a_renamed_workflow_loses_its_start_timers
    a_timer_that_can_never_fire_is_refused_unless_allowed_or_overridden
    a_dry_run_counts_what_the_deploy_then_does
    undeploy_waits_for_the_last_instance;
    durable:
    a_deploy_keeps_one_bundle_with_its_settings
    a_version_that_no_longer_loads_waits_for_a_good_one
    one_process_that_no_longer_loads_stops_no_other
}

fn billing(name: &str) -> String {
    format!(
        "workflow = '{name}'\ntimers.bill = {{ kind = 'start', cycle = '0 * * * *' }}\ntimers.wait.after = 'PT90M'"
    )
}

fn offer(store: &mut Store, files: &[(&str, &str)]) -> Value {
    let file = |(path, source): &(&str, &str)| {
        Deployment::new(Loader::new(store.engine()).text(source)).unwrap().as_file(path)
    };
    store.apply(files.iter().map(file).collect::<Vec<_>>()).unwrap();
    json!(store.statistics().unwrap().versions)
}

/// One key of what fires, by due time and workflow.
fn fire_until(store: &mut Store, time: Instant, key: &str) -> Value {
    store.apply([Entry::advance(time)]).unwrap();
    let mut events = take(store);
    events.as_array_mut().unwrap().sort_by_key(|it| format!("{} {}", it["due"], it["workflow"]));
    each(&events, key)
}

fn a_timer_that_can_never_fire_is_refused_unless_allowed_or_overridden(place: &Place) {
    const MODEL: &str = "<process id='P'><intermediateCatchEvent id='t'><timerEventDefinition>
        <timeDate>${bean.next()}</timeDate></timerEventDefinition></intermediateCatchEvent></process>";
    let store = &mut place.open();
    let load = |project: &str| {
        let files = std::collections::BTreeMap::from([("duetime.toml".into(), project.into())]);
        Loader::new(&Engine::default()).files(&files).text(MODEL)
    };
    let file = |document| [Deployment::new(document).unwrap().as_file("p.bpmn")];
    for refused in [
        store.apply([Deployment::new(load("")).unwrap()]).map(drop),
        store.apply(file(load(""))).map(drop),
    ] {
        assert!(refused.unwrap_err().to_string().contains("${bean.next()}"));
    }
    assert_eq!(json!(store.statistics().unwrap().versions), json!([]));

    // A version that is stored already goes on being offered, as after an upgrade of duetime.
    let mut unwarned = load("");
    unwarned.diagnostics.clear();
    store.apply(file(unwarned)).unwrap();
    store.apply(file(load(""))).unwrap();
    store.apply(file(load("zone = 'Asia/Tokyo'"))).unwrap();
    store.apply([Deployment::new(load("allow = 'foreign-expression'")).unwrap()]).unwrap();
    store.apply([Deployment::new(load("override.P.t.after = 'PT1H'")).unwrap()]).unwrap();
    store.apply(file(load("override.P.t.after = 'PT2H'"))).unwrap();
    assert!(store.apply(file(load(""))).is_err());
    assert_eq!(json!(store.statistics().unwrap().versions), json!([["P", 5]]));
}

fn a_file_deploys_only_when_it_changes(place: &Place) {
    let mut store = open(place, &[]);
    let version = |store: &mut Store, source: &str| offer(store, &[("a", source)])[0][1].clone();
    let [second, third] = ["2 days", "3 days"].map(|days| REVIEW.replace("1 day", days));
    assert_eq!([version(&mut store, REVIEW), version(&mut store, REVIEW)], [1, 1]);
    store.deploy(&second).unwrap();
    assert_eq!([REVIEW, &second, &third].map(|it| version(&mut store, it)), [2, 2, 3]);
    // Among several servers, one with an older file has not been upgraded yet.
    let is_shared = matches!(place, Place::Schema { .. });
    assert_eq!(version(&mut store, REVIEW), if is_shared { 3 } else { 4 });
    assert!(matches!(store.deploy("workflow = 7"), Err(Error::Compile(_))));
}

fn a_renamed_workflow_loses_its_start_timers(place: &Place) {
    let mut store = open(place, &[]);
    let [a, b, c, other] = ["A", "B", "C", "Other"].map(billing);
    offer(&mut store, &[("one/w", &a), ("two/w", &other)]);
    offer(&mut store, &[("./one/w", &b)]);
    assert_eq!(fire_until(&mut store, at(HOUR), "workflow"), json!(["B", "Other"]));

    // Its instances go on.
    store.apply([Command::start("i").of_workflow("B"), Command::enter("i", "wait")]).unwrap();
    offer(&mut store, &[("one/w", &c)]);
    if matches!(place, Place::Schema { .. }) {
        offer(&mut store, &[("one/w", &b)]);
    }
    assert_eq!(fire_until(&mut store, at(150 * MINUTE), "workflow"), json!(["C", "Other", "B"]));

    // Two files that swap their workflows lose none.
    offer(&mut store, &[("one/w", &format!("{other}\n")), ("two/w", &format!("{c}\n"))]);
    assert_eq!(fire_until(&mut store, at(3 * HOUR), "occurrence"), json!([2, 3]));
    offer(&mut store, &[("three/w", &a)]);
    assert_eq!(fire_until(&mut store, at(4 * HOUR), "workflow"), json!(["A", "C", "Other"]));
}

fn undeploy_waits_for_the_last_instance(place: &Place) {
    let mut store = open(place, &[&billing("A"), &billing("A")]);
    let answers = store
        .apply([Command::start("i").into(), Entry::undeploy("A"), Entry::undeploy("B")])
        .unwrap();
    assert_eq!(each(&events(answers), "code"), json!(["has-instances", "no-workflow"]));
    let want = json!([{ "workflow": "A", "version": 2, "deployed_at": NINE, "timers": ["bill", "wait"], "instances": 1 }]);
    assert_eq!(json!(store.workflows().unwrap()), want);

    reach(&mut store, at(HOUR));
    let answers =
        store.apply([Command::new("i", Action::Complete).into(), Entry::undeploy("A")]).unwrap();
    assert_eq!(each(&events(answers), "event"), json!(["cancelled"]));
    if !matches!(place, Place::Memory) {
        drop(store);
        store = open(place, &[]);
    }
    assert_eq!(store.workflows().unwrap(), []);
    assert_eq!(code(&mut store, Command::start("i")), Some(RejectionCode::NoWorkflow));
    // What had fired is still delivered, and nothing is owed for the time between.
    assert_eq!(fire_until(&mut store, at(5 * HOUR), "due"), json!([at(HOUR)]));
    store.deploy(&billing("A")).unwrap();
    assert_eq!(fire_until(&mut store, at(6 * HOUR), "due"), json!([at(6 * HOUR)]));
    assert_eq!(store.workflows().unwrap()[0].version, 3);
}

fn processes(count: usize) -> String {
    let process = |number| {
        format!(
            "<process id='P{number}'><intermediateCatchEvent id='wait'><timerEventDefinition>
             <timeDuration>PT{number}H</timeDuration></timerEventDefinition></intermediateCatchEvent></process>"
        )
    };
    format!("<definitions>{}</definitions>", (1..=count).map(process).collect::<String>())
}

fn a_deploy_keeps_one_bundle_with_its_settings(place: &Place) {
    let settings =
        Settings { first_day_of_week: "wednesday".parse().unwrap(), ..Settings::default() };
    let mut store = place.open_with(Engine::default().with_settings(settings));
    store.deploy(&processes(30)).unwrap();
    store.deploy("workflow = 'W'\ntimers.t.at = 'beginOfWeek(dateTime(2090, 3, 10))'").unwrap();
    drop(store);
    assert_eq!([place.count("duetime_bundles"), place.count("duetime_versions")], [2, 31]);
    let answers =
        place.open().apply([Command::start("i").of_workflow("W"), Command::enter("i", "t")]);
    assert_eq!(each(&events(answers.unwrap()), "due"), json!(["2090-03-08T00:00:00.000Z"]));
}

fn a_version_that_no_longer_loads_waits_for_a_good_one(place: &Place) {
    let source = |until: &str, more: &str| {
        format!(
            "workflow = 'W'
             timers.tick = {{ kind = 'start', cycle = 'R1/PT3H' }}
             timers.chase = {{ kind = 'event-subprocess', after = 'PT2H', until = '{until}' }}
             timers.{more} = {{ kind = 'event-subprocess', after = 'PT1H' }}"
        )
    };
    let host = || Engine::default().function("isPaid", || false);
    let mut store = place.open_with(host());
    store.set_time(NINE);
    store.deploy(&source("isPaid()", "old")).unwrap();
    store.deploy(ALARM).unwrap();
    store.apply([Command::start("i").of_workflow("W"), alarm("a", "PT1H")]).unwrap();
    let before = store.instance("i").unwrap().map(|it| (it.instance, it.history));
    drop(store);

    let mut store = open(place, &[]);
    assert_eq!(reach(&mut store, at(4 * HOUR)), None);
    assert_eq!(each(&take(&mut store), "instance"), json!(["a"]));
    let error = store.workflows().unwrap()[1].error.clone().unwrap();
    assert!(
        error.contains("version 1 of `W` does not load") && error.contains("isPaid"),
        "{error}"
    );
    assert_eq!(store.statistics().unwrap().suspended, 1);
    let enter = || Entry::from(Command::enter("i", "x")).with_id("enter");
    for entry in [enter(), Command::start("j").of_workflow("W").into()] {
        assert_eq!(code(&mut store, entry), Some(RejectionCode::Suspended));
    }
    assert_eq!(code(&mut store, Command::start("j")), Some(RejectionCode::NoWorkflow));
    assert_eq!(store.instance("i").unwrap().map(|it| (it.instance, it.history)), before);

    // The sweep is left to the next store, which must bridge the same gap.
    let repaired = events(store.deploy(&source("1 > 2", "new")).map(|it| vec![it]).unwrap());
    assert_eq!(each(&repaired, "due"), json!([at(3 * HOUR)]));
    drop(store);
    let mut store = open(place, &[]);
    store.set_time(at(4 * HOUR));
    let fired = fire_until(&mut store, at(9 * HOUR), "timer");
    assert_eq!(fired, json!(["old", "chase", "tick", "new"]));
    assert_eq!(code(&mut store, enter()), None);
    assert_eq!((store.statistics().unwrap().suspended, counts(&mut store)), (0, [2, 0, 0, 0]));
}

fn one_process_that_no_longer_loads_stops_no_other(place: &Place) {
    drop(open(place, &[&processes(2), REVIEW]));
    place.execute("UPDATE duetime_bundles SET body = replace(body, 'PT2H', 'PT2Q')");
    place.execute("UPDATE duetime_bundles SET body = '?' WHERE id = 3");
    let mut store = place.open();
    let errors = store.workflows().unwrap().into_iter().map(|it| it.error.is_some());
    assert_eq!(errors.collect::<Vec<_>>(), [false, true, true]);
    store.apply([Entry::undeploy("P2")]).unwrap();
    store.deploy(REVIEW).unwrap();
    assert_eq!(store.statistics().unwrap().suspended, 0);
}

fn a_dry_run_counts_what_the_deploy_then_does(place: &Place) {
    let mut store = open(place, &[&billing("A"), &billing("B")]);
    let commands = (0..1_200).flat_map(|number| {
        let (id, workflow) = (number.to_string(), if number % 4 == 0 { "B" } else { "A" });
        let activity = if number % 3 == 0 { "other" } else { "wait" };
        [Command::start(&id).of_workflow(workflow), Command::enter(&id, activity)]
    });
    store.apply(commands).unwrap();
    let source = billing("A").replace("timers.wait", "timers.rest");
    let new = Deployment::new(Loader::new(store.engine()).text(&source)).unwrap();
    let found = store.dry_run(&new).unwrap();
    assert_eq!(
        (found.incompatible, &json!(found.workflows)[0]["incompatible"]),
        (600, &json!(true))
    );
    assert_eq!((store.workflows().unwrap()[0].version, take(&mut store)), (1, json!([])));

    store.apply([new]).unwrap();
    reach(&mut store, NINE);
    assert_eq!(counts(&mut store), [600, 0, 0, 600]);
}
