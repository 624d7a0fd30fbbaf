//! The five operators. Each tries 64 bits in line, then 128 bits, then any length.

use dashu_int::IBig;

use super::big::charge;
use super::number::{Big, Decimal, MAX_INLINE_SCALE, NumberError, Repr, TENS, product};
use super::rounding::{Direction, Rounding};
use crate::base::limits::Budget;

/// One of the five operators.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide(Rounding),
    Remainder,
}

impl Decimal {
    /// The exact sum.
    #[doc(hidden)]
    pub fn add(&self, other: &Self, budget: &Budget<'_>) -> Result<Self, NumberError> {
        self.applied(Operation::Add, other, budget)
    }

    /// The exact difference.
    #[doc(hidden)]
    pub fn sub(&self, other: &Self, budget: &Budget<'_>) -> Result<Self, NumberError> {
        self.applied(Operation::Subtract, other, budget)
    }

    /// The exact remainder, which has the sign of `self`.
    #[doc(hidden)]
    pub fn rem(&self, divisor: &Self, budget: &Budget<'_>) -> Result<Self, NumberError> {
        self.applied(Operation::Remainder, divisor, budget)
    }

    /// The exact product.
    #[doc(hidden)]
    pub fn mul(&self, other: &Self, budget: &Budget<'_>) -> Result<Self, NumberError> {
        self.applied(Operation::Multiply, other, budget)
    }

    /// The quotient, to [`Decimal::PRECISION`] significant digits.
    #[doc(hidden)]
    pub fn div(
        &self,
        divisor: &Self,
        rounding: Rounding,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        self.applied(Operation::Divide(rounding), divisor, budget)
    }

    pub(crate) fn applied(
        &self,
        operation: Operation,
        other: &Self,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        let mut result = self.clone();
        result.apply(operation, other, budget)?;
        Ok(result)
    }

    /// Works in place, because copying a number that was just written stalls the processor.
    #[inline(always)]
    pub(crate) fn apply(
        &mut self,
        operation: Operation,
        other: &Self,
        budget: &Budget<'_>,
    ) -> Result<(), NumberError> {
        let aligned = |apply: fn(i64, i64) -> Option<i64>| {
            self.align_narrow(other)
                .and_then(|(left, right, scale)| Some((apply(left, right)?, scale)))
        };
        let narrow = match operation {
            Operation::Add => aligned(i64::checked_add),
            Operation::Subtract => aligned(i64::checked_sub),
            Operation::Multiply => self.mul_narrow(other),
            Operation::Remainder => aligned(i64::checked_rem),
            Operation::Divide(rounding) => return self.divide(other, rounding, budget),
        };
        match (narrow, &mut self.0) {
            (Some(result), Repr::Narrow { coefficient, scale }) => (*coefficient, *scale) = result,
            _ => return self.apply_long(operation, other, budget),
        }
        Ok(())
    }

    #[inline]
    fn mul_narrow(&self, other: &Self) -> Option<(i64, u32)> {
        let ((left, left_scale), (right, right_scale)) = (self.as_narrow()?, other.as_narrow()?);
        Some((product(left, right)?, left_scale + right_scale))
            .filter(|&(_, scale)| scale <= MAX_INLINE_SCALE)
    }

    #[inline(never)]
    fn divide(
        &mut self,
        divisor: &Self,
        rounding: Rounding,
        budget: &Budget<'_>,
    ) -> Result<(), NumberError> {
        match self.div_narrow(divisor, rounding) {
            Some((coefficient, scale)) => *self = Self::inline(coefficient, scale),
            None => return self.apply_long(Operation::Divide(rounding), divisor, budget),
        }
        Ok(())
    }

    #[cold]
    fn apply_long(
        &mut self,
        operation: Operation,
        other: &Self,
        budget: &Budget<'_>,
    ) -> Result<(), NumberError> {
        *self = match operation {
            Operation::Add => {
                self.aligned(other, i128::checked_add, |left, right| left + right, budget)
            }
            Operation::Subtract => {
                self.aligned(other, i128::checked_sub, |left, right| left - right, budget)
            }
            Operation::Multiply => self.mul_long(other, budget),
            Operation::Divide(_) | Operation::Remainder if other.is_zero() => {
                Err(NumberError::DivisionByZero)
            }
            Operation::Divide(rounding) => self.div_long(other, rounding, budget),
            Operation::Remainder => {
                self.aligned(other, i128::checked_rem, |left, right| left % right, budget)
            }
        }?;
        Ok(())
    }

    /// Applies an operation to both coefficients at one scale.
    fn aligned(
        &self,
        other: &Self,
        inline: fn(i128, i128) -> Option<i128>,
        big: fn(IBig, IBig) -> IBig,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        if let Some((left, right, scale)) = self.align_inline(other)
            && let Some(result) = inline(left, right)
        {
            return Ok(Self::inline(result, scale));
        }
        let (left, right) = (self.to_big(), other.to_big());
        charge(left.length() + right.length(), budget)?;
        let scale = left.scale.max(right.scale);
        Big::new(big(left.coefficient_at(scale), right.coefficient_at(scale)), scale).finish(budget)
    }

    fn mul_long(&self, other: &Self, budget: &Budget<'_>) -> Result<Self, NumberError> {
        if let Some(product) = self.mul_by_narrow(other).or_else(|| other.mul_by_narrow(self)) {
            return Ok(product);
        }
        let (left, right) = (self.to_big(), other.to_big());
        charge(left.length() + right.length(), budget)?;
        left.mul(&right).finish(budget)
    }

    /// The factor's last zeros only move the point, so that a quotient times 100 stays inline.
    fn mul_by_narrow(&self, factor: &Self) -> Option<Self> {
        let ((value, scale), (factor, factor_scale)) = (self.as_inline()?, factor.as_narrow()?);
        let (short, scale) = trim_zeros(factor.unsigned_abs(), scale + factor_scale);
        let product = value.checked_mul(i128::from(short) * i128::from(factor.signum()))?;
        (scale <= MAX_INLINE_SCALE).then(|| Self::inline(product, scale))
    }

    /// Long division in base 10^19: the quotient has two such digits, so it takes two divisions.
    #[inline]
    fn div_narrow(&self, divisor: &Self, rounding: Rounding) -> Option<(i128, u32)> {
        const BASE: u64 = 10_u64.pow(19);
        let ((top, top_scale), (bottom, bottom_scale)) = (self.as_narrow()?, divisor.as_narrow()?);
        let negative = (top < 0) != (bottom < 0);
        let (bottom, bottom_zeros) = fill_word(bottom)?;
        let Some((top, top_zeros)) = fill_word(top) else { return Some((0, 0)) };
        let step = |dividend: u64, factor: u64| {
            let dividend = u128::from(dividend) * u128::from(factor);
            let digit = (dividend / u128::from(bottom)) as u64;
            (digit, (dividend as u64).wrapping_sub(digit.wrapping_mul(bottom)))
        };

        let (factor, raised) = if top < bottom { (BASE, 19) } else { (BASE / 10, 18) };
        let scale = (top_scale + top_zeros + raised).checked_sub(bottom_scale + bottom_zeros)?;
        let (high, rest) = step(top, factor);
        let (magnitude, scale) = if rest == 0 {
            let (short, scale) = trim_zeros(high, scale);
            (i128::from(short), scale)
        } else {
            let (low, rest) = step(rest, BASE);
            let half = rest.cmp(&(bottom - rest));
            let grows = Direction::Nearest(rounding).grows(negative, low % 2 == 1, half);
            (i128::from(high) * i128::from(BASE) + i128::from(low + u64::from(grows)), scale + 19)
        };
        (scale <= MAX_INLINE_SCALE)
            .then_some((if negative { -magnitude } else { magnitude }, scale))
    }

    fn div_long(
        &self,
        divisor: &Self,
        rounding: Rounding,
        budget: &Budget<'_>,
    ) -> Result<Self, NumberError> {
        let (top, bottom) = (self.to_big(), divisor.to_big());
        charge(top.length() + bottom.length(), budget)?;
        top.div(&bottom, rounding).finish(budget)
    }
}

/// A magnitude with zeros added to make 19 digits, and their count. `None` for 0.
#[inline]
fn fill_word(value: i64) -> Option<(u64, u32)> {
    let magnitude = value.unsigned_abs();
    // Three tenths of the bits is the logarithm or one more, and one comparison tells which.
    let guess = ((magnitude.checked_ilog2()? + 1) * 1233) >> 12;
    let zeros = 18 + u32::from(magnitude < TENS[guess as usize] as u64) - guess;
    Some((magnitude * TENS[zeros as usize] as u64, zeros))
}

/// Drops the zeros at the end of a fraction, so that an exact quotient stays on the fast paths.
#[inline]
fn trim_zeros(mut magnitude: u64, mut scale: u32) -> (u64, u32) {
    for zeros in [16, 8, 4, 2, 1] {
        let unit = 10_u64.pow(zeros);
        if scale >= zeros && magnitude.is_multiple_of(unit) {
            (magnitude, scale) = (magnitude / unit, scale - zeros);
        }
    }
    (magnitude, scale)
}
