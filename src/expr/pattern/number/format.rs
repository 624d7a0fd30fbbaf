//! Writing a number.

use super::parts::{AffixPart, DigitLayout, NumberPattern};
use super::symbols::Symbols;
use crate::base::decimal::{Decimal, NumberError, Operation, Rounding};
use crate::base::limits::Budget;
use crate::base::string::Text;
use crate::expr::pattern::buffer::TextBuffer;
use crate::expr::pattern::locale::Separators;

impl NumberPattern {
    /// Appends a number. A negative one that rounds to zero keeps its sign, as in Java.
    ///
    /// # Errors
    /// Fails only past the limits on digits and work.
    pub fn format(
        &self,
        value: &Decimal,
        symbols: Symbols,
        rounding: Rounding,
        budget: &Budget<'_>,
        text: &mut Text,
    ) -> Result<(), NumberError> {
        const STEPS_FOR_A_BYTE: u64 = 16;
        let layout = &self.layout;
        let scaled = value.applied(Operation::Multiply, &10_i64.pow(self.shift).into(), budget)?;
        let mut places = layout.most_fraction as i64;
        if layout.exponent.is_some() {
            places += layout.most_whole as i64 - Digits::with(&scaled, |digits| digits.point);
        }
        let rounded = scaled.round(places, rounding, budget)?;

        let out = &mut TextBuffer::default();
        let affixes = if value.is_negative() { &self.negative } else { &self.positive };
        let separators = self.separators(symbols);
        push_affix(out, &affixes.prefix, symbols);
        Digits::with(&rounded, |digits| match layout.exponent {
            None => layout.push_plain(out, digits, separators),
            Some(width) => {
                let exponent = layout.push_mantissa(out, digits, separators.point);
                out.push_str(symbols.0.exponent);
                out.push_str(if exponent < 0 { symbols.0.minus } else { "" });
                out.push_padded(exponent.unsigned_abs(), width);
            }
        });
        push_affix(out, &affixes.suffix, symbols);
        Ok(budget.spend(out.append_to(text) as u64 * STEPS_FOR_A_BYTE)?)
    }
}

fn push_affix(out: &mut TextBuffer, affix: &[AffixPart], symbols: Symbols) {
    affix.iter().for_each(|piece| out.push_str(piece.text(symbols, &mut [0; 4])));
}

/// The significant digits of a number, which 0 has none of.
#[derive(Clone, Copy)]
struct Digits<'a> {
    significant: &'a [u8],
    /// How many digits come before the point: 0 for 0.5, and -1 for 0.05.
    point: i64,
}

impl Digits<'_> {
    fn with<T>(value: &Decimal, use_digits: impl FnOnce(Digits<'_>) -> T) -> T {
        value.with_digits(|digits, scale| {
            let point = if value.is_zero() { 0 } else { digits.len() as i64 - scale as i64 };
            use_digits(Digits { significant: digits.trim_end_matches('0').as_bytes(), point })
        })
    }

    fn count(self) -> i64 {
        self.significant.len() as i64
    }

    /// The digit at an index from the first significant one, with zeros on either side.
    fn at(self, index: i64) -> char {
        let digit = usize::try_from(index).ok().and_then(|index| self.significant.get(index));
        digit.map_or('0', |&digit| digit.into())
    }
}

impl DigitLayout {
    fn push_plain(&self, out: &mut TextBuffer, digits: Digits<'_>, separators: Separators) {
        let fraction = (digits.count() - digits.point).max(self.least_fraction as i64);
        let whole = digits.point.max(self.least_whole as i64).max(i64::from(fraction == 0));
        for place in (0..whole).rev() {
            out.push(digits.at(digits.point - 1 - place));
            if place > 0 && (place as usize).checked_rem(self.group) == Some(0) {
                out.push(separators.group);
            }
        }
        if fraction > 0 || self.always_point {
            out.push(separators.point);
        }
        (0..fraction).for_each(|place| out.push(digits.at(digits.point + place)));
    }

    /// Appends the digits of scientific notation, and gives the exponent.
    fn push_mantissa(&self, out: &mut TextBuffer, digits: Digits<'_>, point: char) -> i64 {
        let zero = digits.count() == 0;
        let whole = match (self.most_whole > self.least_whole.max(1), zero) {
            (false, _) => self.least_whole as i64,
            (true, true) => 1,
            // The exponent is a multiple of the places before the point, as engineers write it.
            (true, false) => (digits.point - 1).rem_euclid(self.most_whole as i64) + 1,
        };
        let length = digits.count().max((self.least_whole + self.least_fraction) as i64);
        (0..whole).for_each(|index| out.push(digits.at(index)));
        if length > whole || self.always_point {
            out.push(point);
        }
        (whole..length).for_each(|index| out.push(digits.at(index)));
        if zero { 0 } else { digits.point - whole }
    }
}
