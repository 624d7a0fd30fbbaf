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
//! assert_eq!(claimed[0].event.kind.timer(), Some("remind"));
//! store.ack(&[claimed[0].id])?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod allowance;
mod backend;
mod catalogue;
mod claims;
mod clock;
mod copy;
mod delivery;
mod deploy;
mod deployment;
mod driver;
mod dry_run;
mod entry;
mod error;
mod firing;
mod history;
mod id;
mod listing;
mod memory;
mod place;
#[cfg(feature = "postgres")]
mod postgres;
mod queue;
mod record;
mod round;
#[cfg(all(test, feature = "sqlite"))]
mod simulation;
#[cfg(feature = "sqlite")]
mod sqlite;
mod stored;
mod sweep;
mod workspace;

pub use delivery::{Claim, Delivery, Release};
pub use deployment::Deployment;
pub use driver::Store;
pub use dry_run::DryRun;
pub use entry::Entry;
pub use error::Error;
pub use listing::{DeployedWorkflow, Filter, Page, PendingTimer, Statistics};
#[cfg(feature = "postgres")]
#[doc(hidden)]
pub use postgres::client_options;
pub use record::Record;
#[cfg(feature = "sqlite")]
pub(crate) use round::log_firings;
pub use stored::Stored;
// Several calls in one transaction, for a server that groups its requests.
#[doc(hidden)]
pub use {
    delivery::LeaseChange,
    round::{Results, Round},
};
