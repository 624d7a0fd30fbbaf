//! Drives the in-memory runtime from the system clock, while another thread sends it commands.
//!
//! Run it with `cargo run --example real_clock`.

use std::error::Error;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use duetime::import::Loader;
use duetime::runtime::{Action, Command, Event, EventKind, Runtime};
use duetime::{Engine, Instant};

const TIMERS: &str = r#"
workflow = "Checkout"
timers.nudge = { attached_to = "pay", cycle = "R2/PT0.3S" }
timers.give_up = { attached_to = "pay", after = "1 second", interrupting = true }
"#;

fn now() -> Instant {
    chrono::Utc::now().into()
}

fn deliver(event: &Event<'_>) {
    if let (EventKind::Fired { timer, .. }, Some(instance)) = (event.kind, event.instance) {
        println!("{} {instance}: {timer} fired", event.at);
    }
}

/// The application: one customer pays after a while, and the other never does.
fn shop(commands: &mpsc::Sender<Command>) -> Result<(), Box<dyn Error + Send + Sync>> {
    for order in ["order-1", "order-2"] {
        commands.send(Command::start(order))?;
        commands.send(Command::enter(order, "pay"))?;
    }
    thread::sleep(Duration::from_millis(450));
    commands.send(Command::new("order-1", Action::Complete))?;
    thread::sleep(Duration::from_millis(750));
    Ok(())
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut runtime = Runtime::new();
    for workflow in Loader::new(&Engine::default()).text(TIMERS).into_workflows()? {
        runtime.deploy(workflow, now(), deliver);
    }
    let (sender, commands) = mpsc::channel();
    thread::spawn(move || shop(&sender));
    loop {
        // A wait is kept short, so that a change of the system clock is noticed.
        let millis = runtime.next_deadline().map_or(1_000, |due| (due.0 - now().0).clamp(0, 1_000));
        match commands.recv_timeout(Duration::from_millis(millis.unsigned_abs())) {
            Ok(command) => runtime.apply(&command, now(), deliver)?,
            Err(RecvTimeoutError::Timeout) => runtime.advance(now(), deliver),
            Err(RecvTimeoutError::Disconnected) => return Ok(()),
        }
    }
}
