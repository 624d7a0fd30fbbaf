//! What a database must do for a store: load rows, save them, and find what is due.

use std::collections::BTreeMap;

use compact_str::CompactString;

use super::error::Result;
use crate::base::time::Instant;
use crate::runtime::State;

/// Rows in and rows out, with no knowledge of timers. All but `watch` happens between `begin` and
/// `commit` or `rollback`.
///
/// A read of instances, events or receipts is [cut](super::allowance::is_cut) when it gets large.
///
/// Where servers share a database, they cannot deadlock as long as each transaction asks for
/// [`Select::Ids`] once, then saves, and only then locks the events.
pub(super) trait Backend: Send {
    /// Gives the versions after the serial number `known` that are not retired, in order. An
    /// `exclusive` transaction overlaps with no other.
    fn begin(&mut self, exclusive: bool, known: i64) -> Result<Vec<VersionRow>>;

    /// As `begin` for one that is not exclusive. To save a round trip it may give no versions
    /// without looking; if there are some, the first read then fails as interrupted.
    fn begin_unchecked(&mut self, known: i64) -> Result<Vec<VersionRow>> {
        self.begin(false, known)
    }

    /// Adds to the totals and makes everything durable. `news` wakes the other servers' claims.
    fn commit(&mut self, change: &Totals, news: bool) -> Result<()>;

    fn rollback(&mut self);

    /// Makes this transaction fail unless it leaves room for draining the backlog.
    fn hold_reserve(&mut self) -> Result<()> {
        Ok(())
    }

    /// Frees that room, between two transactions.
    fn give_up_reserve(&mut self) {}

    /// Whether other servers may use the database at the same time.
    fn is_shared(&self) -> bool {
        false
    }

    /// Whether no other server is connected, as far as can be told. None then connects until the
    /// transaction ends.
    fn is_alone(&mut self) -> Result<bool> {
        Ok(true)
    }

    /// The clock that all users of this database share.
    fn now(&mut self) -> Result<Instant> {
        Ok(chrono::Utc::now().into())
    }

    /// Every version there has been, in order.
    fn versions(&mut self) -> Result<Vec<VersionRow>>;

    /// Every bundle, in order.
    fn bundles(&mut self) -> Result<Vec<BundleRow>>;

    /// A bundle's JSON.
    fn bundle(&mut self, id: i64) -> Result<String>;

    /// Inserts or replaces a bundle.
    fn save_bundle(&mut self, row: &BundleRow, body: &str) -> Result<()>;

    fn instances(&mut self, select: Select<'_>) -> Result<Vec<InstanceRow>>;

    /// The running or the halted instances that have a due time, from a due time and place on.
    fn by_due(
        &mut self,
        halted: bool,
        from: (Instant, i64),
        most: usize,
    ) -> Result<Vec<InstanceRow>>;

    /// The next instances in whichever order is cheapest to rewrite. It moves `cursor`, which
    /// starts empty.
    fn scan(&mut self, cursor: &mut String, most: usize) -> Result<Vec<Scanned>>;

    /// The first due time, or end of a lease or a delay, that lies after `now`.
    fn next_deadline(&mut self, now: Instant) -> Result<Option<Instant>>;

    /// Numbers that the counter has never given. Those of events rise from call to call.
    fn draw(&mut self, counter: Counter, count: usize) -> Result<Vec<i64>>;

    /// Makes both counters go on after `last`.
    fn skip_to(&mut self, last: i64) -> Result<()>;

    /// The receipts that exist among these commands' ids. Both are in order of id.
    fn receipts(&mut self, ids: &[&str]) -> Result<Vec<ReceiptRow>>;

    /// The receipts after an id, in order of id.
    fn receipts_after(&mut self, id: &str, most: usize) -> Result<Vec<ReceiptRow>>;

    /// Deletes some receipts from before a time, and tells how many.
    fn forget_receipts(&mut self, before: Instant, most: usize) -> Result<usize>;

    /// Fails as interrupted if another server has just inserted the same instance or receipt.
    fn save(&mut self, changes: &Changes) -> Result<()>;

    /// Keeps other servers from changing events until the transaction ends.
    fn lock_events(&mut self) -> Result<()> {
        Ok(())
    }

    fn events(&mut self, select: SelectEvents<'_>) -> Result<Vec<EventRow>>;

    fn insert_events(&mut self, rows: &[EventRow]) -> Result<()>;

    /// Writes their `attempt`, `status`, `until` and `error`.
    fn update_events(&mut self, rows: &[EventRow]) -> Result<()>;

    /// Takes ranges of ids, from a first to a last. Gives the events that existed, perhaps without
    /// their bodies.
    fn delete_events(&mut self, ids: &[[i64; 2]]) -> Result<Vec<EventRow>>;

    fn totals(&mut self) -> Result<Totals>;

    /// Calls `wake` when another server has committed news, until the backend is dropped.
    fn watch(&mut self, _wake: Box<dyn Fn() + Send>) {}
}

/// Which instances to load. Ids compare byte by byte.
#[derive(Clone, Copy)]
pub(super) enum Select<'a> {
    /// Those of these ids that exist, locked. Both are in order of id.
    Ids(&'a [&'a str]),
    /// The same in any order, only to be read.
    Unlocked(&'a [&'a str]),
    /// The running ones that have been due longest, locked. Those that others have locked are
    /// passed over, and so are those of the workflows in `except`.
    Due { now: Instant, except: &'a [&'a str], most: usize },
    /// As `Due`, but those due `after` a time, the latest first.
    Recent { after: Instant, now: Instant, except: &'a [&'a str], most: usize },
    /// All or only the halted ones, in order of id.
    ById { only_halted: bool, from: &'a str, most: usize },
}

/// Which events to load. `Ready`, `Queued` and `After` give their bodies. The others need not, and
/// are never cut.
#[derive(Clone, Copy)]
pub(super) enum SelectEvents<'a> {
    Ids(&'a [i64]),
    /// The oldest of these workflows that are ready, in any order.
    Ready {
        workflows: &'a [&'a str],
        most: usize,
    },
    /// Of each line, any one that is ready, leased or delayed.
    Front(&'a [Line<'a>]),
    /// Of each line, the oldest that is queued.
    Next(&'a [Line<'a>]),
    /// Of each line, the oldest that are queued.
    Queued {
        lines: &'a [Line<'a>],
        each: usize,
    },
    /// Those whose lease or delay ended first, by `now`.
    Lapsed {
        now: Instant,
        most: usize,
    },
    /// The dead ones or all the others after an id, in order.
    After {
        id: i64,
        dead: bool,
        most: usize,
    },
}

/// A workflow and an instance, whose events are delivered in order.
pub(super) type Line<'a> = (&'a str, &'a str);

#[derive(Clone, Copy)]
pub(super) enum Counter {
    Runs,
    Events,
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
    /// Its latest events, a line of JSON for each.
    pub history: String,
    /// JSON that tells which of its firings are still current, or nothing.
    pub stamps: String,
    /// Its place among those with the same due time, which the backend gives when it is inserted.
    pub place: i64,
}

/// An instance's id, workflow and version.
pub(super) type Scanned = (CompactString, CompactString, i64);

#[derive(Clone, Debug)]
pub(super) struct BundleRow {
    /// The serial number of its first version.
    pub id: i64,
    /// The file that it was offered as, which is empty if that has no name.
    pub file: Option<String>,
    /// Of its source and named files. A bundle has none while it is as format 1 wrote it.
    pub digest: Option<i64>,
}

#[derive(Clone, Debug)]
pub(super) struct VersionRow {
    /// Counts the versions of all workflows together.
    pub serial: i64,
    pub workflow: String,
    pub number: i64,
    pub at: Instant,
    /// An undeploy has none.
    pub bundle: Option<i64>,
    /// No instance has it any more.
    pub retired: bool,
}

#[derive(Clone, Debug)]
pub(super) struct ReceiptRow {
    pub id: CompactString,
    pub at: Instant,
    /// Of the command. Format 1 kept none.
    pub digest: Option<i64>,
    /// A line of JSON for each event.
    pub answer: String,
}

#[derive(Clone, Debug)]
pub(super) struct EventRow {
    /// Rises with each event of an instance, and is never used again.
    pub id: i64,
    pub workflow: CompactString,
    pub instance: Option<CompactString>,
    pub at: Instant,
    pub attempt: i64,
    pub status: RowStatus,
    /// When its lease or delay ends.
    pub until: Option<Instant>,
    /// What its latest release said.
    pub error: Option<String>,
    /// It is stale once its instance lacks this stamp.
    pub stamp: Option<i64>,
    /// Its JSON, which need not repeat the workflow and the instance.
    pub body: String,
}

impl EventRow {
    pub fn line(&self) -> Option<Line<'_>> {
        Some((&self.workflow, self.instance.as_deref()?))
    }
}

/// Where an event stands. A line has either one that is ready, or any that are leased or delayed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum RowStatus {
    /// The next claim may take it.
    Ready,
    Leased,
    /// It was released, and waits to be tried again.
    Delayed,
    /// It waits behind another of its line.
    Queued,
    Dead,
}

impl RowStatus {
    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    pub fn name(self) -> &'static str {
        ["ready", "leased", "delayed", "queued", "dead"][self as usize]
    }

    #[cfg(any(feature = "sqlite", feature = "postgres"))]
    pub fn named(name: &str) -> Self {
        let live = [Self::Ready, Self::Leased, Self::Delayed, Self::Queued];
        live.into_iter().find(|status| status.name() == name).unwrap_or(Self::Dead)
    }
}

/// What a transaction writes besides events. New instances and receipts are in order of id.
#[derive(Default)]
pub(super) struct Changes {
    pub inserted: Vec<InstanceRow>,
    pub updated: Vec<InstanceRow>,
    pub deleted: Vec<InstanceRow>,
    pub receipts: Vec<ReceiptRow>,
    /// Workflows whose stored versions before this number no instance has any more.
    pub retired: Vec<(CompactString, u32)>,
    /// Inserted after the others have been retired.
    pub versions: Vec<VersionRow>,
}

/// Running totals by workflow, so that nobody has to count rows.
pub(super) type Totals = BTreeMap<CompactString, Counts>;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Counts {
    /// In the order of [`State::ALL`].
    pub instances: [i64; 4],
    /// Those that are neither acknowledged nor dead.
    pub events: i64,
    pub dead: i64,
}

impl Counts {
    pub fn add(&mut self, other: &Self) {
        self.instances.iter_mut().zip(other.instances).for_each(|(own, other)| *own += other);
        self.events += other.events;
        self.dead += other.dead;
    }

    /// The count that an event with this status belongs to.
    pub fn of(&mut self, status: RowStatus) -> &mut i64 {
        if status == RowStatus::Dead { &mut self.dead } else { &mut self.events }
    }
}
