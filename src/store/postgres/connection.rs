//! One connection, driven by a thread of its own. The caller only waits on a channel, so every wait
//! can have a deadline, and it does not matter whether the caller is in async code.

use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures_util::future::{BoxFuture, join_all};
use tokio::sync::{mpsc as inbox, oneshot};
use tokio::time::timeout;
use tokio_postgres::{AsyncMessage, Client, Config, Notification, Row};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::store::error::Error;

/// How often an open transaction shows that its server is alive. The database ends one that falls
/// silent, and so frees the locks of a server that is frozen or cut off.
const HEARTBEAT: Duration = Duration::from_millis(200);

pub(super) type Response = Result<Vec<Row>, tokio_postgres::Error>;
pub(super) type Unsent = BoxFuture<'static, Response>;

pub(super) struct Connection {
    pub client: Arc<Client>,
    /// Queries to send together, and whether a transaction is open after them.
    batches: inbox::UnboundedSender<(Vec<Unsent>, bool)>,
    responses: mpsc::Receiver<Vec<Response>>,
    /// Dropping it ends the thread, whatever that waits for.
    _alive: oneshot::Sender<()>,
}

impl Connection {
    /// The outer error is this side's, and the inner one the client library's.
    pub fn open(
        config: Config,
        tls: MakeRustlsConnect,
        notify: impl Fn(Notification) + Send + 'static,
    ) -> Result<Result<Self, tokio_postgres::Error>, Error> {
        let patience = config.get_connect_timeout().copied().unwrap_or_default();
        let ((batches, mut sent), (respond, responses)) =
            (inbox::unbounded_channel::<(Vec<Unsent>, bool)>(), mpsc::channel());
        let ((opened, opening), (_alive, dropped)) = (mpsc::channel(), oneshot::channel());
        let serve = async move {
            let (client, mut socket) = match config.connect(tls).await {
                Ok((client, socket)) => (Arc::new(client), socket),
                Err(cause) => return drop(opened.send(Err(cause))),
            };
            _ = opened.send(Ok(client.clone()));
            tokio::spawn(async move {
                while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await
                {
                    if let AsyncMessage::Notification(notification) = message {
                        notify(notification);
                    }
                }
            });
            let mut is_open = false;
            loop {
                tokio::select! {
                    batch = sent.recv() => {
                        let Some((queries, stays_open)) = batch else { return };
                        is_open = stays_open;
                        _ = respond.send(join_all(queries).await);
                    }
                    () = tokio::time::sleep(HEARTBEAT), if is_open => {
                        is_open = client.check_connection().await.is_ok();
                    }
                }
            }
        };
        let drive = move || {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            runtime.block_on(async {
                tokio::select! { () = serve => {}, _ = dropped => {} }
                // Time for the socket's task to say goodbye.
                _ = timeout(HEARTBEAT, std::future::pending::<()>()).await;
            });
            Ok::<(), std::io::Error>(())
        };
        let thread = std::thread::Builder::new().name("postgres".to_owned()).spawn(drive);
        thread.map_err(|cause| Error::Unavailable(cause.to_string()))?;
        let client = receive(&opening, patience)?;
        Ok(client.map(|client| Self { client, batches, responses, _alive }))
    }

    /// Sends queries in order, in one round trip. After an error the connection is of no more use.
    pub fn exchange(
        &self,
        queries: Vec<Unsent>,
        stays_open: bool,
        patience: Duration,
    ) -> Result<Vec<Response>, Error> {
        _ = self.batches.send((queries, stays_open));
        receive(&self.responses, patience)
    }
}

fn receive<T>(from: &mpsc::Receiver<T>, patience: Duration) -> Result<T, Error> {
    from.recv_timeout(patience).map_err(|cause| {
        Error::Unavailable(match cause {
            mpsc::RecvTimeoutError::Timeout => {
                format!("it has not answered for {} seconds", patience.as_secs())
            }
            mpsc::RecvTimeoutError::Disconnected => "the connection has no thread".to_owned(),
        })
    })
}
