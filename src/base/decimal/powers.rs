//! Powers and square roots.

use dashu_int::ops::{BitTest, EstimatedLog2, SquareRootRem};
use dashu_int::{IBig, Sign};

use super::big::{charge, check_digits, most_digits, ten_to};
use super::number::{Big, Decimal, MAX_INLINE_SCALE, NumberError};
use super::rounding::Rounding;
use crate::base::limits::Budget;

impl Decimal {
    /// Raises the number to a power.
    ///
    /// A whole exponent gives the exact power, or 1 divided by it. Only a power whose fraction
    /// would take more than half of [`Limits::digits`](crate::Limits::digits), as thirty years of
    /// monthly interest does, is rounded to [`Decimal::PRECISION`] digits. Any other exponent goes
    /// through 64-bit floats, as in Mendix.
    #[doc(hidden)]
    pub fn pow(
        &self,
        exponent: &Self,
        rounding: Rounding,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        let whole = exponent.to_i64();
        if let Some(count) = whole.and_then(|whole| u32::try_from(whole).ok())
            && let Some((coefficient, scale)) = self.as_inline()
            && let Some(scale @ ..=MAX_INLINE_SCALE) = scale.checked_mul(count)
            && let Some(power) = coefficient.checked_pow(count)
        {
            return Ok(Self::inline(power, scale));
        }
        if self.is_zero() {
            return if exponent.is_negative() {
                Err(NumberError::DivisionByZero)
            } else {
                Ok(Self::ZERO)
            };
        }
        let (base, times) = (self.to_big(), exponent.to_big());
        charge(base.length() + times.length(), budget)?;
        let times = times.into_owned().trimmed();
        if times.scale > 0 {
            return self.pow_float(exponent, budget);
        }
        if self.abs() == Self::ONE {
            let odd = times.scale == 0 && times.magnitude.bit(0);
            return Ok(if odd { self.clone() } else { Self::ONE });
        }
        let count = whole.ok_or(NumberError::TooManyDigits)?;
        base.into_owned().trimmed().pow(count, rounding, budget)?.finish(budget)
    }

    fn pow_float(&self, exponent: &Self, budget: &Budget<'_>) -> Result<Self, NumberError> {
        if self.is_negative() {
            return Err(NumberError::NegativeBase);
        }
        let power = Self::from_f64(self.to_f64().powf(exponent.to_f64()));
        power.ok_or(NumberError::FloatOverflow)?.to_big().into_owned().finish(budget)
    }

    /// The square root, to [`Decimal::PRECISION`] significant digits.
    #[doc(hidden)]
    pub fn sqrt(&self, rounding: Rounding, budget: &Budget<'_>) -> Result<Self, NumberError> {
        if self.is_negative() {
            return Err(NumberError::NegativeRoot);
        }
        let square = self.to_big();
        charge(square.length() * 2, budget)?;
        let raise = (2 * i64::from(Self::PRECISION + 1) - square.precision()).max(0);
        let raise = raise + (square.scale + raise) % 2;
        let (magnitude, rest) = (&square.magnitude * &*ten_to(raise)).sqrt_rem();
        let root = Big { sign: Sign::Positive, magnitude, scale: (square.scale + raise) / 2 };
        root.settle(!rest.is_zero(), rounding).finish(budget)
    }
}

impl Big {
    fn pow(
        self,
        exponent: i64,
        rounding: Rounding,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        let count = exponent.unsigned_abs();
        let places = self.scale.saturating_mul(exponent.saturating_abs());
        let exact = places <= most_digits(budget) / 2;
        let power =
            if exact { self.pow_exact(count, budget)? } else { self.pow_rounded(count, budget)? };
        Ok(match (exponent < 0, exact) {
            (true, _) => Self::new(IBig::ONE, 0).div(&power, rounding),
            (false, true) => power,
            (false, false) => power.settle(false, rounding),
        })
    }

    fn pow_exact(self, count: u64, budget: &Budget<'_>) -> Result<Self, NumberError> {
        let log10 = f64::from(self.magnitude.log2_bounds().0) * std::f64::consts::LOG10_2;
        let least_digits = ((log10 - self.scale.min(0) as f64) * count as f64) as i64;
        check_digits(least_digits, budget)?;
        charge(least_digits, budget)?;
        let power = IBig::from_parts(self.sign, self.magnitude).pow(count as usize);
        Ok(Self::new(power, self.scale * count as i64))
    }

    /// Squares and multiplies, with enough spare digits to absorb the errors of 2^63 factors.
    fn pow_rounded(self, count: u64, budget: &Budget<'_>) -> Result<Self, NumberError> {
        const WORKING_DIGITS: i64 = 2 * Decimal::PRECISION as i64;
        let base = self.round_to_precision(WORKING_DIGITS, Rounding::HalfEven);
        let mut power = Self::new(IBig::ONE, 0);
        for bit in (0..u64::BITS - count.leading_zeros()).rev() {
            charge(6 * WORKING_DIGITS, budget)?;
            power = power.mul(&power);
            if count >> bit & 1 == 1 {
                power = power.mul(&base);
            }
            power = power.round_to_precision(WORKING_DIGITS, Rounding::HalfEven);
            check_digits((power.precision() - power.scale).abs(), budget)?;
        }
        Ok(power)
    }
}
