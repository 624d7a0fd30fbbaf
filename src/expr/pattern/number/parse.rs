//! Reading a number.

use super::parts::{AffixPart, NumberPattern};
use super::symbols::Symbols;
use crate::base::decimal::{Decimal, NumberError, Operation};
use crate::base::limits::Budget;
use crate::base::string::Text;

impl NumberPattern {
    /// Reads a number at the start of `text`, with the symbols of `en-US`. Nothing is rounded, and
    /// what follows the suffix is ignored.
    ///
    /// # Errors
    /// [`NumberError::Malformed`] if the text lacks digits, the prefix or the suffix.
    pub fn parse(&self, text: &str, budget: &Budget<'_>) -> Result<Decimal, NumberError> {
        self.parse_with(text, Symbols::default(), budget)
    }

    pub(crate) fn parse_with(
        &self,
        text: &str,
        symbols: Symbols,
        budget: &Budget<'_>,
    ) -> Result<Decimal, NumberError> {
        let forms = [&self.positive, &self.negative];
        let prefixes = forms.map(|form| affix_length(&form.prefix, text, symbols));
        let start = prefixes[0].max(prefixes[1]).ok_or(NumberError::Malformed)?;
        let (number, rest) = self.take_number(&text[start..], symbols);
        budget.spend((text.len() - rest.len()) as u64 * 4)?;

        // The longer prefix decides the sign, and between equals the longer suffix.
        let [positive, negative] = [0, 1].map(|form| {
            affix_length(&forms[form].suffix, rest, symbols)
                .filter(|_| prefixes[form] == Some(start))
        });
        if positive == negative {
            return Err(NumberError::Malformed);
        }
        let value = Decimal::parse(&number, budget)?;
        let value = if negative > positive { value.neg() } else { value };
        value.applied(Operation::Multiply, &Decimal::unit(self.shift), budget)
    }

    /// The number in plain notation, and the text after it.
    fn take_number<'a>(&self, text: &'a str, symbols: Symbols) -> (Text, &'a str) {
        let separators = self.separators(symbols);
        let mut number = Text::default();
        let (mut point, mut end) = (false, text.len());
        // A separator that no digit follows is not part of the number.
        let mut dangling = None;
        for (at, character) in text.char_indices() {
            if character.is_ascii_digit() {
                dangling = None;
                number.push(character);
            } else if !point && character == separators.point {
                point = true;
                number.push('.');
            } else if !point && character == separators.group && self.layout.group > 0 {
                dangling = Some(at);
            } else {
                end = text.len()
                    - take_exponent(&text[at..], symbols, &mut number)
                        .map_or(text.len() - at, str::len);
                break;
            }
        }
        (number, &text[dangling.unwrap_or(end)..])
    }
}

/// Appends the exponent at the start of `text`, if there is one, and gives the text after it.
fn take_exponent<'a>(text: &'a str, symbols: Symbols, number: &mut Text) -> Option<&'a str> {
    let signed = text.strip_prefix(symbols.0.exponent)?;
    let (mark, digits) =
        signed.strip_prefix(symbols.0.minus).map_or(("E", signed), |it| ("E-", it));
    let (digits, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| {
        number.push_str(mark);
        number.push_str(digits);
        rest
    })
}

/// The bytes that an affix takes at the start of `text`, if it is there.
fn affix_length(affix: &[AffixPart], text: &str, symbols: Symbols) -> Option<usize> {
    let rest = affix
        .iter()
        .try_fold(text, |rest, piece| rest.strip_prefix(piece.text(symbols, &mut [0; 4])))?;
    Some(text.len() - rest.len())
}
