//! Rounding to a number of places, or to an integer.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::big::charge;
use super::{Decimal, NumberError, TENS, times_ten_to};
use crate::base::limits::Budget;

/// Where a number goes that lies exactly between two results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Rounding {
    /// Away from zero: 2.5 gives 3, and -2.5 gives -3. This is Mendix's default.
    #[default]
    HalfUp,
    /// To the even neighbour: 2.5 gives 2, and 3.5 gives 4.
    HalfEven,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Nearest(Rounding),
    Floor,
    Ceiling,
}

impl Direction {
    /// Whether the digits kept grow by one, when those dropped are not all zero and compare as
    /// `half` to half a unit.
    #[inline]
    pub fn grows(self, negative: bool, odd: bool, half: Ordering) -> bool {
        match self {
            Self::Nearest(rounding) => {
                half.is_gt() || half.is_eq() && (odd || rounding == Rounding::HalfUp)
            }
            Self::Floor => negative,
            Self::Ceiling => !negative,
        }
    }

    /// Rounds away the last digits of a coefficient: at least one, and `None` past 38.
    #[inline]
    fn drop_digits(self, coefficient: i128, count: u64) -> Option<i128> {
        let unit = *TENS.get(usize::try_from(count).ok()?)?;
        let (negative, magnitude) = (coefficient < 0, coefficient.unsigned_abs());
        let kept = match (u64::try_from(magnitude), u64::try_from(unit)) {
            (Ok(magnitude), Ok(unit)) => (magnitude / unit).into(),
            _ => magnitude / unit,
        };
        let dropped = magnitude - kept * unit;
        let grows = dropped > 0 && self.grows(negative, kept % 2 == 1, (dropped * 2).cmp(&unit));
        let rounded = (kept + u128::from(grows)) as i128;
        Some(if negative { -rounded } else { rounded })
    }
}

impl Decimal {
    /// Rounds to that many places after the point; -1 rounds to tens, -2 to hundreds.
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
