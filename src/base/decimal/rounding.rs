//! Which way a number goes when digits are dropped.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::number::TENS;

/// Where a number goes that lies exactly between two results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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
    pub fn drop_digits(self, coefficient: i128, count: u64) -> Option<i128> {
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
