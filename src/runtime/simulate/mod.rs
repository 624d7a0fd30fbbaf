//! Plays commands on a virtual clock, and shows the result as text, as a drawing or as tests.
//!
//! ```
//! use duetime::import::Loader;
//! use duetime::simulate::{Happening, Simulation};
//! use duetime::Engine;
//!
//! let file = "workflow = 'Orders'\ntimers.wait = { after = '2 days' }";
//! let workflows = Loader::new(&Engine::default()).text(file).into_workflows()?;
//! let mut simulation = Simulation::new(workflows, None, Default::default());
//! let mut events = Vec::new();
//! for line in [
//!     r#"{"at": "2027-03-01T09:00", "do": "start", "instance": "a"}"#,
//!     r#"{"at": "2027-03-01T09:00", "do": "enter", "instance": "a", "activity": "wait"}"#,
//!     r#"{"at": "2027-04-01", "do": "advance"}"#,
//! ] {
//!     simulation.play(line, &mut |_| Err("no deploys here".into()), &mut |happening| {
//!         if let Happening::Event(event) = happening {
//!             events.push(event.at.to_string());
//!         }
//!         std::ops::ControlFlow::Continue(())
//!     })?;
//! }
//! assert_eq!(events, ["2027-03-01T09:00:00.000Z", "2027-03-03T09:00:00.000Z"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod alone;
mod axis;
mod captions;
pub mod codes;
mod glyph;
mod names;
mod narrator;
mod player;
mod reads;
mod simulation;
mod suite;
mod svg;
mod timeline;
mod typeset;
mod unattended;
pub(crate) mod words;

pub(crate) use alone::play_alone;
pub(crate) use names::KnownNames;
#[cfg(feature = "cli")]
pub(crate) use narrator::Tone;
pub(crate) use narrator::{Narrator, Sentence};
pub(crate) use player::Player;
pub(crate) use simulation::is_comment;
pub use simulation::{Happening, PlayError, Simulation, Source};
pub use suite::{Mismatch, Suite, Verdict};
pub use timeline::Timeline;
pub(crate) use unattended::missing_variables;
