//! The law that `diff` says beforehand what a deploy then does.

use std::collections::BTreeSet;
use std::path::Path;

use duetime::import::Loader;
use duetime::runtime::{Command, Event, Runtime, State};
use duetime::{Engine, Instant};
use serde_json::{Value, json};

use crate::common::duetime;

/// Deploys `new` under an instance at each of the `activities` of `old`. Gives the diff.
pub fn assert_diff_foretells_deploy(old: &Path, new: &Path, activities: &[&str]) -> Value {
    let run = duetime(&["diff", "--json", old.to_str().unwrap(), new.to_str().unwrap()], "");
    assert_eq!(run.status, 0, "{run:?}");
    let diff = run.json()[0]["workflows"][0].take();
    let load = |path| {
        Loader::new(&Engine::default()).path(path).unwrap().into_workflows().unwrap().remove(0)
    };
    let (old, new, now) = (load(old), load(new), Instant(0));
    for &activity in activities {
        let mut runtime = Runtime::new();
        runtime.deploy(old.clone(), now, &mut |_: &Event<'_>| {});
        for command in [Command::start("i"), Command::enter("i", activity)] {
            runtime.apply(&command, now, &mut |_: &Event<'_>| {}).unwrap();
        }
        let mut done = BTreeSet::new();
        runtime.deploy(new.clone(), now, &mut |event: &Event<'_>| {
            let event = json!(event);
            let what = if event["event"] == "incompatible" { "reason" } else { "timer" };
            done.insert(format!("{} {}", event["event"].as_str().unwrap(), event[what]));
        });

        let places = diff["activities"].as_array().unwrap().iter();
        let mut foretold = BTreeSet::new();
        for place in places.filter(|it| it["activity"] == activity).chain([&diff["everywhere"]]) {
            let list = |key: &str| place[key].as_array().unwrap().iter();
            foretold.extend(list("conflicts").map(|it| format!("incompatible {}", it["reason"])));
            foretold.extend(list("armed").map(|timer| format!("scheduled {timer}")));
            foretold.extend(list("cancelled").map(|timer| format!("cancelled {timer}")));
        }
        assert_eq!(done, foretold, "at {activity}: {diff:#}");
        let is_halted = runtime.instance("i").unwrap().state() == State::Incompatible;
        assert_eq!(is_halted, foretold.iter().any(|it| it.starts_with("incompatible")));
        assert!(!is_halted || diff["incompatible"] == true);
    }
    diff
}
