//! Results from Mendix's documentation, from a JDK and from the IANA database.

use serde_json::Value;

use crate::common::{batch, vectors};

fn answers_match(file: &str) {
    let cases = vectors(file);
    for (case, got) in cases.iter().zip(batch("eval", &cases)) {
        let decimal = |value: &Value| value.as_str().unwrap().parse::<duetime::Decimal>().unwrap();
        let want = &case["want"];
        match want["type"].as_str() {
            None => assert_eq!(got["error"], case["error"], "{case}\n{got}"),
            Some("Decimal") if got["type"] == "Decimal" => {
                assert_eq!(decimal(&got["value"]), decimal(&want["value"]), "{case}")
            }
            Some(_) => assert_eq!(
                (&got["type"], &got["value"]),
                (&want["type"], &want["value"]),
                "{case}\n{got}"
            ),
        }
    }
}

#[test]
fn documented() {
    answers_match("documented.jsonl");
}

#[test]
fn recorded_from_a_jdk() {
    answers_match("jdk.jsonl");
}

#[test]
fn recent_zone_rules() {
    answers_match("zone-rules.jsonl");
}

#[test]
fn in_other_locales() {
    answers_match("locales.jsonl");
    answers_match("locale-corners.jsonl");
}
