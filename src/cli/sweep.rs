//! The table of `duetime eval --sweep`.

use std::io::Write;

use serde::Serialize;

use super::output::{Out, Outcome};
use crate::expr::eval::{Finding, Surprise};
use crate::{Value, Zone};

/// A surprise that comes more often than monthly is shown this many times, and then counted.
const SHOWN_OF_FREQUENT: usize = 3;
const FREQUENT: usize = 12;

pub(super) fn show(
    findings: &[Finding],
    year: i32,
    zone: Zone,
    json: bool,
    out: &mut Out,
) -> Outcome {
    if json {
        return findings.iter().try_for_each(|finding| json_line(finding, out));
    }
    if findings.is_empty() {
        return Ok(writeln!(out, "No surprises in {year} in {zone}.")?);
    }
    let mut by_surprise = std::collections::BTreeMap::<Surprise, Vec<&Finding>>::new();
    for finding in findings {
        by_surprise.entry(finding.surprise).or_default().push(finding);
    }
    let mut rows = Vec::new();
    for (surprise, all) in by_surprise {
        let shown = if all.len() > FREQUENT { SHOWN_OF_FREQUENT } else { all.len() };
        rows.extend(all[..shown].iter().map(|finding| row(finding, zone)));
        if shown < all.len() {
            rows.push(vec![surprise.to_string(), format!("and {} more", all.len() - shown)]);
        }
    }
    out.table(&["surprise", "when now is", "until", "first result"], &rows)
}

fn row(finding: &Finding, zone: Zone) -> Vec<String> {
    let result = match &finding.outcome {
        Ok(Value::DateTime(instant)) => zone.show(*instant),
        Ok(value) => value.to_string(),
        Err(error) => error.to_string(),
    };
    vec![finding.surprise.to_string(), zone.show(finding.from), zone.show(finding.to), result]
}

fn json_line(finding: &Finding, out: &mut Out) -> Outcome {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        finding: &'a Finding,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<&'a Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    }
    let outcome = finding.outcome.as_ref();
    out.json(&Line {
        finding,
        result: outcome.ok(),
        message: outcome.err().map(ToString::to_string),
    })
}
