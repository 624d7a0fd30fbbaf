//! The `duetime` command.

use std::process::ExitCode;
use std::thread;

/// The server's threads free what others have allocated, which the system's allocator is slow at.
#[cfg(feature = "server")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// What Linux gives the main thread. Windows gives 1 MiB, and the limits on nesting count on 2.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    let spawn = || thread::Builder::new().stack_size(STACK_BYTES).spawn(duetime::cli::main);
    match cfg!(windows).then(spawn) {
        Some(Ok(thread)) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        _ => duetime::cli::main(),
    }
}
