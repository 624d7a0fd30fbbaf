//! Exact decimal numbers, which compute as Java's `BigDecimal` does on a Mendix server.

mod arithmetic;
mod big;
mod number;
mod places;
mod powers;
mod rounding;
mod text;

pub(crate) use arithmetic::Operation;
pub use number::{Decimal, NumberError};
pub use rounding::Rounding;
