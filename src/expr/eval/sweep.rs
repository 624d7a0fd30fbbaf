//! Moves `now` through a year, and finds where an expression meets an anomaly.

use std::cmp::Ordering;

use serde::Serialize;

use super::expression::Expression;
use crate::base::limits::Budget;
use crate::base::time::{Date, Instant, MINUTE, Reading, Wall, Zone};
use crate::expr::context::Context;
use crate::expr::nodes::{Anomaly, AnyNode, EvalError, codes};
use crate::expr::value::Value;

/// Every offset in use today is a multiple of this, so no clock change falls between two steps.
const STEP: i64 = 15 * MINUTE;

/// A stretch of the year throughout which an expression has one anomaly.
#[derive(Clone, Debug, Serialize)]
pub struct Occurrence {
    /// What happens.
    #[serde(rename = "surprise")]
    pub anomaly: Anomaly,
    /// The first `now` at which it does.
    pub from: Instant,
    /// The last `now` at which it does.
    pub to: Instant,
    /// The outcome at `from`.
    #[serde(skip)]
    pub outcome: Result<Value, EvalError>,
}

impl Expression {
    /// Evaluates at each quarter of an hour of a year in `zone`, and lists the anomalies in order
    /// of time.
    ///
    /// # Errors
    /// Fails if the context does not fit the expression, or if the year's evaluations together pass
    /// the limit on work. A year outside 1 to 9999 has no occurrences.
    #[doc(hidden)]
    pub fn sweep(
        &self,
        context: &impl Context,
        year: i32,
        zone: &Zone,
    ) -> Result<Vec<Occurrence>, EvalError> {
        let context = self.bind(context, zone)?;
        let start_of = |year: i32| {
            Date::from_ymd_opt(year, 1, 1).map(|date| zone.reading(Wall::new(date, 0)).earlier().0)
        };
        let (Some(start), Some(end)) = (start_of(year), start_of(year.saturating_add(1))) else {
            return Ok(Vec::new());
        };
        let budget = Budget::new(self.limits());
        let mut occurrences: Vec<Occurrence> = Vec::new();
        // Where in `occurrences` the latest of each anomaly is.
        let mut latest = std::collections::BTreeMap::new();
        for now in
            (start..end).step_by(STEP as usize).filter_map(|millis| Instant(millis).in_range())
        {
            let mut steps = self.source().len() as u64;
            let noted = self.run(&context, now, *zone, |node: &AnyNode, frame| {
                let value = node.value(frame);
                steps += frame.steps_spent();
                Ok((value?, frame.anomaly.get()))
            });
            if budget.spend(steps).is_err() {
                let message = "this takes more work than a sweep of a whole year may do";
                let help = "sweep a part of the expression, or raise the limit on work";
                return Err(EvalError::new(&codes::BAD_VALUE, message, help)
                    .in_source(&self.source().into()));
            }
            let anomalies = match &noted {
                Ok((Value::DateTime(due), noted)) => [
                    noted.or_else(|| clock_change(now, *due, *zone)),
                    (*due < now).then_some(Anomaly::InThePast),
                ],
                Ok((_, noted)) => [*noted, None],
                Err(_) => [Some(Anomaly::Failure), None],
            };
            for anomaly in anomalies.into_iter().flatten() {
                match latest.get(&anomaly).and_then(|&index: &usize| occurrences.get_mut(index)) {
                    Some(occurrence) if occurrence.to.0 + STEP == now.0 => occurrence.to = now,
                    _ => {
                        latest.insert(anomaly, occurrences.len());
                        occurrences.push(Occurrence {
                            anomaly,
                            from: now,
                            to: now,
                            outcome: noted.clone().map(|(value, _)| value),
                        });
                    }
                }
            }
        }
        Ok(occurrences)
    }
}

fn clock_change(now: Instant, due: Instant, zone: Zone) -> Option<Anomaly> {
    if matches!(zone.reading(zone.wall(due)), Reading::Twice(..)) && due != now {
        return Some(Anomaly::RepeatedHour);
    }
    match zone.offset(now.max(due)).cmp(&zone.offset(now.min(due))) {
        Ordering::Greater => Some(Anomaly::ShortDay),
        Ordering::Less => Some(Anomaly::LongDay),
        Ordering::Equal => None,
    }
}
