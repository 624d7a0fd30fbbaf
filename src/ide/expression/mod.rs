//! Answers inside one expression. Offsets here count from its start.

mod complete;
mod expected;
mod hover;
mod lexemes;
mod signature;
mod uses;

pub(super) use complete::complete;
pub(super) use hover::{hint, hover};
pub(super) use lexemes::highlights;
pub(super) use signature::signature_help;
pub(super) use uses::Uses;
