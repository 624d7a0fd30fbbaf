//! Accepts connections, and closes those that are idle, half sent, unread or hung up.

use std::convert::Infallible;
use std::io::{self, IoSlice};
use std::pin::{Pin, pin};
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::{Duration, Instant};

use axum::Router;
use axum::response::IntoResponse;
use foldhash::HashMap;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite, Interest, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tokio::task::{AbortHandle, Id, JoinSet};
use tokio::time::sleep;

use super::guard::Access;
use crate::Limits;

/// How long a caller may take to read an answer and send the head of its next request. Clients and
/// proxies usually give up an idle connection sooner, so none of their requests meets a closed one.
const IDLE_TIME: Duration = Duration::from_secs(90);

/// The same, for a connection that has not yet sent a request that was let in.
const FIRST_TIME: Duration = Duration::from_secs(10);

/// The longest head of a request, and so the most that an idle connection buffers.
const HEAD_BYTES: usize = 16 << 10;

/// File descriptors that are left to the store, the log and the runtime.
const SPARE_FILES: usize = 48;

pub(super) struct Connections {
    router: Router,
    access: Arc<Access>,
    most: usize,
    tasks: JoinSet<()>,
    open: HashMap<Id, (AbortHandle, Arc<Mutex<Usage>>)>,
    stopping: watch::Sender<()>,
}

#[derive(Clone, Copy)]
struct Usage {
    is_trusted: bool,
    /// When it opened or got its last answer, unless a request is in progress.
    idle_since: Option<Instant>,
}

impl Connections {
    pub fn new(router: Router, access: Access, limits: &Limits) -> Self {
        let wanted = limits.connections.saturating_add(SPARE_FILES);
        let most = open_files(wanted).saturating_sub(SPARE_FILES).max(1);
        let (tasks, open, stopping) = Default::default();
        Self { router, access: Arc::new(access), most, tasks, open, stopping }
    }

    /// Never ends.
    pub async fn accept(&mut self, listener: TcpListener) {
        let (mut checks, mut dropped) = (tokio::time::interval(Duration::from_secs(1)), 0_usize);
        loop {
            tokio::select! {
                Some(ended) = self.tasks.join_next_with_id() => {
                    self.open.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
                }
                _ = checks.tick() => {
                    self.close_idle();
                    if let dropped @ 1.. = std::mem::take(&mut dropped) {
                        tracing::warn!(dropped, limit = self.most, "too many connections");
                    }
                }
                // One that is being closed still has its descriptor.
                accepted = listener.accept(), if self.tasks.len() <= self.most => match accepted {
                    Ok((stream, _)) => {
                        let is_full = self.open.len() >= self.most;
                        dropped += usize::from(is_full);
                        if !is_full || self.make_room() {
                            self.serve(stream);
                        }
                    }
                    // Something else has used up the descriptors.
                    Err(_) => {
                        dropped += usize::from(self.make_room());
                        sleep(Duration::from_millis(10)).await;
                    }
                },
            }
        }
    }

    /// Lets the requests in progress end, and takes no more.
    pub async fn finish(mut self) {
        self.stopping.send_replace(());
        let is_unused = |usage: &Usage| !usage.is_trusted && usage.idle_since.is_some();
        self.open
            .values()
            .filter(|(_, it)| is_unused(&read(it)))
            .for_each(|(task, _)| task.abort());
        while self.tasks.join_next().await.is_some() {}
    }

    fn close_idle(&self) {
        for (task, usage) in self.open.values() {
            let Usage { is_trusted, idle_since } = read(usage);
            let patience = if is_trusted { IDLE_TIME } else { FIRST_TIME };
            if idle_since.is_some_and(|since| since.elapsed() > patience) {
                task.abort();
            }
        }
    }

    /// Closes the connection that has been idle longest, a stranger's if there is one.
    fn make_room(&mut self) -> bool {
        let idle = self.open.iter().filter_map(|(&id, (_, usage))| {
            let Usage { is_trusted, idle_since } = read(usage);
            Some(((is_trusted, idle_since?), id))
        });
        let id = idle.min_by_key(|&(rank, _)| rank).map(|(_, id)| id);
        id.and_then(|id| self.open.remove(&id)).inspect(|(task, _)| task.abort()).is_some()
    }

    fn serve(&mut self, stream: TcpStream) {
        _ = stream.set_nodelay(true);
        let usage = Usage { is_trusted: false, idle_since: Some(Instant::now()) };
        let (usage, mut stopping) = (Arc::new(Mutex::new(usage)), self.stopping.subscribe());
        let router = TowerToHyperService::new(self.router.clone());
        let (access, own) = (self.access.clone(), usage.clone());
        let task = self.tasks.spawn(async move {
            let note = |idle_since| {
                _ = own.lock().map(|mut it| *it = Usage { is_trusted: true, idle_since })
            };
            let service = service_fn(|request: hyper::Request<_>| async {
                match access.check(&request) {
                    Err(error) => Ok::<_, Infallible>(error.into_response()),
                    // Anyone may ask this, so it earns no trust.
                    Ok(()) if access.is_open(&request) => router.call(request).await,
                    Ok(()) => {
                        note(None);
                        router.call(request).await.inspect(|_| note(Some(Instant::now())))
                    }
                }
            });
            let socket = TokioIo::new(Socket(&stream));
            let mut http = http1::Builder::new();
            let mut serving = pin!(http.max_buf_size(HEAD_BYTES).serve_connection(socket, service));
            tokio::select! {
                biased;
                _ = serving.as_mut() => {}
                () = hang_up(&stream) => {}
                _ = stopping.changed() => {
                    serving.as_mut().graceful_shutdown();
                    _ = serving.await;
                }
            }
        });
        self.open.insert(task.id(), (task, usage));
    }
}

fn read(usage: &Mutex<Usage>) -> Usage {
    *usage.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Is ready once the caller has hung up. hyper does not notice that behind bytes it has not read.
async fn hang_up(stream: &TcpStream) {
    while stream.ready(Interest::READABLE).await.is_ok_and(|ready| !ready.is_read_closed()) {
        sleep(Duration::from_millis(20)).await;
    }
}

/// Raises the limit on open files towards `wanted`, and tells how far it got.
fn open_files(wanted: usize) -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let (limit, wanted) = (getrlimit(Resource::Nofile), wanted as u64);
        let raised = limit.maximum.unwrap_or(wanted).min(wanted);
        let current = limit.current.unwrap_or(wanted).min(wanted);
        let raise = || setrlimit(Resource::Nofile, Rlimit { current: Some(raised), ..limit });
        (if raised > current && raise().is_ok() { raised } else { current }) as usize
    }
    #[cfg(not(unix))]
    wanted
}

/// A stream that hyper reads and writes while [`hang_up`] watches it.
struct Socket<'a>(&'a TcpStream);

impl Socket<'_> {
    fn poll_io(
        &self,
        mut ready: impl FnMut(&TcpStream) -> Poll<io::Result<()>>,
        mut io: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        loop {
            ready!(ready(self.0))?;
            match io(self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => {}
                outcome => return Poll::Ready(outcome),
            }
        }
    }
}

impl AsyncRead for Socket<'_> {
    fn poll_read(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        self.poll_io(|it| it.poll_read_ready(context), |it| it.try_read_buf(buffer)).map_ok(drop)
    }
}

impl AsyncWrite for Socket<'_> {
    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.poll_io(|it| it.poll_write_ready(context), |it| it.try_write_vectored(slices))
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    /// The stream is closed when its task ends.
    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
