//! Finding the schema, and noticing that it changes.

use std::fs;

use serde_json::json;

use crate::client::{Client, codes, uri};
use crate::common::folder;

const DUE: &str = "[variables]\nDue = 'DateTime'";
const END: &str = "[variables]\nEnd = 'DateTime'";

#[test]
fn a_timer_file_names_its_schema_and_a_watcher_reports_its_change() {
    let folder =
        folder(&[("sales.schema.toml", DUE), ("duetime.toml", "variables.Due = 'String'")]);
    let [file, schema] =
        ["flows/a.timers.toml", "sales.schema.toml"].map(|name| folder.path().join(name));
    fs::create_dir(file.parent().unwrap()).unwrap();
    let watching = json!({"didChangeWatchedFiles": {"dynamicRegistration": true}, "inlayHint": {"refreshSupport": true}});
    let mut client = Client::start(json!({"workspace": watching}));
    client.next(|message| message["method"] == "client/registerCapability");
    let text = "workflow = 'W'\nschema = '../sales.schema.toml'\ntimers.t.at = '$Due'";
    assert_eq!(codes(&client.open(&uri(&file), text)), [""; 0]);

    // With the same size and time, only the notification can tell.
    let modified = schema.metadata().unwrap().modified().unwrap();
    fs::write(&schema, END).unwrap();
    fs::File::options().write(true).open(&schema).unwrap().set_modified(modified).unwrap();
    client.notify(
        "workspace/didChangeWatchedFiles",
        json!({"changes": [{"uri": uri(&schema), "type": 2}]}),
    );
    assert_eq!(codes(&client.diagnostics(&uri(&file))), ["unknown-variable"]);
    client.next(|message| message["method"] == "workspace/inlayHint/refresh");
}

#[test]
fn a_uri_may_be_spelt_as_vs_code_spells_it() {
    let folder =
        folder(&[("duetime.toml", "schema = 'a.toml'"), ("a.toml", DUE), ("my flows/keep", "")]);
    let usual = uri(&folder.path().join("my flows/due.mxexpr"));
    // `file:///C:/…` becomes `file:///c%3A/…`.
    let file = match usual.strip_prefix("file:///").unwrap().split_once(':') {
        Some((drive, rest)) => format!("file:///{}%3A{rest}", drive.to_lowercase()),
        None => usual,
    };
    assert_eq!(codes(&Client::start(json!({})).open(&file, "$End")), ["unknown-variable"]);
}

#[test]
fn the_nearest_project_file_applies_and_changes_are_noticed_unasked() {
    let folder = folder(&[
        ("duetime.toml", "schema = 'a.json'"),
        ("a.json", r#"{"variables": {"Due": "DateTime"}}"#),
        ("x/y/keep", ""),
    ]);
    let file = uri(&folder.path().join("x/y/due.mxexpr"));
    let mut client = Client::start(json!({}));
    assert_eq!(codes(&client.open(&file, "$End")), ["unknown-variable"]);
    assert_eq!(client.ask_at("completion", &file, [0, 1])["items"][0]["label"], "$Due");

    let replace = |name: &str, text: &str| {
        fs::write(folder.path().join("draft"), text).unwrap();
        fs::rename(folder.path().join("draft"), folder.path().join(name)).unwrap();
    };
    replace("x/duetime.toml", "schema = 'b.toml'");
    let found = client.diagnostics(&file);
    assert!(
        found[0]["message"]
            .as_str()
            .unwrap()
            .starts_with("`duetime.toml` cannot be used: line 1: cannot read `b.toml`"),
        "{found:?}"
    );
    replace("x/b.toml", END);
    assert_eq!(codes(&client.diagnostics(&file)), [""; 0]);
    fs::remove_file(folder.path().join("x/duetime.toml")).unwrap();
    assert_eq!(codes(&client.diagnostics(&file)), ["unknown-variable"]);
}

#[test]
fn a_schemas_mistake_shows_in_it_and_where_it_is_named() {
    let broken = "[variabls]\nDue = 'DateTime'";
    let folder = folder(&[("a.schema.toml", broken)]);
    let [file, schema] =
        ["a.timers.toml", "a.schema.toml"].map(|name| uri(&folder.path().join(name)));
    let mut client = Client::start(json!({}));
    assert_eq!(codes(&client.open(&schema, broken)), ["unknown-key"]);
    let found = client.open(&file, "workflow = 'W'\nschema = 'a.schema.toml'");
    assert!(
        found[0]["message"].as_str().unwrap().starts_with("at `a.schema.toml:1:2`"),
        "{found:?}"
    );
}

#[test]
#[cfg(feature = "mendix")]
fn a_mendix_project_gives_its_names_and_its_settings() {
    let app = crate::model::Model::sales().save(crate::model::Format::V2);
    app.write("duetime.toml", "schema = 'App.mpr'\nvariables.Order = 'Sales.Order'");
    let file = uri(&app.folder().join("due.mxexpr"));
    let mut client = Client::start(json!({}));
    assert_eq!(codes(&client.open(&file, "round(2.5) + $Order/Cou")), ["unknown-member"]);
    assert_eq!(client.ask_at("completion", &file, [0, 23])["items"][0]["label"], "Count");
    let hover = client.ask_at("hover", &file, [0, 1]);
    assert!(hover["contents"]["value"].as_str().unwrap().ends_with("= 2"), "{hover}");

    fs::remove_file(app.path()).unwrap();
    assert_eq!(codes(&client.diagnostics(&file)), ["invalid-schema"]);
}
