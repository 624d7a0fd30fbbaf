//! To and from text, floats and serde.

use std::fmt;
use std::str::FromStr;

use compact_str::ToCompactString;
use dashu_int::{Sign, UBig};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::big::{charge, check_digits};
use super::number::{Big, Decimal, NumberError, Repr, TENS};
use crate::base::limits::Budget;
use crate::base::string::Text;

impl Decimal {
    /// Reads an optional sign, digits with an optional point, and an optional exponent: `-1.5E3`.
    ///
    /// # Errors
    /// [`NumberError::Malformed`] for any other text, such as one with a space or a comma.
    #[inline]
    #[doc(hidden)]
    pub fn parse(text: &str, budget: &Budget<'_>) -> Result<Self, NumberError> {
        let (negative, unsigned) = match text.strip_prefix('-') {
            Some(unsigned) => (true, unsigned),
            None => (false, text.strip_prefix('+').unwrap_or(text)),
        };
        match parse_short(unsigned) {
            Some((value, scale)) => Ok(Self::narrow(if negative { -value } else { value }, scale)),
            None => parse_long(Sign::from(negative), unsigned, budget),
        }
    }

    /// Appends the number in plain notation, without trailing zeros.
    pub(crate) fn write_to(&self, out: &mut Text) {
        if self.is_negative() {
            out.push('-');
        }
        self.with_digits(|digits, scale| {
            let (whole, fraction) = digits.split_at(digits.len().saturating_sub(scale));
            out.push_str(if whole.is_empty() { "0" } else { whole });
            let significant = fraction.trim_end_matches('0');
            if !significant.is_empty() {
                out.push('.');
                (fraction.len()..scale).for_each(|_| out.push('0'));
                out.push_str(significant);
            }
        });
    }

    /// Calls `use_digits` with the digits of the coefficient, and the scale.
    pub(crate) fn with_digits<T>(&self, use_digits: impl FnOnce(&str, usize) -> T) -> T {
        let mut buffer = itoa::Buffer::new();
        let (digits, scale) = match &self.0 {
            Repr::Narrow { coefficient, scale } => {
                (buffer.format(coefficient.unsigned_abs()), *scale as usize)
            }
            Repr::Wide { .. } => {
                let (coefficient, scale) = self.as_inline().unwrap_or_default();
                (buffer.format(coefficient.unsigned_abs()), scale as usize)
            }
            Repr::Big(big) => return use_digits(&big.magnitude.to_string(), big.scale as usize),
        };
        use_digits(digits, scale)
    }

    /// The shortest decimal that reads back as the same float. `None` for NaN and the infinities.
    #[inline]
    pub fn from_f64(float: f64) -> Option<Self> {
        // Two decimals of at most 15 digits never share a float, so one that fits is the shortest.
        for (scale, unit) in [(2, 1e2), (6, 1e6)] {
            let coefficient = (float * unit + 0.5_f64.copysign(float)) as i64;
            if coefficient.unsigned_abs() < 10_u64.pow(15) && coefficient as f64 / unit == float {
                return Some(Self::narrow(coefficient, scale));
            }
        }
        Self::from_long_f64(float)
    }

    #[cold]
    fn from_long_f64(float: f64) -> Option<Self> {
        float.to_compact_string().parse().ok()
    }

    /// The nearest float, which is infinite past 1.8E308.
    pub fn to_f64(&self) -> f64 {
        match self.as_narrow() {
            // Both sides are exact as floats, so the division rounds only once.
            Some((coefficient, scale @ ..=22)) if coefficient.unsigned_abs() < 1 << 53 => {
                coefficient as f64 / TENS[scale as usize] as f64
            }
            _ => self.to_text().parse().unwrap_or(f64::NAN),
        }
    }

    fn to_text(&self) -> Text {
        let mut text = Text::default();
        self.write_to(&mut text);
        text
    }
}

/// Up to 18 digits with an optional point, as a coefficient and a scale.
#[inline]
fn parse_short(text: &str) -> Option<(i64, u32)> {
    if text.len() > 18 || matches!(text, "" | ".") {
        return None;
    }
    let (mut coefficient, mut scale) = (0, None);
    for (index, byte) in text.bytes().enumerate() {
        match byte {
            b'0'..=b'9' => coefficient = coefficient * 10 + i64::from(byte - b'0'),
            b'.' if scale.is_none() => scale = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    Some((coefficient, scale.unwrap_or(0) as u32))
}

#[cold]
fn parse_long(sign: Sign, text: &str, budget: &Budget<'_>) -> Result<Decimal, NumberError> {
    budget.spend(text.len() as u64)?;
    let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
    let exponent: i32 = exponent.parse().map_err(|_| NumberError::Malformed)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = Text::from_iter([whole, fraction]);
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NumberError::Malformed);
    }

    let leading = digits.trim_end_matches('0');
    let scale = leading.len() as i64 - whole.len() as i64 - i64::from(exponent);
    let significant = leading.trim_start_matches('0');
    if significant.is_empty() {
        return Ok(Decimal::ZERO);
    }
    check_digits(significant.len() as i64, budget)?;
    charge(significant.len() as i64, budget)?;
    let magnitude: UBig = significant.parse().map_err(|_| NumberError::Malformed)?;
    Big { sign, magnitude, scale }.finish(budget)
}

/// Reads as [`Decimal::parse`] does, within the default limits.
impl FromStr for Decimal {
    type Err = NumberError;

    #[inline]
    fn from_str(text: &str) -> Result<Self, NumberError> {
        Self::parse(text, &Budget::default())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad_integral(!self.is_negative(), "", self.to_text().trim_start_matches('-'))
    }
}

impl fmt::Debug for Decimal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// As a string, so that no reader takes it through a float.
impl Serialize for Decimal {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_text())
    }
}

/// From a string or a number.
impl<'de> Deserialize<'de> for Decimal {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Visitor)
    }
}

struct Visitor;

impl de::Visitor<'_> for Visitor {
    type Value = Decimal;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a decimal number")
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Decimal, E> {
        Ok(whole.into())
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Decimal, E> {
        Ok(i128::from(whole).into())
    }

    fn visit_f64<E: de::Error>(self, float: f64) -> Result<Decimal, E> {
        Decimal::from_f64(float).ok_or_else(|| E::custom("the number is not finite"))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Decimal, E> {
        text.parse().map_err(E::custom)
    }
}
