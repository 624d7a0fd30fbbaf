//! SARIF 2.1.0, which code scanning takes.

use std::path::Path;

use foldhash::HashMap;
use indexmap::IndexMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::baseline::fingerprints;
use super::findings::CheckedFile;

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

pub(crate) fn log(files: &[CheckedFile]) -> Value {
    let (mut rules, mut results) = (IndexMap::new(), Vec::new());
    for file in files {
        let (path, mut seen) = (file.path(), HashMap::<String, usize>::default());
        for found in file.reported() {
            let code = found.diagnostic.code;
            let rule = rules.entry(code.name);
            let index = rule.index();
            rule.or_insert_with(|| {
                json!({
                    "id": code.name,
                    "shortDescription": {"text": code.summary},
                    "defaultConfiguration": {"level": code.severity},
                })
            });
            // GitHub drops a result that has no line.
            let [(line, column), (end_line, end_column)] = found.range.unwrap_or([(1, 1); 2]);
            let mut location = json!({"physicalLocation": {
                "artifactLocation": {"uri": uri(&path)},
                "region": {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column},
            }});
            if let Some(place) = found.passage.place() {
                location["logicalLocations"] = json!([{"fullyQualifiedName": place}]);
            }
            let [_, print, _] = fingerprints(&path, found.passage, found.diagnostic);
            let count = *seen.entry(print.clone()).and_modify(|count| *count += 1).or_insert(1);
            // GitHub tells results apart by this key, and works it out itself only from a text.
            let key = if found.range.is_some() { "duetime/v1" } else { "primaryLocationLineHash" };
            results.push(json!({
                "ruleId": code.name,
                "ruleIndex": index,
                "level": found.level(),
                // `[text](target)` would be a link.
                "message": {"text": found.description().replace("](", "\\](")},
                "locations": [location],
                "partialFingerprints": {key: format!("{print}:{count}")},
            }));
        }
    }
    let rules: Vec<Value> = rules.into_values().collect();
    let driver = json!({"name": "duetime", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let run =
        json!({"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": results});
    json!({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]})
}

fn uri(path: &str) -> String {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let encoded = utf8_percent_encode(path, ESCAPED).to_string();
    match Path::new(path).is_absolute() {
        true if path.starts_with('/') => format!("file://{encoded}"),
        // A drive letter keeps its colon.
        true => format!("file:///{}", encoded.replacen("%3A", ":", 1)),
        false => encoded,
    }
}
