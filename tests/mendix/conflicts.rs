//! Mendix's conflicts between two versions of a workflow, in `diff` and in a deploy.

use duetime::import::Loader;
use duetime::runtime::{Event, Runtime, State};
use duetime::timer::Workflow;
use duetime::{Engine, Instant};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::agreement::assert_diff_foretells_deploy;
use crate::common::duetime;
use crate::model::*;

const TOMORROW: &str = "addDays([%CurrentDateTime%], 1)";

/// `review` has that id and that name, and `review=check` that id and the name `check`.
fn node(kind: &str, label: &str, mut keys: Value) -> Value {
    let (id, name) = label.split_once('=').unwrap_or((label, label));
    (keys["PersistentId"], keys["Name"]) = (format!("#{id}").into(), name.into());
    element(&format!("Workflows${kind}"), keys)
}

fn flow(activities: &[Value]) -> Value {
    json!({"Flow": {"Activities": activities}})
}

fn task(label: &str) -> Value {
    node("SingleUserTaskActivity", label, json!({}))
}

fn wait(label: &str) -> Value {
    node("WaitForTimerActivity", label, json!({"Delay": TOMORROW}))
}

fn branching(kind: &str, label: &str, outcomes: &[(&str, &[Value])]) -> Value {
    let outcomes = outcomes.iter().map(|(id, activities)| node("Outcome", id, flow(activities)));
    node(kind, label, json!({"Outcomes": Vec::from_iter(outcomes)}))
}

fn split(paths: &[(&str, &[Value])]) -> Value {
    branching("ParallelSplitActivity", "split", paths)
}

fn choice(outcomes: &[(&str, &[Value])]) -> Value {
    branching("SingleUserTaskActivity", "choice", outcomes)
}

/// A task with a boundary event, whose kind is such as `NonInterruptingTimer`.
fn guarded(label: &str, kind: &str, path: &[Value]) -> Value {
    let mut event = node(&format!("{kind}BoundaryEvent"), "event", flow(path));
    event["FirstExecutionTime"] = TOMORROW.into();
    node("SingleUserTaskActivity", label, json!({"BoundaryEvents": [event]}))
}

fn workflow(activities: &[Value]) -> Value {
    let mut workflow = node("Workflow", "Approve", flow(activities));
    workflow["Parameter"] = json!({"Name": "WorkflowContext", "Entity": "Sales.Order"});
    workflow
}

fn with(mut value: Value, key: &str, new: Value) -> Value {
    value[key] = new;
    value
}

fn save(workflow: &Value) -> Saved {
    Model::sales().with(workflow).save(Format::V1)
}

/// Each conflict as `activity kind`, once a deploy has been seen to agree.
fn conflicts(old: &Value, new: &Value) -> Vec<String> {
    fn waiting<'a>(value: &'a Value, names: &mut Vec<&'a str>) {
        let kind = value["$Type"].as_str().unwrap_or_default();
        if kind.ends_with("TaskActivity") || kind.ends_with("WaitForTimerActivity") {
            names.extend(value["Name"].as_str());
        }
        let members = value.as_object().into_iter().flat_map(|members| members.values());
        members.chain(value.as_array().into_iter().flatten()).for_each(|it| waiting(it, names));
    }
    let mut names = Vec::new();
    waiting(old, &mut names);
    let (old, new) = (save(old), save(new));
    let diff = assert_diff_foretells_deploy(&old.path(), &new.path(), &names);
    let places = [&diff["everywhere"]].into_iter().chain(diff["activities"].as_array().unwrap());
    let lines = places.flat_map(|place| {
        let name = place["activity"].as_str().unwrap_or("*");
        let found = place["conflicts"].as_array().unwrap().iter();
        found.map(move |it| format!("{name} {}", it["conflict"].as_str().unwrap()))
    });
    lines.collect()
}

#[track_caller]
fn check(old: &[Value], new: &[Value], want: &[&str]) {
    assert_eq!(conflicts(&workflow(old), &workflow(new)), want);
}

const SIDE: &str = "NonInterruptingTimer";

#[test]
fn harmless_changes_pass() {
    let [a, b, c] = ["a", "b", "c"].map(task);
    let (a, b, c) = (|| a.clone(), || b.clone(), || c.clone());
    check(&[wait("t"), guarded("a", SIDE, &[])], &[wait("t=u"), guarded("a=t", SIDE, &[])], &[]);
    check(&[a(), b()], &[a(), b(), c()], &[]);
    check(&[a(), b()], &[guarded("a", SIDE, &[c()]), b()], &[]);
    check(&[choice(&[("yes", &[])]), b()], &[choice(&[("yes", &[]), ("no", &[c()])]), b()], &[]);
    let end = node("EndWorkflowActivity", "end", json!({}));
    let ending = |path: &[Value]| [choice(&[("yes", &[a()]), ("no", path)]), b()];
    check(&ending(std::slice::from_ref(&end)), &ending(&[c(), end]), &[]);
    check(
        &[split(&[("p", &[a()]), ("q", &[b()])])],
        &[split(&[("q", &[b()]), ("p", &[a(), c()])])],
        &[],
    );
    check(&[a()], &[node("StartWorkflowActivity", "start", json!({})), a()], &[]);
}

#[test]
fn a_replaced_context_or_an_excluded_workflow_halts_every_instance() {
    let old = workflow(&[guarded("a", SIDE, &[])]);
    let other = json!({"Name": "WorkflowContext", "Entity": "Sales.Customer"});
    assert_eq!(
        conflicts(&old, &with(old.clone(), "Parameter", other)),
        ["* context-entity-replaced"]
    );
    assert_eq!(
        conflicts(&old, &with(old.clone(), "Excluded", true.into())),
        ["* workflow-definition-deleted"]
    );

    let (old, none) = (save(&old), Model::sales().save(Format::V2));
    let paths = [old.path(), none.path()].map(|path| path.display().to_string());
    let run = duetime(&["diff", &paths[0], &paths[1], "--deny", "incompatible"], "");
    assert!(run.status == 1 && run.stdout.contains("Workflow Definition Deleted"), "{run:?}");
}

#[test]
fn activities_that_are_removed_introduced_or_moved_conflict() {
    let [a, b, c] = ["a", "b", "c"].map(|name| move || task(name));
    check(&[a(), b(), c()], &[a(), c()], &["b current-activity-removed"]);
    check(&[wait("t")], &[wait("other=t")], &["t current-activity-removed"]);
    check(&[a(), c()], &[a(), b(), c()], &["c activities-introduced"]);
    check(&[a(), b()], &[b(), a()], &["a activities-introduced", "b executed-activities-moved"]);
    let paths = |yes: &[Value], no: &[Value]| [choice(&[("yes", yes), ("no", no)]), c()];
    check(&paths(&[a()], &[]), &paths(&[a()], &[b()]), &["c activities-introduced"]);
    check(&paths(&[a()], &[]), &paths(&[], &[a()]), &["a selected-outcome-replaced"]);
}

#[test]
fn changes_to_a_parallel_split_conflict() {
    let [a, b, c] = ["a", "b", "c"].map(|name| move || task(name));
    let two = || split(&[("p", &[a()]), ("q", &[b()])]);
    let removed = ["a current-parallel-split-removed", "b current-parallel-split-removed"];
    check(&[two(), c()], &[c()], &removed);
    check(
        &[two()],
        &[split(&[("p", &[a(), b()]), ("q", &[])])],
        &["b current-activity-moved-out-of-path"],
    );
    check(
        &[two()],
        &[split(&[("p", &[a()]), ("q", &[])]), b()],
        &["b current-activity-moved-out-of-path"],
    );
    check(&[a()], &[two()], &["a parallel-split-introduced"]);
    let three = split(&[("p", &[a()]), ("q", &[b()]), ("r", &[c()])]);
    let three = std::slice::from_ref(&three);
    check(&[two()], three, &["a parallel-path-introduced", "b parallel-path-introduced"]);
    check(three, &[two()], &["c concurrent-path-removed"]);
}

#[test]
fn changes_to_an_event_conflict_with_its_running_path() {
    let on = |kind| [guarded("a", kind, &[task("b")])];
    check(&on(SIDE), &[task("a")], &["b concurrent-path-removed"]);
    check(&on(SIDE), &on("InterruptingTimer"), &["b concurrent-path-removed"]);
    check(&on("InterruptingTimer"), &on(SIDE), &["b current-activity-removed"]);
    check(&on(SIDE), &on("NonInterruptingNotification"), &["b current-activity-moved-out-of-path"]);

    let time = json!({"FirstExecutionTime": TOMORROW});
    let start = node("NonInterruptingTimerEventSubProcessStartActivity", "start", time);
    let sub_process = json!([node("EventSubProcess", "sub", flow(&[start, task("b")]))]);
    let plain = workflow(&[task("a")]);
    let with_one = with(plain.clone(), "EventSubProcesses", sub_process);
    assert_eq!(conflicts(&with_one, &plain), ["b concurrent-path-removed"]);
    assert_eq!(conflicts(&plain, &with_one), [""; 0]);
}

/// An instance of the first of some versions, which are deployed an hour apart.
struct Live {
    runtime: Runtime,
    now: Instant,
}

impl Live {
    fn at(activity: &str, first: &Value) -> Self {
        let mut live = Self { runtime: Runtime::new(), now: Instant(0) };
        live.deploy(first);
        live.send(json!({"do": "start"})).unwrap();
        live.send(json!({"do": "enter", "activity": activity})).unwrap();
        live
    }

    fn deploy(&mut self, workflow: &Value) -> State {
        let document = Loader::new(&Engine::default()).path(&save(workflow).path()).unwrap();
        let workflow: Workflow = document.into_workflows().unwrap().remove(0);
        self.now = Instant(self.now.0 + 3_600_000);
        self.runtime.deploy(workflow, self.now, &mut |_: &Event<'_>| {});
        self.runtime.instance("i").map_or(State::Running, |it| it.state())
    }

    fn send(&mut self, mut command: Value) -> Result<State, String> {
        command["instance"] = "i".into();
        let command = command.to_string().parse().unwrap();
        self.runtime
            .apply(&command, self.now, &mut |_: &Event<'_>| {})
            .map_err(|why| why.to_string())?;
        Ok(self.runtime.instance("i").unwrap().state())
    }

    /// What fires, as the hour since the first deploy and the activity.
    fn firings(&mut self) -> Vec<String> {
        let mut fired = Vec::new();
        while let Some(due) = self.runtime.next_deadline() {
            self.runtime.advance(due, &mut |event: &Event<'_>| {
                fired.push(format!("{} {}", due.0 / 3_600_000 - 1, event.activity.unwrap()));
            });
        }
        fired
    }
}

#[test]
fn a_renamed_activity_keeps_its_timers() {
    for (old, new) in
        [(wait("a"), wait("a=z")), (guarded("a", SIDE, &[]), guarded("a=z", SIDE, &[]))]
    {
        let mut live = Live::at("a", &workflow(&[old]));
        assert_eq!(live.deploy(&workflow(&[new])), State::Running);
        assert_eq!(live.firings(), ["24 z"]);
    }
}

#[test]
fn a_revert_frees_the_instance_with_its_old_times_and_another_deploy_does_not() {
    let first = workflow(&[task("a"), guarded("b", SIDE, &[])]);
    let breaking = [
        workflow(&[task("a")]),
        workflow(&[task("a"), guarded("other=b", SIDE, &[])]),
        workflow(&[task("a"), task("c"), guarded("b", SIDE, &[])]),
        with(first.clone(), "Excluded", true.into()),
        with(first.clone(), "Parameter", json!({"Entity": "Sales.Customer"})),
    ];
    for second in breaking {
        let mut live = Live::at("b", &first);
        let states = [&second, &second, &first].map(|version| live.deploy(version));
        assert_eq!(states, [State::Incompatible, State::Incompatible, State::Running]);
        assert_eq!(live.firings(), ["24 b"], "{second}");
    }
}

#[test]
fn only_the_remedies_of_a_conflict_are_taken() {
    let [a, b, c] = ["a", "b", "c"].map(|name| move || task(name));
    let taken = |old: &[Value], new: Value| {
        let commands = [
            json!({"do": "resume"}),
            json!({"do": "jump", "from": "b", "to": "a"}),
            json!({"do": "restart"}),
        ];
        commands.map(|command| {
            let mut live = Live::at("b", &workflow(old));
            assert_eq!(live.deploy(&new), State::Incompatible);
            live.send(command).inspect(|state| assert_eq!(*state, State::Running)).is_ok()
        })
    };
    let two = [split(&[("p", &[a()]), ("q", &[b()])])];
    assert_eq!(taken(&[b()], with(workflow(&[b()]), "Excluded", true.into())), [false; 3]);
    assert_eq!(taken(&[a(), b()], workflow(&[a()])), [false, true, true]);
    assert_eq!(taken(&[b()], workflow(&two)), [false, false, true]);
    assert_eq!(
        taken(&two, workflow(&[split(&[("p", &[a()]), ("q", &[b()]), ("r", &[c()])])])),
        [true, false, true]
    );
    assert_eq!(taken(&[b()], workflow(&[a(), b()])), [true; 3]);

    let mut live = Live::at("b", &workflow(&[split(&[("p", &[a()]), ("q", &[wait("b")])])]));
    live.deploy(&workflow(&[split(&[("p", &[a()])])]));
    assert_eq!(live.send(json!({"do": "resume"})), Ok(State::Running));
    assert!(live.send(json!({"do": "leave", "activity": "b"})).is_err());
}

/// A random tree of the `labels`, which it uses up.
fn tree(labels: &mut Vec<String>, depth: u8, rng: &mut Rng) -> Vec<Value> {
    let mut activities = Vec::new();
    while (depth == 0 || rng.bool())
        && let Some(label) = labels.pop()
    {
        let (id, shape) = (&label[..1], label.as_bytes()[0] % 5);
        let mut inner = || tree(labels, depth + 1, rng);
        activities.push(match shape {
            0 | 1 => {
                let kind = ["ParallelSplitActivity", "SingleUserTaskActivity"][usize::from(shape)];
                branching(
                    kind,
                    &label,
                    &[(&format!("{id}1"), &inner()), (&format!("{id}2"), &inner())],
                )
            }
            2 => {
                let path = inner();
                let mut task = guarded(&label, [SIDE, "InterruptingTimer"][rng.usize(..2)], &path);
                task["BoundaryEvents"][0]["PersistentId"] = format!("#{id}0").into();
                task
            }
            3 => wait(&label),
            _ => task(&label),
        });
    }
    activities
}

#[test]
fn diff_foretells_a_deploy_and_names_never_matter() {
    let version = |seed, names: &str| {
        let mut rng = Rng::with_seed(seed);
        let labels = "abcdefg".chars().zip(names.chars()).map(|(id, name)| format!("{id}={name}"));
        let mut labels: Vec<_> = labels.filter(|_| rng.u8(..6) > 0).collect();
        workflow(&tree(&mut labels, 0, &mut rng))
    };
    let mut kinds = std::collections::BTreeSet::new();
    for seed in 0..24 {
        let old = version(seed, "abcdefg");
        assert_eq!(conflicts(&old, &version(seed, "gabcdef")), [""; 0]);
        let found = conflicts(&old, &version(seed + 1, "abcdefg"));
        assert_eq!(conflicts(&old, &version(seed + 1, "cdefgab")), found);
        kinds.extend(found.iter().map(|line| line[2..].to_owned()));
    }
    assert!(kinds.len() >= 6, "{kinds:?}");
}

#[test]
#[cfg(feature = "sqlite")]
fn a_store_halts_the_instances_of_a_deleted_workflow_until_it_is_back() {
    use duetime::runtime::Command;
    use duetime::store::{Deployment, Store};

    let folder = crate::common::folder(&[]);
    let open = || Store::sqlite(folder.path().join("store.db"), Engine::default()).unwrap();
    let project = |workflows: &[&Value]| {
        let saved =
            workflows.iter().fold(Model::sales(), |model, it| model.with(it)).save(Format::V2);
        Deployment::new(Loader::new(&Engine::default()).path(&saved.path()).unwrap()).unwrap()
    };
    let state = |store: &mut Store| {
        store.apply([Command::enter("i", "a")]).unwrap();
        json!(store.instance("i").unwrap())["state"].take()
    };
    let approve = workflow(&[task("a")]);
    let other =
        with(with(approve.clone(), "Name", "Other".into()), "PersistentId", "#other".into());
    let mut store = open();
    store.apply([project(&[&approve, &other])]).unwrap();
    let start = json!({"do": "start", "instance": "i", "workflow": "Sales.Approve"});
    store.apply([start.to_string().parse::<Command>().unwrap()]).unwrap();

    let renamed = with(approve.clone(), "Name", "Accept".into());
    assert_eq!(store.dry_run(&project(&[&renamed, &other])).unwrap().incompatible, 0);
    assert_eq!(store.dry_run(&project(&[&other])).unwrap().incompatible, 1);
    store.apply([project(&[&other])]).unwrap();
    drop(store);
    let store = &mut open();
    assert_eq!(state(store), "incompatible");
    store.apply([project(&[&approve, &other])]).unwrap();
    assert_eq!(state(store), "running");
}
