//! A store on a thread of its own, which any number of threads or tasks may call.

use std::sync::{Arc, Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use futures_channel::oneshot;
use serde::Serialize;

use super::error::{CallError, CallErrorKind};
use super::job::{Job, Message, Reply, Work};
use super::meter::Meter;
use super::room::{PLACE_BYTES, Room, Ticket};
use super::worker::{Health, Worker};
use crate::Engine;
use crate::import::Options;
use crate::store::{Error, Statistics, Store};

/// A thread that has finished nothing for this long counts as stuck.
const STUCK_AFTER: Duration = Duration::from_secs(20);

/// How long a handle that is dropped waits for its thread to close the store.
const CLOSE_TIME: Duration = Duration::from_secs(2);

/// Runs work that may take long, in a way that suits the caller's async runtime.
pub type Blocking = fn(&mut dyn FnMut());

/// A request that can be read from JSON.
pub trait FromJson: Sized {
    /// Reads it, within the handle's limits.
    fn from_json(json: &str, handle: &StoreHandle) -> Result<Self, CallError>;
}

/// A request to a store.
pub trait StoreCall: FromJson + Send {
    /// What it gives.
    type Answer: Serialize + Send;
    /// Claims have room of their own, so that idle workers cannot crowd out commands, nor
    /// commands the workers.
    const IS_CLAIM: bool = false;

    /// Has the store answer it.
    fn answer(
        self,
        handle: &StoreHandle,
        ticket: &Arc<Ticket>,
    ) -> impl Future<Output = Result<Self::Answer, CallError>> + Send;
}

/// A store whose timers fire by themselves, until the handle is dropped.
pub struct StoreHandle {
    engine: Engine,
    pub(super) options: Options,
    pub(super) has_still_clock: bool,
    inbox: mpsc::Sender<Message>,
    health: Arc<Mutex<Health>>,
    /// Is cut off when the thread has closed the store.
    ended: Mutex<mpsc::Receiver<()>>,
    rooms: [Arc<Room>; 2],
    blocking: Blocking,
    /// Deploys are compiled one at a time, which bounds their memory.
    compiler: Mutex<()>,
}

impl StoreHandle {
    /// Starts the store's thread.
    pub fn start(mut store: Store) -> io::Result<Self> {
        let ((inbox, messages), (running, ended)) = (mpsc::channel(), mpsc::channel());
        let health = Arc::new(Mutex::new(Health { moved: Instant::now(), error: None }));
        let (engine, options, waker) =
            (store.engine().clone(), store.options.clone(), inbox.clone());
        store.watch(move || _ = waker.send(Message::News));
        let has_still_clock = store.still_time().is_some();
        let worker = Worker::new(store, health.clone());
        thread::Builder::new().name("store".to_owned()).spawn(move || {
            let _running = running;
            worker.run(&messages);
        })?;
        let rooms = [(); 2].map(|()| Room::new(engine.limits().queued_requests));
        let (ended, compiler) = (Mutex::new(ended), Mutex::new(()));
        Ok(Self {
            engine,
            options,
            has_still_clock,
            inbox,
            health,
            ended,
            rooms,
            blocking: |work| work(),
            compiler,
        })
    }

    /// Says how to read large texts and compile without holding up other tasks.
    pub fn set_blocking(&mut self, blocking: Blocking) {
        self.blocking = blocking;
    }

    /// The engine that compiles what is deployed, and has the limits.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// Takes a place for a call, before its request is read.
    pub fn enter<C: StoreCall>(&self) -> Result<Arc<Ticket>, CallError> {
        self.rooms[usize::from(C::IS_CLAIM)].enter()
    }

    /// Gives the JSON of the answer, with the ticket if that is large enough to need its places.
    pub async fn call<C: StoreCall>(
        &self,
        json: String,
        ticket: Arc<Ticket>,
    ) -> Result<(String, Option<Arc<Ticket>>), CallError> {
        let request = self.read(json.len(), || C::from_json(&json, self))?;
        drop(json);
        let answer = request.answer(self, &ticket).await?;
        let json = serde_json::to_string(&answer).map_err(Error::from)?;
        ticket.hold(json.len());
        let ticket = (json.len() > PLACE_BYTES).then_some(ticket);
        Ok((json, ticket))
    }

    /// As [`StoreHandle::call`], for a caller that has no async runtime.
    pub fn call_blocking<C: StoreCall>(&self, json: &str) -> Result<String, CallError> {
        let ticket = self.enter::<C>()?;
        ticket.reserve(json.len())?;
        Ok(pollster::block_on(self.call::<C>(json.to_owned(), ticket))?.0)
    }

    /// The store's totals, and what this handle has done.
    pub async fn metrics(&self) -> Result<(Statistics, Meter), CallError> {
        let look = |store: &mut Store, meter: &Meter| Ok((store.statistics()?, meter.clone()));
        self.look(&self.rooms[0].enter()?, look).await
    }

    /// Whether timers fire: the latest attempt went through, and not long ago.
    pub fn is_healthy(&self) -> bool {
        self.health().error.is_none() && !self.is_stuck()
    }

    /// Whether the thread waits for something that has no deadline, such as a disk.
    pub fn is_stuck(&self) -> bool {
        self.health().moved.elapsed() > STUCK_AFTER
    }

    /// Whether the thread is there. Only a crash ends it early.
    pub fn is_running(&self) -> bool {
        self.ended.lock().is_ok_and(|ended| ended.try_recv() == Err(mpsc::TryRecvError::Empty))
    }

    /// From now on, claims are answered at once.
    pub fn stop_waiting(&self) {
        _ = self.inbox.send(Message::StopWaiting);
    }

    /// Closes the store, and waits a little for that. Calls that are still in progress fail.
    pub fn close(&self) {
        if self.inbox.send(Message::Stop).is_ok() {
            _ = self.ended.lock().map(|ended| ended.recv_timeout(CLOSE_TIME));
        }
    }

    fn health(&self) -> Health {
        self.health.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Has work done in a transaction.
    pub(super) async fn run<T>(
        &self,
        ticket: &Arc<Ticket>,
        work: impl FnOnce(Reply<T>) -> Work,
    ) -> Result<T, CallError> {
        let (reply, answer) = oneshot::channel();
        let job = Job { work: work(reply), ticket: ticket.clone(), since: Instant::now() };
        // If the thread is gone, this drops the reply.
        _ = self.inbox.send(Message::Job(job));
        answer.await.map_err(|_| CallErrorKind::Unavailable.error("the store is closing"))?
    }

    /// Reads from the store between two transactions.
    pub(super) async fn look<T: Send + 'static>(
        &self,
        ticket: &Arc<Ticket>,
        look: impl FnOnce(&mut Store, &Meter) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, CallError> {
        let work = |reply: Reply<T>| {
            Work::Look(Box::new(|turn| {
                if !reply.is_canceled() {
                    _ = reply.send(turn.and_then(|(store, meter)| Ok(look(store, meter)?)));
                }
            }))
        };
        self.run(ticket, work).await
    }

    /// Does work that takes longer the more bytes it has.
    fn read<T>(&self, bytes: usize, work: impl Fn() -> T) -> T {
        let mut outcome = None;
        if bytes > PLACE_BYTES {
            (self.blocking)(&mut || outcome = Some(work()));
        }
        outcome.unwrap_or_else(work)
    }

    pub(super) fn compile<T>(&self, work: impl Fn() -> T) -> T {
        self.read(usize::MAX, || {
            let _turn = self.compiler.lock();
            work()
        })
    }
}

impl Drop for StoreHandle {
    fn drop(&mut self) {
        self.close();
    }
}
