//! The command reads a project file as the editors do.

use crate::common::{duetime_in, folder};

const SCHEMA: &str =
    "[variables]\nOrder = 'Order'\n[entities.Order]\nDue = 'DateTime'\nLimit = 'DateTime'";
const TIMERS: &str = "workflow = 'W'\ntimers.t = { kind = 'event-subprocess', after = 'P1D', until = '$Order/Due < $Order/Limit' }";

#[test]
fn the_nearest_project_file_gives_the_schema_unless_an_option_does() {
    let folder = folder(&[
        ("duetime.toml", "schema = 'model/sales.schema.toml'"),
        ("model/sales.schema.toml", SCHEMA),
        ("other.toml", "variables.Order = 'Unknown'"),
        ("flows/late.mxexpr", "$Order/Dew"),
        ("flows/w.timers.toml", TIMERS),
    ]);
    let run = |args: &[&str]| duetime_in(&folder.path().join("flows"), args, "");
    let found = run(&["check", "..", "--json"]).json();
    assert_eq!(found.iter().map(|found| &found["code"]).collect::<Vec<_>>(), ["unknown-member"]);
    assert_eq!(run(&["compile", "w.timers.toml"]).status, 0);
    assert_eq!(run(&["check", "late.mxexpr", "--schema", "../other.toml"]).status, 0);
}

#[test]
fn a_broken_project_file_is_an_error() {
    let folder = folder(&[("duetime.toml", "schema = 'gone.toml'"), ("a.mxexpr", "1")]);
    let run = duetime_in(folder.path(), &["check", "a.mxexpr"], "");
    assert!(run.status == 1 && run.stdout.contains("`duetime.toml` cannot be used"), "{run:?}");
}
