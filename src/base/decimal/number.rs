//! How a decimal number is held, and how two compare.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_int::{Sign, UBig};

use crate::base::limits::Exhausted;

/// A decimal number of any length.
///
/// Sums, differences, products and remainders are exact. Quotients and roots have
/// [`Decimal::PRECISION`] significant digits. Trailing zeros are never observable: `2.50` is `2.5`.
///
/// A number of up to 38 digits needs no allocation. Work on longer ones is charged to a
/// budget, and refused past [`Limits::digits`](crate::Limits::digits).
///
/// ```
/// let price: duetime::Decimal = "2.50".parse()?;
/// assert_eq!((price.to_string(), price.to_f64(), price.ceil()?), ("2.5".into(), 2.5, 3));
/// # Ok::<(), duetime::NumberError>(())
/// ```
#[derive(Clone)]
pub struct Decimal(pub(super) Repr);

/// A coefficient divided by ten to the power of a scale.
#[derive(Clone)]
pub(super) enum Repr {
    Narrow {
        coefficient: i64,
        scale: u32,
    },
    /// In halves, because an `i128` would double the alignment of every value.
    Wide {
        low: u64,
        high: i64,
        scale: u32,
    },
    Big(Arc<Big>),
}

/// `magnitude` divided by ten to the power of `scale`.
///
/// The one inside a [`Decimal`] is [trimmed](Big::trimmed), and its scale is not negative.
#[derive(Clone)]
pub(super) struct Big {
    pub sign: Sign,
    pub magnitude: UBig,
    pub scale: i64,
}

const _: () = assert!(size_of::<Decimal>() <= 24 && align_of::<Decimal>() <= 8);

/// The largest scale of a number that is not [`Big`], so that only those need the limits checked.
pub(super) const MAX_INLINE_SCALE: u32 = 76;

/// Every power of ten that an `i128` holds.
pub(super) static TENS: [u128; 39] = {
    let mut tens = [1; 39];
    let mut power = 1;
    while power < tens.len() {
        tens[power] = tens[power - 1] * 10;
        power += 1;
    }
    tens
};

/// Why a calculation has no result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NumberError {
    /// A text does not hold a number.
    #[error("the text is not a number")]
    Malformed,
    /// The divisor is zero, or zero is raised to a negative power.
    #[error("division by zero")]
    DivisionByZero,
    /// The argument of a square root is negative.
    #[error("a negative number has no square root")]
    NegativeRoot,
    /// A negative number is raised to a power that is not whole.
    #[error("a negative number cannot be raised to a fractional power")]
    NegativeBase,
    /// A whole number is outside 64 bits.
    #[error("the result is too large for an Integer, which has 64 bits")]
    Overflow,
    /// A fractional power is outside the range of the 64-bit floats that compute it.
    #[error("this fractional power is too large; it must stay below 1.8E308")]
    FloatOverflow,
    /// A number passes [`Limits::digits`](crate::Limits::digits).
    #[error("the number has more digits than the limit allows")]
    TooManyDigits,
    /// The evaluation passed [`Limits::work`](crate::Limits::work).
    #[error(transparent)]
    Exhausted(#[from] Exhausted),
}

impl Decimal {
    /// The number 0.
    pub const ZERO: Self = Self::narrow(0, 0);
    /// The number 1.
    pub const ONE: Self = Self::narrow(1, 0);
    /// The significant digits of a quotient or a square root.
    pub const PRECISION: u32 = 38;

    #[inline]
    pub(crate) const fn narrow(coefficient: i64, scale: u32) -> Self {
        Self(Repr::Narrow { coefficient, scale })
    }

    /// One unit in the last of a few places: 0.01 for 2.
    pub(crate) const fn unit(places: u32) -> Self {
        Self::narrow(1, places)
    }

    /// The scale must be at most [`MAX_INLINE_SCALE`].
    #[inline]
    pub(super) fn inline(coefficient: i128, scale: u32) -> Self {
        match i64::try_from(coefficient) {
            Ok(coefficient) => Self::narrow(coefficient, scale),
            Err(_) => Self(Repr::Wide {
                low: coefficient as u64,
                high: (coefficient >> 64) as i64,
                scale,
            }),
        }
    }

    /// Whether 64 bits hold its digits.
    #[inline]
    pub(crate) fn is_narrow(&self) -> bool {
        self.as_narrow().is_some()
    }

    #[inline]
    pub(super) fn as_narrow(&self) -> Option<(i64, u32)> {
        match self.0 {
            Repr::Narrow { coefficient, scale } => Some((coefficient, scale)),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn as_inline(&self) -> Option<(i128, u32)> {
        match self.0 {
            Repr::Narrow { coefficient, scale } => Some((coefficient.into(), scale)),
            Repr::Wide { low, high, scale } => {
                Some((i128::from(high) << 64 | i128::from(low), scale))
            }
            Repr::Big(_) => None,
        }
    }

    /// Both coefficients at one scale, and that scale, if 64 bits hold them.
    #[inline(always)]
    pub(super) fn align_narrow(&self, other: &Self) -> Option<(i64, i64, u32)> {
        let ((left, left_scale), (right, right_scale)) = (self.as_narrow()?, other.as_narrow()?);
        let raise = |value: i64, by: u32| product(value, *TENS[..19].get(by as usize)? as i64);
        Some(match left_scale.cmp(&right_scale) {
            Ordering::Equal => (left, right, left_scale),
            Ordering::Less => (raise(left, right_scale - left_scale)?, right, right_scale),
            Ordering::Greater => (left, raise(right, left_scale - right_scale)?, left_scale),
        })
    }

    /// Both coefficients at one scale, and that scale, if 128 bits hold them.
    pub(super) fn align_inline(&self, other: &Self) -> Option<(i128, i128, u32)> {
        let ((left, left_scale), (right, right_scale)) = (self.as_inline()?, other.as_inline()?);
        let scale = left_scale.max(right_scale);
        Some((
            times_ten_to(left, scale - left_scale)?,
            times_ten_to(right, scale - right_scale)?,
            scale,
        ))
    }

    /// Whether this is 0.
    #[inline]
    pub fn is_zero(&self) -> bool {
        matches!(self.0, Repr::Narrow { coefficient: 0, .. })
    }

    /// Whether this is below 0.
    #[inline]
    pub fn is_negative(&self) -> bool {
        match &self.0 {
            Repr::Narrow { coefficient: high, .. } | Repr::Wide { high, .. } => *high < 0,
            Repr::Big(big) => big.is_negative(),
        }
    }

    /// The number as an integer, if it is whole and 64 bits hold it.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.0 {
            Repr::Narrow { coefficient, scale: 0 } => Some(coefficient),
            _ => self.floor().ok().filter(|&whole| *self == whole.into()),
        }
    }

    /// The number with the opposite sign.
    #[inline]
    pub fn neg(&self) -> Self {
        match self.as_inline().and_then(|(value, scale)| Some((value.checked_neg()?, scale))) {
            Some((coefficient, scale)) => Self::inline(coefficient, scale),
            None => self.to_big().into_owned().neg().pack(),
        }
    }

    /// The number without its sign.
    #[inline]
    pub fn abs(&self) -> Self {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// How many digits the number has when written out: 3 for `-12.5`, and also for `0.05`.
    pub fn digits(&self) -> usize {
        let big = self.to_big();
        let digits = match self.0 {
            Repr::Big(_) => big.written_digits(),
            _ => big.into_owned().trimmed().written_digits(),
        };
        usize::try_from(digits).unwrap_or(usize::MAX)
    }

    #[inline(never)]
    pub(super) fn cmp_long(&self, other: &Self) -> Ordering {
        let (Some((left, left_scale)), Some((right, right_scale))) =
            (self.as_inline(), other.as_inline())
        else {
            return self.to_big().compare(&other.to_big());
        };
        // A side that overflows when it is raised to the other's scale is the further from zero.
        if left_scale <= right_scale {
            times_ten_to(left, right_scale - left_scale)
                .map_or(left.cmp(&0), |left| left.cmp(&right))
        } else {
            times_ten_to(right, left_scale - right_scale)
                .map_or(0.cmp(&right), |right| left.cmp(&right))
        }
    }
}

/// WebAssembly has no overflow flag, so there `checked_mul` is a call that multiplies in 128 bits.
#[inline(always)]
pub(super) fn product(left: i64, right: i64) -> Option<i64> {
    let is_short = |factor: i64| i32::try_from(factor).is_ok();
    if cfg!(target_family = "wasm") && is_short(left) && is_short(right) {
        return Some(left * right);
    }
    left.checked_mul(right)
}

#[inline]
pub(super) fn times_ten_to(value: i128, power: u32) -> Option<i128> {
    if power == 0 || value == 0 {
        return Some(value);
    }
    value.checked_mul(*TENS.get(power as usize)? as i128)
}

impl Default for Decimal {
    #[inline]
    fn default() -> Self {
        Self::ZERO
    }
}

impl From<i64> for Decimal {
    #[inline]
    fn from(whole: i64) -> Self {
        Self::narrow(whole, 0)
    }
}

impl From<i128> for Decimal {
    #[inline]
    fn from(whole: i128) -> Self {
        Self::inline(whole, 0)
    }
}

impl Ord for Decimal {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match self.align_narrow(other) {
            Some((left, right, _)) => left.cmp(&right),
            None => self.cmp_long(other),
        }
    }
}

impl PartialOrd for Decimal {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Decimal {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Decimal {}
