//! The language server: [`ide`](crate::ide) behind the Language Server Protocol.

mod client;
mod disk;
mod features;
mod server;
mod transport;
mod workspace;

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::{Diagnostic, Engine, Instant, Zone};
use server::Server;

/// How long a file on disk may have changed unnoticed, if the client does not watch files.
const POLL: Duration = Duration::from_millis(500);

/// What the server takes from its host.
pub struct Options<'a> {
    /// The functions and settings, and the schema of files that have none.
    pub engine: Engine,
    /// The zone of files that name none.
    pub zone: Zone,
    /// The moment at which timers are taken to be armed.
    pub now: &'a dyn Fn() -> Instant,
    /// Drops or raises a file's warnings before they are shown.
    pub levels: &'a dyn Fn(&mut Vec<Diagnostic>),
}

/// How a session ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// With `shutdown` and `exit`, or with the end of the input.
    Orderly,
    /// With `exit` alone, for which the protocol asks for status 1.
    Abrupt,
}

/// Answers one client until it leaves. A message that cannot be understood spoils no other.
///
/// # Errors
/// Fails if reading or writing does.
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: &mut dyn Write,
    options: &Options<'_>,
) -> io::Result<Ending> {
    let limits = *options.engine.limits();
    let (sender, messages) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        let mut incoming = std::iter::from_fn(|| transport::read(&mut input, &limits).transpose());
        incoming.try_for_each(|message| sender.send(message).ok())
    });
    let mut server = Server::new(output, options);
    loop {
        match messages.recv_timeout(POLL) {
            Ok(message) => {
                if let Some(ending) = server.handle(message?)? {
                    return Ok(ending);
                }
            }
            Err(RecvTimeoutError::Timeout) => server.idle()?,
            Err(RecvTimeoutError::Disconnected) => return Ok(Ending::Orderly),
        }
    }
}
