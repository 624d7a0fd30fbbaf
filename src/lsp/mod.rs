//! The language server: [`ide`](crate::ide) behind the Language Server Protocol.

mod client;
mod features;
mod server;
mod transport;
mod workspace;

use std::io::{self, BufRead, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use server::LanguageServer;
pub(crate) use server::{Ending, LspOptions};

/// How long a file on disk may have changed unnoticed, if the client does not watch files.
const POLL: Duration = Duration::from_millis(500);

/// Answers one client until it leaves. A message that cannot be understood spoils no other.
///
/// # Errors
/// Fails if reading or writing does.
pub(crate) fn serve(
    mut input: impl BufRead + Send + 'static,
    output: &mut dyn Write,
    host: &LspOptions<'_>,
) -> io::Result<Ending> {
    let limits = *host.sources.limits();
    let (sender, messages) = mpsc::sync_channel(1);
    std::thread::spawn(move || {
        let mut incoming = std::iter::from_fn(|| transport::read(&mut input, &limits).transpose());
        incoming.try_for_each(|message| sender.send(message).ok())
    });
    let mut server = LanguageServer::new(output, host);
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

/// How many messages, sound or not, some bytes hold. For the fuzzer.
pub fn count_messages(mut bytes: &[u8]) -> usize {
    std::iter::from_fn(|| transport::read(&mut bytes, &crate::Limits::DEFAULT).ok()?).count()
}
