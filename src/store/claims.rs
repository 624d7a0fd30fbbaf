//! Serves a round's claims from the queue.

use super::allowance::{Allowance, MOST_BYTES, is_cut};
use super::backend::{EventRow, Select};
use super::catalogue::Catalogue;
use super::delivery::{Claim, Delivery};
use super::error::Result;
use super::history::{History, NEVER_STALE};
use super::queue::EventQueue;
use super::stored::Stored;
use crate::runtime::OwnedEvent;

/// Instances that a claim reads at once for their contexts, unless they are large.
const CONTEXTS_AT_ONCE: usize = 128;

/// The events of each claim. A bounded round stops once it has given out enough.
pub(super) fn serve(
    claims: &[&Claim],
    most_each: usize,
    queue: &mut EventQueue<'_>,
    catalogue: &Catalogue,
    is_bounded: bool,
) -> Result<Vec<Vec<Delivery>>> {
    // Of many claims that wait for the same workflows, one finds out that nothing is left.
    let mut open: Vec<&str> = catalogue.names().take_while(|_| !claims.is_empty()).collect();
    let (step, mut answers, mut bytes) = (Allowance::start(is_bounded), Vec::new(), 0);
    for claim in claims {
        let wanted = claim.workflows.as_ref().map(|names| names.iter().map(String::as_str));
        let wanted: Option<foldhash::HashSet<&str>> = wanted.map(Iterator::collect);
        let wants = |name: &&str| wanted.as_ref().is_none_or(|wanted| wanted.contains(name));
        let workflows: Vec<&str> = open.iter().copied().filter(wants).collect();
        let most = claim.max.min(most_each);
        let mut rows = queue.available(&workflows, most)?;
        if rows.len() < most && !is_cut(&rows) && !claim.context || rows.is_empty() {
            open.retain(|name| !wants(name));
        }
        let mut events = match claim.context {
            true => with_contexts(&rows, queue, catalogue, step)?,
            false => rows.iter().map(|row| queue.delivery(row)).collect(),
        };
        rows.truncate(events.len());
        queue.lease(&mut rows, claim.lease)?;
        for (event, row) in events.iter_mut().zip(&rows) {
            (event.attempt, event.leased_until) = (row.attempt, row.until);
            bytes += event.event.size();
        }
        answers.push(events);
        if is_bounded && bytes >= MOST_BYTES || step.is_step_over() {
            break;
        }
    }
    Ok(answers)
}

/// The first of these events, as many as an answer holds, with what their instances are like now.
fn with_contexts(
    mut rows: &[EventRow],
    queue: &mut EventQueue<'_>,
    catalogue: &Catalogue,
    step: Allowance,
) -> Result<Vec<Delivery>> {
    let (machine, mut events, mut bytes) = (&catalogue.machine, Vec::new(), 0);
    let mut at_once = CONTEXTS_AT_ONCE;
    while let Some(part) = rows.chunks(at_once).next() {
        let ids: Vec<&str> = part.iter().filter_map(|row| row.instance.as_deref()).collect();
        let found = queue.backend.instances(Select::Unlocked(&ids))?;
        if is_cut(&found) && at_once > 1 {
            at_once = 1;
            continue;
        }
        for row in part {
            let mut delivery = queue.delivery(row);
            let own = found.iter().find(|it| row.line() == Some((&it.workflow, &it.id)));
            match own.map(|own| (own, Stored::read(own))) {
                _ if row.instance.is_none() || row.stamp == Some(NEVER_STALE) => {}
                None => delivery.stale = true,
                Some((_, Err(_))) => {}
                Some((own, Ok(instance))) => {
                    let (history, event) = (History::of(own), OwnedEvent::from(delivery.event));
                    delivery.stale =
                        history.is_stale(&event, row.stamp, &instance, machine, queue.now);
                    let context = instance.context().cloned().unwrap_or_default();
                    delivery.event = OwnedEvent { context: Some(context), ..event }.into();
                }
            }
            bytes += delivery.event.size();
            events.push(delivery);
            if bytes >= machine.limits().body_bytes || step.is_request_over() {
                return Ok(events);
            }
        }
        rows = &rows[part.len()..];
    }
    Ok(events)
}
