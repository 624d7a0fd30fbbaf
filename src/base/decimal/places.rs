//! Rounding to a number of places, or to an integer.

use super::big::charge;
use super::number::{Decimal, NumberError, times_ten_to};
use super::rounding::{Direction, Rounding};
use crate::base::limits::Budget;

impl Decimal {
    /// Rounds to that many places after the point; -1 rounds to tens, -2 to hundreds.
    #[doc(hidden)]
    pub fn round(
        &self,
        places: i64,
        rounding: Rounding,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        let direction = Direction::Nearest(rounding);
        if let Some((coefficient, scale)) = self.as_inline() {
            if places >= scale.into() {
                return Ok(self.clone());
            }
            if let Some(kept) = direction.drop_digits(coefficient, places.abs_diff(scale.into()))
                && let Some(coefficient) = times_ten_to(kept, -places.min(0) as u32)
            {
                return Ok(Self::inline(coefficient, places.max(0) as u32));
            }
        }
        let big = self.to_big();
        if places >= big.scale {
            return Ok(self.clone());
        }
        if places < -big.length() {
            return Ok(Self::ZERO);
        }
        charge(big.length(), budget)?;
        big.round(places, direction).finish(budget)
    }

    /// The nearest integer.
    #[inline]
    pub fn round_whole(&self, rounding: Rounding) -> Result<i64, NumberError> {
        self.to_whole(Direction::Nearest(rounding))
    }

    /// The largest integer that is not above the number.
    #[inline]
    pub fn floor(&self) -> Result<i64, NumberError> {
        self.to_whole(Direction::Floor)
    }

    /// The smallest integer that is not below the number.
    #[inline]
    pub fn ceil(&self) -> Result<i64, NumberError> {
        self.to_whole(Direction::Ceiling)
    }

    fn to_whole(&self, direction: Direction) -> Result<i64, NumberError> {
        let inline = self.as_inline().and_then(|(coefficient, scale)| match scale {
            0 => Some(coefficient),
            _ => direction.drop_digits(coefficient, scale.into()),
        });
        let whole = match inline {
            Some(whole) => i64::try_from(whole).ok(),
            None => i64::try_from(self.to_big().round(0, direction).coefficient_at(0)).ok(),
        };
        whole.ok_or(NumberError::Overflow)
    }
}
