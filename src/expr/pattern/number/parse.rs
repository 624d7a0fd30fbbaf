//! Reading a number.

use super::parts::{AffixPart, NumberPattern};
use super::symbols::Symbols;
use crate::base::decimal::{Decimal, NumberError};
use crate::base::limits::Budget;
use crate::base::string::Text;

impl NumberPattern {
    /// Reads a number at the start of `text`, with the symbols of `en-US`. Nothing is rounded, and
    /// what follows the suffix is ignored.
    ///
    /// # Errors
    /// [`NumberError::Malformed`] if the text lacks digits, the prefix or the suffix.
    pub fn parse(&self, text: &str, budget: &Budget<'_>) -> Result<Decimal, NumberError> {
        let forms = [&self.positive, &self.negative];
        let prefixes = forms.map(|form| affix_length(&form.prefix, text));
        let start = prefixes[0].max(prefixes[1]).ok_or(NumberError::Malformed)?;
        let (number, rest) = self.take_number(&text[start..]);
        budget.spend((text.len() - rest.len()) as u64 * 4)?;

        // The longer prefix decides the sign, and between equals the longer suffix.
        let [positive, negative] = [0, 1].map(|form| {
            affix_length(&forms[form].suffix, rest).filter(|_| prefixes[form] == Some(start))
        });
        if positive == negative {
            return Err(NumberError::Malformed);
        }
        let value = Decimal::parse(&number, budget)?;
        let value = if negative > positive { value.neg() } else { value };
        value.mul(&Decimal::unit(self.shift), budget)
    }

    /// The number without its group separators, and the text after it.
    fn take_number<'a>(&self, text: &'a str) -> (Text, &'a str) {
        let mut number = Text::default();
        let (mut point, mut end) = (false, text.len());
        // A separator that no digit follows is not part of the number.
        let mut dangling = None;
        for (at, byte) in text.bytes().enumerate() {
            match byte {
                b'0'..=b'9' => dangling = None,
                b'.' if !point => point = true,
                b',' if !point && self.layout.group > 0 => {
                    dangling = Some(at);
                    continue;
                }
                _ => {
                    end = at + exponent_length(&text[at..]);
                    number.push_str(&text[at..end]);
                    break;
                }
            }
            number.push(byte.into());
        }
        (number, &text[dangling.unwrap_or(end)..])
    }
}

fn exponent_length(text: &str) -> usize {
    let digits = text.strip_prefix("E-").or_else(|| text.strip_prefix('E')).unwrap_or_default();
    match digits.bytes().take_while(u8::is_ascii_digit).count() {
        0 => 0,
        count => text.len() - digits.len() + count,
    }
}

/// The bytes that an affix takes at the start of `text`, if it is there.
fn affix_length(affix: &[AffixPart], text: &str) -> Option<usize> {
    let rest = affix.iter().try_fold(text, |rest, piece| {
        rest.strip_prefix(piece.text(Symbols::default(), &mut [0; 4]))
    })?;
    Some(text.len() - rest.len())
}
