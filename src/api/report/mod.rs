//! What checking files finds, and the forms in which a team's CI takes it.

mod baseline;
mod findings;
pub(crate) mod github;
pub(crate) mod junit;
#[cfg(feature = "mendix")]
pub(crate) mod project;
pub(crate) mod sarif;

pub use baseline::BaselineFile;
pub(crate) use findings::CheckedFile;
