//! The table of `duetime eval --sweep`.

use std::io::Write;

use serde::Serialize;

use super::output::{Out, Outcome};
use crate::expr::eval::{Anomaly, Occurrence};
use crate::{Value, Zone};

/// An anomaly that comes more often than monthly is shown this many times, and then counted.
const SHOWN_OF_FREQUENT: usize = 3;
const FREQUENT: usize = 12;

pub(super) fn show(
    occurrences: &[Occurrence],
    year: i32,
    zone: Zone,
    json: bool,
    out: &mut Out,
) -> Outcome {
    if json {
        return occurrences.iter().try_for_each(|occurrence| json_line(occurrence, out));
    }
    if occurrences.is_empty() {
        return Ok(writeln!(out, "No surprises in {year} in {zone}.")?);
    }
    let mut by_anomaly = std::collections::BTreeMap::<Anomaly, Vec<&Occurrence>>::new();
    for occurrence in occurrences {
        by_anomaly.entry(occurrence.anomaly).or_default().push(occurrence);
    }
    let mut rows = Vec::new();
    for (anomaly, all) in by_anomaly {
        let shown = if all.len() > FREQUENT { SHOWN_OF_FREQUENT } else { all.len() };
        rows.extend(all[..shown].iter().map(|occurrence| row(occurrence, zone)));
        if shown < all.len() {
            rows.push(vec![anomaly.to_string(), format!("and {} more", all.len() - shown)]);
        }
    }
    out.table(&["surprise", "when now is", "until", "first result"], &rows)
}

fn row(occurrence: &Occurrence, zone: Zone) -> Vec<String> {
    let result = match &occurrence.outcome {
        Ok(Value::DateTime(instant)) => zone.show(*instant),
        Ok(value) => value.to_string(),
        Err(error) => error.to_string(),
    };
    vec![
        occurrence.anomaly.to_string(),
        zone.show(occurrence.from),
        zone.show(occurrence.to),
        result,
    ]
}

fn json_line(occurrence: &Occurrence, out: &mut Out) -> Outcome {
    #[derive(Serialize)]
    struct Line<'a> {
        #[serde(flatten)]
        occurrence: &'a Occurrence,
        #[serde(skip_serializing_if = "Option::is_none")]
        result: Option<&'a Value>,
        #[serde(skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    }
    let outcome = occurrence.outcome.as_ref();
    out.json(&Line {
        occurrence,
        result: outcome.ok(),
        message: outcome.err().map(ToString::to_string),
    })
}
