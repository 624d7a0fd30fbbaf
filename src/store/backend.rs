//! What a database must do for a [`Store`](super::Store): load, save and find what is due.

use compact_str::CompactString;

use super::error::Result;
use crate::base::time::Instant;
use crate::runtime::State;

/// Rows in and rows out, with no knowledge of timers. All but `watch` happens between `begin` and
/// `commit` or `rollback`.
///
/// Where servers share a database, they cannot deadlock as long as each transaction asks for
/// [`Select::Ids`] once, then saves, and only then acknowledges and claims.
pub(super) trait Backend: Send {
    /// Gives the versions after the serial number `known` that are not retired, in order. A
    /// transaction that `deploys` overlaps with no other.
    fn begin(&mut self, deploys: bool, known: i64) -> Result<Vec<VersionRow>>;

    /// Adds to the counts and makes everything durable. `news` wakes the other servers' claims.
    fn commit(&mut self, change: Counts, news: bool) -> Result<()>;

    fn rollback(&mut self);

    /// The clock that all users of this database share.
    fn now(&mut self) -> Result<Instant> {
        Ok(chrono::Utc::now().into())
    }

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>>;

    /// The running or the halted instances that have a due time, from a due time and place on.
    fn by_due(&mut self, halted: bool, from: (Instant, &str), most: usize) -> Result<Vec<Placed>>;

    /// The id, workflow and version of the next instances in whichever order is cheapest to
    /// rewrite. It moves `cursor`, which starts empty.
    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Summary>>;

    /// The first due time or end of a lease that lies after `now`.
    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>>;

    /// Numbers that no run has had.
    fn new_runs(&mut self, count: usize) -> Result<Vec<i64>>;

    /// The receipts that exist among these commands' ids, with their answers.
    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<(CompactString, String)>>;

    /// Deletes some receipts from before a time, and tells how many.
    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize>;

    /// The bundle of a workflow's latest version that is `from_file`.
    fn last_file(&mut self, workflow: &str) -> Result<Option<String>>;

    /// Fails as interrupted if another server has just inserted the same instance or receipt.
    fn save(&mut self, changes: &Changes<'_>, now: Instant) -> Result<()>;

    /// Frees the events whose lease has ended. Then leases the oldest free events of these
    /// workflows whose instance has no leased one, and gives them in any order.
    fn claim(&mut self, lease: Lease<'_>, now: Instant) -> Result<Vec<EventRow>>;

    /// Deletes events, and gives the ids of those that existed.
    fn ack(&mut self, ids: &[i64]) -> Result<Vec<i64>>;

    /// The events after an id, in order.
    fn events(&mut self, after: i64, most: usize) -> Result<Vec<EventRow>>;

    fn counts(&mut self) -> Result<Counts>;

    /// Calls `wake` when another server has committed news, until the backend is dropped.
    fn watch(&mut self, _wake: Box<dyn Fn() + Send>) {}
}

/// Which instances to load. Ids compare byte by byte.
#[derive(Clone, Copy)]
pub(super) enum Select<'a> {
    /// Those of these ids that exist, locked.
    Ids(&'a [&'a str]),
    /// The running ones that have been due longest, locked. Those locked by others are passed over.
    Due { now: Instant, most: usize },
    /// All or only the halted ones, in order of id.
    ById { only_halted: bool, from: &'a str, most: usize },
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct InstanceRow {
    pub id: CompactString,
    pub workflow: CompactString,
    pub version: i64,
    pub state: State,
    /// When its earliest pending timer is due, even if it is halted.
    pub due: Option<Instant>,
    pub body: String,
}

/// A row, and a text that gives its place among those with the same due time.
pub(super) type Placed = (CompactString, InstanceRow);

pub(super) type Summary = (CompactString, CompactString, i64);

#[derive(Clone, Debug)]
pub(super) struct VersionRow {
    /// Counts the versions of all workflows together.
    pub serial: i64,
    pub workflow: String,
    pub number: i64,
    pub at: Instant,
    pub from_file: bool,
    pub bundle: String,
}

#[derive(Clone, Debug)]
pub(super) struct NewEvent {
    pub workflow: CompactString,
    pub instance: Option<CompactString>,
    pub body: String,
}

#[derive(Clone, Debug)]
pub(super) struct EventRow {
    /// Rises with each event of an instance, and is never used again.
    pub id: i64,
    pub workflow: CompactString,
    pub at: Instant,
    pub attempt: i64,
    pub leased_until: Option<Instant>,
    pub body: String,
}

#[derive(Clone, Copy)]
pub(super) struct Lease<'a> {
    pub workflows: &'a [&'a str],
    pub most: usize,
    pub until: Instant,
}

/// What a transaction writes. Instances and receipts are in order of id.
#[derive(Default)]
pub(super) struct Changes<'a> {
    pub inserted: Vec<InstanceRow>,
    pub updated: Vec<InstanceRow>,
    pub deleted: Vec<CompactString>,
    pub events: Vec<NewEvent>,
    pub receipts: Vec<(&'a str, String)>,
    pub versions: Vec<VersionRow>,
    /// Workflows whose versions before this number no instance has any more.
    pub retired: Vec<(CompactString, u32)>,
}

/// Running totals, so that nobody has to count rows.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counts {
    /// In the order of [`State::ALL`].
    pub instances: [i64; 4],
    pub events: i64,
}
