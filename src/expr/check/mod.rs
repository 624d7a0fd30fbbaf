//! The checker: gives each node its type, and reports every error in one run.
//!
//! Its promise is that an expression without errors never meets a type error when it runs.
//!
//! Types flow up from the leaves. A name that no schema describes is *open*: it has a set of
//! possible types, which its use narrows until one type is passed back down to settle it.
//! A node with an error is open to every type, so that nothing is reported twice.

mod calls;
mod checker;
pub mod codes;
mod constant;
mod equivalents;
mod lints;
mod mismatch;
mod names;
mod operators;
mod paths;

pub use checker::Analysis;
pub(crate) use checker::{Untyped, check};
pub(crate) use lints::lint;
