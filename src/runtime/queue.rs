//! A queue of values by due time, in which each operation takes constant time on average.

use std::cmp::Ordering;
use std::collections::BinaryHeap;
use std::mem;
use std::num::NonZeroU64;

use foldhash::HashMap;

use crate::base::time::Instant;

/// Bits of a due time that one level of the wheel tells apart.
const DIGIT_BITS: u32 = 6;
const BUCKETS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;
/// Up to this many entries are sorted rather than spread over a lower level.
const FEW: usize = 32;
/// Up to this many latecomers or cancelled entries are never worth a pass over the wheel.
const TOLERATED: usize = 256;
/// An emptied bucket keeps room for at most this many entries.
const KEPT_ROOM: usize = 2048;

/// Values that come out in order of due time, then of scheduling.
///
/// It has no clock, and no limit on how far ahead or behind a due time lies. Cancelled values are
/// dropped in bulk, so memory stays in proportion to the values that wait.
///
/// ```
/// use duetime::Instant;
/// use duetime::runtime::Queue;
///
/// let mut queue = Queue::new();
/// let lunch = queue.schedule(Instant(1_000), "lunch");
/// queue.schedule(Instant(5_000), "tea");
/// assert!(queue.cancel(lunch));
/// assert_eq!(queue.next_deadline(), Some(Instant(5_000)));
/// assert_eq!(queue.pop(Instant(4_999)), None);
/// assert_eq!(queue.pop(Instant(6_000)), Some((Instant(5_000), "tea")));
/// ```
#[derive(Debug)]
pub struct Queue<T> {
    /// Entries due after `floor`, by the highest digit in which they differ from it.
    wheel: Vec<Vec<Queued<T>>>,
    /// For each level, a bit for each bucket that holds entries.
    occupied: [u64; LEVELS],
    floor: u64,
    /// The bucket opened last, sorted so that its earliest entry is at the end.
    ready: Vec<Queued<T>>,
    /// Entries that were due at or before `floor` when they came.
    latecomers: BinaryHeap<Queued<T>>,
    live: KeySet,
    next_key: NonZeroU64,
    len: usize,
    cancelled: usize,
}

/// Names one scheduled value. A queue never gives the same key twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct QueueKey(NonZeroU64);

impl<T> Queue<T> {
    /// An empty queue.
    pub fn new() -> Self {
        Self {
            wheel: std::iter::repeat_with(Vec::new).take(LEVELS * BUCKETS).collect(),
            occupied: [0; LEVELS],
            floor: u64::MAX,
            ready: Vec::new(),
            latecomers: BinaryHeap::new(),
            live: KeySet::default(),
            next_key: NonZeroU64::MIN,
            len: 0,
            cancelled: 0,
        }
    }

    /// How many values wait.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether no value waits.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Adds a value.
    #[inline]
    pub fn schedule(&mut self, due: Instant, value: T) -> QueueKey {
        let key = QueueKey(self.next_key);
        self.next_key = self.next_key.saturating_add(1);
        self.live.insert(key);
        self.len += 1;
        let entry = Queued { rank: rank(due), key, value };
        if entry.rank > self.floor {
            self.place(entry);
        } else {
            self.latecomers.push(entry);
            // The floor is too high, and the heap is doing the wheel's job.
            if self.latecomers.len() > TOLERATED.max((self.len + self.cancelled) / 4) {
                self.rebuild();
            }
        }
        key
    }

    /// Withdraws a value. Returns false if it came out or was cancelled before.
    #[inline]
    pub fn cancel(&mut self, key: QueueKey) -> bool {
        let was_live = self.live.remove(key);
        if was_live {
            self.len -= 1;
            self.cancelled += 1;
            if self.cancelled > self.len + self.len / 2 + TOLERATED {
                self.drop_cancelled();
            }
        }
        was_live
    }

    /// The earliest due time.
    pub fn next_deadline(&mut self) -> Option<Instant> {
        loop {
            let first = self.first()?;
            let (key, due) = (first.key, first.due());
            if self.cancelled == 0 || self.live.contains(key) {
                return Some(due);
            }
            self.take_first();
            self.cancelled -= 1;
        }
    }

    /// Takes out the earliest value with its due time, if that is at or before `now`.
    #[inline]
    pub fn pop(&mut self, now: Instant) -> Option<(Instant, T)> {
        while self.first()?.due() <= now {
            let entry = self.take_first()?;
            if self.live.remove(entry.key) {
                self.len -= 1;
                return Some((entry.due(), entry.value));
            }
            self.cancelled -= 1;
        }
        None
    }

    /// The earliest entry, which may have been cancelled.
    #[inline]
    fn first(&mut self) -> Option<&Queued<T>> {
        while self.ready.is_empty() && self.latecomers.is_empty() {
            self.open_earliest_bucket()?;
        }
        self.ready.last().max(self.latecomers.peek())
    }

    #[inline]
    fn take_first(&mut self) -> Option<Queued<T>> {
        if self.latecomers.peek() > self.ready.last() {
            self.latecomers.pop()
        } else {
            self.ready.pop()
        }
    }

    #[inline]
    fn place(&mut self, entry: Queued<T>) {
        let level = ((entry.rank ^ self.floor) | 1).ilog2() / DIGIT_BITS;
        let digit = (entry.rank >> (level * DIGIT_BITS)) as usize % BUCKETS;
        self.occupied[level as usize] |= 1 << digit;
        self.wheel[level as usize * BUCKETS + digit].push(entry);
    }

    /// Raises the floor into the earliest bucket, and sorts its entries or spreads them out.
    fn open_earliest_bucket(&mut self) -> Option<()> {
        let level = self.occupied.iter().position(|&buckets| buckets != 0)?;
        let digit = self.occupied[level].trailing_zeros() as usize;
        self.occupied[level] &= !(1 << digit);
        let mut entries = mem::take(&mut self.wheel[level * BUCKETS + digit]);
        if entries.len() <= FEW || entries.is_sorted_by_key(|entry| entry.rank) {
            self.cancelled -= self.live.sift(&mut entries, self.cancelled);
            entries.sort_unstable();
            self.floor = entries.first().map_or(self.floor, |latest| latest.rank);
            mem::swap(&mut self.ready, &mut entries);
        } else {
            self.floor = entries.iter().map(|entry| entry.rank).min()?;
            entries.drain(..).for_each(|entry| self.place(entry));
        }
        if entries.capacity() <= KEPT_ROOM {
            self.wheel[level * BUCKETS + digit] = entries;
        }
        Some(())
    }

    #[cold]
    fn drop_cancelled(&mut self) {
        for entries in self.wheel.iter_mut().chain([&mut self.ready]) {
            self.live.sift(entries, self.cancelled);
            entries.shrink_to(2 * entries.len());
        }
        self.latecomers.retain(|entry| self.live.contains(entry.key));
        self.cancelled = 0;
    }

    /// Lowers the floor to below every entry.
    #[cold]
    fn rebuild(&mut self) {
        let mut parts: Vec<_> = self.wheel.iter_mut().map(mem::take).collect();
        parts.extend([mem::take(&mut self.ready), mem::take(&mut self.latecomers).into_vec()]);
        let ranks = parts.iter().flatten().map(|entry| entry.rank);
        let (low, high) = ranks.fold((u64::MAX, 0), |(low, high), at| (low.min(at), high.max(at)));
        self.floor = low.saturating_sub((high.saturating_sub(low) / 8).saturating_add(1));
        self.occupied = [0; LEVELS];
        parts.into_iter().flatten().for_each(|entry| self.place(entry));
    }
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self::new()
    }
}

/// An unsigned number in the same order as the instants.
#[inline]
fn rank(due: Instant) -> u64 {
    (due.0 ^ i64::MIN).cast_unsigned()
}

#[derive(Debug)]
struct Queued<T> {
    rank: u64,
    key: QueueKey,
    value: T,
}

impl<T> Queued<T> {
    #[inline]
    fn due(&self) -> Instant {
        Instant(self.rank.cast_signed() ^ i64::MIN)
    }

    #[inline]
    fn urgency(&self) -> u128 {
        !(u128::from(self.rank) << u64::BITS | u128::from(self.key.0.get()))
    }
}

/// The entry that comes out first is the greatest.
impl<T> Ord for Queued<T> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        self.urgency().cmp(&other.urgency())
    }
}

impl<T> PartialOrd for Queued<T> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Queued<T> {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl<T> Eq for Queued<T> {}

/// Keys are consecutive, so 64 of them share a word, and a million fit in the processor's cache.
#[derive(Debug, Default)]
struct KeySet(HashMap<u64, u64>);

impl KeySet {
    #[inline]
    fn locate(QueueKey(key): QueueKey) -> (u64, u64) {
        (key.get() / 64, 1 << (key.get() % 64))
    }

    #[inline]
    fn insert(&mut self, key: QueueKey) {
        let (word, bit) = Self::locate(key);
        *self.0.entry(word).or_default() |= bit;
    }

    #[inline]
    fn contains(&self, key: QueueKey) -> bool {
        let (word, bit) = Self::locate(key);
        self.0.get(&word).is_some_and(|bits| bits & bit != 0)
    }

    #[inline]
    fn remove(&mut self, key: QueueKey) -> bool {
        let (word, bit) = Self::locate(key);
        let Some(bits) = self.0.get_mut(&word) else { return false };
        let was_there = *bits & bit != 0;
        *bits &= !bit;
        if *bits == 0 {
            self.0.remove(&word);
        }
        was_there
    }

    /// Drops the entries whose keys are not in the set, if there can be any, and counts them.
    fn sift<T>(&self, entries: &mut Vec<Queued<T>>, at_most: usize) -> usize {
        if at_most == 0 {
            return 0;
        }
        // Swapping every entry costs less than a branch that cannot be predicted.
        let (before, mut kept) = (entries.len(), 0);
        for index in 0..before {
            let is_live = self.contains(entries[index].key);
            entries.swap(kept, index);
            kept += usize::from(is_live);
        }
        entries.truncate(kept);
        before - kept
    }
}
