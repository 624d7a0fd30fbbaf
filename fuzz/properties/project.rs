//! Any units as a Mendix project, one a line. A line of JSON is encoded first, since few changes to
//! BSON leave its lengths right. Bytes that are no text are one unit as they stand.

use duetime::Limits;
use duetime::import::mendix::{Marketplace, Project};
use duetime::import::{Loader, read_schema};
use serde_json::json;

use super::sound;
use super::units::encode;
use super::world::TRUSTING;

pub fn check(bytes: &[u8]) {
    let mut units = vec![encode(&json!({"$Type": "Projects$ModuleImpl", "Name": "Sales"}))];
    match str::from_utf8(bytes) {
        Ok(text) => units.extend(text.lines().map(|line| {
            serde_json::from_str(line).map_or_else(|_| line.into(), |unit| encode(&unit))
        })),
        Err(_) => units.push(bytes.to_vec()),
    }
    let project = Project::of_units(units, &Limits::DEFAULT).unwrap();
    let found = project.check(&TRUSTING, Marketplace::Check).flat_map(|checked| checked.findings);
    for finding in found.chain(project.damage().iter().cloned()) {
        assert!(!finding.diagnostics.is_empty(), "{finding:?}");
        finding.diagnostics.iter().for_each(|it| sound::diagnostic(it, &finding.expression));
    }

    // Whatever is wrong with a project, it is never the text that duetime wrote of it.
    let outline = project.outline().unwrap();
    let document = Loader::new(&TRUSTING).text(&outline);
    for found in document.diagnostics.iter().chain(&read_schema(&outline).1) {
        sound::diagnostic(found, &outline);
        let codes =
            ["invalid-toml", "unknown-key", "invalid-value", "invalid-cron", "invalid-schema"];
        assert!(!codes.contains(&found.code.name), "{found:?} in {outline}");
    }
}
