//! The manual's table of limits is the code's.

use duetime::Limits;

const HEADER: &str = "| Name | Default | Counts |\n|---|---|---|\n";

fn readable(name: &str, value: u64) -> String {
    let units = [("MiB", 1 << 20), ("KiB", 1 << 10)];
    match units.iter().find(|(_, size)| name.ends_with("_bytes") && value.is_multiple_of(*size)) {
        Some((unit, size)) => format!("{} {unit}", value / size),
        None if value >= 1_000 => format!("{},{:03}", readable("", value / 1_000), value % 1_000),
        None => value.to_string(),
    }
}

#[test]
fn the_table_is_up_to_date() {
    let row =
        |(name, value, counts)| format!("| `{name}` | {} | {counts} |\n", readable(name, value));
    let rows: String = Limits::DEFAULT.list().into_iter().map(row).collect();
    let page = std::fs::read_to_string("docs/limits.md").unwrap();
    let table = format!("{HEADER}{rows}\n");
    assert!(page.contains(&table), "docs/limits.md needs this table:\n\n{table}");
}
