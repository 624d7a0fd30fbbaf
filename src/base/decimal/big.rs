//! Numbers of any length: the general case behind every fast path.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::{Arc, LazyLock};

use dashu_int::ops::{BitTest, DivRem};
use dashu_int::{IBig, Sign, UBig};

use super::number::{Big, Decimal, MAX_INLINE_SCALE, NumberError, Repr};
use super::rounding::{Direction, Rounding};
use crate::base::limits::Budget;

impl Decimal {
    /// Pays for a use that takes no budget itself: comparing, writing, or rounding to an integer.
    /// It is free for a number of up to 38 digits.
    #[inline]
    #[doc(hidden)]
    pub fn pay_for_use(&self, budget: &Budget<'_>) -> Result<(), NumberError> {
        match &self.0 {
            Repr::Big(big) => charge(big.length(), budget),
            _ => Ok(()),
        }
    }

    pub(super) fn to_big(&self) -> Cow<'_, Big> {
        if let Repr::Big(big) = &self.0 {
            return Cow::Borrowed(big);
        }
        let (coefficient, scale) = self.as_inline().unwrap_or_default();
        Cow::Owned(Big::new(coefficient.into(), scale.into()))
    }
}

impl Big {
    pub fn new(coefficient: IBig, scale: i64) -> Self {
        let (sign, magnitude) = coefficient.into_parts();
        Self { sign, magnitude, scale }
    }

    pub fn is_negative(&self) -> bool {
        self.sign == Sign::Negative
    }

    pub fn neg(self) -> Self {
        Self { sign: -self.sign, ..self }
    }

    /// The coefficient at a scale that is no smaller.
    pub fn coefficient_at(&self, scale: i64) -> IBig {
        IBig::from_parts(self.sign, &self.magnitude * &*ten_to(scale - self.scale))
    }

    /// The digits of the magnitude.
    pub fn precision(&self) -> i64 {
        // The bits give the digits, or one fewer.
        let least = (self.magnitude.bit_len() as f64 * std::f64::consts::LOG10_2) as i64;
        (least + i64::from(self.magnitude >= *ten_to(least))).max(1)
    }

    /// At least [`Big::written_digits`], and quicker to find.
    pub fn length(&self) -> i64 {
        self.with_zeros(self.magnitude.bit_len() as i64 * 31 / 100 + 1)
    }

    pub fn written_digits(&self) -> i64 {
        self.with_zeros(self.precision())
    }

    fn with_zeros(&self, precision: i64) -> i64 {
        precision.saturating_sub(self.scale.min(0)).max(self.scale.saturating_add(1))
    }

    /// The same number with no zeros at the end of its fraction.
    pub fn trimmed(mut self) -> Self {
        if self.magnitude.is_zero() {
            self.scale = 0;
        } else if self.scale > 0 && !self.magnitude.bit(0) && &self.magnitude % 5_u8 == 0 {
            self.scale -= self.magnitude.remove_word(10).unwrap_or(0) as i64;
        }
        self
    }

    pub fn mul(&self, other: &Self) -> Self {
        Self {
            sign: self.sign * other.sign,
            magnitude: &self.magnitude * &other.magnitude,
            scale: self.scale + other.scale,
        }
    }

    /// The quotient to [`Decimal::PRECISION`] digits. The divisor must not be zero.
    pub fn div(&self, divisor: &Self, rounding: Rounding) -> Self {
        let wanted = i64::from(Decimal::PRECISION) + 1;
        let raise = (wanted + divisor.precision() - self.precision()).max(0);
        let (magnitude, rest) = (&self.magnitude * &*ten_to(raise)).div_rem(&divisor.magnitude);
        let scale = self.scale + raise - divisor.scale;
        Self { sign: self.sign * divisor.sign, magnitude, scale }.settle(!rest.is_zero(), rounding)
    }

    /// Rounds to [`Decimal::PRECISION`] digits. `inexact` says that further digits were lost, so
    /// that what looks like a tie lies above one.
    pub fn settle(self, inexact: bool, rounding: Rounding) -> Self {
        let rounding = if inexact { Rounding::HalfUp } else { rounding };
        self.round_to_precision(Decimal::PRECISION.into(), rounding)
    }

    pub fn round_to_precision(self, digits: i64, rounding: Rounding) -> Self {
        match self.precision() - digits {
            ..=0 => self,
            excess => self.round(self.scale - excess, Direction::Nearest(rounding)),
        }
    }

    /// Rounds to a scale that is no larger.
    pub fn round(&self, scale: i64, direction: Direction) -> Self {
        let unit = &*ten_to(self.scale - scale);
        let (kept, dropped) = (&self.magnitude).div_rem(unit);
        let grows = !dropped.is_zero()
            && direction.grows(self.is_negative(), kept.bit(0), (dropped << 1).cmp(unit));
        Self { sign: self.sign, magnitude: kept + u8::from(grows), scale }
    }

    #[cold]
    pub fn compare(&self, other: &Self) -> Ordering {
        let signum = |big: &Self| if big.magnitude.is_zero() { 0 } else { big.sign * 1_i64 };
        let size = |big: &Self| signum(big) * (big.precision() - big.scale);
        let scale = self.scale.max(other.scale);
        (signum(self), size(self))
            .cmp(&(signum(other), size(other)))
            .then_with(|| self.coefficient_at(scale).cmp(&other.coefficient_at(scale)))
    }

    /// The result of a calculation, if the limits allow it.
    pub fn finish(self, budget: &Budget<'_>) -> Result<Decimal, NumberError> {
        let mut big = self.trimmed();
        if big.length() > most_digits(budget) {
            check_digits(big.written_digits(), budget)?;
        }
        if big.scale < 0 {
            charge(big.length(), budget)?;
            big.magnitude *= &*ten_to(-big.scale);
            big.scale = 0;
        }
        Ok(big.pack())
    }

    /// The smallest form of a number whose scale is not negative.
    pub fn pack(self) -> Decimal {
        match (i128::try_from(&self.magnitude), u32::try_from(self.scale)) {
            (Ok(magnitude), Ok(scale @ ..=MAX_INLINE_SCALE)) => {
                Decimal::inline(self.sign * magnitude, scale)
            }
            _ => Decimal(Repr::Big(Arc::new(self))),
        }
    }
}

/// Ten to a power that is not negative.
pub(super) fn ten_to(power: i64) -> Cow<'static, UBig> {
    /// Enough for the products and quotients of quotients.
    static SMALL: LazyLock<[UBig; 128]> = LazyLock::new(|| std::array::from_fn(compute));
    fn compute(power: usize) -> UBig {
        UBig::from(10_u8).pow(power)
    }
    let power = usize::try_from(power).unwrap_or(0);
    SMALL.get(power).map_or_else(|| Cow::Owned(compute(power)), Cow::Borrowed)
}

/// The limit on digits, which never refuses a number that the fast paths would give.
pub(super) fn most_digits(budget: &Budget<'_>) -> i64 {
    let limit = i32::try_from(budget.limits.digits).unwrap_or(i32::MAX);
    i64::from(limit).max(i64::from(MAX_INLINE_SCALE) + 1)
}

pub(super) fn check_digits(digits: i64, budget: &Budget<'_>) -> Result<(), NumberError> {
    if digits > most_digits(budget) { Err(NumberError::TooManyDigits) } else { Ok(()) }
}

/// Pays for one operation on numbers of that many digits, at the rate of long multiplication.
pub(super) fn charge(digits: i64, budget: &Budget<'_>) -> Result<(), NumberError> {
    const OVERHEAD: u64 = 250;
    const DIGITS_IN_A_WORD: u64 = 19;
    let words = digits.unsigned_abs() / DIGITS_IN_A_WORD;
    Ok(budget.spend(words.saturating_mul(words) / 4 + OVERHEAD)?)
}
