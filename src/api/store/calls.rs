//! The requests to a store, and their answers.

use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::error::{CallError, CallErrorKind};
use super::handle::{StoreCall, StoreHandle};
use super::job::Work;
use super::keys::{TimeSpan, check_count, check_range, request};
use super::room::Ticket;
use crate::base::diagnostic::quoted;
use crate::base::time::Instant;
use crate::runtime::State;
use crate::store::{
    Claim, Delivery, DeployedWorkflow, Error, Filter, LeaseChange, Page, PendingTimer, Release,
    Store, Stored,
};

/// Items on one page of a list at most.
const MOST_LISTED: usize = 1_000;

request! {
    /// Leases the oldest events. They are `fired`, `failed` or `incompatible`, and come again after
    /// the lease unless acknowledged. An instance's events come in order, and none while another
    /// claim holds an earlier one.
    ClaimEvents {
        /// Events at most. The default is 100.
        max: Option<usize>,
        /// How long to wait for the first event, such as `PT30S`. By default it does not wait.
        wait: Option<TimeSpan>,
        /// How long the events are this claim's alone. The default is `PT1M`.
        lease: Option<TimeSpan>,
        /// Only the events of these workflows.
        workflows: Option<Vec<String>>,
        /// Gives each event its instance's present `context`, and tells if it is `stale`.
        context: Option<bool>,
    }
}

/// Events, oldest first.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Deliveries {
    events: Vec<Delivery>,
    /// In a list, the `after` of the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl StoreCall for ClaimEvents {
    type Answer = Deliveries;
    const IS_CLAIM: bool = true;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Deliveries, CallError> {
        let (usual, limits) = (Claim::default(), handle.engine().limits());
        let max = self.max.unwrap_or(usual.max.min(limits.batch_items));
        let wait = self.wait.map_or(Duration::ZERO, |wait| wait.0);
        check_range("max", max, limits.batch_items)?;
        check_count(self.workflows.as_ref().map_or(0, Vec::len), "workflows", limits)?;
        if wait > Duration::from_secs(limits.wait_seconds) {
            let most = limits.wait_seconds;
            return Err(format!("`wait` is longer than the limit of {most} seconds").into());
        }
        let (lease, context) = (lease(self.lease)?, self.context.unwrap_or_default());
        let claim = Claim { max, lease, workflows: self.workflows, context };
        let events = handle.run(ticket, |reply| Work::Claim(claim, wait, reply)).await?;
        Ok(Deliveries { events, next: None })
    }
}

fn lease(given: Option<TimeSpan>) -> Result<Duration, String> {
    let lease = given.map_or(Claim::default().lease, |lease| lease.0);
    (!lease.is_zero()).then_some(lease).ok_or_else(|| "`lease` must be longer than zero".to_owned())
}

request! {
    /// Forgets events that have been dealt with. An id that is gone already is ignored.
    AckEvents {
        /// The events' ids.
        ids: Vec<i64>,
    }
}

/// The answer to an acknowledgement.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Acknowledged {
    /// How many of the events were still there.
    acknowledged: usize,
}

impl StoreCall for AckEvents {
    type Answer = Acknowledged;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Acknowledged, CallError> {
        check_count(self.ids.len(), "ids", handle.engine().limits())?;
        let acknowledged = handle.run(ticket, |reply| Work::Ack(self.ids, reply)).await?;
        Ok(Acknowledged { acknowledged })
    }
}

request! {
    /// Gives events back, to be tried again later or to be set aside as dead. It revives a dead one.
    ReleaseEvents {
        /// The events' ids.
        ids: Vec<i64>,
        /// How much later. By default that grows with each attempt, from a second to an hour.
        after: Option<TimeSpan>,
        /// What went wrong. It is kept with the events.
        error: Option<String>,
        /// Sets them aside until another release revives them.
        dead: Option<bool>,
    }
}

/// The answer to a release.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Released {
    /// How many of the events were still there.
    released: usize,
}

impl StoreCall for ReleaseEvents {
    type Answer = Released;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Released, CallError> {
        let Self { ids, after, error, dead } = self;
        check_count(ids.len(), "ids", handle.engine().limits())?;
        let release =
            Release { after: after.map(|it| it.0), error, dead: dead.unwrap_or_default() };
        let change = LeaseChange::Release(release);
        Ok(Released {
            released: handle.run(ticket, |reply| Work::Lease(ids, change, reply)).await?,
        })
    }
}

request! {
    /// Keeps claimed events for longer.
    ExtendEvents {
        /// The events' ids.
        ids: Vec<i64>,
        /// How long from now. The default is `PT1M`.
        lease: Option<TimeSpan>,
    }
}

/// The answer to an extension.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct Extended {
    /// How many of the events were still leased.
    extended: usize,
}

impl StoreCall for ExtendEvents {
    type Answer = Extended;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Extended, CallError> {
        check_count(self.ids.len(), "ids", handle.engine().limits())?;
        let change = LeaseChange::Extend(lease(self.lease)?);
        let extended = handle.run(ticket, |reply| Work::Lease(self.ids, change, reply)).await?;
        Ok(Extended { extended })
    }
}

request! {
    /// Shows an instance, brought up to the present.
    GetInstance {
        /// The instance's id.
        id: String,
    }
}

impl StoreCall for GetInstance {
    type Answer = Stored;

    async fn answer(self, handle: &StoreHandle, ticket: &Arc<Ticket>) -> Result<Stored, CallError> {
        let missing =
            format!("there is no instance {}; it ended or never started", quoted(&self.id));
        let found = handle.run(ticket, |reply| Work::Show(self.id, reply)).await?;
        found.ok_or_else(|| CallErrorKind::NotFound.error(missing))
    }
}

request! {
    /// Lists instances, in order of id.
    ListInstances {
        /// Only those in this state.
        state: Option<State>,
        /// Only those of this workflow.
        workflow: Option<String>,
        /// The `next` of the page before.
        after: Option<String>,
        /// Items on the page at most, up to 1,000. The default is 100.
        limit: Option<usize>,
    }
}

/// A page of instances.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct InstancePage {
    instances: Vec<Stored>,
    /// The `after` of the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl StoreCall for ListInstances {
    type Answer = InstancePage;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<InstancePage, CallError> {
        let Self { state, workflow, after, limit } = self;
        let filter = Filter { state, workflow, after, ..Filter::default() };
        let (instances, next) = fill(handle, ticket, filter, limit, Store::instances).await?;
        Ok(InstancePage { instances, next })
    }
}

request! {
    /// Lists pending timers. Pages take the instances in order of their earliest timer, and each
    /// page is sorted by due time.
    ListTimers {
        /// Only those of instances in this state.
        state: Option<State>,
        /// Only those of this workflow.
        workflow: Option<String>,
        /// Only those that are due before this time. Without an offset it is UTC.
        due_before: Option<Instant>,
        /// The `next` of the page before.
        after: Option<String>,
        /// Items on the page at most, up to 1,000. The default is 100.
        limit: Option<usize>,
    }
}

/// A page of timers.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct TimerPage {
    timers: Vec<PendingTimer>,
    /// The `after` of the next page. The last page has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl StoreCall for ListTimers {
    type Answer = TimerPage;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<TimerPage, CallError> {
        let Self { state, workflow, due_before, after, limit } = self;
        let filter = Filter { state, workflow, due_before, after, ..Filter::default() };
        let (mut timers, next) = fill(handle, ticket, filter, limit, Store::timers).await?;
        timers.sort_by_key(|timer| timer.due);
        Ok(TimerPage { timers, next })
    }
}

request! {
    /// Lists the events that have not been acknowledged, and claims none.
    ListEvents {
        /// Only those of this workflow.
        workflow: Option<String>,
        /// The dead events, in place of the others.
        dead: Option<bool>,
        /// The `next` of the page before.
        after: Option<String>,
        /// Items on the page at most, up to 1,000. The default is 100.
        limit: Option<usize>,
    }
}

impl StoreCall for ListEvents {
    type Answer = Deliveries;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<Deliveries, CallError> {
        let Self { workflow, dead, after, limit } = self;
        let filter =
            Filter { workflow, dead: dead.unwrap_or_default(), after, ..Filter::default() };
        let (events, next) = fill(handle, ticket, filter, limit, Store::events).await?;
        Ok(Deliveries { events, next })
    }
}

request! {
    /// Lists the workflows that are deployed, in order of name.
    ListWorkflows {}
}

/// The workflows that are deployed.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "json-schema", derive(schemars::JsonSchema))]
pub struct WorkflowList {
    workflows: Vec<DeployedWorkflow>,
}

impl StoreCall for ListWorkflows {
    type Answer = WorkflowList;

    async fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> Result<WorkflowList, CallError> {
        Ok(WorkflowList { workflows: handle.look(ticket, |store, _| store.workflows()).await? })
    }
}

/// Fills a page slice by slice, so that timers go on firing during a long search. A page of large
/// items ends early.
async fn fill<T: Serialize + Send + 'static>(
    handle: &StoreHandle,
    ticket: &Arc<Ticket>,
    mut filter: Filter,
    limit: Option<usize>,
    slice: fn(&mut Store, &Filter) -> Result<Page<T>, Error>,
) -> Result<(Vec<T>, Option<String>), CallError> {
    filter.limit = limit.unwrap_or(filter.limit);
    check_range("limit", filter.limit, MOST_LISTED)?;
    let (mut all, mut bytes) = (Vec::new(), 0);
    loop {
        let rest = filter.clone();
        let Page { items, next } = handle.look(ticket, move |store, _| slice(store, &rest)).await?;
        let size = serde_json::to_vec(&items).map_or(0, |json| json.len());
        ticket.hold(size);
        (bytes, filter.limit, filter.after) = (bytes + size, filter.limit - items.len(), next);
        all.extend(items);
        if filter.after.is_none()
            || filter.limit == 0
            || bytes >= handle.engine().limits().body_bytes
        {
            return Ok((all, filter.after));
        }
    }
}
