//! `duetime.toml`, the options that win over it, and the bundle that holds both.

use duetime::import::{Bundle, Loader};
use duetime::{Engine, Rounding, Settings};
use serde_json::json;

#[cfg(feature = "cli")]
use crate::common::duetime_in;
use crate::common::folder;

#[test]
#[cfg(feature = "cli")]
fn levels_hold_in_every_command_and_an_option_wins() {
    /// It draws `suspicious-cron`.
    const DOUBTFUL: &str = "workflow = 'W'\ntimers.t = { kind = 'start', cycle = '*/90 * * * *' }";
    let tests = "[[test]]\nfile = 'w.timers.toml'\nexpr = '1'\nwant = 1";
    let home = folder(&[
        ("duetime.toml", "deny = 'warnings'"),
        ("a/b/w.timers.toml", DOUBTFUL),
        ("a/b/w.tests.toml", tests),
    ]);
    let file = "a/b/w.timers.toml";
    let commands: [&[&str]; 6] = [
        &["check", file],
        &["compile", file],
        &["simulate", file, "-"],
        &["diff", file, file],
        &["test", "a/b/w.tests.toml"],
        &["next", "*/90 * * * *"],
    ];
    for command in commands {
        assert_eq!(duetime_in(home.path(), command, "").status, 1, "{command:?}");
        let allowed = duetime_in(home.path(), &[command, &["--allow", "warnings"]].concat(), "");
        assert_eq!((allowed.status, &*allowed.stderr), (0, ""), "{command:?}");
    }
}

#[test]
#[cfg(feature = "cli")]
fn an_option_wins_over_a_batch_line_and_the_line_over_the_project() {
    let home =
        folder(&[("duetime.toml", "schema.rounding = 'half-even'"), ("c.json", r#"{"a": 1}"#)]);
    let answer = |line: serde_json::Value, options: &[&str]| {
        let args = [&["eval", "--batch"], options].concat();
        duetime_in(home.path(), &args, &line.to_string()).json()[0]["value"].clone()
    };
    let own = json!({"expr": "round(2.5)", "schema": {"rounding": "half-up"}});
    assert_eq!(answer(json!({"expr": "round(2.5)"}), &[]), 2);
    assert_eq!(answer(own.clone(), &[]), 3);
    assert_eq!(answer(own, &["--rounding", "half-even"]), 2);
    let day = json!({"expr": "dateTime(2027)", "zone": "Asia/Tokyo"});
    assert_eq!(answer(day, &["--zone", "UTC"]), "2027-01-01T00:00:00.000Z");
    let sum = json!({"expr": "$a + $b", "schema": {"modules": []}, "context": {"a": 5, "b": 20}});
    assert_eq!(answer(sum, &["--context", "c.json"]), 21);
}

#[test]
fn a_bundle_loads_the_same_with_another_engine_and_no_files() {
    let file = "workflow = 'W'\ntimers.t.at = 'addDays($Due, round(2.5))'";
    let home = folder(&[
        ("duetime.toml", "schema = 'types/s.toml'"),
        ("types/s.toml", "variables.Due = 'DateTime'"),
        ("flows/w.timers.toml", &file.replace("$Due", "$Dux")),
        ("flows/v.timers.toml", file),
    ]);
    let settings = Settings { rounding: Rounding::HalfEven, ..Settings::default() };
    let engine = Engine::default().with_settings(settings);
    let load = |name| Loader::new(&engine).path(&home.path().join("flows").join(name)).unwrap();
    let documents = ["w.timers.toml", "v.timers.toml"].map(load);
    drop(home);
    assert_eq!(documents.each_ref().map(|it| it.diagnostics.len()), [1, 0]);
    for first in documents {
        let stored: Bundle = serde_json::from_value(json!(first.bundle)).unwrap();
        assert_eq!(stored, first.bundle);
        assert_eq!(stored.load(&Engine::default()).diagnostics, first.diagnostics);
    }
}

#[test]
#[cfg(feature = "cli")]
fn project_files_with_the_same_text_keep_their_own_schemas() {
    let (project, file) = ("schema = 's.toml'", "workflow = 'W'\ntimers.t.at = '$Due'");
    let home = folder(&[
        ("a/duetime.toml", project),
        ("a/s.toml", "variables.Due = 'DateTime'"),
        ("a/v.timers.toml", file),
        ("a/w.timers.toml", file),
        ("b/duetime.toml", project),
        ("b/s.toml", "variables.Due = 'Boolean'"),
        ("b/w.timers.toml", file),
    ]);
    let found = duetime_in(home.path(), &["check", ".", "--json"], "").json();
    let [error] = &found[..] else { panic!("{found:?}") };
    assert_eq!(error["file"].as_str().unwrap().replace('\\', "/"), "./b/w.timers.toml");
}
