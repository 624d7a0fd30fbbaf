//! How requests reach the store's thread, and how many may wait for it.

use std::io;
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use tokio::sync::{Semaphore, oneshot, watch};

use super::metrics::Meter;
use super::problem::{Answer, Problem};
use super::worker::{Health, Job, Message, Reply, Waiting, Worker};
use crate::Engine;
use crate::store::{Claim, Delivery, Error, Store};

/// A request takes one more place in the queue for each so many bytes, which bounds the memory.
const BYTES_PER_PLACE: usize = 256 << 10;

/// A store whose thread has finished nothing for this long counts as stuck.
const STUCK_AFTER: Duration = Duration::from_secs(15);

pub(super) struct Service {
    pub engine: Engine,
    inbox: mpsc::Sender<Message>,
    health: watch::Receiver<Health>,
    places: usize,
    queue: Semaphore,
    /// Claims have places of their own, so that idle workers cannot crowd out commands.
    claims: Semaphore,
}

impl Service {
    pub fn start(mut store: Store) -> io::Result<(Arc<Self>, JoinHandle<()>)> {
        let (inbox, messages) = mpsc::channel();
        let (report, health) = watch::channel(Ok(Instant::now()));
        let (engine, waker) = (store.engine().clone(), inbox.clone());
        store.watch(move || _ = waker.send(Message::News));
        let work = move || Worker::new(store, report).run(&messages);
        let worker = thread::Builder::new().name("store".to_owned()).spawn(work)?;
        let places = engine.limits().queued_requests.clamp(1, 1 << 24);
        let (queue, claims) = (Semaphore::new(places), Semaphore::new(places));
        Ok((Arc::new(Self { engine, inbox, health, places, queue, claims }), worker))
    }

    /// Has a job done in the next transaction. `bytes` is the size of its request.
    pub async fn run<T>(&self, bytes: usize, job: impl FnOnce(Reply<T>) -> Job) -> Answer<T> {
        self.ask(&self.queue, bytes, |reply| Message::Job(job(reply))).await
    }

    /// Answers as soon as there are events, or with none after `wait`.
    pub async fn claim(&self, bytes: usize, claim: Claim, wait: Duration) -> Answer<Vec<Delivery>> {
        let since = Instant::now();
        self.ask(&self.claims, bytes, |reply| Message::Claim(Waiting { claim, since, wait, reply }))
            .await
    }

    /// Reads from the store between two transactions.
    pub async fn look<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Store, &Meter) -> Result<T, Error> + Send + 'static,
    ) -> Answer<T> {
        let message = |reply: Reply<T>| {
            Message::Look(Box::new(|store, meter| _ = reply.send(look(store, meter))))
        };
        self.ask(&self.queue, 0, message).await
    }

    async fn ask<T>(
        &self,
        room: &Semaphore,
        bytes: usize,
        message: impl FnOnce(Reply<T>) -> Message,
    ) -> Answer<T> {
        let places = (1 + bytes / BYTES_PER_PLACE).min(self.places) as u32;
        let _places = room.try_acquire_many(places).map_err(|_| {
            let message = "too many requests are waiting for the store; try again shortly";
            Problem::new(StatusCode::TOO_MANY_REQUESTS, message)
        })?;
        let (reply, answer) = oneshot::channel();
        // If the thread is gone, this drops the reply.
        _ = self.inbox.send(message(reply));
        let stopping = |_| Problem::new(StatusCode::SERVICE_UNAVAILABLE, "the server is stopping");
        Ok(answer.await.map_err(stopping)??)
    }

    /// Whether the store's latest transaction went through, and not long ago.
    pub fn is_healthy(&self) -> bool {
        self.health.borrow().as_ref().is_ok_and(|at| at.elapsed() < STUCK_AFTER)
    }

    /// Is ready if the store's thread ends.
    pub async fn ended(&self) {
        let mut health = self.health.clone();
        while health.changed().await.is_ok() {}
    }

    /// From now on, claims are answered at once.
    pub fn stop_waiting(&self) {
        _ = self.inbox.send(Message::StopWaiting);
    }

    pub fn stop(&self) {
        _ = self.inbox.send(Message::Stop);
    }
}
