//! The totals and the firing delay, in Prometheus's text format.

use std::fmt::{self, Display};

use crate::api::store::Meter;
use crate::store::Statistics;

pub(super) struct Metrics(pub Statistics, pub Meter);

impl Display for Metrics {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(store, meter) = self;
        head(out, "instances", "gauge", "Workflow instances in the store.")?;
        for (state, count) in store.instances {
            writeln!(out, r#"duetime_instances{{state="{state}"}} {count}"#)?;
        }
        head(out, "workflow_version", "gauge", "The latest version of each workflow.")?;
        for (name, number) in &store.versions {
            let name = label(name);
            writeln!(out, r#"duetime_workflow_version{{workflow="{name}"}} {number}"#)?;
        }
        let (oldest, behind) = (store.oldest_event.as_secs_f64(), store.behind.as_secs_f64());
        let singles: [(&str, &dyn Display, &str); 9] = [
            ("unacknowledged_events", &store.events, "Events that wait to be acknowledged."),
            ("oldest_event_age_seconds", &oldest, "How long the oldest of them has waited."),
            ("dead_events", &store.dead_events, "Events that are set aside until a release."),
            ("suspended_workflows", &store.suspended, "Workflows whose version does not load."),
            ("overdue_seconds", &behind, "How long the timer that should fire next is overdue."),
            ("migrating", &u8::from(store.is_migrating), "1 while a deploy's sweep is going on."),
            ("commands_total", &meter.commands, "Commands that this server has answered."),
            ("claimed_events_total", &meter.claimed, "Events that this server has handed out."),
            ("store_failures_total", &meter.failures, "Transactions of this server that failed."),
        ];
        for (name, value, help) in singles {
            head(out, name, if name.ends_with("_total") { "counter" } else { "gauge" }, help)?;
            writeln!(out, "duetime_{name} {value}")?;
        }

        let name = "firing_delay_seconds";
        head(
            out,
            name,
            "histogram",
            "From a stored timer's due time until its firing is durable.",
        )?;
        let seconds = |millis: i64| millis as f64 / 1e3;
        let ends =
            Meter::BUCKETS.iter().map(|&end| seconds(end).to_string()).chain(["+Inf".to_owned()]);
        let mut count = 0;
        for (end, inside) in ends.zip(meter.delays) {
            count += inside;
            writeln!(out, r#"duetime_{name}_bucket{{le="{end}"}} {count}"#)?;
        }
        writeln!(out, "duetime_{name}_sum {}", seconds(meter.delay_millis))?;
        writeln!(out, "duetime_{name}_count {count}")
    }
}

fn head(out: &mut fmt::Formatter<'_>, name: &str, kind: &str, help: &str) -> fmt::Result {
    writeln!(out, "# HELP duetime_{name} {help}\n# TYPE duetime_{name} {kind}")
}

/// The format has an escape for a line feed alone. Other control characters are spelled out.
fn label(name: &str) -> String {
    let escape = |char: char| match char {
        '\\' | '"' | '\n' => char.escape_default().to_string(),
        _ if char.is_control() || matches!(char, '\u{2028}' | '\u{2029}') => {
            format!("\\{}", char.escape_unicode())
        }
        _ => char.to_string(),
    };
    name.chars().map(escape).collect()
}
