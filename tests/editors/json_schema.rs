#[test]
fn the_committed_json_schema_is_current() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/editors/timers.schema.json");
    let current = duetime::import::timer_file_schema();
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(path, format!("{current:#}\n")).unwrap();
    }
    let committed: serde_json::Value =
        serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    assert!(committed == current, "run `UPDATE_DOCS=1 cargo test --test editors json_schema`");
}
