//! Timers that outlive the process: the state machine over SQLite, PostgreSQL or memory.
//!
//! A [`Store`] has no thread. Give it commands, call [`Store::fire_due`] as often as it asks, and
//! claim and acknowledge what has fired. Each call is one transaction, and returns once that is
//! durable. Calls block, so keep them off an async runtime's threads.
//!
//! ```
//! use duetime::Engine;
//! use duetime::runtime::Command;
//! use duetime::store::{Claim, Store};
//!
//! let mut store = Store::memory(Engine::default());
//! store.set_time("2027-03-01T09:00Z".parse()?);
//! store.deploy(r#"
//!     workflow = "Expenses"
//!     timers.remind = { attached_to = "review", after = "2 hours" }
//! "#)?;
//! store.apply([Command::start("claim-17"), Command::enter("claim-17", "review")])?;
//!
//! store.set_time("2027-03-01T11:00Z".parse()?);
//! store.fire_due()?;
//! let claimed = store.claim(&Claim::default())?;
//! assert!(claimed[0].event.json().contains(r#""timer":"remind""#));
//! store.ack(&[claimed[0].id])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod catalogue;
mod driver;
mod error;
mod listing;
mod memory;
mod messages;
#[cfg(feature = "postgres")]
mod postgres;
mod round;
#[cfg(feature = "sqlite")]
mod sqlite;
mod workspace;

pub use catalogue::Deployment;
pub use driver::Store;
pub use error::Error;
pub use listing::{Filter, Page, PendingTimer, Statistics, Stored};
pub use messages::{Claim, Delivery, Entry, Record};
pub use round::{Results, Round};
