//! The HTTP API over a [`Store`].
//!
//! Requests are read on a few async threads. One more thread owns the store, and serves whatever
//! has queued up during a commit with the next one.

mod body;
mod connections;
mod guard;
mod metrics;
mod openapi;
mod routes;
mod status;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use self::connections::Connections;
pub use self::guard::{Access, Exposed};
use crate::api::store::StoreHandle;
use crate::store::Store;

/// How long requests in progress may take once the server has been told to stop.
const GRACE: Duration = Duration::from_secs(3);

/// A server that listens, but does not answer yet.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    access: Access,
}

impl Server {
    /// Listens where `access` allows. With the port 0, the system picks a free one.
    pub fn bind(access: Access) -> io::Result<Self> {
        let listener = TcpListener::bind(access.addresses())?;
        listener.set_nonblocking(true)?;
        Ok(Self { listener, access })
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.listener.local_addr()
    }

    /// Serves until SIGTERM or Ctrl-C; on Windows also until Ctrl-Break, or the console closes.
    pub fn run(self, store: Store) -> io::Result<()> {
        self.run_with(store, stop_signal)
    }

    /// Serves until `stop` is ready, and then finishes the requests in progress. It blocks, and
    /// brings its own async runtime.
    pub fn run_until(self, store: Store, stop: impl Future<Output = ()>) -> io::Result<()> {
        self.run_with(store, || Ok(stop))
    }

    fn run_with<F: Future<Output = ()>>(
        self,
        store: Store,
        stop: impl FnOnce() -> io::Result<F>,
    ) -> io::Result<()> {
        // One core is left to the store, which is what limits the rate.
        let threads = (std::thread::available_parallelism()?.get() - 1).clamp(1, 4);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .enable_all()
            .build()?;
        let (address, name) = (format!("http://{}", self.address()?), store.to_string());
        let mut handle = StoreHandle::start(store)?;
        handle.set_blocking(|work| tokio::task::block_in_place(work));
        let handle = Arc::new(handle);
        let served = runtime.block_on(async {
            let stop = stop()?;
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            let router = routes::router(handle.clone());
            let mut connections = Connections::new(router, self.access, handle.engine().limits());
            let crash = async {
                while handle.is_running() {
                    tokio::time::sleep(Duration::from_secs(1)).await;
                }
            };
            tracing::info!(address, store = name, "listening");
            tokio::select! {
                () = stop => tracing::info!("stopping"),
                () = connections.accept(listener) => {}
                () = crash => return Err(io::Error::other("the store's thread has crashed")),
            }
            handle.stop_waiting();
            _ = tokio::time::timeout(GRACE, connections.finish()).await;
            Ok(())
        });
        runtime.shutdown_background();
        handle.close();
        served.inspect(|()| tracing::info!("stopped"))
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    // Once handled, passing `ulimit -f` fails the write, as a full disk does, and kills nothing.
    const FILE_TOO_LARGE: i32 = 25;
    drop(signal(SignalKind::from_raw(FILE_TOO_LARGE))?);
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

/// Windows ends the process five seconds after its console closes, which is longer than [`GRACE`].
#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close, ctrl_shutdown};
    let (mut interrupt, mut quit) = (ctrl_c()?, ctrl_break()?);
    let (mut close, mut shutdown) = (ctrl_close()?, ctrl_shutdown()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = quit.recv() => {}
            _ = close.recv() => {}
            _ = shutdown.recv() => {}
        }
    })
}
