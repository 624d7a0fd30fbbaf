//! How many calls may be in progress, and so how much memory they hold.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::error::{CallError, CallErrorKind};

/// A call takes one place, and one more for each so many bytes of its request and its answer.
pub(super) const PLACE_BYTES: usize = 64 << 10;

/// The places beyond the limit that answers may take while their callers are slow to read them.
const SPARE_PLACES: usize = 512;

#[derive(Debug)]
pub(super) struct Room {
    places: usize,
    taken: AtomicUsize,
}

/// One call's places, which are free again once the caller and the store are both done with it.
#[derive(Debug)]
pub struct Ticket {
    room: Arc<Room>,
    bytes: AtomicUsize,
}

impl Room {
    pub fn new(places: usize) -> Arc<Self> {
        Arc::new(Self { places: places.max(1), taken: AtomicUsize::new(0) })
    }

    pub fn enter(self: &Arc<Self>) -> Result<Arc<Ticket>, CallError> {
        let others = self.taken.fetch_add(1, Relaxed);
        let ticket = Ticket { room: self.clone(), bytes: AtomicUsize::new(0) };
        if others < self.places { Ok(Arc::new(ticket)) } else { Err(busy()) }
    }
}

impl Ticket {
    /// Makes room for more of the request. One that is larger than the room must be alone in it.
    pub fn reserve(&self, bytes: usize) -> Result<(), CallError> {
        let before = self.places();
        self.hold(bytes);
        let fits = self.room.taken.load(Relaxed) <= self.room.places.max(self.places());
        if fits || self.places() == before { Ok(()) } else { Err(busy()) }
    }

    /// Counts bytes that exist already, and so cannot be refused.
    pub(super) fn hold(&self, bytes: usize) {
        let before = self.bytes.fetch_add(bytes, Relaxed);
        self.room.taken.fetch_add((before + bytes) / PLACE_BYTES - before / PLACE_BYTES, Relaxed);
    }

    /// Fails if the answers of other calls leave no room for one more.
    pub(super) fn check_room(&self) -> Result<(), CallError> {
        let others = self.room.taken.load(Relaxed).saturating_sub(self.places());
        if others <= self.room.places.saturating_add(SPARE_PLACES) { Ok(()) } else { Err(busy()) }
    }

    /// Whether it is large while the room is past all bounds.
    pub(super) fn is_crowding(&self) -> bool {
        self.places() > 1 && self.check_room().is_err()
    }

    fn places(&self) -> usize {
        1 + self.bytes.load(Relaxed) / PLACE_BYTES
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.room.taken.fetch_sub(self.places(), Relaxed);
    }
}

fn busy() -> CallError {
    CallErrorKind::Busy.error("too many requests are waiting for the store; try again shortly")
}
